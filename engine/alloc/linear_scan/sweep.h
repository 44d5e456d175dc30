// A position that moves down the code, and how each placed interval stands to it.
#pragma once

#include "engine/alloc/linear_scan/lists.h"

typedef enum Activity {
    OUTSIDE,  // the position is before its start or past its end
    ACTIVE,   // it is live at the position
    INACTIVE, // the position is in one of its holes
} Activity;

// The code must not change between sweep_add() and sweep_clear().
typedef struct Sweep {
    Function *function;
    Slot position;
    Keys alarms;           // a heap: where each interval's activity may next change
    Bits active, inactive; // by virtual index
    Numbers changed;       // the registers that the last advance moved to another set
} Sweep;

// Sorts by a slot's key, then by register, with the earliest the greatest.
static inline uint64_t earliest_first(uint32_t key, Register reg) {
    return (uint64_t)~key << 31 | (~reg & ~VIRTUAL_BIT);
}

static inline Register register_of_key(uint64_t key) {
    return (Register)~key | VIRTUAL_BIT;
}

// Follows a register for as long as it stays assigned.
void sweep_add(Sweep *sweep, Register reg);
void sweep_remove(Sweep *sweep, Register reg);
void sweep_advance(Sweep *sweep, Slot position);
// Empties both sets and goes back to the top.
void sweep_clear(Sweep *sweep);
