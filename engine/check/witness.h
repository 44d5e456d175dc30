// What the checker remembers of the input, from before any pass has touched it.
#pragma once

#include "engine/ir/pass.h"

typedef struct WitnessBlock {
    const Instruction *first, *end; // a run of Witness.code
    const Instruction *throwing;    // its last call, where control leaves for a landing pad
    const Instruction *jumping;     // its asm goto
    const Block *onward;            // see block_onward()
    Blocks successors, predecessors;
    VECTOR(LiveIn) live_ins;
} WitnessBlock;

typedef struct Witness {
    Arena arena;
    VECTOR(Instruction) code;          // copies, in layout order, of all that are not inert
    VECTOR(const Instruction *) by_id; // into `code`, or NULL
    VECTOR(WitnessBlock) blocks;       // by id
    VECTOR(Blocks) jump_tables;
    Numbers classes; // by virtual index
    const Block *entry;
    Bits written_units; // of the physical registers that some instruction defines
    const char *after;  // the pass that left the code so; NULL if it is the input
    Text passes;        // those that have run since, as a list
} Witness;

Witness *witness_new(const Function *function);
void witness_free(Witness *witness);
// Whether the function is still the code that the witness remembers, with no register placed.
bool witness_is_unchanged(const Witness *witness, const Function *function);

static inline const Instruction *witness_instruction(const Witness *witness, uint32_t id) {
    return id < witness->by_id.count ? witness->by_id.items[id] : NULL;
}

// NULL for a block that a pass made.
static inline const WitnessBlock *witness_block(const Witness *witness, const Block *block) {
    return block->id < witness->blocks.count ? &witness->blocks.items[block->id] : NULL;
}

// The instruction at which control leaves `from` for `to`, if it does so before the block's end.
const Instruction *witness_early_exit(const WitnessBlock *from, const Block *to);

// Where control goes if no conditional branch is taken: by a closing jump, or by falling through.
const Block *block_onward(const Function *function, const Block *block);
// Whether it computes nothing: debug information, a bundle's heading or a block's closing jump.
bool is_inert(const Function *function, const Instruction *instruction);
// Whether it only moves values about, as a COPY or a PHI does, so that passes may add or drop it.
bool is_move(const Function *function, const Instruction *instruction);

// Has the checker prove the later passes against the code as it now stands.
void retake_witness(Run *run);
