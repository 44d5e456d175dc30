// Putting a new block on an edge, so that code can run on that edge alone.
#pragma once

#include "engine/ir/function.h"

// Why the edge cannot be split, as the end of a sentence; NULL if it can.
const char *edge_split_obstacle(const Function *function, const Block *from, const Block *to);

// The new block comes directly after `from`. Branches, jump tables and PHIs are mended.
Block *split_edge(Function *function, Block *from, Block *to);

// Changes the block's branches, but not its edges.
void redirect_branches(Function *function, const Block *from, const Block *old_to, Block *new_to);

// The parts of split_edge(), for a caller that splits many edges and knows what crosses each. First
// every register that is live out of `from` must be offered to the one; the other leaves the PHIs
// alone.
void forget_if_disturbed(Function *function, Register reg, const Block *from, const Block *to);
Block *branch_through_new_block(Function *function, Block *from, Block *to);
