#include "tui/export/solution/document.h"

#include "engine/base/utf8.h"

#include <string.h>
#include <wctype.h>

enum { INDENT = 2, SHORTEST_FENCE = 3 };

// Takes the text over.
static void write_block(Document *document, Text *block) {
    if (block->length)
        (void)fprintf(document->file, "%s%s", document->started ? "\n" : "", block->bytes);
    document->started |= block->length != 0;
    text_free(block);
}

// Markdown

static bool is_letter(wchar_t character) {
    return character <= '~' && (iswalnum((wint_t)character) || character == '_');
}

// How many cells make a name such as %7.sub_8bit or $stack.0, which reads best as code.
static uint32_t register_length(const Line *line, uint32_t start) {
    const GridCell *cells = line->items;
    uint32_t end = start + 1;
    if ((cells[start].character != '%' && cells[start].character != '$') ||
        (start && !wcschr(L" (&,", cells[start - 1].character)))
        return 0;
    while (end < line->count && (is_letter(cells[end].character) ||
                                 (cells[end].character == '.' && end + 1 < line->count &&
                                  is_letter(cells[end + 1].character))))
        end++;
    return end > start + 1 ? end - start : 0;
}

// How many cells make code that a sentence quotes in backticks, with those.
static uint32_t quotation_length(const Line *line, uint32_t start) {
    if (line->items[start].character != '`' || (start && line->items[start - 1].character != ' '))
        return 0;
    // A bar would end a table's cell even there.
    uint32_t end = start + 1;
    while (end < line->count && line->items[end].character != '`' &&
           line->items[end].character != '|')
        end++;
    return end > start + 1 && end < line->count && line->items[end].character == '`'
               ? end + 1 - start
               : 0;
}

// Some signs mean something anywhere, and others where they would start a list or a rule.
static bool needs_backslash(const Line *line, uint32_t at) {
    wchar_t character = line->items[at].character;
    if (wcschr(L"\\`*_[]<>&|~#$", character))
        return true;
    uint32_t start = at;
    while (start && wcschr(L"0123456789", line->items[start - 1].character))
        start--;
    bool ends_word = at + 1 == line->count || line->items[at + 1].character == ' ';
    return !start && (at ? ends_word && wcschr(L".)", character) : !!wcschr(L"-+=", character));
}

static void add_markdown(Text *text, const Line *line) {
    for (uint32_t at = 0; at < line->count; at++) {
        uint32_t name = register_length(line, at),
                 length = name ? name : quotation_length(line, at);
        if (length) {
            text_add(text, name ? "`" : "");
            line_print(text, &(Line){.items = line->items + at, .count = length});
            text_add(text, name ? "`" : "");
            at += length - 1;
        } else if (line->items[at].character) {
            text_add(text, needs_backslash(line, at) ? "\\" : "");
            utf8_encode(text, (uint32_t)line->items[at].character);
        }
    }
}

static void add_markdown_table(Text *text, TextTable *table, bool headed) {
    int columns = 0;
    vector_each (TableCell, cell, &table->cells)
        columns = MAXIMUM(columns, cell->column + 1);
    const TableCell *cell = table->cells.items, *end = cell + table->cells.count;
    // Markdown has no table without a heading, so that may be an empty row.
    for (int row = headed ? 0 : -1; row < table->rows; row++) {
        for (int column = 0; column < columns; column++) {
            text_add(text, "| ");
            if (cell < end && cell->row == row)
                add_markdown(text, &cell++->line);
            text_add_character(text, ' ');
        }
        text_add(text, "|\n");
        for (int column = 0; row == (headed ? 0 : -1) && column <= columns; column++)
            text_add(text, column < columns ? "|---" : "|\n");
    }
}

// More backticks than the lines have in a row.
static void add_fence(Text *text, const Text *lines) {
    size_t length = SHORTEST_FENCE;
    for (const char *at = text_string(lines); (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAXIMUM(length, strspn(at, "`") + 1);
    while (length--)
        text_add_character(text, '`');
}

// Both

void document_heading(Document *document, int level, Line *title) {
    OWNED Line line = *title;
    Text text = {0};
    if (document->markdown) {
        text_format(&text, "%.*s ", level, "###");
        add_markdown(&text, &line);
    } else {
        text_add(&text, level == 2 ? "\n" : "");
        line_print(&text, &line);
        for (int x = 0; level < 3 && x < MINIMUM(line_width(&line), document->width); x++)
            text_format(&text, "%s%c", x ? "" : "\n", level == 1 ? '=' : '-');
    }
    text_add_character(&text, '\n');
    write_block(document, &text);
}

// Frees the line.
static void add_wrapped(Text *text, Line *line, int width, bool quoted) {
    Line copy = {0};
    line_append(&copy, line);
    int indent = quoted ? 2 * INDENT : INDENT;
    Grid grid = {0};
    Area area =
        grid_clear(&grid, width, area_wrap((Area){.width = width}, indent, 0, indent, &copy));
    area_wrap(area, indent, 0, indent, line);
    for (int y = 0; quoted && y < area.height; y++)
        area_put(area, INDENT, y, PLAIN, L'│');
    grid_print(text, &grid);
    grid_free(&grid);
}

void document_prose(Document *document, const char *words, bool quoted) {
    while (*(words += strspn(words, " \n\t"))) {
        const char *gap = strstr(words, "\n\n");
        size_t length = gap ? (size_t)(gap - words) : strlen(words);
        while (strchr(" \n\t", words[length - 1]))
            length--;
        OWNED Line line = {0};
        Text text = {0};
        line_add_bytes(&line, PLAIN, words, length);
        if (document->markdown) {
            text_add(&text, quoted ? "> " : "");
            add_markdown(&text, &line);
            text_add_character(&text, '\n');
        } else {
            add_wrapped(&text, &line, document->width, quoted);
        }
        write_block(document, &text);
        words += length;
    }
}

// Drawing a table frees it, so a copy is drawn to find its height.
static int table_height(const TextTable *table, int width) {
    TextTable copy = {0};
    vector_each (const TableCell, cell, &table->cells)
        line_append(cell->column ? table_next_cell(&copy) : table_start_row(&copy), &cell->line);
    return table_draw((Area){.width = width}, 2 * INDENT, 0, &copy);
}

void document_table(Document *document, TextTable *table, bool headed) {
    Text text = {0};
    if (table->rows && document->markdown) {
        add_markdown_table(&text, table, headed);
    } else if (table->rows) {
        Grid grid = {0};
        table_draw(grid_clear(&grid, document->width, table_height(table, document->width)),
                   2 * INDENT, 0, table);
        grid_print(&text, &grid);
        grid_free(&grid);
    }
    table_free(table);
    write_block(document, &text);
}

void document_listing(Document *document, const Text *lines, const char *language) {
    Text text = {0};
    if (lines->length && document->markdown) {
        add_fence(&text, lines);
        text_format(&text, "%s\n%s", language, lines->bytes);
        add_fence(&text, lines);
        text_add_character(&text, '\n');
    } else {
        text_add(&text, text_string(lines));
    }
    write_block(document, &text);
}
