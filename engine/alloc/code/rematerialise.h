// Rematerialisation: computing a value again where it is needed, instead of keeping or copying it.
#pragma once

#include "engine/ir/function.h"

// Whether the arguments on the stack keep their values: none is stored to or has its address taken.
bool only_loads_stack_arguments(const Function *function);

// Whether the instruction gives the same result wherever it stands, and does nothing else that
// matters. Its result is operand 0. A load of a stack argument counts only if `arguments_stay`.
bool is_repeatable(Function *function, const Instruction *instruction, bool arguments_stay);
// The same for one that reads virtual registers, as long as those keep their values.
bool is_repeatable_from_sources(Function *function, const Instruction *instruction);

// A stand-in for `def` in the calls below, which stays as it is whatever becomes of `def`.
const Instruction *repeat_model(Function *function, const Instruction *def);

// Whether `def`, if it stood before `next`, might overwrite a physical register that is live there.
bool clobbers_live_register(const Function *function, const Instruction *def,
                            const Instruction *next);

// Whether a repeat of `def` that writes `result` may go directly before `next`: the result fits,
// and no physical register that it clobbers is live there, or it has a form that clobbers none.
bool can_repeat_at(const Function *function, const Instruction *def, Operand result,
                   const Instruction *next);

// `result` stands for the whole register that `def` writes, or a part of.
Instruction *repeat_before(Function *function, const Instruction *def, Operand result,
                           Instruction *next);
void repeat_in_place(Function *function, const Instruction *def, Operand result, Instruction *old);

// Turns a copy of the register that `def` writes into a repeat of it, if that can be done.
bool repeat_for_copy(Function *function, const Instruction *def, Instruction *copy);
