// A plain grid of cells. Views draw on it; the terminal and batch mode show it.
#pragma once

#include "tui/draw/line.h"

typedef struct Grid {
    int width, height;
    VECTOR(GridCell) cells;
} Grid;

// A row of a list whose items are each some rows tall.
typedef struct Place {
    uint32_t item;
    int row;
} Place;

// Text to look for, whatever its case, in the lines that are drawn.
typedef struct Finder {
    Line wanted;
    Numbers rows; // where it was seen, in view or not
} Finder;

// A window on a grid. Drawing is clipped to it, so an area of no height serves for measuring.
typedef struct Area {
    Grid *grid;
    int left, top, width, height;
    int scrolled;   // the rows above the window: row `scrolled` is its first
    Finder *finder; // may be NULL
} Area;

// Blanks the grid at this size, and returns all of it.
Area grid_clear(Grid *grid, int width, int height);
void grid_free(Grid *grid);
// With no spaces at the ends of lines.
void grid_print(Text *text, const Grid *grid);

static inline GridCell *grid_cell(const Grid *grid, int x, int y) {
    return &grid->cells.items[y * grid->width + x];
}

// These cut a strip off one side of the area, and return it.
Area area_take_top(Area *area, int rows);
Area area_take_bottom(Area *area, int rows);
Area area_take_left(Area *area, int columns);
Area area_take_right(Area *area, int columns);

// Whether drawing on the row would be seen, by the user or by a finder.
bool area_shows(Area area, int y);
// NULL outside the area.
GridCell *area_cell(Area area, int x, int y);
void area_put(Area area, int x, int y, Style style, wchar_t character);
void area_clear(Area area);
void area_link(Area area, int x, int y, Link link);
// Puts the character in the blank cells from `x` up to `end`.
void area_fill(Area area, int x, int end, int y, Style style, wchar_t character);

// The functions that draw a line also free it, which leaves it ready for use again.

// On one row, cut to fit. Returns the column after it.
int area_line(Area area, int x, int y, Line *line);
// Ending before column `end`. Returns the column where it starts.
int area_line_before(Area area, int end, int y, Line *line);
// Broken between words, with later rows starting at column `indent`. Returns the row after it.
int area_wrap(Area area, int x, int y, int indent, Line *line);
int area_text(Area area, int x, int y, Style style, const char *text);
// Each line of the text starts a row, and is wrapped.
int area_wrap_text(Area area, int x, int y, int indent, Style style, const char *text);
