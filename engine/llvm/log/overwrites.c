// A value that is overwritten while it is live leaves code that looks sound. It shows only against
// the dump before, where a def reached a read that a new def now cuts it off from.
#include "engine/llvm/log/faults.h"

#include "engine/analysis/intervals.h"

#include <string.h>

// Overwritten virtual registers

static bool is_unchanged(const Replay *replay, uint32_t place) {
    const Instruction *kept = kept_as(replay, place);
    return kept && are_alike(kept, replay->fresh.heads.items[place], LIKE_IN_ESSENCE);
}

static void count_uses(Instruction *head, uint32_t *counts) {
    each_member (member, head)
        each_operand (operand, member)
            if (is_virtual(register_in(operand)) && !member->debug)
                counts[virtual_index(operand->reg)]++;
}

// Where the function, as it was, goes on after this place of the dump.
static Slot slot_after(const Replay *replay, uint32_t place) {
    const Block *block = replay->blocks.items[replay->fresh.heads.items[place]->block->id];
    while (++place < replay->fresh.end_in.items[block->id])
        if (kept_as(replay, place) && !kept_as(replay, place)->debug)
            return slot_at(kept_as(replay, place), SLOT_BLOCK);
    return block_end(block);
}

// The new def must be the only change that names the register.
static void find_virtual_overwrite(Replay *replay, Fault *fault) {
    Function *function = replay->function;
    uint32_t *changes = memory_allocate(function->virtuals.count, sizeof *changes);
    vector_each (Instruction *, head, &replay->old.heads)
        if (bits_has(&replay->leaving, (*head)->id))
            count_uses(*head, changes);
    OWNED Numbers changed = {0};
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        if (is_unchanged(replay, place))
            continue;
        vector_push(&changed, place);
        count_uses(replay->fresh.heads.items[place], changes);
        if (kept_as(replay, place))
            count_uses(kept_as(replay, place), changes);
    }
    vector_each (const uint32_t, place, &changed) {
        const Instruction *fresh = replay->fresh.heads.items[*place];
        each_operand (def, fresh) {
            if (fault->line || !operand_writes(def) || !is_virtual(def->reg) || def->subregister ||
                changes[virtual_index(def->reg)] != 1)
                continue;
            const Range *range = &interval_of(function, def->reg)->main;
            if (range_value_before(function, range, slot_after(replay, *place)) != NO_VALUE)
                report_fault(fault, function, fresh, "overwritten",
                             "it overwrites {r}, whose earlier value is still to be read",
                             def->reg);
        }
    }
    free(changes);
}

// Overwritten physical registers, a block at a time

// Whether the instruction is beyond doubt the one that it is paired with: it is as it was, or it
// is a move between the registers of what was a copy.
static bool has_sure_partner(const Replay *replay, uint32_t place) {
    const Instruction *kept = kept_as(replay, place), *fresh = replay->fresh.heads.items[place];
    if (!kept || kept->opcode != OP_COPY || is_unchanged(replay, place))
        return is_unchanged(replay, place);
    bool writes = false, reads = false;
    each_operand (operand, fresh) {
        writes |= operand_writes(operand) && operand->reg == kept->operands[0].reg;
        reads |= operand_reads(operand) && operand->reg == kept->operands[1].reg;
    }
    return writes && reads;
}

typedef struct Watch {
    Replay *replay;
    Function *function;
    Fault *fault, *doubt;
    Numbers unsure_writes;  // by unit: the block's defs, before or after, with no sure partner
    Bits settled;           // units whose value comes from where it did before the pass
    Instructions intruders; // by unit: a new def since then, or NULL
    Keys lost;              // the essences of the instructions that are gone, in order
} Watch;

static bool touches_unit(const Function *function, const Instruction *instruction, uint32_t wanted,
                         bool writes) {
    for (uint32_t index = 0; instruction && index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (followed_register(function, operand) &&
            (writes ? operand_writes(operand) : operand_reads(operand)))
            each_unit (unit, function, operand->reg)
                if (unit->unit == wanted)
                    return true;
    }
    return false;
}

// Unless the intruder is the only change to what writes the unit, and the reader is surely the one
// that it was, some other pairing may show the code to be right.
static void watch_read(Watch *watch, Register reg, uint32_t unit, const Instruction *reader,
                       bool sure, const Block *successor) {
    const Instruction *intruder = watch->intruders.items[unit];
    Fault *fault = sure && watch->unsure_writes.items[unit] == 1 ? watch->fault : watch->doubt;
    if (!intruder || !bits_has(&watch->settled, unit) || fault->line)
        return;
    const char *verb = fault == watch->fault ? "overwrites" : "may overwrite";
    if (reader)
        report_fault(fault, watch->function, intruder, "overwritten",
                     "it {} {r}, whose earlier value `{}` is still to read", verb, reg, reader);
    else
        report_fault(fault, watch->function, intruder, "overwritten",
                     "it {} {r}, whose earlier value is live into {}", verb, reg, successor);
}

static void count_writes(Watch *watch, Instruction *head) {
    each_member (member, head) {
        each_operand (def, member) {
            if (!operand_writes(def) || !followed_register(watch->function, def))
                continue;
            each_unit (unit, watch->function, def->reg) {
                // An instruction may name a unit twice, as a part and as the whole.
                watch->unsure_writes.items[unit->unit] +=
                    watch->intruders.items[unit->unit] != head;
                watch->intruders.items[unit->unit] = head;
            }
        }
    }
}

static void clear_intruders(Watch *watch) {
    watch->intruders.count = 0;
    vector_extend(&watch->intruders, watch->function->target->units.count);
}

static void count_unsure_writes(Watch *watch, uint32_t block) {
    const Replay *replay = watch->replay;
    const Version *old = &replay->old, *fresh = &replay->fresh;
    clear_intruders(watch);
    watch->unsure_writes.count = 0;
    vector_extend(&watch->unsure_writes, watch->function->target->units.count);
    for (uint32_t place = fresh->first_in.items[block]; place < fresh->end_in.items[block]; place++)
        if (!has_sure_partner(replay, place))
            count_writes(watch, fresh->heads.items[place]);
    for (uint32_t place = old->first_in.items[block]; place < old->end_in.items[block]; place++)
        if (old->partners.items[place] == NO_PARTNER ||
            !has_sure_partner(replay, old->partners.items[place]))
            count_writes(watch, old->heads.items[place]);
}

static void unsettle(Watch *watch, Instruction *head, const Instruction *unless) {
    each_member (member, head)
        each_operand (operand, member)
            if (operand_writes(operand) && followed_register(watch->function, operand))
                each_unit (unit, watch->function, operand->reg)
                    if (!touches_unit(watch->function, unless, unit->unit, true))
                        bits_remove(&watch->settled, unit->unit);
}

static bool is_nominal(const Function *function, const Instruction *instruction,
                       const Operand *def) {
    return def->flags & IS_IMPLICIT && has_flag(function, instruction, OPCODE_NOMINAL_DEFS);
}

// The move that a copy becomes may write more than the copy did, where the rest is of no use.
static bool widens(const Function *function, const Instruction *kept, const Operand *def) {
    return kept && kept->opcode == OP_COPY && is_physical(kept->operands[0].reg) &&
           target_overlap(function->target, kept->operands[0].reg, def->reg);
}

// One that reads what it writes, or loads it from the stack, may well be putting the value back.
static void watch_instruction(Watch *watch, uint32_t place) {
    const Function *function = watch->function;
    Instruction *fresh = watch->replay->fresh.heads.items[place];
    const Instruction *kept = kept_as(watch->replay, place);
    bool sure = has_sure_partner(watch->replay, place);
    each_operand (operand, fresh)
        if (followed_register(function, operand) && operand_reads(operand))
            each_unit (unit, function, operand->reg)
                if (touches_unit(function, kept, unit->unit, false))
                    watch_read(watch, operand->reg, unit->unit, fresh, sure, NULL);
    const Mask *mask = instruction_mask(function, fresh);
    if (mask)
        keep_preserved(function, mask, &watch->settled);
    bool is_empty = kept && fresh->opcode == OP_IMPLICIT_DEF; // it leaves no value to lose
    bool restores = !kept && fresh->memory && strstr(fresh->memory, "stack.");
    each_operand (def, fresh) {
        if (!operand_writes(def) || !followed_register(function, def))
            continue;
        each_unit (unit, function, def->reg) {
            if (!is_empty && touches_unit(function, kept, unit->unit, true)) {
                bits_add(&watch->settled, unit->unit);
                watch->intruders.items[unit->unit] = NULL;
            } else if (is_empty || restores || is_nominal(function, fresh, def) ||
                       widens(function, kept, def) ||
                       touches_unit(function, fresh, unit->unit, false)) {
                bits_remove(&watch->settled, unit->unit);
            } else {
                watch->intruders.items[unit->unit] = fresh;
            }
        }
    }
}

// The units that are live into the block both before the pass and after it.
static void lasting_live_ins(const Watch *watch, const Block *fresh, Bits *units) {
    OWNED Bits before = {0};
    vector_each (const LiveIn, live_in, &watch->replay->blocks.items[fresh->id]->live_ins)
        add_units_of(watch->function, live_in->reg, &before);
    bits_clear(units);
    vector_each (const LiveIn, live_in, &fresh->live_ins)
        each_unit (unit, watch->function, live_in->reg)
            if (bits_has(&before, unit->unit))
                bits_add(units, unit->unit);
}

static void watch_exits(Watch *watch, const Block *fresh) {
    OWNED Bits live = {0};
    vector_each (const Edge, edge, &fresh->successors) {
        lasting_live_ins(watch, edge->block, &live);
        vector_each (const LiveIn, live_in, &edge->block->live_ins)
            each_unit (unit, watch->function, live_in->reg)
                if (bits_has(&live, unit->unit) && !edge->block->landing_pad)
                    watch_read(watch, live_in->reg, unit->unit, NULL, true, edge->block);
    }
}

// Merging tails and hoisting put one instruction in the place of several that are alike.
static bool has_moved(const Watch *watch, uint32_t place) {
    const Version *fresh = &watch->replay->fresh;
    uint64_t key = instruction_key(fresh->heads.items[place], LIKE_IN_ESSENCE);
    uint32_t index = keys_below(&watch->lost, key);
    return fresh->distant.items[place] != NO_PARTNER ||
           (index < watch->lost.count && watch->lost.items[index] == key &&
            !is_unchanged(watch->replay, place));
}

static void watch_block(Watch *watch, const Block *fresh) {
    const Replay *replay = watch->replay;
    uint32_t id = replay->blocks.items[fresh->id]->id, old = replay->old.first_in.items[id];
    lasting_live_ins(watch, fresh, &watch->settled);
    count_unsure_writes(watch, id);
    clear_intruders(watch);
    for (uint32_t place = replay->fresh.first_in.items[id]; place < replay->fresh.end_in.items[id];
         place++) {
        Instruction *head = replay->fresh.heads.items[place], *kept = kept_as(replay, place);
        for (; kept && old <= replay->fresh.partners.items[place]; old++)
            unsettle(watch, replay->old.heads.items[old],
                     replay->old.heads.items[old] == kept ? head : NULL);
        if (head->next->bundled || has_moved(watch, place))
            unsettle(watch, head, NULL);
        else if (!head->debug)
            watch_instruction(watch, place);
    }
    for (; old < replay->old.end_in.items[id]; old++)
        unsettle(watch, replay->old.heads.items[old], NULL);
    if (!replay->flow_changed)
        watch_exits(watch, fresh);
}

// Overwritten by the allocation itself

// A stretch of the code over which a unit has to keep a virtual register's value.
typedef struct Tenancy {
    uint32_t unit, start, end; // the two are order keys
    Register reg;
    Register whole; // if not 0, only a def of all this register is sure to lose the value
} Tenancy;

typedef VECTOR(Tenancy) Tenancies;

static int compare_tenancies(const void *left, const void *right) {
    const Tenancy *one = left, *other = right;
    return one->unit != other->unit ? COMPARE(one->unit, other->unit)
                                    : COMPARE(one->start, other->start);
}

// LLVM may give the lanes that are dead to another register.
static bool has_subregisters(Function *function, Register reg) {
    const Instructions *use_list = register_uses(function, reg);
    vector_each (Instruction *, user, use_list)
        each_operand (operand, *user)
            if (register_in(operand) == reg && operand->subregister)
                return true;
    return false;
}

// Even so, some lane of what a read names must have been kept since the register's last mention.
static void add_read_subregisters(Replay *replay, Tenancies *tenancies) {
    Function *function = replay->function;
    Register reg = 0;
    const Instructions *use_list = NULL;
    uint32_t next = 0; // the first mention that is not before the reader
    vector_each (const Substitution, change, &replay->substitutions) {
        if (change->from != reg) {
            reg = change->from;
            use_list = has_subregisters(function, reg) ? register_uses(function, reg) : NULL;
            next = 0;
        }
        const Instruction *reader = kept_as(replay, change->place), *since = reader->block->label;
        const Operand *read = &replay->fresh.heads.items[change->place]->operands[change->operand];
        if (!use_list || !is_physical(change->to) || !operand_reads(read))
            continue;
        while (next < use_list->count && use_list->items[next] != reader)
            next++;
        if (next && use_list->items[next - 1]->block == reader->block)
            since = use_list->items[next - 1];
        if (next == use_list->count || since->debug)
            continue;
        each_unit (unit, function, change->to)
            vector_push(tenancies,
                        (Tenancy){unit->unit, slot_key(function, slot_at(since, SLOT_REGISTER)),
                                  slot_key(function, slot_at(reader, SLOT_REGISTER)), reg,
                                  change->to});
    }
}

static Tenancies list_tenancies(Replay *replay) {
    Function *function = replay->function;
    Register *homes = find_homes(replay, NULL);
    Tenancies tenancies = {0};
    each_virtual (reg, function) {
        if (!homes[virtual_index(reg)] || has_subregisters(function, reg))
            continue;
        const Range *range = &interval_of(function, reg)->main;
        vector_each (const Segment, segment, &range->segments)
            each_unit (unit, function, homes[virtual_index(reg)])
                vector_push(&tenancies, (Tenancy){unit->unit, slot_key(function, segment->start),
                                                  slot_key(function, segment->end), reg, 0});
    }
    add_read_subregisters(replay, &tenancies);
    vector_sort(&tenancies, compare_tenancies);
    free(homes);
    return tenancies;
}

// The register that has the unit from before one key until after the other, or 0.
static Register tenant_across(const Tenancies *tenancies, Register def, uint32_t unit,
                              uint32_t from, uint32_t to) {
    uint32_t low = 0, high = tenancies->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (compare_tenancies(&tenancies->items[middle], &(Tenancy){.unit = unit, .start = from}) <
            0)
            low = middle + 1;
        else
            high = middle;
    }
    const Tenancy *last = low ? &tenancies->items[low - 1] : NULL;
    return last && last->unit == unit && last->end > to && (!last->whole || last->whole == def)
               ? last->reg
               : 0;
}

static void find_evicted_tenant(Replay *replay, Fault *fault) {
    Function *function = replay->function;
    Tenancies tenancies = list_tenancies(replay);
    bool had_bundles = false;
    vector_each (Instruction *, head, &replay->old.heads)
        had_bundles |= (*head)->next->bundled;
    for (uint32_t place = 0; place < replay->fresh.heads.count && !fault->line; place++) {
        const Instruction *fresh = replay->fresh.heads.items[place], *kept = kept_as(replay, place);
        // What is left of bundled copies takes new slot indexes.
        if (fresh->debug || fresh->next->bundled || fresh->opcode == OP_KILL ||
            (!kept && had_bundles))
            continue;
        uint32_t from =
            slot_key(function, kept ? slot_at(kept, SLOT_BLOCK) : slot_after(replay, place));
        uint32_t to = kept ? slot_key(function, slot_at(kept, SLOT_DEAD)) : from - 1;
        each_operand (def, fresh) {
            if (!operand_writes(def) || !is_physical(def->reg) || def->flags & IS_IMPLICIT)
                continue;
            each_unit (unit, function, def->reg) {
                Register tenant =
                    fault->line ? 0 : tenant_across(&tenancies, def->reg, unit->unit, from, to);
                if (tenant)
                    report_fault(fault, function, fresh, "overwritten",
                                 "it overwrites {r}, where {r} is still live", def->reg, tenant);
            }
        }
    }
    vector_free(&tenancies);
}

void find_overwrite(Replay *replay, Fault *fault, Fault *doubt) {
    if (replay->by_index)
        find_evicted_tenant(replay, fault);
    else if (!replay->flow_changed)
        find_virtual_overwrite(replay, fault);
    if (!replay->function->target->described || is_rewriter(replay->place) ||
        is_allocator(replay->place))
        return;
    Watch watch = {.replay = replay, .function = replay->function, .fault = fault, .doubt = doubt};
    vector_each (Instruction *, head, &replay->old.heads)
        if (bits_has(&replay->lost, (*head)->id))
            vector_push(&watch.lost, instruction_key(*head, LIKE_IN_ESSENCE));
    keys_sort(&watch.lost);
    each_block (fresh, replay->dump.code)
        watch_block(&watch, fresh);
    vector_free(&watch.lost);
    vector_free(&watch.unsure_writes);
    vector_free(&watch.settled);
    vector_free(&watch.intruders);
}
