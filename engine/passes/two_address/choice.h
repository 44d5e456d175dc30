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
