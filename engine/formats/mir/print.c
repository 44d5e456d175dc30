// Instructions and labels as MIR spells them.
#include "engine/formats/mir/mir.h"

#include <string.h>

typedef struct Printer {
    Text *text;
    const Function *function;
    bool full;
    bool ties; // some tie does not follow from the opcode, so MIR wants all written out
} Printer;

// Much quicker than text_format().
static void add_both(Text *text, const char *first, const char *second) {
    text_add(text, first);
    text_add(text, second);
}

static bool has_unlisted_tie(const Function *function, const Instruction *instruction) {
    const Opcode *opcode = opcode_of(function, instruction);
    for (uint32_t index = 0; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (operand->tie && !operand_writes(operand) &&
            (index >= opcode->operand_count || !opcode->operands ||
             opcode->operands[index].tied_to != operand->tie - 1))
            return true;
    }
    return false;
}

const FlagWord flag_words[] = {
    {"implicit-def", IS_IMPLICIT | IS_DEF},
    {"implicit", IS_IMPLICIT},
    {"def", IS_DEF},
    {"internal", IS_INTERNAL},
    {"dead", IS_DEAD},
    {"killed", IS_KILLED},
    {"undef", IS_UNDEF},
    {"early-clobber", IS_EARLY_CLOBBER},
    {"renamable", IS_RENAMABLE},
    {"debug-use", IS_DEBUG},
    {0},
};

static void print_flags(const Printer *printer, unsigned flags, bool before_equals) {
    flags &= printer->full ? flags : IS_IMPLICIT | IS_DEF | IS_UNDEF | IS_EARLY_CLOBBER;
    flags &= before_equals && !(flags & IS_IMPLICIT) ? ~(unsigned)IS_DEF : flags;
    for (const FlagWord *flag = flag_words; flags && flag->word; flag++) {
        if ((flags & flag->flags) != flag->flags)
            continue;
        text_add(printer->text, flag->word);
        text_add_character(printer->text, ' ');
        flags &= ~(unsigned)flag->flags;
    }
}

static void print_register_operand(const Printer *printer, const Operand *operand,
                                   bool before_equals) {
    Text *text = printer->text;
    const Function *function = printer->function;
    print_flags(printer, operand->flags, before_equals);
    if (operand->reg || printer->full)
        print_register(text, function, operand->reg);
    else
        text_add_character(text, '_');
    if (operand->subregister) {
        text_add_character(text, '.');
        text_add(text, function->target->subregisters.items[operand->subregister].name);
    }
    if (!printer->full)
        return;
    const char *type = operand->text;
    if (is_virtual(operand->reg) && operand->flags & (IS_DEF | IS_UNDEF)) {
        const VirtualRegister *virtual = virtual_of(function, operand->reg);
        type = virtual->type;
        if (virtual->register_class || type) {
            text_add_character(text, ':');
            text_add(text, virtual->register_class ? class_of(function, operand->reg)->name : "_");
        }
    }
    if (printer->ties && operand->tie && !operand_writes(operand))
        text_format(text, "(tied-def %d)", operand->tie - 1);
    else if (type)
        text_add(text, type);
}

static void print_operand(const Printer *printer, const Operand *operand, bool before_equals) {
    Text *text = printer->text;
    const Target *target = printer->function->target;
    switch ((OperandKind)operand->kind) {
    case OPERAND_REGISTER:
        print_register_operand(printer, operand, before_equals);
        break;
    case OPERAND_IMMEDIATE:
        text_add_number(text, operand->immediate);
        if (operand->text && printer->full)
            text_format(text, " %s", operand->text);
        break;
    case OPERAND_BLOCK:
        if (operand->text && printer->full)
            text_format(text, "%s ", operand->text);
        text_add(text, printer->full ? "%" : "");
        text_add(text, operand->block->name);
        break;
    case OPERAND_SUBREGISTER:
        text_add(text, printer->full ? "%subreg." : "");
        text_add(text, target->subregisters.items[operand->number].name);
        break;
    case OPERAND_MASK:
        text_add(text, target->masks.items[operand->number].name);
        break;
    case OPERAND_STACK:
        text_add(text, "%stack.");
        text_add_number(text, printer->function->spill_slots.items[operand->number].number);
        break;
    case OPERAND_TEXT: {
        const char *rest = !printer->full && string_starts_with(operand->text, "target-flags(")
                               ? strstr(operand->text, ") ")
                               : NULL;
        text_add(text, rest ? rest + 2 : operand->text);
        break;
    }
    }
}

static bool is_shown(const Printer *printer, const Operand *operand) {
    return printer->full || is_virtual(register_in(operand)) ||
           (operand->kind != OPERAND_MASK && !(operand->flags & IS_IMPLICIT));
}

// The memory operand that tells LLVM's later passes what spill code touches.
static void print_slot_access(Text *text, const Function *function,
                              const Instruction *instruction) {
    const Operand *operand = spill_slot_operand(instruction);
    if (!operand || is_phi(instruction))
        return;
    const SpillSlot *slot = &function->spill_slots.items[operand->number];
    bool loads = has_flag(function, instruction, OPCODE_LOADS),
         stores = has_flag(function, instruction, OPCODE_STORES);
    text_add(text, " ::");
    if (stores)
        text_format(text, " (store (s%u) into %%stack.%u, align %u)", slot->size * 8, slot->number,
                    slot->alignment);
    if (loads || !stores)
        text_format(text, "%s (load (s%u) from %%stack.%u, align %u)", stores ? "," : "",
                    slot->size * 8, slot->number, slot->alignment);
}

static bool is_result(const Instruction *instruction, const Operand *operand) {
    return (operand->flags & (IS_DEF | IS_IMPLICIT)) == IS_DEF ||
           (is_kept_phi(instruction) && operand == instruction->operands);
}

static void print_instruction(Text *text, const Function *function, const Instruction *instruction,
                              Detail detail) {
    Printer printer = {text, function, detail == PRINT_FULL,
                       has_unlisted_tie(function, instruction)};
    const Operand *operand = instruction->operands;
    uint32_t left = instruction->operand_count;
    for (; left && is_result(instruction, operand); left--, operand++) {
        if (operand != instruction->operands)
            text_add(text, ", ");
        print_operand(&printer, operand, true);
    }
    text_add(text, operand == instruction->operands ? "" : " = ");
    if (instruction->flags && printer.full)
        add_both(text, instruction->flags, " ");
    text_add(text, opcode_of(function, instruction)->name);
    const char *separator = " ";
    for (; left; left--, operand++) {
        if (!is_shown(&printer, operand))
            continue;
        bool pairs = !printer.full && is_phi(instruction) && operand->kind == OPERAND_BLOCK;
        text_add(text, pairs ? " " : separator);
        print_operand(&printer, operand, false);
        separator = ", ";
    }
    if (instruction->annotations && printer.full)
        add_both(text, separator, instruction->annotations);
    if (instruction->memory && printer.full)
        add_both(text, " :: ", instruction->memory);
    else if (printer.full)
        print_slot_access(text, function, instruction);
}

static void print_label(Text *text, const Function *function, const Block *block, Detail detail) {
    (void)function;
    text_add(text, block->name);
    if (block->title)
        add_both(text, ".", block->title);
    if (block->attributes && detail == PRINT_FULL) {
        add_both(text, " (", block->attributes);
        text_add_character(text, ')');
    }
    text_add_character(text, ':');
}

const Syntax mir_syntax = {
    .name = "mir", .print_instruction = print_instruction, .print_label = print_label};
