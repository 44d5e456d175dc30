// A range is built in four moves:
//
//  1. Each def is a value.
//  2. From each read with no def above it in its block, search back through predecessors as far
//     as the defs. The register is live into every block crossed.
//  3. Where different values meet, place a PHI-def; other blocks take their dominator's value.
//  4. Walk the blocks in layout order and write down the segments.
#include "engine/analysis/ranges.h"

#include "engine/analysis/flow.h"

static BlockLiveness *known(const RangeBuilder *builder, const Block *block) {
    BlockLiveness *state = &builder->blocks.items[block->id];
    return state->epoch == builder->epoch ? state : NULL;
}

static inline BlockLiveness *state_of(RangeBuilder *builder, Block *block) {
    BlockLiveness *state = &builder->blocks.items[block->id];
    if (state->epoch != builder->epoch) {
        *state =
            (BlockLiveness){.epoch = builder->epoch, .entering = NO_VALUE, .leaving = NO_VALUE};
        vector_push(&builder->touched, block);
    }
    return state;
}

static inline void need_on_entry(RangeBuilder *builder, Block *block, BlockLiveness *state,
                                 const Instruction *reader) {
    if (state->overwrites || state->reader)
        return;
    state->reader = reader;
    vector_push(&builder->live_in, block);
}

static inline void need_on_exit(RangeBuilder *builder, Block *block, const Instruction *reader) {
    BlockLiveness *state = state_of(builder, block);
    state->live_out = true;
    need_on_entry(builder, block, state, reader);
}

static void record_events(RangeBuilder *builder) {
    for (uint32_t index = 0; index < builder->events.count; index++) {
        const Event *event = &builder->events.items[index];
        Block *block = event->instruction->block;
        BlockLiveness *state = state_of(builder, block);
        if (!state->first_event)
            state->first_event = index + 1;
        if (event->kind == EVENT_READ) {
            need_on_entry(builder, block, state, event->instruction);
            continue;
        }
        state->overwrites = true;
        state->leaving = event->kind == EVENT_DEF ? builder->definitions.count : NO_VALUE;
        if (event->kind == EVENT_DEF)
            vector_push(&builder->definitions, event->slot);
    }
}

// Returns whether some path brings no value: it starts the function or abandons the lanes.
static bool search_backward(Function *function, RangeBuilder *builder) {
    bool undefined = false;
    vector_each (PhiRead, read, &builder->phi_reads)
        need_on_exit(builder, read->predecessor, read->phi);
    for (uint32_t index = 0; index < builder->live_in.count; index++) {
        Block *block = builder->live_in.items[index];
        const Instruction *reader = known(builder, block)->reader;
        if (block == function->first->block)
            builder->undefined_read = reader;
        undefined |= block == function->first->block || !block->predecessors.count;
        each_item (Block *, predecessor, &block->predecessors)
            need_on_exit(builder, predecessor, reader);
    }
    vector_each (Event, event, &builder->events)
        undefined |= event->kind == EVENT_ABANDON;
    return undefined;
}

// Keeps, of the blocks that need the register, only those that some def reaches.
static void drop_undefined_blocks(RangeBuilder *builder) {
    each_item (Block *, block, &builder->touched)
        if (known(builder, block)->leaving != NO_VALUE)
            vector_push(&builder->pending, block);
    builder->live_in.count = 0;
    while (builder->pending.count) {
        const Block *block = vector_pop(&builder->pending);
        vector_each (Edge, edge, &block->successors) {
            BlockLiveness *state = known(builder, edge->block);
            if (!state || !state->reader || state->defined_on_entry)
                continue;
            state->defined_on_entry = true;
            vector_push(&builder->live_in, edge->block);
            if (!state->overwrites)
                vector_push(&builder->pending, edge->block);
        }
    }
}

static uint32_t value_leaving(const BlockLiveness *state) {
    return state->overwrites ? state->leaving : state->entering;
}

static bool values_meet(Function *function, const Flow *flow, const RangeBuilder *builder,
                        const Block *block) {
    const Block *dominator = flow->dominator.items[block->id];
    const BlockLiveness *above = dominator ? known(builder, dominator) : NULL;
    if (!above || !above->live_out)
        return true;
    uint32_t inherited = value_leaving(above);
    each_item (Block *, predecessor, &block->predecessors) {
        const BlockLiveness *state = known(builder, predecessor);
        uint32_t value = value_leaving(state);
        if (value == inherited)
            continue;
        // A differing value from above the dominator is only one that has not been updated yet.
        if (value == NO_VALUE
                ? state->overwrites
                : dominates(flow, dominator,
                            slot_entry(function, builder->definitions.items[value])->block))
            return true;
    }
    return false;
}

static void give_phi(RangeBuilder *builder, const Block *block, BlockLiveness *state) {
    state->has_phi = true;
    state->entering = builder->definitions.count;
    vector_push(&builder->definitions, block_start(block));
}

static void place_phis(Function *function, RangeBuilder *builder) {
    const Flow *flow = flow_of(function);
    bits_clear(&builder->positions);
    each_item (Block *, block, &builder->live_in) {
        if (flow->order_position.items[block->id] == UNREACHED)
            give_phi(builder, block, known(builder, block));
        else
            bits_add(&builder->positions, flow->order_position.items[block->id]);
    }
    // Dominators come first in this order, so only a new PHI-def calls for another round.
    for (uint32_t before = 0; before != builder->definitions.count;) {
        bool first_round = before == 0;
        before = first_round ? NO_VALUE : builder->definitions.count;
        bits_each (position, &builder->positions) {
            const Block *block = flow->order.items[position];
            BlockLiveness *state = known(builder, block);
            if (state->has_phi)
                continue;
            if ((block->predecessors.count != 1 || !position) &&
                values_meet(function, flow, builder, block))
                give_phi(builder, block, state);
            else
                state->entering = value_leaving(known(builder, flow->dominator.items[block->id]));
        }
    }
}

// The one value that the search found, or NO_VALUE if it found several.
static uint32_t only_reaching_value(const RangeBuilder *builder) {
    uint32_t only = NO_VALUE;
    each_item (Block *, block, &builder->touched) {
        const BlockLiveness *state = known(builder, block);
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
        each_item (Block *, block, &builder->live_in)
            known(builder, block)->entering = only;
        return;
    }
    if (builder->partly_undefined ||
        flow_of(function)->order.count < flow_of(function)->layout.count)
        drop_undefined_blocks(builder);
    if (builder->live_in.count)
        place_phis(function, builder);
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

static void number_value(RangeBuilder *builder, uint32_t value) {
    builder->renumbered.items[value] = builder->range.values.count;
    vector_push(&builder->range.values, builder->definitions.items[value]);
}

static void write_block(RangeBuilder *builder, const Block *block, uint32_t *next_def) {
    const BlockLiveness *state = known(builder, block);
    Segment open = {block_start(block), block_start(block), state->entering};
    if (state->has_phi)
        number_value(builder, state->entering);
    for (uint32_t index = state->first_event - 1; index < builder->events.count; index++) {
        const Event *event = &builder->events.items[index];
        if (event->instruction->block != block)
            break;
        if (event->kind == EVENT_READ) {
            open.end = event->slot;
            continue;
        }
        // Only in code that reads an early-clobber def's own register untied.
        if (slot_entry_id(open.end) == slot_entry_id(event->slot) && open.end > event->slot)
            open.end = event->slot;
        add_segment(&builder->range, open);
        open = (Segment){event->slot, slot_with_kind(event->slot, SLOT_DEAD), NO_VALUE};
        if (event->kind == EVENT_DEF)
            number_value(builder, open.value = (*next_def)++);
    }
    if (state->live_out)
        open.end = block_end(block);
    add_segment(&builder->range, open);
}

static void write_segments(Function *function, RangeBuilder *builder) {
    uint32_t next_def = 0;
    vector_extend(&builder->renumbered, builder->definitions.count);
    if (builder->touched.count == 1) {
        write_block(builder, builder->touched.items[0], &next_def);
    } else {
        const Flow *flow = layout_of(function);
        bits_clear(&builder->positions);
        each_item (Block *, block, &builder->touched)
            bits_add(&builder->positions, flow->layout_position.items[block->id]);
        bits_each (position, &builder->positions)
            write_block(builder, flow->layout.items[position], &next_def);
    }
    vector_each (Segment, segment, &builder->range.segments)
        segment->value = builder->renumbered.items[segment->value];
}

void range_build(Function *function, RangeBuilder *builder) {
    builder->epoch++;
    vector_extend(&builder->blocks, function->blocks.count);
    builder->touched.count = builder->live_in.count = builder->definitions.count = 0;
    builder->range.segments.count = builder->range.values.count = 0;
    builder->undefined_read = NULL;

    record_events(builder);
    builder->spans_blocks = builder->live_in.count || builder->phi_reads.count;
    builder->partly_undefined = builder->spans_blocks && search_backward(function, builder);
    if (builder->spans_blocks)
        choose_entering_values(function, builder);
    write_segments(function, builder);
    builder->events.count = builder->phi_reads.count = 0;
}

void range_builder_free(RangeBuilder *builder) {
    vector_free(&builder->events, &builder->phi_reads, &builder->range.segments,
                &builder->range.values, &builder->blocks, &builder->touched);
    vector_free(&builder->live_in, &builder->pending, &builder->definitions, &builder->renumbered,
                &builder->positions, &builder->partition);
}
