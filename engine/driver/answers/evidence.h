// What goes with a verdict: a run that shows a fault, and the cost of a right answer.
#pragma once

#include "engine/analysis/statistics.h"
#include "engine/formats/module.h"

// Looks for arguments with which `after` does not do what `before` does, and says what happens.
// The functions that they call are the problem's. The search is short, and often finds none.
bool find_counterexample(Text *text, Module *problem, Function *before, Function *after);

// The copies, spills and reloads of `after`. A name that is marked as spilled counts a spill for
// each def and a reload for each read.
Statistics allocation_cost(const Function *before, Function *after);
// The same for passwalk's own allocation. False if it has none, or the function is large.
bool own_cost(Module *problem, uint32_t index, const PassOptions *options, Statistics *cost);

static inline double total_cost(const Statistics *cost) {
    return cost->copy_cost + cost->spill_cost + cost->reload_cost;
}
