// Lines, dots and marks as shapes rather than letters, so that they meet exactly in any font.
#pragma once

#include "tui/draw/picture.h"

enum { CELL_WIDTH = 9, CELL_HEIGHT = 19 };

// Path data, to be stroked one way or another, or filled.
typedef enum Pen { PEN_LIGHT, PEN_HEAVY, PEN_DOTS, PEN_FILL, PEN_COUNT } Pen;

typedef struct Shapes {
    Text paths[PEN_COUNT];
} Shapes;

// False if the character has no shape, and must be written as text.
bool shapes_add(Shapes *shapes, wchar_t character, int column, int row);
// Writes a path for each pen that was used, and frees them.
void shapes_write(Shapes *shapes, uint32_t rgb, Text *svg);

// vectors.c: a shape of a picture, as elements whose classes are those of the viewer's picture.css.
void svg_add_shape(Text *svg, const Shape *shape);
// All of it, with the style sheet that it needs on white paper.
void svg_add_picture(Text *svg, const Picture *picture);
// The class that gives a style's colour, such as "hue-accent".
void add_colour_class(Text *svg, Style style);
