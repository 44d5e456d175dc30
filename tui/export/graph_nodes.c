#include "tui/export/graph_nodes.h"

#include <string.h>

NodeState node_state(const Snapshot *snapshot, uint32_t node) {
    const VirtualRow *virtual = &snapshot->virtuals[node];
    if (register_kind(snapshot->trace, node) == REGISTER_PHYSICAL)
        return NODE_PRECOLOURED;
    if (virtual->assigned)
        return NODE_COLOURED;
    if (virtual->spill_slot || (virtual->life.until && !strcmp(virtual->worklist, "spilled")))
        return NODE_SPILLED;
    return is_on_stack(snapshot, node) ? NODE_ON_STACK : NODE_WAITING;
}

const char *node_place(const Snapshot *snapshot, uint32_t node) {
    const VirtualRow *virtual = &snapshot->virtuals[node];
    if (virtual->assigned || virtual->spill_slot)
        return register_name(snapshot->trace,
                             virtual->assigned ? virtual->assigned : virtual->spill_slot);
    return node_state(snapshot, node) == NODE_SPILLED ? "spilled" : "";
}

bool node_is_subject(const InterferenceGraph *graph, uint32_t node) {
    vector_each (const uint32_t, reg, &graph->snapshot->reason.registers)
        if (register_kind(graph->snapshot->trace, *reg) == REGISTER_VIRTUAL)
            return graph->nodes.items[*reg] == node;
    return false;
}

static void add_new_edges(InterferenceGraph *graph, uint32_t node, Bits *seen, GraphEdges *edges) {
    Numbers others[2] = {{0}};
    for (EdgeKind kind = EDGE_INTERFERENCE; kind <= EDGE_MOVE; kind++) {
        if (!is_on_stack(graph->snapshot, node))
            find_adjacent(graph, node, kind, &others[kind]);
        vector_each (uint32_t, other, &others[kind])
            if (!bits_has(seen, *other) &&
                !(kind == EDGE_MOVE && numbers_contain(&others[EDGE_INTERFERENCE], *other)))
                vector_push(edges, (GraphEdge){node, *other, kind});
    }
    bits_add(seen, node);
    vector_free(&others[EDGE_INTERFERENCE]);
    vector_free(&others[EDGE_MOVE]);
}

bool find_edges(InterferenceGraph *graph, const Numbers *nodes, uint32_t most, GraphEdges *edges) {
    OWNED Bits seen = {0};
    // A physical node knows only the edges of what was coalesced into it, so those come last.
    for (int physical = 0; physical < 2; physical++)
        vector_each (const uint32_t, node, nodes)
            if ((node_state(graph->snapshot, *node) == NODE_PRECOLOURED) == physical &&
                edges->count <= most)
                add_new_edges(graph, *node, &seen, edges);
    return edges->count <= most;
}
