// Where the nodes of a small graph go, so that few edges cross and none runs through a node. The
// same graph always gets the same places.
#pragma once

#include "tui/draw/picture.h"

enum { MOST_EMBEDDED = 40 };

// A zeroed one is that of the empty graph.
typedef struct Embedding {
    uint32_t count;
    uint64_t links[MOST_EMBEDDED]; // by node: a bit for each that it has an edge to
    Spot spots[MOST_EMBEDDED];     // in the square from 0 to 1
    uint32_t edges, crossings;
    uint32_t grazes; // how often an edge touches a node that is not at its end
} Embedding;

// The links must be mutual. It costs nothing if the embedding is of this graph already.
void embed(Embedding *embedding, uint32_t count, const uint64_t links[MOST_EMBEDDED]);
// How many rows the square needs, for nodes two rows tall to stand clear of the edges.
double embedding_rows(const Embedding *embedding);
