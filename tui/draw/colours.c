#include "tui/draw/colours.h"

enum { FIRST_OF_CUBE = 16, FIRST_GREY = 232, LEVELS = 6 };

// On any background, on a dark one and on a light one. Colours differ in lightness as well as in
// hue, so that colour-blind readers can tell them apart: tests/unit/test_colours.c measures that.
static const short inks[COLOUR_COUNT][BACKGROUND_COUNT] = {
    [PLAIN] = {OWN_COLOUR, OWN_COLOUR, OWN_COLOUR},
    [FAINT] = {244, 246, 242},
    [RULE] = {243, 242, 245},
    [ACCENT] = {32, 75, 26},
    [ADDED] = {29, 79, 29},
    [REMOVED] = {160, 203, 124},
    [CHANGED] = {136, 221, 130},
    [BAR] = {255, 255, 255},
    [BAR_FAINT] = {250, 250, 250},
    [PILL] = {231, 231, 231},
    [FIRST_HUE] = {33, 111, 56},
    {169, 202, 29},
    {100, 148, 88},
    {30, 134, 163},
    {98, 217, 23},
    {131, 35, 54},
    {104, 117, 98},
    {198, 175, 160},
};

static const short papers[COLOUR_COUNT] = {[BAR] = 237, [BAR_FAINT] = 237, [PILL] = 25};

Colours style_colours(Style style, Background background) {
    short paper = papers[style & COLOUR_MASK];
    return (Colours){inks[style & COLOUR_MASK][background], (short)(paper ? paper : OWN_COLOUR)};
}

static uint32_t brightness(uint32_t level) {
    return level ? 55 + 40 * level : 0;
}

uint32_t colour_rgb(short colour, uint32_t own) {
    if (colour == OWN_COLOUR)
        return own;
    if (colour >= FIRST_GREY)
        return (8 + 10 * (uint32_t)(colour - FIRST_GREY)) * 0x010101;
    uint32_t cube = (uint32_t)(colour - FIRST_OF_CUBE);
    return brightness(cube / LEVELS / LEVELS) << 16 | brightness(cube / LEVELS % LEVELS) << 8 |
           brightness(cube % LEVELS);
}

uint32_t rgb_on_paper(Style style) {
    return colour_rgb(style_colours(style, ON_LIGHT).foreground, PAPER_INK);
}
