// By place, the segments form an interval tree that needs no nodes. A segment is listed at its
// centre: the roundest position, in binary, that it reaches. One that touches a stretch of code
// has its centre inside the stretch, or at one of the few rounder positions around it.
#include "db/snapshot/liveness.h"

void liveness_begin(Liveness *liveness, const Trace *trace) {
    *liveness = (Liveness){
        .trace = trace,
        .by_register = memory_allocate(trace->registers.count, sizeof(LiveSegments)),
        .by_centre = memory_allocate(trace->entries.count, sizeof(LiveSegment *)),
    };
}

void liveness_free(Liveness *liveness) {
    for (uint32_t reg = 0; reg < liveness->trace->registers.count; reg++)
        vector_free(&liveness->by_register[reg]);
    free(liveness->by_register);
    free(liveness->by_centre);
    vector_free(&liveness->unnumbered);
    arena_free(&liveness->arena);
}

static Point point_of(const Liveness *liveness, uint32_t slot) {
    return point_at(liveness->trace->positions.items[slot >> 2], slot & 3);
}

// How many of the segments sort before these lanes and this start.
static uint32_t rank(LiveSegment *const *segments, uint32_t count, uint64_t lanes, Point start) {
    uint32_t at = 0;
    bisect(at, count,
           segments[at]->lanes != lanes ? segments[at]->lanes < lanes
                                        : segments[at]->start < start);
    return at;
}

static uint32_t centre_of(const LiveSegment *segment) {
    uint32_t first = point_position(segment->start), last = point_position(segment->end);
    return first == last ? last : last & UINT32_MAX << (31 - __builtin_clz(first ^ last));
}

static void link_segment(LiveSegment *segment, LiveSegment **list) {
    segment->next = *list;
    segment->link = list;
    if (*list)
        (*list)->link = &segment->next;
    *list = segment;
}

void liveness_add(Liveness *liveness, const SegmentRow *row) {
    LiveSegment *segment = liveness->spare;
    if (segment)
        liveness->spare = segment->next;
    else
        segment = ARENA_NEW(&liveness->arena, LiveSegment, 1);
    *segment = (LiveSegment){.lanes = row->lanes,
                             .start = point_of(liveness, row->start_slot),
                             .end = point_of(liveness, row->end_slot),
                             .def = point_of(liveness, row->def_slot),
                             .reg = row->reg,
                             .units = row->units,
                             .since = row->life.since,
                             .until = row->life.until};
    if (!segment->lanes)
        link_segment(segment, &liveness->by_centre[centre_of(segment)]);
    LiveSegments *list = &liveness->by_register[row->reg];
    uint32_t index = rank(list->items, list->count, segment->lanes, segment->start);
    vector_insert(list, index, segment);
    bits_add(&liveness->unnumbered, row->reg);
}

static void release(Liveness *liveness, LiveSegment *segment) {
    if (segment->link)
        *segment->link = segment->next;
    if (segment->link && segment->next)
        segment->next->link = segment->link;
    segment->next = liveness->spare;
    liveness->spare = segment;
    bits_add(&liveness->unnumbered, segment->reg);
}

void liveness_remove(Liveness *liveness, const SegmentRow *key) {
    LiveSegments *list = &liveness->by_register[key->reg];
    uint32_t index =
        rank(list->items, list->count, key->lanes, point_of(liveness, key->start_slot));
    if (index == list->count)
        return;
    release(liveness, list->items[index]);
    vector_remove(list, index);
}

void liveness_keep_only(Liveness *liveness, uint32_t step) {
    for (uint32_t reg = 0; reg < liveness->trace->registers.count; reg++) {
        LiveSegments *list = &liveness->by_register[reg];
        uint32_t kept = 0;
        vector_each (LiveSegment *, segment, list) {
            if ((*segment)->since <= step && step < (*segment)->until)
                list->items[kept++] = *segment;
            else
                release(liveness, *segment);
        }
        list->count = kept;
    }
}

// Each value has one segment that starts at its def.
static void number_range(LiveRange range) {
    uint32_t count = 0;
    vector_each (LiveSegment *, segment, &range)
        if ((*segment)->start == (*segment)->def)
            (*segment)->value = count++;
    vector_each (LiveSegment *, segment, &range) {
        const LiveSegment *first =
            (*segment)->start == (*segment)->def ? NULL : live_at(range, (*segment)->def);
        if (first)
            (*segment)->value = first->value;
    }
}

void liveness_number_values(Liveness *liveness) {
    bits_each (reg, &liveness->unnumbered) {
        if (register_kind(liveness->trace, reg) != REGISTER_VIRTUAL)
            continue;
        LiveRange range = liveness_main_range(liveness, reg);
        do
            number_range(range);
        while (liveness_next_range(liveness, reg, &range));
    }
    bits_clear(&liveness->unnumbered);
}

LiveRange liveness_main_range(const Liveness *liveness, uint32_t reg) {
    const LiveSegments *list = &liveness->by_register[reg];
    return (LiveRange){list->items, rank(list->items, list->count, 0, NOWHERE), 0};
}

bool liveness_next_range(const Liveness *liveness, uint32_t reg, LiveRange *range) {
    const LiveSegments *list = &liveness->by_register[reg];
    uint32_t first = rank(list->items, list->count, range->lanes, NOWHERE);
    if (first == list->count)
        return false;
    uint64_t lanes = list->items[first]->lanes;
    *range = (LiveRange){list->items + first,
                         rank(list->items, list->count, lanes, NOWHERE) - first, lanes};
    return true;
}

const LiveSegment *live_at(LiveRange range, Point point) {
    uint32_t started = rank(range.items, range.count, range.lanes, point + 1);
    return started && point < range.items[started - 1]->end ? range.items[started - 1] : NULL;
}

uint32_t live_value_count(LiveRange range) {
    uint32_t count = 0;
    vector_each (LiveSegment *, segment, &range)
        count += (*segment)->start == (*segment)->def;
    return count;
}

static void gather(const Liveness *liveness, uint32_t centre, uint32_t first, uint32_t last,
                   LiveSegments *found) {
    if (centre >= liveness->trace->entries.count)
        return;
    for (LiveSegment *segment = liveness->by_centre[centre]; segment; segment = segment->next)
        if (point_position(segment->start) <= last && segment->end > point_at(first, 0))
            vector_push(found, segment);
}

void liveness_between(const Liveness *liveness, uint32_t first, uint32_t last,
                      LiveSegments *found) {
    found->count = 0;
    for (uint32_t centre = first & (first - 1); centre; centre &= centre - 1)
        gather(liveness, centre, first, last, found);
    for (uint32_t centre = first; centre <= last; centre++)
        gather(liveness, centre, first, last, found);
    for (uint32_t centre = last + 1; centre < liveness->trace->entries.count;
         centre += centre & -centre)
        gather(liveness, centre, first, last, found);
}
