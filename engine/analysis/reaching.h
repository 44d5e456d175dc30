// Reaching definitions: which writes of a register or a spill slot may be the last before a point.
// Each lane is followed alone, since a write of $al leaves the rest of $rax. A physical register's
// lanes are its units here: bit 0 for the first, and so on.
#pragma once

#include "engine/ir/function.h"

typedef enum ReachKind { REACH_WRITE, REACH_CLOBBER, REACH_ENTRY } ReachKind;

typedef struct Reach {
    ReachKind kind;
    const Instruction *def; // for REACH_ENTRY, the entry block's label
    uint32_t key;           // its order key
    uint32_t distance;      // in instructions, by the shortest path; 1 for the one directly before
    Lanes lanes;
    const Operand *written; // only when following a value
    bool partial;           // likewise: some lanes were still to be found above it
} Reach;

typedef VECTOR(Reach) Reaches;

// Replaces the list with the defs of `place` from `last` upward, the nearest first; with `last`
// NULL, with all its defs. `follows_value` passes over defs that leave the value as it was.
void find_reaching(Function *function, Operand place, const Instruction *last, bool follows_value,
                   Reaches *found);

// The physical register that consists of just these units of `reg`, or 0.
Register register_of_units(const Function *function, Register reg, Lanes units);
// The first register or spill slot that the instruction writes, or NULL.
const Operand *first_written(const Instruction *instruction);
