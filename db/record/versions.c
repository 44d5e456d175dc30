// Finds what differs between the current versions of rows and fresh ones.
#include "db/record/recorder.h"

#include "engine/ir/slots.h"

#define STILL_CURRENT UINT32_MAX

static void end_version(Recorder *recorder, TableId table, void *row) {
    Lifetime *life = row;
    life->until = recorder->step;
    if (life->since < life->until)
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
void update_segments(Recorder *recorder, SegmentRows *current) {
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
    vector_each (SegmentRow, old, current) {
        uint32_t link = first[slot_entry_id(old->start_slot)];
        while (link && !same_segment(old, &fresh->items[link - 1]))
            link = next[link];
        if (link)
            fresh->items[link - 1].life = old->life;
        else
            end_version(recorder, TABLE_SEGMENTS, old);
    }
    current->count = 0;
    vector_reserve(current, fresh->count);
    vector_each (SegmentRow, segment, fresh) {
        first[slot_entry_id(segment->start_slot)] = 0;
        vector_push(current, *segment);
    }
    fresh->count = 0;
}
