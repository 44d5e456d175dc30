#include "tui/views/flow/cfg_layout.h"

#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"

// A function of empty blocks in the snapshot's shape, for the engine to find dominators and loops.
typedef struct Skeleton {
    Function *function;
    Numbers ids;    // by its own block ids, the snapshot's
    Numbers places; // likewise, their places in the column
} Skeleton;

static void build_skeleton(Skeleton *skeleton, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    Function *function = skeleton->function;
    OWNED Blocks made = {0};
    vector_extend(&made, trace->block_count);
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++) {
        uint32_t id = trace->entries.items[position].row.block;
        if (!trace->entries.items[position].label || !snapshot->blocks[id].life.until)
            continue;
        made.items[id] = edit_new_block(function, NULL, skeleton->ids.count);
        vector_push(&skeleton->ids, id);
    }
    // Searching later blocks first keeps the reverse post-order close to that of the code.
    OWNED Numbers targets = {0};
    vector_each (uint32_t, id, &skeleton->ids) {
        vector_each (uint32_t, successor, &snapshot->blocks[*id].successors)
            if (made.items[*successor])
                vector_push(&targets, made.items[*successor]->id);
        vector_sort(&targets, numbers_compare);
        while (targets.count)
            edit_add_edge(function, made.items[*id], function->blocks.items[vector_pop(&targets)],
                          0);
    }
}

static void place_blocks(Skeleton *skeleton, CfgLayout *layout) {
    Function *function = skeleton->function;
    const Flow *flow = flow_of(function);
    uint32_t unreached = flow->order.count;
    vector_each (Block *, block, &function->blocks)
        vector_push(&skeleton->places, flow->order_position.items[(*block)->id] == UNREACHED
                                           ? unreached++
                                           : flow->enter.items[(*block)->id]);
    vector_extend(&layout->blocks, function->blocks.count);
    const uint32_t *places = skeleton->places.items;
    for (uint32_t id = 0; id < function->blocks.count; id++) {
        const Block *block = function->blocks.items[id], *above = flow->dominator.items[id];
        const Loop *loop = loop_of(function, block);
        CfgBlock *placed = &layout->blocks.items[places[id]];
        *placed = (CfgBlock){.id = skeleton->ids.items[id],
                             .predecessor_count = block->predecessors.count,
                             .dominator = above ? places[above->id] : NOWHERE,
                             .tree_end = MAXIMUM(flow->leave.items[id], places[id]) + 1,
                             .header = loop ? places[loop->header->id] : NOWHERE,
                             .loop_depth = loop ? loop->depth : 0};
        vector_each (const Edge, edge, &block->successors)
            vector_push(&placed->successors, places[edge->block->id]);
        vector_sort(&placed->successors, numbers_compare);
    }
    vector_each (CfgBlock, block, &layout->blocks)
        if (block->dominator != NOWHERE)
            block->tree_depth = layout->blocks.items[block->dominator].tree_depth + 1;
}

static void measure_arrivals(CfgLayout *layout, Route side) {
    for (uint32_t place = 0; place < layout->blocks.count; place++)
        layout->blocks.items[place].arrivals[side].first =
            layout->blocks.items[place].arrivals[side].last = place * ROWS_PER_BLOCK;
    for (uint32_t from = 0; from < layout->blocks.count; from++) {
        vector_each (uint32_t, to, &layout->blocks.items[from].successors) {
            CfgBlock *target = &layout->blocks.items[*to];
            uint32_t row = from * ROWS_PER_BLOCK + 1;
            if (route_between(from, *to) != side)
                continue;
            target->arrivals[side].first = MINIMUM(target->arrivals[side].first, row);
            target->arrivals[side].last = MAXIMUM(target->arrivals[side].last, row);
        }
    }
}

static uint32_t *lanes_at(const CfgLayout *layout, Route side, uint32_t row) {
    return layout->blocks.items[row / ROWS_PER_BLOCK].lanes[side][row % ROWS_PER_BLOCK];
}

static void take_lane(CfgLayout *layout, Route side, uint32_t place, int most_lanes) {
    CfgBlock *target = &layout->blocks.items[place];
    uint32_t first = target->arrivals[side].first, last = target->arrivals[side].last;
    for (int lane = 0; lane < most_lanes; lane++) {
        uint32_t row = first;
        while (row <= last && !lanes_at(layout, side, row)[lane])
            row++;
        if (row <= last)
            continue;
        for (row = first; row <= last; row++)
            lanes_at(layout, side, row)[lane] = place + 1;
        target->arrivals[side].lane = lane + 1;
        layout->lane_counts[side] = MAXIMUM(layout->lane_counts[side], lane + 1);
        return;
    }
}

// Short edges choose first, so nested ones do not cross.
static void route_edges(CfgLayout *layout, Route side, int most_lanes) {
    measure_arrivals(layout, side);
    OWNED Keys order = {0};
    for (uint32_t place = 0; place < layout->blocks.count; place++) {
        const CfgBlock *block = &layout->blocks.items[place];
        uint64_t length = block->arrivals[side].last - block->arrivals[side].first;
        if (length)
            vector_push(&order, length << 32 | place);
    }
    keys_sort(&order);
    vector_each (uint64_t, key, &order)
        take_lane(layout, side, (uint32_t)*key, MINIMUM(most_lanes, MOST_LANES));
}

static void count_totals(CfgLayout *layout) {

    for (uint32_t place = 0; place < layout->blocks.count; place++) {
        const CfgBlock *block = &layout->blocks.items[place];
        layout->edges += block->successors.count;
        layout->loops += block->header == place;
        vector_each (uint32_t, to, &block->successors)
            layout->critical_edges += is_critical(layout, place, *to);
    }
}

void cfg_lay_out(CfgLayout *layout, const Snapshot *snapshot, int most_lanes) {
    static const Syntax no_syntax = {.name = ""};
    cfg_layout_free(layout);
    Target *target = target_undescribed("");
    Skeleton skeleton = {.function = function_new("", target, &no_syntax)};
    build_skeleton(&skeleton, snapshot);
    place_blocks(&skeleton, layout);
    route_edges(layout, ROUTE_UP, most_lanes);
    route_edges(layout, ROUTE_DOWN, most_lanes);
    function_free(skeleton.function);
    target_free(target);
    vector_free(&skeleton.ids);
    vector_free(&skeleton.places);
    count_totals(layout);
}

void cfg_layout_free(CfgLayout *layout) {
    vector_each (CfgBlock, block, &layout->blocks)
        vector_free(&block->successors);
    vector_free(&layout->blocks);
    *layout = (CfgLayout){0};
}
