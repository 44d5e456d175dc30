// The teaching machine, on which textbook code and Bril run. To the passes it is a target like any
// other; only its readers, its printers and the interpreter know what the opcodes do.
//
// Its registers, usually $r1 to $rK, each hold any value. Arguments and results travel on the
// stack: a call, a print or a return pushes its own operands, and those that K registers cannot
// hold at once are pushed ahead of it. A call destroys every register that is not callee-saved. A
// function's prologue saves the callee-saved ones that it writes, as on a real machine.
#pragma once

#include "engine/target/target.h"

#define TEACHING_TARGET "teaching"

enum { FEWEST_TEACHING_REGISTERS = 2, MOST_TEACHING_REGISTERS = 1000 };

// Operands follow the result, if there is one. A number may stand for any register that is read.
// In Bril, a call and an alloc end with their result's type, as an implicit text operand.
// The values below DO_JUMP are the CommonOpcodes.
typedef enum Operation {
    DO_JUMP = 256,   // block
    DO_IF,           // condition, block
    DO_IF_COMPARE,   // left, comparison (an Operation), right, block
    DO_BRANCH,       // condition, block, block
    DO_RETURN,       // values
    DO_CALL,         // function, values, mask; it need not have a result
    DO_PRINT,        // values
    DO_PUSH,         // a value for the next of those three, which shows them as a text operand
    DO_PARAMETER,    // its number, from 1
    DO_UNDEFINED,    // Bril's own `undef` has that word as its flags
    DO_CHECKED_COPY, // a copy in Bril, which fails if its source has never been assigned
    DO_NOTHING,
    DO_SPILL,      // value, slot
    DO_RELOAD,     // slot
    DO_INPUT,      // gives the run's next argument, as does a DO_IF whose condition is the text "?"
    DO_PRINT_CELL, // address

    // Constants: the value's bits.
    DO_INTEGER,
    DO_BOOLEAN,
    DO_FLOAT,
    DO_CHARACTER,

    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_REMAINDER,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_SHIFT_LEFT,
    DO_SHIFT_RIGHT,
    DO_EQUAL,
    DO_UNEQUAL,
    DO_LESS,
    DO_AT_MOST,
    DO_GREATER,
    DO_AT_LEAST,
    DO_NEGATE,
    DO_LOW_BYTE,
    DO_READ_CELL,  // base, offset
    DO_WRITE_CELL, // base, offset, value

    // The rest are Bril's alone. Its comparisons give a bool, not a number.
    DO_EQ,
    DO_LT,
    DO_LE,
    DO_GT,
    DO_GE,
    DO_NOT,
    DO_BOTH,
    DO_EITHER,
    DO_FADD,
    DO_FSUB,
    DO_FMUL,
    DO_FDIV,
    DO_FEQ,
    DO_FLT,
    DO_FLE,
    DO_FGT,
    DO_FGE,
    DO_CEQ,
    DO_CLT,
    DO_CLE,
    DO_CGT,
    DO_CGE,
    DO_CHAR_TO_INT,
    DO_INT_TO_CHAR,
    DO_FLOAT_TO_BITS,
    DO_BITS_TO_FLOAT,
    DO_ALLOCATE,
    DO_FREE,
    DO_LOAD,
    DO_STORE,
    DO_POINTER_ADD,
    OPERATION_END,
} Operation;

static inline bool is_comparison(uint32_t operation) {
    return operation >= DO_EQUAL && operation <= DO_AT_LEAST;
}

static inline uint32_t opposite_comparison(uint32_t comparison) {
    static const uint32_t opposites[] = {DO_UNEQUAL, DO_EQUAL,   DO_AT_LEAST,
                                         DO_GREATER, DO_AT_MOST, DO_LESS};
    return opposites[comparison - DO_EQUAL];
}

// The machine's one class, and the mask of every call. Registers are numbered from 1.
enum { TEACHING_CLASS = 1, TEACHING_MASK = 1 };

typedef struct Parameter {
    const char *name;
    const char *type; // Bril's, or NULL for an integer
    uint32_t reg;     // the machine register that it arrives in, or 0 for the stack
    bool in_slot;     // it arrives in the slot of that name, which is one of the `own_slots`
    uint32_t slot;
    bool unread; // it only keeps the place of an argument that an answer does not take
} Parameter;

// What the file calls the statement on a line, as in `3. x = y`.
typedef struct StatementNumber {
    uint32_t line;
    const char *text;
} StatementNumber;

// How a function for this machine is called.
typedef struct Signature {
    VECTOR(Parameter) parameters;
    bool infers_parameters;     // it has no heading, so their order is that of their appearance
    uint32_t listed_parameters; // the first ones, which a heading or `live-in:` names
    VECTOR(StatementNumber) numbers; // none unless the file gives them
    // Callee-saved registers that it reads on entry, and so must itself put back.
    Numbers saved_by_hand;
    // The stack slots that the input itself names. To the passes each is a text operand, so that
    // they leave it alone; its `number` counts from 0.
    uint32_t own_slots;
    bool typed; // as in Bril: a call must take a result just if there is a `result_type`
    const char *result_type;
    bool hides_results; // a run that starts here does not print what it returns
} Signature;

// As "a, b".
void print_parameters(Text *text, const Signature *signature);

typedef struct TeachingMachine {
    VECTOR(const char *) names; // of its registers
    uint32_t allocatable;       // how many of them, from the first, may be given to variables
    Bits callee_saved;
    bool two_address; // arithmetic overwrites its first operand
} TeachingMachine;

Target *target_teaching(const TeachingMachine *machine, Error *error);

// The jump is the first of the machine's own opcodes.
static inline uint32_t teaching_operation(const Target *target, uint32_t opcode) {
    return opcode < target->jump ? opcode : opcode - target->jump + DO_JUMP;
}

static inline uint32_t teaching_opcode(const Target *target, uint32_t operation) {
    return operation < DO_JUMP ? operation : operation - DO_JUMP + target->jump;
}

// K: how many may be given to variables.
static inline uint32_t teaching_register_count(const Target *target) {
    return target->variants.items[0].classes.items[TEACHING_CLASS].order.count;
}

static inline bool is_callee_saved(const Target *target, uint32_t physical) {
    return bits_has(&target->masks.items[TEACHING_MASK].preserved, physical);
}
