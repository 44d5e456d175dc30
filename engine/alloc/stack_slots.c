// Once every register is placed and the stores are tidied, values share stack slots.
#include "engine/alloc/slot_uses.h"

#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

static void move_to_slot(Tidier *tidier, uint32_t slot, uint32_t shared) {
    Function *function = tidier->function;
    each_item (Instruction *, use, &tidier->uses[slot].instructions) {
        for (uint32_t index = 0; !use->removed && index < use->operand_count; index++) {
            Operand operand = use->operands[index];
            if (!is_slot(&operand, slot))
                continue;
            operand.number = shared;
            edit_operand(function, use, index, operand);
            explain_about(function, use);
        }
    }
    function->spill_slots.items[slot].size = 0;
    tidier->uses[slot].shared = tidier->uses[shared].shared = true;
    each_item (Register, piece, &tidier->uses[slot].spilled)
        edit_placement(function, piece)->spill_slot = shared + 1;
    explain(function, STEP_SHARE_SLOT, "never-overlap",
            "Keep {r} in the stack slot of {r}: their stays on the stack never overlap.",
            tidier->uses[slot].original, tidier->uses[shared].original);
}

// The earlier slots that a PHI moves to or from this one: sharing with one saves the move.
static void list_phi_partners(const Tidier *tidier, uint32_t slot, Numbers *partners) {
    partners->count = 0;
    each_item (Instruction *, use, &tidier->uses[slot].instructions) {
        uint32_t count = use->removed || !is_phi(use) ? 0
                         : writes_slot(use, slot)     ? use->operand_count
                                                      : 1;
        for (const Operand *other = use->operands; other < use->operands + count; other++)
            if (other->kind == OPERAND_STACK && other->number < slot)
                vector_push(partners, other->number);
    }
}

// Slots that are all in use during one segment. With thousands of values on the stack at once, that
// rules them out together.
typedef struct Crowd {
    Segment common;
    Numbers slots;
} Crowd;

typedef VECTOR(Crowd) Crowds;

// Narrows the segment to its first overlap with the range, if there is one.
static bool narrow(const Function *function, Segment *common, const Range *range) {
    const Segment *segment = common->end ? range_find(function, range, common->start) : NULL;
    if (!segment || !slot_before(function, segment->start, common->end))
        return false;
    if (slot_before(function, common->start, segment->start))
        common->start = segment->start;
    if (slot_before(function, segment->end, common->end))
        common->end = segment->end;
    return true;
}

static void join_crowd(const Tidier *tidier, Crowds *crowds, uint32_t slot, const Range *range) {
    if (!crowds->count || !narrow(tidier->function, &vector_last(crowds).common, range))
        vector_push(crowds, (Crowd){.common = range->segments.count ? range->segments.items[0]
                                                                    : (Segment){0}});
    vector_push_in(tidier->arena, &vector_last(crowds).slots, slot);
}

// The first of the others that the slot can share; else itself.
static uint32_t first_fit(const Function *function, const IntervalUnion *held, uint32_t slot,
                          const Range *range, const Numbers *others) {
    const SpillSlot *slots = function->spill_slots.items;
    each_item (uint32_t, other, others)
        if (slots[other].size == slots[slot].size &&
            slots[other].alignment == slots[slot].alignment &&
            !union_overlaps(function, &held[other], range))
            return other;
    return slot;
}

// After setjmp returns again, a dead slot may be live.
static void share_slots(Tidier *tidier) {
    Function *function = tidier->function;
    OWNED IntervalUnion *held = memory_allocate(function->spill_slots.count, sizeof *held);
    OWNED Numbers partners = {0};
    OWNED Crowds crowds = {0};
    for (uint32_t slot = 0; slot < function->spill_slots.count && !function->returns_twice;
         slot++) {
        if (!tidier->uses[slot].original)
            continue;
        const Range *range = slot_range(tidier, slot);
        list_phi_partners(tidier, slot, &partners);
        uint32_t home = first_fit(function, held, slot, range, &partners);
        for (uint32_t index = 0; index < crowds.count && home == slot; index++) {
            Crowd crowd = crowds.items[index];
            if (!narrow(function, &crowd.common, range))
                home = first_fit(function, held, slot, range, &crowd.slots);
        }
        union_add_range(function, &held[home], range, 0);
        if (home == slot)
            join_crowd(tidier, &crowds, slot, range);
        else
            move_to_slot(tidier, slot, home);
    }
    for (uint32_t slot = 0; slot < function->spill_slots.count; slot++)
        union_free(&held[slot]);
}

static bool holds_one_value(const Tidier *tidier, uint32_t slot) {
    const SlotUse *use = &tidier->uses[slot];
    uint32_t defs = 0;
    each_item (Instruction *, at, &use->instructions) {
        if (is_phi(at))
            return false;
        defs += !at->removed && makes_value(tidier, at, slot);
    }
    return defs == 1 && !use->shared;
}

// Nothing ends a variable's stay in a slot when that is overwritten, and a debugger must not show
// another value for it. So only a slot that has one def is named.
static void keep_variables_in_slots(const Tidier *tidier) {
    Allocation *allocation = tidier->allocation;
    const Range *range = NULL;
    uint32_t known = 0, kept = 0;
    each_item (SpilledVariable, variable, &allocation->spilled_variables) {
        uint32_t slot = original_of(allocation, variable.original)->spill_slot;
        if (slot != known)
            range = slot && holds_one_value(tidier, slot - 1) ? slot_range(tidier, slot - 1) : NULL;
        known = slot;
        if (range && range_value_at(tidier->function, range,
                                    slot_at(variable.debug_value, SLOT_BLOCK)) != NO_VALUE)
            allocation->spilled_variables.items[kept++] = variable;
    }
    allocation->spilled_variables.count = kept;
}

static void name_slot_to_debugger(const Tidier *tidier, const SpilledVariable *variable) {
    Function *function = tidier->function;
    Instruction *debug_value = variable->debug_value;
    uint32_t slot = original_of(tidier->allocation, variable->original)->spill_slot - 1;
    const char *name =
        arena_format(&function->arena, "%%stack.%u", function->spill_slots.items[slot].number);
    // As text, since it is no access to the slot.
    edit_operand(function, debug_value, 0, (Operand){.kind = OPERAND_TEXT, .text = name});
    edit_operand(function, debug_value, 1, (Operand){.kind = OPERAND_IMMEDIATE});
    explain_about(function, debug_value);
    explain(function, STEP_REWRITE, "debug-value",
            "Point a DBG_VALUE in {} at the stack slot of {r}, which holds that value and never "
            "another, so that a debugger can show the variable.",
            debug_value->block, variable->original);
}

void finish_spills(Allocation *allocation) {
    Function *function = allocation->function;
    uint32_t count = function->spill_slots.count;
    SCRATCH Arena arena = {0};
    Tidier tidier = {allocation, function, .arena = &arena,
                     .uses = ARENA_NEW(&arena, SlotUse, count)};
    each_virtual (reg, function) {
        uint32_t slot = original_of(allocation, reg)->spill_slot;
        if (slot)
            tidier.uses[slot - 1].original = piece_of(allocation, reg)->original;
        if (slot && virtual_of(function, reg)->placement.spill_slot)
            vector_push_in(&arena, &tidier.uses[slot - 1].spilled, reg);
        if (slot && assigned_to(function, reg) && !piece_of(allocation, reg)->temporary)
            vector_push_in(&arena, &tidier.uses[slot - 1].assigned, reg);
    }
    gather_slot_uses(&tidier);
    tidy_stores(&tidier);
    // A textbook's spill code stays as its rule has it.
    if (!function->signature) {
        bool changed = spill_carriers(&tidier);
        if (repeat_cheap_defs(&tidier) || changed)
            tidy_stores(&tidier);
    }
    share_slots(&tidier);
    keep_variables_in_slots(&tidier);
    vector_each (const SpilledVariable, variable, &allocation->spilled_variables)
        name_slot_to_debugger(&tidier, variable);
}
