// A drawing that knows no device. A layout adds shapes to one; the grid, SVG and TikZ each draw it.
#pragma once

#include "tui/draw/grid.h"

// In cells, which are about twice as tall as wide. A cell's middle has whole numbers.
typedef struct Spot {
    double x, y;
} Spot;

typedef enum ShapeKind {
    SHAPE_LABEL, // `text`, starting at `from`
    SHAPE_BOX,   // `from` is its top left corner, and `to` its bottom right
    SHAPE_LINE,  // straight, at any angle
    SHAPE_ARROW, // across from one box to the column `lane`, along that, and across to another
    SHAPE_BAR,   // straight down: where something is live
    SHAPE_MARK,  // `sign` on a bar at `from`, with `text` as its number
    SHAPE_NODE,  // `sign` at `from`, with `text` as its name and `note` as its place
} ShapeKind;

#define SMALL_WIDTH 0.8 // of a small letter, in cells

// The grid has no way to show those after FADED.
typedef enum Look {
    DASHED = 1 << 0,
    CENTRED = 1 << 1,  // text is centred on `from`
    LEFTWARD = 1 << 2, // a name that must stand beside its node goes on the left
    FADED = 1 << 3,
    SMALL = 1 << 4,
    ROUND = 1 << 5,
    TINTED = 1 << 6,
    SOLID = 1 << 7, // a box is filled with its colour, and text has the paper's
    BORDERLESS = 1 << 8,
} Look;

typedef struct Shape {
    ShapeKind kind;
    Style style;    // BOLD makes its lines heavy
    unsigned looks; // a set of Look
    Spot from, to;
    double lane;
    wchar_t sign;
    Line text, note; // the picture frees them
    Link link;
    uint32_t subjects[2]; // its register or block; for an edge, those at its ends
} Shape;

// A zeroed one is empty and ready. Later shapes lie over earlier ones.
typedef struct Picture {
    VECTOR(Shape) shapes;
    Spot least, most; // the room to keep for it, so that it stays put from step to step
} Picture;

void picture_add(Picture *picture, Shape shape);
void picture_add_label(Picture *picture, Spot spot, unsigned looks, Line text);
// Moves the shapes of `more`, which is left empty, to lie over the others.
void picture_append(Picture *picture, Picture *more);
void picture_free(Picture *picture);

// raster.c. The area's `scrolled` is the picture's row that comes first.
void picture_draw(const Picture *picture, Area area);
// Also frees it, and returns how many rows it takes: none if it is empty.
int picture_draw_whole(Picture picture, Area area);

// For the outputs that draw with a pen.

enum { MOST_CORNERS = 4 };

// What the style sheets call it; NULL for one that they do not deal with.
const char *look_name(Look look);
// The points that a line, an arrow or a bar passes through. Returns how many there are.
int shape_corners(const Shape *shape, Spot corners[MOST_CORNERS]);
// Hands over a mark or a node as boxes, lines and labels, and any other shape as it is.
void shape_each_part(const Shape *shape, void (*draw)(Text *output, const Shape *part),
                     Text *output);
