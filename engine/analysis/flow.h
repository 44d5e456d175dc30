// Facts about the control-flow graph: block order, dominators, loops and frequencies.
// Each is computed when first asked for, and again after an edge or a block changes.
#pragma once

#include "engine/ir/function.h"

#define UNREACHED UINT32_MAX

typedef struct Loop {
    Block *header;
    struct Loop *parent;
    uint32_t depth; // 1 for an outermost loop
} Loop;

// The vectors that are not lists of blocks go by block id.
typedef struct Flow {
    Blocks layout;
    Numbers layout_position;
    Blocks order;           // reverse post-order; blocks that cannot be reached are left out
    Numbers order_position; // or UNREACHED
    Blocks dominator;       // the immediate one; NULL for the entry and for unreached blocks
    Blocks preorder;        // of the dominator tree
    Numbers enter, leave;   // when a walk of the dominator tree enters and leaves the block
} Flow;

const Flow *flow_of(Function *function);
// The same, with only the two layout vectors sure to be current.
const Flow *layout_of(Function *function);

static inline bool is_reached(const Flow *flow, const Block *block) {
    return flow->order_position.items[block->id] != UNREACHED;
}

// Every block dominates itself, and any that cannot be reached.
static inline bool dominates(const Flow *flow, const Block *above, const Block *below) {
    if (flow->order_position.items[below->id] == UNREACHED)
        return true;
    return flow->enter.items[above->id] <= flow->enter.items[below->id] &&
           flow->leave.items[below->id] <= flow->leave.items[above->id];
}

// The innermost natural loop around the block, or NULL.
const Loop *loop_of(Function *function, const Block *block);
uint32_t loop_depth(Function *function, const Block *block);
bool is_loop_header(Function *function, const Block *block);
bool loop_contains(Function *function, const Loop *loop, const Block *block);

// By block id: how often each runs for one call of the function.
const double *block_frequencies(Function *function);
