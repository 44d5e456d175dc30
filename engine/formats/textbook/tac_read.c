// Reads three-address code as books print it and teachers write it. See docs/reference/textbook.md.
#include "engine/formats/textbook/pasted.h"
#include "engine/formats/textbook/tac.h"
#include "engine/formats/textbook/tac_reader.h"
#include "engine/formats/textbook/textbook.h"

#define LOOP_ADVICE                                                                                \
    "write a loop with labels: 'loop: if x >= 3 goto done', its body, 'goto loop' and 'done:'"

static void add_term(Scanner *scanner, Statement *statement, Term term) {
    program_add_term(scanner->program, &statement->terms, term);
}

static void add(Scanner *scanner, const Statement *statement) {
    tac_add(scanner, statement->operation, statement->result, statement->terms.items,
            statement->terms.count);
}

// Accepts the keyword only if that token follows it, since it may also be a variable's name.
static bool accept_opening(Scanner *scanner, const char *keyword, const char *token) {
    Scanner ahead = *scanner;
    bool found = scanner_accept_keyword(&ahead, keyword) && scanner_accept(&ahead, token);
    return scanner_commit_if(scanner, &ahead, found);
}

// One of the keywords, which have a space between them.
static bool accept_any(Scanner *scanner, const char *keywords) {
    const char *at = scanner_peek(scanner);
    size_t length = scanner_word_length(scanner, at);
    char lower[16];
    for (size_t index = 0; index < MINIMUM(length, sizeof lower); index++)
        lower[index] = (char)(at[index] >= 'A' && at[index] <= 'Z' ? at[index] | ' ' : at[index]);
    bool found = length && length <= sizeof lower && words_contain_bytes(keywords, lower, length);
    if (found)
        scanner_advance(scanner, length);
    return found;
}

static bool accept_assignment(Scanner *scanner) {
    const char *at = scanner_peek(scanner);
    if (*at == '=')
        return at[1] != '=' && at[1] != '>' && scanner_accept(scanner, "=");
    return scanner_accept(scanner, ":=") || scanner_accept(scanner, "<-") ||
           scanner_accept(scanner, "←");
}

static void expect_assignment(Scanner *scanner) {
    if (!accept_assignment(scanner))
        scanner_fail_expecting(scanner, "'='");
}

static bool at_assignment(const Scanner *scanner) {
    Scanner ahead = *scanner;
    scanner_advance(&ahead, tac_name_length(&ahead));
    return accept_assignment(&ahead);
}

// Assignments

// source = value | slot
static Term parse_source(Scanner *scanner) {
    return tac_at_slot(scanner) ? tac_parse_slot(scanner) : tac_parse_value(scanner);
}

static bool accept_phi(Scanner *scanner) {
    return accept_opening(scanner, "phi", "(") || accept_opening(scanner, "φ", "(") ||
           accept_opening(scanner, "Φ", "(");
}

// phi = "phi" "(" source [":" label] {"," source [":" label]} ")", from after the parenthesis
static void parse_phi(Scanner *scanner, Term result) {
    Statement phi = {.operation = OP_PHI, .result = result};
    do {
        add_term(scanner, &phi, parse_source(scanner));
        bool labelled = phi.terms.count > 1 ? phi.terms.items[1].kind != TERM_NONE
                                            : *scanner_peek(scanner) == ':';
        if (labelled && !scanner_accept(scanner, ":"))
            scanner_fail_expecting(scanner, "':' and the label that this value comes from");
        add_term(scanner, &phi, labelled ? tac_parse_label(scanner) : (Term){0});
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ")");
    add(scanner, &phi);
}

// parameter = "param" DIGITS
static bool accept_parameter(Scanner *scanner, Term result) {
    Scanner ahead = *scanner;
    Location location = scanner_location(scanner);
    if (!scanner_accept_keyword(&ahead, "param") || !is_digit(*scanner_peek(&ahead)))
        return false;
    *scanner = ahead;
    const Routine *routine = tac_routine(scanner);
    Term number = tac_parse_number(scanner);
    if (routine->infers_parameters)
        scanner_fail(scanner, location,
                     "passwalk adds the 'param' lines itself; name the parameters in a first "
                     "line such as 'func f(a, b):'");
    else if (number.number < 1 || number.number > routine->parameters.count)
        scanner_fail(scanner, location, "%s has no such parameter", routine->name);
    tac_add(scanner, DO_PARAMETER, result, &number, 1);
    return true;
}

static bool accept_unknown(Scanner *scanner) {
    return scanner_accept(scanner, "?") || scanner_accept(scanner, "...");
}

// right = phi | slot | parameter | "?" | "..." | expression
static void parse_right_side(Scanner *scanner, Term result) {
    if (accept_phi(scanner)) {
        parse_phi(scanner, result);
    } else if (tac_at_slot(scanner)) {
        tac_add(scanner, DO_RELOAD, result, (Term[]){tac_parse_slot(scanner)}, 1);
    } else if (accept_unknown(scanner)) {
        tac_add(scanner, DO_INPUT, result, NULL, 0);
    } else if (!accept_parameter(scanner, result)) {
        Term value = tac_parse_expression(scanner);
        Statement *computation = tac_computation_of(scanner, value);
        if (computation)
            computation->result = result;
        else
            tac_add(scanner, value.kind == TERM_NUMBER ? DO_INTEGER : OP_COPY, result, &value, 1);
    }
}

// assignment = variable ("=" right | OPERATOR "=" expression | "++" | "--")
static void parse_assignment(Scanner *scanner) {
    Term terms[] = {tac_parse_variable(scanner, "a statement"), number_term(1)};
    if (accept_assignment(scanner)) {
        parse_right_side(scanner, terms[0]);
        return;
    }
    const char *title = scanner->program->dialect->title;
    Scanner ahead = *scanner;
    uint32_t operation = tac_accept_operator(&ahead);
    bool counts = (operation == DO_ADD || operation == DO_SUBTRACT) &&
                  scanner_accept(&ahead, tac_operator(operation));
    if (counts || (operation && operation < DO_EQUAL && scanner_accept(&ahead, "="))) {
        *scanner = ahead;
        terms[1] = counts ? terms[1] : tac_parse_expression(scanner);
        tac_add(scanner, operation, terms[0], terms, 2);
    } else if (title) {
        scanner_fail(scanner, scanner->statement,
                     "%s is not among the %s instructions that are read", terms[0].text, title);
    } else {
        scanner_fail_expecting(scanner, "'='");
    }
}

// spill = slot "=" (phi | variable)
static void parse_spill(Scanner *scanner) {
    Term terms[] = {{0}, tac_parse_slot(scanner)};
    expect_assignment(scanner);
    if (accept_phi(scanner)) {
        parse_phi(scanner, terms[1]);
        return;
    }
    terms[0] = tac_parse_variable(scanner, "a name");
    tac_add(scanner, DO_SPILL, (Term){0}, terms, 2);
}

// Jumps

// target = label | "(" label ")"
static Term parse_target(Scanner *scanner) {
    bool bracketed = scanner_accept(scanner, "(");
    Term label = tac_parse_label(scanner);
    if (bracketed)
        scanner_expect(scanner, ")");
    return label;
}

// arm = ["goto"] target, from after "then" or "else"
static Term parse_arm(Scanner *scanner) {
    Location location = scanner_location(scanner);
    bool jumps = scanner_accept_keyword(scanner, "goto");
    Term label = parse_target(scanner);
    if (!jumps && !scanner_at_statement_end(scanner) && !scanner_at_keyword(scanner, "else"))
        scanner_fail(scanner, location,
                     "an 'if' only jumps: write 'if x < y goto A', and put the rest after 'A:'");
    return label;
}

// if = "if" (condition | "?") ("goto" target | "then" arm) ["else" arm], from after the keyword
static void parse_if(Scanner *scanner, bool negated) {
    bool unknown = accept_unknown(scanner) || scanner_accept(scanner, "(?)") ||
                   scanner_accept(scanner, "(...)") || scanner_accept(scanner, "(*)");
    Term value = unknown ? (Term){.kind = TERM_UNKNOWN, .text = "?"} : tac_parse_condition(scanner);
    Term terms[4] = {value, number_term(DO_UNEQUAL), number_term(0)};
    const Statement *last = tac_computation_of(scanner, value);
    bool compares = last && is_comparison(last->operation);
    if (compares) {
        terms[0] = last->terms.items[0];
        terms[1].number = last->operation;
        terms[2] = last->terms.items[1];
        tac_routine(scanner)->statements.count--;
    }
    if (negated)
        terms[1].number = opposite_comparison((uint32_t)terms[1].number);
    if (!scanner_accept_keyword(scanner, "then") && !scanner_at_keyword(scanner, "goto"))
        scanner_fail_expecting(scanner, "'goto'");
    terms[3] = parse_arm(scanner);
    if (compares || (negated && !unknown))
        tac_add(scanner, DO_IF_COMPARE, (Term){0}, terms, 4);
    else
        tac_add(scanner, DO_IF, (Term){0}, (Term[]){value, terms[3]}, 2);
    if (scanner_accept_keyword(scanner, "else"))
        tac_add_jump(scanner, parse_arm(scanner));
}

// On a line of its own.
static void parse_else(Scanner *scanner) {
    const Statement *last = tac_last(scanner);
    if (!last || !is_conditional(last))
        scanner_fail(scanner, scanner->statement, "this 'else' follows no 'if'");
    tac_add_jump(scanner, parse_arm(scanner));
}

// What is live at the ends

// "live-in", "live in", "live_in" or "livein", in any letter case; and likewise for "out".
static bool accept_live(Scanner *scanner, bool out) {
    Scanner ahead = *scanner;
    bool found = accept_any(&ahead, out ? "liveout live_out" : "livein live_in");
    if (!found && scanner_accept_keyword(&ahead, "live")) {
        scanner_accept(&ahead, "-");
        found = scanner_accept_keyword(&ahead, out ? "out" : "in");
    }
    return scanner_commit_if(scanner, &ahead, found);
}

static Term parse_live_name(Scanner *scanner) {
    if (*scanner_peek(scanner) != '%')
        return tac_parse_variable(scanner, "a name");
    return scanner_take_prefixed(scanner, TERM_REGISTER);
}

static void add_parameter(Scanner *scanner, Term name) {
    Routine *routine = tac_routine(scanner);
    if (!routine->infers_parameters)
        scanner_fail(scanner, name.location, "the 'func' line says what comes into this function");
    program_add_term(scanner->program, &routine->parameters, name);
}

// live = ("live-in" | "live-out") (":" names | ("=" | ":") "{" names "}")
static bool accept_live_line(Scanner *scanner, bool out) {
    Scanner ahead = *scanner;
    if (!accept_live(&ahead, out))
        return false;
    bool assigns = accept_assignment(&ahead), colon = !assigns && scanner_accept(&ahead, ":");
    bool braced = scanner_accept(&ahead, "{");
    if (!braced && !colon)
        return false;
    *scanner = ahead;
    Routine *routine = tac_routine(scanner);
    if (out && routine->live_out.count)
        scanner_fail(scanner, scanner->statement, "line %u already says what is live out",
                     routine->live_out.items[0].location.line);
    if (!out && routine->statements.count > 1)
        scanner_fail(scanner, scanner->statement, "what is live in is said before the code");
    scanner->closed = out && routine->statements.count > 1;
    scanner_accept(scanner, "∅");
    while (!scanner_at_statement_end(scanner) && *scanner->at != '}') {
        Term name = parse_live_name(scanner);
        if (out)
            program_add_term(scanner->program, &routine->live_out, name);
        else
            add_parameter(scanner, name);
        scanner_accept(scanner, ",");
    }
    if (braced)
        scanner_expect(scanner, "}");
    return true;
}

// Statements

// Whether a parenthesis opens here that holds the rest of the statement.
static bool at_bracketed_rest(const Scanner *scanner) {
    Scanner ahead = *scanner;
    if (!scanner_accept(&ahead, "("))
        return false;
    for (uint32_t depth = 1; depth && !scanner_at_statement_end(&ahead); scanner_advance(&ahead, 1))
        depth += (*ahead.at == '(') - (*ahead.at == ')');
    return scanner_at_statement_end(&ahead);
}

// output = [values] | "(" [values] ["live out"] ")", from after "print" or "return"
static void parse_output(Scanner *scanner, Operation operation) {
    Statement statement = {.operation = operation};
    bool bracketed = at_bracketed_rest(scanner) && scanner_accept(scanner, "(");
    if (!scanner_at_statement_end(scanner) && *scanner_peek(scanner) != ')')
        tac_parse_values(scanner, &statement);
    // Appel writes this of machine registers.
    if (bracketed && operation == DO_RETURN && accept_live(scanner, true))
        vector_each (const Term, term, &statement.terms)
            scanner->program->plain_registers |=
                term->kind == TERM_NAME && machine_register_number(term->text, strlen(term->text));
    if (bracketed)
        scanner_expect(scanner, ")");
    add(scanner, &statement);
}

// use = "..." "=" value {(OPERATOR | ",") value}, from after the dots. It only reads them.
static void parse_use(Scanner *scanner) {
    Statement statement = {.operation = DO_PRINT};
    expect_assignment(scanner);
    do
        add_term(scanner, &statement, tac_parse_value(scanner));
    while (scanner_accept(scanner, ",") || tac_accept_operator(scanner));
    add(scanner, &statement);
}

// receive = "receive" variable ["(" NAME ")"], from after the keyword
static void parse_receive(Scanner *scanner) {
    add_parameter(scanner, tac_parse_variable(scanner, "a name"));
    if (scanner_accept(scanner, "(")) {
        if (!scanner_accept_keyword(scanner, "val"))
            scanner_fail_expecting(scanner, "'val'");
        scanner_expect(scanner, ")");
    }
}

static bool accept_alone(Scanner *scanner, const char *keywords) {
    Scanner ahead = *scanner;
    bool found = accept_any(&ahead, keywords) && scanner_at_statement_end(&ahead);
    return scanner_commit_if(scanner, &ahead, found);
}

// What starts with a keyword, unless that is a variable's name.
static bool accept_command(Scanner *scanner) {
    if (scanner_accept_keyword(scanner, "goto") || tac_accept_prefix(scanner, "jump") ||
        tac_accept_prefix(scanner, "jmp"))
        tac_add_jump(scanner, parse_target(scanner));
    else if (accept_any(scanner, "if iftrue ifnz"))
        parse_if(scanner, false);
    else if (accept_any(scanner, "iffalse ifnot ifz unless"))
        parse_if(scanner, true);
    else if (scanner_accept_keyword(scanner, "else"))
        parse_else(scanner);
    else if (scanner_accept_keyword(scanner, "print") || tac_accept_prefix(scanner, "write"))
        parse_output(scanner, DO_PRINT);
    else if (scanner_accept_keyword(scanner, "return"))
        parse_output(scanner, DO_RETURN);
    else if (!tac_at_call(scanner) && accept_any(scanner, "push param"))
        tac_add(scanner, DO_PUSH, (Term){0}, (Term[]){tac_parse_expression(scanner)}, 1);
    else if (tac_accept_prefix(scanner, "read"))
        tac_add(scanner, DO_INPUT, tac_parse_variable(scanner, "a name"), NULL, 0);
    else if (tac_accept_prefix(scanner, "receive"))
        parse_receive(scanner);
    else if (accept_alone(scanner, "nop skip"))
        tac_add(scanner, DO_NOTHING, (Term){0}, NULL, 0);
    else if (accept_any(scanner, "while for") || accept_alone(scanner, "do repeat"))
        scanner_fail(scanner, scanner->statement, LOOP_ADVICE);
    else if (tac_accept_prefix(scanner, "store"))
        scanner_fail(scanner, scanner->statement, "to write memory, write 'M[p] = x'");
    else
        return false;
    return true;
}

// action = command | cell "=" expression | call | spill | use | assignment
static void parse_action(Scanner *scanner) {
    Term terms[3];
    if (!at_assignment(scanner) && accept_command(scanner))
        return;
    if (tac_accept_cell(scanner, terms)) {
        expect_assignment(scanner);
        terms[2] = tac_parse_expression(scanner);
        tac_add(scanner, DO_WRITE_CELL, (Term){0}, terms, 3);
    } else if (tac_at_call(scanner)) {
        Statement *call = tac_computation_of(scanner, tac_parse_expression(scanner));
        if (call && call->operation == DO_CALL)
            call->result = (Term){0};
        else
            scanner_fail(scanner, scanner->statement, "nothing takes this value");
    } else if (tac_at_slot(scanner)) {
        parse_spill(scanner);
    } else if (scanner_accept(scanner, "...")) {
        parse_use(scanner);
    } else {
        parse_assignment(scanner);
    }
}

static bool at_label(const Scanner *scanner) {
    Scanner ahead = *scanner;
    size_t length = scanner_word_length(&ahead, scanner_peek(&ahead));
    scanner_advance(&ahead, length);
    return length && !accept_assignment(&ahead) && scanner_accept(&ahead, ":");
}

// number = DIGITS [")" | "."] | "(" DIGITS ")"
static bool accept_statement_number(Scanner *scanner) {
    Scanner ahead = *scanner;
    bool bracketed = scanner_accept(&ahead, "(");
    size_t length = strspn(scanner_peek(&ahead), "0123456789");
    if (!length)
        return false;
    Term number = scanner_take(&ahead, TERM_LABEL, length);
    bool spaced = *ahead.at == ' ' || *ahead.at == '\t';
    if (!scanner_accept(&ahead, ")") &&
        (bracketed || (spaced ? at_assignment(&ahead) && !tac_name_length(&ahead)
                              : !scanner_accept(&ahead, "."))))
        return false;
    *scanner = ahead;
    tac_add(scanner, TAC_NUMBER, (Term){0}, &number, 1);
    program_add_term(scanner->program, &tac_routine(scanner)->numbers, number);
    return true;
}

// header = "func" NAME ["(" [variable {"," variable}] ")"] [":"], from after the keyword
static void parse_header(Scanner *scanner) {
    Program *program = scanner->program;
    Location location = scanner->statement;
    if (program->routines.count && program->routines.items[0].infers_parameters)
        scanner_fail(scanner, program->routines.items[0].location,
                     "this stands before the first 'func' line, so it is in no function");
    tac_finish_routine(scanner);
    scanner->closed = false;
    Routine *routine = program_add_routine(
        program, tac_parse_name(scanner, TERM_FUNCTION, "the function's name").text, location);
    if (scanner_accept(scanner, "(") && !scanner_accept(scanner, ")")) {
        do
            program_add_term(program, &routine->parameters, parse_live_name(scanner));
        while (scanner_accept(scanner, ","));
        scanner_expect(scanner, ")");
    }
    scanner_accept(scanner, ":");
}

// What may stand before a statement on its line.
static bool accept_prefix(Scanner *scanner) {
    if (scanner_accept(scanner, "•") || scanner_accept(scanner, "◦") ||
        scanner_accept(scanner, "▪") || scanner_accept(scanner, "●"))
        return true;
    if (at_label(scanner) || tac_accept_prefix(scanner, "label")) {
        tac_add(scanner, OP_NONE, (Term){0}, (Term[]){tac_parse_label(scanner)}, 1);
        scanner_accept(scanner, ":");
        return true;
    }
    if (at_assignment(scanner) || !scanner_accept_keyword(scanner, "func"))
        return accept_statement_number(scanner);
    parse_header(scanner);
    return true;
}

static void parse_statement(Scanner *scanner) {
    Program *program = scanner->program;
    const char *at = scanner->at;
    if (!accept_live_line(scanner, false) && !accept_live_line(scanner, true)) {
        if (accept_prefix(scanner))
            return;
        bool own = program->dialect->parse_instruction && !at_assignment(scanner) &&
                   program->dialect->parse_instruction(scanner);
        if (!own && *at == '.' && at[1] != '.') {
            scanner_read_directive(scanner);
            return;
        }
        if (!own)
            parse_action(scanner);
        if (scanner->closed && tac_last(scanner)->operation != DO_RETURN)
            scanner_fail(scanner, scanner->statement,
                         "what is live out is said before all the code, or after it");
    }
    if (*scanner_peek(scanner) == '[')
        scanner_fail(scanner, scanner->location,
                     "an array has a name and one index; compute it, as in 'a[i * 10 + j]'");
    if (!scanner_at_statement_end(scanner))
        scanner_fail_expecting(scanner, "the end of the statement");
}

bool tac_read(Module *module, const Dialect *dialect, const Progress *progress, Error *error) {
    Program *program = program_new(module, dialect);
    respell_pasted(&module->text, false);
    if (dialect->comment && !program_read_comments(program, error))
        return false;
    OWNED NameTable symbols = {0};
    Scanner scanner = scanner_start(program, "_.'", false, error);
    scanner.symbols = &symbols;
    while (scanner_continues(&scanner, progress)) {
        scanner.statement = scanner.location;
        if (scanner_at_statement_end(&scanner))
            scanner_advance(&scanner, 1);
        else
            parse_statement(&scanner);
    }
    tac_finish_routine(&scanner);
    return !scanner.failed && program_finish(program, error);
}

bool tac_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    if (!tac_read(module, &tac_dialect, progress, error))
        return false;
    notice_register_lookalikes(module->source);
    return true;
}
