// Straight lines at any angle, drawn in Braille dots, or in ASCII with - | / and \.
#pragma once

#include "tui/draw/grid.h"

typedef struct Spot {
    int x, y;
} Spot;

// From the middle of one cell to that of another. Where lines cross, the later gives the style.
void area_stroke(Area area, Spot from, Spot to, Style style, bool dashed);
