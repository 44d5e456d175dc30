// The checker, put to the dumps on either side of an allocator or the rewriter.
#pragma once

#include "engine/check/witness.h"
#include "engine/llvm/log/faults.h"

// With no witness and no obstacle, the pass allocates nothing.
typedef struct Proving {
    Witness *witness;
    Text obstacle; // why the checker cannot judge the pass
} Proving;

// Whether the dump in hand, once matched, shows an allocator or the rewriter change the code.
bool is_allocated_here(const Replay *replay);

// Once the dump is matched, and before the function's instructions are edited.
void proving_begin(Replay *replay, Proving *proving);
// After the edits. The pass is proved unless this finds a fault or an obstacle.
void proving_run(Replay *replay, Proving *proving, Fault *fault);
void proving_end(Proving *proving);
