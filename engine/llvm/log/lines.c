// A build server may put the time or a job's name before each line. No list of servers is needed:
// whatever stands before LLVM's own opening words is such a prefix, and later lines lose any
// beginning that has the same shape.
#include "engine/llvm/log/lines.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define NO_BREAK_SPACE "\xC2\xA0"

enum { USUAL_LINE = 4096, ESCAPE = 0x1B };

// getline() would take all memory for a line that never ends. Returns 0 if there is no line.
static size_t read_line(LineReader *reader) {
    for (size_t length = 0;; length = reader->capacity - 1) {
        if (length + 1 >= reader->capacity) {
            if ((reader->too_long = reader->capacity >= (size_t)LONGEST_LINE_MB << 20))
                return 0;
            reader->capacity = MAXIMUM(2 * reader->capacity, USUAL_LINE);
            reader->line = memory_resize(reader->line, reader->capacity, 1);
        }
        char *rest = reader->line + length;
        size_t room = reader->capacity - length;
        if (!fgets(rest, (int)room, reader->file))
            return length;
        if (feof(reader->file))
            return length + strlen(rest);
        const char *end = memchr(rest, '\n', room - 1);
        if (end)
            return (size_t)(end + 1 - reader->line);
    }
}

// ECMA-48: a control sequence such as a colour, a control string such as a link, or a short escape.
static const char *skip_escape(const char *at) {
    char opener = *++at;
    if (opener && strchr("]_P^X", opener)) {
        at += strcspn(at, "\a\x1B");
        return at + (*at == '\a');
    }
    at += opener == '[';
    while (*at >= ' ' && *at < (opener == '[' ? '@' : '0'))
        at++;
    return at + (*at != '\0');
}

// A web page has no-break spaces for plain ones.
static void make_plain(char *line) {
    if (!strchr(line, ESCAPE) && !strchr(line, *NO_BREAK_SPACE))
        return;
    char *to = line;
    for (const char *from = to; *from;) {
        if (*from == ESCAPE) {
            from = skip_escape(from);
        } else if (string_starts_with(from, NO_BREAK_SPACE)) {
            *to++ = ' ';
            from += strlen(NO_BREAK_SPACE);
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

// What follows the prefix, or NULL if the line has none of that shape. Numbers and their padding
// may differ, and beside numbers so may letters, as a month's do.
static char *after_prefix(const char *prefix, char *line) {
    bool has_numbers = strpbrk(prefix, DIGITS);
    while (prefix[strspn(prefix, BLANKS)]) {
        prefix += strspn(prefix, BLANKS);
        line += strspn(line, BLANKS);
        if (isdigit((unsigned char)*prefix) && isdigit((unsigned char)*line)) {
            prefix += strspn(prefix, DIGITS);
            line += strspn(line, DIGITS);
        } else if (*prefix == *line || (has_numbers && isalpha((unsigned char)*prefix) &&
                                        isalpha((unsigned char)*line))) {
            prefix++;
            line++;
        } else {
            return NULL;
        }
    }
    size_t gap = strspn(line, BLANKS);
    return *prefix && *line && !gap ? NULL : line + MINIMUM(gap, strlen(prefix));
}

// Where a banner, a section or a dump's first line begins, unless it is in a string; else NULL.
static char *find_opening(char *line, bool *is_banner) {
    char *title = strchr(line, '*');
    char *start = title ? strstr(title, BANNER) : NULL;
    *is_banner = start;
    if (start && start - line >= 2 && start[-1] == ' ' && strchr("#;", start[-2]))
        start -= 2;
    if (!start && strchr(line, *OPENING))
        start = strstr(line, OPENING);
    if (!start && title && string_starts_with(title, SECTION))
        start = title;
    return start && !memchr(line, '"', (size_t)(start - line)) ? start : NULL;
}

static char *remove_prefix(LineReader *reader, char *line) {
    bool is_banner, after_banner = reader->after_banner;
    char *rest = *reader->prefix ? after_prefix(reader->prefix, line) : line;
    char *opening = find_opening(line, &is_banner);
    reader->after_banner = opening && is_banner;
    // One more character is the margin of a diff, which the reader is to see.
    if (!opening || (after_banner && !is_banner && rest && rest + 1 == opening))
        return rest ? rest : line;
    size_t length = (size_t)(opening - line);
    // Output that breaks off in a word belongs to this line alone.
    if (length >= LONGEST_PREFIX || (length && isalnum((unsigned char)opening[-1])))
        length = 0;
    memcpy(reader->prefix, line, length);
    reader->prefix[length] = '\0';
    return opening;
}

char *log_next_line(LineReader *reader) {
    size_t length = read_line(reader);
    if (!length)
        return NULL;
    char *line = reader->line;
    reader->offset += (off_t)length;
    reader->has_zero = strlen(line) < length;
    reader->unended = line[length - 1] != '\n';
    make_plain(line);
    for (length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
        line[--length] = '\0';
    return remove_prefix(reader, line + (string_starts_with(line, "\xEF\xBB\xBF") ? 3 : 0));
}
