// Disjoint sets of the numbers from 0 (union-find). Free with vector_free().
#pragma once

#include "engine/base/vector.h"

typedef Numbers Groups;

// Makes `count` groups of one.
static inline void groups_reset(Groups *groups, uint32_t count) {
    vector_reserve(groups, count);
    for (groups->count = 0; groups->count < count; groups->count++)
        groups->items[groups->count] = groups->count;
}

// The least member of its group.
static inline uint32_t groups_leader(Groups *groups, uint32_t member) {
    uint32_t *above = groups->items;
    while (above[member] != member)
        member = above[member] = above[above[member]];
    return member;
}

// Returns whether they were apart.
static inline bool groups_join(Groups *groups, uint32_t first, uint32_t second) {
    first = groups_leader(groups, first);
    second = groups_leader(groups, second);
    groups->items[MAXIMUM(first, second)] = MINIMUM(first, second);
    return first != second;
}
