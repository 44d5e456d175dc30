// What the graph view's list and its picture share.
#pragma once

#include "db/query/interference.h"
#include "tui/views/view.h"

typedef enum EdgeKind { EDGE_INTERFERENCE, EDGE_MOVE } EdgeKind;

bool is_on_stack(const Snapshot *snapshot, uint32_t reg);
// Replaces `nodes` with those at the other ends of a node's edges, rising, each once. Those on the
// stack have left the graph, and are left out.
void find_adjacent(InterferenceGraph *graph, uint32_t node, EdgeKind kind, Numbers *nodes);
// In its colour if it has one.
Style node_style(const Snapshot *snapshot, uint32_t node);
// "a&b", with as many of its registers as fit the width.
void add_node(Line *line, const InterferenceGraph *graph, uint32_t node, Style style, int width);

// Replaces `seats` with every register, in the order round a circle that the picture gives them.
// False if there are too many for a picture.
bool graph_seats(InterferenceGraph *graph, Numbers *seats);
// The whole graph if it fits, or else the chosen node's neighbourhood. Returns the rows it took.
int draw_graph_picture(InterferenceGraph *graph, uint32_t chosen, Area area);
