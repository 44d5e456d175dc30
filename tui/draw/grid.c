#include "tui/draw/grid.h"

#include <limits.h>
#include <wctype.h>

Area grid_clear(Grid *grid, int width, int height) {
    grid->width = width;
    grid->height = height;
    grid->cells.count = 0;
    vector_extend(&grid->cells, (uint32_t)(width * height));
    vector_each (GridCell, cell, &grid->cells)
        cell->character = ' ';
    return (Area){.grid = grid, .width = width, .height = height};
}

void grid_free(Grid *grid) {
    vector_free(&grid->cells);
}

void grid_print(Text *text, const Grid *grid) {
    for (int y = 0; y < grid->height; y++) {
        int end = grid->width;
        while (end && grid_cell(grid, end - 1, y)->character == ' ')
            end--;
        for (int x = 0; x < end; x++) {
            char bytes[MB_LEN_MAX];
            wchar_t character = grid_cell(grid, x, y)->character;
            size_t size = character ? wcrtomb(bytes, character, &(mbstate_t){0}) : 0;
            text_add_bytes(text, bytes, size <= sizeof bytes ? size : 0);
        }
        text_add_character(text, '\n');
    }
}

static int within(int amount, int most) {
    return MAXIMUM(MINIMUM(amount, most), 0);
}

Area area_take_top(Area *area, int rows) {
    Area strip = *area;
    strip.height = within(rows, area->height);
    area->top += strip.height;
    area->height -= strip.height;
    return strip;
}

Area area_take_bottom(Area *area, int rows) {
    Area strip = *area;
    *area = area_take_top(&strip, area->height - rows);
    return strip;
}

Area area_take_left(Area *area, int columns) {
    Area strip = *area;
    strip.width = within(columns, area->width);
    area->left += strip.width;
    area->width -= strip.width;
    return strip;
}

Area area_take_right(Area *area, int columns) {
    Area strip = *area;
    *area = area_take_left(&strip, area->width - columns);
    return strip;
}

bool area_shows(Area area, int y) {
    return area.finder || (y >= area.scrolled && y < area.scrolled + area.height);
}

GridCell *area_cell(Area area, int x, int y) {
    y -= area.scrolled;
    bool inside = x >= 0 && x < area.width && y >= 0 && y < area.height;
    return inside ? grid_cell(area.grid, area.left + x, area.top + y) : NULL;
}

// Half of a wide character cannot stay.
static void set_cell(Area area, int x, int y, GridCell fresh) {
    GridCell *cell = area_cell(area, x, y);
    if (!cell)
        return;
    if (!cell->character && fresh.character && area.left + x > 0)
        cell[-1].character = ' ';
    if (area.left + x + 1 < area.grid->width && !cell[1].character)
        cell[1].character = ' ';
    *cell = fresh;
}

void area_put(Area area, int x, int y, Style style, wchar_t character) {
    set_cell(area, x, y, (GridCell){.character = glyph(character), .style = style});
}

void area_clear(Area area) {
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            area_put(area, x, area.scrolled + y, PLAIN, ' ');
}

void area_link(Area area, int x, int y, Link link) {
    GridCell *cell = area_cell(area, x, y);
    if (cell)
        cell->link = link;
}

void area_fill(Area area, int x, int end, int y, Style style, wchar_t character) {
    for (; x < end; x++) {
        const GridCell *cell = area_cell(area, x, y);
        if (cell && cell->character == ' ' && cell->style == PLAIN)
            area_put(area, x, y, style, character);
    }
}

static void mark_matches(Finder *finder, Line *line, int y) {
    uint32_t length = finder ? finder->wanted.count : 0;
    for (uint32_t start = 0; length && start + length <= line->count; start++) {
        uint32_t same = 0;
        while (same < length && towlower((wint_t)line->items[start + same].character) ==
                                    towlower((wint_t)finder->wanted.items[same].character))
            same++;
        if (same < length)
            continue;
        while (same--)
            line->items[start + same].style = CHANGED | INVERSE;
        vector_push(&finder->rows, (uint32_t)y);
    }
}

int area_line(Area area, int x, int y, Line *line) {
    mark_matches(area.finder, line, y);
    line_cut(line, area.width - x);
    vector_each (GridCell, cell, line)
        set_cell(area, x++, y, *cell);
    vector_free(line);
    return x;
}

int area_line_before(Area area, int end, int y, Line *line) {
    int start = MAXIMUM(end - line_width(line), 0);
    area_line(area, start, y, line);
    return start;
}

// Where to end a row that starts at `start`: after a space or a segment, if there is one.
static int break_point(const Line *line, int start, int room) {
    if (line_width(line) - start <= room)
        return line_width(line);
    for (int end = start + room; end > start; end--)
        if (line->items[end].character == ' ' ||
            (line->items[end].character == '[' && line->items[end - 1].character == ')'))
            return end;
    return start + room - !line->items[start + room].character;
}

int area_wrap(Area area, int x, int y, int indent, Line *line) {
    mark_matches(area.finder, line, y);
    int start = 0;
    do {
        for (int end = break_point(line, start, MAXIMUM(area.width - x, 2)); start < end;)
            set_cell(area, x++, y, line->items[start++]);
        while (start < line_width(line) && line->items[start].character == ' ')
            start++;
        x = MINIMUM(indent, area.width / 2);
        y++;
    } while (start < line_width(line));
    vector_free(line);
    return y;
}

int area_text(Area area, int x, int y, Style style, const char *text) {
    return area_line(area, x, y, STYLED(style, "%s", text));
}

int area_wrap_text(Area area, int x, int y, int indent, Style style, const char *text) {
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        Line line = {0};
        line_add_bytes(&line, style, text, length = strcspn(text, "\n"));
        y = area_wrap(area, x, y, indent, &line);
    }
    return y;
}
