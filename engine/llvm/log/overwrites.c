// A value that is overwritten while it is live leaves code that looks sound. It shows only against
// the dump before, where a def reached a read that a new def now cuts it off from.
#include "engine/llvm/log/faults.h"

#include "engine/analysis/intervals.h"

// Overwritten virtual registers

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
    OWNED uint32_t *changes = memory_allocate(function->virtuals.count, sizeof *changes);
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
}

// Overwritten by the allocation itself

// A stretch of the code over which a unit has to keep a virtual register's value.
typedef struct UnitHolding {
    uint32_t unit, start, end; // the two are order keys
    Register reg;
    Register whole; // if not 0, only a def of all this register is sure to lose the value
} UnitHolding;

typedef VECTOR(UnitHolding) UnitHoldings;

static int compare_holdings(const void *left, const void *right) {
    const UnitHolding *one = left, *other = right;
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

// Even so, some lane of what a read names must have been kept since the register's last use.
static void add_read_subregisters(Replay *replay, UnitHoldings *holdings) {
    Function *function = replay->function;
    Register reg = 0;
    const Instructions *use_list = NULL;
    uint32_t next = 0; // the first use that is not before the reader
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
            vector_push(holdings,
                        (UnitHolding){unit->unit, slot_key(function, slot_at(since, SLOT_REGISTER)),
                                      slot_key(function, slot_at(reader, SLOT_REGISTER)), reg,
                                      change->to});
    }
}

static UnitHoldings list_holdings(Replay *replay) {
    Function *function = replay->function;
    OWNED Register *homes = find_homes(replay, NULL);
    UnitHoldings holdings = {0};
    each_virtual (reg, function) {
        if (!homes[virtual_index(reg)] || has_subregisters(function, reg))
            continue;
        const Range *range = &interval_of(function, reg)->main;
        vector_each (const Segment, segment, &range->segments)
            each_unit (unit, function, homes[virtual_index(reg)])
                vector_push(&holdings, (UnitHolding){unit->unit, slot_key(function, segment->start),
                                                     slot_key(function, segment->end), reg, 0});
    }
    add_read_subregisters(replay, &holdings);
    vector_sort(&holdings, compare_holdings);
    return holdings;
}

// The register that has the unit from before one key until after the other, or 0.
static Register holder_across(const UnitHoldings *holdings, Register def, uint32_t unit,
                              uint32_t from, uint32_t to) {
    UnitHolding wanted = {.unit = unit, .start = from};
    uint32_t low = 0;
    bisect(low, holdings->count, compare_holdings(&holdings->items[low], &wanted) < 0);
    const UnitHolding *last = low ? &holdings->items[low - 1] : NULL;
    return last && last->unit == unit && last->end > to && (!last->whole || last->whole == def)
               ? last->reg
               : 0;
}

static void find_overwritten_holder(Replay *replay, Fault *fault) {
    Function *function = replay->function;
    OWNED UnitHoldings holdings = list_holdings(replay);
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
                Register holder =
                    fault->line ? 0 : holder_across(&holdings, def->reg, unit->unit, from, to);
                if (holder)
                    report_fault(fault, function, fresh, "overwritten",
                                 "it overwrites {r}, where {r} is still live", def->reg, holder);
            }
        }
    }
}

void find_overwrite(Replay *replay, Fault *fault, Fault *doubt) {
    if (replay->by_index)
        find_overwritten_holder(replay, fault);
    else if (!replay->flow_changed)
        find_virtual_overwrite(replay, fault);
    if (replay->function->target->described && !is_rewriter(replay->place) &&
        !is_allocator(replay->place))
        find_physical_overwrite(replay, fault, doubt);
}
