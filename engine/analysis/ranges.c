// A range is built in four moves:
//
//  1. Each def is a value.
//  2. From each read with no def above it in its block, search back through predecessors as far
//     as the defs. The register is live into every block crossed.
//  3. Where different values meet, place a PHI-def; other blocks take their dominator's value.
//  4. Walk the blocks in layout order and write down the segments.
#include "engine/analysis/ranges.h"

#include "engine/analysis/analyses.h"

enum { ENTRY_NODE = 0 };

#define each_predecessor(predecessor, builder, node)                                               \
    for (const uint32_t *predecessor = (builder)->predecessors.items +                             \
                                       (builder)->nodes.items[node].first_predecessor,             \
                        *predecessor##_end = (builder)->predecessors.items +                       \
                                             (builder)->nodes.items[(node) + 1].first_predecessor; \
         (predecessor) < predecessor##_end; (predecessor)++)

static uint32_t node_of(const Flow *flow, const Block *block) {
    return flow->layout_position.items[block->id];
}

static void copy_graph(const Function *function, const Flow *flow, RangeBuilder *builder) {
    Numbers *predecessors = &builder->predecessors;
    builder->nodes.count = predecessors->count = 0;
    vector_reserve(&builder->nodes, flow->layout.count + 1);
    vector_reserve(predecessors, flow->layout.count * 2);
    each_item (Block *, block, &flow->layout) {
        vector_push(&builder->nodes, (LayoutNode){block_start(block), predecessors->count, 0, 0});
        each_item (Block *, predecessor, &block->predecessors)
            vector_push(predecessors, node_of(flow, predecessor));
    }
    vector_push(&builder->nodes,
                (LayoutNode){slot_at(function->end, SLOT_BLOCK), predecessors->count, 0, 0});
    vector_extend(&builder->blocks, flow->layout.count);
}

static void copy_dominators(const Flow *flow, RangeBuilder *builder) {
    vector_extend(&builder->by_order, flow->order.count);
    for (uint32_t node = 0; node < flow->layout.count; node++) {
        uint32_t id = flow->layout.items[node]->id, position = flow->order_position.items[id];
        const Block *dominator = flow->dominator.items[id];
        builder->nodes.items[node].order_position = position;
        builder->nodes.items[node].dominator = dominator ? node_of(flow, dominator) : UNREACHED;
        if (position != UNREACHED)
            builder->by_order.items[position] = node;
    }
}

static uint32_t predecessor_count(const RangeBuilder *builder, uint32_t node) {
    const LayoutNode *at = &builder->nodes.items[node];
    return at[1].first_predecessor - at->first_predecessor;
}

static BlockLiveness *known(const RangeBuilder *builder, uint32_t node) {
    BlockLiveness *state = &builder->blocks.items[node];
    return state->epoch == builder->epoch ? state : NULL;
}

static inline BlockLiveness *state_of(RangeBuilder *builder, uint32_t node) {
    BlockLiveness *state = &builder->blocks.items[node];
    if (state->epoch != builder->epoch) {
        *state =
            (BlockLiveness){.epoch = builder->epoch, .entering = NO_VALUE, .leaving = NO_VALUE};
        vector_push(&builder->touched, node);
    }
    return state;
}

static inline void need_on_entry(RangeBuilder *builder, uint32_t node, BlockLiveness *state,
                                 const Instruction *reader) {
    if (state->overwrites || state->reader)
        return;
    state->reader = reader;
    vector_push(&builder->live_in, node);
}

static inline void need_on_exit(RangeBuilder *builder, uint32_t node, const Instruction *reader) {
    BlockLiveness *state = state_of(builder, node);
    state->live_out = true;
    need_on_entry(builder, node, state, reader);
}

static void record_events(const Flow *flow, RangeBuilder *builder) {
    for (uint32_t index = 0; index < builder->events.count; index++) {
        const Event *event = &builder->events.items[index];
        uint32_t node = node_of(flow, event->instruction->block);
        BlockLiveness *state = state_of(builder, node);
        if (!state->first_event)
            state->first_event = index + 1;
        if (event->kind == EVENT_READ) {
            need_on_entry(builder, node, state, event->instruction);
            continue;
        }
        state->overwrites = true;
        state->leaving = event->kind == EVENT_DEF ? builder->definitions.count : NO_VALUE;
        if (event->kind == EVENT_DEF)
            vector_push(&builder->definitions, event->slot);
    }
}

// Returns whether some path brings no value: it starts the function or abandons the lanes.
static bool search_backward(const Flow *flow, RangeBuilder *builder) {
    bool undefined = false;
    vector_each (PhiRead, read, &builder->phi_reads)
        need_on_exit(builder, node_of(flow, read->predecessor), read->phi);
    for (uint32_t index = 0; index < builder->live_in.count; index++) {
        uint32_t node = builder->live_in.items[index];
        const Instruction *reader = builder->blocks.items[node].reader;
        if (node == ENTRY_NODE)
            builder->undefined_read = reader;
        undefined |= node == ENTRY_NODE || !predecessor_count(builder, node);
        each_predecessor (predecessor, builder, node)
            need_on_exit(builder, *predecessor, reader);
    }
    vector_each (Event, event, &builder->events)
        undefined |= event->kind == EVENT_ABANDON;
    return undefined;
}

// Keeps, of the blocks that need the register, only those that some def reaches.
static void drop_undefined_blocks(const Flow *flow, RangeBuilder *builder) {
    each_item (uint32_t, node, &builder->touched)
        if (builder->blocks.items[node].leaving != NO_VALUE)
            vector_push(&builder->pending, node);
    builder->live_in.count = 0;
    while (builder->pending.count) {
        const Block *block = flow->layout.items[vector_pop(&builder->pending)];
        vector_each (Edge, edge, &block->successors) {
            uint32_t node = node_of(flow, edge->block);
            BlockLiveness *state = known(builder, node);
            if (!state || !state->reader || state->defined_on_entry)
                continue;
            state->defined_on_entry = true;
            vector_push(&builder->live_in, node);
            if (!state->overwrites)
                vector_push(&builder->pending, node);
        }
    }
}

static uint32_t value_leaving(const BlockLiveness *state) {
    return state->overwrites ? state->leaving : state->entering;
}

static bool values_meet(Function *function, const Flow *flow, const RangeBuilder *builder,
                        uint32_t node) {
    uint32_t dominator = builder->nodes.items[node].dominator;
    const BlockLiveness *above = dominator == UNREACHED ? NULL : known(builder, dominator);
    if (!above || !above->live_out)
        return true;
    uint32_t inherited = value_leaving(above);
    each_predecessor (predecessor, builder, node) {
        const BlockLiveness *state = &builder->blocks.items[*predecessor];
        uint32_t value = value_leaving(state);
        if (value == inherited)
            continue;
        // A differing value from above the dominator is only one that has not been updated yet.
        if (value == NO_VALUE
                ? state->overwrites
                : dominates(flow, flow->layout.items[dominator],
                            slot_entry(function, builder->definitions.items[value])->block))
            return true;
    }
    return false;
}

static void give_phi(RangeBuilder *builder, uint32_t node) {
    builder->blocks.items[node].has_phi = true;
    builder->blocks.items[node].entering = builder->definitions.count;
    vector_push(&builder->definitions, builder->nodes.items[node].start);
}

static void place_phis(Function *function, const Flow *flow, RangeBuilder *builder) {
    if (!analysis_was_current(function, &builder->dominators_version))
        copy_dominators(flow, builder);
    const LayoutNode *nodes = builder->nodes.items;
    BlockLiveness *states = builder->blocks.items;
    bits_clear(&builder->positions);
    each_item (uint32_t, node, &builder->live_in) {
        if (nodes[node].order_position == UNREACHED)
            give_phi(builder, node);
        else
            bits_add(&builder->positions, nodes[node].order_position);
    }
    // Dominators come first in this order, so only a new PHI-def calls for another round.
    for (uint32_t before = 0; before != builder->definitions.count;) {
        bool first_round = before == 0;
        before = first_round ? NO_VALUE : builder->definitions.count;
        bits_each (position, &builder->positions) {
            uint32_t node = builder->by_order.items[position];
            if (states[node].has_phi)
                continue;
            if ((predecessor_count(builder, node) != 1 || node == ENTRY_NODE) &&
                values_meet(function, flow, builder, node))
                give_phi(builder, node);
            else
                states[node].entering = value_leaving(&states[nodes[node].dominator]);
        }
    }
}

// The one value that the search found, or NO_VALUE if it found several.
static uint32_t only_reaching_value(const RangeBuilder *builder) {
    uint32_t only = NO_VALUE;
    each_item (uint32_t, node, &builder->touched) {
        const BlockLiveness *state = &builder->blocks.items[node];
        if (!state->first_event)
            break; // those with events were touched first
        if (!state->live_out || !state->overwrites)
            continue;
        if (only != NO_VALUE)
            return NO_VALUE;
        only = state->leaving;
    }
    return only;
}

static void choose_entering_values(Function *function, RangeBuilder *builder) {
    uint32_t only = builder->partly_undefined ? NO_VALUE : only_reaching_value(builder);
    if (only != NO_VALUE) {
        each_item (uint32_t, node, &builder->live_in)
            builder->blocks.items[node].entering = only;
        return;
    }
    const Flow *flow = flow_of(function);
    if (builder->partly_undefined || flow->order.count < flow->layout.count)
        drop_undefined_blocks(flow, builder);
    if (builder->live_in.count)
        place_phis(function, flow, builder);
}

static inline void add_segment(Range *range, Segment segment) {
    if (segment.value == NO_VALUE || segment.start == segment.end)
        return;
    Segment *last = range->segments.count ? &vector_last(&range->segments) : NULL;
    // In a loop that nothing enters, a value can come round to its own def. It starts anew there.
    if (last && last->end == segment.start && last->value == segment.value &&
        is_phi_def(segment.start))
        last->end = segment.end;
    else
        vector_push(&range->segments, segment);
}

// Writes the segments of the block that `event` is in, but for the last, which it returns. `open`
// is the one that the block starts with. Values are numbered in layout order as they are met.
static inline Segment write_events(RangeBuilder *builder, const Event *event, Segment open) {
    const Event *end = builder->events.items + builder->events.count;
    for (const Block *block = event->instruction->block;
         event < end && event->instruction->block == block; event++) {
        if (event->kind == EVENT_READ) {
            open.end = event->slot;
            continue;
        }
        // Only in code that reads an early-clobber def's own register untied.
        if (slot_entry_id(open.end) == slot_entry_id(event->slot) && open.end > event->slot)
            open.end = event->slot;
        add_segment(&builder->range, open);
        open = (Segment){event->slot, slot_with_kind(event->slot, SLOT_DEAD), NO_VALUE};
        if (event->kind != EVENT_DEF)
            continue;
        open.value = builder->renumbered.count;
        vector_push(&builder->renumbered, builder->range.values.count);
        vector_push(&builder->range.values, event->slot);
    }
    return open;
}

static void write_segments(RangeBuilder *builder) {
    Range *range = &builder->range;
    vector_reserve(&builder->renumbered, builder->definitions.count);
    bits_clear(&builder->positions);
    each_item (uint32_t, node, &builder->touched)
        bits_add(&builder->positions, node);
    bits_each (node, &builder->positions) {
        const BlockLiveness *state = &builder->blocks.items[node];
        const LayoutNode *at = &builder->nodes.items[node];
        Segment open = {at->start, at->start, state->entering};
        if (state->has_phi) {
            builder->renumbered.items[state->entering] = range->values.count;
            vector_push(&range->values, at->start);
        }
        if (state->first_event)
            open = write_events(builder, &builder->events.items[state->first_event - 1], open);
        if (state->live_out)
            open.end = at[1].start;
        add_segment(range, open);
    }
    vector_each (Segment, segment, &range->segments)
        segment->value = builder->renumbered.items[segment->value];
}

static void build_across_blocks(Function *function, RangeBuilder *builder) {
    const Flow *flow = layout_of(function);
    if (!analysis_was_current(function, &builder->nodes_version))
        copy_graph(function, flow, builder);
    builder->epoch++;
    builder->touched.count = builder->live_in.count = builder->definitions.count = 0;
    record_events(flow, builder);
    builder->spans_blocks = builder->live_in.count || builder->phi_reads.count;
    builder->partly_undefined = builder->spans_blocks && search_backward(flow, builder);
    if (builder->spans_blocks)
        choose_entering_values(function, builder);
    write_segments(builder);
}

// Most registers are defined and read in one block, and need no search.
static bool stays_in_block(const RangeBuilder *builder) {
    const Event *first = builder->events.items;
    return first->kind != EVENT_READ &&
           first->instruction->block == vector_last(&builder->events).instruction->block;
}

void range_build(Function *function, RangeBuilder *builder) {
    builder->range.segments.count = builder->range.values.count = builder->renumbered.count = 0;
    builder->undefined_read = NULL;
    builder->spans_blocks = builder->partly_undefined = false;
    if (builder->phi_reads.count || (builder->events.count && !stays_in_block(builder)))
        build_across_blocks(function, builder);
    else if (builder->events.count)
        add_segment(&builder->range,
                    write_events(builder, builder->events.items, (Segment){.value = NO_VALUE}));
    builder->events.count = builder->phi_reads.count = 0;
}

void range_builder_free(RangeBuilder *builder) {
    vector_free(&builder->events, &builder->phi_reads, &builder->range.segments,
                &builder->range.values, &builder->nodes, &builder->predecessors, &builder->by_order,
                &builder->blocks, &builder->touched);
    vector_free(&builder->live_in, &builder->pending, &builder->definitions, &builder->renumbered,
                &builder->positions, &builder->partition);
}
