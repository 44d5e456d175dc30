// The textbook looks through both sets at every interval, which takes quadratic time when many are
// inactive. Here each interval sets an alarm for the next end of a segment or of a hole instead.
#include "engine/alloc/linear_scan/sweep.h"

#include "engine/base/heap.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

enum { MOST_LISTED = 8 };

static const char *const list_names[] = {[ACTIVE] = "active list", [INACTIVE] = "inactive list"};

static Standing standing_of(const Sweep *sweep, Register reg) {
    return bits_has(&sweep->active, virtual_index(reg))     ? ACTIVE
           : bits_has(&sweep->inactive, virtual_index(reg)) ? INACTIVE
                                                            : OUTSIDE;
}

static void set_standing(Sweep *sweep, Register reg, Standing standing) {
    if (standing == standing_of(sweep, reg))
        return;
    bits_remove(&sweep->active, virtual_index(reg));
    bits_remove(&sweep->inactive, virtual_index(reg));
    if (standing != OUTSIDE)
        bits_add(standing == ACTIVE ? &sweep->active : &sweep->inactive, virtual_index(reg));
    Placement *placement = edit_placement(sweep->function, reg);
    placement->worklist = list_names[standing];
    placement->priority = 0;
}

void sweep_add(Sweep *sweep, Register reg) {
    Function *function = sweep->function;
    const Range *range = &interval_of(function, reg)->main;
    const Segment *next = range_find(function, range, sweep->position);
    bool live = next && !slot_before(function, sweep->position, next->start);
    set_standing(sweep, reg,
                 live                                    ? ACTIVE
                 : next && next != range->segments.items ? INACTIVE
                                                         : OUTSIDE);
    if (next)
        heap_push(&sweep->alarms,
                  earliest_first(slot_key(function, live ? next->end : next->start), reg));
}

void sweep_remove(Sweep *sweep, Register reg) {
    set_standing(sweep, reg, OUTSIDE);
}

static const char *change_phrase(const Sweep *sweep, Register reg) {
    Function *function = sweep->function;
    const Range *range = &interval_of(function, reg)->main;
    const Segment *next = range_find(function, range, sweep->position);
    if (!next)
        return phrase(function, "finished: it ends at {s}", vector_last(&range->segments).end);
    return standing_of(sweep, reg) == ACTIVE
               ? phrase(function, "active: live again from {s}", next->start)
               : phrase(function, "inactive: in a hole until {s}", next->start);
}

Register sweep_advance(Sweep *sweep, Slot position, bool told) {
    Function *function = sweep->function;
    uint64_t due = earliest_first(slot_key(function, position), UINT32_MAX);
    Register first = 0;
    sweep->position = position;
    while (sweep->alarms.count && sweep->alarms.items[0] >= due) {
        Register reg = register_of_key(heap_pop(&sweep->alarms));
        Register physical = virtual_of(function, reg)->placement.assigned;
        Standing before = standing_of(sweep, reg);
        if (physical)
            sweep_add(sweep, reg);
        if (standing_of(sweep, reg) == before)
            continue;
        if (told && !first)
            explain_heading(function, "interval\tin\tis now");
        if (told) {
            explain_about_register(function, reg);
            explain_row(function, "{r}\t{r}\t{}", reg, physical, change_phrase(sweep, reg));
        }
        first = first ? first : reg;
    }
    return first;
}

void sweep_clear(Sweep *sweep) {
    vector_each (uint64_t, alarm, &sweep->alarms)
        sweep_remove(sweep, register_of_key(*alarm));
    vector_free(&sweep->alarms);
    vector_free(&sweep->active);
    vector_free(&sweep->inactive);
    sweep->position = block_start(sweep->function->first->block);
}

Register inactive_holder(const Sweep *sweep, Register physical) {
    const Function *function = sweep->function;
    bits_each (index, &sweep->inactive)
        if (target_overlap(function->target, function->virtuals.items[index].placement.assigned,
                           physical))
            return index | VIRTUAL_BIT;
    return 0;
}

static void explain_set(Function *function, const char *title, const Bits *set) {
    const char *members = "";
    uint32_t count = 0;
    bits_each (index, set)
        if (count++ < MOST_LISTED)
            members =
                phrase(function, "{}{}{r} in {r}", members, *members ? ", " : "",
                       index | VIRTUAL_BIT, function->virtuals.items[index].placement.assigned);
    explain_note(function, "{}: {}{}.", title, count ? members : "none",
                 count > MOST_LISTED ? phrase(function, " and {} more", count - MOST_LISTED) : "");
}

void explain_sets(const Sweep *sweep) {
    if (!explaining(sweep->function))
        return;
    explain_set(sweep->function, "Active", &sweep->active);
    explain_set(sweep->function, "Inactive", &sweep->inactive);
}
