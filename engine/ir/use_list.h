// The list of the instructions that name a virtual register. Edits only leave word of what they
// did; the list is brought up to date when someone asks, so a pass may edit while it walks one.
#pragma once

#include "engine/ir/function.h"

// For edit.c: an operand of the instruction has begun, or ceased, to name its virtual register.
void use_list_note_added(Function *function, Instruction *instruction, const Operand *operand);
void use_list_note_dropped(Function *function, const Instruction *instruction,
                           const Operand *operand);
