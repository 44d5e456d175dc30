#include "engine/analysis/obstacles.h"

#include "engine/ir/explain.h"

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
        if (!operand->tie)
            continue;
        const Operand *partner = &instruction->operands[operand->tie - 1];
        if (partner->reg != operand->reg || partner->subregister != operand->subregister)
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

bool find_redefined(const Function *function, Bits *redefined) {
    OWNED Bits defined = {0};
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand_writes(operand) && is_virtual(operand->reg))
                bits_add(bits_has(&defined, virtual_index(operand->reg)) ? redefined : &defined,
                         virtual_index(operand->reg));
    return defined.count;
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

// Something that an operand names, and the target's description lacks.
typedef struct UnknownName {
    const char *kind, *name; // NULL if there is none
} UnknownName;

static inline UnknownName unknown_name(const Function *function, const Operand *operand) {
    const Target *target = function->target;
    if (operand->kind == OPERAND_MASK && !target->masks.items[operand->number].known)
        return (UnknownName){"call mask", target->masks.items[operand->number].name};
    Register reg = register_in(operand);
    if (is_virtual(reg) && (!class_number_of(function, reg) || !class_of(function, reg)->known))
        return (UnknownName){"class", class_of(function, reg)->name};
    if (is_physical(reg) && !physical_of(function, reg)->known)
        return (UnknownName){"register", physical_of(function, reg)->name};
    if (reg && operand->subregister && !target->subregisters.items[operand->subregister].known)
        return (UnknownName){"sub-register index",
                             target->subregisters.items[operand->subregister].name};
    return (UnknownName){0};
}

static void tell_unknown_name(const Function *function, const Instruction *instruction,
                              const Operand *operand, Text *reason) {
    Register reg = register_in(operand);
    UnknownName unknown = unknown_name(function, operand);
    if (is_virtual(reg) && !class_number_of(function, reg))
        text_format(reason, "%s (line %u) has no register class", virtual_of(function, reg)->name,
                    instruction->line);
    else
        text_format(reason, "%s %s (line %u) is not in the description of %s", unknown.kind,
                    unknown.name, instruction->line, function->target->name);
}

static inline bool lacks_name(const Function *function, const Instruction *instruction,
                              const Operand *operand, Text *reason) {
    if (!unknown_name(function, operand).kind)
        return false;
    tell_unknown_name(function, instruction, operand, reason);
    return true;
}

bool lacks_names(const Function *function, const Instruction *instruction, const char *need,
                 Text *reason) {
    if (lacks_opcode(function, instruction, need, reason))
        return true;
    each_operand (operand, instruction)
        if (!instruction->debug && lacks_name(function, instruction, operand, reason))
            return true;
    return false;
}

static bool instruction_obstacle(const Function *function, const Instruction *instruction,
                                 Text *reason) {
    if (lacks_opcode(function, instruction, "what it needs of its registers", reason))
        return true;
    const char *fault =
        instruction->bundled ? "it has bundles, between whose members no spill code can go"
        : needs_lowering(instruction)
            ? "two-address has not run, so tied operands still name different registers"
            : NULL;
    if (fault) {
        text_add(reason, fault);
        return true;
    }
    each_operand (operand, instruction) {
        if (lacks_name(function, instruction, operand, reason))
            return true;
        bool of_result =
            operand->kind == OPERAND_SUBREGISTER && instruction->opcode == OP_SUBREG_TO_REG;
        uint32_t subregister = of_result ? operand->number : operand->subregister;
        if (!subregister)
            continue;
        Register reg = register_in(of_result ? instruction->operands : operand);
        uint32_t register_class = is_virtual(reg) ? class_number_of(function, reg) : 0;
        if (register_class && target_class_with_subregister(function->target, register_class,
                                                            subregister, 0) != register_class) {
            text_format(reason, "not every register in class %s has the %s that line %u names",
                        class_of(function, reg)->name,
                        function->target->subregisters.items[subregister].name, instruction->line);
            return true;
        }
    }
    return false;
}

bool allocated_already(Function *function, Text *reason) {
    each_virtual (reg, function) {
        if (assigned_to(function, reg) && register_use_count(function, reg)) {
            describe(reason, function,
                     "{r} has its physical register already, so it must come before allocate", reg);
            return true;
        }
    }
    return false;
}

bool not_ready_for_allocation(Function *function, Text *reason) {
    if (lacks_description(function, "what registers there are", reason))
        return true;
    each_entry (entry, function)
        if (instruction_obstacle(function, entry, reason))
            return true;
    return false;
}
