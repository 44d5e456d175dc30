// The search that overwrites.c makes, for physical registers: by unit, and a block at a time.
#include "engine/llvm/log/faults.h"

#include <string.h>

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

typedef struct OverwriteSearch {
    Replay *replay;
    Function *function;
    Fault *fault, *doubt;
    Numbers unsure_writes; // by unit: the block's defs, before or after, with no sure partner
    Bits settled;          // units whose value comes from where it did before the pass
    Instructions new_defs; // by unit: a new def since then, or NULL
    Keys lost;             // the essences of the instructions that are gone, in order
} OverwriteSearch;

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

// Unless the new def is the only change to what writes the unit, and the reader is surely the one
// that it was, some other pairing may show the code to be right.
static void check_read(OverwriteSearch *search, Register reg, uint32_t unit,
                       const Instruction *reader, bool sure, const Block *successor) {
    const Instruction *new_def = search->new_defs.items[unit];
    Fault *fault = sure && search->unsure_writes.items[unit] == 1 ? search->fault : search->doubt;
    if (!new_def || !bits_has(&search->settled, unit) || fault->line)
        return;
    const char *verb = fault == search->fault ? "overwrites" : "may overwrite";
    if (reader)
        report_fault(fault, search->function, new_def, "overwritten",
                     "it {} {r}, whose earlier value `{}` is still to read", verb, reg, reader);
    else
        report_fault(fault, search->function, new_def, "overwritten",
                     "it {} {r}, whose earlier value is live into {}", verb, reg, successor);
}

static void count_writes(OverwriteSearch *search, Instruction *head) {
    each_member (member, head) {
        each_operand (def, member) {
            if (!operand_writes(def) || !followed_register(search->function, def))
                continue;
            each_unit (unit, search->function, def->reg) {
                // An instruction may name a unit twice, as a part and as the whole.
                search->unsure_writes.items[unit->unit] +=
                    search->new_defs.items[unit->unit] != head;
                search->new_defs.items[unit->unit] = head;
            }
        }
    }
}

static void clear_new_defs(OverwriteSearch *search) {
    search->new_defs.count = 0;
    vector_extend(&search->new_defs, search->function->target->units.count);
}

static void count_unsure_writes(OverwriteSearch *search, uint32_t block) {
    const Replay *replay = search->replay;
    const Version *old = &replay->old, *fresh = &replay->fresh;
    clear_new_defs(search);
    search->unsure_writes.count = 0;
    vector_extend(&search->unsure_writes, search->function->target->units.count);
    for (uint32_t place = fresh->first_in.items[block]; place < fresh->end_in.items[block]; place++)
        if (!has_sure_partner(replay, place))
            count_writes(search, fresh->heads.items[place]);
    for (uint32_t place = old->first_in.items[block]; place < old->end_in.items[block]; place++)
        if (old->partners.items[place] == NO_PARTNER ||
            !has_sure_partner(replay, old->partners.items[place]))
            count_writes(search, old->heads.items[place]);
}

static void unsettle(OverwriteSearch *search, Instruction *head, const Instruction *unless) {
    each_member (member, head)
        each_operand (operand, member)
            if (operand_writes(operand) && followed_register(search->function, operand))
                each_unit (unit, search->function, operand->reg)
                    if (!touches_unit(search->function, unless, unit->unit, true))
                        bits_remove(&search->settled, unit->unit);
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
static void check_instruction(OverwriteSearch *search, uint32_t place) {
    const Function *function = search->function;
    Instruction *fresh = search->replay->fresh.heads.items[place];
    const Instruction *kept = kept_as(search->replay, place);
    bool sure = has_sure_partner(search->replay, place);
    each_operand (operand, fresh)
        if (followed_register(function, operand) && operand_reads(operand))
            each_unit (unit, function, operand->reg)
                if (touches_unit(function, kept, unit->unit, false))
                    check_read(search, operand->reg, unit->unit, fresh, sure, NULL);
    const Mask *mask = instruction_mask(function, fresh);
    if (mask)
        keep_preserved(function, mask, &search->settled);
    bool is_empty = kept && fresh->opcode == OP_IMPLICIT_DEF; // it leaves no value to lose
    bool restores = !kept && fresh->memory && strstr(fresh->memory, "stack.");
    each_operand (def, fresh) {
        if (!operand_writes(def) || !followed_register(function, def))
            continue;
        each_unit (unit, function, def->reg) {
            if (!is_empty && touches_unit(function, kept, unit->unit, true)) {
                bits_add(&search->settled, unit->unit);
                search->new_defs.items[unit->unit] = NULL;
            } else if (is_empty || restores || is_nominal(function, fresh, def) ||
                       widens(function, kept, def) ||
                       touches_unit(function, fresh, unit->unit, false)) {
                bits_remove(&search->settled, unit->unit);
            } else {
                search->new_defs.items[unit->unit] = fresh;
            }
        }
    }
}

// The units that are live into the block both before the pass and after it.
static void lasting_live_ins(const OverwriteSearch *search, const Block *fresh, Bits *units) {
    OWNED Bits before = {0};
    vector_each (const LiveIn, live_in, &search->replay->blocks.items[fresh->id]->live_ins)
        add_units_of(search->function, live_in->reg, &before);
    bits_clear(units);
    vector_each (const LiveIn, live_in, &fresh->live_ins)
        each_unit (unit, search->function, live_in->reg)
            if (bits_has(&before, unit->unit))
                bits_add(units, unit->unit);
}

static void check_exits(OverwriteSearch *search, const Block *fresh) {
    OWNED Bits live = {0};
    vector_each (const Edge, edge, &fresh->successors) {
        lasting_live_ins(search, edge->block, &live);
        vector_each (const LiveIn, live_in, &edge->block->live_ins)
            each_unit (unit, search->function, live_in->reg)
                if (bits_has(&live, unit->unit) && !edge->block->landing_pad)
                    check_read(search, live_in->reg, unit->unit, NULL, true, edge->block);
    }
}

// Merging tails and hoisting put one instruction in the place of several that are alike.
static bool has_moved(const OverwriteSearch *search, uint32_t place) {
    const Version *fresh = &search->replay->fresh;
    uint64_t key = instruction_key(fresh->heads.items[place], LIKE_IN_ESSENCE);
    uint32_t index = keys_below(&search->lost, key);
    return fresh->distant.items[place] != NO_PARTNER ||
           (index < search->lost.count && search->lost.items[index] == key &&
            !is_unchanged(search->replay, place));
}

static void check_block(OverwriteSearch *search, const Block *fresh) {
    const Replay *replay = search->replay;
    uint32_t id = replay->blocks.items[fresh->id]->id, old = replay->old.first_in.items[id];
    lasting_live_ins(search, fresh, &search->settled);
    count_unsure_writes(search, id);
    clear_new_defs(search);
    for (uint32_t place = replay->fresh.first_in.items[id]; place < replay->fresh.end_in.items[id];
         place++) {
        Instruction *head = replay->fresh.heads.items[place], *kept = kept_as(replay, place);
        for (; kept && old <= replay->fresh.partners.items[place]; old++)
            unsettle(search, replay->old.heads.items[old],
                     replay->old.heads.items[old] == kept ? head : NULL);
        if (head->next->bundled || has_moved(search, place))
            unsettle(search, head, NULL);
        else if (!head->debug)
            check_instruction(search, place);
    }
    for (; old < replay->old.end_in.items[id]; old++)
        unsettle(search, replay->old.heads.items[old], NULL);
    if (!replay->flow_changed)
        check_exits(search, fresh);
}

void find_physical_overwrite(Replay *replay, Fault *fault, Fault *doubt) {
    OverwriteSearch search = {
        .replay = replay, .function = replay->function, .fault = fault, .doubt = doubt};
    vector_each (Instruction *, head, &replay->old.heads)
        if (bits_has(&replay->lost, (*head)->id))
            vector_push(&search.lost, instruction_key(*head, LIKE_IN_ESSENCE));
    keys_sort(&search.lost);
    each_block (fresh, replay->dump.code)
        check_block(&search, fresh);
    vector_free(&search.lost, &search.unsure_writes, &search.settled, &search.new_defs);
}
