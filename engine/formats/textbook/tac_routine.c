// Adding statements to a routine as it is read, and what can be settled only at its end.
#include "engine/formats/textbook/tac_reader.h"

Routine *tac_routine(Scanner *scanner) {
    Program *program = scanner->program;
    if (!program->routines.count)
        program_add_routine(program, "main", scanner->statement)->infers_parameters = true;
    return &vector_last(&program->routines);
}

Statement *tac_last(Scanner *scanner) {
    Routine *routine = tac_routine(scanner);
    return routine->statements.count ? &vector_last(&routine->statements) : NULL;
}

Statement *tac_add(Scanner *scanner, uint32_t operation, Term result, const Term *terms,
                   uint32_t count) {
    Routine *routine = tac_routine(scanner);
    Statement statement = {
        .operation = operation, .result = result, .location = scanner->statement};
    for (uint32_t index = 0; index < count; index++)
        program_add_term(scanner->program, &statement.terms, terms[index]);
    program_add_statement(scanner->program, &statement);
    if (routine->statements.count > MOST_INSTRUCTIONS)
        scanner_fail(scanner, routine->location, "%s is past the limit of %d instructions",
                     routine->name, MOST_INSTRUCTIONS);
    return tac_last(scanner);
}

static Term label_named(const Scanner *scanner, const char *name) {
    return (Term){.kind = TERM_LABEL, .text = name, .location = scanner->statement};
}

void tac_add_label(Scanner *scanner, const char *name) {
    tac_add(scanner, OP_NONE, (Term){0}, (Term[]){label_named(scanner, name)}, 1);
}

void tac_add_jump(Scanner *scanner, Term label) {
    tac_add(scanner, DO_JUMP, (Term){0}, &label, 1);
}

Term tac_compute(Scanner *scanner, uint32_t operation, const Term *terms, uint32_t count) {
    Term result = {.kind = TERM_TEMPORARY,
                   .number = tac_routine(scanner)->statements.count,
                   .location = scanner->statement};
    tac_add(scanner, operation, result, terms, count);
    return result;
}

Statement *tac_computation_of(Scanner *scanner, Term value) {
    bool is_last =
        value.kind == TERM_TEMPORARY && value.number + 1 == tac_routine(scanner)->statements.count;
    return is_last && !scanner->failed ? tac_last(scanner) : NULL;
}

void tac_use_comparison(Scanner *scanner, uint32_t comparison, Term outcome) {
    Routine *routine = tac_routine(scanner);
    uint32_t index = routine->statements.count;
    while (index && routine->statements.items[index - 1].operation == TAC_NUMBER)
        index--;
    Statement *last = index ? &routine->statements.items[index - 1] : NULL;
    if (!last || (last->operation != TAC_COMPARISON && last->operation != DO_IF_COMPARE)) {
        scanner_fail(scanner, scanner->statement, "this must come straight after its comparison");
        return;
    }
    Term left = last->terms.items[0], right = last->terms.items[last->terms.count / 2];
    if (last->operation == TAC_COMPARISON)
        last->operation = TAC_DROPPED;
    if (outcome.kind == TERM_LABEL)
        tac_add(scanner, DO_IF_COMPARE, (Term){0},
                (Term[]){left, number_term(comparison), right, outcome}, 4);
    else
        tac_add(scanner, comparison, outcome, (Term[]){left, right}, 2);
}

void tac_move_to_start(Scanner *scanner, uint32_t first) {
    Routine *routine = tac_routine(scanner);
    Statement *statements = routine->statements.items;
    size_t size = (routine->statements.count - first) * sizeof *statements;
    OWNED Statement *moved = memcpy(memory_allocate(size + 1, 1), statements + first, size);
    memmove(statements + routine->statements.count - first, statements, first * sizeof *statements);
    memcpy(statements, moved, size);
}

bool tac_falls_off_end(Scanner *scanner) {
    const Statement *last = tac_last(scanner);
    return !last || !never_falls_through(last);
}

// The labels that a jump or a PHI names.
static NameTable find_targets(const Routine *routine) {
    NameTable targets = {0};
    vector_each (const Statement, statement, &routine->statements)
        vector_each (const Term, term, &statement->terms)
            if (term->kind == TERM_LABEL && statement->operation != OP_NONE &&
                statement->operation != TAC_NUMBER)
                names_intern(&targets, term->text, 0);
    return targets;
}

static bool is_target(const NameTable *targets, const char *label) {
    return names_find(targets, label, strlen(label)) != NAME_ABSENT;
}

static bool is_numeric_label(const Statement *statement) {
    const char *label = statement->operation == OP_NONE ? statement->terms.items[0].text : NULL;
    return label && !label[strspn(label, "0123456789")];
}

// `1:` numbers a statement, as `1.` does, where each line of code starts so. A return need not.
static void find_numbers_with_colons(Program *program, Routine *routine) {
    uint32_t line = 0, count = 0;
    vector_each (const Statement, statement, &routine->statements) {
        if (is_numeric_label(statement)) {
            line = statement->location.line;
            count++;
        } else if (statement->location.line != line && statement->operation != OP_NONE &&
                   statement->operation != DO_RETURN && statement->operation != TAC_DROPPED) {
            return;
        }
    }
    if (count < 2 || routine->numbers.count)
        return;
    vector_each (Statement, statement, &routine->statements) {
        if (!is_numeric_label(statement))
            continue;
        statement->operation = TAC_NUMBER;
        program_add_term(program, &routine->numbers, statement->terms.items[0]);
    }
}

// A number is kept as a label where a block starts anyway, so that it names the block. A jump may
// also name the number after the last, and so leave.
static void settle_numbers(Scanner *scanner, Routine *routine, const NameTable *targets) {
    Statement *statements = routine->statements.items;
    uint32_t kept = 0;
    unsigned long long highest = 0;
    bool numbered = false;
    for (uint32_t index = 0; index < routine->statements.count; index++) {
        Statement at = statements[index];
        if (at.operation == TAC_COMPARISON)
            scanner_fail(scanner, at.location,
                         "the instruction that uses this comparison must come straight after it");
        if (at.operation == TAC_NUMBER) {
            bool leads = !kept || never_falls_through(&statements[kept - 1]) ||
                         is_conditional(&statements[kept - 1]);
            bool labelled = index + 1 == routine->statements.count ||
                            statements[index + 1].operation == OP_NONE;
            if (is_target(targets, at.terms.items[0].text) || (leads && !labelled))
                at.operation = OP_NONE;
        }
        numbered |= statements[index].operation == TAC_NUMBER;
        if (at.operation == OP_NONE || at.operation == TAC_NUMBER)
            highest = MAXIMUM(highest, strtoull(at.terms.items[0].text, NULL, 10));
        if (at.operation < TAC_NUMBER)
            statements[kept++] = at;
    }
    routine->statements.count = kept;
    const char *next = arena_format(&scanner->program->module->arena, "%llu", highest + 1);
    if (numbered && is_target(targets, next))
        tac_add_label(scanner, next);
}

// A slide may show only the block where some paths meet. It gets an empty block for each of them.
static void lead_to_opening_phi(Scanner *scanner, const Routine *routine,
                                const NameTable *targets) {
    const Statement *first = routine->statements.items;
    uint32_t end = routine->statements.count;
    bool labelled = end && first->operation == OP_NONE;
    if (end <= labelled || first[labelled].operation != OP_PHI ||
        first[labelled].terms.items[1].kind ||
        (labelled && is_target(targets, first->terms.items[0].text)))
        return;
    Arena *arena = &scanner->program->module->arena;
    scanner->statement = first->location;
    Term join = labelled ? first->terms.items[0] : label_named(scanner, "join'");
    uint32_t ways = first[labelled].terms.count / 2;
    for (uint32_t way = 2; way <= ways; way++)
        tac_add(scanner, DO_IF, (Term){0},
                (Term[]){{.kind = TERM_UNKNOWN, .text = "?"},
                         label_named(scanner, arena_format(arena, "from'%u", way))},
                2);
    for (uint32_t way = 1; way <= ways; way++) {
        tac_add_label(scanner, arena_format(arena, "from'%u", way));
        tac_add_jump(scanner, join);
    }
    if (!labelled)
        tac_add_label(scanner, join.text);
    tac_move_to_start(scanner, end);
}

// Every return reads what is live out.
static void return_live_out(Scanner *scanner, Routine *routine) {
    scanner->statement = routine->live_out.items[0].location;
    if (tac_falls_off_end(scanner))
        tac_add(scanner, DO_RETURN, (Term){0}, NULL, 0);
    uint64_t total = 0;
    vector_each (Statement, statement, &routine->statements) {
        if (statement->operation != DO_RETURN)
            continue;
        if ((total += routine->live_out.count) > MOST_INSTRUCTIONS) {
            scanner_fail(scanner, scanner->statement,
                         "these names times the returns are past the limit of %d",
                         MOST_INSTRUCTIONS);
            return;
        }
        OWNED NameTable read = {0};
        vector_each (const Term, term, &statement->terms)
            if (term->text)
                names_intern(&read, term->text, 0);
        vector_each (const Term, term, &routine->live_out) {
            uint32_t fresh = read.count + 1;
            if (names_intern(&read, term->text, fresh) == fresh)
                program_add_term(scanner->program, &statement->terms, *term);
        }
    }
}

void tac_finish_routine(Scanner *scanner) {
    Program *program = scanner->program;
    if (scanner->failed || !program->routines.count)
        return;
    Routine *routine = tac_routine(scanner);
    OWNED NameTable targets = find_targets(routine);
    tac_resolve_names(program, routine);
    find_numbers_with_colons(program, routine);
    settle_numbers(scanner, routine, &targets);
    if (program->dialect->finish_routine)
        program->dialect->finish_routine(scanner);
    lead_to_opening_phi(scanner, routine, &targets);
    if (routine->live_out.count)
        return_live_out(scanner, routine);
}
