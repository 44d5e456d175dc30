#include "tui/draw/colours.h"

enum { FIRST_OF_CUBE = 16, FIRST_GREY = 232, LEVELS = 6 };

// Mid-tones, which can be read on a dark background and on a light one.
static const Colours colours[COLOUR_COUNT] = {
    [PLAIN] = {OWN_COLOUR, OWN_COLOUR},
    [FAINT] = {244, OWN_COLOUR},
    [RULE] = {242, OWN_COLOUR},
    [ACCENT] = {32, OWN_COLOUR},
    [ADDED] = {34, OWN_COLOUR},
    [REMOVED] = {167, OWN_COLOUR},
    [CHANGED] = {172, OWN_COLOUR},
    [BAR] = {255, 237},
    [BAR_FAINT] = {250, 237},
    [PILL] = {231, 25},
    [FIRST_HUE] = {33, OWN_COLOUR},
    {166, OWN_COLOUR},
    {35, OWN_COLOUR},
    {170, OWN_COLOUR},
    {37, OWN_COLOUR},
    {136, OWN_COLOUR},
    {99, OWN_COLOUR},
    {168, OWN_COLOUR},
};

Colours style_colours(Style style) {
    return colours[style & COLOUR_MASK];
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
