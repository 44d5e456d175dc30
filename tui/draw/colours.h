// What the styles look like, on a terminal with 256 colours and in the exports.
#pragma once

#include "tui/draw/line.h"

enum { OWN_COLOUR = -1 }; // whatever the terminal or the page has
enum { PAPER_INK = 0x1f2328 };

// Numbers in xterm's palette.
typedef struct Colours {
    short foreground, background;
} Colours;

typedef enum Background { ON_ANY, ON_DARK, ON_LIGHT, BACKGROUND_COUNT } Background;

Colours style_colours(Style style, Background background);
// 0xRRGGBB, or `own` for OWN_COLOUR.
uint32_t colour_rgb(short colour, uint32_t own);
// The same for a style's ink on white paper.
uint32_t rgb_on_paper(Style style);
