// Linear scan. Intervals take their turns in the order they start. One that has a register is
// active while it is live, and inactive while the scan is in one of its holes, where an interval
// that fits may use the same register. Each takes, whole:
//
//  1. a free register that would make one of its copies needless;
//  2. else the first free register;
//  3. else the register whose holders weigh least in all, if it outweighs them: they are spilled;
//  4. else the stack.
//
// Spill code goes in when the scan is over. It brings tiny registers that cannot be spilled, and
// another scan places those among the winners of the first, until a scan spills nothing.
#include "engine/alloc/linear_scan/linear_scan.h"

#include "engine/alloc/allocators.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// One that is evicted but not spilled waits for the next scan.
static bool take_turn(Scan *scan, Register reg) {
    Allocation *allocation = scan->allocation;
    sweep_advance(&scan->sweep, interval_start(scan->function, reg));
    explain_advance(scan, reg);

    Choice choice;
    if (!choose_register(allocation, reg, &choice) || !choose_eviction(allocation, &choice))
        return false;
    take_register(allocation, &choice);
    vector_each (Conflict, evicted, &allocation->holders)
        sweep_remove(&scan->sweep, evicted->holder);
    each_item (Register, spilled, &allocation->to_spill) {
        vector_push(&scan->spilled, spilled);
        show_on_list(scan->function, spilled, "spill list", 0);
    }
    if (choice.physical) {
        edit_placement(scan->function, reg)->worklist = NULL;
        sweep_add(&scan->sweep, reg);
    }
    explain_placing(scan, &choice);
    return true;
}

// False if every register is placed already.
static bool begin_scan(Scan *scan) {
    Function *function = scan->function;
    scan->number++;
    each_virtual (reg, function) {
        if (assigned_to(function, reg) || !needs_register(function, reg))
            continue;
        uint64_t key = earliest_first(slot_key(function, interval_start(function, reg)), reg);
        weigh_register(scan->allocation, reg);
        show_on_list(function, reg, "unhandled list", key);
        vector_push(&scan->unhandled, key);
    }
    if (!scan->unhandled.count)
        return false;
    keys_sort(&scan->unhandled);
    each_virtual (reg, function)
        if (assigned_to(function, reg))
            sweep_add(&scan->sweep, reg);
    explain_scan(scan);
    return true;
}

static void end_scan(Scan *scan) {
    sweep_clear(&scan->sweep);
    explain_scan_end(scan);
    OWNED Numbers made = {0};
    each_item (Register, reg, &scan->spilled)
        if (keep_going(scan->function, "allocate", 0, scan->spilled.count))
            insert_spill_code(scan->allocation, reg, &made);
    scan->spilled.count = 0;
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    Scan scan = {.allocation = allocation, .function = function, .sweep = {.function = function}};
    allocation->explain_state = explain_sets;
    allocation->state = &scan;
    sweep_clear(&scan.sweep);
    bool good = true;
    while (good && !function->cancelled && begin_scan(&scan)) {
        uint32_t total = scan.unhandled.count;
        while (good && scan.unhandled.count &&
               keep_going(function, "allocate", total - scan.unhandled.count, total))
            good = take_turn(&scan, register_of_key(vector_pop(&scan.unhandled)));
        if (good && !function->cancelled)
            end_scan(&scan);
    }
    sweep_clear(&scan.sweep);
    vector_free(&scan.unhandled, &scan.spilled);
    return good;
}

const Allocator linear_scan_allocator = {
    .name = "linear-scan",
    .summary = "Takes intervals in the order they start, and gives each a register or the stack.",
    .needs = NEEDS_INTERVALS,
    .allocate = allocate,
};
