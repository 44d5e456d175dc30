// The only ways to change a function. Each keeps the use lists, the slot order and the cached
// analyses right, and tells the observer. Readers build functions with the same calls.
#pragma once

#include "engine/ir/function.h"

// `name` is copied. NULL makes one up, such as "%12".
Register edit_new_register(Function *function, const char *name, uint32_t register_class);
// A new register of the parent's class and type.
Register edit_derive_register(Function *function, Register parent);
void edit_set_class(Function *function, Register reg, uint32_t register_class);
// The register's placement, to be changed before the step ends.
Placement *edit_placement(Function *function, Register reg);
// Turns every operand that names `from` into that sub-register of `into`, which may be physical.
void edit_merge_register(Function *function, Register from, Register into, uint32_t subregister);
// Moves all its uses to a new register that is like it but for the name, which is copied.
Register edit_rename_register(Function *function, Register reg, const char *name);
// Returns its number.
uint32_t edit_new_spill_slot(Function *function, uint32_t size, uint32_t alignment);

// The `tie` that the opcode gives this operand, if it is a read; else 0.
uint16_t tie_by_opcode(const Opcode *opcode, const Instruction *instruction, uint32_t index);
// Inserts a copy of `model` before `next`, which may be a block's end. It takes the operands'
// ties from the opcode's description too. Strings must outlive the function.
Instruction *edit_insert(Function *function, Instruction *next, const Instruction *model);
Instruction *edit_insert_new(Function *function, Instruction *next, uint32_t opcode,
                             Operand *operands, uint32_t count);
Instruction *edit_insert_copy(Function *function, Instruction *next, Operand destination,
                              Operand source, Role role, const Instruction *origin);
Instruction *edit_insert_implicit_def(Function *function, Instruction *next, Operand destination,
                                      Role role, const Instruction *origin);
// A removed instruction stays readable, and keeps the neighbours that it had.
void edit_remove(Function *function, Instruction *instruction);
// Replaces one operand, keeping its tie.
void edit_operand(Function *function, Instruction *instruction, uint32_t index, Operand operand);
// The same for one of its own operands, of which only the flags change.
void edit_flags(Function *function, Instruction *instruction, const Operand *operand,
                unsigned flags);
// Gives the instruction the opcode, operands, role and strings of `model`, keeping its identity.
void edit_replace(Function *function, Instruction *instruction, const Instruction *model);
void edit_set_operands(Function *function, Instruction *instruction, const Operands *operands);

// Has the entry go by LLVM's slot index. When the step ends, all must have one, and in rising
// order.
void edit_give_index(Function *function, const Instruction *entry, uint32_t index);
void edit_forget_indexes(Function *function);

// An empty block, laid out after `previous`, or last if that is NULL.
Block *edit_new_block(Function *function, Block *previous, uint32_t number);
// `name` is copied. The instructions that name the block are the caller's to touch.
void edit_rename_block(Function *function, Block *block, const char *name, uint32_t number);
// Gives the block the number, title and attributes of `model`.
void edit_label(Function *function, Block *block, const Block *model);
void edit_add_edge(Function *function, Block *from, Block *to, uint32_t probability);
// These three leave branches, jump tables and PHIs for the caller to mend before the step ends.
// Of several edges between the same blocks they take the first; the others keep their probability.
void edit_remove_edge(Function *function, Block *from, Block *to);
// The edge keeps its probability, and its place among the successors.
void edit_redirect_edge(Function *function, Block *from, Block *old_to, Block *new_to);
// Its instructions and all its edges go with it. It stays readable, with `removed` set. If it was
// the entry block, the next one becomes that.
void edit_remove_block(Function *function, Block *block);
void edit_set_live_ins(Function *function, Block *block, const LiveIn *live_ins, uint32_t count);
// Leads the edge through a new, empty block directly after `from`. Branches, PHIs and the
// intervals that cross there are the caller's to mend: see split_edge().
Block *edit_block_on_edge(Function *function, Block *from, Block *to);
void edit_forget_interval(Function *function, Register reg);
void edit_forget_spanning_intervals(Function *function);
