// The answers to `why` and `history`.
#pragma once

#include "db/query/why/chain.h"
#include "tui/views/view.h"

// Gives the view a new chain, which is to be filled.
Chain *chain_begin(const Scene *scene, const View *view);
