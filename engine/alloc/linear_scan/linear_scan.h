// What linear scan shares with its narration. linear_scan.c tells the story.
#pragma once

#include "engine/alloc/choice.h"
#include "engine/alloc/linear_scan/sweep.h"

typedef struct Scan {
    Allocation *allocation;
    Function *function;
    uint32_t number; // of this scan, from 1
    Sweep sweep;
    Keys unhandled; // the last comes next
    Numbers spilled;
} Scan;

// narration.c. All but the first end a step.

void explain_sets(void *scan, Register reg);
void explain_scan(const Scan *scan);
// If the sweep has changed any interval's set.
void explain_advance(Scan *scan, Register reg);
void explain_placing(Scan *scan, const Choice *choice);
void explain_scan_end(const Scan *scan);
