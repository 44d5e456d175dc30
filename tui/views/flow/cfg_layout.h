// Where the cfg view puts blocks and edges. Blocks stand in a column, in the order of a walk of the
// dominator tree, so that only a cycle's edge points up. Edges run in lanes on either side.
#pragma once

#include "db/snapshot/snapshot.h"

// An edge enters a block's first row, and leaves its second.
enum { ROWS_PER_BLOCK = 3, MOST_LANES = 12 };

typedef enum Route { ROUTE_UP, ROUTE_DOWN, SIDE_COUNT, ROUTE_STRAIGHT = SIDE_COUNT } Route;

// Blocks refer to each other by their place in the column.
typedef struct CfgBlock {
    uint32_t id;
    Numbers successors;
    uint32_t predecessor_count;
    uint32_t dominator;            // NOWHERE for the entry, and for a block that nothing reaches
    uint32_t tree_depth, tree_end; // it dominates the blocks from itself up to `tree_end`
    uint32_t header, loop_depth;   // of the innermost loop round it; the header may be NOWHERE

    // All the edges that reach it by one side share a lane, from row `first` to row `last`.
    struct {
        uint32_t first, last;
        int lane; // from 1, counted outwards; 0 if it needs none, or none was free
    } arrivals[SIDE_COUNT];
    // By side, row and lane: 1 + the block that the lane leads to there, or 0.
    uint32_t lanes[SIDE_COUNT][ROWS_PER_BLOCK][MOST_LANES];
} CfgBlock;

typedef struct CfgLayout {
    VECTOR(CfgBlock) blocks;
    int lane_counts[SIDE_COUNT];
    uint32_t loops, edges, critical_edges;
} CfgLayout;

// Replaces the layout, which may be zeroed.
void cfg_lay_out(CfgLayout *layout, const Snapshot *snapshot, int most_lanes);
void cfg_layout_free(CfgLayout *layout);

static inline Route route_between(uint32_t from, uint32_t to) {
    return to <= from ? ROUTE_UP : to == from + 1 ? ROUTE_STRAIGHT : ROUTE_DOWN;
}

static inline bool is_critical(const CfgLayout *layout, uint32_t from, uint32_t to) {
    return layout->blocks.items[from].successors.count > 1 &&
           layout->blocks.items[to].predecessor_count > 1;
}
