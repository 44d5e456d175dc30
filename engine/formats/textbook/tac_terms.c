// The names, numbers and labels of .tac.
#include "engine/formats/textbook/tac_reader.h"

#include <errno.h>
#include <strings.h>

enum { SYMBOL_SPACING = 1 << 24 };

size_t tac_name_length(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    return is_digit(*at) || *at == '.' || *at == '\'' ? 0 : scanner_word_length(scanner, at);
}

bool tac_accept_prefix(Scanner *scanner, const char *keyword) {
    Scanner ahead = *scanner;
    bool found = scanner_accept_keyword(&ahead, keyword) &&
                 (*scanner_peek(&ahead) == '$' || scanner_word_length(&ahead, ahead.at)) &&
                 !scanner_at_keyword(&ahead, "goto") && !scanner_at_keyword(&ahead, "then");
    return scanner_commit_if(scanner, &ahead, found);
}

Term tac_parse_name(Scanner *scanner, TermKind kind, const char *what) {
    size_t length = tac_name_length(scanner);
    if (!length)
        scanner_fail_expecting(scanner, what);
    return scanner_take_name(scanner, kind, length);
}

// label = NAME | DIGITS
Term tac_parse_label(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    return is_digit(*at) ? scanner_take(scanner, TERM_LABEL, scanner_word_length(scanner, at))
                         : tac_parse_name(scanner, TERM_LABEL, "a label");
}

// variable = NAME | "$" NAME
Term tac_parse_variable(Scanner *scanner, const char *what) {
    if (*scanner_peek(scanner) != '$')
        return tac_parse_name(scanner, TERM_NAME, what);
    if (tac_at_slot(scanner))
        scanner_fail(scanner, scanner->location,
                     "a slot is only copied: load it on a line of its own");
    return scanner_take_prefixed(scanner, TERM_REGISTER);
}

bool tac_at_slot(Scanner *scanner) {
    return string_starts_with(scanner_peek(scanner), SLOT_PREFIX);
}

// slot = "$stack." DIGITS
Term tac_parse_slot(Scanner *scanner) {
    Term term = scanner_take_prefixed(scanner, TERM_SLOT);
    const char *digits = term.text + strlen(SLOT_PREFIX);
    if (!read_stack_number(&term))
        scanner_fail(scanner, term.location, NO_SUCH_SLOT, term.text);
    term.text = arena_format(&scanner->program->module->arena, SLOT_PREFIX "%s", digits);
    return term;
}

bool tac_at_number(const Scanner *scanner) {
    Scanner ahead = *scanner;
    scanner_accept(&ahead, "-");
    return is_digit(*scanner_peek(&ahead));
}

// number = ["-"] (DIGITS | "0x" DIGITS)
Term tac_parse_number(Scanner *scanner) {
    if (!tac_at_number(scanner)) {
        scanner_fail_expecting(scanner, "a number");
        return number_term(0);
    }
    bool negative = scanner_accept(scanner, "-");
    const char *at = scanner_peek(scanner);
    Term term = scanner_take(scanner, TERM_NUMBER, scanner_word_length(scanner, at));
    bool hexadecimal = !strncasecmp(term.text, "0x", 2);
    char *end;
    errno = 0;
    uint64_t size = strtoull(term.text, &end, hexadecimal ? 16 : 10);
    if (*end)
        scanner_fail(scanner, term.location, "%s is not a whole number", term.text);
    if (errno || (!hexadecimal && size > (uint64_t)INT64_MAX + negative))
        scanner_fail(scanner, term.location, "%s does not fit in a signed 64-bit integer",
                     term.text);
    term.number = (int64_t)(negative ? -size : size);
    term.text = hexadecimal && !negative ? term.text : NULL;
    return term;
}

Term tac_symbol(Scanner *scanner, Term name) {
    Program *program = scanner->program;
    name.kind = TERM_NUMBER;
    name.text = arena_format(&program->module->arena, "@%s", name.text);
    name.number = (int64_t)names_intern(scanner->symbols, name.text, scanner->symbols->count + 1) *
                  SYMBOL_SPACING;
    return name;
}

// value = variable | number | "@" NAME
Term tac_parse_value(Scanner *scanner) {
    if (scanner_accept(scanner, "@"))
        return tac_symbol(scanner, tac_parse_label(scanner));
    return tac_at_number(scanner) ? tac_parse_number(scanner)
                                  : tac_parse_variable(scanner, "a name or a number");
}
