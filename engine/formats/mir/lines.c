// Cuts a body into statements. Most lines hold one, but llc lets another follow a label or a brace.
#include "engine/formats/mir/reader.h"

#include <ctype.h>
#include <string.h>

bool at_label(const Reader *reader) {
    return string_starts_with(reader->at, "bb.") && is_digit(reader->at[3]);
}

const char *after_name(const char *at) {
    while (isalnum((unsigned char)*at) || (*at && strchr("._-$", *at)))
        at++;
    return at;
}

bool take_list_name(Reader *reader, const char *word) {
    const char *start = reader->at;
    if (take(reader, word) && take(reader, ":"))
        return true;
    reader->at = start;
    return false;
}

// The first such character outside a string, or `end`.
static const char *unquoted_character(const char *at, const char *end, char wanted) {
    if (!memchr(at, wanted, (size_t)(end - at)))
        return end;
    for (bool quoted = false; at < end && (quoted || *at != wanted); at++)
        quoted ^= *at == '"';
    return at;
}

// llc prints block names that it cannot read, with colons and all; those labels fill their line.
static const char *statement_end(const Reader *reader) {
    const char *at = reader->at, *end = reader->end;
    if (*at == '}')
        return at + 1;
    if (at_label(reader)) {
        const char *colon = unquoted_character(at, end, ':');
        return colon < end && (end[-1] != ':' || colon[1] == ' ') ? colon + 1 : end;
    }
    // A brace also opens metadata, as in !{...}, and a structure's type in a memory operand.
    const char *brace = unquoted_character(at, end, '{');
    bool opens =
        brace < end && brace > at && brace[-1] != '!' && !span_find((Span){at, brace}, "::");
    return opens ? brace + 1 : end;
}

bool next_line(Reader *reader, Span *rest) {
    reader->at = reader->rest_of_line.start;
    reader->end = reader->rest_of_line.end;
    reader->rest_of_line = (Span){0};
    for (skip_spaces(reader); reader->at == reader->end; skip_spaces(reader)) {
        if (rest->start >= rest->end)
            return false;
        const char *end = memchr(rest->start, '\n', span_length(*rest));
        reader->line++;
        reader->line_start = reader->at = rest->start;
        reader->end = unquoted_character(rest->start, end ? end : rest->end, ';');
        rest->start = end ? end + 1 : rest->end;
        while (reader->end > reader->at && (reader->end[-1] == ' ' || reader->end[-1] == '\t'))
            reader->end--;
    }
    const char *cut = reader->from_log ? reader->end : statement_end(reader);
    reader->rest_of_line = (Span){cut, reader->end};
    reader->end = cut;
    return true;
}

// A label opens its line, or follows another label or a brace.
static bool may_hold_label(Span line) {
    while (line.start < line.end && (*line.start == ' ' || *line.start == '\t'))
        line.start++;
    return *line.start == 'b' || *line.start == '}' || memchr(line.start, '{', span_length(line));
}

bool next_label(Reader *reader, Span *rest) {
    do {
        for (const char *end; !span_length(reader->rest_of_line) &&
                              (end = memchr(rest->start, '\n', span_length(*rest))) &&
                              !may_hold_label((Span){rest->start, end});
             reader->line++)
            rest->start = end + 1;
        if (!next_line(reader, rest))
            return false;
    } while (!at_label(reader));
    return true;
}

// As in `1 /* sideeffect */,`: llc writes these, and they are worth showing.
static bool explains_number(const char *body, Span comment) {
    const char *space = comment.start - 1, *digits = space;
    if (comment.start == body || *space != ' ')
        return false;
    while (digits > body && is_digit(digits[-1]))
        digits--;
    char next = comment.end[strspn(comment.end, " ")];
    return digits < space && digits > body && strchr(" -", digits[-1]) && strchr(",:;{\n", next) &&
           comment.start + strcspn(comment.start, ";\"{\n") >= comment.end;
}

Span without_comments(Span body, Text *copy) {
    if (!span_find(body, "/*"))
        return body;
    text_add_bytes(copy, body.start, span_length(body));
    char *end = copy->bytes + copy->length;
    // A line break in a comment ends no instruction, so it moves to where that one ends.
    size_t length = 0, breaks = 0;
    for (const char *at = copy->bytes; at < end;) {
        const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        size_t size = close        ? (size_t)(close + 2 - at)
                      : *at == ';' ? strcspn(at, "\n")
                      : *at == '"' ? 1 + strcspn(at + 1, "\"\n")
                                   : 1;
        size += *at == '"' && at[size] == '"';
        if (!close && at[0] == '/' && at[1] == '*')
            size = (size_t)(end - at); // for the reader to report
        bool blanks = close && (breaks || !explains_number(copy->bytes, (Span){at, at + size}));
        for (; size; size--) {
            char character = *at++;
            if (blanks && character == '\n')
                breaks++;
            else
                copy->bytes[length++] = blanks ? ' ' : character;
            for (; breaks && !blanks && character == '\n'; breaks--)
                copy->bytes[length++] = '\n';
        }
    }
    text_truncate(copy, length);
    return (Span){copy->bytes, copy->bytes + length};
}
