// What Poletto and Sarkar's linear scan shares with its narration. poletto.c tells the story.
#pragma once

#include "engine/alloc/allocation.h"
#include "engine/alloc/linear_scan/lists.h"
#include "engine/ir/explain.h"

typedef struct PolettoScan {
    Allocation *allocation;
    Function *function;
    uint32_t number;   // of this scan, from 1
    Numbers unhandled; // the last comes next
    Numbers active;    // by rising end
    Numbers spilled;
} PolettoScan;

// Whether the interval could have the physical register once `leaving`, which may be 0, is gone.
bool is_available(PolettoScan *scan, Register reg, Register physical, Register leaving);
// Whether spilling `other`, which is active or is `reg` itself, would settle the turn of `reg`.
bool can_give_way(PolettoScan *scan, Register other, Register reg);

// poletto_narration.c

// These add to the open step.
void ask_for_available(PolettoScan *scan, Register reg, Register chosen);
void explain_ends(PolettoScan *scan, Register reg, Register last);

// These end it.
void explain_starts(const PolettoScan *scan);
void explain_expiry(const PolettoScan *scan, Register reg, const Numbers *expired);
void explain_taken(const PolettoScan *scan, Register reg, bool overridden);
void explain_all_active(const PolettoScan *scan, Register reg);
void explain_last_spilled(const PolettoScan *scan, Register reg, Register last);
void explain_poletto_end(const PolettoScan *scan, bool again);
