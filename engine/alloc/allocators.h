// The table of allocators, which -a chooses from.
#pragma once

#include "engine/ir/pass.h"

struct Allocation;

// Code gives intervals, and intervals give a graph.
typedef enum AllocatorNeeds { NEEDS_CODE, NEEDS_INTERVALS, NEEDS_GRAPH } AllocatorNeeds;

typedef struct Allocator {
    const char *name;
    const char *summary; // one sentence, for help
    // It works on the code as it was written: the default pipeline leaves out `ssa` and `coalesce`.
    bool textbook;
    AllocatorNeeds needs;
    // What else keeps it from a function, as a clause, or NULL. May be NULL itself.
    const char *(*misfit)(const Function *function);
    // Leaves every register that the code names assigned, or fails with no_allocation().
    bool (*allocate)(struct Allocation *allocation);
} Allocator;

// The default comes first; NULL past the last.
const Allocator *allocator_at(uint32_t index);
bool allocator_check_options(const PassOptions *options, Error *error);
// The options must have passed that check.
const Allocator *allocator_chosen(const PassOptions *options);
// Why it is not for such input, as a clause; NULL if it is.
const char *allocator_misfit(const Allocator *allocator, const Function *function);
// A sentence that says how the cost of a spill is worked out.
const char *spill_cost_rule(const Function *function);
