// The steps of linear scan, beside those that choice.h gives every allocator.
#include "engine/alloc/linear_scan/linear_scan.h"

#include "engine/ir/explain.h"

enum { MOST_LISTED = 8 };

static void explain_set(Function *function, const char *title, const Bits *set) {
    WordList members = {.most = MOST_LISTED};
    bits_each (index, set)
        list_add(function, &members, "{r} in {r}", index | VIRTUAL_BIT,
                 assigned_to(function, index | VIRTUAL_BIT));
    explain_note(function, "{}: {}.", title, list_phrase(function, &members));
}

void explain_sets(void *scan, Register reg) {
    (void)reg;
    const Sweep *sweep = &((Scan *)scan)->sweep;
    explain_set(sweep->function, "Active", &sweep->active);
    explain_set(sweep->function, "Inactive", &sweep->inactive);
}

void explain_scan(const Scan *scan) {
    Function *function = scan->function;
    explain_heading(function, "interval\tfrom\tto\tweight");
    for (uint32_t left = scan->unhandled.count; left && explaining(function); left--) {
        Register reg = register_of_key(scan->unhandled.items[left - 1]);
        const Range *range = range_of(function, reg);
        if (range->segments.count)
            explain_row(function, "{r}\t{s}\t{s}\t{}", reg, interval_start(function, reg),
                        vector_last(&range->segments).end, weight_of(function, reg));
    }
    if (scan->number == 1)
        explain(function, STEP_SCAN, "by-start",
                "Sort {n interval} by where each starts. The scan takes them in that order.",
                scan->unhandled.count);
    else
        explain(function, STEP_SCAN, "again",
                "Scan {}: place the {n interval} still without a register. The others keep theirs "
                "unless they are evicted.",
                scan->number, scan->unhandled.count);
}

static const char *change_phrase(const Sweep *sweep, Register reg) {
    Function *function = sweep->function;
    const Range *range = range_of(function, reg);
    const Segment *next = range_find(function, range, sweep->position);
    if (!next)
        return phrase(function, "finished: it ends at {s}", vector_last(&range->segments).end);
    return bits_has(&sweep->active, virtual_index(reg))
               ? phrase(function, "active: live again from {s}", next->start)
               : phrase(function, "inactive: in a hole until {s}", next->start);
}

// Later scans pass the same ends and holes again, which is not worth a step.
void explain_advance(Scan *scan, Register reg) {
    Function *function = scan->function;
    const Sweep *sweep = &scan->sweep;
    if (!explaining(function) || !sweep->changed.count || scan->number > 1)
        return;
    explain_heading(function, "interval\tin\tis now");
    each_item (Register, changed, &sweep->changed) {
        explain_about_register(function, changed);
        explain_row(function, "{r}\t{r}\t{}", changed, assigned_to(function, changed),
                    change_phrase(sweep, changed));
    }
    explain_about(function, slot_entry(function, sweep->position));
    explain_sets(scan, reg);
    explain(function, STEP_ADVANCE, "next-start",
            "Move on to {s}, where {r} starts. An interval that has ended, or is in a hole, does "
            "not need its register here.",
            sweep->position, reg);
}

// An inactive interval that has the register, or 0. It looks through them all.
static Register inactive_holder(const Sweep *sweep, Register physical) {
    const Function *function = sweep->function;
    bits_each (index, &sweep->inactive)
        if (target_overlap(function->target, assigned_to(function, index | VIRTUAL_BIT), physical))
            return index | VIRTUAL_BIT;
    return 0;
}

void explain_placing(Scan *scan, const Choice *choice) {
    bool first_free = choice->physical && !choice->partner && !choice->evicts && !choice->picked;
    Register lender = explaining(scan->function) && first_free
                          ? inactive_holder(&scan->sweep, choice->physical)
                          : 0;
    if (!lender) {
        explain_choice(scan->allocation, choice);
        return;
    }
    explain_sets(scan, choice->reg);
    explain(scan->function, STEP_ASSIGN, "in-hole",
            "Assign {r} to {r}: {r} has that too, but is inactive, and {r} fits in its hole.",
            choice->reg, choice->physical, lender, choice->reg);
}

void explain_scan_end(const Scan *scan) {
    explain(scan->function, STEP_SCAN_END, scan->spilled.count ? "spills" : "no-spills",
            scan->spilled.count ? "The scan is over. Spill code must now go in for {n interval}."
                                : "This scan is over, and it had no need to spill.",
            scan->spilled.count);
}
