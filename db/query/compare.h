// Where two runs of a function part. Each pair below has an item for each run.
#pragma once

#include "db/query/compare_code.h"

// One move through the passes of both runs.
typedef struct PassPair {
    const PassRow *taken[2];   // NULL for a run that has no such pass
    const PassRow *reached[2]; // the last that each has taken
} PassPair;

typedef struct Comparison {
    Trace *traces[2];
    bool one_file; // both started from the very same text
    // The first step that is not the same in both, or NOWHERE. One run may have ended before it.
    uint32_t parting;
    // The first pass after which the code differs. NULL for a run that lacks that pass, and for
    // both if the code never differs. Two logs may each have a pass of their own here.
    const PassRow *differing[2];
    uint32_t reached[2]; // the step of each run at that point
    bool met_again;      // two logs differed earlier too, but came together again
    VECTOR(PassPair) passes;

    // The code that is lined up: at first that just after the differing pass, or else the last.
    Snapshot *snapshots[2];
    LinePairs pairs;
    uint32_t different_lines;
} Comparison;

// Not if one is LLVM's and the other passwalk's.
static inline bool share_passes(const Comparison *comparison) {
    return comparison->traces[0]->heading.observed == comparison->traces[1]->heading.observed;
}

// Not if only one has been allocated, or neither: the costs are then yet to come.
bool costs_compare(const Trace *first, const Trace *second);
// Whether it failed, or its log ends early. Its last counts are then no result.
bool run_is_incomplete(Trace *trace);
uint32_t first_parting(Trace *first, Trace *second, bool one_file);

void comparison_begin(Comparison *comparison, Trace *first, Trace *second, bool one_file);
// Fills in `pairs`, once the snapshots are where they are wanted.
void comparison_line_up(Comparison *comparison);
void comparison_end(Comparison *comparison);

// The first step that tells of a fault in someone's answer; 0 if there is none.
uint32_t first_fault(Trace *trace);
