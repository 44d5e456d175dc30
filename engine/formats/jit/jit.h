// A JIT's code with its allocation, in JSON. See docs/reference/jit.md.
//
// One file is both versions. As an input it is the code alone, with its values for registers. As
// an answer, which is when it is read for another module's machine, it has its places and moves.
#pragma once

#include "engine/formats/module.h"

// Whether JSON text has the keys of this format, and so is no Bril.
bool looks_like_jit(const char *text);
bool jit_open(Module *module, const char *path, const Progress *progress, Error *error);

typedef struct JitPlace {
    const char *reg; // NULL for a slot, or for no place
    uint32_t slot;   // 1 + its number, or 0
} JitPlace;

typedef struct JitOperand {
    const char *value, *register_class;
    const char *fixed, *from; // a register and a block, or NULL
    JitPlace at;
    bool is_def, early;
    uint32_t tie; // 1 + the index of a def, or 0
} JitOperand;

typedef enum JitKind { JIT_WORK, JIT_BRANCH, JIT_RETURN, JIT_COPY, JIT_PHI, JIT_MOVE } JitKind;

typedef struct JitInstruction {
    JitKind kind;
    const char *op;
    const char *opcode, *mask;   // in the description; there is no mask if it clobbers nothing
    VECTOR(JitOperand) operands; // defs first; a move has its destination, then its source
    Location location;
} JitInstruction;

typedef struct JitBlock {
    const char *name;
    NameList successors;
    VECTOR(JitInstruction) instructions;
    Location location;
} JitBlock;

typedef struct JitFunction {
    VECTOR(JitBlock) blocks;
    bool shares_lines; // so that a line does not tell which instruction is meant
} JitFunction;

// lower.c: the module's `read_function`.
bool jit_lower(Module *module, uint32_t index, Function **made, Error *error);
