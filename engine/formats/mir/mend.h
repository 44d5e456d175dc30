// Ways to tell llc, in terms that MIR has, things that MIR would otherwise lose.
#pragma once

#include "engine/formats/mir/mir.h"

// The items of `stack`, arranged so that llc keeps the distances between the local objects.
void write_stack_objects(Text *text, const Function *function);

// The IR module for a file that holds only this function's machine code.
void write_ir_for_one(Text *text, Span ir, const MirDocument *document);

// Prints the instruction, with each implicit def that llc's reader wants and its own printer omits.
void write_with_implicit_defs(Text *text, const Function *function, const Instruction *instruction);

// Whether an asm goto should name the label by its address, and if so the IR block and the operand.
bool label_needs_address(const Block *label);
void write_ir_block(Text *text, const Block *label);
void write_block_address(Text *text, const Function *function, const Block *label);
