// Who holds one register or stack slot, and when: a sorted set of segments that do not overlap.
// It is kept in chunks, so that adding to a long one moves little.
#pragma once

#include "engine/analysis/intervals.h"

typedef struct HeldSegment {
    Slot start, end;
    Register holder;
} HeldSegment;

enum { SEGMENTS_PER_CHUNK = 64 };

typedef struct UnionChunk {
    uint32_t count;
    uint32_t recent; // where the last search ended; the next is mostly near
    HeldSegment segments[SEGMENTS_PER_CHUNK];
} UnionChunk;

// A zeroed one is empty and ready. No chunk is empty.
typedef VECTOR(UnionChunk *) IntervalUnion;

// A place in a union. It only moves forward, and lasts until the union changes.
typedef struct UnionCursor {
    const IntervalUnion *set;
    uint32_t chunk, index;
} UnionCursor;

const HeldSegment *union_search(const Function *function, UnionCursor *cursor, uint32_t key);

// Moves to the first segment that ends after the key, and returns it; NULL if there is none.
static inline const HeldSegment *union_seek(const Function *function, UnionCursor *cursor,
                                            uint32_t key) {
    if (cursor->chunk == cursor->set->count)
        return NULL;
    // In a walk, that is mostly this one or the next.
    const UnionChunk *chunk = cursor->set->items[cursor->chunk];
    const HeldSegment *held = &chunk->segments[cursor->index];
    if (slot_key(function, held->end) > key)
        return held;
    if (cursor->index + 1 < chunk->count && slot_key(function, held[1].end) > key)
        return &chunk->segments[++cursor->index];
    return union_search(function, cursor, key);
}

void union_add(const Function *function, IntervalUnion *set, HeldSegment held);
void union_add_range(const Function *function, IntervalUnion *set, const Range *range,
                     Register holder);
void union_remove_range(const Function *function, IntervalUnion *set, const Range *range);
bool union_overlaps(const Function *function, const IntervalUnion *set, const Range *range);
void union_free(IntervalUnion *set);
