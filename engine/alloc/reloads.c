// The spiller computes a value again only if it is its register's only one. A register with several
// may still hold a constant for a while, as a sum does before its first term. A reload that only
// such a def can reach repeats the def instead, which may leave the store needless.
#include "engine/alloc/slot_uses.h"

#include "engine/alloc/code/rematerialise.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

typedef struct Repeat {
    Instruction *reload;
    const Instruction *def;
} Repeat;

bool is_cheap_def(const Tidier *tidier, const Instruction *instruction) {
    return instruction->opcode != OP_IMPLICIT_DEF &&
           is_repeatable(tidier->function, instruction, tidier->allocation->arguments_stay);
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

static void repeat_in_slot(const Tidier *tidier, uint32_t slot) {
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
    vector_each (const Repeat, repeat, &repeats) {
        Instruction *reload = repeat->reload;
        Operand result = def_of(spill_code_register(reload)->reg, 0);
        if (!is_cheap_def(tidier, repeat->def) ||
            !can_repeat_at(function, repeat->def, result, reload))
            continue;
        // In place, since it may be listed as a def of another slot's value.
        repeat_in_place(function, repeat->def, result, reload);
        explain(function, STEP_REMATERIALISE, "instead-of-reload",
                "Compute {r} again at {i}, in place of a reload: there it can only have the value "
                "that {i} gave it.",
                tidier->uses[slot].original, reload, repeat->def);
    }
}

void repeat_cheap_defs(Tidier *tidier) {
    for (uint32_t slot = 0; slot < tidier->function->spill_slots.count; slot++)
        if (tidier->uses[slot].original && has_cheap_def(tidier, slot))
            repeat_in_slot(tidier, slot);
}
