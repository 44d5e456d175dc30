// Linear scan as Poletto and Sarkar gave it. An interval runs from its first point to its last,
// with no holes. In the order that they start, each one:
//
//  1. expires the active intervals that have ended, which frees their registers;
//  2. takes the first free register;
//  3. if there is none, looks for the interval that ends last, among the active ones and itself.
//     That one is spilled, and if it had a register, this one takes it.
//
// When a scan has spilled, the spill code goes in and a new scan starts from nothing.
#include "engine/alloc/linear_scan/poletto.h"
#include "engine/alloc/allocators.h"
#include "engine/alloc/choice.h"
#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"

#include <math.h>

static bool ends_before(Function *function, Register reg, Register other) {
    return slot_before(function, interval_end(function, reg), interval_end(function, other));
}

bool is_available(PolettoScan *scan, Register reg, Register physical, Register leaving) {
    Interference *interference = &scan->allocation->interference;
    Conflicts *holders = &scan->allocation->holders;
    Obstruction obstruction = find_holders(interference, reg, physical, 1, holders);
    if (obstruction == BLOCKED || (obstruction == HELD && holders->items[0].holder != leaving))
        return false;
    each_item (Register, active, &scan->active)
        if (active != leaving &&
            share_family(interference, assigned_to(scan->function, active), physical))
            return false;
    return true;
}

static Register first_available(PolettoScan *scan, Register reg, Register leaving) {
    each_item (Register, physical, register_order(scan->allocation, reg))
        if (is_available(scan, reg, physical, leaving))
            return physical;
    return 0;
}

static void expire_old_intervals(PolettoScan *scan, Register reg) {
    Function *function = scan->function;
    OWNED Numbers expired = {0};
    while (scan->active.count && !slot_before(function, interval_start(function, reg),
                                              interval_end(function, scan->active.items[0]))) {
        vector_push(&expired, scan->active.items[0]);
        show_on_list(function, scan->active.items[0], NULL, 0);
        vector_remove(&scan->active, 0);
    }
    if (expired.count)
        explain_expiry(scan, reg, &expired);
}

// Of two that end together, the one that came later stands later.
static void make_active(PolettoScan *scan, Register reg) {
    uint32_t place = scan->active.count;
    while (place && ends_before(scan->function, reg, scan->active.items[place - 1]))
        place--;
    vector_insert(&scan->active, place, reg);
    show_on_list(scan->function, reg, "active list",
                 ~slot_key(scan->function, interval_end(scan->function, reg)));
}

static void leave_active(PolettoScan *scan, Register reg) {
    for (uint32_t place = scan->active.count; place--;)
        if (scan->active.items[place] == reg)
            vector_remove(&scan->active, place);
}

static void mark_for_spilling(PolettoScan *scan, Register reg) {
    leave_active(scan, reg);
    vector_push(&scan->spilled, reg);
    show_on_list(scan->function, reg, "spill list", 0);
}

bool can_give_way(PolettoScan *scan, Register other, Register reg) {
    if (isinf(weight_of(scan->function, other)) || other == reg)
        return !isinf(weight_of(scan->function, other));
    Register physical = register_like(scan->allocation, reg, assigned_to(scan->function, other));
    return physical && is_available(scan, reg, physical, other);
}

// 0 if no one spill would do.
static Register last_to_end(PolettoScan *scan, Register reg) {
    Register last = can_give_way(scan, reg, reg) ? reg : 0;
    for (uint32_t place = scan->active.count; place--;) {
        Register active = scan->active.items[place];
        if (last && !ends_before(scan->function, last, active))
            break;
        if (can_give_way(scan, active, reg))
            return active;
    }
    return last;
}

// The paper has no operand that needs a special register, or several. Those go by weight.
static bool place_by_weight(PolettoScan *scan, Register reg) {
    Allocation *allocation = scan->allocation;
    Choice choice;
    if (!choose_register(allocation, reg, &choice) || !choose_eviction(allocation, &choice))
        return false;
    take_register(allocation, &choice);
    each_item (Register, spilled, &allocation->to_spill)
        mark_for_spilling(scan, spilled);
    each_item (Register, evicted, &allocation->to_place) {
        leave_active(scan, evicted);
        vector_push(&scan->unhandled, evicted);
    }
    if (choice.physical)
        make_active(scan, reg);
    explain_choice(allocation, &choice);
    return true;
}

static bool spill_at_interval(PolettoScan *scan, Register reg) {
    Interference *interference = &scan->allocation->interference;
    Register last = last_to_end(scan, reg);
    if (!last)
        return place_by_weight(scan, reg);
    explain_all_active(scan, reg);
    explain_ends(scan, reg, last);
    mark_for_spilling(scan, last);
    if (last != reg) {
        Register physical = register_like(scan->allocation, reg, assigned_to(scan->function, last));
        unassign_register(interference, last);
        assign_register(interference, reg, physical);
        make_active(scan, reg);
    }
    explain_last_spilled(scan, reg, last);
    return true;
}

static bool take_turn(PolettoScan *scan, Register reg) {
    expire_old_intervals(scan, reg);
    Register wanted;
    Override *choice = wanted_register(scan->allocation, reg, &wanted);
    bool obeys = choice && is_available(scan, reg, wanted, 0);
    Register physical = obeys ? wanted : first_available(scan, reg, 0);
    ask_for_available(scan, reg, physical);
    if (!physical)
        return spill_at_interval(scan, reg);
    if (obeys)
        choice->applied = true;
    assign_register(&scan->allocation->interference, reg, physical);
    make_active(scan, reg);
    explain_taken(scan, reg, obeys);
    return true;
}

// Of those that start together, the ones that an `order` lists go first, and then the one that is
// named first.
static void sort_by_start(PolettoScan *scan) {
    Function *function = scan->function;
    OWNED Numbers waiting = {0};
    OWNED Keys keys = {0};
    OWNED Bits listed = {0};
    vector_each (Override, choice, overrides_choices(scan->allocation->overrides, function))
        if (choice->kind == OVERRIDE_ORDER && is_virtual(choice->named[0])) {
            vector_push(&waiting, choice->named[0]);
            choice->applied = true;
        }
    each_virtual (reg, function)
        vector_push(&waiting, reg);
    for (uint32_t place = 0; place < waiting.count; place++) {
        Register reg = waiting.items[place];
        if (needs_register(function, reg) && !assigned_to(function, reg) &&
            !bits_has(&listed, virtual_index(reg)))
            vector_push(&keys,
                        (uint64_t)slot_key(function, interval_start(function, reg)) << 32 | place);
        bits_add(&listed, virtual_index(reg));
    }
    keys_sort(&keys);
    while (keys.count) {
        Register reg = waiting.items[(uint32_t)vector_pop(&keys)];
        vector_push(&scan->unhandled, reg);
        weigh_register(scan->allocation, reg);
        show_on_list(function, reg, "unhandled list", scan->unhandled.count);
        explain_fresh_start(function, reg);
    }
}

static void end_scan(PolettoScan *scan) {
    Function *function = scan->function;
    Interference *interference = &scan->allocation->interference;
    bool again = scan->spilled.count && !function->problem;
    while (scan->active.count)
        show_on_list(function, vector_pop(&scan->active), NULL, 0);
    each_virtual (reg, function)
        if (again && assigned_to(function, reg) && !is_pinned(interference, reg))
            unassign_register(interference, reg);
    explain_poletto_end(scan, again);
    OWNED Numbers made = {0};
    each_item (Register, reg, &scan->spilled)
        insert_spill_code(scan->allocation, reg, &made);
}

static bool scan_once(PolettoScan *scan) {
    scan->number++;
    scan->spilled.count = 0;
    if (!obey_overrides(scan->allocation))
        return false;
    sort_by_start(scan);
    explain_starts(scan);
    uint32_t total = scan->unhandled.count;
    while (scan->unhandled.count) {
        if (!keep_going(scan->function, "allocate", total - scan->unhandled.count, total))
            return true;
        if (!take_turn(scan, vector_pop(&scan->unhandled)))
            return false;
    }
    end_scan(scan);
    return true;
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    PolettoScan scan = {.allocation = allocation, .function = function};
    bool good;
    do
        good = scan_once(&scan);
    while (good && scan.spilled.count && !function->problem && !function->cancelled);
    vector_free(&scan.unhandled, &scan.active, &scan.spilled);
    return good;
}

const Allocator poletto_allocator = {
    .name = "poletto",
    .summary = "The first linear scan: when registers run out, spills the interval that ends last.",
    .textbook = true,
    .needs = NEEDS_INTERVALS,
    .allocate = allocate,
};
