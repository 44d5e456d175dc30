// DSATUR, after Brélaz. A node's saturation is the number of colours that its neighbours have.
//
//  1. Take the uncoloured node of greatest saturation. Of equals, take the one with the most
//     uncoloured neighbours, and of those the one that is named first.
//  2. Give it the first colour that its neighbours have left, or spill it if there is none.
#include "engine/alloc/allocators.h"
#include "engine/alloc/colouring/ranking.h"

// `left` has the colours that each node can still have, by virtual index.
static uint32_t saturation(const Graph *graph, const Node *node, const Bits *left) {
    return colours_of(graph, node)->count - bits_count(&left[virtual_index(node->reg)]);
}

static bool colour(Graph *graph) {
    Ranking ranking = {.measures = {"saturation", "uncoloured neighbours"},
                       .question = "Which node has the greatest saturation, and of those the most "
                                   "uncoloured neighbours?"};
    OWNED Bits *left = memory_allocate(graph->nodes.count, sizeof *left);
    ranking_begin(&ranking, graph);
    each_in_graph (node, graph) {
        uint32_t uncoloured = 0;
        each_neighbour (neighbour, graph, node)
            uncoloured++;
        bits_copy(&left[virtual_index(node->reg)], &node->open);
        rank_node(&ranking, node, saturation(graph, node, left), uncoloured);
    }
    bool good = true;
    for (Node *node; good && (node = visit_next(&ranking, "saturation"));) {
        good = select_colour(graph, node, 0);
        each_neighbour (neighbour, graph, node) {
            if (colour_of(graph, node))
                close_colour(graph, &left[virtual_index(neighbour->reg)], colour_of(graph, node));
            rank_node(&ranking, neighbour, saturation(graph, neighbour, left),
                      rank_of(&ranking, neighbour).second - 1);
        }
    }
    for (uint32_t index = 0; index < graph->nodes.count; index++)
        vector_free(&left[index]);
    ranking_end(&ranking);
    return good;
}

static bool allocate(Allocation *allocation) {
    return colour_in_rounds(allocation, BY_VISITING, colour);
}

const Allocator dsatur_allocator = {
    .name = "dsatur",
    .summary = "Colours next the node whose neighbours have the most different colours.",
    .textbook = true,
    .needs = NEEDS_GRAPH,
    .allocate = allocate,
};
