// Expressions, which nest and bind as in C. Each operation becomes a statement with a temporary
// for its result, and the statement that holds the expression may take the last one over.
#include "engine/formats/textbook/tac.h"
#include "engine/formats/textbook/tac_reader.h"

enum { DEEPEST_EXPRESSION = 64 };

static Term parse_operand(Scanner *scanner, bool condition);

uint32_t tac_accept_operator(Scanner *scanner) {
    static const struct {
        const char *sign;
        Operation operation;
    } others[] = {{"\u0338=", DO_UNEQUAL}, {"≠", DO_UNEQUAL},  {"<>", DO_UNEQUAL},
                  {"≤", DO_AT_MOST},       {"≥", DO_AT_LEAST}, {"&&", DO_BOTH},
                  {"||", DO_EITHER},       {"and", DO_BOTH},   {"or", DO_EITHER},
                  {"mod", DO_REMAINDER},   {"div", DO_DIVIDE}, {"xor", DO_XOR}};
    const char *at = scanner_peek(scanner);
    if (!*at || strchr("\n;,)]", *at))
        return 0;
    bool word = tac_name_length(scanner);
    for (size_t index = 0; index < COUNT_OF(others); index++)
        if ((word ? scanner_accept_keyword : scanner_accept)(scanner, others[index].sign))
            return others[index].operation;
    for (size_t length = 2; length; length--)
        for (uint32_t operation = DO_ADD; operation <= DO_AT_LEAST; operation++)
            if (strlen(tac_operator(operation)) == length &&
                scanner_accept(scanner, tac_operator(operation)))
                return operation;
    return 0;
}

// How tightly the operator binds: from 1, or 0 if it is none.
static uint32_t binding_of(uint32_t operation) {
    static const uint32_t levels[][4] = {{DO_EITHER},
                                         {DO_BOTH},
                                         {DO_OR},
                                         {DO_XOR},
                                         {DO_AND},
                                         {DO_EQUAL, DO_UNEQUAL},
                                         {DO_LESS, DO_AT_MOST, DO_GREATER, DO_AT_LEAST},
                                         {DO_SHIFT_LEFT, DO_SHIFT_RIGHT},
                                         {DO_ADD, DO_SUBTRACT},
                                         {DO_MULTIPLY, DO_DIVIDE, DO_REMAINDER}};
    for (uint32_t level = 0; operation && level < COUNT_OF(levels); level++)
        array_each (const uint32_t, member, levels[level])
            if (*member == operation)
                return level + 1;
    return 0;
}

static Term combine(Scanner *scanner, uint32_t operation, Term left, Term right) {
    return tac_compute(scanner, operation, (Term[]){left, right}, 2);
}

// 0 or 1.
static Term truth_of(Scanner *scanner, Term value) {
    const Statement *last = tac_computation_of(scanner, value);
    bool is_truth = last && (last->spelling || is_comparison(last->operation));
    return is_truth ? value : combine(scanner, DO_UNEQUAL, value, number_term(0));
}

// chain = operand {OPERATOR operand}, as far as the operators bind more tightly than `loosest`
static Term parse_chain(Scanner *scanner, uint32_t loosest, bool condition) {
    for (Term left = parse_operand(scanner, condition);;) {
        Scanner ahead = *scanner;
        uint32_t operation = tac_accept_operator(&ahead);
        if (!operation && condition && scanner_accept(&ahead, "="))
            operation = DO_EQUAL;
        if (binding_of(operation) <= loosest)
            return left;
        *scanner = ahead;
        bool logical = operation == DO_BOTH || operation == DO_EITHER;
        left = logical ? truth_of(scanner, left) : left;
        Term right = parse_chain(scanner, binding_of(operation), condition);
        if (logical) {
            left = combine(scanner, operation == DO_BOTH ? DO_AND : DO_OR, left,
                           truth_of(scanner, right));
            tac_last(scanner)->spelling = "logical";
        } else {
            left = combine(scanner, operation, left, right);
        }
    }
}

Term tac_parse_expression(Scanner *scanner) {
    return parse_chain(scanner, 0, false);
}

Term tac_parse_condition(Scanner *scanner) {
    return parse_chain(scanner, 0, true);
}

// Whether a name stands here, with that token after it.
static bool at_name_before(const Scanner *scanner, const char *token) {
    Scanner ahead = *scanner;
    size_t length = tac_name_length(&ahead);
    scanner_advance(&ahead, length);
    return length && scanner_accept(&ahead, token);
}

// cell = [NAME] "[" expression "]" | "*" operand
bool tac_accept_cell(Scanner *scanner, Term *cell) {
    cell[0] = (Term){.kind = TERM_NAME, .text = "M"};
    if (scanner_accept(scanner, "*")) {
        cell[1] = parse_operand(scanner, false);
        return true;
    }
    if (at_name_before(scanner, "["))
        cell[0] = tac_parse_value(scanner);
    if (!scanner_accept(scanner, "["))
        return false;
    cell[1] = tac_parse_expression(scanner);
    scanner_expect(scanner, "]");
    return true;
}

// values = ("..." | expression) {"," expression}
void tac_parse_values(Scanner *scanner, Statement *statement) {
    if (scanner_accept(scanner, "...")) {
        program_add_term(scanner->program, &statement->terms, (Term){.kind = TERM_PUSHED});
        if (!scanner_accept(scanner, ","))
            return;
    }
    do {
        Term value = tac_parse_expression(scanner);
        program_add_term(scanner->program, &statement->terms, value);
    } while (scanner_accept(scanner, ","));
}

bool tac_at_call(const Scanner *scanner) {
    Scanner ahead = *scanner;
    return at_name_before(scanner, "(") || tac_accept_prefix(&ahead, "call");
}

// Since the last call or label.
static uint32_t count_pushed(const Routine *routine) {
    uint32_t count = 0;
    for (uint32_t index = routine->statements.count; index--;) {
        uint32_t operation = routine->statements.items[index].operation;
        if (operation == OP_NONE || operation == DO_CALL)
            break;
        count += operation == DO_PUSH;
    }
    return count;
}

// call = ["call"] NAME "(" [values] ")" | "call" NAME ["," DIGITS]
static Term parse_call(Scanner *scanner) {
    Program *program = scanner->program;
    Statement call = {0};
    tac_accept_prefix(scanner, "call");
    program_add_term(program, &call.terms, tac_parse_name(scanner, TERM_FUNCTION, "a function"));
    if (!scanner_accept(scanner, "(")) {
        uint32_t pushed = count_pushed(tac_routine(scanner));
        Term count = scanner_accept(scanner, ",") ? tac_parse_number(scanner) : number_term(pushed);
        if (count.number != pushed)
            scanner_fail(scanner, count.location,
                         "a call takes every 'param' since the last call, and that makes %u",
                         pushed);
        if (pushed)
            program_add_term(program, &call.terms, (Term){.kind = TERM_PUSHED});
    } else if (!scanner_accept(scanner, ")")) {
        tac_parse_values(scanner, &call);
        scanner_expect(scanner, ")");
    }
    return tac_compute(scanner, DO_CALL, call.terms.items, call.terms.count);
}

// operand = ("-" | "minus" | "!" | "not" | "~") operand | "(" expression ")" | cell | call | value
static Term parse_unlimited_operand(Scanner *scanner, bool condition) {
    Term terms[2];
    if (tac_at_number(scanner))
        return tac_parse_number(scanner);
    if (scanner_accept(scanner, "-") || tac_accept_prefix(scanner, "minus") ||
        tac_accept_prefix(scanner, "uminus"))
        return tac_compute(scanner, DO_NEGATE, (Term[]){parse_operand(scanner, condition)}, 1);
    if (scanner_accept(scanner, "!") || scanner_accept(scanner, "¬") ||
        tac_accept_prefix(scanner, "not") ||
        (at_name_before(scanner, "(") && scanner_accept_keyword(scanner, "not")))
        return combine(scanner, DO_EQUAL, parse_operand(scanner, condition), number_term(0));
    if (scanner_accept(scanner, "~"))
        return combine(scanner, DO_XOR, parse_operand(scanner, condition), number_term(-1));
    if (scanner_accept(scanner, "(")) {
        Term inner = parse_chain(scanner, 0, condition);
        scanner_expect(scanner, ")");
        return inner;
    }
    if (tac_accept_cell(scanner, terms))
        return tac_compute(scanner, DO_READ_CELL, terms, 2);
    Location location = scanner_location(scanner);
    if (*scanner_peek(scanner) == '&')
        scanner_fail(scanner, location,
                     "a variable has no address; keep the value in memory, with 'M[p] = x'");
    if (tac_accept_prefix(scanner, "load"))
        scanner_fail(scanner, location, "to read memory, write 'x = M[p]'");
    return tac_at_call(scanner) ? parse_call(scanner) : tac_parse_value(scanner);
}

static Term parse_operand(Scanner *scanner, bool condition) {
    if (scanner->depth > DEEPEST_EXPRESSION)
        scanner_fail(scanner, scanner_location(scanner), "expressions nest more than %d deep",
                     DEEPEST_EXPRESSION);
    scanner->depth++;
    Term operand = parse_unlimited_operand(scanner, condition);
    scanner->depth--;
    return operand;
}
