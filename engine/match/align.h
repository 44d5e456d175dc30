// Finds the things that two sequences share. Things are known by their keys; key 0 fits nothing.
#pragma once

#include "engine/base/vector.h"

#define NO_PARTNER UINT32_MAX

// A stretch of a sequence. `partners` holds each thing's place in the other one, or NO_PARTNER.
typedef struct Stretch {
    const uint64_t *keys;
    uint32_t *partners;
    uint32_t first, end;
} Stretch;

// Gives partners to as many more as it can without crossing any that there are.
void align_in_order(Stretch old, Stretch fresh);

typedef enum Pairing {
    PAIR_UNIQUE,  // a key that each side has once
    PAIR_EVEN,    // a key that both sides have equally often
    PAIR_IN_TURN, // any key
} Pairing;

// Among things with no partner, pairs the first of a key with the first, and so on, crossing or
// not.
void align_in_any_order(Stretch old, Stretch fresh, Pairing pairing);

// Parts as few pairs as it must for the rest not to cross.
void align_uncross(Stretch old, Stretch fresh);
