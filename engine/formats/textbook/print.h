// What the printers of textbook code share.
#pragma once

#include "engine/ir/function.h"

void print_textbook_operand(Text *text, const Function *function, const Operand *operand);

// The operands from `first` on, but for masks and implicit ones: `before` the first of them, and
// `between` the rest.
void print_textbook_operands(Text *text, const Function *function, const Instruction *instruction,
                             uint32_t first, const char *before, const char *between);

void print_textbook_label(Text *text, const Function *function, const Block *block, Detail detail);

// The 3 of $stack.3; -1 if the operand is no such slot.
int stack_slot_number(const Function *function, const Operand *operand);

// Whether operand 0 is written. A PHI that is lowered late may write a spill slot.
static inline bool has_result(const Instruction *instruction) {
    return is_phi(instruction) ||
           (instruction->operand_count && operand_writes(&instruction->operands[0]));
}
