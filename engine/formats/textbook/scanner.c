#include "engine/formats/textbook/scanner.h"

#include "engine/base/utf8.h"

#include <string.h>

Scanner scanner_start(Program *program, const char *marks, bool spans_lines, Error *error) {
    return (Scanner){.program = program,
                     .at = text_string(&program->module->text),
                     .location = {program->module->file, 1, 1},
                     .spans_lines = spans_lines,
                     .marks = marks,
                     .error = error};
}

void scanner_advance(Scanner *scanner, size_t length) {
    Location *location = &scanner->location;
    for (; length; length--, scanner->at++) {
        location->line += *scanner->at == '\n';
        location->column =
            *scanner->at == '\n' ? 1 : location->column + ((*scanner->at & 0xC0) != 0x80);
    }
}

const char *scanner_peek(Scanner *scanner) {
    static const char no_break_space[] = "\xC2\xA0"; // as text copied from a slide has
    while (!scanner->failed) {
        const char *at = scanner->at;
        if (*at == ' ' || *at == '\t' || (*at == '\n' && scanner->spans_lines))
            scanner_advance(scanner, 1);
        else if (string_starts_with(at, no_break_space))
            scanner_advance(scanner, strlen(no_break_space));
        else if (*at == '#' || (at[0] == '/' && at[1] == '/'))
            scanner_advance(scanner, strcspn(at, "\n"));
        else
            return at;
    }
    return "";
}

Location scanner_location(Scanner *scanner) {
    scanner_peek(scanner);
    return scanner->location;
}

bool scanner_accept(Scanner *scanner, const char *token) {
    bool found = string_starts_with(scanner_peek(scanner), token);
    if (found)
        scanner_advance(scanner, strlen(token));
    return found;
}

void scanner_expect(Scanner *scanner, const char *token) {
    if (scanner_accept(scanner, token))
        return;
    Text quoted = {0};
    text_format(&quoted, "'%s'", token);
    scanner_fail_expecting(scanner, quoted.bytes);
    text_free(&quoted);
}

// Beyond ASCII, all is a letter but Latin-1's signs and the blocks of punctuation, arrows and
// mathematical operators. Primes and subscripts lie among those, and belong to names.
static bool is_letter(uint32_t code) {
    if (code < 0x80)
        return (code | 0x20) >= 'a' && (code | 0x20) <= 'z';
    if (code >= 0x2000 && code < 0x2C00)
        return code == 0x2032 || (code >= 0x2070 && code < 0x20A0);
    return code >= 0xC0 && code != 0xD7 && code != 0xF7;
}

size_t scanner_word_length(const Scanner *scanner, const char *text) {
    const char *at = text;
    for (uint32_t code, length; (length = utf8_decode(at, &code)); at += length)
        if (!is_letter(code) && (*at < '0' || *at > '9') && !strchr(scanner->marks, *at))
            break;
    return (size_t)(at - text);
}

Term scanner_take(Scanner *scanner, TermKind kind, size_t length) {
    Term term = {.kind = kind,
                 .text = arena_string(&scanner->program->module->arena, scanner->at, length),
                 .location = scanner->location};
    scanner_advance(scanner, length);
    return term;
}

bool scanner_fail(Scanner *scanner, Location location, const char *format, ...) {
    if (scanner->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(scanner->error, location, format, arguments);
    va_end(arguments);
    scanner->failed = true;
    return false;
}

bool scanner_fail_expecting(Scanner *scanner, const char *what) {
    const char *at = scanner_peek(scanner);
    if (!*at || *at == '\n')
        return scanner_fail(scanner, scanner->location, "expected %s, but the %s ends", what,
                            *at ? "line" : "file");
    uint32_t code;
    size_t length = scanner_word_length(scanner, at);
    if (!length && !(length = utf8_decode(at, &code)))
        return scanner_fail(scanner, scanner->location, "this is not UTF-8; save the file as that");
    return scanner_fail(scanner, scanner->location, "expected %s, not '%.*s'", what, (int)length,
                        at);
}
