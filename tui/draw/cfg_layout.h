// Where the flow graph's blocks and edges go. Blocks stand in a column, in the order of a walk of
// the dominator tree, so that only a cycle's edge points up. Edges run in lanes on either side.
#pragma once

#include "db/snapshot/snapshot.h"
#include "tui/draw/picture.h"

typedef enum Route { ROUTE_UP, ROUTE_DOWN, SIDE_COUNT, ROUTE_STRAIGHT = SIDE_COUNT } Route;

// Blocks refer to each other by their place in the column.
typedef struct CfgBlock {
    uint32_t id;
    Numbers successors;
    uint32_t predecessor_count;
    uint32_t dominator;            // NOWHERE for the entry, and for a block that nothing reaches
    uint32_t tree_depth, tree_end; // it dominates the blocks from itself up to `tree_end`
    uint32_t header, loop_depth;   // of the innermost loop round it; the header may be NOWHERE

    // All the edges that reach it by one side share a lane. Lanes count outwards from 1; it is 0
    // if the block needs none, or none was free.
    int lanes[SIDE_COUNT];
} CfgBlock;

typedef struct CfgLayout {
    VECTOR(CfgBlock) blocks;
    int lane_counts[SIDE_COUNT];
    uint32_t loops, edges, critical_edges;
} CfgLayout;

// Replaces the layout, which may be zeroed.
void cfg_lay_out(CfgLayout *layout, const Snapshot *snapshot, int most_lanes);
void cfg_layout_free(CfgLayout *layout);

// The picture's first shapes must be the blocks' boxes, one under another and equally wide.
// Critical edges are dashed, and those of the chosen block are lit.
void cfg_add_edges(Picture *picture, const CfgLayout *layout, uint32_t chosen);

static inline bool is_critical(const CfgLayout *layout, uint32_t from, uint32_t to) {
    return layout->blocks.items[from].successors.count > 1 &&
           layout->blocks.items[to].predecessor_count > 1;
}
