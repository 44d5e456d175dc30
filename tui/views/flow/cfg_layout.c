#include "tui/views/flow/cfg_layout.h"

#include "db/snapshot/rebuild.h"
#include "engine/analysis/flow.h"

static void place_blocks(Function *function, CfgLayout *layout) {
    const Flow *flow = flow_of(function);
    uint32_t unreached = flow->order.count;
    uint32_t *places = memory_allocate(function->blocks.count, sizeof *places);
    each_block (block, function)
        places[block->id] = is_reached(flow, block) ? flow->enter.items[block->id] : unreached++;
    vector_extend(&layout->blocks, unreached);
    each_block (block, function) {
        uint32_t id = block->id;
        const Block *above = flow->dominator.items[id];
        const Loop *loop = loop_of(function, block);
        CfgBlock *placed = &layout->blocks.items[places[id]];
        *placed = (CfgBlock){.id = id,
                             .predecessor_count = block->predecessors.count,
                             .dominator = above ? places[above->id] : NOWHERE,
                             .tree_end = MAXIMUM(flow->leave.items[id], places[id]) + 1,
                             .header = loop ? places[loop->header->id] : NOWHERE,
                             .loop_depth = loop ? loop->depth : 0};
        vector_each (const Edge, edge, &block->successors)
            vector_push(&placed->successors, places[edge->block->id]);
        vector_sort(&placed->successors, numbers_compare);
    }
    free(places);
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
    cfg_layout_free(layout);
    place_blocks(snapshot_rebuild(snapshot)->function, layout);
    route_edges(layout, ROUTE_UP, most_lanes);
    route_edges(layout, ROUTE_DOWN, most_lanes);
    count_totals(layout);
}

void cfg_layout_free(CfgLayout *layout) {
    vector_each (CfgBlock, block, &layout->blocks)
        vector_free(&block->successors);
    vector_free(&layout->blocks);
    *layout = (CfgLayout){0};
}
