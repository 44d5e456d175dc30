// Counts that tell how good the code is.
#pragma once

#include "engine/ir/function.h"

typedef struct Statistics {
    uint32_t instructions, phis, copies, spills, reloads, rematerialised;
    // The same, each weighted by how often its block runs for one call of the function.
    double copy_cost, spill_cost, reload_cost;
} Statistics;

Statistics function_statistics(Function *function);
