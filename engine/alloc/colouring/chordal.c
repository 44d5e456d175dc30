// Greedy colouring in the order of a maximum cardinality search, after Pereira and Palsberg.
//
//  1. Visit next the node with the most visited neighbours; of equals, the one that is named first.
//     A precoloured register counts as visited.
//  2. In that order, give each node the first colour that its neighbours have left, or spill it if
//     there is none.
//
// If the graph is chordal, each node's earlier neighbours are then a clique, and so no colouring
// takes fewer colours.
#include "engine/alloc/allocators.h"
#include "engine/alloc/colouring/narration.h"
#include "engine/alloc/colouring/ranking.h"

static void search(Graph *graph, Numbers *order) {
    Ranking ranking = {.measures = {"visited neighbours"},
                       .question = "Which node has the most visited neighbours?"};
    ranking_begin(&ranking, graph);
    each_in_graph (node, graph)
        rank_node(&ranking, node, colours_of(graph, node)->count - bits_count(&node->open), 0);
    for (Node *node; (node = visit_next(&ranking, "cardinality"));) {
        vector_push(order, node->reg);
        each_neighbour (neighbour, graph, node)
            rank_node(&ranking, neighbour, rank_of(&ranking, neighbour).first + 1, 0);
    }
    ranking_end(&ranking);
}

// It is enough to hold each node's earlier neighbours against the latest of them.
static void explain_order(Graph *graph, const Numbers *order) {
    Function *function = graph->function;
    OWNED uint32_t *turns = memory_allocate(graph->nodes.count, sizeof *turns);
    uint32_t turn = 0, largest = 0;
    each_item (Register, reg, order) {
        const Node *node = node_of(graph, reg), *latest = NULL;
        uint32_t size = 1;
        each_item (uint32_t, index, &node->neighbours)
            if (turns[index] && (!latest || turns[index] > turns[virtual_index(latest->reg)]))
                latest = &graph->nodes.items[index];
        each_item (uint32_t, index, &node->neighbours) {
            const Node *other = &graph->nodes.items[index];
            size += turns[index] != 0;
            if (!turns[index] || other == latest || are_adjacent(latest, other))
                continue;
            explain(function, STEP_ORDER, "not-simplicial",
                    "{r} comes after its neighbours {r} and {r}, which do not interfere, so this "
                    "order may take more colours than are needed.{}",
                    reg, other->reg, latest->reg,
                    graph->order_is_forced ? "" : " The graph is not chordal.");
            return;
        }
        largest = MAXIMUM(largest, size);
        turns[virtual_index(reg)] = ++turn;
    }
    explain(function, STEP_ORDER, "simplicial",
            "Each node's earlier neighbours are a clique, so the graph{} is chordal. Its largest "
            "clique has {n node}.",
            graph->has_precolours ? ", less its precoloured registers," : "", largest);
}

static bool colour(Graph *graph) {
    OWNED Numbers order = {0};
    search(graph, &order);
    if (explaining(graph->function))
        explain_order(graph, &order);
    each_item (Register, reg, &order)
        if (!select_colour(graph, node_of(graph, reg), 0))
            return false;
    return true;
}

static bool allocate(Allocation *allocation) {
    return colour_in_rounds(allocation, BY_VISITING, colour);
}

const Allocator chordal_allocator = {
    .name = "chordal",
    .summary = "Colours the nodes in the order of a maximum cardinality search.",
    .textbook = true,
    .needs = NEEDS_GRAPH,
    .allocate = allocate,
};
