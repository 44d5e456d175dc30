// What Poletto and Sarkar's linear scan shares with its narration. poletto.c tells the story.
#pragma once

#include "engine/alloc/allocation.h"
#include "engine/ir/explain.h"

typedef struct SimpleScan {
    Allocation *allocation;
    Function *function;
    uint32_t number;   // of this scan, from 1
    Numbers unhandled; // the last comes next
    Numbers active;    // by rising end
    Numbers spilled;
} SimpleScan;

Slot hull_start(Function *function, Register reg);
Slot hull_end(Function *function, Register reg);
// Whether the interval could have the physical register once `leaving`, which may be 0, is gone.
bool is_available(SimpleScan *scan, Register reg, Register physical, Register leaving);
// Whether spilling `other`, which is active or is `reg` itself, would settle the turn of `reg`.
bool can_give_way(SimpleScan *scan, Register other, Register reg);

// poletto_narration.c

// These add to the open step.
void ask_for_available(SimpleScan *scan, Register reg, Register chosen);
void explain_ends(SimpleScan *scan, Register reg, Register last);

// These end it.
void explain_starts(const SimpleScan *scan);
void explain_expiry(const SimpleScan *scan, Register reg, const Numbers *expired);
void explain_taken(const SimpleScan *scan, Register reg, bool overridden);
void explain_all_active(const SimpleScan *scan, Register reg);
void explain_last_spilled(const SimpleScan *scan, Register reg, Register last);
void explain_simple_scan_end(const SimpleScan *scan, bool again);
