#include "engine/passes/coalesce/refused.h"

#include "engine/alloc/code/components.h"
#include "engine/alloc/code/forms.h"
#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

bool is_whole_copy(const Function *function, const Instruction *copy) {
    if (copy->opcode != OP_COPY || copy->operand_count != 2)
        return false;
    const Operand *to = copy->operands, *from = to + 1;
    return is_virtual(to->reg) && is_virtual(from->reg) && !to->subregister && !from->subregister &&
           operand_reads(from) &&
           class_number_of(function, to->reg) == class_number_of(function, from->reg);
}

// Whether it is named between two instructions of one block.
static bool is_named_between(Function *function, Register reg, const Instruction *first,
                             const Instruction *last) {
    each_user (user, function, reg)
        if (!user->debug && user->block == first->block &&
            slot_before(function, slot_at(first, SLOT_DEAD), slot_at(user, SLOT_BLOCK)) &&
            slot_before(function, slot_at(user, SLOT_DEAD), slot_at(last, SLOT_BLOCK)))
            return true;
    return false;
}

// The rewrite that would tie the def's result to `other`, an input that dies there; or NULL.
static const Rewrite *commute_towards(Function *function, const Instruction *def, Register other) {
    const Operand *result = def->operands;
    if (!operand_writes(result) || !result->tie || result->subregister ||
        result->flags & IS_EARLY_CLOBBER || def->operand_count > MOST_FORM_OPERANDS)
        return NULL;
    uint32_t tied = result->tie - 1U, inputs = 0;
    for (uint32_t index = 1; index < def->operand_count; index++) {
        const Operand *operand = &def->operands[index];
        if (register_in(operand) != other && register_in(operand) != result->reg)
            continue;
        if (operand->subregister || !operand_reads(operand))
            return NULL;
        inputs |= 1U << index;
    }
    const Rewrite *commute = find_rewrite(function, def, REWRITE_COMMUTE, inputs);
    return commute && commute->operands == inputs && def->operands[tied].reg == result->reg &&
                   instruction_reads(def, other) && dies_at(function, other, def)
               ? commute
               : NULL;
}

bool commute_source_def(Function *function, Instruction *copy) {
    Register destination = copy->operands[0].reg, source = copy->operands[1].reg;
    Instruction *def = def_reaching(function, source, copy);
    if (!def || def->block != copy->block || register_in(def->operands) != source ||
        !dies_at(function, source, copy))
        return false;
    const Rewrite *commute = commute_towards(function, def, destination);
    if (!commute || is_named_between(function, destination, def, copy))
        return false;
    apply_rewrite(function, def, commute, 0);
    rename_operand(function, def, 0, destination);
    for (Instruction *at = def->next; at != copy; at = at->next) {
        for (uint32_t index = 0; index < at->operand_count; index++)
            if (register_in(&at->operands[index]) == destination)
                drop_debug_operand(function, at, index);
        if (!at->removed)
            rename_register(function, at, source, destination);
    }
    edit_remove(function, copy);
    explain_about(function, def);
    explain_about_register(function, destination);
    explain(function, STEP_COMMUTE, "join-refused",
            "Swap the inputs of the {} at {i}, and remove the copy from {r} that follows: {r} dies "
            "there, so it can take the result itself.",
            opcode_of(function, def)->name, def, source, destination);
    return true;
}

// Whether the block copies `from` into `to`, and then changes neither.
static bool leaves_equal(Function *function, const Block *block, Register to, Register from) {
    const Range *range = range_of(function, to);
    uint32_t value = range_value_before(function, range, block_end(block));
    if (value == NO_VALUE)
        return false;
    const Instruction *def = slot_entry(function, range->values.items[value]);
    if (def->block != block || !is_whole_copy(function, def) || def->operands[1].reg != from)
        return false;
    each_user (user, function, from)
        if (user->block == block && instruction_writes(user, from) &&
            slot_before(function, slot_at(def, SLOT_DEAD), slot_at(user, SLOT_BLOCK)))
            return false;
    return true;
}

// With one successor, the block runs no more often than the one that has the copy now.
static bool can_take_copy(Function *function, const Block *block, const Instruction *copy) {
    for (const Instruction *at = block_first_terminator(function, block); at != block->end;
         at = at->next)
        each_operand (operand, at)
            if (is_virtual(register_in(operand)))
                return false;
    return block != copy->block && block->successors.count == 1;
}

bool remove_partly_redundant(Function *function, Instruction *copy, Instruction **moved) {
    Register destination = copy->operands[0].reg, source = copy->operands[1].reg;
    const Block *block = copy->block, *lacking = NULL;
    if (block->predecessors.count < 2 || block->label == function->first || block->landing_pad ||
        block->asm_target || interval_of(function, source)->partly_undefined ||
        live_into(function, destination, block))
        return false;
    if (def_reaching(function, source, copy) ||
        is_named_between(function, destination, block->label, copy))
        return false;
    each_item (Block *, predecessor, &block->predecessors) {
        if (leaves_equal(function, predecessor, source, destination))
            continue;
        if (lacking || !can_take_copy(function, predecessor, copy))
            return false;
        lacking = predecessor;
    }
    *moved =
        lacking ? edit_insert(function, block_first_terminator(function, lacking), copy) : NULL;
    edit_remove(function, copy);
    explain_about(function, lacking ? *moved : copy);
    explain_about_register(function, destination);
    if (lacking)
        explain(function, STEP_REMOVE_COPY, "partly-redundant",
                "Move the copy of {r} into {r} from {} to the end of {}: on every other way in, "
                "the opposite copy has just made them equal.",
                source, destination, block, lacking);
    else
        explain(function, STEP_REMOVE_COPY, "redundant",
                "Remove the copy of {r} into {r} from {}: on every way in, the opposite copy has "
                "just made them equal.",
                source, destination, block);
    return true;
}
