#include "tui/draw/line.h"

#include "engine/base/utf8.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>

static bool ascii_only;

// In a place that has room for one character, a stand-in gives its first.
static const struct {
    const wchar_t *characters;
    const char *stand_in;
} stand_ins[] = {
    {L"│", "|"},   {L"┃█║", "#"}, {L"─╌–╸", "-"}, {L"━■", "="}, {L"┼╋┤├", "+"}, {L"┴┻└╨", "'"},
    {L"┬┳", ","},  {L"●•", "*"},  {L"○", "o"},    {L"◆", "@"},  {L"▲", "^"},    {L"×✗", "x"},
    {L"▶›", ">"},  {L"‹", "<"},   {L"·", "."},    {L"▒┊", ":"}, {L"✓", "+"},    {L"…", ".."},
    {L"φ", "phi"}, {L"→", "->"},  {L"←", "<-"},   {L"↑", "up"}, {L"↓", "down"}, {L"∞", "inf"},
    {L"╭╮", "."},  {L"╰╯", "'"},  {L"►", ">"},    {L"◄", "<"},  {L"▼", "v"},    {L"┅", "~"},
};

void line_adopt_locale(void) {
    // Only the character set: numbers are read and written the same way everywhere.
    (void)setlocale(LC_CTYPE, "");
    ascii_only = strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
    if (ascii_only)
        (void)setlocale(LC_CTYPE, "C.UTF-8");
}

bool line_use_ascii(bool wanted) {
    bool before = ascii_only;
    ascii_only = wanted;
    return before;
}

static const char *stand_in_for(wchar_t character) {
    for (uint32_t index = 0; index < COUNT_OF(stand_ins); index++)
        if (wcschr(stand_ins[index].characters, character))
            return stand_ins[index].stand_in;
    return "?";
}

wchar_t glyph(wchar_t character) {
    return ascii_only && character > '~' ? stand_in_for(character)[0] : character;
}

static void add_character(Line *line, Style style, wchar_t character) {
    if (character == '\t' || character == '\n')
        character = ' ';
    int width = character >= ' ' && character <= '~' ? 1 : wcwidth(character);
    if (width <= 0)
        character = L'\uFFFD';
    if (ascii_only && character > '~') {
        line_add(line, style, stand_in_for(character));
        return;
    }
    vector_push(line, (GridCell){.character = character, .style = style});
    if (width > 1)
        vector_push(line, (GridCell){.style = style});
}

void line_add_bytes(Line *line, Style style, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        wchar_t character = (unsigned char)*text;
        size_t size =
            character < 0x80 ? 1 : mbrtowc(&character, text, (size_t)(end - text), &(mbstate_t){0});
        bool valid = size <= (size_t)(end - text);
        add_character(line, style, valid ? character : 0);
        text += valid ? size : 1;
    }
}

void line_add(Line *line, Style style, const char *text) {
    line_add_bytes(line, style, text, strlen(text));
}

static Style marked_style(const char *mark) {
    static const char *const colours[] = {"plain}", "faint}",   "rule}",   "accent}",
                                          "added}", "removed}", "changed}"};
    bool bold = string_starts_with(mark, "{bold");
    for (uint32_t colour = 0; colour < COUNT_OF(colours); colour++)
        if (string_starts_with(mark + strlen(bold ? "{bold " : "{"), colours[colour]))
            return (Style)(colour | (bold ? BOLD : 0));
    return BOLD;
}

// A va_list cannot be resumed, so the format is printed afresh up to each mark.
Line *line_format(Line *line, Style style, const char *format, ...) {
    const char *rest = format;
    OWNED Text unmarked = {0}, text = {0};
    for (;; rest = strchr(rest, '}') + 1) {
        size_t length = strcspn(rest, "{"), added = text.length;
        text_add_bytes(&unmarked, rest, length);
        text_truncate(&text, 0);
        va_list arguments;
        va_start(arguments, format);
        text_format_list(&text, text_string(&unmarked), arguments);
        va_end(arguments);
        line_add(line, style, text_string(&text) + added);
        if (!*(rest += length))
            return line;
        style = marked_style(rest);
    }
}

void line_add_link(Line *line, Style style, const char *text, Link link) {
    uint32_t start = line->count;
    line_add(line, style, text);
    line_link(line, start, link);
}

void line_link(Line *line, uint32_t start, Link link) {
    while (start < line->count)
        line->items[start++].link = link;
}

void line_append(Line *line, const Line *more) {
    vector_each (GridCell, cell, more)
        vector_push(line, *cell);
}

void line_pad(Line *line, int column) {
    while (line_width(line) < column)
        vector_push(line, (GridCell){.character = ' '});
}

void line_cut(Line *line, int width) {
    if (line_width(line) <= width)
        return;
    int kept = MAXIMUM(width - text_width("…"), 0);
    Style colour = kept ? line->items[kept].style & COLOUR_MASK : PLAIN;
    line->count = (uint32_t)(kept && !line->items[kept].character ? kept - 1 : kept);
    if (kept)
        line_add(line, colour == BAR || colour == BAR_FAINT ? BAR_FAINT : FAINT, "…");
}

void line_print(Text *text, const Line *line) {
    vector_each (const GridCell, cell, line)
        if (cell->character)
            utf8_encode(text, (uint32_t)cell->character);
}

int text_width(const char *text) {
    OWNED Line line = {0};
    line_add(&line, PLAIN, text);
    return line_width(&line);
}

int digit_count(uint32_t number) {
    int count = 1;
    while (number /= 10)
        count++;
    return count;
}
