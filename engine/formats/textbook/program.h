// A program as it was written, before it has blocks or registers. Each reader of textbook code
// makes one, and lower.c turns its routines into functions. All is in the module's arena.
#pragma once

#include "engine/formats/module.h"
#include "engine/target/teaching.h"

typedef enum TermKind {
    TERM_NONE,
    TERM_NAME,
    TERM_REGISTER, // the machine's, with its `number` once the machine is built
    TERM_SLOT,     // $stack.N, with N in `number`
    TERM_PUSHED,   // "...": the values that were pushed ahead of the statement
    TERM_NUMBER,
    TERM_LABEL,
    TERM_FUNCTION,
    TERM_UNKNOWN,   // "?": a condition that the code does not show
    TERM_TEMPORARY, // until it has a name: `number` is the index of the statement that computes it
} TermKind;

typedef struct Term {
    TermKind kind;
    const char *text;        // as it was spelled; may be NULL for a number
    const char *subscripted; // "x₁" where `text` is "x1"; else NULL
    const char *type;        // of a result or a parameter in Bril
    bool made_up;            // it was a temporary, and the reader has named it
    int64_t number;
    Location location;
} Term;

typedef VECTOR(Term) Terms;
typedef VECTOR(Term *) TermList;

typedef struct Statement {
    uint32_t operation; // an Operation, OP_COPY, OP_PHI, or OP_NONE for a label
    Term result;
    Terms terms;          // in the order of the operation's operands; a label's is its name
    const char *spelling; // where the language has several for the operation; or NULL
    Location location;
} Statement;

static inline bool never_falls_through(const Statement *statement) {
    uint32_t operation = statement->operation;
    return operation == DO_JUMP || operation == DO_BRANCH || operation == DO_RETURN;
}

static inline bool is_conditional(const Statement *statement) {
    return statement->operation == DO_IF || statement->operation == DO_IF_COMPARE;
}

enum { NO_ARGUMENT = INT32_MAX };

// How an answer with no heading takes the original's arguments. Its inputs are the places that it
// reads before writing. This is zeroed for other code.
typedef struct ArgumentArrivals {
    bool in_slots, in_callee_saved; // whether those count as inputs
    uint32_t argument_count;
    Numbers numbers; // each input's argument, from 1, or NO_ARGUMENT; if empty, each is the next
} ArgumentArrivals;

typedef struct Routine {
    const char *name;
    Location location;
    Terms parameters;
    bool infers_parameters;  // they go on with whatever else it reads before writing
    bool hides_results;      // as in its Signature
    const char *result_type; // in Bril
    ArgumentArrivals arrivals;
    Terms live_out;
    Terms numbers; // of its statements, where the file gives them
    VECTOR(Statement) statements;
    bool lowered; // before now, so its notices have been given
} Routine;

struct Scanner;

// What a syntax adds to how its programs are lowered.
typedef struct Dialect {
    Syntax syntax;
    const char *entry_label;
    bool typed;      // a run checks the types of calls, and that what is copied has been assigned
    bool loose_phis; // a PHI may leave out an edge, or name a label that leads elsewhere

    // For a dialect of .tac.
    const char *title;
    const char *comment; // its mark. Directives may stand in one, so that other tools read the file
    bool (*parse_instruction)(struct Scanner *scanner); // false if none of its own stands there
    void (*finish_routine)(struct Scanner *scanner);

    // For one with a machine of its own: names with a space between them.
    const char *registers, *callee_saved;
    uint32_t allocatable; // how many of the first registers are, unless the user says
    bool two_address;
} Dialect;

typedef struct Program {
    Module *module;
    const Dialect *dialect;
    VECTOR(Routine) routines;

    uint32_t register_count; // 0 unless a directive gives it
    Terms registers;         // if it lists them
    Terms callee_saved;
    bool lists_callee_saved;
    bool plain_registers; // a directive writes r1 for $r1, so the code may too
    bool has_subscripts, skips_frame_code;
    Terms costs; // each name that a directive gives a cost, and then that cost
    Wishes wishes;
} Program;

extern const Dialect tac_dialect, bril_dialect;

Program *program_new(Module *module, const Dialect *dialect);
Routine *program_add_routine(Program *program, const char *name, Location location);
// Appends to the last routine.
void program_add_statement(Program *program, const Statement *statement);
void program_add_term(Program *program, Terms *terms, Term term);
// Its parameters, then what each statement reads and writes. The caller frees the list.
TermList routine_terms(const Routine *routine);

#define SLOT_PREFIX "$stack."
#define NO_SUCH_SLOT "there is no %s: the slots are $stack.0, $stack.1 and so on"

// Fills in the number of a term that starts with SLOT_PREFIX. False if it has none.
bool read_stack_number(Term *slot);

// 0 if it is none.
double parse_cost(const char *text);
#define COST_ADVICE "a cost is a number above 0, and at most 10^12"

// Whether the text starts with the name of one.
bool is_directive(const char *text);
// Takes in the line that starts with the directive's dot at `text`.
bool program_read_directive(Program *program, const char *text, Location location, Error *error);
// Takes in the directives that stand in comments, and "ARGS:".
bool program_read_comments(Program *program, Error *error);

// Checks the program, builds its machine, and fills in the module.
bool program_finish(Program *program, Error *error);
// Makes the module's target, and numbers the registers in the code.
bool build_machine(Program *program, Error *error);
// x₁ and x1 are one name, with a notice. Fails if a function defines both.
bool check_subscripts(const Program *program, Error *error);
// Says once that a variable such as r1 is not the machine's $r1. The machine must be built.
void notice_register_lookalikes(const Program *program);

// The number of "$r3" or "r3", or 0 if that is no machine register.
uint32_t machine_register_number(const char *text, size_t length);

// Sets `*made` even on failure, for the caller to free.
bool lower_routine(const Program *program, Routine *routine, Function **made, Error *error);
