// PHI elimination, at one of two times. Early, each PHI becomes copies between virtual registers.
// Late, the PHIs go through allocation, and those of each edge then become one parallel move.
#pragma once

#include "engine/ir/pass.h"

// One source of a PHI.
typedef struct Arrival {
    Instruction *phi;
    uint32_t index; // of its operand
} Arrival;

typedef VECTOR(Arrival) Arrivals;

static inline const Operand *source_of(const Arrival *arrival) {
    return &arrival->phi->operands[arrival->index];
}

static inline Block *edge_of(const Arrival *arrival) {
    return source_of(arrival)[1].block;
}

// The sources of all the block's PHIs, with those of one edge together.
Arrivals arrivals_by_edge(const Function *function, const Block *block);

// split_edges.c, lower_phis.c: early.

void split_phi_edges(Function *function);
// Says why the block's PHIs cannot be lowered, and returns true, if that is so.
bool early_lowering_obstacle(Function *function, const Block *block, Text *reason);
// Lowers the PHIs of the blocks with these ids; of all, with NULL.
void lower_phis_early(Function *function, const Bits *blocks);
// Debug information refers to a PHI by a number, which a DBG_PHI before `next` carries on.
void keep_debug_number(Function *function, const Instruction *phi, Register result,
                       Instruction *next);

// keep_phis.c: what allocation does first, so that late lowering cannot fail.

bool keeping_phis_obstacle(Function *function, Text *reason);
void keep_phis_for_later(Function *function);
// Whether code at the end of `from` runs on that edge alone, and after all that `from` reads.
bool edge_is_block_end(const Function *function, const Block *from);

// late.c: needs physical registers in place.
bool lower_phis_late(const Run *run);
