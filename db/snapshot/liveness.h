// The segments of a snapshot, found by register or by place.
#pragma once

#include "db/snapshot/trace.h"
#include "engine/base/bits.h"

typedef struct LiveSegment {
    uint64_t lanes; // 0 in a main range
    Point start, end, def;
    uint32_t reg, units, since, until;
    uint32_t value; // the rank of its def in its range; 0 for a physical register
    struct LiveSegment *next, **link;
} LiveSegment;

typedef VECTOR(LiveSegment *) LiveSegments;

// Some of a register's segments, in layout order. It lasts until the snapshot moves.
typedef struct LiveRange {
    LiveSegment **items;
    uint32_t count;
    uint64_t lanes;
} LiveRange;

typedef struct Liveness {
    const Trace *trace;
    LiveSegments *by_register; // sorted by lanes, then by start
    LiveSegment **by_centre;   // by position: a list of main segments that cross it
    Bits unnumbered;           // the registers whose segments have changed
    Arena arena;
    LiveSegment *spare;
} Liveness;

void liveness_begin(Liveness *liveness, const Trace *trace);
void liveness_free(Liveness *liveness);

void liveness_add(Liveness *liveness, const SegmentRow *row);
void liveness_remove(Liveness *liveness, const SegmentRow *key);
// Removes those that do not hold at the step.
void liveness_keep_only(Liveness *liveness, uint32_t step);
// To be called after adding and removing.
void liveness_number_values(Liveness *liveness);

LiveRange liveness_main_range(const Liveness *liveness, uint32_t reg);
// Moves on from the main range through the subranges. False after the last.
bool liveness_next_range(const Liveness *liveness, uint32_t reg, LiveRange *range);
// The segment that holds the point, or NULL.
const LiveSegment *live_at(LiveRange range, Point point);
uint32_t live_value_count(LiveRange range);

// Replaces `found` with the main segments that touch these positions, `last` included.
void liveness_between(const Liveness *liveness, uint32_t first, uint32_t last, LiveSegments *found);
