// What a name in .tac means, where that depends on the rest of the function or the file.
#include "engine/formats/textbook/tac.h"

#include <strings.h>

static bool is_cell(const Statement *statement) {
    return statement->operation == DO_READ_CELL || statement->operation == DO_WRITE_CELL;
}

static bool is_undef(const Term *term) {
    return term->kind == TERM_NAME && !strcmp(term->text, "undef");
}

// `x = undef` gives x nothing, unless the function has a variable of that name.
static void find_undefined(Routine *routine) {
    bool variable = routine->infers_parameters;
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

static void note_variable(NameTable *variables, const Term *term) {
    if (may_be_memory(term))
        names_set(variables, term->text, strlen(term->text), 0);
}

// Of the name before the bracket, the index and the offset, memory drops the first and an array
// the last. M is always memory, since that is how code is printed.
static bool resolve_cell(Program *program, Statement *statement, NameTable *variables,
                         Error *error) {
    Term *terms = statement->terms.items;
    const char *name = terms[0].text;
    bool variable = names_find(variables, name, strlen(name)) != NAME_ABSENT;
    bool memory = may_be_memory(terms) && (!variable || !strcmp(name, "M"));
    if (memory && variable && !names_find(variables, name, strlen(name))) {
        names_set(variables, name, strlen(name), 1);
        text_format(&program->module->notices,
                    "%s:%u: M[...] is memory, not the variable M; to index that, rename it\n",
                    program->module->file, terms[0].location.line);
    }
    if (!memory && terms[2].location.line)
        return fail_at(error, terms[2].location,
                       "%s is an array here, and its index is one name or number; compute the "
                       "index on a line of its own, or for memory write M[...]",
                       name);
    uint32_t dropped = memory ? 0 : 2;
    memmove(terms + dropped, terms + dropped + 1,
            (--statement->terms.count - dropped) * sizeof *terms);
    return true;
}

static bool resolve_cells(Program *program, Routine *routine, Error *error) {
    // Those that are called as memory is, to whether that has been said.
    OWNED NameTable variables = {0};
    vector_each (const Term, parameter, &routine->parameters)
        note_variable(&variables, parameter);
    vector_each (const Statement, statement, &routine->statements) {
        note_variable(&variables, &statement->result);
        for (uint32_t index = is_cell(statement); index < statement->terms.count; index++)
            note_variable(&variables, &statement->terms.items[index]);
    }
    bool good = true;
    vector_each (Statement, statement, &routine->statements)
        good = good && (!is_cell(statement) || resolve_cell(program, statement, &variables, error));
    return good;
}

static void find_registers(const Routine *routine) {
    OWNED TermList terms = routine_terms(routine);
    vector_each (Term *, term, &terms)
        if ((*term)->kind == TERM_NAME &&
            ((*term)->number = machine_register_number((*term)->text, strlen((*term)->text))))
            (*term)->kind = TERM_REGISTER;
}

bool tac_resolve_names(Program *program, Error *error) {
    vector_each (Routine, routine, &program->routines) {
        find_undefined(routine);
        if (!resolve_cells(program, routine, error))
            return false;
        if (program->plain_registers)
            find_registers(routine);
    }
    return true;
}
