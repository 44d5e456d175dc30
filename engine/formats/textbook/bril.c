// Bril's operations, and how each becomes a statement.
#include "engine/formats/textbook/bril.h"

#include "engine/check/interpreter/values.h"

#include <math.h>
#include <string.h>

enum { ANY = -1 };
typedef enum Result { NO_RESULT, HAS_RESULT, MAY_HAVE_RESULT } Result;

typedef struct Op {
    const char *name;
    uint32_t operation;
    Result result;
    int args, labels;
} Op;

#define VALUE_OP(name, operation, args)                                                            \
    { name, operation, HAS_RESULT, args, 0 }

static const Op ops[] = {
    VALUE_OP("const", DO_INTEGER, 0),
    VALUE_OP("id", OP_COPY, 1),
    VALUE_OP("add", DO_ADD, 2),
    VALUE_OP("sub", DO_SUBTRACT, 2),
    VALUE_OP("mul", DO_MULTIPLY, 2),
    VALUE_OP("div", DO_DIVIDE, 2),
    VALUE_OP("eq", DO_EQ, 2),
    VALUE_OP("lt", DO_LT, 2),
    VALUE_OP("le", DO_LE, 2),
    VALUE_OP("gt", DO_GT, 2),
    VALUE_OP("ge", DO_GE, 2),
    VALUE_OP("not", DO_NOT, 1),
    VALUE_OP("and", DO_BOTH, 2),
    VALUE_OP("or", DO_EITHER, 2),
    {"jmp", DO_JUMP, NO_RESULT, 0, 1},
    {"br", DO_BRANCH, NO_RESULT, 1, 2},
    {"call", DO_CALL, MAY_HAVE_RESULT, ANY, 0},
    {"ret", DO_RETURN, NO_RESULT, ANY, 0},
    {"print", DO_PRINT, NO_RESULT, ANY, 0},
    {"nop", DO_NOTHING, NO_RESULT, 0, 0},

    VALUE_OP("alloc", DO_ALLOCATE, 1),
    VALUE_OP("load", DO_LOAD, 1),
    VALUE_OP("ptradd", DO_POINTER_ADD, 2),
    {"store", DO_STORE, NO_RESULT, 2, 0},
    {"free", DO_FREE, NO_RESULT, 1, 0},

    VALUE_OP("fadd", DO_FADD, 2),
    VALUE_OP("fsub", DO_FSUB, 2),
    VALUE_OP("fmul", DO_FMUL, 2),
    VALUE_OP("fdiv", DO_FDIV, 2),
    VALUE_OP("feq", DO_FEQ, 2),
    VALUE_OP("flt", DO_FLT, 2),
    VALUE_OP("fle", DO_FLE, 2),
    VALUE_OP("fgt", DO_FGT, 2),
    VALUE_OP("fge", DO_FGE, 2),
    VALUE_OP("float2bits", DO_FLOAT_TO_BITS, 1),
    VALUE_OP("bits2float", DO_BITS_TO_FLOAT, 1),

    VALUE_OP("ceq", DO_CEQ, 2),
    VALUE_OP("clt", DO_CLT, 2),
    VALUE_OP("cle", DO_CLE, 2),
    VALUE_OP("cgt", DO_CGT, 2),
    VALUE_OP("cge", DO_CGE, 2),
    VALUE_OP("char2int", DO_CHAR_TO_INT, 1),
    VALUE_OP("int2char", DO_INT_TO_CHAR, 1),

    VALUE_OP("undef", DO_UNDEFINED, 0),
    VALUE_OP("get", OP_COPY, 0),
    {"set", OP_COPY, NO_RESULT, 2, 0},
    {"phi", OP_PHI, HAS_RESULT, ANY, ANY},

    {"speculate", BRIL_SPECULATE, NO_RESULT, 0, 0},
    {"commit", BRIL_COMMIT, NO_RESULT, 0, 0},
    {"guard", BRIL_GUARD, NO_RESULT, 1, 1},

    // Bril lacks these, which allocated code needs.
    VALUE_OP("param", DO_PARAMETER, 0),
    VALUE_OP("reload", DO_RELOAD, 1),
    {"spill", DO_SPILL, NO_RESULT, 2, 0},
    {"push", DO_PUSH, NO_RESULT, 1, 0},
};

const char *bril_op_name(uint32_t operation) {
    if (operation >= DO_INTEGER && operation <= DO_CHARACTER)
        return "const";
    array_each (const Op, op, ops)
        if (op->operation == operation)
            return op->name;
    return NULL;
}

int bril_unescape(char letter) {
    static const char letters[] = "0abtnvfr", characters[] = "\0\a\b\t\n\v\f\r";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? characters[found - letters] : -1;
}

Routine *bril_add_function(Program *program, Term name) {
    Routine *routine = program_add_routine(program, name.text, name.location);
    routine->hides_results = !strcmp(name.text, "main");
    return routine;
}

void bril_add_label(Program *program, Term label) {
    Statement statement = {.operation = OP_NONE, .location = label.location};
    program_add_term(program, &statement.terms, label);
    program_add_statement(program, &statement);
}

static bool check_count(const BrilInstruction *instruction, const Terms *terms, int wanted,
                        const char *noun, Error *error) {
    return wanted == ANY || (uint32_t)wanted == terms->count ||
           fail_at(error, instruction->op.location, "%s takes %d %s%s, not %u",
                   instruction->op.text, wanted, noun, wanted == 1 ? "" : "s", terms->count);
}

static bool check_shape(const BrilInstruction *instruction, const Op *op, Error *error) {
    if (op->result != MAY_HAVE_RESULT && (op->result == HAS_RESULT) != !!instruction->dest.kind)
        return fail_at(error, instruction->op.location,
                       op->result ? "%s gives a value, so it needs a destination"
                                  : "%s gives no value, so it cannot have a destination",
                       op->name);
    int args = op->operation == DO_RETURN && instruction->args.count ? 1 : op->args;
    int labels = op->operation == OP_PHI ? (int)instruction->args.count : op->labels;
    return check_count(instruction, &instruction->args, args, "argument", error) &&
           check_count(instruction, &instruction->labels, labels, "label", error) &&
           check_count(instruction, &instruction->funcs, op->operation == DO_CALL, "function",
                       error);
}

static const char *type_of_literal(const Term *literal) {
    if (literal->kind == TERM_NAME)
        return "char";
    if (!strcmp(literal->text, "true") || !strcmp(literal->text, "false"))
        return "bool";
    return strpbrk(literal->text, ".eE") ? "float" : "int";
}

// JSON has one kind of number, so a tool may write an int as 2.0 or 1e6.
static bool parse_whole_float(const char *text, const char *type, Value *value) {
    if (strcmp(type, "int") != 0 || !strpbrk(text, ".eE") || strpbrk(text, "xX") ||
        !parse_value(text, "float", value) || value->real != floor(value->real) ||
        fabs(value->real) >= 0x1p53)
        return false;
    *value = (Value){.kind = VALUE_INTEGER, .number = (int64_t)value->real};
    return true;
}

static bool add_constant(Program *program, const BrilInstruction *instruction, Statement *statement,
                         Error *error) {
    Term literal = instruction->value;
    if (!literal.kind)
        return fail_at(error, instruction->op.location, "const needs a value");
    if (!strcmp(literal.text, "nullptr"))
        return fail_at(error, literal.location, "nullptr is not read: " NOT_IN_REFERENCE);
    const char *type = instruction->dest.type;
    type = type && strcmp(type, "any") != 0 ? type : type_of_literal(&literal);
    Value value = {.kind = VALUE_CHARACTER, .number = literal.number};
    bool character = !strcmp(type, "char");
    if (character != (literal.kind == TERM_NAME) ||
        (!character && !parse_value(literal.text, type, &value) &&
         !parse_whole_float(literal.text, type, &value)))
        return fail_at(error, literal.location, "%s is not a value of type %s", literal.text, type);
    statement->operation = DO_INTEGER + (value.kind - VALUE_INTEGER);
    literal.kind = TERM_NUMBER;
    literal.number = value.number;
    literal.text = character ? NULL : literal.text;
    program_add_term(program, &statement->terms, literal);
    return true;
}

// The shadow variable of x, which `set` writes and `get` reads, is the ordinary variable x'.
static Term shadow_of(Program *program, Term variable) {
    variable.text = arena_format(&program->module->arena, "%s'", variable.text);
    return variable;
}

static void add_terms(Program *program, const BrilInstruction *instruction, Statement *statement) {
    const Terms *lists[] = {&instruction->funcs, &instruction->args, &instruction->labels};
    if (statement->operation == OP_PHI) {
        for (uint32_t index = 0; index < instruction->args.count; index++) {
            program_add_term(program, &statement->terms, instruction->args.items[index]);
            program_add_term(program, &statement->terms, instruction->labels.items[index]);
        }
        return;
    }
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        vector_each (const Term, term, lists[list])
            program_add_term(program, &statement->terms, *term);
}

// A name that starts with a dollar is a register or a slot of the machine.
static bool find_place(Term *term, bool is_slot, Error *error) {
    bool named = term->kind == TERM_NAME && term->text && *term->text == '$';
    if (is_slot != (named && string_starts_with(term->text, SLOT_PREFIX)))
        return fail_at(error, term->location,
                       "a slot, such as $stack.0, is the last argument of spill and of reload, and "
                       "of nothing else");
    if (!named)
        return true;
    term->kind = is_slot ? TERM_SLOT : TERM_REGISTER;
    return !is_slot || read_stack_number(term) ||
           fail_at(error, term->location, NO_SUCH_SLOT, term->text);
}

static bool find_places(Statement *statement, Error *error) {
    uint32_t operation = statement->operation;
    bool has_slot = operation == DO_SPILL || operation == DO_RELOAD;
    vector_each (Term, term, &statement->terms) {
        if (term->kind == TERM_PUSHED && (term != statement->terms.items + (operation == DO_CALL) ||
                                          (operation != DO_CALL && operation != DO_PRINT)))
            return fail_at(error, statement->location,
                           "'...' can only be the first argument of a call or a print");
        if (!find_place(term, has_slot && term == &vector_last(&statement->terms), error))
            return false;
    }
    return find_place(&statement->result, false, error);
}

static bool add_parameter_number(Program *program, const BrilInstruction *instruction,
                                 Statement *statement, Error *error) {
    const Routine *routine = &vector_last(&program->routines);
    Term number = instruction->value;
    Value value;
    if (number.kind != TERM_NUMBER || !parse_value(number.text, "int", &value) ||
        value.number < 1 || value.number > routine->parameters.count)
        return fail_at(error, instruction->op.location, "%s has no such parameter", routine->name);
    number.number = value.number;
    program_add_term(program, &statement->terms, number);
    return true;
}

bool bril_add_instruction(Program *program, const BrilInstruction *instruction, Error *error) {
    const Op *op = ops;
    while (op < ops + COUNT_OF(ops) && strcmp(op->name, instruction->op.text) != 0)
        op++;
    if (op == ops + COUNT_OF(ops))
        return fail_at(error, instruction->op.location,
                       "there is no operation '%s' in Bril's reference", instruction->op.text);
    if (!check_shape(instruction, op, error))
        return false;
    Statement statement = {
        .operation = op->operation, .result = instruction->dest, .location = instruction->location};
    if (op->operation == OP_COPY || op->operation == DO_UNDEFINED)
        statement.spelling = op->name;
    if (op->operation == DO_INTEGER) {
        if (!add_constant(program, instruction, &statement, error))
            return false;
    } else if (op->operation == DO_PARAMETER) {
        if (!add_parameter_number(program, instruction, &statement, error))
            return false;
    } else if (!strcmp(op->name, "get")) {
        program_add_term(program, &statement.terms, shadow_of(program, instruction->dest));
    } else if (!strcmp(op->name, "set")) {
        statement.result = shadow_of(program, instruction->args.items[0]);
        program_add_term(program, &statement.terms, instruction->args.items[1]);
    } else {
        add_terms(program, instruction, &statement);
    }
    if (!find_places(&statement, error))
        return false;
    program_add_statement(program, &statement);
    return true;
}

static bool is_spelled(const Statement *statement, const char *op) {
    return statement->spelling && !strcmp(statement->spelling, op);
}

// A shadow variable has one `get`. In JSON, the program may have taken its name.
static bool check_shadows(const Routine *routine, Error *error) {
    OWNED NameTable own = {0};
    OWNED NameTable read = {0};
    vector_each (const Term, parameter, &routine->parameters)
        names_set(&own, parameter->text, strlen(parameter->text), 0);
    vector_each (const Statement, statement, &routine->statements)
        if (statement->result.kind && !is_spelled(statement, "set"))
            names_set(&own, statement->result.text, strlen(statement->result.text), 0);
    bool good = true;
    vector_each (const Statement, statement, &routine->statements) {
        bool gets = is_spelled(statement, "get");
        if (!good || (!gets && !is_spelled(statement, "set")))
            continue;
        const char *shadow = gets ? statement->terms.items[0].text : statement->result.text;
        uint32_t line = names_find(&read, shadow, strlen(shadow));
        if (names_find(&own, shadow, strlen(shadow)) != NAME_ABSENT)
            good = fail_at(error, statement->location,
                           "this shadow variable is shown as %s, so no variable may have that name",
                           shadow);
        else if (gets && line != NAME_ABSENT)
            good = fail_at(error, statement->location, "there is already a get for %s, on line %u",
                           statement->result.text, line);
        else if (gets)
            names_set(&read, shadow, strlen(shadow), statement->location.line);
    }
    return good;
}

bool bril_finish(Program *program, Error *error) {
    vector_each (Routine, routine, &program->routines) {
        vector_each (Term, parameter, &routine->parameters)
            if (!find_place(parameter, false, error))
                return false;
        if (!check_shadows(routine, error) || !lower_speculation(program, routine, error))
            return false;
    }
    return program_finish(program, error);
}
