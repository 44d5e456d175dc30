// Whether two accesses can touch the same memory. "No" and "must" are said only with proof.
#pragma once

#include "engine/base/memory.h"

// What an address is known to lie in. Different objects never overlap.
typedef enum ObjectKind {
    OBJECT_UNKNOWN,
    OBJECT_SPILL_SLOT, // no pointer leads there
    OBJECT_STACK_SLOT,
    OBJECT_CONSTANT,   // nothing writes there
    OBJECT_ALLOCATION, // whatever one `alloc` makes
    OBJECT_OUTSIDE,    // all that was there before the call: globals and arguments
} ObjectKind;

// An address is the sum of up to two values that are not known, and an offset. A value goes by any
// number but 0, and must be the same at both accesses for the answer to hold.
typedef struct Address {
    ObjectKind kind;
    uint32_t object;   // tells those of one kind apart
    bool known;        // whether the terms and the offset are
    uint64_t terms[2]; // the greater first; 0 for none
    uint64_t offset;   // it wraps
    uint32_t size;     // of the access; 0 if not known
} Address;

typedef enum Aliasing { ALIAS_NO, ALIAS_MAY, ALIAS_PARTLY, ALIAS_MUST } Aliasing;

typedef struct AliasResult {
    Aliasing answer;
    const char *reason;
} AliasResult;

AliasResult alias(const Address *first, const Address *second);
// "no alias", "may alias" and so on.
const char *aliasing_name(Aliasing answer);

// False if the sum has too many terms. Its object is that of `left`.
bool address_add(Address *sum, const Address *left, const Address *right);
