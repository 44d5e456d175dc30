// Showing a parallel move: which of its moves wait for which.
#pragma once

#include "engine/alloc/parallel_move.h"
#include "engine/passes/phi_elimination/phi_elimination.h"

// In these, `arrivals` go by move, and each PHI's operands say where its value is now.

// A register or a stack slot, as the code spells it.
const char *home_name(Function *function, const Operand *operand);
// Adds a table of the pending moves, and their cycles, to the open step.
void explain_move_graph(Function *function, const ParallelMove *parallel, const Arrival *arrivals);
// Makes the open step ask for a ready move. The caller adds the one that it chooses.
void ask_for_ready_move(Function *function, const ParallelMove *parallel, const Arrival *arrivals);
