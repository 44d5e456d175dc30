// Briggs's optimistic colouring, with no coalescing.
//
//  1. Simplify: push a node with fewer than K neighbours, as it is sure of a colour.
//  2. If there is none, push the node with the least cost / degree all the same. Its neighbours
//     may turn out to share colours.
//  3. Select: pop each node, and give it the first colour that its neighbours have left. Only one
//     that finds none is spilled.
#include "engine/alloc/allocators.h"
#include "engine/alloc/colouring/colouring.h"

bool colour_optimistically(Graph *graph) {
    while (has_nodes_left(graph))
        if (!simplify(graph))
            push_potential_spill(graph, choose_spill(graph));
    return select_colours(graph);
}

static bool allocate(Allocation *allocation) {
    return colour_in_rounds(allocation, BY_SIMPLIFYING, colour_optimistically);
}

const Allocator briggs_allocator = {
    .name = "briggs",
    .summary = "Simplifies the graph, and spills only a node that then finds no colour.",
    .textbook = true,
    .needs = NEEDS_GRAPH,
    .allocate = allocate,
};
