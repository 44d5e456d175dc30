// Surplus flows along links from the nodes that want to be in to those that want to be out. When
// no more can, the nodes that surplus still reaches are in.
#include "engine/base/cut.h"

enum { MOST_PHASES = 48, NO_ARC = 0 };
#define NEGLIGIBLE 1e-9

void cut_reset(Cut *cut, uint32_t count) {
    cut->nodes.count = cut->arcs.count = 0;
    vector_extend(&cut->nodes, count);
    vector_extend(&cut->arcs, 2);
}

static inline void add_arc(Cut *cut, uint32_t from, uint32_t to, double room) {
    vector_push(&cut->arcs, (CutArc){to, cut->nodes.items[from].first, room});
    cut->nodes.items[from].first = cut->arcs.count - 1;
}

void cut_link(Cut *cut, uint32_t first, uint32_t second, double cost) {
    if (first == second || cost <= NEGLIGIBLE)
        return;
    add_arc(cut, first, second, cost);
    add_arc(cut, second, first, cost);
}

// Gives each node its distance from a surplus, from 1. Returns whether one in need is reached.
static bool find_levels(Cut *cut) {
    CutNode *nodes = cut->nodes.items;
    bool needed = false;
    cut->queue.count = 0;
    for (uint32_t node = 0; node < cut->nodes.count; node++) {
        nodes[node].current = nodes[node].first;
        nodes[node].level = nodes[node].surplus > NEGLIGIBLE;
        if (nodes[node].level)
            vector_push(&cut->queue, node);
    }
    for (uint32_t index = 0; index < cut->queue.count; index++) {
        const CutNode *node = &nodes[cut->queue.items[index]];
        needed |= node->surplus < -NEGLIGIBLE;
        for (uint32_t at = node->first; at != NO_ARC; at = cut->arcs.items[at].next) {
            const CutArc *arc = &cut->arcs.items[at];
            if (arc->room <= NEGLIGIBLE || nodes[arc->to].level)
                continue;
            nodes[arc->to].level = node->level + 1;
            vector_push(&cut->queue, arc->to);
        }
    }
    return needed;
}

static void send_along_path(Cut *cut, CutNode *source, CutNode *sink) {
    double amount = MINIMUM(source->surplus, -sink->surplus);
    vector_each (uint32_t, arc, &cut->path)
        amount = MINIMUM(amount, cut->arcs.items[*arc].room);
    vector_each (uint32_t, arc, &cut->path) {
        cut->arcs.items[*arc].room -= amount;
        cut->arcs.items[*arc ^ 1].room += amount;
    }
    source->surplus -= amount;
    sink->surplus += amount;
}

static void drain(Cut *cut, CutNode *source) {
    CutNode *nodes = cut->nodes.items, *node = source;
    const CutArc *arcs = cut->arcs.items;
    for (cut->path.count = 0; source->surplus > NEGLIGIBLE && source->current != NO_ARC;) {
        const CutArc *arc = &arcs[node->current];
        if (node->surplus < -NEGLIGIBLE) {
            send_along_path(cut, source, node);
            cut->path.count = 0;
            node = source;
        } else if (node->current == NO_ARC) {
            node = &nodes[arcs[vector_pop(&cut->path) ^ 1].to];
            node->current = arcs[node->current].next;
        } else if (arc->room > NEGLIGIBLE && nodes[arc->to].level == node->level + 1) {
            vector_push(&cut->path, node->current);
            node = &nodes[arc->to];
        } else {
            node->current = arc->next;
        }
    }
}

// What the best answer gains is the surplus that can flow nowhere.
bool cut_solve(Cut *cut, double wanted) {
    for (uint32_t phase = 0; find_levels(cut) && phase < MOST_PHASES; phase++) {
        double left = 0;
        each_item (uint32_t, source, &cut->queue) {
            CutNode *node = &cut->nodes.items[source];
            if (node->level > 1)
                break;
            drain(cut, node);
            left += node->surplus;
        }
        if (left < wanted)
            return false;
    }
    return true;
}

void cut_free(Cut *cut) {
    vector_free(&cut->nodes, &cut->arcs, &cut->queue, &cut->path);
}
