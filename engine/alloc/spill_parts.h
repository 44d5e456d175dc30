// Spilling a register that no one instruction can store, such as a pair. Each of its parts gets a
// slot of its own, and an instruction brings in only the parts that it needs.
#pragma once

#include "engine/alloc/allocation.h"

// Whether the class has no spill code, but is made of parts that have.
bool spills_in_subregisters(const Function *function, uint32_t register_class);

// Each inserts code before `next` for a temporary that the instruction names, and returns the last
// instruction of that code, or NULL if none is needed.
Instruction *reload_subregisters(Allocation *allocation, Register temporary, Instruction *reader,
                                 Instruction *next);
Instruction *store_subregisters(Allocation *allocation, Register temporary,
                                const Instruction *writer, Instruction *next);
