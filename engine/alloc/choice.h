// The points of choice that allocators share. Going through them gives an allocator overrides,
// quiz questions, sentences and the causes that `why` follows. One register's turn is:
//
//     choose_register()   an override if there is one; else a free register, hints first
//     choose_eviction()   if none is free: lighter holders to spill, or else the register itself
//     take_register()     carries the choice out
//     explain_choice()    ends the step
#pragma once

#include "engine/alloc/allocation.h"
#include "engine/ir/overrides.h"

// More holders than this are counted in a sentence, not named.
enum { MOST_VICTIMS_NAMED = 6 };
// How often a register that cannot be spilled may be moved for another such.
enum { MOST_RECOLOURINGS = 12 };

// What it takes to clear one physical register. Recolourings count first.
typedef struct Price {
    uint32_t recolourings; // of holders that cannot be spilled, more for those moved before
    float weight;          // of the others
} Price;

typedef struct Choice {
    Register reg;
    Register physical;        // 0 if none is free, or it is to be spilled
    Register partner;         // if that is a hint: the other side of the copy that it saves
    bool evicts;              // the physical register may have holders
    const Override *override; // if the user chose
    bool picked;              // the user chose among the free registers
    bool priced;              // choose_eviction() has weighed the holders
    Register cheapest;        // then the register that costs least to clear, or 0
    Price price;              // and what that costs
} Choice;

// Those that return false have set the error.
bool choose_register(Allocation *allocation, Register reg, Choice *choice);
bool choose_by_override(Allocation *allocation, Register reg, const Override *override,
                        Choice *choice);
// Does nothing if the choice is made already. The register and all holders must have been weighed.
bool choose_eviction(Allocation *allocation, Choice *choice);
// Leaves in the allocation those that it evicts, and which registers are now to be spilled or
// placed again. That is the caller's to do.
void take_register(Allocation *allocation, const Choice *choice);

// Carries out every `assign` and `spill` now, for an allocator that has placed nothing else yet.
bool obey_overrides(Allocation *allocation);

// False if it cannot be cleared at any price. Leaves the holders in the allocation.
bool find_price(Allocation *allocation, Register reg, Register physical, Price *price);

// narration.c

void explain_choice(Allocation *allocation, const Choice *choice);
void explain_none_free(Allocation *allocation, Register reg);
void explain_prices(Allocation *allocation, const Choice *choice);
