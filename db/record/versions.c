// Finds what differs between the current versions of rows and fresh ones.
#include "db/record/recorder.h"

#include <string.h>

#define STILL_CURRENT UINT32_MAX

static void end_version(Recorder *recorder, TableId table, void *row) {
    Lifetime *life = row;
    life->until = recorder->step;
    if (life->since < life->until && table == TABLE_SEGMENTS)
        database_queue_segment(recorder->database, row);
    else if (life->since < life->until)
        database_insert(recorder->database, table, row);
}

void update_row(Recorder *recorder, TableId table, void *current, const void *fresh) {
    Lifetime *life = current;
    if (life->until && fresh && row_same(table, current, fresh))
        return;
    if (life->until) {
        end_version(recorder, table, current);
        row_free(table, current);
    }
    if (fresh) {
        row_copy(table, current, fresh);
        *life = (Lifetime){recorder->step, STILL_CURRENT};
    }
}

static bool same_segment(const SegmentRow *left, const SegmentRow *right) {
    return left->start_slot == right->start_slot && left->end_slot == right->end_slot &&
           left->def_slot == right->def_slot && left->reg == right->reg &&
           left->lanes == right->lanes && left->units == right->units;
}

// Old segments may start at entries that are gone, whose order the engine has forgotten. So the
// two sets are not merged in order: fresh segments are chained by the entry where they start.
static void replace_segments(Recorder *recorder, SegmentRows *current, uint32_t first_old,
                             uint32_t end_old) {
    SegmentRows *fresh = &recorder->fresh;
    vector_extend(&recorder->first_starting_at, recorder->function->entries.count);
    vector_extend(&recorder->next_starting_there, fresh->count + 1);
    uint32_t *first = recorder->first_starting_at.items,
             *next = recorder->next_starting_there.items;
    for (uint32_t link = 1; link <= fresh->count; link++) {
        SegmentRow *segment = &fresh->items[link - 1];
        segment->life = (Lifetime){recorder->step, STILL_CURRENT};
        next[link] = first[slot_entry_id(segment->start_slot)];
        first[slot_entry_id(segment->start_slot)] = link;
    }
    for (uint32_t index = first_old; index < end_old; index++) {
        SegmentRow *old = &current->items[index];
        uint32_t link = first[slot_entry_id(old->start_slot)];
        while (link && !same_segment(old, &fresh->items[link - 1]))
            link = next[link];
        if (link)
            fresh->items[link - 1].life = old->life;
        else
            end_version(recorder, TABLE_SEGMENTS, old);
    }
    uint32_t after = current->count - end_old;
    current->count = first_old + fresh->count + after;
    vector_reserve(current, current->count);
    if (after && first_old + fresh->count != end_old)
        memmove(current->items + first_old + fresh->count, current->items + end_old,
                after * sizeof(SegmentRow));
    vector_each (SegmentRow, segment, fresh) {
        first[slot_entry_id(segment->start_slot)] = 0;
        current->items[first_old++] = *segment;
    }
    fresh->count = 0;
}

void update_segments(Recorder *recorder, SegmentRows *current) {
    replace_segments(recorder, current, 0, current->count);
}

static bool is_recorded(const SegmentRow *row, const Range *range, uint32_t index) {
    const Segment *segment = &range->segments.items[index];
    return row->start_slot == segment->start && row->end_slot == segment->end &&
           row->def_slot == range->values.items[segment->value] && !row->lanes;
}

static void add_rows(Recorder *recorder, uint32_t id, const Range *range, uint32_t first,
                     uint32_t end) {
    const Function *function = recorder->function;
    for (const Segment *segment = range->segments.items + first; first < end; first++, segment++) {
        SegmentRow row = {.reg = id,
                          .lanes = range->lanes == ALL_LANES ? 0 : range->lanes,
                          .start_slot = segment->start,
                          .end_slot = segment->end,
                          .def_slot = range->values.items[segment->value]};
        // A value may come round a loop and run on through its own PHI-def. A row starts there.
        if (slot_before(function, row.start_slot, row.def_slot) &&
            slot_before(function, row.def_slot, row.end_slot)) {
            vector_push(&recorder->fresh, row);
            row.start_slot = vector_last(&recorder->fresh).end_slot = row.def_slot;
        }
        vector_push(&recorder->fresh, row);
    }
}

// Most of a long interval is as it was, before and after the place of the change.
void update_interval(Recorder *recorder, SegmentRows *current, uint32_t id,
                     const Interval *interval) {
    const Range *range = &interval->main;
    uint32_t first = 0, end = range->segments.count, end_old = current->count;
    while (first < MINIMUM(end, end_old) && is_recorded(&current->items[first], range, first))
        first++;
    while (!interval->subranges.count && first < MINIMUM(end, end_old) &&
           is_recorded(&current->items[end_old - 1], range, end - 1)) {
        end--;
        end_old--;
    }
    if (first < end)
        add_rows(recorder, id, range, first, end);
    vector_each (const Range, subrange, &interval->subranges)
        add_rows(recorder, id, subrange, 0, subrange->segments.count);
    replace_segments(recorder, current, first, end_old);
}
