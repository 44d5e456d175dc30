// Where new definitions meet older ones.
#pragma once

#include "engine/ir/function.h"

// Replaces `found` with the iterated dominance frontier of the blocks, in layout order. Blocks that
// cannot be reached are passed over. It takes time in proportion to the graph.
void iterated_frontier(Function *function, const Blocks *blocks, Blocks *found);
