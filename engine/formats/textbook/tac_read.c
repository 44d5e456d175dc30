// Reads three-address code as a teacher would write it on a board. See docs/textbook.md.
#include "engine/formats/textbook/pasted.h"
#include "engine/formats/textbook/scanner.h"
#include "engine/formats/textbook/tac.h"
#include "engine/formats/textbook/tac_foreign.h"
#include "engine/formats/textbook/textbook.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#define SLOT_PREFIX "$stack."
#define INDEX_ADVICE "a cell is read or written on a line of its own: 'x = M[a + i]' or 'a[i] = x'"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static void add_term(Scanner *scanner, Statement *statement, Term term) {
    program_add_term(scanner->program, &statement->terms, term);
}

static size_t name_length(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    return is_digit(*at) || *at == '.' || *at == '\'' ? 0 : scanner_word_length(scanner, at);
}

static bool accept_keyword(Scanner *scanner, const char *keyword) {
    bool found = scanner_at_keyword(scanner, keyword);
    if (found)
        scanner_advance(scanner, strlen(keyword));
    return found;
}

// Accepts the keyword only if that token follows it, since it may also be a variable's name.
static bool accept_opening(Scanner *scanner, const char *keyword, const char *token) {
    Scanner ahead = *scanner;
    bool found = accept_keyword(&ahead, keyword) && scanner_accept(&ahead, token);
    if (found)
        *scanner = ahead;
    return found;
}

static bool accept_assignment(Scanner *scanner) {
    return scanner_accept(scanner, ":=") || scanner_accept(scanner, "<-") ||
           scanner_accept(scanner, "←") ||
           (!string_starts_with(scanner_peek(scanner), "==") && scanner_accept(scanner, "="));
}

static bool at_statement_end(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    return !*at || *at == '\n' || *at == ';';
}

static Term parse_name(Scanner *scanner, TermKind kind, const char *what) {
    size_t length = name_length(scanner);
    if (!length)
        scanner_fail_expecting(scanner, what);
    return scanner_take_name(scanner, kind, length);
}

// label = NAME | DIGITS
static Term parse_label(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    return is_digit(*at) ? scanner_take(scanner, TERM_LABEL, scanner_word_length(scanner, at))
                         : parse_name(scanner, TERM_LABEL, "a label");
}

// variable = NAME | "$r" DIGITS
static Term parse_variable(Scanner *scanner, const char *what) {
    const char *at = scanner_peek(scanner);
    if (*at != '$')
        return parse_name(scanner, TERM_NAME, what);
    if (string_starts_with(at, SLOT_PREFIX))
        scanner_fail(scanner, scanner->location,
                     "a slot is only copied: load it on a line of its own");
    size_t length = 1 + scanner_word_length(scanner, at + 1);
    Term term = scanner_take(scanner, TERM_REGISTER, length);
    if (!(term.number = machine_register_number(at, length)))
        scanner_fail(scanner, term.location,
                     "there is no %s: the machine's registers are $r1, $r2 and so on", term.text);
    return term;
}

static bool at_slot(Scanner *scanner) {
    return string_starts_with(scanner_peek(scanner), SLOT_PREFIX);
}

// slot = "$stack." DIGITS
static Term parse_slot(Scanner *scanner) {
    Term term = scanner_take(scanner, TERM_SLOT, 1 + scanner_word_length(scanner, scanner->at + 1));
    const char *digits = term.text + strlen(SLOT_PREFIX);
    char *end;
    term.number = strtoll(digits, &end, 10);
    if (*end || end == digits || (*digits == '0' && digits[1]) || term.number > MOST_INSTRUCTIONS)
        scanner_fail(scanner, term.location,
                     "there is no %s: the slots are $stack.0, $stack.1 and so on", term.text);
    return term;
}

static bool at_number(const Scanner *scanner) {
    Scanner ahead = *scanner;
    scanner_accept(&ahead, "-");
    return is_digit(*scanner_peek(&ahead));
}

// number = ["-"] (DIGITS | "0x" DIGITS)
static Term parse_number(Scanner *scanner) {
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

// value = variable | number
static void parse_value(Scanner *scanner, Statement *statement) {
    add_term(scanner, statement,
             at_number(scanner) ? parse_number(scanner)
                                : parse_variable(scanner, "a name or a number"));
}

// source = value | slot
static void parse_source(Scanner *scanner, Statement *statement) {
    if (at_slot(scanner))
        add_term(scanner, statement, parse_slot(scanner));
    else
        parse_value(scanner, statement);
}

// values = ("..." | value) {"," value}
static void parse_values(Scanner *scanner, Statement *statement) {
    if (scanner_accept(scanner, "...")) {
        add_term(scanner, statement, (Term){.kind = TERM_PUSHED});
        if (!scanner_accept(scanner, ","))
            return;
    }
    do
        parse_value(scanner, statement);
    while (scanner_accept(scanner, ","));
}

// The longest operator that stands here, or 0. A typesetter's signs count too.
static uint32_t accept_operator(Scanner *scanner) {
    static const struct {
        const char *sign;
        Operation operation;
    } typeset[] = {
        {"\u0338=", DO_UNEQUAL}, {"≠", DO_UNEQUAL}, {"≤", DO_AT_MOST}, {"≥", DO_AT_LEAST}};
    for (size_t index = 0; index < COUNT_OF(typeset); index++)
        if (scanner_accept(scanner, typeset[index].sign))
            return typeset[index].operation;
    for (size_t length = 2; length; length--)
        for (uint32_t operation = DO_ADD; operation <= DO_AT_LEAST; operation++)
            if (strlen(tac_operator(operation)) == length &&
                scanner_accept(scanner, tac_operator(operation)))
                return operation;
    return 0;
}

// Whether a name stands here, with that token after it.
static bool at_name_before(const Scanner *scanner, const char *token) {
    Scanner ahead = *scanner;
    size_t length = name_length(&ahead);
    scanner_advance(&ahead, length);
    return length && scanner_accept(&ahead, token);
}

// cell = NAME "[" value ["+" value | "-" number] "]"
// It gives three terms, which tac_resolve_names() makes two.
static void parse_cell(Scanner *scanner, Statement *statement) {
    parse_value(scanner, statement);
    scanner_expect(scanner, "[");
    parse_value(scanner, statement);
    Scanner ahead = *scanner;
    bool minus = scanner_accept(&ahead, "-");
    if (minus && !at_number(scanner))
        scanner_fail(scanner, scanner->location, "only a number may be subtracted in an address");
    if (minus || scanner_accept(scanner, "+"))
        parse_value(scanner, statement);
    else
        add_term(scanner, statement, (Term){.kind = TERM_NUMBER, .number = 0});
    scanner_expect(scanner, "]");
}

static bool at_call(const Scanner *scanner) {
    return at_name_before(scanner, "(");
}

// call = NAME "(" [values] ")"
static void parse_call(Scanner *scanner, Statement *statement) {
    statement->operation = DO_CALL;
    add_term(scanner, statement, parse_name(scanner, TERM_FUNCTION, "a function"));
    scanner_expect(scanner, "(");
    if (scanner_accept(scanner, ")"))
        return;
    parse_values(scanner, statement);
    scanner_expect(scanner, ")");
}

// phi = "phi" "(" source ":" label {"," source ":" label} ")", from after the parenthesis
static void parse_phi(Scanner *scanner, Statement *statement) {
    statement->operation = OP_PHI;
    do {
        parse_source(scanner, statement);
        if (!scanner_accept(scanner, ":"))
            scanner_fail_expecting(scanner, "':' and the label that this value comes from");
        add_term(scanner, statement, parse_label(scanner));
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ")");
}

static bool accept_phi(Scanner *scanner) {
    return accept_opening(scanner, "phi", "(") || accept_opening(scanner, "φ", "(") ||
           accept_opening(scanner, "Φ", "(");
}

static bool at_parameter(const Scanner *scanner) {
    Scanner ahead = *scanner;
    return accept_keyword(&ahead, "param") && is_digit(*scanner_peek(&ahead));
}

// parameter = "param" DIGITS
static void parse_parameter(Scanner *scanner, Statement *statement) {
    const Routine *routine = &vector_last(&scanner->program->routines);
    Location location = scanner_location(scanner);
    accept_keyword(scanner, "param");
    statement->operation = DO_PARAMETER;
    parse_value(scanner, statement);
    int64_t number = statement->terms.items[0].number;
    if (routine->infers_parameters)
        scanner_fail(scanner, location,
                     "passwalk adds the 'param' lines itself; name the parameters in a first "
                     "line such as 'func f(a, b):'");
    else if (number < 1 || number > routine->parameters.count)
        scanner_fail(scanner, location, "%s has no such parameter", routine->name);
}

// expression = cell | phi | call | slot | parameter | "-" value | value [OPERATOR value]
static void parse_expression(Scanner *scanner, Statement *statement) {
    refuse_foreign_expression(scanner);
    if (at_name_before(scanner, "[")) {
        statement->operation = DO_READ_CELL;
        parse_cell(scanner, statement);
    } else if (accept_phi(scanner)) {
        parse_phi(scanner, statement);
    } else if (at_slot(scanner)) {
        statement->operation = DO_RELOAD;
        parse_source(scanner, statement);
    } else if (at_parameter(scanner)) {
        parse_parameter(scanner, statement);
    } else if (at_call(scanner)) {
        parse_call(scanner, statement);
    } else if (!at_number(scanner) && scanner_accept(scanner, "-")) {
        statement->operation = DO_NEGATE;
        parse_value(scanner, statement);
    } else {
        parse_value(scanner, statement);
        if ((statement->operation = accept_operator(scanner)))
            parse_value(scanner, statement);
        else
            statement->operation =
                statement->terms.items[0].kind == TERM_NUMBER ? DO_INTEGER : OP_COPY;
    }
}

// if = "if" value [COMPARISON value] ["then"] "goto" label, from after the keyword
static void parse_if(Scanner *scanner, Statement *statement) {
    bool bracketed = scanner_accept(scanner, "(");
    parse_value(scanner, statement);
    Location location = scanner_location(scanner);
    uint32_t comparison = accept_operator(scanner);
    if (!comparison && scanner_accept(scanner, "="))
        comparison = DO_EQUAL;
    if (comparison && comparison < DO_EQUAL)
        scanner_fail(scanner, location, "an 'if' only compares; compute this on a line of its own");
    statement->operation = comparison ? DO_IF_COMPARE : DO_IF;
    if (comparison) {
        add_term(scanner, statement, (Term){.kind = TERM_NUMBER, .number = comparison});
        parse_value(scanner, statement);
    }
    if (bracketed)
        scanner_expect(scanner, ")");
    if (accept_keyword(scanner, "then"))
        refuse_foreign_branch(scanner);
    if (!accept_keyword(scanner, "goto"))
        scanner_fail_expecting(scanner, "'goto'");
    add_term(scanner, statement, parse_label(scanner));
    refuse_else(scanner);
}

// The values of a print or a return, which may stand in parentheses.
static void parse_output(Scanner *scanner, Statement *statement, Operation operation) {
    statement->operation = operation;
    bool bracketed = scanner_accept(scanner, "(");
    if (!at_statement_end(scanner) && *scanner_peek(scanner) != ')')
        parse_values(scanner, statement);
    if (bracketed)
        scanner_expect(scanner, ")");
}

static void expect_assignment(Scanner *scanner) {
    if (*scanner_peek(scanner) == '[')
        scanner_fail(scanner, scanner->location, INDEX_ADVICE);
    if (!accept_assignment(scanner))
        scanner_fail_expecting(scanner, "'='");
}

static bool at_assignment(const Scanner *scanner) {
    Scanner ahead = *scanner;
    scanner_advance(&ahead, name_length(&ahead));
    return accept_assignment(&ahead);
}

// spill = slot "=" (phi | variable)
static void parse_spill(Scanner *scanner, Statement *statement) {
    Term slot = parse_slot(scanner);
    expect_assignment(scanner);
    if (accept_phi(scanner)) {
        statement->result = slot;
        parse_phi(scanner, statement);
        return;
    }
    statement->operation = DO_SPILL;
    add_term(scanner, statement, parse_variable(scanner, "a name"));
    add_term(scanner, statement, slot);
}

// statement = "goto" label | if | ("print" | "return") [values] | cell "=" value | call
//           | "push" value | spill | variable "=" expression
static void parse_action(Scanner *scanner, Statement *statement) {
    bool keyword = !at_assignment(scanner);
    if (keyword)
        refuse_foreign_statement(scanner, at_call(scanner));
    if (keyword && accept_keyword(scanner, "goto")) {
        statement->operation = DO_JUMP;
        add_term(scanner, statement, parse_label(scanner));
    } else if (keyword && accept_keyword(scanner, "if")) {
        parse_if(scanner, statement);
    } else if (keyword && accept_keyword(scanner, "print")) {
        parse_output(scanner, statement, DO_PRINT);
    } else if (keyword && accept_keyword(scanner, "return")) {
        parse_output(scanner, statement, DO_RETURN);
    } else if (at_name_before(scanner, "[")) {
        statement->operation = DO_WRITE_CELL;
        parse_cell(scanner, statement);
        expect_assignment(scanner);
        parse_value(scanner, statement);
    } else if (at_call(scanner)) {
        parse_call(scanner, statement);
    } else if (keyword && accept_keyword(scanner, "push")) {
        statement->operation = DO_PUSH;
        parse_value(scanner, statement);
    } else if (at_slot(scanner)) {
        parse_spill(scanner, statement);
    } else {
        statement->result = parse_variable(scanner, "a statement");
        expect_assignment(scanner);
        parse_expression(scanner, statement);
    }
}

static bool at_label(const Scanner *scanner) {
    Scanner ahead = *scanner;
    size_t length = scanner_word_length(&ahead, scanner_peek(&ahead));
    scanner_advance(&ahead, length);
    return length && !accept_assignment(&ahead) && scanner_accept(&ahead, ":");
}

static void expect_statement_end(Scanner *scanner) {
    Scanner ahead = *scanner;
    if (accept_operator(&ahead))
        scanner_fail(scanner, scanner_location(scanner),
                     "a statement does one thing; compute this on a line of its own");
    if (*scanner_peek(scanner) == '[')
        scanner_fail(scanner, scanner->location, INDEX_ADVICE);
    if (!at_statement_end(scanner))
        scanner_fail_expecting(scanner, "the end of the statement");
}

static void parse_statement(Scanner *scanner) {
    Program *program = scanner->program;
    Statement statement = {.location = scanner_location(scanner)};
    if (!program->routines.count)
        program_add_routine(program, "main", statement.location)->infers_parameters = true;
    if (at_label(scanner)) {
        program_add_term(program, &statement.terms, parse_label(scanner));
        scanner_expect(scanner, ":");
    } else {
        parse_action(scanner, &statement);
        expect_statement_end(scanner);
    }
    program_add_statement(program, &statement);
}

// header = "func" NAME ["(" [variable {"," variable}] ")"] [":"], from after the keyword
static void parse_header(Scanner *scanner, Location location) {
    Program *program = scanner->program;
    if (program->routines.count && program->routines.items[0].infers_parameters)
        scanner_fail(scanner, program->routines.items[0].location,
                     "this stands before the first 'func' line, so it is in no function");
    Routine *routine = program_add_routine(
        program, parse_name(scanner, TERM_FUNCTION, "the function's name").text, location);
    if (scanner_accept(scanner, "(") && !scanner_accept(scanner, ")")) {
        do
            program_add_term(program, &routine->parameters, parse_variable(scanner, "a parameter"));
        while (scanner_accept(scanner, ","));
        scanner_expect(scanner, ")");
    }
    scanner_accept(scanner, ":");
}

static bool accept_bullet(Scanner *scanner) {
    return scanner_accept(scanner, "•") || scanner_accept(scanner, "◦") ||
           scanner_accept(scanner, "▪") || scanner_accept(scanner, "●");
}

bool tac_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    Program *program = program_new(module, &tac_dialect);
    respell_pasted(&module->text, false);
    Scanner scanner = scanner_start(program, "_.'", false, error);
    while (scanner_continues(&scanner, progress)) {
        const char *at = scanner.at;
        Location location = scanner.location;
        if (*at == '\n' || *at == ';') {
            scanner_advance(&scanner, 1);
        } else if (accept_bullet(&scanner)) {
            continue;
        } else if (*at == '.') {
            scanner.failed = !program_read_directive(program, at, location, error);
            scanner_advance(&scanner, strcspn(at, "\n"));
        } else if (!at_assignment(&scanner) && !at_label(&scanner) &&
                   accept_keyword(&scanner, "func")) {
            parse_header(&scanner, location);
        } else {
            parse_statement(&scanner);
        }
    }
    if (scanner.failed || !tac_resolve_names(program, error) || !program_finish(program, error))
        return false;
    notice_register_lookalikes(program);
    return true;
}
