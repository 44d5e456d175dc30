// Chaitin's colouring, with no coalescing.
//
//  1. Simplify: push a node with fewer than K neighbours, as it is sure of a colour.
//  2. If there is none, spill the node with the least cost / degree, there and then.
//  3. If anything was spilled, add the spill code and start again. Otherwise select: pop each node,
//     and give it the first colour that its neighbours have left.
#include "engine/alloc/allocators.h"
#include "engine/alloc/colouring/colouring.h"

static bool colour(Graph *graph) {
    while (has_nodes_left(graph)) {
        if (simplify(graph))
            continue;
        Node *node = choose_spill(graph);
        // For one that must have a register, there is nothing to do but hope.
        if (node->too_short)
            push_potential_spill(graph, node);
        else
            spill_at_once(graph, node);
    }
    // A bare problem has no code to change, so what is left of it is coloured now.
    return (graph->incomplete && !graph->function->problem) || select_colours(graph);
}

static bool allocate(Allocation *allocation) {
    return colour_in_rounds(allocation, BY_SIMPLIFYING, colour);
}

const Allocator chaitin_allocator = {
    .name = "chaitin",
    .summary = "Simplifies the graph, and spills a node whenever none can be simplified.",
    .textbook = true,
    .needs = NEEDS_GRAPH,
    .allocate = allocate,
};
