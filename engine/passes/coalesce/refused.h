// Ways to be rid of a copy whose two sides cannot be joined. Each is a step, if it applies.
#pragma once

#include "engine/ir/function.h"

// A plain COPY between two whole virtual registers of one class, as both ways need.
bool is_whole_copy(const Function *function, const Instruction *copy);

//     a = add a, b                b = add b, a
//     b = COPY a          =>
bool commute_source_def(Function *function, Instruction *copy);

// If all but one of the block's predecessors end with the opposite copy, only that one needs this
// copy. Sets `moved` to the copy that it gets, or to NULL if none needs it.
bool remove_partly_redundant(Function *function, Instruction *copy, Instruction **moved);
