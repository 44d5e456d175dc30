// Styled text as a run of cells, one for each column. Whatever text goes in, only printable
// characters come out.
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

#include <wchar.h>

// One colour, and any of the flags. The terminal decides what the colours look like.
typedef uint16_t Style;

enum {
    PLAIN,
    FAINT,
    RULE,
    ACCENT,
    ADDED,
    REMOVED,
    CHANGED,
    BAR, // these three have a background
    BAR_FAINT,
    PILL,
    FIRST_HUE, // hues tell values and registers apart
    HUE_COUNT = 8,
    COLOUR_COUNT = FIRST_HUE + HUE_COUNT,
    COLOUR_MASK = 0xFF,

    BOLD = 1 << 8,
    INVERSE = 1 << 9,
    UNDERLINED = 1 << 10,
};

// What a click runs. The strings must last until the next drawing. With no argument, the command
// is given the number that was clicked.
typedef struct Link {
    const char *command, *argument;
} Link;

typedef struct GridCell {
    wchar_t character; // 0 in the second column of a wide character
    Style style;
    Link link;
} GridCell;

typedef VECTOR(GridCell) Line;

// Text is UTF-8 whatever the locale; outside a UTF-8 locale it is drawn in ASCII.
void line_adopt_locale(void);
// For drawing into a file, which is UTF-8 in any locale. Returns what was set before.
bool line_use_ascii(bool wanted);
// The character itself, or its ASCII stand-in.
wchar_t glyph(wchar_t character);

void line_add(Line *line, Style style, const char *text);
void line_add_bytes(Line *line, Style style, const char *text, size_t length);
// A mark in the format, such as {faint} or {bold accent}, sets the style of what follows it. Braces
// in the arguments are only text. Returns the line.
Line *line_format(Line *line, Style style, const char *format, ...) PRINTF_LIKE(3, 4);
// A new line, for a function that frees it.
#define STYLED(...) line_format(&(Line){0}, __VA_ARGS__)
// The arguments for a format such as "%u line%s".
#define COUNTED(count) (count), (count) == 1 ? "" : "s"
void line_add_link(Line *line, Style style, const char *text, Link link);
// Gives the link to the cells from `start` on.
void line_link(Line *line, uint32_t start, Link link);
void line_append(Line *line, const Line *more);
// Adds spaces up to the column.
void line_pad(Line *line, int column);
// Shortens it to the width, ending it with an ellipsis.
void line_cut(Line *line, int width);

// Its characters, as UTF-8.
void line_print(Text *text, const Line *line);

int text_width(const char *text);
int digit_count(uint32_t number);

static inline int line_width(const Line *line) {
    return (int)line->count;
}
