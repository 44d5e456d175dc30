// Measures the palettes: contrast as WCAG 2 defines it, and distances in Oklab (times 100) as seen
// with each kind of colour blindness. It prints the figures for each palette.
#include "engine/base/embedded.h"
#include "tui/draw/colours.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>

enum { WHITE = 0xffffff, NEAR_BLACK = 0x181a1f, VISION_COUNT = 4 };

typedef struct Triple {
    double of[3];
} Triple;

typedef Triple Matrix[3];

// On linear RGB: none, protanopia, deuteranopia and tritanopia (Machado et al. 2009, severity 1).
static const Matrix visions[VISION_COUNT] = {
    {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}},
    {{{.152286, 1.052583, -.204868}},
     {{.114503, .786281, .099216}},
     {{-.003882, -.048116, 1.051998}}},
    {{{.367322, .860646, -.227968}}, {{.280085, .672501, .047413}}, {{-.01182, .04294, .968881}}},
    {{{1.255528, -.076749, -.178779}}, {{-.078411, .930809, .147602}}, {{.004733, .691367, .3039}}},
};
static const Matrix to_cones = {{{.4122214708, .5363325363, .0514459929}},
                                {{.2119034982, .6806995451, .1073969566}},
                                {{.0883024619, .2817188376, .6299787005}}};
static const Matrix to_oklab = {{{.2104542553, .7936177850, -.0040720468}},
                                {{1.9779984951, -2.4285922050, .4505937099}},
                                {{.0259040371, .7827717662, -.8086757660}}};
static const char *const names[] = {[ON_ANY] = "any", [ON_DARK] = "dark", [ON_LIGHT] = "light"};

static double dot(Triple left, Triple right) {
    return left.of[0] * right.of[0] + left.of[1] * right.of[1] + left.of[2] * right.of[2];
}

static Triple times(const Matrix matrix, Triple vector) {
    return (Triple){{dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)}};
}

static Triple each(double (*change)(double), Triple vector) {
    return (Triple){{change(vector.of[0]), change(vector.of[1]), change(vector.of[2])}};
}

static double decode(double level) {
    return level / 255 <= .04045 ? level / 255 / 12.92 : pow((level / 255 + .055) / 1.055, 2.4);
}

static double clamp(double level) {
    return fmin(fmax(level, 0), 1);
}

static Triple linear(uint32_t rgb) {
    return each(decode, (Triple){{rgb >> 16, rgb >> 8 & 0xFF, rgb & 0xFF}});
}

static double contrast(uint32_t ink, uint32_t paper) {
    const Triple weights = {{.2126, .7152, .0722}};
    double ratio = (dot(weights, linear(ink)) + .05) / (dot(weights, linear(paper)) + .05);
    return fmax(ratio, 1 / ratio);
}

static Triple as_seen(uint32_t rgb, int vision) {
    Triple seen = each(clamp, times(visions[vision], linear(rgb)));
    return times(to_oklab, each(cbrt, times(to_cones, seen)));
}

static double distance(uint32_t first, uint32_t second, int vision) {
    Triple from = as_seen(first, vision), to = as_seen(second, vision);
    return 100 * sqrt(dot(from, from) - 2 * dot(from, to) + dot(to, to));
}

static uint32_t ink_of(int style, int background) {
    return colour_rgb(style_colours((Style)style, (Background)background).foreground, 0);
}

static void the_measures_give_known_values(void **state) {
    (void)state;
    assert_float_equal(contrast(0, WHITE), 21, .001);
    assert_float_equal(contrast(0x767676, WHITE), 4.54, .01);
    assert_float_equal(distance(0, WHITE, 0), 100, .01);
    // An orange and an olive that only differ from red to green.
    assert_true(distance(0xd75f00, 0xaf8700, 0) > 10 && distance(0xd75f00, 0xaf8700, 2) < 2);
}

static void text_stands_out_from_its_background(void **state) {
    (void)state;
    for (int background = 0; background < BACKGROUND_COUNT; background++) {
        double least = INFINITY;
        for (int style = PLAIN + 1; style < COLOUR_COUNT; style++) {
            short own = style_colours((Style)style, (Background)background).background;
            uint32_t ink = ink_of(style, background);
            double found = fmin(
                background == ON_DARK ? INFINITY : contrast(ink, colour_rgb(own, WHITE)),
                background == ON_LIGHT ? INFINITY : contrast(ink, colour_rgb(own, NEAR_BLACK)));
            assert_true(found >= 3);
            least = style == RULE ? least : fmin(least, found);
        }
        printf("# %s: least contrast %.1f\n", names[background], least);
        assert_true(background == ON_ANY || least >= 4.5);
    }
}

static void assert_apart(const char *what, int first, int count, double wanted) {
    for (int background = 0; background < BACKGROUND_COUNT; background++) {
        printf("# %s: least distance between %s", names[background], what);
        for (int vision = 0; vision < VISION_COUNT; vision++) {
            double least = INFINITY;
            for (int one = first; one < first + count; one++)
                for (int other = first; other < one; other++)
                    least = fmin(least, distance(ink_of(one, background), ink_of(other, background),
                                                 vision));
            printf(" %.1f", least);
            assert_true(least >= wanted);
        }
        printf("\n");
    }
}

static void colours_differ_for_colour_blind_readers(void **state) {
    (void)state;
    assert_apart("hues", FIRST_HUE, HUE_COUNT, 6);
    assert_apart("added, removed and changed", ADDED, 3, 8);
}

static void assert_in_page(const char *before, int style) {
    Text rule = {0};
    text_format(&rule, "%s: light-dark(#%06x, #%06x);", before, ink_of(style, ON_LIGHT),
                ink_of(style, ON_DARK));
    if (!strstr(embedded_find("tui/export/html/viewer/colours.css")->text, rule.bytes))
        fail_msg("colours.css lacks %s", rule.bytes);
    text_free(&rule);
}

static void the_html_page_has_the_same_colours(void **state) {
    (void)state;
    assert_in_page("--added", ADDED);
    assert_in_page("--removed", REMOVED);
    assert_in_page("--changed", CHANGED);
    for (int hue = 0; hue < HUE_COUNT; hue++) {
        char before[32];
        (void)snprintf(before, sizeof before, ".hue-%d {\n    color", hue);
        assert_in_page(before, FIRST_HUE + hue);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_measures_give_known_values),
        cmocka_unit_test(text_stands_out_from_its_background),
        cmocka_unit_test(colours_differ_for_colour_blind_readers),
        cmocka_unit_test(the_html_page_has_the_same_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
