// Spilling: keeping a register's value on the stack, and bringing it in only where it is used.
#pragma once

#include "engine/alloc/allocation.h"

// Whether any class of the bank has spill code.
bool bank_can_spill(const Function *function, uint32_t bank);
// Why the register cannot be spilled, as the end of a sentence; NULL if it can.
const char *spill_obstacle(Allocation *allocation, Register reg);

// What one store costs in this block, in instructions: nothing for a value that is recomputed,
// and little for one that could be stored at its rarer defs instead.
double store_cost(Allocation *allocation, Register reg, const Block *block);
// How many instructions it adds here if the register is on the stack. It may be negative.
double spill_cost_at(Allocation *allocation, Register reg, const Instruction *instruction);

// Takes the unassigned register out of the code. Appends the temporaries that stand in for it to
// `made` and, if asked, a table of what was done to the open step, which end_spill_step() ends.
void spill_register(Allocation *allocation, Register reg, Numbers *made, bool tabulate);
// The same as a step of its own. In a problem without code, it only marks the name.
void insert_spill_code(Allocation *allocation, Register reg, Numbers *made);
void end_spill_step(Allocation *allocation, Register reg, uint32_t temporaries);

// Once all is assigned: removes needless stores, and lets values share stack slots.
void finish_spills(Allocation *allocation);

// Each uses the slot of the register's original.
Instruction *insert_store(Allocation *allocation, Register reg, Instruction *next);
Instruction *insert_reload(Allocation *allocation, Register reg, Instruction *next);
// The plain store or reload's register; NULL for any other instruction, or a folded one.
const Operand *spill_code_register(const Instruction *instruction);
// A store of the register to its own slot, or a reload from there.
bool is_own_spill_code(Allocation *allocation, Register reg, const Instruction *instruction);
// Whether a spill or a reload of the register can take the place of this copy.
bool becomes_spill_code(const Function *function, Register reg, const Instruction *copy);
// A whole copy between two pieces of one original.
bool is_sibling_copy(Allocation *allocation, const Instruction *instruction);
