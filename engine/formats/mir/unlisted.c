#include "engine/formats/mir/unlisted.h"

#include "engine/ir/edit.h"

enum { MOST_ASSUMED_OPERANDS = 32, UNTIED = 0, IN_DOUBT = -1 };

static bool is_explicit_virtual(const Operand *operand) {
    return is_virtual(register_in(operand)) && !(operand->flags & IS_IMPLICIT);
}

// Before two-address lowering, no instruction but a PHI reads the register that it defines.
static bool ties_are_rewritten(const Function *function) {
    each_entry (entry, function)
        if (!is_phi(entry) && entry->operand_count && operand_writes(entry->operands) &&
            is_explicit_virtual(entry->operands) && !entry->operands->subregister &&
            instruction_reads(entry, entry->operands->reg))
            return true;
    return false;
}

static bool may_end_block(const Function *function, const Instruction *instruction) {
    bool computes = instruction->memory && !instruction_mask(function, instruction);
    each_operand (operand, instruction) {
        if (operand->kind == OPERAND_BLOCK)
            return true;
        computes |= operand_writes(operand) && !(operand->flags & IS_IMPLICIT);
    }
    const Instruction *next = instruction->next;
    while (next->debug)
        next = next->next;
    // A jump through memory has no result, and nothing after it.
    if (next == instruction->block->end)
        return !instruction->operand_count || !operand_writes(instruction->operands) ||
               !is_explicit_virtual(instruction->operands);
    return !computes &&
           (!opcode_of(function, next)->known || has_flag(function, next, OPCODE_TERMINATOR));
}

static uint32_t shared_class(const Function *function, const Operand *def, const Operand *read) {
    return target_common_class(function->target, virtual_of(function, def->reg)->register_class,
                               virtual_of(function, read->reg)->register_class);
}

// The operand to tie to the first. MIR leaves out a tie that follows from the opcode. If only one
// input could have it, tying that one is right whether LLVM does so or not.
static int find_tie(const Function *function, const Instruction *instruction, bool rewritten) {
    const Operand *operands = instruction->operands;
    int found = UNTIED;
    each_operand (operand, instruction)
        if (operand->tie)
            return UNTIED; // MIR gives all of an instruction's ties, or none
    each_operand (def, instruction) {
        if (!operand_writes(def) || !is_explicit_virtual(def))
            continue;
        each_operand (read, instruction) {
            if (operand_writes(read) || !is_explicit_virtual(read) ||
                (rewritten && read->reg != def->reg))
                continue;
            bool whole = !def->subregister && !read->subregister;
            if (whole && !shared_class(function, def, read))
                continue;
            if (found || def != operands || !whole || def->flags & IS_EARLY_CLOBBER)
                return IN_DOUBT;
            found = (int)(read - operands);
        }
    }
    return found;
}

// Each shape has an opcode of its own, since the ties and the flags belong to the opcode.
static uint32_t cautious_opcode(Reader *reader, const Instruction *instruction, int tie) {
    Target *target = reader->target;
    const char *name = opcode_of(reader->function, instruction)->name;
    bool calls = instruction_mask(reader->function, instruction);
    text_truncate(&reader->scratch, 0);
    text_format(&reader->scratch, "%s/assumed-%d-%d", name, tie, calls);
    uint32_t number = target_opcode(target, reader->scratch.bytes, reader->scratch.length);
    if (target->opcodes.items[number].known)
        return number;
    OperandRule *rules = ARENA_NEW(&target->arena, OperandRule, (size_t)tie + 1);
    for (int index = 0; index <= tie; index++)
        rules[index].tied_to = tie && index == tie ? 0 : -1;
    target->opcodes.items[number] =
        (Opcode){.name = name,
                 .known = true,
                 .flags = OPCODE_LOADS | OPCODE_STORES | OPCODE_SIDE_EFFECTS | OPCODE_VARIADIC |
                          OPCODE_NOT_DUPLICABLE | (calls ? OPCODE_CALL : 0),
                 .def_count = tie != UNTIED,
                 .operand_count = tie ? (uint32_t)tie + 1 : 0,
                 .operands = rules};
    return number;
}

static bool has_known_classes(const Function *function, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (is_virtual(register_in(operand)) && !class_of(function, operand->reg)->known)
            return false;
    return true;
}

void assume_unlisted_opcodes(Reader *reader) {
    Function *function = reader->function;
    if (!function->target->described)
        return;
    bool rewritten = ties_are_rewritten(function);
    OWNED Bits told = {0};
    each_entry (entry, function) {
        if (entry->opcode == OP_NONE || opcode_of(function, entry)->known || entry->bundled ||
            entry->operand_count > MOST_ASSUMED_OPERANDS || !has_known_classes(function, entry) ||
            may_end_block(function, entry))
            continue;
        int tie = find_tie(function, entry, rewritten);
        if (tie == IN_DOUBT)
            continue;
        if (!bits_has(&told, entry->opcode))
            add_notice(reader, entry->line,
                       "opcode %s is not in the description of %s; assuming that it has side "
                       "effects, and needs its registers in the classes that they have",
                       opcode_of(function, entry)->name, function->target->name);
        bits_add(&told, entry->opcode);
        if (tie)
            edit_set_class(function, entry->operands->reg,
                           shared_class(function, entry->operands, &entry->operands[tie]));
        Instruction model = *entry;
        model.opcode = cautious_opcode(reader, entry, tie);
        model.operands =
            arena_copy(&function->arena, entry->operands, entry->operand_count * sizeof(Operand));
        edit_replace(function, entry, &model);
    }
}
