// What the parts of canonicalize share. canonicalize.c tells the story.
#pragma once

#include "engine/ir/function.h"

typedef struct Canon {
    Function *function;
    Blocks blocks;        // in reverse post-order, and then those that cannot be reached
    Instructions defs;    // by virtual index: its def, if it has just one and that writes all of it
    Numbers fingerprints; // by virtual index: a hash of all that its value is computed from
} Canon;

static inline Instruction *sole_def(const Canon *canon, Register reg) {
    return is_virtual(reg) ? canon->defs.items[virtual_index(reg)] : NULL;
}

// order.c
void order_block(Canon *canon, Block *block);

// names.c
uint32_t hash_number(uint32_t hash, uint64_t number);
// Of its opcode and operands, with a virtual register standing for its entry in `values`.
uint32_t hash_instruction(const Function *function, const Instruction *instruction,
                          const Numbers *values);
void rename_blocks(Canon *canon);
void rename_registers(Canon *canon);
