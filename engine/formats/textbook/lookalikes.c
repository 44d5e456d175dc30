// Names that a reader of the program could take for something else.
#include "engine/formats/textbook/program.h"

typedef struct Spellings {
    const Term *first, *definition;
    bool noticed;
} Spellings;

typedef struct Scope {
    Module *module;
    NameTable variables, labels; // to `names`
    VECTOR(Spellings) names;
    Error *error;
} Scope;

static const char *spelling_of(const Term *term) {
    return term->subscripted ? term->subscripted : term->text;
}

static bool spelled_apart(const Term *first, const Term *second) {
    return first && strcmp(spelling_of(first), spelling_of(second)) != 0;
}

static bool check_name(Scope *scope, const Term *term, bool defines) {
    if (term->kind != TERM_NAME && term->kind != TERM_LABEL)
        return true;
    NameTable *table = term->kind == TERM_NAME ? &scope->variables : &scope->labels;
    uint32_t index = names_intern(table, term->text, scope->names.count);
    if (index == scope->names.count)
        vector_push(&scope->names, (Spellings){.first = term});
    Spellings *name = &scope->names.items[index];
    if (defines && spelled_apart(name->definition, term))
        return fail_at(scope->error, term->location,
                       "this %s and the %s on line %u would both be read as %s; spell them alike, "
                       "or rename one",
                       spelling_of(term), spelling_of(name->definition),
                       name->definition->location.line, term->text);
    name->definition = defines ? term : name->definition;
    if (!name->noticed && (name->noticed = spelled_apart(name->first, term)))
        text_format(&scope->module->notices, "%s:%u: %s and %s are read as one name\n",
                    scope->module->file, term->location.line, spelling_of(name->first),
                    spelling_of(term));
    return true;
}

static bool check_routine(Scope *scope, const Routine *routine) {
    bool good = true;
    vector_each (const Term, parameter, &routine->parameters)
        good = good && check_name(scope, parameter, true);
    vector_each (const Statement, statement, &routine->statements) {
        vector_each (const Term, term, &statement->terms)
            good = good && check_name(scope, term, statement->operation == OP_NONE);
        good = good && check_name(scope, &statement->result, true);
    }
    return good;
}

bool check_subscripts(const Program *program, Error *error) {
    bool good = true;
    vector_each (const Routine, routine, &program->routines) {
        Scope scope = {.module = program->module, .error = error};
        good = good && (!program->has_subscripts || check_routine(&scope, routine));
        names_free(&scope.variables);
        names_free(&scope.labels);
        vector_free(&scope.names);
    }
    return good;
}

static bool notice_lookalike(Module *module, const Term *term) {
    uint32_t number =
        term->kind == TERM_NAME ? machine_register_number(term->text, strlen(term->text)) : 0;
    if (!number || number > teaching_register_count(module->target))
        return false;
    text_format(&module->notices,
                "%s:%u: %s is a variable, and may be given any register; for the machine's own, "
                "write $r%u, or list them as in '.registers r1, r2, r3'\n",
                module->file, term->location.line, term->text, number);
    return true;
}

void notice_register_lookalikes(const Program *program) {
    vector_each (const Routine, routine, &program->routines) {
        OWNED TermList terms = routine_terms(routine);
        for (uint32_t index = routine->parameters.count; index < terms.count; index++)
            if (notice_lookalike(program->module, terms.items[index]))
                return;
    }
}
