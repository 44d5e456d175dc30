#include "engine/alloc/code/components.h"

#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

void rename_operand(Function *function, Instruction *instruction, uint32_t index, Register to) {
    Operand operand = instruction->operands[index];
    operand.reg = to;
    operand.flags &= (uint16_t) ~(IS_KILLED | IS_DEAD);
    edit_operand(function, instruction, index, operand);
}

void rename_register(Function *function, Instruction *instruction, Register from, Register to) {
    for (uint32_t index = 0; index < instruction->operand_count; index++)
        if (register_in(&instruction->operands[index]) == from)
            rename_operand(function, instruction, index, to);
}

uint32_t connect_values(Function *function, const Range *range, Groups *groups, uint32_t first) {
    uint32_t joins = 0;
    for (uint32_t value = 0; value < range->values.count; value++) {
        Slot def = range->values.items[value];
        if (!is_phi_def(def)) {
            uint32_t before = range_value_at(function, range, slot_with_kind(def, SLOT_BLOCK));
            joins += before != NO_VALUE && groups_join(groups, first + value, first + before);
            continue;
        }
        each_item (Block *, predecessor, &slot_entry(function, def)->block->predecessors) {
            uint32_t arriving = range_value_before(function, range, block_end(predecessor));
            joins += arriving != NO_VALUE && groups_join(groups, first + value, first + arriving);
        }
    }
    return joins;
}

// A PHI's sources have values of their own. Any other instruction has to do with one group.
static uint32_t value_named(const Function *function, const Range *range,
                            const Instruction *instruction, const Operand *operand) {
    if (is_phi(instruction) && !operand_writes(operand))
        return range_value_before(function, range, read_slot(instruction, operand));
    uint32_t value = range_value_at(function, range, slot_at(instruction, SLOT_BLOCK));
    return value == NO_VALUE ? range_value_defined(function, range, instruction) : value;
}

void separate_components(Function *function, Register reg, Numbers *made) {
    const Range *range = range_of(function, reg);
    if (range->values.count < 2)
        return;
    OWNED Groups groups = {0};
    groups_reset(&groups, range->values.count);
    if (range->values.count - connect_values(function, range, &groups, 0) < 2)
        return;
    OWNED Register *owners = memory_allocate(range->values.count, sizeof *owners);
    owners[groups_leader(&groups, 0)] = reg;
    // The range stays as it is while nobody asks for the interval again, and so does the list.
    Instructions use_list = *register_uses(function, reg);
    each_item (Instruction *, user, &use_list) {
        each_operand (operand, user) {
            uint32_t value = register_in(operand) == reg
                                 ? value_named(function, range, user, operand)
                                 : NO_VALUE;
            if (value == NO_VALUE)
                continue;
            Register *owner = &owners[groups_leader(&groups, value)];
            if (!*owner) {
                vector_push(made, *owner = edit_derive_register(function, reg));
                virtual_of(function, *owner)->variable = reg;
            }
            if (*owner != reg)
                rename_operand(function, user, (uint32_t)(operand - user->operands), *owner);
        }
    }
}

void separate_if_disconnected(Function *function, Register reg) {
    OWNED Numbers made = {0};
    separate_components(function, reg, &made);
    if (!made.count)
        return;
    Register physical = assigned_to(function, reg);
    explain_about_register(function, reg);
    each_item (Register, other, &made) {
        explain_about_register(function, other);
        if (physical)
            *edit_placement(function, other) = virtual_of(function, reg)->placement;
    }
    explain(function, STEP_SEPARATE, "disconnected",
            physical ? "{r} has fallen into {} groups of values that never meet, so each gets a "
                       "name of its own. All stay in {r}."
                     : "{r} has fallen into {} groups of values that never meet, so each gets a "
                       "register of its own.",
            reg, made.count + 1, physical);
}

void remove_unread_def(Function *function, Instruction *def) {
    edit_remove(function, def);
    explain_about(function, def);
    explain(function, STEP_REMOVE_DEF, "no-longer-read",
            "Remove a def of {r} from {}: nothing reads it any more.", result_register(def),
            def->block);
}

void drop_debug_operand(Function *function, Instruction *instruction, uint32_t index) {
    if (instruction->opcode != OP_DBG_PHI)
        edit_operand(function, instruction, index, use_of(0, 0));
    else if (!instruction->removed)
        edit_remove(function, instruction);
}

void drop_stale_debug_operands(Function *function) {
    if (!function->has_debug_instructions)
        return;
    each_entry (entry, function) {
        for (uint32_t index = 0; entry->debug && index < entry->operand_count; index++) {
            Register reg = register_in(&entry->operands[index]);
            if (is_virtual(reg) && !live_at_slot(function, reg, slot_at(entry, SLOT_BLOCK)))
                drop_debug_operand(function, entry, index);
        }
    }
}

bool copy_operands(const Function *function, const Instruction *instruction, Operand *destination,
                   Operand *source) {
    const Operand *operands = instruction->operands;
    if (instruction->opcode == OP_COPY) {
        *destination = operands[0];
        *source = operands[1];
        return source->reg && instruction->operand_count == 2;
    }
    if (instruction->opcode != OP_SUBREG_TO_REG || !is_virtual(operands[0].reg) ||
        operands[3].kind != OPERAND_SUBREGISTER)
        return false;
    *destination = def_of(operands[0].reg, target_compose(function->target, operands[0].subregister,
                                                          operands[3].number));
    destination->flags |= operands[0].subregister ? operands[0].flags & IS_UNDEF : IS_UNDEF;
    *source = operands[2];
    return source->reg && destination->subregister && instruction->operand_count == 4;
}

void make_plain_copy(Function *function, Instruction *instruction, Operand destination,
                     const Operand *source) {
    Instruction model = *instruction;
    model.opcode = source ? OP_COPY : OP_IMPLICIT_DEF;
    model.operands = (Operand[]){destination, source ? *source : destination};
    model.operand_count = source ? 2 : 1;
    edit_replace(function, instruction, &model);
}
