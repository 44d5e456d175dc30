// What the passes that rewrite .tac and Bril in SSA form share.
#pragma once

#include "engine/passes/obstacles.h"

// On the teaching machine an instruction has at most one result, which comes first.
static inline bool defines_variable(const Instruction *instruction) {
    return instruction->operand_count && operand_writes(instruction->operands) &&
           is_virtual(instruction->operands[0].reg);
}

// Their obstacle.
bool not_textbook_ssa(Function *function, Text *reason);
