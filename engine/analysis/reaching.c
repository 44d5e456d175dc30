// The search goes back from the point, nearest block first, and each lane ends where it meets a
// def.
#include "engine/analysis/reaching.h"

#include "engine/base/heap.h"
#include "engine/ir/slots.h"

// Some lanes that are sought from `last` upward.
typedef struct Probe {
    const Instruction *last;
    uint32_t distance;
    Lanes lanes;
} Probe;

typedef struct ReachingSearch {
    Function *function;
    Operand place;
    bool follows_value;
    Reaches *found;
    Keys destroyed; // by mask: the lanes that a call does not preserve
} ReachingSearch;

static bool writes_place(const Instruction *instruction, const Operand *operand) {
    if (operand->kind != OPERAND_STACK)
        return register_in(operand) && operand_writes(operand);
    return is_phi(instruction) ? operand == instruction->operands : instruction->role == ROLE_SPILL;
}

const Operand *first_written(const Instruction *instruction) {
    each_operand (operand, instruction)
        if (writes_place(instruction, operand))
            return operand;
    return NULL;
}

// The units of `reg` that `other` has too.
static Lanes shared_units(const Function *function, Register reg, Register other) {
    const PhysicalRegister *physical = physical_of(function, reg);
    Lanes shared = 0;
    for (uint32_t index = 0; index < MINIMUM(physical->units.count, 64); index++)
        vector_each (const RegisterUnit, unit, &physical_of(function, other)->units)
            shared |= (Lanes)(unit->unit == physical->units.items[index].unit) << index;
    return shared;
}

Register register_of_units(const Function *function, Register reg, Lanes units) {
    for (Register other = 1; other < function->target->registers.count; other++)
        if (shared_units(function, reg, other) == units &&
            physical_of(function, other)->units.count == (uint32_t)__builtin_popcountll(units))
            return other;
    return 0;
}

// The lanes of the place that the operand names.
static Lanes lanes_named(const ReachingSearch *search, const Operand *operand) {
    Register reg = register_in(&search->place);
    if (is_physical(reg) && is_physical(register_in(operand)))
        return shared_units(search->function, reg, operand->reg);
    if (operand->kind != search->place.kind || operand->number != search->place.number)
        return 0;
    return reg ? operand_lanes(search->function, operand) : ALL_LANES;
}

// A mask lists whole registers. AArch64 clobbers the value in $q8, but keeps the unit that is $d8.
static void find_destroyed(ReachingSearch *search) {
    Register reg = register_in(&search->place);
    vector_each (const Mask, mask, &search->function->target->masks) {
        Lanes lanes = is_physical(reg) && !bits_has(&mask->preserved, reg) ? ALL_LANES : 0;
        if (lanes && !search->follows_value)
            bits_each (kept, &mask->preserved)
                lanes &= ~shared_units(search->function, reg, kept);
        vector_push(&search->destroyed, lanes);
    }
}

// A KILL moves nothing, and a write after the first may only say that the rest of a wider register
// lives on.
static bool keeps_value(const Function *function, const Instruction *at, const Operand *def) {
    const Operand *first = first_written(at);
    return is_physical(register_in(def)) &&
           (at->opcode == OP_KILL ||
            (def != first && is_physical(register_in(first)) && instruction_reads(at, def->reg) &&
             target_overlap(function->target, def->reg, first->reg)));
}

static void note(ReachingSearch *search, Probe *probe, ReachKind kind, Lanes lanes,
                 const Operand *def) {
    Reach reach = {.kind = kind,
                   .def = probe->last,
                   .key = entry_key(search->function, probe->last),
                   .distance = probe->distance,
                   .lanes = lanes & probe->lanes,
                   .written = search->follows_value ? def : NULL,
                   .partial = probe->lanes & ~lanes};
    if (reach.lanes)
        vector_push(search->found, reach);
    probe->lanes &= ~lanes;
}

// A def of a virtual register that reads nothing abandons the other lanes.
static void pass_instruction(ReachingSearch *search, Probe *probe) {
    const Instruction *at = probe->last;
    Register reg = register_in(&search->place);
    each_operand (operand, at)
        if (writes_place(at, operand) &&
            !(search->follows_value && keeps_value(search->function, at, operand)))
            note(search, probe, REACH_WRITE, lanes_named(search, operand), operand);
    each_operand (operand, at)
        if (operand->kind == OPERAND_MASK)
            note(search, probe, REACH_CLOBBER, search->destroyed.items[operand->number], NULL);
    if (is_virtual(reg) && instruction_writes(at, reg) && !instruction_reads(at, reg))
        probe->lanes = 0;
}

static void search_upward(ReachingSearch *search, Probe start) {
    const Function *function = search->function;
    OWNED VECTOR(Probe) probes = {0};
    OWNED Keys pending = {0};  // a heap of probes, the nearest on top
    OWNED Keys searched = {0}; // by block id: the lanes that have been sought from its end
    Lanes left_entry = is_physical(register_in(&search->place)) ? 0 : ALL_LANES;
    vector_extend(&searched, function->blocks.count);
    for (Probe probe = start;;) {
        for (; probe.lanes && probe.last->opcode != OP_NONE; probe.last = probe.last->previous) {
            pass_instruction(search, &probe);
            probe.distance += is_numbered(probe.last);
        }
        if (probe.lanes && probe.last == function->first) {
            note(search, (Probe[]){probe}, REACH_ENTRY, ~left_entry, NULL);
            left_entry |= probe.lanes;
        }
        for (uint32_t edge = 0; probe.lanes && edge < probe.last->block->predecessors.count;
             edge++) {
            const Block *from = probe.last->block->predecessors.items[edge];
            heap_push(&pending, (uint64_t)~probe.distance << 32 | probes.count);
            vector_push(&probes, (Probe){from->end->previous, probe.distance, probe.lanes});
        }
        if (!pending.count)
            return;
        probe = probes.items[(uint32_t)heap_pop(&pending)];
        probe.lanes &= ~searched.items[probe.last->block->id];
        searched.items[probe.last->block->id] |= probe.lanes;
    }
}

static int compare_reaches(const void *left_item, const void *right_item) {
    const Reach *left = left_item, *right = right_item;
    return left->distance != right->distance ? COMPARE(left->distance, right->distance)
           : left->key != right->key         ? COMPARE(left->key, right->key)
           : left->kind != right->kind       ? COMPARE(left->kind, right->kind)
                                             : COMPARE(left->written, right->written);
}

void find_reaching(Function *function, Operand place, const Instruction *last, bool follows_value,
                   Reaches *found) {
    ReachingSearch search = {function, place, follows_value, found, {0}};
    Lanes lanes = lanes_named(&search, &place);
    found->count = 0;
    find_destroyed(&search);
    if (last)
        search_upward(&search, (Probe){last, 1, lanes});
    else
        each_entry (entry, function)
            if (first_written(entry))
                pass_instruction(&search, &(Probe){entry, 0, lanes});
    vector_free(&search.destroyed);

    // Lanes that come from one def at one distance are listed together.
    vector_sort(found, compare_reaches);
    uint32_t kept = 0;
    vector_each (const Reach, reach, found)
        if (kept && !compare_reaches(&found->items[kept - 1], reach))
            found->items[kept - 1].lanes |= reach->lanes;
        else
            found->items[kept++] = *reach;
    found->count = kept;
}
