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

static const BlockLiveness BLANK = {.entering = NO_VALUE, .leaving = NO_VALUE};

static uint32_t node_of(const Flow *flow, const Block *block) {
    return flow->layout_position.items[block->id];
}

static void copy_graph(const Function *function, const Flow *flow, RangeBuilder *builder) {
    Numbers *predecessors = &builder->predecessors;
    builder->nodes.count = predecessors->count = 0;
    vector_reserve(&builder->nodes, flow->layout.count + 1);
    vector_reserve(predecessors, flow->layout.count * 2);
    each_item (Block *, block, &flow->layout) {
        vector_push(&builder->nodes, (LayoutNode){.start = block_start(block),
                                                  .first_predecessor = predecessors->count});
        each_item (Block *, predecessor, &block->predecessors)
            vector_push(predecessors, node_of(flow, predecessor));
    }
    vector_push(&builder->nodes, (LayoutNode){.start = slot_at(function->end, SLOT_BLOCK),
                                              .first_predecessor = predecessors->count});
    vector_reserve(&builder->blocks, flow->layout.count);
    while (builder->blocks.count < flow->layout.count)
        vector_push(&builder->blocks, BLANK);
    vector_reserve(&builder->live_in, flow->layout.count);
    vector_reserve(&builder->pending, flow->layout.count);
    vector_extend(&builder->touched, flow->layout.count / 64 + 1);
    vector_extend(&builder->positions, flow->layout.count / 64 + 1);
}

static void copy_dominators(const Flow *flow, RangeBuilder *builder) {
    vector_extend(&builder->by_order, flow->order.count);
    for (uint32_t node = 0; node < flow->layout.count; node++) {
        uint32_t id = flow->layout.items[node]->id, position = flow->order_position.items[id];
        const Block *dominator = flow->dominator.items[id];
        builder->nodes.items[node].order_position = position;
        builder->nodes.items[node].dominator = dominator ? node_of(flow, dominator) : UNREACHED;
        each_item (Block *, predecessor, &flow->layout.items[node]->predecessors)
            builder->nodes.items[node].has_back_edge |=
                flow->order_position.items[predecessor->id] >= position;
        if (position != UNREACHED)
            builder->by_order.items[position] = node;
    }
}

static uint32_t predecessor_count(const RangeBuilder *builder, uint32_t node) {
    const LayoutNode *at = &builder->nodes.items[node];
    return at[1].first_predecessor - at->first_predecessor;
}

static inline void mark(uint64_t *words, uint32_t member) {
    words[member / 64] |= UINT64_C(1) << member % 64;
}

// Empties the set into the list, which has room for it, in rising order.
static void drain(Bits *bits, Numbers *list) {
    uint32_t *next = list->items;
    for (uint32_t word = 0, count = bits->count; word < count; word++) {
        for (uint64_t left = bits->items[word]; left; left &= left - 1)
            *next++ = word * 64 + (uint32_t)__builtin_ctzll(left);
        bits->items[word] = 0;
    }
    list->count = (uint32_t)(next - list->items);
}

static void need_on_entry(RangeBuilder *builder, uint32_t node, const Instruction *reader) {
    BlockLiveness *state = &builder->blocks.items[node];
    mark(builder->touched.items, node);
    if (state->flags & (OVERWRITES | LIVE_IN))
        return;
    state->flags |= LIVE_IN;
    builder->live_in.items[builder->live_in.count++] = (LiveInBlock){node, reader->id};
}

static void record_events(const Flow *flow, RangeBuilder *builder) {
    for (uint32_t index = 0; index < builder->events.count; index++) {
        const Event *event = &builder->events.items[index];
        uint32_t node = node_of(flow, event->instruction->block);
        BlockLiveness *state = &builder->blocks.items[node];
        if (!state->first_event)
            state->first_event = index + 1;
        if (event->kind == EVENT_READ) {
            need_on_entry(builder, node, event->instruction);
            continue;
        }
        mark(builder->touched.items, node);
        if (!(state->flags & OVERWRITES))
            vector_push(&builder->overwriting, node);
        state->flags |= OVERWRITES;
        state->leaving = event->kind == EVENT_DEF ? builder->definitions.count : NO_VALUE;
        if (event->kind == EVENT_DEF)
            vector_push(&builder->definitions, event->slot);
        else
            builder->partly_undefined = true;
    }
    vector_each (PhiRead, read, &builder->phi_reads) {
        need_on_entry(builder, node_of(flow, read->predecessor), read->phi);
        builder->blocks.items[node_of(flow, read->predecessor)].flags |= LIVE_OUT;
    }
}

static void search_backward(const Function *function, RangeBuilder *builder) {
    BlockLiveness *states = builder->blocks.items;
    uint64_t *touched = builder->touched.items;
    LiveInBlock *end = builder->live_in.items + builder->live_in.count;
    for (const LiveInBlock *live_in = builder->live_in.items; live_in < end; live_in++) {
        if (live_in->node == ENTRY_NODE)
            builder->undefined_read = function->entries.items[live_in->reader];
        if (live_in->node == ENTRY_NODE || !predecessor_count(builder, live_in->node))
            builder->partly_undefined = true;
        each_predecessor (predecessor, builder, live_in->node) {
            uint32_t node = *predecessor, flags = states[node].flags;
            if (flags) {
                states[node].flags = flags | LIVE_OUT;
                continue;
            }
            states[node].flags = LIVE_IN | LIVE_OUT;
            mark(touched, node);
            *end++ = (LiveInBlock){node, live_in->reader};
        }
    }
    builder->live_in.count = (uint32_t)(end - builder->live_in.items);
}

// Keeps, of the blocks that need the register, only those that some def reaches.
static void drop_undefined_blocks(const Flow *flow, RangeBuilder *builder) {
    builder->live_in.count = builder->pending.count = 0;
    each_item (uint32_t, node, &builder->overwriting)
        if (builder->blocks.items[node].leaving != NO_VALUE)
            vector_push(&builder->pending, node);
    while (builder->pending.count) {
        const Block *block = flow->layout.items[vector_pop(&builder->pending)];
        vector_each (Edge, edge, &block->successors) {
            uint32_t node = node_of(flow, edge->block);
            BlockLiveness *state = &builder->blocks.items[node];
            if ((state->flags & (LIVE_IN | DEFINED_ON_ENTRY)) != LIVE_IN)
                continue;
            state->flags |= DEFINED_ON_ENTRY;
            vector_push(&builder->live_in, (LiveInBlock){.node = node});
            if (!(state->flags & OVERWRITES))
                vector_push(&builder->pending, node);
        }
    }
}

static inline void set_entering(BlockLiveness *state, uint32_t value) {
    state->entering = value;
    if (!(state->flags & OVERWRITES))
        state->leaving = value;
}

static inline bool values_meet(const Function *function, const Flow *flow,
                               const RangeBuilder *builder, uint32_t node) {
    uint32_t dominator = builder->nodes.items[node].dominator;
    if (dominator == UNREACHED || !(builder->blocks.items[dominator].flags & LIVE_OUT))
        return true;
    uint32_t inherited = builder->blocks.items[dominator].leaving;
    each_predecessor (predecessor, builder, node) {
        const BlockLiveness *state = &builder->blocks.items[*predecessor];
        if (state->leaving == inherited)
            continue;
        // A differing value from above the dominator is only one that has not been updated yet.
        if (state->leaving == NO_VALUE
                ? state->flags & OVERWRITES
                : dominates(
                      flow, flow->layout.items[dominator],
                      slot_entry(function, builder->definitions.items[state->leaving])->block))
            return true;
    }
    return false;
}

static void give_phi(RangeBuilder *builder, uint32_t node) {
    builder->blocks.items[node].flags |= HAS_PHI;
    set_entering(&builder->blocks.items[node], builder->definitions.count);
    vector_push(&builder->definitions, builder->nodes.items[node].start);
}

// Goes through the pending blocks in reverse post-order, and returns whether any value changed.
// Until one does, only a back edge can bring anything new.
static inline bool pass_values_on(const Function *function, const Flow *flow, RangeBuilder *builder,
                                  bool changed) {
    const LayoutNode *nodes = builder->nodes.items;
    BlockLiveness *states = builder->blocks.items;
    const uint32_t *positions = builder->pending.items, *by_order = builder->by_order.items;
    for (uint32_t index = 0, count = builder->pending.count; index < count; index++) {
        uint32_t node = by_order[positions[index]];
        if (!(changed || nodes[node].has_back_edge) || states[node].flags & HAS_PHI)
            continue;
        if ((predecessor_count(builder, node) != 1 || node == ENTRY_NODE) &&
            values_meet(function, flow, builder, node)) {
            give_phi(builder, node);
            changed = true;
        } else {
            set_entering(&states[node], states[nodes[node].dominator].leaving);
        }
    }
    return changed;
}

static void place_phis(Function *function, const Flow *flow, RangeBuilder *builder) {
    if (!analysis_was_current(function, &builder->dominators_version))
        copy_dominators(flow, builder);
    vector_each (const LiveInBlock, live_in, &builder->live_in) {
        uint32_t position = builder->nodes.items[live_in->node].order_position;
        if (position == UNREACHED)
            give_phi(builder, live_in->node);
        else
            mark(builder->positions.items, position);
    }
    drain(&builder->positions, &builder->pending);
    pass_values_on(function, flow, builder, true);
    while (pass_values_on(function, flow, builder, false))
        continue;
}

// The one value that the search found, or NO_VALUE if it found several.
static uint32_t only_reaching_value(const RangeBuilder *builder) {
    uint32_t only = NO_VALUE;
    each_item (uint32_t, node, &builder->overwriting) {
        if (!(builder->blocks.items[node].flags & LIVE_OUT))
            continue;
        if (only != NO_VALUE)
            return NO_VALUE;
        only = builder->blocks.items[node].leaving;
    }
    return only;
}

static void choose_entering_values(Function *function, RangeBuilder *builder) {
    uint32_t only = builder->partly_undefined ? NO_VALUE : only_reaching_value(builder);
    if (only != NO_VALUE) {
        for (uint32_t index = builder->live_in.count; index--;)
            builder->blocks.items[builder->live_in.items[index].node].entering = only;
        return;
    }
    const Flow *flow = flow_of(function);
    if (builder->partly_undefined || flow->order.count < flow->layout.count)
        drop_undefined_blocks(flow, builder);
    if (builder->live_in.count)
        place_phis(function, flow, builder);
}

static inline void add_segment(Range *range, Segment segment) {
    if (segment.value != NO_VALUE && segment.start != segment.end)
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
    drain(&builder->touched, &builder->pending);
    const LayoutNode *nodes = builder->nodes.items;
    BlockLiveness *states = builder->blocks.items;
    Segment open = {.value = NO_VALUE};
    for (uint32_t index = 0, count = builder->pending.count; index < count; index++) {
        uint32_t node = builder->pending.items[index];
        BlockLiveness state = states[node];
        states[node] = BLANK;
        if (open.end != nodes[node].start || open.value != state.entering) {
            add_segment(range, open);
            open = (Segment){nodes[node].start, nodes[node].start, state.entering};
        }
        if (state.flags & HAS_PHI) {
            builder->renumbered.items[state.entering] = range->values.count;
            vector_push(&range->values, nodes[node].start);
        }
        if (state.first_event)
            open = write_events(builder, &builder->events.items[state.first_event - 1], open);
        if (state.flags & LIVE_OUT)
            open.end = nodes[node + 1].start;
    }
    add_segment(range, open);
    vector_each (Segment, segment, &range->segments)
        segment->value = builder->renumbered.items[segment->value];
}

static void build_across_blocks(Function *function, RangeBuilder *builder) {
    const Flow *flow = layout_of(function);
    if (!analysis_was_current(function, &builder->nodes_version))
        copy_graph(function, flow, builder);
    builder->overwriting.count = builder->live_in.count = builder->definitions.count = 0;
    record_events(flow, builder);
    builder->spans_blocks = builder->live_in.count || builder->phi_reads.count;
    builder->partly_undefined &= builder->spans_blocks;
    if (builder->spans_blocks) {
        search_backward(function, builder);
        choose_entering_values(function, builder);
    }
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
                &builder->positions, &builder->partition, &builder->overwriting);
}
