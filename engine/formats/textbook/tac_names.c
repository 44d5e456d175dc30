// What a name in .tac means, where that depends on the rest of the function.
#include "engine/formats/textbook/tac_reader.h"

#include <strings.h>

// One in brackets, which has a name and an index. A dialect spells those that have an address.
static bool is_cell(const Statement *statement) {
    return !statement->spelling &&
           (statement->operation == DO_READ_CELL || statement->operation == DO_WRITE_CELL);
}

static bool is_undef(const Term *term) {
    return term->kind == TERM_NAME && !strcmp(term->text, "undef");
}

// `x = undef` gives x nothing, unless the function has a variable of that name.
static void find_undefined(const Program *program, Routine *routine) {
    bool variable = routine->infers_parameters && !program->dialect->title;
    vector_each (const Term, parameter, &routine->parameters)
        variable |= is_undef(parameter);
    vector_each (const Statement, statement, &routine->statements)
        variable |= is_undef(&statement->result);
    vector_each (Statement, statement, &routine->statements) {
        if (!variable && statement->operation == OP_COPY && is_undef(statement->terms.items)) {
            statement->operation = DO_UNDEFINED;
            statement->terms.count = 0;
        }
    }
}

static bool may_be_memory(const Term *term) {
    return term->kind == TERM_NAME &&
           (!strcasecmp(term->text, "M") || !strcasecmp(term->text, "mem"));
}

// Appel calls the place where c is spilled M[c_loc], which is cloc when pasted.
static bool may_be_slot(const Term *term) {
    const char *end = term->kind == TERM_NAME ? strrchr(term->text, 'l') : NULL;
    return end && end > term->text && !strcmp(end, "loc") &&
           (end == term->text + 1 || end[-1] == '_');
}

// The names that are surely variables, each to whether a notice has been given about it.
static NameTable find_variables(const Routine *routine) {
    NameTable variables = {0};
    vector_each (const Term, parameter, &routine->parameters)
        names_intern(&variables, parameter->text, false);
    vector_each (const Statement, statement, &routine->statements) {
        const Term *terms = statement->terms.items;
        uint32_t doubtful = !is_cell(statement) || !may_be_memory(terms) ? 0
                            : may_be_slot(&terms[1])                     ? 2
                                                                         : 1;
        if (statement->result.kind == TERM_NAME)
            names_intern(&variables, statement->result.text, false);
        for (uint32_t index = doubtful; index < statement->terms.count; index++)
            if (terms[index].kind == TERM_NAME)
                names_intern(&variables, terms[index].text, false);
    }
    return variables;
}

static bool is_variable(const NameTable *variables, const char *name) {
    return names_find(variables, name, strlen(name)) != NAME_ABSENT;
}

// The machine adds two parts of an address itself.
static void split_address(Routine *routine, Term *terms) {
    Statement *sum =
        terms[1].kind == TERM_TEMPORARY ? &routine->statements.items[terms[1].number] : NULL;
    bool adds = sum && sum->operation == DO_ADD;
    bool subtracts = sum && sum->operation == DO_SUBTRACT &&
                     sum->terms.items[1].kind == TERM_NUMBER &&
                     (!sum->terms.items[1].text || is_digit(*sum->terms.items[1].text));
    terms[0] = adds || subtracts ? sum->terms.items[0] : terms[1];
    terms[1] = adds        ? sum->terms.items[1]
               : subtracts ? number_term((int64_t)(0 - (uint64_t)sum->terms.items[1].number))
                           : number_term(0);
    if (adds || subtracts)
        *sum = (Statement){.operation = TAC_DROPPED};
}

void make_spill_code(Program *program, Statement *statement) {
    Term *terms = statement->terms.items, slot = terms[1];
    slot.kind = TERM_SLOT;
    slot.text = arena_format(&program->module->arena, "M[%s]", slot.text);
    slot.number = -1;
    bool writes = statement->operation == DO_WRITE_CELL;
    statement->operation = writes ? DO_SPILL : DO_RELOAD;
    statement->terms.count--;
    terms[1] = slot;
    terms[0] = writes ? terms[2] : slot;
}

// An array's name and index are the two parts of its address. M is always memory, since that is
// how code is printed.
static void resolve_cell(Program *program, Routine *routine, Statement *statement,
                         NameTable *variables) {
    Term *terms = statement->terms.items;
    const char *name = terms[0].text;
    if (!may_be_memory(terms) || (is_variable(variables, name) && strcmp(name, "M") != 0))
        return;
    if (terms[0].location.line && !names_find(variables, name, strlen(name))) {
        names_set(variables, name, strlen(name), true);
        text_format(&program->module->notices,
                    "%s:%u: M[...] is memory, not the variable M; to index that, rename it\n",
                    program->module->file, terms[0].location.line);
    }
    if (may_be_slot(&terms[1]) && !is_variable(variables, terms[1].text))
        make_spill_code(program, statement);
    else
        split_address(routine, terms);
}

// They are t1, t2 and so on, but for the names that the code has.
static void name_temporaries(Program *program, Routine *routine, const NameTable *variables) {
    Statement *statements = routine->statements.items;
    uint32_t last = 0;
    vector_each (Statement, statement, &routine->statements) {
        Term *result = &statement->result;
        vector_each (Term, term, &statement->terms)
            if (term->kind == TERM_TEMPORARY)
                *term = statements[term->number].result;
        if (result->kind == TERM_TEMPORARY && result->number != statement - statements)
            *result = statements[result->number].result;
        while (result->kind == TERM_TEMPORARY) {
            result->text = arena_format(&program->module->arena, "t%u", ++last);
            result->made_up = true;
            result->kind = is_variable(variables, result->text) ? TERM_TEMPORARY : TERM_NAME;
        }
    }
}

void tac_resolve_names(Program *program, Routine *routine) {
    find_undefined(program, routine);
    OWNED NameTable variables = find_variables(routine);
    vector_each (const Term, term, &routine->live_out)
        names_intern(&variables, term->text, false);
    vector_each (const Term, term, &program->registers)
        names_intern(&variables, term->text, false);
    vector_each (Statement, statement, &routine->statements)
        if (is_cell(statement))
            resolve_cell(program, routine, statement, &variables);
    name_temporaries(program, routine, &variables);
}
