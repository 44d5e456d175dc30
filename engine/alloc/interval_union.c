#include "engine/alloc/interval_union.h"

#include <string.h>

static bool chunk_ends_by(const Function *function, const UnionChunk *chunk, uint32_t key) {
    return slot_key(function, chunk->segments[chunk->count - 1].end) <= key;
}

const HeldSegment *union_search(const Function *function, UnionCursor *cursor, uint32_t key) {
    const IntervalUnion *occupancy = cursor->occupancy;
    if (chunk_ends_by(function, occupancy->items[cursor->chunk], key)) {
        uint32_t low = cursor->chunk + 1, high = occupancy->count;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (chunk_ends_by(function, occupancy->items[middle], key))
                low = middle + 1;
            else
                high = middle;
        }
        cursor->index = 0;
        if ((cursor->chunk = low) == occupancy->count)
            return NULL;
    }
    const UnionChunk *chunk = occupancy->items[cursor->chunk];
    uint32_t low = cursor->index, high = chunk->count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (slot_key(function, chunk->segments[middle].end) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return &chunk->segments[cursor->index = low];
}

static UnionChunk *insert_chunk(IntervalUnion *occupancy, uint32_t place) {
    vector_push(occupancy, NULL);
    memmove((void *)&occupancy->items[place + 1], (void *)&occupancy->items[place],
            (occupancy->count - 1 - place) * sizeof(UnionChunk *));
    return occupancy->items[place] = memory_allocate(1, sizeof(UnionChunk));
}

// Leaves the cursor at or before the new stay.
static void add_from(const Function *function, IntervalUnion *occupancy, UnionCursor *at,
                     HeldSegment stay) {
    if (!union_seek(function, at, slot_key(function, stay.start))) {
        if (!occupancy->count)
            insert_chunk(occupancy, 0);
        at->chunk = occupancy->count - 1;
        at->index = vector_last(occupancy)->count;
    }
    UnionChunk *chunk = occupancy->items[at->chunk];
    memmove(&chunk->segments[at->index + 1], &chunk->segments[at->index],
            (chunk->count++ - at->index) * sizeof stay);
    chunk->segments[at->index] = stay;
    if (chunk->count < SEGMENTS_PER_CHUNK)
        return;
    UnionChunk *upper = insert_chunk(occupancy, at->chunk + 1);
    upper->count = chunk->count = SEGMENTS_PER_CHUNK / 2;
    memcpy(upper->segments, &chunk->segments[chunk->count], upper->count * sizeof stay);
    at->index = MINIMUM(at->index, chunk->count - 1);
}

void union_add(const Function *function, IntervalUnion *occupancy, HeldSegment stay) {
    add_from(function, occupancy, &(UnionCursor){.occupancy = occupancy}, stay);
}

// Segments that touch make one stay, whatever their values.
static HeldSegment next_stay(const Range *range, uint32_t *index, Register holder) {
    const Segment *segments = range->segments.items;
    HeldSegment stay = {segments[*index].start, segments[*index].end, holder};
    while (++*index < range->segments.count && segments[*index].start == stay.end)
        stay.end = segments[*index].end;
    return stay;
}

void union_add_range(const Function *function, IntervalUnion *occupancy, const Range *range,
                     Register holder) {
    UnionCursor at = {.occupancy = occupancy};
    for (uint32_t index = 0; index < range->segments.count;)
        add_from(function, occupancy, &at, next_stay(range, &index, holder));
}

void union_remove_range(const Function *function, IntervalUnion *occupancy, const Range *range) {
    UnionCursor at = {.occupancy = occupancy};
    for (uint32_t index = 0; index < range->segments.count;) {
        union_seek(function, &at, slot_key(function, next_stay(range, &index, 0).start));
        UnionChunk *chunk = occupancy->items[at.chunk];
        memmove(&chunk->segments[at.index], &chunk->segments[at.index + 1],
                (--chunk->count - at.index) * sizeof(HeldSegment));
        if (chunk->count) {
            at.index = MINIMUM(at.index, chunk->count - 1);
            continue;
        }
        free(chunk);
        memmove((void *)&occupancy->items[at.chunk], (void *)&occupancy->items[at.chunk + 1],
                (--occupancy->count - at.chunk) * sizeof(UnionChunk *));
    }
}

bool union_overlaps(const Function *function, const IntervalUnion *occupancy, const Range *range) {
    UnionCursor cursor = {.occupancy = occupancy};
    vector_each (Segment, segment, &range->segments) {
        const HeldSegment *stay = union_seek(function, &cursor, slot_key(function, segment->start));
        if (!stay || slot_before(function, stay->start, segment->end))
            return stay;
    }
    return false;
}

void union_free(IntervalUnion *occupancy) {
    while (occupancy->count)
        free(vector_pop(occupancy));
    vector_free(occupancy);
}
