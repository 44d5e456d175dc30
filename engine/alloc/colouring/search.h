// The exact search of `optimal`: which nodes of a small graph to colour, and how, so that those
// which are left out cost the least.
#pragma once

#include "engine/base/vector.h"

// A set of nodes is a word, with a bit for each.
enum { MOST_SEARCHED = 64 };
typedef uint64_t NodeSet;

// These nodes may have only so many colours between them.
typedef struct ColourLimit {
    NodeSet nodes;
    uint32_t most;
} ColourLimit;

typedef struct SpillSearch {
    uint32_t node_count, colour_count;
    NodeSet neighbours[MOST_SEARCHED]; // by node
    double costs[MOST_SEARCHED];       // likewise; above 0
    NodeSet allowed[MOST_SEARCHED];    // by colour: the nodes that may have it
    VECTOR(ColourLimit) limits;

    uint64_t work_left;           // it counts down
    NodeSet given[MOST_SEARCHED]; // the answer, by colour
} SpillSearch;

// Returns whether the answer is proved the best. If the work runs out, it is only a right one.
bool search_spills(SpillSearch *search);
