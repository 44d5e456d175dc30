// x86-64 with variables, as in Siek's book: `addq a, b`. What it lacks is written as in .tac.
#pragma once

#include "engine/formats/textbook/program.h"

// An instruction that overwrites its last operand.
typedef struct X86Arithmetic {
    const char *name;
    Operation operation;
    int64_t implied; // stands for a source that is not written; 0 if there is no such source
} X86Arithmetic;

// NULL past the last. Where several would do, the first is printed.
const X86Arithmetic *x86_arithmetic(uint32_t index);
// "le" for DO_AT_MOST.
const char *x86_condition(uint32_t comparison);
// "al" for "rax".
void x86_print_low_byte(Text *text, const char *name);
// How many arguments a function of the run-time library takes, or -1 if it is not one.
int x86_library_arity(const char *name);

void x86_print_instruction(Text *text, const Function *function, const Instruction *instruction,
                           Detail detail);
