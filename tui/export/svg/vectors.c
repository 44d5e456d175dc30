// A picture as SVG elements, for a .svg file and for the page.
#include "engine/base/embedded.h"
#include "tui/draw/colours.h"
#include "tui/export/drawing.h"
#include "tui/export/svg/shapes.h"

#include <math.h>

enum { HEAD_LENGTH = 8, HEAD_HALF_WIDTH = 4 };

static long across(double x) {
    return lround(x * CELL_WIDTH);
}

static long down(double y) {
    return lround(y * CELL_HEIGHT);
}

void add_colour_class(Text *svg, Style style) {
    static const char *const names[FIRST_HUE] = {[PLAIN] = "plain",
                                                 [ACCENT] = "accent",
                                                 [ADDED] = "added",
                                                 [REMOVED] = "removed",
                                                 [CHANGED] = "changed"};
    int colour = style & COLOUR_MASK;
    if (colour >= FIRST_HUE)
        text_format(svg, "hue-%d", colour - FIRST_HUE);
    else
        text_format(svg, "hue-%s", names[colour] ? names[colour] : "none");
}

// Leaves the element's tag open.
static void open_element(Text *svg, const char *tag, const char *kind, const Shape *shape) {
    text_format(svg, "<%s class=\"%s%s", tag, kind, shape->style & BOLD ? " heavy " : " ");
    add_colour_class(svg, shape->style);
    for (uint32_t bit = 0; shape->looks >> bit; bit++)
        if (shape->looks >> bit & 1 && look_name(1U << bit))
            text_format(svg, " %s", look_name(1U << bit));
    text_add_character(svg, '"');
}

static void add_label(Text *svg, const Shape *label) {
    open_element(svg, "text", "words", label);
    text_format(svg, " x=\"%ld\" y=\"%ld\">",
                across(label->from.x - (label->looks & CENTRED ? 0 : 0.5)),
                down(label->from.y + (label->looks & SMALL ? 0.21 : 0.27)));
    const Line *text = &label->text;
    for (uint32_t at = 0; at < text->count;) {
        Style colour = text->items[at].style & COLOUR_MASK;
        text_add(svg, "<tspan class=\"");
        add_colour_class(svg, colour);
        text_add(svg, "\">");
        for (; at < text->count && (text->items[at].style & COLOUR_MASK) == colour; at++)
            if (text->items[at].character)
                add_markup_character(svg, text->items[at].character);
        text_add(svg, "</tspan>");
    }
    text_add(svg, "</text>");
}

// A tint is a second box over the first, which hides what lies behind.
static void add_box(Text *svg, const Shape *box) {
    long height = down(box->to.y - box->from.y);
    for (int tint = 0; tint <= !!(box->looks & TINTED); tint++) {
        open_element(svg, "rect", tint ? "tint" : "box", box);
        text_format(svg, " x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%ld\" rx=\"%ld\"/>",
                    across(box->from.x), down(box->from.y), across(box->to.x - box->from.x), height,
                    box->looks & ROUND ? height / 2 : 4);
    }
}

static void add_path(Text *svg, const Shape *shape) {
    Spot corners[MOST_CORNERS];
    int count = shape_corners(shape, corners);
    open_element(svg, "path", shape->kind == SHAPE_BAR ? "bar" : "line", shape);
    for (int corner = 0; corner < count; corner++)
        text_format(svg, "%s%ld %ld", corner ? "L" : " d=\"M", across(corners[corner].x),
                    down(corners[corner].y));
    text_add(svg, "\"/>");
    if (shape->kind != SHAPE_ARROW)
        return;
    int x = COMPARE(corners[count - 2].x, shape->to.x),
        y = COMPARE(corners[count - 2].y, shape->to.y);
    open_element(svg, "path", "head", shape);
    text_format(svg, " d=\"M%ld %ldl%d %dl%d %dz\"/>", across(shape->to.x), down(shape->to.y),
                x * HEAD_LENGTH + y * HEAD_HALF_WIDTH, y * HEAD_LENGTH + x * HEAD_HALF_WIDTH,
                -2 * y * HEAD_HALF_WIDTH, -2 * x * HEAD_HALF_WIDTH);
}

static void add_part(Text *svg, const Shape *part) {
    (part->kind == SHAPE_LABEL ? add_label
     : part->kind == SHAPE_BOX ? add_box
                               : add_path)(svg, part);
}

void svg_add_shape(Text *svg, const Shape *shape) {
    shape_each_part(shape, add_part, svg);
}

void svg_add_picture(Text *svg, const Picture *picture) {
    text_format(svg, "<style>\n%s", embedded_find("tui/export/html/viewer/picture.css")->text);
    for (int colour = COLOUR_COUNT; colour--;) {
        text_add_character(svg, '.');
        add_colour_class(svg, (Style)colour);
        text_format(svg, " { color: #%06x; }\n", rgb_on_paper((Style)colour));
    }
    text_add(svg, "</style>\n");
    vector_each (const Shape, shape, &picture->shapes) {
        svg_add_shape(svg, shape);
        text_add_character(svg, '\n');
    }
}
