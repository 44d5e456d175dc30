// Tidying a register after edits have cut its interval.
#pragma once

#include "engine/analysis/intervals.h"
#include "engine/base/groups.h"

// Groups each value with those that flow into it, and with the one that its own instruction reads.
// The range's values are the members from `first` on. Returns how many groups fewer there are.
uint32_t connect_values(Function *function, const Range *range, Groups *groups, uint32_t first);

// Values that never meet need not share a register. Gives each group but the first a new one, and
// appends those to `made`.
void separate_components(Function *function, Register reg, Numbers *made);
// The same, as a step of its own. The new registers take the place that this one has.
void separate_if_disconnected(Function *function, Register reg);

// Removes an instruction whose result nothing reads, as a step of its own.
void remove_unread_def(Function *function, Instruction *def);

// Makes a debug operand name no register, which debuggers show as "optimised out". A DBG_PHI goes.
void drop_debug_operand(Function *function, Instruction *instruction, uint32_t index);
// Drops those that name a register where it is not live, as it may soon hold something else there.
void drop_stale_debug_operands(Function *function);

void rename_operand(Function *function, Instruction *instruction, uint32_t index, Register to);
// Puts `to` in place of `from` in one instruction.
void rename_register(Function *function, Instruction *instruction, Register from, Register to);

// Sees a COPY or a SUBREG_TO_REG as a copy. False for any other instruction.
bool copy_operands(const Function *function, const Instruction *instruction, Operand *destination,
                   Operand *source);
// Turns a copy-like instruction into a plain COPY or, with no source, an IMPLICIT_DEF.
void make_plain_copy(Function *function, Instruction *instruction, Operand destination,
                     const Operand *source);
