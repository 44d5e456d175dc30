// The cheapest way to sort things into two sides, "in" and "out", given what each costs on either
// side and what it costs to part each linked pair: a minimum cut, by Dinic's method.
#pragma once

#include "engine/base/vector.h"

typedef struct CutArc {
    uint32_t to, next; // arcs come in pairs: an arc's reverse is its index ^ 1
    double room;
} CutArc;

typedef struct CutNode {
    double surplus; // how much more it costs out than in; -INFINITY if it must be out
    uint32_t first, current, level;
} CutNode;

// A zeroed one is ready for cut_reset().
typedef struct Cut {
    VECTOR(CutNode) nodes;
    VECTOR(CutArc) arcs;
    Numbers queue, path;
} Cut;

void cut_reset(Cut *cut, uint32_t count);

// `forward` is the cost of having the first in and the second out, and `backward` the reverse.
static inline void cut_link(Cut *cut, uint32_t first, uint32_t second, double forward,
                            double backward) {
    if (first == second)
        return;
    uint32_t arc = cut->arcs.count;
    vector_reserve(&cut->arcs, arc + 2);
    CutNode *nodes = cut->nodes.items;
    cut->arcs.items[arc] = (CutArc){second, nodes[first].first, forward};
    cut->arcs.items[arc + 1] = (CutArc){first, nodes[second].first, backward};
    nodes[first].first = arc;
    nodes[second].first = arc + 1;
    cut->arcs.count = arc + 2;
}

// Ties go out. A very tangled graph gets a good answer rather than the best. It gives up, and
// returns false, once no answer can cost less than all out by more than `wanted`.
bool cut_solve(Cut *cut, double wanted);
void cut_free(Cut *cut);

static inline bool cut_is_in(const Cut *cut, uint32_t node) {
    return cut->nodes.items[node].level != 0;
}
