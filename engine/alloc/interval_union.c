#include "engine/alloc/interval_union.h"

#include <string.h>

static bool chunk_ends_by(const Function *function, const StayChunk *chunk, uint32_t key) {
    return slot_key(function, chunk->stays[chunk->count - 1].end) <= key;
}

const Stay *stay_search(const Function *function, StayCursor *cursor, uint32_t key) {
    const Occupancy *occupancy = cursor->occupancy;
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
    const StayChunk *chunk = occupancy->items[cursor->chunk];
    uint32_t low = cursor->index, high = chunk->count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (slot_key(function, chunk->stays[middle].end) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return &chunk->stays[cursor->index = low];
}

static StayChunk *insert_chunk(Occupancy *occupancy, uint32_t place) {
    vector_push(occupancy, NULL);
    memmove((void *)&occupancy->items[place + 1], (void *)&occupancy->items[place],
            (occupancy->count - 1 - place) * sizeof(StayChunk *));
    return occupancy->items[place] = memory_allocate(1, sizeof(StayChunk));
}

// Leaves the cursor at or before the new stay.
static void add_from(const Function *function, Occupancy *occupancy, StayCursor *at, Stay stay) {
    if (!stay_seek(function, at, slot_key(function, stay.start))) {
        if (!occupancy->count)
            insert_chunk(occupancy, 0);
        at->chunk = occupancy->count - 1;
        at->index = vector_last(occupancy)->count;
    }
    StayChunk *chunk = occupancy->items[at->chunk];
    memmove(&chunk->stays[at->index + 1], &chunk->stays[at->index],
            (chunk->count++ - at->index) * sizeof stay);
    chunk->stays[at->index] = stay;
    if (chunk->count < STAYS_PER_CHUNK)
        return;
    StayChunk *upper = insert_chunk(occupancy, at->chunk + 1);
    upper->count = chunk->count = STAYS_PER_CHUNK / 2;
    memcpy(upper->stays, &chunk->stays[chunk->count], upper->count * sizeof stay);
    at->index = MINIMUM(at->index, chunk->count - 1);
}

void occupancy_add(const Function *function, Occupancy *occupancy, Stay stay) {
    add_from(function, occupancy, &(StayCursor){.occupancy = occupancy}, stay);
}

// Segments that touch make one stay, whatever their values.
static Stay next_stay(const Range *range, uint32_t *index, Register holder) {
    const Segment *segments = range->segments.items;
    Stay stay = {segments[*index].start, segments[*index].end, holder};
    while (++*index < range->segments.count && segments[*index].start == stay.end)
        stay.end = segments[*index].end;
    return stay;
}

void occupancy_add_range(const Function *function, Occupancy *occupancy, const Range *range,
                         Register holder) {
    StayCursor at = {.occupancy = occupancy};
    for (uint32_t index = 0; index < range->segments.count;)
        add_from(function, occupancy, &at, next_stay(range, &index, holder));
}

void occupancy_remove_range(const Function *function, Occupancy *occupancy, const Range *range) {
    StayCursor at = {.occupancy = occupancy};
    for (uint32_t index = 0; index < range->segments.count;) {
        stay_seek(function, &at, slot_key(function, next_stay(range, &index, 0).start));
        StayChunk *chunk = occupancy->items[at.chunk];
        memmove(&chunk->stays[at.index], &chunk->stays[at.index + 1],
                (--chunk->count - at.index) * sizeof(Stay));
        if (chunk->count) {
            at.index = MINIMUM(at.index, chunk->count - 1);
            continue;
        }
        free(chunk);
        memmove((void *)&occupancy->items[at.chunk], (void *)&occupancy->items[at.chunk + 1],
                (--occupancy->count - at.chunk) * sizeof(StayChunk *));
    }
}

bool occupancy_overlaps(const Function *function, const Occupancy *occupancy, const Range *range) {
    StayCursor cursor = {.occupancy = occupancy};
    vector_each (Segment, segment, &range->segments) {
        const Stay *stay = stay_seek(function, &cursor, slot_key(function, segment->start));
        if (!stay || slot_before(function, stay->start, segment->end))
            return stay;
    }
    return false;
}

void occupancy_free(Occupancy *occupancy) {
    while (occupancy->count)
        free(vector_pop(occupancy));
    vector_free(occupancy);
}
