// The interval of two registers that become one, made from their two intervals. That costs far
// less than computing it again when a short register joins a long one, as most do.
#pragma once

#include "engine/analysis/intervals.h"

// A value of one of the two, as its number * 2 + 0 for the survivor or 1 for the other.
typedef uint32_t JoinedValue;

// A value that stops being one of its own, because it is the other register's.
typedef struct Fold {
    JoinedValue value, into;
} Fold;

typedef struct RangeMerger {
    VECTOR(Fold) folds; // each after any fold of the value that it folds into

    // Scratch space.
    Range range; // in the function's arena
    Numbers renumbered[2];
} RangeMerger;

// Both intervals must have been current until the edits that joined the registers. If it is not
// that simple, the survivor's is left to be computed again. A PHI-def stays, with what leads
// to it, even if its inputs have become one value or only the erased copies read it.
void interval_join(Function *function, Register survivor, Register merged, RangeMerger *merger);
