#include "engine/analysis/joined.h"

#define FOLDED NO_VALUE

static void take_values(Range *joined, const Range *range, uint32_t *renumbered, uint32_t first,
                        uint32_t end) {
    Slot *values = joined->values.items;
    uint32_t count = joined->values.count;
    for (uint32_t value = first; value < end; value++) {
        if (renumbered[value] == FOLDED)
            continue;
        renumbered[value] = count;
        values[count++] = range->values.items[value];
    }
    joined->values.count = count;
}

static void join_values(Function *function, const Range *const ranges[2], int longer,
                        RangeMerger *merger) {
    Numbers *renumbered = merger->renumbered;
    for (int side = 0; side < 2; side++) {
        renumbered[side].count = 0;
        vector_extend(&renumbered[side], ranges[side]->values.count);
    }
    vector_each (Fold, fold, &merger->folds)
        renumbered[fold->value & 1].items[fold->value >> 1] = FOLDED;

    Range *joined = &merger->range;
    const Range *many = ranges[longer], *few = ranges[!longer];
    joined->values.count = 0;
    vector_reserve_in(&function->arena, &joined->values, many->values.count + few->values.count);
    uint32_t taken = 0;
    for (uint32_t value = 0; value < few->values.count; value++) {
        uint32_t end = range_values_before(function, many, few->values.items[value]);
        take_values(joined, many, renumbered[longer].items, taken, end);
        take_values(joined, few, renumbered[!longer].items, value, value + 1);
        taken = end;
    }
    take_values(joined, many, renumbered[longer].items, taken, many->values.count);
    vector_each (Fold, fold, &merger->folds)
        renumbered[fold->value & 1].items[fold->value >> 1] =
            renumbered[fold->into & 1].items[fold->into >> 1];
}

// For segments that overlap nothing.
static void take_segments(Range *joined, const uint32_t *renumbered, const Segment *segment,
                          const Segment *end) {
    Segment *next = joined->segments.items + joined->segments.count;
    for (; segment < end; segment++) {
        uint32_t value = renumbered[segment->value];
        if (next != joined->segments.items && next[-1].end == segment->start &&
            next[-1].value == value)
            next[-1].end = segment->end;
        else
            *next++ = (Segment){segment->start, segment->end, value};
    }
    joined->segments.count = (uint32_t)(next - joined->segments.items);
}

// False if it overlaps another value.
static bool take_segment(const Function *function, Range *joined, const uint32_t *renumbered,
                         const Segment *segment) {
    Segment *last = joined->segments.count ? &vector_last(&joined->segments) : NULL;
    if (!last || !slot_before(function, segment->start, last->end)) {
        take_segments(joined, renumbered, segment, segment + 1);
        return true;
    }
    if (slot_before(function, last->end, segment->end))
        last->end = segment->end;
    return last->value == renumbered[segment->value];
}

static bool join_segments(Function *function, const Range *const ranges[2], int longer,
                          RangeMerger *merger) {
    Range *joined = &merger->range;
    const Range *many = ranges[longer], *few = ranges[!longer];
    const uint32_t *renumbered = merger->renumbered[longer].items;
    const Segment *next = many->segments.items, *end = next + many->segments.count;
    joined->segments.count = 0;
    vector_reserve_in(&function->arena, &joined->segments,
                      many->segments.count + few->segments.count);
    bool agree = true;
    vector_each (const Segment, segment, &few->segments) {
        const Segment *near = range_find(function, many, segment->start);
        near = near ? MAXIMUM(near, next) : end;
        take_segments(joined, renumbered, next, near);
        next = near;
        if (next < end && slot_before(function, next->start, segment->start))
            agree &= take_segment(function, joined, renumbered, next++);
        agree &= take_segment(function, joined, merger->renumbered[!longer].items, segment);
        while (next < end && slot_before(function, next->start, segment->end))
            agree &= take_segment(function, joined, renumbered, next++);
    }
    take_segments(joined, renumbered, next, end);
    return agree;
}

void interval_join(Function *function, Register survivor, Register merged, RangeMerger *merger) {
    Interval *interval = virtual_of(function, survivor)->interval;
    const Interval *other = virtual_of(function, merged)->interval;
    if (interval->partly_undefined || other->partly_undefined ||
        (function->tracks_lanes && class_of(function, survivor)->has_disjoint_subregisters) ||
        !interval->main.values.count || !other->main.values.count)
        return;
    const Range *const ranges[] = {&interval->main, &other->main};
    int longer = other->main.segments.count > interval->main.segments.count;
    join_values(function, ranges, longer, merger);
    if (!join_segments(function, ranges, longer, merger))
        return;
    interval->spans_blocks |= other->spans_blocks;
    interval->subranges.count = 0;
    // Trading the space saves a copy, but a short range must not keep a long one's.
    if (merger->range.segments.count >= merger->range.segments.capacity / 4) {
        Range old = interval->main;
        interval->main = merger->range;
        interval->main.lanes = old.lanes;
        merger->range = old;
    } else {
        range_store(function, &interval->main, &merger->range);
    }
    interval_mark_current(function, survivor);
}
