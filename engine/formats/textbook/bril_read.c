// Reads Bril's text format.
#include "engine/base/utf8.h"
#include "engine/formats/textbook/bril.h"
#include "engine/formats/textbook/pasted.h"
#include "engine/formats/textbook/scanner.h"
#include "engine/formats/textbook/textbook.h"

#include <string.h>

static Term parse_word(Scanner *scanner, TermKind kind, const char *what) {
    const char *at = scanner_peek(scanner);
    size_t length = scanner_word_length(scanner, at);
    if (!length || is_digit(*at) || (*at == '.') != (kind == TERM_LABEL))
        scanner_fail_expecting(scanner, what);
    return scanner_take_name(scanner, kind, length);
}

// type = NAME ["<" type ">"]
static const char *parse_type(Scanner *scanner) {
    Text type = {0};
    uint32_t depth = 0;
    for (;; depth++) {
        text_add(&type, parse_word(scanner, TERM_NAME, "a type").text);
        if (depth == DEEPEST_TYPE || !scanner_accept(scanner, "<"))
            break;
        text_add_character(&type, '<');
    }
    if (depth == DEEPEST_TYPE && scanner_accept(scanner, "<"))
        scanner_fail(scanner, scanner_location(scanner), "types nest more than %d deep",
                     DEEPEST_TYPE);
    for (; depth; depth--) {
        scanner_expect(scanner, ">");
        text_add_character(&type, '>');
    }
    return text_keep(&type, &scanner->program->module->arena);
}

// character = "'" (CHARACTER | "\" LETTER) "'"
static Term parse_character(Scanner *scanner) {
    const char *at = scanner->at + 1;
    uint32_t code, length = utf8_decode(at, &code);
    if (*at == '\\' && bril_unescape(at[1]) >= 0) {
        code = (uint32_t)bril_unescape(at[1]);
        length = 2;
    }
    if (!length || at[length] != '\'') {
        scanner_fail(scanner, scanner->location, "expected one character between the quotes");
        return (Term){0};
    }
    Term term = scanner_take(scanner, TERM_NAME, length + 2);
    term.number = code;
    return term;
}

// literal = character | NUMBER | "true" | "false"
static Term parse_literal(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    if (*at == '\'')
        return parse_character(scanner);
    size_t length = strcspn(at, " \t\n;#}");
    if (!length)
        scanner_fail_expecting(scanner, "a value");
    return scanner_take(scanner, TERM_NUMBER, length);
}

// operands = {NAME | "@" NAME | LABEL | "..."}
static void parse_operands(Scanner *scanner, BrilInstruction *instruction) {
    Program *program = scanner->program;
    for (Scanner before = *scanner; !scanner->failed; before = *scanner) {
        const char *at = scanner_peek(scanner);
        if (scanner_accept(scanner, "@"))
            program_add_term(program, &instruction->funcs,
                             parse_word(scanner, TERM_FUNCTION, "a function's name"));
        else if (scanner_accept(scanner, "..."))
            program_add_term(program, &instruction->args,
                             (Term){.kind = TERM_PUSHED, .text = "..."});
        else if (*at == '.')
            program_add_term(program, &instruction->labels,
                             parse_word(scanner, TERM_LABEL, "a label"));
        else if (scanner_word_length(scanner, at))
            program_add_term(program, &instruction->args,
                             parse_word(scanner, TERM_NAME, "a variable; only const has a number"));
        else
            return;
        // If this follows, that word began the next instruction.
        Scanner ahead = *scanner;
        at = scanner_peek(&ahead);
        if (*at == ':' || *at == '=')
            scanner_fail(scanner, before.location, "expected ';'");
    }
}

// instruction = [NAME [":" type] "="] (("const" | "param") literal | NAME operands) ";"
static void parse_instruction(Scanner *scanner) {
    BrilInstruction instruction = {.location = scanner_location(scanner)};
    instruction.op = parse_word(scanner, TERM_NAME, "an instruction, a label or '}'");
    const char *at = scanner_peek(scanner);
    if (*at == ':' || *at == '=') {
        instruction.dest = instruction.op;
        if (scanner_accept(scanner, ":"))
            instruction.dest.type = parse_type(scanner);
        scanner_expect(scanner, "=");
        instruction.op = parse_word(scanner, TERM_NAME, "an operation");
    }
    if (words_contain("const param", instruction.op.text))
        instruction.value = parse_literal(scanner);
    else
        parse_operands(scanner, &instruction);
    scanner_expect(scanner, ";");
    scanner->failed =
        scanner->failed || !bril_add_instruction(scanner->program, &instruction, scanner->error);
}

// parameters = "(" [NAME ":" type {"," NAME ":" type}] ")"
static void parse_parameters(Scanner *scanner, Routine *routine) {
    if (!scanner_accept(scanner, "(") || scanner_accept(scanner, ")"))
        return;
    do {
        Term parameter = parse_word(scanner, TERM_NAME, "a parameter");
        scanner_expect(scanner, ":");
        parameter.type = parse_type(scanner);
        program_add_term(scanner->program, &routine->parameters, parameter);
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ")");
}

// function = "@" NAME [parameters] [":" type] "{" {LABEL ":" | instruction} "}"
static void parse_function(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    if (string_is("from", at, scanner_word_length(scanner, at)))
        scanner_fail(scanner, scanner->location, NO_IMPORTS);
    if (string_is("struct", at, scanner_word_length(scanner, at)))
        scanner_fail(scanner, scanner->location, "struct is not read: " NOT_IN_REFERENCE);
    if (!scanner_accept(scanner, "@"))
        scanner_fail_expecting(scanner, "a function, such as @main");
    Term name = parse_word(scanner, TERM_FUNCTION, "the function's name");
    Routine *routine = bril_add_function(scanner->program, name);
    parse_parameters(scanner, routine);
    if (scanner_accept(scanner, ":"))
        routine->result_type = parse_type(scanner);
    scanner_expect(scanner, "{");
    while (!scanner->failed && !scanner_accept(scanner, "}")) {
        if (*scanner_peek(scanner) != '.') {
            parse_instruction(scanner);
            continue;
        }
        bril_add_label(scanner->program, parse_word(scanner, TERM_LABEL, "a label"));
        scanner_expect(scanner, ":");
    }
}

bool bril_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    Program *program = program_new(module, &bril_dialect);
    respell_pasted(&module->text, true);
    // Directives stand in comments, so that Bril's own tools still read the file.
    if (!program_read_comments(program, error))
        return false;
    Scanner scanner = scanner_start(program, "_%.$", true, error);
    while (scanner_continues(&scanner, progress))
        parse_function(&scanner);
    return !scanner.failed && bril_finish(program, error);
}
