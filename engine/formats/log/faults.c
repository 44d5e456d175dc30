#include "engine/formats/log/faults.h"

#include "engine/analysis/intervals.h"

#include <string.h>

#define report(fault, function, at, kind, ...)                                                     \
    ((fault)->line = (at)->line, (fault)->rule = (kind),                                           \
     describe(&(fault)->cause, function, __VA_ARGS__))

#define each_unit(unit, function, reg)                                                             \
    vector_each (const RegisterUnit, unit, &physical_of(function, reg)->units)

void find_second_def(const Replay *replay, Fault *fault) {
    Function *function = replay->function;
    const Instruction **defs = memory_allocate(function->virtuals.count, sizeof(void *));
    each_entry (entry, function) {
        each_operand (operand, entry) {
            if (fault->line || !operand_writes(operand) || !is_virtual(operand->reg) ||
                entry->opcode == OP_BUNDLE)
                continue;
            const Instruction **first = &defs[virtual_index(operand->reg)];
            if (*first && *first != entry)
                report(fault, function, entry, "verifier",
                       "the code is in SSA form, but `{}` defines {r} too", *first, operand->reg);
            *first = entry;
        }
    }
    free((void *)defs);
}

// Physical registers that hold nothing

static Register followed(const Function *function, const Operand *operand) {
    Register reg = register_in(operand);
    return is_physical(reg) && physical_of(function, reg)->known && !is_reserved(function, reg) &&
                   !physical_of(function, reg)->constant
               ? reg
               : 0;
}

static void add_units(const Function *function, Register reg, Bits *units) {
    each_unit(unit, function, reg) bits_add(units, unit->unit);
}

static bool has_any_unit(const Function *function, Register reg, const Bits *units) {
    each_unit(unit, function, reg) if (bits_has(units, unit->unit)) return true;
    return false;
}

static void keep_preserved(const Function *function, const Mask *mask, Bits *units) {
    Bits preserved = {0};
    bits_each (reg, &mask->preserved)
        add_units(function, reg, &preserved);
    bits_each (unit, units)
        if (!bits_has(&preserved, unit))
            bits_remove(units, unit);
    vector_free(&preserved);
}

static void apply_defs(const Function *function, const Instruction *instruction, Bits *holding) {
    const Mask *mask = instruction_mask(function, instruction);
    if (mask && mask->known)
        keep_preserved(function, mask, holding);
    each_operand (operand, instruction)
        if (operand_writes(operand) && is_physical(operand->reg))
            add_units(function, operand->reg, holding);
}

void find_undefined_physical(Function *function, Bits *given, bool learn, Fault *fault) {
    bits_each (reg, &function->target->frame_pointer)
        add_units(function, reg, given);
    Bits holding = {0};
    each_block (block, function) {
        bits_clear(&holding);
        vector_each (const LiveIn, live_in, &block->live_ins)
            add_units(function, live_in->reg, &holding);
        each_instruction (instruction, block) {
            each_operand (operand, instruction) {
                Register reg = instruction->debug ? 0 : followed(function, operand);
                if (!reg || fault->line || !operand_reads(operand) ||
                    has_any_unit(function, reg, &holding) || has_any_unit(function, reg, given))
                    continue;
                if (learn)
                    add_units(function, reg, given);
                else
                    report(fault, function, instruction, "verifier",
                           "{r} is read here, but it is not live into the block, and nothing since "
                           "the block's start or the last call defines it",
                           reg);
            }
            apply_defs(function, instruction, &holding);
        }
    }
    vector_free(&holding);
}

// Overwritten virtual registers

static bool is_unchanged(const Replay *replay, uint32_t place) {
    const Instruction *kept = kept_as(replay, place);
    return kept && are_alike(kept, replay->fresh.heads.items[place], LIKE_IN_ESSENCE);
}

static void count_mentions(Instruction *head, uint32_t *counts) {
    each_member(member, head)
        each_operand (operand, member) if (is_virtual(register_in(operand)) && !member->debug)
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
            count_mentions(*head, changes);
    Numbers changed = {0};
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        if (is_unchanged(replay, place))
            continue;
        vector_push(&changed, place);
        count_mentions(replay->fresh.heads.items[place], changes);
        if (kept_as(replay, place))
            count_mentions(kept_as(replay, place), changes);
    }
    vector_each (const uint32_t, place, &changed) {
        const Instruction *fresh = replay->fresh.heads.items[*place];
        each_operand (def, fresh) {
            if (fault->line || !operand_writes(def) || !is_virtual(def->reg) || def->part ||
                changes[virtual_index(def->reg)] != 1)
                continue;
            const Range *range = &interval_of(function, def->reg)->main;
            if (range_value_before(function, range, slot_after(replay, *place)) != NO_VALUE)
                report(fault, function, fresh, "overwritten",
                       "it overwrites {r}, whose earlier value is still to be read", def->reg);
        }
    }
    vector_free(&changed);
    free(changes);
}

// Overwritten physical registers, a block at a time

typedef struct Watch {
    Replay *replay;
    Function *function;
    Fault *fault;
    Bits settled;           // units whose value comes from where it did before the pass
    Instructions intruders; // by unit: a new def since then, or NULL
} Watch;

static bool touches_unit(const Function *function, const Instruction *instruction, uint32_t wanted,
                         bool writes) {
    for (uint32_t index = 0; instruction && index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (followed(function, operand) &&
            (writes ? operand_writes(operand) : operand_reads(operand)))
            each_unit(unit, function, operand->reg) if (unit->unit == wanted) return true;
    }
    return false;
}

static void watch_read(Watch *watch, Register reg, uint32_t unit, const Instruction *reader,
                       const Block *successor) {
    const Instruction *intruder = watch->intruders.items[unit];
    if (!intruder || !bits_has(&watch->settled, unit) || watch->fault->line)
        return;
    if (reader)
        report(watch->fault, watch->function, intruder, "overwritten",
               "it overwrites {r}, whose earlier value `{}` is still to read", reg, reader);
    else
        report(watch->fault, watch->function, intruder, "overwritten",
               "it overwrites {r}, whose earlier value is live into {}", reg, successor);
}

static void unsettle(Watch *watch, Instruction *head, const Instruction *unless) {
    each_member(member, head) each_operand (operand, member) if (operand_writes(operand) &&
                                                                 followed(watch->function, operand))
        each_unit(unit, watch->function,
                  operand->reg) if (!touches_unit(watch->function, unless, unit->unit, true))
            bits_remove(&watch->settled, unit->unit);
}

// `kept` is the same instruction before the pass, or NULL. One that reads what it writes, or loads
// it from the stack, may well be putting the value back.
static void watch_instruction(Watch *watch, Instruction *fresh, const Instruction *kept) {
    const Function *function = watch->function;
    each_operand (operand, fresh)
        if (followed(function, operand) && operand_reads(operand))
            each_unit(unit, function,
                      operand->reg) if (touches_unit(function, kept, unit->unit, false))
                watch_read(watch, operand->reg, unit->unit, fresh, NULL);
    const Mask *mask = instruction_mask(function, fresh);
    if (mask)
        keep_preserved(function, mask, &watch->settled);
    bool restores = !kept && fresh->memory && strstr(fresh->memory, "stack.");
    each_operand (def, fresh) {
        if (!operand_writes(def) || !followed(function, def))
            continue;
        each_unit(unit, function, def->reg) {
            if (touches_unit(function, kept, unit->unit, true)) {
                bits_add(&watch->settled, unit->unit);
                watch->intruders.items[unit->unit] = NULL;
            } else if (restores || touches_unit(function, fresh, unit->unit, false)) {
                bits_remove(&watch->settled, unit->unit);
            } else {
                watch->intruders.items[unit->unit] = fresh;
            }
        }
    }
}

// The units that are live into the block both before the pass and after it.
static void lasting_live_ins(const Watch *watch, const Block *fresh, Bits *units) {
    Bits before = {0};
    vector_each (const LiveIn, live_in, &watch->replay->blocks.items[fresh->id]->live_ins)
        add_units(watch->function, live_in->reg, &before);
    bits_clear(units);
    vector_each (const LiveIn, live_in, &fresh->live_ins)
        each_unit(unit, watch->function, live_in->reg) if (bits_has(&before, unit->unit))
            bits_add(units, unit->unit);
    vector_free(&before);
}

static void watch_exits(Watch *watch, const Block *fresh) {
    Bits live = {0};
    vector_each (const Edge, edge, &fresh->successors) {
        lasting_live_ins(watch, edge->block, &live);
        vector_each (const LiveIn, live_in, &edge->block->live_ins)
            each_unit(unit, watch->function,
                      live_in->reg) if (bits_has(&live, unit->unit) && !edge->block->landing_pad)
                watch_read(watch, live_in->reg, unit->unit, NULL, edge->block);
    }
    vector_free(&live);
}

static void watch_block(Watch *watch, const Block *fresh) {
    const Replay *replay = watch->replay;
    uint32_t id = replay->blocks.items[fresh->id]->id, old = replay->old.first_in.items[id];
    lasting_live_ins(watch, fresh, &watch->settled);
    watch->intruders.count = 0;
    vector_extend(&watch->intruders, watch->function->target->units.count);
    for (uint32_t place = replay->fresh.first_in.items[id]; place < replay->fresh.end_in.items[id];
         place++) {
        Instruction *head = replay->fresh.heads.items[place], *kept = kept_as(replay, place);
        for (; kept && old <= replay->fresh.partners.items[place]; old++)
            unsettle(watch, replay->old.heads.items[old],
                     replay->old.heads.items[old] == kept ? head : NULL);
        if (head->next->bundled || replay->fresh.distant.items[place] != NO_PARTNER)
            unsettle(watch, head, NULL);
        else if (!head->debug)
            watch_instruction(watch, head, kept);
    }
    for (; old < replay->old.end_in.items[id]; old++)
        unsettle(watch, replay->old.heads.items[old], NULL);
    if (!replay->flow_changed)
        watch_exits(watch, fresh);
}

void find_overwrite(Replay *replay, Fault *fault) {
    if (!replay->dump.tracks_liveness || !replay->follows_on)
        return;
    if (!replay->flow_changed)
        find_virtual_overwrite(replay, fault);
    if (!replay->function->target->described)
        return;
    Watch watch = {.replay = replay, .function = replay->function, .fault = fault};
    each_block (fresh, replay->dump.code)
        watch_block(&watch, fresh);
    vector_free(&watch.settled);
    vector_free(&watch.intruders);
}
