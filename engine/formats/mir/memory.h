// Reads the memory operands of a MIR instruction.
#pragma once

#include "engine/analysis/memory/map.h"

// `bases` numbers the names of pointers, and keeps parts of the instruction's strings.
MemoryReference read_memory_operands(const Instruction *instruction, NameTable *bases);
