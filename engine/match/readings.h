// Whether a later instruction can be an earlier one: as it was, or after rewrites.
#pragma once

#include "engine/match/listing.h"

// An operand of the earlier instruction that holds a value, and the one that stands for it.
typedef struct OperandPair {
    const Operand *before, *after;
    uint32_t subregister; // of `after`, if the operation was widened
    uint32_t bytes;       // that it takes from memory, if `after` is folded
} OperandPair;

// One way to read the later instruction as the earlier. One that commutes has several.
typedef struct Reading {
    const OperandPair *pairs;
    uint32_t count;
    bool inverts; // it branches just when the earlier does not
    const struct Reading *next;
} Reading;

// All that the description's rewrites and the idioms allow, the plainest first; or NULL. Any block
// may stand for any other, since regions.h pairs those.
const Reading *find_readings(const Listings *listings, const CodeAction *before,
                             const CodeAction *after, Arena *arena);
// The first of those alone, if it needs no rewrite; else NULL. It is much quicker to find.
const Reading *find_plain_reading(const Listings *listings, const CodeAction *before,
                                  const CodeAction *after, Arena *arena);

// Two inputs that may change places with no other change, as a bit for each; or 0.
uint32_t exchangeable_inputs(const Listings *listings, const Instruction *code);

static inline bool is_read(const OperandPair *pair) {
    return !(pair->before->flags & (IS_DEF | IS_UNDEF));
}
