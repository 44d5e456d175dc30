#include "engine/passes/passes.h"

bool has_phis(const Function *function) {
    each_block (block, function)
        if (is_phi(block->label->next))
            return true;
    return false;
}

bool needs_lowering(const Instruction *instruction) {
    uint32_t opcode = instruction->opcode;
    if (opcode == OP_REG_SEQUENCE || opcode == OP_INSERT_SUBREG || opcode == OP_EXTRACT_SUBREG)
        return true;
    each_operand (operand, instruction) {
        const Operand *partner = operand->tie ? &instruction->operands[operand->tie - 1] : operand;
        if (operand->tie && (partner->reg != operand->reg || partner->part != operand->part))
            return true;
    }
    return false;
}

bool has_virtual_registers(const Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_virtual(register_in(operand)))
                return true;
    return false;
}

bool lacks_description(const Function *function, const char *need, Text *reason) {
    const Target *target = function->target;
    if (target->described)
        return false;
    if (*target->name)
        text_format(reason, "there is no description of %s", target->name);
    else
        text_add(reason, "the input names no target");
    text_format(reason, ", so passwalk cannot tell %s; give one with --target", need);
    return true;
}

bool lacks_opcode(const Function *function, const Instruction *instruction, const char *need,
                  Text *reason) {
    if (instruction->opcode == OP_NONE || opcode_of(function, instruction)->known)
        return false;
    text_format(
        reason, "opcode %s (line %u) is not in the description of %s, so passwalk cannot tell %s",
        opcode_of(function, instruction)->name, instruction->line, function->target->name, need);
    return true;
}
