// The spiller computes a value again only if it is its register's only one. A register with several
// may still hold a constant for a while, as a sum does before its first term. A reload that only
// such a def can reach repeats the def instead, which may leave the store needless.
//
// So does a reload of an address such as `base + 24`, if the base is in a register there anyway.
#include "engine/alloc/slot_uses.h"

#include "engine/alloc/code/rematerialise.h"
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// The checker looks for a repeat with sources among the instructions of its block, and then beyond.
// Its patience is limited, so a function gets only as many as it can be expected to find.
enum { SEARCH_BEYOND_BLOCK = 1000, MOST_SEARCH = 100000 };

typedef struct Repeat {
    Instruction *reload;
    const Instruction *def;
} Repeat;

bool is_cheap_def(const Tidier *tidier, const Instruction *instruction) {
    return instruction->opcode != OP_IMPLICIT_DEF &&
           (is_repeatable(tidier->function, instruction, tidier->allocation->arguments_stay) ||
            (!tidier->function->signature &&
             is_repeatable_from_sources(tidier->function, instruction)));
}

static bool has_cheap_def(const Tidier *tidier, uint32_t slot) {
    each_item (Instruction *, at, &tidier->uses[slot].instructions)
        if (is_cheap_def(tidier, at))
            return true;
    return false;
}

static bool is_whole_reload(const Function *function, const Instruction *instruction,
                            uint32_t slot) {
    const Operand *result =
        reads_slot(function, instruction, slot) ? spill_code_register(instruction) : NULL;
    return result && !result->subregister &&
           (is_virtual(result->reg) || !is_reserved(function, result->reg));
}

// Otherwise a source might be defined again on the way from one to the other.
static bool always_precedes(Function *function, const Instruction *def, const Instruction *reload) {
    return def->block == reload->block ? entry_key(function, def) < entry_key(function, reload)
                                       : dominates(flow_of(function), def->block, reload->block);
}

// Whether the register that the def reads is live at the reload, with the same value.
static bool is_at_hand(Function *function, const Repeat *repeat, const Operand *source) {
    const Interval *interval = interval_of(function, source->reg);
    uint32_t value = range_value_at(function, &interval->main, slot_at(repeat->reload, SLOT_BLOCK));
    return value != NO_VALUE && !interval->subranges.count && !interval->partly_undefined &&
           value == range_value_at(function, &interval->main, slot_at(repeat->def, SLOT_BLOCK)) &&
           always_precedes(function, repeat->def, repeat->reload);
}

static bool can_afford_search(Tidier *tidier, const Block *block) {
    tidier->search += SEARCH_BEYOND_BLOCK;
    for (const Instruction *at = block->label; at != block->end && tidier->search < MOST_SEARCH;
         at = at->next)
        tidier->search += !at->debug;
    return tidier->search < MOST_SEARCH;
}

static void repeat_if_possible(Tidier *tidier, uint32_t slot, const Repeat *repeat) {
    Function *function = tidier->function;
    Instruction *reload = repeat->reload;
    Operand result = def_of(spill_code_register(reload)->reg, 0);
    if (!is_cheap_def(tidier, repeat->def) || !can_repeat_at(function, repeat->def, result, reload))
        return;
    Register first = 0, last = 0; // of its sources
    each_operand (operand, repeat->def) {
        if (!is_virtual(register_in(operand)) || operand_writes(operand))
            continue;
        if (!is_at_hand(function, repeat, operand))
            return;
        last = operand->reg;
        first = first ? first : last;
    }
    if (first && !can_afford_search(tidier, reload->block))
        return;
    tidier->repeats++;
    // In place, since it may be listed as a def of another slot's value.
    repeat_in_place(function, repeat->def, result, reload);
    if (first != last)
        explain(function, STEP_REMATERIALISE, "source-at-hand",
                "Compute {r} again at {i}, in place of a reload: {i} made it from {r} and {r}, "
                "which are in registers there anyway.",
                tidier->uses[slot].original, reload, repeat->def, first, last);
    else if (first)
        explain(function, STEP_REMATERIALISE, "source-at-hand",
                "Compute {r} again at {i}, in place of a reload: {i} made it from {r}, which is in "
                "a register there anyway.",
                tidier->uses[slot].original, reload, repeat->def, first);
    else
        explain(function, STEP_REMATERIALISE, "instead-of-reload",
                "Compute {r} again at {i}, in place of a reload: there it can only have the value "
                "that {i} gave it.",
                tidier->uses[slot].original, reload, repeat->def);
}

static void repeat_in_slot(Tidier *tidier, uint32_t slot) {
    Function *function = tidier->function;
    OWNED VECTOR(Repeat) repeats = {0};
    const Range *range = range_to_reloads(tidier, slot);
    each_item (Instruction *, at, &tidier->uses[slot].instructions) {
        uint32_t value = is_whole_reload(function, at, slot)
                             ? range_value_at(function, range, slot_at(at, SLOT_BLOCK))
                             : NO_VALUE;
        if (value != NO_VALUE && !is_phi_def(range->values.items[value]))
            vector_push(&repeats, (Repeat){at, slot_entry(function, range->values.items[value])});
    }
    vector_each (const Repeat, repeat, &repeats)
        repeat_if_possible(tidier, slot, repeat);
}

bool repeat_cheap_defs(Tidier *tidier) {
    for (uint32_t slot = 0; slot < tidier->function->spill_slots.count; slot++)
        if (tidier->uses[slot].original && has_cheap_def(tidier, slot))
            repeat_in_slot(tidier, slot);
    return tidier->repeats;
}
