#include "engine/alloc/interference.h"

#include "engine/analysis/units.h"
#include "engine/ir/edit.h"

#include <string.h>

static const Numbers *find_families(Interference *interference, Register physical) {
    Numbers *families = &interference->families[physical];
    vector_each (RegisterUnit, unit, &physical_of(interference->function, physical)->units) {
        uint32_t family = interference->function->target->units.items[unit->unit].family;
        if (!numbers_contain(families, family))
            vector_push_in(&interference->arena, families, family);
    }
    return families;
}

static inline const Numbers *families_of(Interference *interference, Register physical) {
    const Numbers *families = &interference->families[physical];
    return families->count ? families : find_families(interference, physical);
}

bool share_family(Interference *interference, Register physical, Register other) {
    each_item (uint32_t, family, families_of(interference, physical))
        if (numbers_contain(families_of(interference, other), family))
            return true;
    return false;
}

// Segments come in order, but those of one family's units overlap, and make one segment.
static void hold_fixed(Interference *interference, const UnitSegment *segment) {
    const Function *function = interference->function;
    if (!physical_of(function, segment->reg)->allocatable &&
        !physical_of(function, function->target->units.items[segment->unit].family)->allocatable)
        return;
    IntervalUnion *held = &interference->held[function->target->units.items[segment->unit].family];
    HeldSegment *last =
        held->count ? &vector_last(held)->segments[vector_last(held)->count - 1] : NULL;
    if (!last || !slot_before(function, segment->start, last->end)) {
        union_add(function, held, (HeldSegment){segment->start, segment->end, segment->reg});
    } else if (slot_before(function, last->end, segment->end)) {
        last->end = segment->end;
    }
}

static void note_call(Interference *interference, const Instruction *call, const Mask *mask) {
    uint32_t group = 0;
    while (group < interference->calls.count && interference->calls.items[group].mask != mask)
        group++;
    if (group == interference->calls.count)
        vector_push_in(&interference->arena, &interference->calls, (CallGroup){.mask = mask});
    vector_push_in(&interference->arena, &interference->calls.items[group].slots,
                   slot_at(call, SLOT_REGISTER));
}

void interference_begin(Interference *interference, Function *function) {
    uint32_t count = function->target->registers.count;
    *interference = (Interference){.function = function};
    interference->held = ARENA_NEW(&interference->arena, IntervalUnion, count);
    interference->families = ARENA_NEW(&interference->arena, Numbers, count);
    OWNED UnitSegments segments = {0};
    OWNED Keys order = {0};
    each_block (block, function) {
        block_unit_segments(function, block, &segments);
        order.count = 0;
        for (uint32_t index = 0; index < segments.count; index++)
            vector_push(&order,
                        (uint64_t)slot_key(function, segments.items[index].start) << 32 | index);
        keys_sort(&order);
        each_item (uint64_t, key, &order)
            hold_fixed(interference, &segments.items[(uint32_t)key]);
        each_instruction (instruction, block) {
            const Mask *mask = instruction_mask(function, instruction);
            if (mask)
                note_call(interference, instruction, mask);
        }
    }
}

void interference_end(Interference *interference) {
    for (uint32_t physical = 0; physical < interference->function->target->registers.count;
         physical++)
        if (interference->held[physical].items)
            union_free(&interference->held[physical]);
    vector_free(&interference->crossings, &interference->pinned, &interference->shared,
                &interference->trimmed.segments, &interference->merging);
    arena_free(&interference->arena);
}

// The index of the group's first call after the key, looking from `low` on; or their count.
static inline uint32_t first_call_after(const Function *function, const CallGroup *group,
                                        uint32_t low, uint32_t key) {
    const Slot *calls = group->slots.items;
    uint32_t high = group->slots.count;
    if (low < high && slot_key(function, calls[low]) > key)
        return low;
    bisect(low, high, slot_key(function, calls[low]) <= key);
    return low;
}

// The first call that the range crosses and that destroys the register; with register 0, any.
static Crossing find_crossing(const Interference *interference, const Range *range,
                              Register physical) {
    const Function *function = interference->function;
    vector_each (const CallGroup, group, &interference->calls) {
        if (physical && bits_has(&group->mask->preserved, physical))
            continue;
        uint32_t index = 0;
        vector_each (const Segment, segment, &range->segments) {
            index = first_call_after(function, group, index, slot_key(function, segment->start));
            if (index == group->slots.count)
                break;
            if (slot_before(function, group->slots.items[index], segment->end))
                return (Crossing){.call = group->slots.items[index], .mask = group->mask};
        }
    }
    return (Crossing){0};
}

// One search serves every physical register, unless the calls have several masks.
static inline Slot destroying_call(Interference *interference, Register reg, Register physical) {
    const Interval *interval = interval_of(interference->function, reg);
    vector_extend(&interference->crossings, interference->function->virtuals.count);
    Crossing *any = &interference->crossings.items[virtual_index(reg)];
    if (any->version != interval->version) {
        *any = find_crossing(interference, &interval->main, 0);
        any->version = interval->version;
    }
    return any->call && physical && bits_has(&any->mask->preserved, physical)
               ? find_crossing(interference, &interval->main, physical).call
               : any->call;
}

bool crosses_call(Interference *interference, Register reg) {
    return destroying_call(interference, reg, 0);
}

// The physical register that the copy would be needless in, if its source lives on; or 0.
static Register copied_into(Function *function, Register reg, const Instruction *copy) {
    const Operand *operands = copy->operands;
    if (copy->opcode != OP_COPY || copy->operand_count != 2 || !is_physical(operands[0].reg) ||
        !operand_reads(&operands[1]) || dies_at(function, reg, copy))
        return 0;
    return operands[1].subregister
               ? target_super_register(function->target, operands[0].reg, operands[1].subregister,
                                       class_number_of(function, reg))
               : operands[0].reg;
}

// The end of the code's own use of `physical` that the copy begins, if neither that nor the copy's
// source changes until then; or 0.
static Slot end_of_agreement(Interference *interference, Register physical,
                             const Instruction *copy) {
    const Function *function = interference->function;
    const Numbers *families = families_of(interference, physical);
    Slot start = slot_at(copy, SLOT_REGISTER);
    UnionCursor cursor = {.set = &interference->held[families->items[0]]};
    const HeldSegment *held = union_seek(function, &cursor, slot_key(function, start));
    if (families->count > 1 || !held || held->start != start || !is_physical(held->holder) ||
        slot_kind(held->end) != SLOT_REGISTER)
        return 0;
    const Instruction *last = slot_entry(function, held->end);
    for (const Instruction *at = copy; at != last;) {
        at = at->next;
        each_operand (operand, at)
            if (operand_writes(operand) &&
                (operand->reg == copy->operands[1].reg ||
                 (is_physical(operand->reg) && (at != last || operand->flags & IS_EARLY_CLOBBER) &&
                  share_family(interference, operand->reg, physical))))
                return 0;
    }
    return held->end;
}

void share_with_copies(Interference *interference, Register reg) {
    Register shared = 0;
    each_user (user, interference->function, reg) {
        Register physical = shared ? 0 : copied_into(interference->function, reg, user);
        if (physical && !destroying_call(interference, reg, physical) &&
            end_of_agreement(interference, physical, user))
            shared = physical;
    }
    vector_extend(&interference->shared, virtual_index(reg) + 1);
    interference->shared.items[virtual_index(reg)] = shared;
}

// Such a use lies within a block, and no def of the register within it, so it cuts one segment.
static const Range *range_between_copies(Interference *interference, Register reg,
                                         Register physical) {
    Function *function = interference->function;
    const Instructions *users = register_uses(function, reg);
    Range *trimmed = &interference->trimmed;
    uint32_t next = 0;
    trimmed->segments.count = 0;
    each_item (Segment, rest, &range_of(function, reg)->segments) {
        for (; next < users->count &&
               slot_before(function, slot_at(users->items[next], SLOT_REGISTER), rest.end);
             next++) {
            const Instruction *copy = users->items[next];
            Slot start = slot_at(copy, SLOT_REGISTER);
            Slot end = copied_into(function, reg, copy) == physical
                           ? end_of_agreement(interference, physical, copy)
                           : 0;
            if (end && slot_before(function, rest.start, start))
                vector_push(&trimmed->segments, (Segment){rest.start, start, rest.value});
            rest.start = end ? end : rest.start;
        }
        if (slot_before(function, rest.start, rest.end))
            vector_push(&trimmed->segments, rest);
    }
    return trimmed;
}

// Where the register needs `physical` to itself. It lasts until the next call.
static inline const Range *range_to_hold(Interference *interference, Register reg,
                                         Register physical) {
    return shared_register(interference, reg) == physical
               ? range_between_copies(interference, reg, physical)
               : range_of(interference->function, reg);
}

bool is_free_for(Interference *interference, Register reg, Register physical) {
    if (destroying_call(interference, reg, physical))
        return false;
    const Range *range = range_to_hold(interference, reg, physical);
    each_item (uint32_t, family, families_of(interference, physical))
        if (union_overlaps(interference->function, &interference->held[family], range))
            return false;
    return true;
}

// Walks the overlaps of a range and one family's segments.
typedef struct Overlaps {
    const Function *function;
    const Range *range;
    UnionCursor cursor;
    uint32_t segment, from;
} Overlaps;

static inline bool next_overlap(Overlaps *walk, Conflict *conflict) {
    const Function *function = walk->function;
    for (; walk->segment < walk->range->segments.count; walk->segment++) {
        const Segment *segment = &walk->range->segments.items[walk->segment];
        uint32_t start = slot_key(function, segment->start), end = slot_key(function, segment->end);
        if (walk->from >= end)
            continue;
        const HeldSegment *held = union_seek(function, &walk->cursor, MAXIMUM(start, walk->from));
        if (!held)
            return false;
        if (slot_key(function, held->start) >= end)
            continue;
        *conflict = (Conflict){
            held->holder, slot_key(function, held->start) > start ? held->start : segment->start,
            slot_key(function, held->end) < end ? held->end : segment->end};
        walk->from = slot_key(function, conflict->end);
        return true;
    }
    return false;
}

static Conflict call_conflict(Slot call) {
    return (Conflict){0, call, slot_with_kind(call, SLOT_DEAD)};
}

Obstruction find_holders(Interference *interference, Register reg, Register physical, uint32_t most,
                         Conflicts *conflicts) {
    const Range *range = range_to_hold(interference, reg, physical);
    conflicts->count = 0;
    Slot call = destroying_call(interference, reg, physical);
    if (call) {
        vector_push(conflicts, call_conflict(call));
        return BLOCKED;
    }
    each_item (uint32_t, family, families_of(interference, physical)) {
        Overlaps walk = {interference->function, range,
                         .cursor = {.set = &interference->held[family]}};
        for (Conflict conflict; next_overlap(&walk, &conflict);) {
            bool seen = false;
            vector_each (Conflict, earlier, conflicts)
                seen |= earlier->holder == conflict.holder;
            if (!seen)
                vector_push(conflicts, conflict);
            if (is_pinned(interference, conflict.holder) || conflicts->count > most)
                return BLOCKED;
        }
    }
    return conflicts->count ? HELD : FREE;
}

// Both the conflicts before `middle` and those from there on are in order.
static void merge_conflicts(Interference *interference, Conflicts *conflicts, uint32_t middle) {
    uint32_t right = conflicts->count - middle;
    if (!middle || !right)
        return;
    Conflicts *later = &interference->merging;
    vector_reserve(later, right);
    Conflict *items = conflicts->items, *to = items + conflicts->count;
    memcpy(later->items, items + middle, right * sizeof *items);
    while (right)
        *--to = middle && slot_before(interference->function, later->items[right - 1].start,
                                      items[middle - 1].start)
                    ? items[--middle]
                    : later->items[--right];
}

// The key up to which no conflict after the last is needed. While they are few, all are listed.
static uint32_t end_of_stretch(const Function *function, const Stretches *stretches,
                               const Conflicts *conflicts) {
    uint32_t end = slot_key(function, vector_last(conflicts).end), cut = 0;
    if (!stretches || conflicts->count < stretches->cuts.count / 2)
        return end;
    bisect(cut, stretches->cuts.count, stretches->cuts.items[cut] < end);
    return cut < stretches->cuts.count ? (uint32_t)stretches->cuts.items[cut] : end;
}

void find_conflicts_in(Interference *interference, const Range *range, Register physical,
                       const Stretches *stretches, Conflicts *conflicts) {
    const Function *function = interference->function;
    float least = stretches ? stretches->least_weight : 0;
    conflicts->count = 0;
    each_item (uint32_t, family, families_of(interference, physical)) {
        uint32_t middle = conflicts->count;
        Overlaps walk = {function, range, .cursor = {.set = &interference->held[family]}};
        for (Conflict conflict; next_overlap(&walk, &conflict);) {
            if (least > 0 && is_virtual(conflict.holder) &&
                virtual_of(function, conflict.holder)->placement.weight < least)
                continue;
            vector_push(conflicts, conflict);
            walk.from = end_of_stretch(function, stretches, conflicts);
        }
        merge_conflicts(interference, conflicts, middle);
    }
    add_call_conflicts(interference, range, physical, stretches, conflicts);
}

void find_all_conflicts(Interference *interference, const Range *range, Register physical,
                        Conflicts *conflicts) {
    find_conflicts_in(interference, range, physical, NULL, conflicts);
}

bool same_calls_destroy(const Interference *interference, Register physical, Register other) {
    vector_each (const CallGroup, group, &interference->calls)
        if (bits_has(&group->mask->preserved, physical) != bits_has(&group->mask->preserved, other))
            return false;
    return true;
}

void add_call_conflicts(Interference *interference, const Range *range, Register physical,
                        const Stretches *stretches, Conflicts *conflicts) {
    const Function *function = interference->function;
    vector_each (CallGroup, group, &interference->calls) {
        if (bits_has(&group->mask->preserved, physical))
            continue;
        const Slot *calls = group->slots.items;
        uint32_t middle = conflicts->count, index = 0;
        vector_each (const Segment, segment, &range->segments)
            for (index =
                     first_call_after(function, group, index, slot_key(function, segment->start));
                 index < group->slots.count && slot_before(function, calls[index], segment->end);) {
                vector_push(conflicts, call_conflict(calls[index]));
                index = first_call_after(function, group, index + 1,
                                         end_of_stretch(function, stretches, conflicts) - 1);
            }
        merge_conflicts(interference, conflicts, middle);
    }
}

bool is_untouched(Interference *interference, Register physical) {
    each_item (uint32_t, family, families_of(interference, physical))
        if (interference->held[family].count)
            return false;
    return true;
}

bool list_holders(Interference *interference, Register physical, uint32_t most, Numbers *holders) {
    const Function *function = interference->function;
    each_item (uint32_t, family, families_of(interference, physical)) {
        UnionCursor cursor = {.set = &interference->held[family]};
        for (const HeldSegment *held = union_seek(function, &cursor, 0); held;
             held = union_seek(function, &cursor, slot_key(function, held->end))) {
            if (!numbers_contain(holders, held->holder))
                vector_push(holders, held->holder);
            if (is_pinned(interference, held->holder) || holders->count > most)
                return false;
        }
    }
    return true;
}

void assign_register(Interference *interference, Register reg, Register physical) {
    Function *function = interference->function;
    each_item (uint32_t, family, families_of(interference, physical))
        union_add_range(function, &interference->held[family],
                        range_to_hold(interference, reg, physical), reg);
    edit_placement(function, reg)->assigned = physical;
}

void unassign_register(Interference *interference, Register reg) {
    Function *function = interference->function;
    Register physical = assigned_to(function, reg);
    each_item (uint32_t, family, families_of(interference, physical))
        union_remove_range(function, &interference->held[family],
                           range_to_hold(interference, reg, physical));
    edit_placement(function, reg)->assigned = 0;
}
