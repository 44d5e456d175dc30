// Building instructions from the forms and rewrites in a target's description.
#pragma once

#include "engine/ir/function.h"

enum { MOST_FORM_OPERANDS = 32 };

// The class that the opcode asks of that operand; 0 if it does not say.
uint32_t operand_class(const Target *target, uint32_t opcode, uint32_t index);

// The class that the operand's register must narrow to, to stand as operand `index` of the
// opcode. For a physical register, any number but 0. Returns 0 if it cannot stand there.
uint32_t class_as_operand(const Function *function, const Operand *operand, uint32_t opcode,
                          uint32_t index);

// The first rewrite of this kind that suits the instruction, or NULL. Its `operands` must have
// all of `with`; for a fold, exactly those.
const Rewrite *find_rewrite(const Function *function, const Instruction *instruction,
                            RewriteKind kind, uint32_t with);

// Rewrites the instruction in place, narrowing classes as needed. Only a fold uses `spill_slot`.
void apply_rewrite(Function *function, Instruction *instruction, const Rewrite *rewrite,
                   uint32_t spill_slot);

// An unconditional branch to the block. `operands` is its storage.
Instruction jump_instruction(const Function *function, Block *to,
                             Operand operands[MOST_FORM_OPERANDS]);

// The class's reload if `moved` is a def, or else its store. `operands` is its storage.
Instruction spill_instruction(const ClassVariant *code, Operand moved, uint32_t spill_slot,
                              Register subject, Operand operands[MOST_FORM_OPERANDS]);

// Whether the fold can take the address of `load` for its slot's. The load must be like `reload`.
bool can_fold_load(const Rewrite *fold, const Form *reload, const Instruction *load);
void fold_load(Function *function, Instruction *instruction, const Rewrite *fold,
               const Instruction *load);
