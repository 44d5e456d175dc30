// What the parts of listings_open() share.
#pragma once

#include "engine/match/listing.h"

typedef struct Lister {
    Listings *listings;
    Function *function;
    Side side;
    const Function *before;
    NameTable slots;    // to a number in Listings.slots, or EARLIER_SLOT
    Bits written_units; // of the physical registers that the earlier version defines
    NameTable escaping; // the incoming stack arguments that it does more than load
    bool stores_arguments;
    int64_t spare_xors; // how many more the later version has
    int32_t *spare;     // by opcode: likewise
    Numbers unfolded;   // by opcode: 1 + the one that it is with a load folded in; 0 until asked
    Text key;
} Lister;

// classify.c

// Notes what the earlier version's instruction may change.
void survey_instruction(Lister *lister, const Instruction *entry);
// Fills in all of the action but its code and its source.
void classify(Lister *lister, CodeAction *action);
// A load may come before the one that shows its memory to be constant, so each gets a second look.
void reclassify_load(Lister *lister, CodeAction *action);
Operand integer_constant(Lister *lister, int64_t value);

// regroup.c: where one version has several instructions for one of the other's. Each looks at the
// end of the listing.

void unfold_load(Lister *lister, CodeListing *listing);
void find_xor_swap(Lister *lister, CodeListing *listing, const CodeAction *first);
