// Iterated register coalescing, after George and Appel. A round takes the graph apart by the first
// of these that applies:
//
//  1. simplify: push a node with fewer than K neighbours and no move, as it is sure of a colour;
//  2. coalesce: make the two ends of a move one node, if that is safe;
//  3. freeze: give up the moves of a node with fewer than K neighbours;
//  4. potential spill: push the node that is cheapest to spill, and hope.
//
// Select then pops each node and colours it. One that finds no colour is an actual spill. Until a
// round ends, coalescing changes only the graph.
#include "engine/alloc/allocators.h"
#include "engine/alloc/colouring/colouring.h"

static bool colour(Graph *graph) {
    while (has_nodes_left(graph))
        if (!simplify(graph) && !coalesce(graph) && !freeze(graph))
            push_potential_spill(graph, choose_spill(graph));
    return select_colours(graph);
}

static bool allocate(Allocation *allocation) {
    return colour_in_rounds(allocation, BY_COALESCING, colour);
}

const Allocator irc_allocator = {
    .name = "irc",
    .summary = "Colours the interference graph by iterated register coalescing, as in textbooks.",
    .textbook = true,
    .needs = NEEDS_GRAPH,
    .allocate = allocate,
};
