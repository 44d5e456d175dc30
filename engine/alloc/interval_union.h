// Who holds one register or stack slot, and when: a sorted set of stays that do not overlap.
// It is kept in chunks, so that adding to a long one moves little.
#pragma once

#include "engine/analysis/intervals.h"

typedef struct Stay {
    Slot start, end;
    Register holder;
} Stay;

enum { STAYS_PER_CHUNK = 64 };

typedef struct StayChunk {
    uint32_t count;
    Stay stays[STAYS_PER_CHUNK];
} StayChunk;

// A zeroed one is empty and ready. No chunk is empty.
typedef VECTOR(StayChunk *) Occupancy;

// A place in an occupancy. It only moves forward, and lasts until the occupancy changes.
typedef struct StayCursor {
    const Occupancy *occupancy;
    uint32_t chunk, index;
} StayCursor;

const Stay *stay_search(const Function *function, StayCursor *cursor, uint32_t key);

// Moves to the first stay that ends after the key, and returns it; NULL if there is none.
static inline const Stay *stay_seek(const Function *function, StayCursor *cursor, uint32_t key) {
    if (cursor->chunk == cursor->occupancy->count)
        return NULL;
    // In a walk, that is mostly this one or the next.
    const StayChunk *chunk = cursor->occupancy->items[cursor->chunk];
    const Stay *stay = &chunk->stays[cursor->index];
    if (slot_key(function, stay->end) > key)
        return stay;
    if (cursor->index + 1 < chunk->count && slot_key(function, stay[1].end) > key)
        return &chunk->stays[++cursor->index];
    return stay_search(function, cursor, key);
}

void occupancy_add(const Function *function, Occupancy *occupancy, Stay stay);
void occupancy_add_range(const Function *function, Occupancy *occupancy, const Range *range,
                         Register holder);
void occupancy_remove_range(const Function *function, Occupancy *occupancy, const Range *range);
bool occupancy_overlaps(const Function *function, const Occupancy *occupancy, const Range *range);
void occupancy_free(Occupancy *occupancy);
