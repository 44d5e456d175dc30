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

// Queues the nodes with a surplus, and returns its sum.
static double find_sources(Cut *cut) {
    double total = 0;
    cut->queue.count = 0;
    vector_reserve(&cut->queue, cut->nodes.count);
    vector_reserve(&cut->path, cut->nodes.count);
    for (uint32_t node = 0; node < cut->nodes.count; node++) {
        if (cut->nodes.items[node].surplus > NEGLIGIBLE) {
            total += cut->nodes.items[node].surplus;
            cut->queue.items[cut->queue.count++] = node;
        }
    }
    return total;
}

// Gives each node its distance from a surplus, from 1. Returns whether one in need is reached. The
// queue lists the nodes that have a level, so that no others are visited.
static bool find_levels(Cut *cut) {
    CutNode *nodes = cut->nodes.items;
    const CutArc *arcs = cut->arcs.items;
    uint32_t *queue = cut->queue.items, count = 0;
    bool needed = false;
    for (uint32_t index = 0, end = cut->queue.count; index < end; index++) {
        CutNode *node = &nodes[queue[index]];
        node->level = node->surplus > NEGLIGIBLE;
        if (node->level)
            queue[count++] = queue[index];
    }
    for (uint32_t index = 0; index < count; index++) {
        CutNode *node = &nodes[queue[index]];
        if (node->surplus < -NEGLIGIBLE) {
            node->current = NO_ARC;
            needed = true;
            continue;
        }
        node->current = node->first;
        for (uint32_t at = node->first; at != NO_ARC; at = arcs[at].next) {
            if (nodes[arcs[at].to].level || arcs[at].room <= NEGLIGIBLE)
                continue;
            nodes[arcs[at].to].level = node->level + 1;
            queue[count++] = arcs[at].to;
        }
    }
    cut->queue.count = count;
    return needed;
}

// Returns how many of the path's first arcs have room left.
static uint32_t send_along_path(Cut *cut, CutNode *source, CutNode *sink, uint32_t length) {
    CutArc *arcs = cut->arcs.items;
    const uint32_t *path = cut->path.items;
    double amount = MINIMUM(source->surplus, -sink->surplus);
    for (uint32_t index = 0; index < length; index++)
        amount = MINIMUM(amount, arcs[path[index]].room);
    uint32_t open = length;
    while (length--) {
        arcs[path[length]].room -= amount;
        arcs[path[length] ^ 1].room += amount;
        open = arcs[path[length]].room <= NEGLIGIBLE ? length : open;
    }
    source->surplus -= amount;
    sink->surplus += amount;
    return open;
}

static void drain(Cut *cut, CutNode *source) {
    CutNode *nodes = cut->nodes.items, *node = source;
    const CutArc *arcs = cut->arcs.items;
    uint32_t *path = cut->path.items, length = 0;
    for (;;) {
        uint32_t at = node->current, next_level = node->level + 1;
        while (at != NO_ARC &&
               (nodes[arcs[at].to].level != next_level || arcs[at].room <= NEGLIGIBLE))
            at = arcs[at].next;
        node->current = at;
        if (at != NO_ARC) {
            path[length++] = at;
            node = &nodes[arcs[at].to];
        } else if (node->surplus < -NEGLIGIBLE) {
            length = send_along_path(cut, source, node, length);
            if (source->surplus <= NEGLIGIBLE)
                return;
            node = length ? &nodes[arcs[path[length - 1]].to] : source;
        } else if (length) {
            node = &nodes[arcs[path[--length] ^ 1].to];
            node->current = arcs[node->current].next;
        } else {
            return;
        }
    }
}

// What the best answer gains is the surplus that can flow nowhere.
bool cut_solve(Cut *cut, double wanted) {
    if (find_sources(cut) < wanted)
        return false;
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
