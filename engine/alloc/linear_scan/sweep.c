// The textbook looks through both sets at every interval, which takes quadratic time when many are
// inactive. Here each interval sets an alarm for the next end of a segment or of a hole instead.
#include "engine/alloc/linear_scan/sweep.h"

#include "engine/base/heap.h"
#include "engine/ir/edit.h"

static const char *const list_names[] = {[ACTIVE] = "active list", [INACTIVE] = "inactive list"};

static Activity activity_of(const Sweep *sweep, Register reg) {
    return bits_has(&sweep->active, virtual_index(reg))     ? ACTIVE
           : bits_has(&sweep->inactive, virtual_index(reg)) ? INACTIVE
                                                            : OUTSIDE;
}

static void set_activity(Sweep *sweep, Register reg, Activity activity) {
    if (activity == activity_of(sweep, reg))
        return;
    bits_remove(&sweep->active, virtual_index(reg));
    bits_remove(&sweep->inactive, virtual_index(reg));
    if (activity != OUTSIDE)
        bits_add(activity == ACTIVE ? &sweep->active : &sweep->inactive, virtual_index(reg));
    show_on_list(sweep->function, reg, list_names[activity], 0);
}

void sweep_add(Sweep *sweep, Register reg) {
    Function *function = sweep->function;
    const Range *range = range_of(function, reg);
    const Segment *next = range_find(function, range, sweep->position);
    bool live = next && !slot_before(function, sweep->position, next->start);
    set_activity(sweep, reg,
                 live                                    ? ACTIVE
                 : next && next != range->segments.items ? INACTIVE
                                                         : OUTSIDE);
    if (next)
        heap_push(&sweep->alarms,
                  earliest_first(slot_key(function, live ? next->end : next->start), reg));
}

void sweep_remove(Sweep *sweep, Register reg) {
    set_activity(sweep, reg, OUTSIDE);
}

void sweep_advance(Sweep *sweep, Slot position) {
    uint64_t due = earliest_first(slot_key(sweep->function, position), UINT32_MAX);
    sweep->position = position;
    sweep->changed.count = 0;
    while (sweep->alarms.count && sweep->alarms.items[0] >= due) {
        Register reg = register_of_key(heap_pop(&sweep->alarms));
        Activity before = activity_of(sweep, reg);
        if (assigned_to(sweep->function, reg))
            sweep_add(sweep, reg);
        if (activity_of(sweep, reg) != before)
            vector_push(&sweep->changed, reg);
    }
}

void sweep_clear(Sweep *sweep) {
    each_item (uint64_t, alarm, &sweep->alarms)
        sweep_remove(sweep, register_of_key(alarm));
    vector_free(&sweep->alarms, &sweep->changed, &sweep->active, &sweep->inactive);
    sweep->position = block_start(sweep->function->first->block);
}
