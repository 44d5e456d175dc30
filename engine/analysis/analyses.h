// What the analyses keep with a function: results that stay good, and scratch space.
#pragma once

#include "engine/analysis/flow.h"
#include "engine/analysis/ranges.h"

typedef struct Analyses {
    // Each result is current while its version is one more than the function's graph_version.
    uint32_t layout_version, flow_version, loops_version, frequencies_version;
    Flow flow;
    VECTOR(Loop *) loops; // by block id
    Arena loop_arena;
    VECTOR(double) frequencies;
    RangeBuilder builder;
    Bits written_units;    // and one past the last, once they have been gathered
    Numbers open_segments; // by unit; all zero between uses
} Analyses;

Analyses *analyses_begin(Function *function);

static inline Analyses *analyses_of(Function *function) {
    return function->analyses ? function->analyses : analyses_begin(function);
}

// Marks a result as current, and returns whether it was so already.
static inline bool analysis_was_current(const Function *function, uint32_t *version) {
    bool current = *version == function->graph_version + 1;
    *version = function->graph_version + 1;
    return current;
}
