// Visiting the nodes by a rank that changes as they go, with its steps, questions and overrides.
#pragma once

#include "engine/alloc/colouring/colouring.h"

// The greater goes first. `second` settles a tie, and then the node that is named first.
typedef struct Rank {
    uint32_t first, second;
} Rank;

typedef struct Ranking {
    const char *measures[2]; // what a rank's numbers count; the second may be NULL
    const char *question;

    Graph *graph;
    Rank *ranks; // by virtual index
    Keys heap;
    uint32_t visited;
} Ranking;

void ranking_begin(Ranking *ranking, Graph *graph);
void ranking_end(Ranking *ranking);

void rank_node(Ranking *ranking, Node *node, uint32_t first, uint32_t second);

static inline Rank rank_of(const Ranking *ranking, const Node *node) {
    return ranking->ranks[virtual_index(node->reg)];
}

// Takes the best node out of the graph, as a step of that rule. NULL when none is left.
Node *visit_next(Ranking *ranking, const char *rule);
