// The interference graph as Graphviz and TikZ draw it.
#pragma once

#include "tui/views/allocation/graph.h"

typedef enum NodeState {
    NODE_WAITING,
    NODE_ON_STACK, // its edges have left the graph
    NODE_COLOURED,
    NODE_PRECOLOURED,
    NODE_SPILLED,
} NodeState;

NodeState node_state(const Snapshot *snapshot, uint32_t node);
// What to write under its name: its register or its spill slot, "spilled", or nothing.
const char *node_place(const Snapshot *snapshot, uint32_t node);
// Whether the step is chiefly about one of its registers.
bool node_is_subject(const InterferenceGraph *graph, uint32_t node);

typedef struct GraphEdge {
    uint32_t from, to;
    EdgeKind kind;
} GraphEdge;

typedef VECTOR(GraphEdge) GraphEdges;

// Adds the edges that have an end among the nodes, each once. A move between two that interfere is
// left out. False, with the rest left out too, as soon as there are more than `most`.
bool find_edges(InterferenceGraph *graph, const Numbers *nodes, uint32_t most, GraphEdges *edges);
