// Counts that tell how good the code is.
#pragma once

#include "engine/ir/function.h"

typedef struct Statistics {
    uint32_t instructions, phis, copies, spills, reloads, rematerialised;
    // The same, each weighted by how often its block runs for one call of the function.
    double copy_cost, spill_cost, reload_cost;
} Statistics;

Statistics function_statistics(Function *function);

// Which figures mean something. Code that no allocator has been seen to work on has no count of
// spills, which is not the same as none.
typedef struct KnownFigures {
    bool spill_code; // spills, reloads and their costs
    bool rematerialised;
    bool begins_allocated; // a log's first dump has spill code in it, which cannot be told apart
} KnownFigures;

// Takes in a pass that has run to its end. The `first` is the one that made the input.
void known_figures_add(KnownFigures *known, const char *pass, bool observed, bool first);
// The same for the passes of a log that changed nothing, with spaces between; NULL has none.
void known_figures_add_unchanged(KnownFigures *known, const char *passes);
KnownFigures known_figures(const Function *function);

typedef struct FunctionFigures {
    Statistics totals;
    KnownFigures known;
} FunctionFigures;

static inline FunctionFigures function_figures(Function *function) {
    return (FunctionFigures){function_statistics(function), known_figures(function)};
}
