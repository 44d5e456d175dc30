#include "tui/draw/cfg_layout.h"

#include "db/snapshot/rebuild.h"
#include "engine/analysis/flow.h"
#include "tui/draw/tracks.h"

enum { STEM = 2 }; // how far into a box an edge to the next runs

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

static Route route_between(uint32_t from, uint32_t to) {
    return to <= from ? ROUTE_UP : to == from + 1 ? ROUTE_STRAIGHT : ROUTE_DOWN;
}

// Each block counts as two rows: edges enter at its first, and leave at its second. Short edges
// choose their lanes first, so nested ones do not cross.
static void route_edges(CfgLayout *layout, Route side, int most_lanes) {
    OWNED Numbers far_ends = {0}; // by block: the row of the furthest edge that comes to it, or 0
    OWNED Keys order = {0}, taken = {0};
    vector_extend(&far_ends, layout->blocks.count);
    vector_extend(&taken, 2 * layout->blocks.count);
    for (uint32_t from = 0; from < layout->blocks.count; from++)
        vector_each (uint32_t, to, &layout->blocks.items[from].successors)
            if (route_between(from, *to) == side && (side == ROUTE_UP || !far_ends.items[*to]))
                far_ends.items[*to] = 2 * from + 1;
    for (uint32_t to = 0; to < layout->blocks.count; to++)
        if (far_ends.items[to])
            vector_push(&order, (uint64_t)abs((int)far_ends.items[to] - 2 * (int)to) << 32 | to);
    keys_sort(&order);
    vector_each (uint64_t, key, &order) {
        uint32_t to = (uint32_t)*key;
        int near = 2 * (int)to, far = (int)far_ends.items[to];
        int lane = 1 + take_track(taken.items, MINIMUM(near, far), MAXIMUM(near, far),
                                  first_tracks(most_lanes));
        layout->blocks.items[to].lanes[side] = lane;
        layout->lane_counts[side] = MAXIMUM(layout->lane_counts[side], lane);
    }
}

// An edge that got no lane is only a stub at each end.
static void add_edge(Picture *picture, const CfgLayout *layout, uint32_t from, uint32_t to,
                     Style style) {
    Shape source = picture->shapes.items[from], target = picture->shapes.items[to];
    Route side = route_between(from, to);
    double x = side == ROUTE_DOWN ? source.to.x : source.from.x,
           outwards = side == ROUTE_UP ? -1 : 1;
    int lane = side == ROUTE_STRAIGHT ? 0 : layout->blocks.items[to].lanes[side];
    Shape arrow = {.kind = SHAPE_ARROW,
                   .style = style,
                   .looks = is_critical(layout, from, to) ? DASHED : 0,
                   .from = {x, source.to.y - 0.6},
                   .to = {x, target.from.y + 0.45},
                   .lane = x + outwards * (2 * lane + 1),
                   .subjects = {layout->blocks.items[from].id, layout->blocks.items[to].id}};
    if (side == ROUTE_STRAIGHT) {
        arrow.lane = x + STEM;
        arrow.from = (Spot){arrow.lane, source.to.y};
        arrow.to = (Spot){arrow.lane, target.from.y};
    }
    if (lane || side == ROUTE_STRAIGHT) {
        picture_add(picture, arrow);
        return;
    }
    Line leaving = {0}, arriving = {0};
    line_add(&leaving, FAINT, side == ROUTE_UP ? "┅┤" : "├┅");
    line_add(&arriving, FAINT, "┅");
    picture_add_label(picture, (Spot){MINIMUM(x, arrow.lane), arrow.from.y}, 0, leaving);
    picture_add_label(picture, (Spot){arrow.lane, arrow.to.y}, 0, arriving);
}

void cfg_add_edges(Picture *picture, const CfgLayout *layout, uint32_t chosen) {
    for (uint32_t from = 0; from < layout->blocks.count; from++)
        vector_each (uint32_t, to, &layout->blocks.items[from].successors)
            add_edge(picture, layout, from, *to,
                     from == chosen || *to == chosen ? ACCENT | BOLD : FAINT);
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
