// The table of allocators, which -a chooses from.
#pragma once

#include "engine/ir/pass.h"

struct Allocation;

typedef struct Allocator {
    const char *name;
    const char *summary; // one sentence, for help
    bool coalesces;      // so the default pipeline leaves out `coalesce`
    // Leaves every register that the code names assigned, or fails with no_allocation().
    bool (*allocate)(struct Allocation *allocation);
} Allocator;

// The default comes first; NULL past the last.
const Allocator *allocator_at(uint32_t index);
bool allocator_check_options(const PassOptions *options, Error *error);
// The options must have passed that check.
const Allocator *allocator_chosen(const PassOptions *options);
