#include "engine/base/vector.h"

#include "engine/base/exhaustion.h"

#include <string.h>

enum { FEW_KEYS = 24 };

void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t size) {
    size_t grown = MAXIMUM(wanted, (size_t)*capacity * 2 + 6);
    if (grown > UINT32_MAX)
        memory_exhausted();
    *capacity = (uint32_t)grown;
    return memory_resize(items, grown, size);
}

void *vector_grow_in(Arena *arena, const void *items, uint32_t *capacity, size_t wanted,
                     size_t size) {
    size_t grown = MAXIMUM(wanted, (size_t)*capacity * 2);
    if (grown > UINT32_MAX)
        memory_exhausted();
    void *fresh = arena_allocate(arena, grown * size);
    if (*capacity)
        memcpy(fresh, items, *capacity * size);
    *capacity = (uint32_t)grown;
    return fresh;
}

void vector_fill(void *items, uint32_t *count, size_t wanted, size_t size) {
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = (uint32_t)wanted;
}

int numbers_compare(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static uint32_t run_end(const uint64_t *keys, uint32_t start, uint32_t count) {
    uint32_t end = MINIMUM(start + 1, count);
    while (end < count && keys[end - 1] <= keys[end])
        end++;
    return end;
}

static void sort_by_insertion(uint64_t *keys, uint32_t count) {
    for (uint32_t next = 1; next < count; next++) {
        uint64_t key = keys[next];
        uint32_t at = next;
        for (; at && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

void keys_sort(Keys *keys) {
    uint32_t count = keys->count;
    if (count <= FEW_KEYS) {
        sort_by_insertion(keys->items, count);
        return;
    }
    while (run_end(keys->items, 0, count) < count) {
        vector_reserve(keys, (size_t)count * 2);
        uint64_t *from = keys->items, *to = from + count;
        for (uint32_t left = 0; left < count;) {
            uint32_t middle = run_end(from, left, count), right = middle;
            uint32_t end = run_end(from, middle, count);
            while (left < middle || right < end)
                *to++ = right == end || (left < middle && from[left] <= from[right])
                            ? from[left++]
                            : from[right++];
            left = end;
        }
        memcpy(from, from + count, count * sizeof *from);
    }
}

uint32_t keys_below(const Keys *keys, uint64_t key) {
    uint32_t at = 0;
    bisect(at, keys->count, keys->items[at] < key);
    return at;
}
