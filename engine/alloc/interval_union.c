#include "engine/alloc/interval_union.h"

#include <string.h>

static bool chunk_ends_by(const Function *function, const UnionChunk *chunk, uint32_t key) {
    return slot_key(function, chunk->segments[chunk->count - 1].end) <= key;
}

const HeldSegment *union_search(const Function *function, UnionCursor *cursor, uint32_t key) {
    const IntervalUnion *set = cursor->set;
    if (chunk_ends_by(function, set->items[cursor->chunk], key)) {
        uint32_t low = cursor->chunk + 1;
        bisect(low, set->count, chunk_ends_by(function, set->items[low], key));
        cursor->index = 0;
        if ((cursor->chunk = low) == set->count)
            return NULL;
    }
    UnionChunk *chunk = set->items[cursor->chunk];
    const HeldSegment *segments = chunk->segments;
    uint32_t low = cursor->index, recent = MINIMUM(chunk->recent, chunk->count - 1);
    if (recent > low && slot_key(function, segments[recent - 1].end) > key) {
        bisect(low, recent - 1, slot_key(function, segments[low].end) <= key);
    } else {
        low = MAXIMUM(low, recent);
        gallop(low, chunk->count - 1, slot_key(function, segments[low].end) <= key);
    }
    return &segments[cursor->index = chunk->recent = low];
}

static UnionChunk *insert_chunk(IntervalUnion *set, uint32_t place) {
    UnionChunk *chunk = memory_resize(NULL, 1, sizeof *chunk);
    chunk->count = chunk->recent = 0;
    return vector_insert(set, place, chunk);
}

// Leaves the cursor at or before the new segment.
static void add_from(const Function *function, IntervalUnion *set, UnionCursor *at,
                     HeldSegment held) {
    if (!union_seek(function, at, slot_key(function, held.start))) {
        if (!set->count)
            insert_chunk(set, 0);
        at->chunk = set->count - 1;
        at->index = vector_last(set)->count;
    }
    UnionChunk *chunk = set->items[at->chunk];
    if (chunk->count++ > at->index)
        memmove(&chunk->segments[at->index + 1], &chunk->segments[at->index],
                (chunk->count - 1 - at->index) * sizeof held);
    chunk->segments[at->index] = held;
    if (chunk->count < SEGMENTS_PER_CHUNK)
        return;
    UnionChunk *upper = insert_chunk(set, at->chunk + 1);
    upper->count = chunk->count = SEGMENTS_PER_CHUNK / 2;
    memcpy(upper->segments, &chunk->segments[chunk->count], upper->count * sizeof held);
    at->index = MINIMUM(at->index, chunk->count - 1);
}

void union_add(const Function *function, IntervalUnion *set, HeldSegment held) {
    add_from(function, set, &(UnionCursor){.set = set}, held);
}

// Segments that touch make one segment, whatever their values.
static HeldSegment next_held(const Range *range, uint32_t *index, Register holder) {
    const Segment *segments = range->segments.items;
    HeldSegment held = {segments[*index].start, segments[*index].end, holder};
    while (++*index < range->segments.count && segments[*index].start == held.end)
        held.end = segments[*index].end;
    return held;
}

void union_add_range(const Function *function, IntervalUnion *set, const Range *range,
                     Register holder) {
    UnionCursor at = {.set = set};
    for (uint32_t index = 0; index < range->segments.count;)
        add_from(function, set, &at, next_held(range, &index, holder));
}

void union_remove_range(const Function *function, IntervalUnion *set, const Range *range) {
    UnionCursor at = {.set = set};
    for (uint32_t index = 0; index < range->segments.count;) {
        union_seek(function, &at, slot_key(function, next_held(range, &index, 0).start));
        UnionChunk *chunk = set->items[at.chunk];
        memmove(&chunk->segments[at.index], &chunk->segments[at.index + 1],
                (--chunk->count - at.index) * sizeof(HeldSegment));
        if (chunk->count) {
            at.index = MINIMUM(at.index, chunk->count - 1);
            continue;
        }
        free(chunk);
        vector_remove(set, at.chunk);
    }
}

bool union_overlaps(const Function *function, const IntervalUnion *set, const Range *range) {
    UnionCursor cursor = {.set = set};
    vector_each (Segment, segment, &range->segments) {
        const HeldSegment *held = union_seek(function, &cursor, slot_key(function, segment->start));
        if (!held || slot_before(function, held->start, segment->end))
            return held;
    }
    return false;
}

void union_free(IntervalUnion *set) {
    while (set->count)
        free(vector_pop(set));
    vector_free(set);
}
