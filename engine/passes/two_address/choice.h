// What can be done about one tie before settling for a copy.
#pragma once

#include "engine/ir/function.h"

typedef struct TieChoice {
    Instruction *instruction;
    Register tied, other; // the inputs as they stand; `other` is 0 if there is none to swap in
    bool tied_dies, other_dies;
    const Rewrite *commute; // NULL: leave the operands as they are
    const char *rule;       // the test that decided that, or NULL if nothing could be swapped
    const char *reason;     // takes `tied`, then `other`
    bool untie;             // use a three-address form, if there is one
    bool input_dies;        // the one that is tied in the end
} TieChoice;

TieChoice choose_for_tie(Function *function, Instruction *instruction);

bool is_copy_like(const Instruction *instruction);
// The index of the one tied input that differs from its result; 0 unless there is just one.
uint32_t only_tie(const Instruction *instruction);

// Whether the input is a copy of a register that the result is copied back to, as round a loop.
bool comes_from_result(Function *function, Register reg, const Instruction *instruction);

// sink.c: moves instructions down to where their tied input is no longer needed, a step each.
void sink_below_last_reads(Function *function);
