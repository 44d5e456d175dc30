#include "engine/base/bits.h"

void bits_copy(Bits *bits, const Bits *other) {
    bits_clear(bits);
    bits_unite(bits, other);
}

bool bits_unite(Bits *bits, const Bits *other) {
    vector_extend(bits, other->count);
    uint64_t gained = 0;
    for (uint32_t word = 0; word < other->count; word++) {
        gained |= other->items[word] & ~bits->items[word];
        bits->items[word] |= other->items[word];
    }
    return gained != 0;
}

void bits_intersect(Bits *bits, const Bits *other) {
    bits->count = MINIMUM(bits->count, other->count);
    for (uint32_t word = 0; word < bits->count; word++)
        bits->items[word] &= other->items[word];
}

void bits_subtract(Bits *bits, const Bits *other) {
    for (uint32_t word = 0; word < bits->count && word < other->count; word++)
        bits->items[word] &= ~other->items[word];
}

uint32_t bits_count(const Bits *bits) {
    uint32_t count = 0;
    vector_each (const uint64_t, word, bits)
        count += (uint32_t)__builtin_popcountll(*word);
    return count;
}
