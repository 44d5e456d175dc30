#include "engine/formats/textbook/print.h"

#include "engine/formats/textbook/program.h"
#include "engine/ir/naming.h"

void print_textbook_operand(Text *text, const Function *function, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER)
        print_register(text, function, operand->reg);
    else if (operand->kind == OPERAND_BLOCK)
        text_add(text, operand->block->name);
    else if (operand->kind == OPERAND_STACK)
        print_spill_slot(text, function, operand->number);
    else if (operand->text)
        text_add(text, operand->text);
    else
        text_add_number(text, operand->immediate);
}

void print_textbook_operands(Text *text, const Function *function, const Instruction *instruction,
                             uint32_t first, const char *before, const char *between) {
    for (uint32_t index = first; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (operand->kind == OPERAND_MASK || operand->flags & IS_IMPLICIT)
            continue;
        text_add(text, before);
        print_textbook_operand(text, function, operand);
        before = between;
    }
}

void print_textbook_label(Text *text, const Function *function, const Block *block, Detail detail) {
    (void)function;
    (void)detail;
    text_format(text, "%s:", block->name);
}

int stack_slot_number(const Function *function, const Operand *operand) {
    if (operand->kind == OPERAND_STACK)
        return (int)function->spill_slots.items[operand->number].number;
    bool own = operand->kind == OPERAND_TEXT && string_starts_with(operand->text, SLOT_PREFIX);
    return own ? (int)strtol(operand->text + strlen(SLOT_PREFIX), NULL, 10) : -1;
}
