// The notes that follow an instruction's operands, as far as passes must look into them.
#pragma once

#include "engine/ir/function.h"

// The number by which debug information refers to the instruction's results, or 0.
uint32_t debug_instruction_number(const Instruction *instruction);

// Its annotations without that number, for a copy of it or a form whose operands lie elsewhere.
const char *annotations_unnumbered(Function *function, const Instruction *instruction);

// Whether it defines a symbol, so that it must stay, exactly once.
bool defines_symbol(const Instruction *instruction);
