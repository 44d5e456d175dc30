// What a run of passes keeps of its input, for the checker to compare the result with.
#pragma once

#include "engine/ir/pass.h"

typedef struct Witness {
    Function *code;
    const char *after; // the pass that left the code so; NULL if it is the input
    Text passes;       // those that have run since, as a list
} Witness;

Witness *witness_new(const Function *function);
void witness_free(Witness *witness);
// Has the checker prove the later passes against the code as it now stands.
void retake_witness(Run *run);
// Whether the function is still that code, with no register placed.
bool witness_is_unchanged(const Witness *witness, const Function *function);
