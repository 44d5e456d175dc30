#include "engine/base/error.h"

#include "engine/base/utf8.h"

#include <stdio.h>
#include <string.h>

enum { CONTEXT_BEFORE = 40, CONTEXT_WIDTH = 72 };

// Copies as many whole characters as fit, with each invisible one as its code point. Returns how
// many characters that makes.
static uint32_t copy_visibly(char *to, size_t size, const char *from, const char *end) {
    uint32_t count = 0;
    *to = '\0';
    while (from < end) {
        uint32_t code, length = utf8_decode(from, &code);
        bool spelled = length && is_invisible(code);
        length = MAXIMUM(length, 1);
        size_t written = (size_t)(spelled ? snprintf(to, size, "<U+%04X>", code)
                                          : snprintf(to, size, "%.*s", (int)length, from));
        if (written >= size) {
            *to = '\0';
            break;
        }
        count += spelled ? (uint32_t)written : 1;
        from += length;
        to += written;
        size -= written;
    }
    return count;
}

bool fail_at_list(Error *error, Location location, const char *format, va_list arguments) {
    // Built aside, since an argument may be the old message.
    Error fresh = {.line = location.line, .column = location.column};
    (void)snprintf(fresh.file, sizeof fresh.file, "%s", location.file ? location.file : "");
    char message[sizeof fresh.message];
    (void)vsnprintf(message, sizeof message, format, arguments);
    copy_visibly(fresh.message, sizeof fresh.message, message, message + strlen(message));
    *error = fresh;
    return false;
}

bool fail_at(Error *error, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(error, location, format, arguments);
    va_end(arguments);
    return false;
}

bool fail(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(error, (Location){0}, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_usage(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(error, (Location){0}, format, arguments);
    va_end(arguments);
    error->usage = true;
    return false;
}

bool fail_cancelled(Error *error) {
    fail(error, "cancelled");
    error->cancelled = true;
    return false;
}

Location location_in(const char *file, const char *source, size_t offset) {
    Location location = {file, 1, 1};
    for (const char *at = source; at < source + offset; at++) {
        location.line += *at == '\n';
        location.column = *at == '\n' ? 1 : location.column + ((*at & 0xC0) != 0x80);
    }
    return location;
}

// Steps over up to `count` UTF-8 characters of one line.
static const char *skip_characters(const char *at, uint32_t count) {
    for (; count && *at && *at != '\n' && *at != '\r'; count--)
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    return at;
}

void error_quote(Error *error, const char *source) {
    if (!error->line)
        return;
    for (uint32_t line = 1; line < error->line; line++) {
        source = strchr(source, '\n');
        if (!source)
            return;
        source++;
    }
    if (!error->column)
        error->column = (uint32_t)strspn(source, " \t") + 1;
    uint32_t skipped = error->column > CONTEXT_WIDTH ? error->column - CONTEXT_BEFORE : 0;
    const char *start = skip_characters(source, skipped);
    if (!utf8_decode(start, &(uint32_t){0}))
        return;
    uint32_t before = error->column - skipped - 1;
    error->excerpt_column = 1 + copy_visibly(error->excerpt, sizeof error->excerpt, start,
                                             skip_characters(start, before));
    copy_visibly(error->excerpt, sizeof error->excerpt, start,
                 skip_characters(start, CONTEXT_WIDTH));
    for (char *tab = error->excerpt; (tab = strchr(tab, '\t'));)
        *tab = ' ';
}

void error_print(Text *text, const Error *error) {
    if (error->file[0]) {
        text_format(text, "%s:", error->file);
        if (error->line)
            text_format(text, "%u:", error->line);
        if (error->line && error->column)
            text_format(text, "%u:", error->column);
        text_add_character(text, ' ');
    }
    text_add(text, error->message);
    if (error->excerpt[0])
        text_format(text, "\n  %s\n  %*s", error->excerpt, (int)error->excerpt_column, "^");
}
