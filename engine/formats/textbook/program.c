#include "engine/formats/textbook/program.h"

Program *program_new(Module *module, const Dialect *dialect) {
    Program *program = ARENA_NEW(&module->arena, Program, 1);
    program->module = module;
    program->dialect = dialect;
    return program;
}

Routine *program_add_routine(Program *program, const char *name, Location location) {
    vector_push_in(&program->module->arena, &program->routines,
                   (Routine){.name = name, .location = location});
    return &vector_last(&program->routines);
}

void program_add_statement(Program *program, const Statement *statement) {
    Routine *routine = &vector_last(&program->routines);
    // One too many is enough for list_routines() to refuse it.
    if (routine->statements.count <= MOST_INSTRUCTIONS)
        vector_push_in(&program->module->arena, &routine->statements, *statement);
}

void program_add_term(Program *program, Terms *terms, Term term) {
    vector_push_in(&program->module->arena, terms, term);
}

TermList routine_terms(const Routine *routine) {
    TermList list = {0};
    vector_each (Term, parameter, &routine->parameters)
        vector_push(&list, parameter);
    vector_each (Statement, statement, &routine->statements) {
        vector_each (Term, term, &statement->terms)
            vector_push(&list, term);
        vector_push(&list, &statement->result);
    }
    return list;
}

bool read_stack_number(Term *slot) {
    const char *digits = slot->text + strlen(SLOT_PREFIX);
    char *end;
    slot->number = strtoll(digits, &end, 10);
    return *digits >= '0' && *digits <= '9' && !*end && (*digits != '0' || !digits[1]) &&
           slot->number <= MOST_INSTRUCTIONS;
}

static bool list_routines(Program *program, NameTable *routines, Error *error) {
    Module *module = program->module;
    vector_each (Routine, routine, &program->routines) {
        uint32_t twin = names_intern(routines, routine->name, module->functions.count);
        if (twin != module->functions.count)
            return fail_at(error, routine->location, "there is already a function %s, on line %u",
                           routine->name, program->routines.items[twin].location.line);
        if (routine->statements.count > MOST_INSTRUCTIONS)
            return fail_at(error, routine->location, "%s is past the limit of %d instructions",
                           routine->name, MOST_INSTRUCTIONS);
        vector_push(&module->functions, (ModuleFunction){.name = routine->name,
                                                         .line = routine->location.line,
                                                         .size = routine->statements.count,
                                                         .source = routine});
    }
    return true;
}

// A slide may call a function that it does not show, so only a run objects to that.
static bool check_call(const Program *program, const NameTable *routines, const Statement *call,
                       uint32_t pushed, Error *error) {
    const Term *callee = &call->terms.items[0];
    uint32_t index = names_find(routines, callee->text, strlen(callee->text));
    if (index == NAME_ABSENT || program->routines.items[index].infers_parameters)
        return true;
    uint32_t wanted = program->routines.items[index].parameters.count;
    uint32_t given = call->terms.count - 1 + (pushed ? pushed - 1 : 0);
    return wanted == given || fail_at(error, callee->location, "%s takes %u argument%s, not %u",
                                      callee->text, wanted, wanted == 1 ? "" : "s", given);
}

static bool takes_pushed(const Statement *statement) {
    vector_each (const Term, term, &statement->terms)
        if (term->kind == TERM_PUSHED)
            return true;
    return false;
}

// What is pushed is for the next call, print or return, with no label or jump on the way.
static bool count_pushes(const Statement *statement, uint32_t *pushed, Error *error) {
    uint32_t operation = statement->operation;
    bool settles = operation == OP_NONE || (operation >= DO_JUMP && operation <= DO_PRINT);
    if (settles && takes_pushed(statement) != (*pushed > 0))
        return fail_at(error, statement->location,
                       *pushed ? "what was pushed must first be taken, as in 'print ..., x'"
                               : "'...' stands for what was pushed, and nothing was");
    *pushed = settles ? 0 : *pushed + (operation == DO_PUSH);
    return true;
}

static bool check_statements(const Program *program, const NameTable *routines, Error *error) {
    vector_each (const Routine, routine, &program->routines) {
        uint32_t pushed = 0;
        vector_each (const Statement, statement, &routine->statements) {
            uint32_t before = pushed;
            if (!count_pushes(statement, &pushed, error))
                return false;
            if (statement->terms.count >= MOST_OPERANDS)
                return fail_at(error, statement->location, "this is past the limit of %d operands",
                               MOST_OPERANDS);
            if (statement->operation == DO_CALL &&
                !check_call(program, routines, statement, before, error))
                return false;
        }
        if (pushed)
            return fail_at(error, vector_last(&routine->statements).location,
                           "the function ends before anything takes what was pushed");
    }
    return true;
}

static bool read_function(Module *module, uint32_t index, Function **function, Error *error) {
    return lower_routine(module->source, module->functions.items[index].source, function, error);
}

bool program_finish(Program *program, Error *error) {
    Module *module = program->module;
    if (module->target && !module->options.machine)
        return fail_usage(error, "%s is for the teaching machine, so --target does not apply",
                          module->file);
    module->source = program;
    module->read_function = read_function;
    OWNED NameTable routines = {0};
    return list_routines(program, &routines, error) && check_subscripts(program, error) &&
           check_statements(program, &routines, error) && build_machine(program, error);
}
