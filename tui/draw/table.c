#include "tui/draw/table.h"

#include <limits.h>

enum { GAP = 2, NARROWEST = 4 };

Line *table_start_row(TextTable *table) {
    vector_push(&table->cells, (TableCell){.row = table->rows++});
    return &vector_last(&table->cells).line;
}

Line *table_next_cell(TextTable *table) {
    TableCell cell = {.row = table->rows - 1, .column = vector_last(&table->cells).column + 1};
    vector_push(&table->cells, cell);
    return &vector_last(&table->cells).line;
}

void table_add_row(TextTable *table, Style style, const char *format, ...) {
    OWNED Text cells = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&cells, format, arguments);
    va_end(arguments);
    for (size_t at = 0, length; at <= cells.length; at += length + 1) {
        length = strcspn(cells.bytes + at, "\t");
        line_add_bytes(at ? table_next_cell(table) : table_start_row(table), style,
                       cells.bytes + at, length);
    }
}

void table_free(TextTable *table) {
    vector_each (TableCell, cell, &table->cells)
        vector_free(&cell->line);
    vector_free(&table->cells);
    table->rows = 0;
}

Numbers table_column_widths(const TextTable *table, int room, uint32_t narrowest) {
    Numbers widths = {0};
    vector_each (TableCell, cell, &table->cells) {
        vector_extend(&widths, (uint32_t)cell->column + 1);
        widths.items[cell->column] = MAXIMUM(widths.items[cell->column], cell->line.count);
    }
    int excess = -room - GAP;
    vector_each (uint32_t, width, &widths)
        excess += (int)*width + GAP;
    for (; widths.count && excess > 0; excess--) {
        uint32_t *widest = widths.items;
        vector_each (uint32_t, width, &widths)
            widest = *width > *widest ? width : widest;
        if (*widest <= narrowest)
            break;
        --*widest;
    }
    return widths;
}

int table_width(const TextTable *table) {
    OWNED Numbers widths = table_column_widths(table, INT_MAX / 2, 0);
    int total = -GAP;
    vector_each (uint32_t, width, &widths)
        total += (int)*width + GAP;
    return MAXIMUM(total, 0);
}

int table_draw(Area area, int x, int y, TextTable *table) {
    area_take_left(&area, x);
    OWNED Numbers widths = table_column_widths(table, area.width, NARROWEST);
    Area rest = area;
    int next = y;
    vector_each (TableCell, cell, &table->cells) {
        if (!cell->column) {
            rest = area;
            y = next;
        }
        Area column = area_take_left(&rest, (int)widths.items[cell->column]);
        area_take_left(&rest, GAP);
        bool right = cell->column < 64 && table->right_aligned >> cell->column & 1;
        int start = right ? MAXIMUM(column.width - line_width(&cell->line), 0) : 0;
        int end = area_wrap(column, start, y, 0, &cell->line);
        next = MAXIMUM(next, end);
    }
    table_free(table);
    return next;
}
