// The interference graph's nodes and edges, as every list and drawing of it shows them.
#pragma once

#include "db/query/interference.h"
#include "tui/draw/line.h"

typedef enum NodeState {
    NODE_WAITING,
    NODE_ON_STACK, // its edges have left the graph
    NODE_COLOURED,
    NODE_PRECOLOURED,
    NODE_SPILLED,
} NodeState;

bool is_on_stack(const Snapshot *snapshot, uint32_t reg);
bool is_on_list(const Snapshot *snapshot, uint32_t reg, const char *worklist);
// It was pushed with no promise of a colour, and is still on the stack.
bool is_potential_spill(const Snapshot *snapshot, uint32_t reg);
// The node that was pushed last, or 0.
uint32_t stack_top(const InterferenceGraph *graph);
NodeState node_state(const Snapshot *snapshot, uint32_t node);
// In its colour if it has one.
Style node_style(const Snapshot *snapshot, uint32_t node);
// "a&b", with as many of its registers as fit the width.
void add_node(Line *line, const InterferenceGraph *graph, uint32_t node, Style style, int width);
// What to write under its name: its register or its spill slot, "spilled", or nothing.
const char *node_place(const Snapshot *snapshot, uint32_t node);
// The node that the step is chiefly about, or 0.
uint32_t subject_node(const InterferenceGraph *graph);

typedef enum EdgeKind { EDGE_INTERFERENCE, EDGE_MOVE } EdgeKind;

// Replaces `nodes` with those at the other ends of a node's edges, rising, each once. Those on the
// stack have left the graph, and are left out.
void find_adjacent(InterferenceGraph *graph, uint32_t node, EdgeKind kind, Numbers *nodes);

typedef struct GraphEdge {
    uint32_t from, to;
    EdgeKind kind;
    bool stacked; // an end is on the stack
} GraphEdge;

typedef VECTOR(GraphEdge) GraphEdges;

// Adds the edges that have an end among the nodes, each once. A move between two that interfere is
// left out. False, with the rest left out too, once more than `most` are still in the graph.
bool find_edges(InterferenceGraph *graph, const Numbers *nodes, uint32_t most, GraphEdges *edges);
