// The code of two snapshots, line against line. The names of virtual registers, spill slots and
// blocks make no difference, so long as they correspond one to one. Nor does metadata, or a flag
// that only records a fact, such as nuw or killed.
#pragma once

#include "db/snapshot/snapshot.h"

typedef struct LinePair {
    uint32_t positions[2]; // NOWHERE on a side that has no such line
    bool same;
} LinePair;

typedef VECTOR(LinePair) LinePairs;

// Debug instructions are left out of both.
bool same_code(Snapshot *const snapshots[2]);
// `one_file`: both runs started from the very same text.
void pair_lines(Snapshot *const snapshots[2], bool one_file, LinePairs *pairs);

// Whether two steps decide the same about the same code, but for such names.
bool same_but_for_names(Trace *const traces[2], const StepRow rows[2]);
