// The answers to `why` and `history`.
#pragma once

#include "db/query/why/chain.h"
#include "tui/views/view.h"

// Gives the view a new chain, which is to be filled.
Chain *chain_begin(const Scene *scene, const View *view);
// The rows of a step's table that say what stood in the way, and the heading above them.
Query obstacles_at(Trace *trace, uint32_t step);
