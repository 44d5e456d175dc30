// A graph to colour. It cannot be coloured with fewer spills than were ordered, and optimistic
// colouring, with ties going to the first name, makes just that many. Sets of nodes are masks.
#include "engine/formats/homework/generator.h"

enum { SPARE_NODES = 4, MOST_NODES = MOST_ORDERED_REGISTERS + SPARE_NODES + MOST_ORDERED_SPILLS };

typedef struct DrawnGraph {
    uint32_t count, all;
    uint32_t neighbours[MOST_NODES], costs[MOST_NODES];
} DrawnGraph;

static uint32_t degree_among(const DrawnGraph *graph, uint32_t node, uint32_t nodes) {
    return (uint32_t)__builtin_popcount(graph->neighbours[node] & nodes);
}

// Edges follow a hidden colouring, in which each node to be spilled has a colour of its own.
static DrawnGraph draw_graph(Generator *generator) {
    uint32_t kept = generator->registers + SPARE_NODES, colours[MOST_NODES] = {0};
    DrawnGraph graph = {.count = kept + generator->spills};
    uint32_t percent = draw_between(generator, 45, 70 + 3 * generator->registers);
    graph.all = (1U << graph.count) - 1;
    draw_order(generator, colours, graph.count);
    for (uint32_t node = 0; node < graph.count; node++) {
        colours[node] = colours[node] < kept ? colours[node] % generator->registers : colours[node];
        graph.costs[node] = draw_between(generator, 1, 9);
        for (uint32_t other = 0; other < node; other++) {
            if (colours[other] == colours[node] || draw_between(generator, 1, 100) > percent)
                continue;
            graph.neighbours[node] |= 1U << other;
            graph.neighbours[other] |= 1U << node;
        }
    }
    return graph;
}

static bool is_connected(const DrawnGraph *graph) {
    uint32_t reached = 1;
    for (uint32_t round = 0; round < graph->count; round++)
        for (uint32_t node = 0; node < graph->count; node++)
            reached |= reached >> node & 1 ? graph->neighbours[node] : 0;
    return reached == graph->all;
}

// The first that can be simplified, or else the least cost / degree.
static uint32_t next_to_push(const DrawnGraph *graph, uint32_t left, uint32_t k) {
    uint32_t best = (uint32_t)__builtin_ctz(left);
    for (uint32_t node = best; node < graph->count; node++) {
        uint32_t degree = degree_among(graph, node, left);
        if (!(left >> node & 1))
            continue;
        if (degree < k)
            return node;
        if (graph->costs[node] * degree_among(graph, best, left) < graph->costs[best] * degree)
            best = node;
    }
    return best;
}

static uint32_t optimistic_spills(const DrawnGraph *graph, uint32_t k) {
    uint32_t stack[MOST_NODES], depth = 0, holders[MOST_ORDERED_REGISTERS] = {0}, spills = 0;
    for (uint32_t left = graph->all; left; left &= ~(1U << stack[depth++]))
        stack[depth] = next_to_push(graph, left, k);
    while (depth--) {
        uint32_t colour = 0;
        while (colour < k && degree_among(graph, stack[depth], holders[colour]))
            colour++;
        if (colour < k)
            holders[colour] |= 1U << stack[depth];
        else
            spills++;
    }
    return spills;
}

// Whether the nodes from this one on can join the colours' holders, but for so many spills.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are nodes
static bool fits(const DrawnGraph *graph, uint32_t node, uint32_t *holders, uint32_t k,
                 uint32_t spills) {
    if (node == graph->count)
        return true;
    // Colours that nobody has yet are all alike, so one of them is tried.
    for (uint32_t colour = 0; colour < k && (!colour || holders[colour - 1]); colour++) {
        if (degree_among(graph, node, holders[colour]))
            continue;
        holders[colour] |= 1U << node;
        if (fits(graph, node + 1, holders, k, spills))
            return true;
        holders[colour] &= ~(1U << node);
    }
    return spills && fits(graph, node + 1, holders, k, spills - 1);
}

// No node is a mere leaf, and not all are crowded. With no spill, it must at least need every
// colour.
static bool is_as_ordered(const DrawnGraph *graph, uint32_t k, uint32_t spills) {
    uint32_t holders[MOST_ORDERED_REGISTERS] = {0}, least = graph->count;
    for (uint32_t node = 0; node < graph->count; node++)
        least = MINIMUM(least, degree_among(graph, node, graph->all));
    return least >= 2 && least <= k && is_connected(graph) &&
           optimistic_spills(graph, k) == spills &&
           !fits(graph, 0, holders, spills ? k : k - 1, spills ? spills - 1 : 0);
}

bool try_graph(Generator *generator) {
    DrawnGraph graph = draw_graph(generator);
    if (!is_as_ordered(&graph, generator->registers, generator->spills))
        return false;
    // The costs come first, so that the names are met in the order of the alphabet.
    for (uint32_t node = 0; node < graph.count; node++)
        text_format(generator->text, "cost %c %u\n", 'a' + node, graph.costs[node]);
    for (uint32_t node = 0; node < graph.count; node++) {
        text_format(generator->text, "\n%c:", 'a' + node);
        for (uint32_t other = 0; other < graph.count; other++)
            if (graph.neighbours[node] >> other & 1)
                text_format(generator->text, " %c", 'a' + other);
    }
    text_add_character(generator->text, '\n');
    return true;
}
