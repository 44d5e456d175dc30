// Text in aligned columns.
#pragma once

#include "tui/draw/grid.h"

typedef struct TableCell {
    int row, column;
    Line line;
} TableCell;

// A zeroed table is empty and ready.
typedef struct TextTable {
    VECTOR(TableCell) cells;
    int rows;
    uint64_t right_aligned; // a bit for each column
} TextTable;

// Each returns the new cell's line, which lasts until the next call.
Line *table_start_row(TextTable *table);
Line *table_next_cell(TextTable *table);

// A whole row, whose cells have tabs between them.
void table_add_row(TextTable *table, Style style, const char *format, ...) PRINTF_LIKE(3, 4);
void table_free(TextTable *table);

// The widest columns are narrowed until all fit the room, but not below `narrowest`.
Numbers table_column_widths(const TextTable *table, int room, uint32_t narrowest);
// With nothing narrowed.
int table_width(const TextTable *table);
// Narrows the widest columns to fit, wrapping their text. Frees the table; returns the next row.
int table_draw(Area area, int x, int y, TextTable *table);
