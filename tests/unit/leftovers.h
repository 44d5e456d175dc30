// Counts, by brute force and with no help from the engine's analyses, what a pass should have
// left none of. For textbook code in SSA form.
#pragma once

#include "engine/ir/function.h"

// Copies, PHIs with one source, and instructions that repeat one which dominates them.
uint32_t count_redundancies(const Function *function);
// Natural loops with more than one exit block. `nested` grows by those that lie in another loop.
uint32_t count_loops_with_exits(const Function *function, uint32_t *nested);
