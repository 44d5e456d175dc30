#include "engine/formats/textbook/scanner.h"

#include "engine/base/utf8.h"
#include "engine/formats/textbook/pasted.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum { LONG_SLASH = 0x338, FIRST_EMOJI = 0x1F000 };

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
    while (!scanner->failed) {
        const char *at = scanner->at;
        if (*at == ' ' || *at == '\t' || (*at == '\n' && scanner->spans_lines))
            scanner_advance(scanner, 1);
        else if (*at == '#' || (at[0] == '/' && at[1] == '/'))
            scanner_advance(scanner, strcspn(at, "\n"));
        else
            return at;
    }
    return "";
}

bool scanner_continues(Scanner *scanner, const Progress *progress) {
    const Text *text = &scanner->program->module->text;
    if (*scanner_peek(scanner) &&
        !progress_continue(progress, "reading", (uint64_t)(scanner->at - text->bytes),
                           text->length))
        scanner->failed = !fail_cancelled(scanner->error);
    return *scanner_peek(scanner);
}

Location scanner_location(Scanner *scanner) {
    scanner_peek(scanner);
    return scanner->location;
}

bool scanner_at_statement_end(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    return !*at || *at == '\n' || *at == ';';
}

bool scanner_commit_if(Scanner *scanner, const Scanner *ahead, bool found) {
    if (found)
        *scanner = *ahead;
    return found;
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
    OWNED Text quoted = {0};
    text_format(&quoted, "'%s'", token);
    scanner_fail_expecting(scanner, quoted.bytes);
}

// The first categories are the letters, the accents and the digits. TeX writes ≠ as a long slash
// and =, so that accent is no part of the name before it.
static bool is_alphanumeric(uint32_t code) {
    if (code < 0x80)
        return isalnum((int)code);
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    return (category <= UTF8PROC_CATEGORY_NO || code >= FIRST_EMOJI) && code != LONG_SLASH &&
           !is_invisible(code) && character_form(code) != CHARACTER_NOTATION;
}

size_t scanner_word_length(const Scanner *scanner, const char *text) {
    const char *at = text;
    for (uint32_t code, length; (length = utf8_decode(at, &code)); at += length)
        if (!is_alphanumeric(code) && !strchr(scanner->marks, *at))
            break;
    return (size_t)(at - text);
}

bool scanner_at_keyword(Scanner *scanner, const char *keyword) {
    const char *at = scanner_peek(scanner);
    size_t length = strlen(keyword);
    return !strncasecmp(at, keyword, length) && scanner_word_length(scanner, at) == length;
}

bool scanner_accept_keyword(Scanner *scanner, const char *keyword) {
    bool found = scanner_at_keyword(scanner, keyword);
    if (found)
        scanner_advance(scanner, strlen(keyword));
    return found;
}

Term scanner_take(Scanner *scanner, TermKind kind, size_t length) {
    Term term = {.kind = kind,
                 .text = arena_string(&scanner->program->module->arena, scanner->at, length),
                 .location = scanner->location};
    scanner_advance(scanner, length);
    return term;
}

Term scanner_take_name(Scanner *scanner, TermKind kind, size_t length) {
    Term term = scanner_take(scanner, kind, length);
    const char *at = term.text;
    uint32_t code, size;
    while ((size = utf8_decode(at, &code)) && character_form(code) != CHARACTER_SUBSCRIPT)
        at += size;
    if (size) {
        Text plain = {0};
        utf8_add_normalised(&plain, term.text, length);
        term.subscripted = term.text;
        term.text = text_keep(&plain, &scanner->program->module->arena);
        scanner->program->has_subscripts = true;
    }
    return term;
}

Term scanner_take_prefixed(Scanner *scanner, TermKind kind) {
    return scanner_take(scanner, kind, 1 + scanner_word_length(scanner, scanner->at + 1));
}

Term scanner_expect_word(Scanner *scanner, const char *what) {
    size_t length = scanner_word_length(scanner, scanner_peek(scanner));
    if (!length)
        scanner_fail_expecting(scanner, what);
    return scanner_take_name(scanner, TERM_NAME, length);
}

void scanner_read_directive(Scanner *scanner) {
    scanner->failed =
        !program_read_directive(scanner->program, scanner->at, scanner->location, scanner->error);
    scanner_advance(scanner, strcspn(scanner->at, "\n"));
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
    uint32_t code = ' ';
    size_t length = scanner_word_length(scanner, at);
    if (!length && !(length = utf8_decode(at, &code)))
        return scanner_fail(scanner, scanner->location, "this is not UTF-8; save the file as that");
    const char *advice =
        is_invisible(code) ? ", which does not show: delete it, or type the sign that it stood for"
        : character_form(code) == CHARACTER_NOTATION
            ? "; type plain letters and digits, and a square as x * x"
            : "";
    return scanner_fail(scanner, scanner->location, "expected %s, not '%.*s'%s", what, (int)length,
                        at, advice);
}
