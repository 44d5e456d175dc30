// Bril's speculation, as a compiler would do it: `speculate` saves the variables that are about to
// be assigned, and a guard that fails puts them back.
//
//     speculate;                    speculate;  x'saved1 = id x;
//     x = add x one;                x = add x one;
//     guard small .out;       =>    br small .guard'holds1 .guard'fails1;
//                                 .guard'fails1:  x = id x'saved1;  jmp .out;
//     commit;                     .guard'holds1:  commit;
//
// Each depth of nesting has its own saved variables, so a statement must have just one depth.
#include "engine/formats/textbook/bril.h"

#include <string.h>

typedef struct Speculation {
    Program *program;
    Routine *routine;
    Error *error;
    const Statement *statements; // as they were read
    uint32_t count;
    NameTable labels;   // to statements
    Numbers depths;     // by statement: 1 + how many are open before it; 0 if none reaches it
    Numbers pending;    // statements whose successors have no depth yet
    NameTable assigned; // to `variables`
    Terms variables;    // those assigned while speculating, each with its greatest depth
    uint32_t guards;
} Speculation;

static bool reach(Speculation *speculation, uint32_t index, uint32_t depth, Location from) {
    if (index == speculation->count)
        return !depth || fail_at(speculation->error, from, "the function ends without a commit");
    uint32_t *known = &speculation->depths.items[index];
    if (!*known)
        vector_push(&speculation->pending, index);
    else if (*known != depth + 1)
        return fail_at(speculation->error, speculation->statements[index].location,
                       "paths come here with %u and with %u speculations open; passwalk needs "
                       "them to agree",
                       *known - 1, depth);
    *known = depth + 1;
    return true;
}

static bool follow(Speculation *speculation, uint32_t index) {
    const Statement *at = &speculation->statements[index];
    uint32_t operation = at->operation, depth = speculation->depths.items[index] - 1;
    const char *name = bril_op_name(operation);
    if (!depth && (operation == BRIL_COMMIT || operation == BRIL_GUARD))
        return fail_at(speculation->error, at->location, "this %s has no speculate before it",
                       name);
    if (depth && (operation == DO_CALL || operation == DO_RETURN))
        return fail_at(speculation->error, at->location, "Bril allows no %s while speculating",
                       name);
    if (operation == OP_PHI)
        return fail_at(speculation->error, at->location,
                       "a function that speculates cannot have a phi here; use set and get");
    vector_each (const Term, term, &at->terms) {
        uint32_t target = term->kind == TERM_LABEL && operation != OP_NONE
                              ? names_find(&speculation->labels, term->text, strlen(term->text))
                              : NAME_ABSENT;
        if (target != NAME_ABSENT &&
            !reach(speculation, target, depth - (operation == BRIL_GUARD), at->location))
            return false;
    }
    return never_falls_through(at) ||
           reach(speculation, index + 1,
                 depth + (operation == BRIL_SPECULATE) - (operation == BRIL_COMMIT), at->location);
}

static bool find_depths(Speculation *speculation) {
    for (uint32_t index = 0; index < speculation->count; index++) {
        const Term *label = speculation->statements[index].terms.items;
        if (speculation->statements[index].operation == OP_NONE)
            names_set(&speculation->labels, label->text, strlen(label->text), index);
    }
    vector_extend(&speculation->depths, speculation->count);
    bool good = reach(speculation, 0, 0, speculation->routine->location);
    while (good && speculation->pending.count)
        good = follow(speculation, vector_pop(&speculation->pending));
    return good;
}

static void find_variables(Speculation *speculation) {
    for (uint32_t index = 0; index < speculation->count; index++) {
        const Term *result = &speculation->statements[index].result;
        int64_t depth = (int64_t)speculation->depths.items[index] - 1;
        if (!result->kind || depth < 1)
            continue;
        uint32_t count = speculation->variables.count;
        uint32_t place = names_intern(&speculation->assigned, result->text, count);
        if (place == count)
            vector_push(&speculation->variables, *result);
        Term *variable = &speculation->variables.items[place];
        variable->number = MAXIMUM(variable->number, depth);
    }
}

// A name that has a quote and then a number in it, which the text format cannot spell.
static Term made_up(Speculation *speculation, Term model, const char *suffix, uint32_t number) {
    model.text =
        arena_format(&speculation->program->module->arena, "%s'%s%u", model.text, suffix, number);
    return model;
}

static void add(Speculation *speculation, Statement statement, const Term *terms, uint32_t count) {
    Arena *arena = &speculation->program->module->arena;
    for (uint32_t index = 0; index < count; index++)
        vector_push_in(arena, &statement.terms, terms[index]);
    vector_push_in(arena, &speculation->routine->statements, statement);
}

static void copy_variables(Speculation *speculation, uint32_t depth, bool back, Location location) {
    vector_each (const Term, variable, &speculation->variables) {
        if (variable->number < depth)
            continue;
        Term sides[] = {*variable, made_up(speculation, *variable, "saved", depth)};
        add(speculation,
            (Statement){.operation = OP_COPY, .result = sides[!back], .location = location},
            &sides[back], 1);
    }
}

static void lower_guard(Speculation *speculation, const Statement *guard, uint32_t depth) {
    Location location = guard->location;
    uint32_t number = ++speculation->guards;
    Term label = guard->terms.items[1],
         stem = {.kind = TERM_LABEL, .text = ".guard", .location = location};
    Term terms[] = {guard->terms.items[0], made_up(speculation, stem, "holds", number),
                    made_up(speculation, stem, "fails", number)};
    add(speculation, (Statement){.operation = DO_BRANCH, .location = location}, terms, 3);
    add(speculation, (Statement){.operation = OP_NONE, .location = location}, &terms[2], 1);
    copy_variables(speculation, depth, true, location);
    add(speculation, (Statement){.operation = DO_JUMP, .location = location}, &label, 1);
    add(speculation, (Statement){.operation = OP_NONE, .location = location}, &terms[1], 1);
}

// It stops once the routine is past the limit, which program_finish() then reports.
static void rewrite(Speculation *speculation) {
    Routine *routine = speculation->routine;
    memset(&routine->statements, 0, sizeof routine->statements);
    for (uint32_t index = 0;
         index < speculation->count && routine->statements.count <= MOST_INSTRUCTIONS; index++) {
        const Statement *at = &speculation->statements[index];
        uint32_t depth = speculation->depths.items[index];
        if (at->operation < BRIL_SPECULATE)
            add(speculation, *at, NULL, 0);
        else if (depth && at->operation == BRIL_GUARD)
            lower_guard(speculation, at, depth - 1);
        else
            add(speculation,
                (Statement){.operation = DO_NOTHING,
                            .spelling = bril_op_name(at->operation),
                            .location = at->location},
                NULL, 0);
        if (depth && at->operation == BRIL_SPECULATE)
            copy_variables(speculation, depth, false, at->location);
    }
}

bool lower_speculation(Program *program, Routine *routine, Error *error) {
    bool speculates = false;
    vector_each (const Statement, statement, &routine->statements)
        speculates |= statement->operation >= BRIL_SPECULATE;
    if (!speculates || routine->statements.count > MOST_INSTRUCTIONS)
        return true;
    Speculation speculation = {.program = program,
                               .routine = routine,
                               .error = error,
                               .statements = routine->statements.items,
                               .count = routine->statements.count};
    bool good = find_depths(&speculation);
    if (good) {
        find_variables(&speculation);
        rewrite(&speculation);
    }
    names_free(&speculation.labels);
    names_free(&speculation.assigned);
    vector_free(&speculation.depths, &speculation.pending, &speculation.variables);
    return good;
}
