// What both linear scans need to keep intervals on their lists.
#pragma once

#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"

// A register that is only ever read as undef has no segments, and counts as at the top.
static inline Slot interval_start(Function *function, Register reg) {
    const Range *range = range_of(function, reg);
    return range->segments.count ? range->segments.items[0].start
                                 : block_start(function->first->block);
}

static inline Slot interval_end(Function *function, Register reg) {
    const Range *range = range_of(function, reg);
    return range->segments.count ? vector_last(&range->segments).end
                                 : interval_start(function, reg);
}

// For the views. `list` may be NULL.
static inline void show_on_list(Function *function, Register reg, const char *list,
                                uint64_t priority) {
    Placement *placement = edit_placement(function, reg);
    placement->worklist = list;
    placement->priority = priority;
}
