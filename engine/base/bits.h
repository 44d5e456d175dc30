// Sets of small numbers. A zeroed set is empty, and a set grows as members are added.
#pragma once

#include "engine/base/vector.h"

typedef VECTOR(uint64_t) Bits;

#define BITS_END UINT32_MAX

// Visits the members in rising order.
#define bits_each(member, bits)                                                                    \
    for (uint32_t member = bits_next(bits, 0); (member) != BITS_END;                               \
         (member) = bits_next(bits, (member) + 1))

static inline bool bits_has(const Bits *bits, uint32_t member) {
    return member / 64 < bits->count && (bits->items[member / 64] >> member % 64 & 1);
}

static inline void bits_add(Bits *bits, uint32_t member) {
    if (member / 64 >= bits->count)
        vector_extend(bits, member / 64 + 1);
    bits->items[member / 64] |= UINT64_C(1) << member % 64;
}

static inline void bits_remove(Bits *bits, uint32_t member) {
    if (member / 64 < bits->count)
        bits->items[member / 64] &= ~(UINT64_C(1) << member % 64);
}

// The least member that is at least `from`, or BITS_END.
static inline uint32_t bits_next(const Bits *bits, uint32_t from) {
    uint64_t wanted = ~UINT64_C(0) << from % 64;
    for (uint32_t word = from / 64; word < bits->count; word++, wanted = ~UINT64_C(0))
        if (bits->items[word] & wanted)
            return word * 64 + (uint32_t)__builtin_ctzll(bits->items[word] & wanted);
    return BITS_END;
}

static inline void bits_clear(Bits *bits) {
    bits->count = 0;
}

void bits_copy(Bits *bits, const Bits *other);
bool bits_unite(Bits *bits, const Bits *other); // true if `bits` gained a member
void bits_intersect(Bits *bits, const Bits *other);
void bits_subtract(Bits *bits, const Bits *other);
uint32_t bits_count(const Bits *bits);
