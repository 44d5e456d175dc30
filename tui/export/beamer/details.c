// A step's tables and notes, as far as a slide has room for them.
#include "tui/draw/table.h"
#include "tui/export/beamer/tex.h"

#include <string.h>

enum {
    MOST_LINES = 15, // of all the step's tables
    MOST_COLUMNS = 10,
    LONGEST_CELL = 160,
    TABLE_WIDTH = 52, // in letters; what cannot be wrapped to this is shrunk by TeX
    NARROWEST_WRAP = 12,
};

typedef struct Details {
    Text *tex;
    const Scene *scene;
    int lines; // used so far
} Details;

static bool is_kind(const DetailRow *detail, const char *kind) {
    return !strcmp(detail->kind, kind);
}

// Takes the text up to the next tab; past the last cell, an empty one.
static Line take_cell(const char **cells) {
    Line line = {0};
    size_t length = strcspn(*cells, "\t");
    line_add_bytes(&line, PLAIN, *cells, length);
    line_cut(&line, LONGEST_CELL);
    *cells += length + ((*cells)[length] == '\t');
    return line;
}

static Numbers measure_columns(const DetailRow *row, const DetailRow *end) {
    TextTable table = {0};
    for (; row < end; row++) {
        const char *cells = row->text;
        *table_start_row(&table) = take_cell(&cells);
        for (int column = 1; *cells && column < MOST_COLUMNS; column++)
            *table_next_cell(&table) = take_cell(&cells);
    }
    Numbers widths = table_column_widths(&table, TABLE_WIDTH - 2, NARROWEST_WRAP);
    table_free(&table);
    return widths;
}

// Where the line that starts there ends: at a space, or with the cell.
static uint32_t line_end(const Line *cell, uint32_t start, int width) {
    uint32_t end = start;
    for (uint32_t at = start + 1; at <= cell->count; at++)
        if ((at == cell->count || cell->items[at].character == ' ') &&
            (end == start || at - start <= (uint32_t)width))
            end = at;
    return end;
}

// Frees the cell, and returns how many lines it takes.
static int add_cell(const Details *details, Line *cell, int width) {
    int lines = 0;
    OWNED Text words = {0};
    text_add(details->tex, "\\pwcell{");
    for (uint32_t start = 0, end; start < cell->count; start = end + 1) {
        end = line_end(cell, start, width);
        text_truncate(&words, 0);
        line_print(&words, &(Line){.items = cell->items + start, .count = end - start});
        text_add(details->tex, lines++ ? "\\\\{}" : "");
        tex_add_sentence(details->tex, details->scene, text_string(&words));
    }
    text_add_character(details->tex, '}');
    vector_free(cell);
    return lines;
}

static void add_row(Details *details, const char *cells, const Numbers *widths) {
    int height = 1;
    for (uint32_t column = 0; column < widths->count; column++) {
        Line cell = take_cell(&cells);
        text_add(details->tex, column ? " &\n  " : "");
        int lines = add_cell(details, &cell, (int)widths->items[column]);
        height = MAXIMUM(height, lines);
    }
    text_add(details->tex, "\\\\\n");
    details->lines += height;
}

// False if there was no room for all of it.
static bool add_table(Details *details, const DetailRow *row, const DetailRow *end) {
    bool headed = is_kind(row, "heading");
    if (details->lines + headed >= MOST_LINES)
        return false;
    OWNED Numbers widths = measure_columns(row, row + MINIMUM(end - row, MOST_LINES));
    text_format(details->tex, "\\pwtable{%u}{%%\n", widths.count);
    for (; row < end && details->lines < MOST_LINES; row++) {
        add_row(details, row->text, &widths);
        text_add(details->tex, is_kind(row, "heading") ? "\\hline\n" : "");
    }
    text_add(details->tex, "}\n");
    return row == end;
}

void tex_add_details(Text *tex, const Scene *scene) {
    Details details = {tex, scene, 0};
    const DetailRow *all = scene->snapshot->details.items;
    uint32_t count = scene->snapshot->details.count;
    bool whole = true;
    for (uint32_t first = 0, end; whole && first < count; first = end) {
        end = first + 1;
        if (is_kind(&all[first], "heading") || is_kind(&all[first], "row")) {
            while (end < count && is_kind(&all[end], "row"))
                end++;
            whole = add_table(&details, all + first, all + end);
        } else if (is_kind(&all[first], "note") && details.lines <= MOST_LINES) {
            text_add(tex, "\\pwnote{");
            tex_add_prose(tex, scene, all[first].text);
            text_add(tex, "}\n");
            details.lines += 1 + text_width(all[first].text) / TABLE_WIDTH;
        } else {
            whole = !is_kind(&all[first], "note");
        }
    }
    if (!whole)
        text_add(tex, "\\pwnote{The slide has no room for the rest of this step's details.}\n");
}
