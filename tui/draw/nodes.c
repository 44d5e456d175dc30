#include "tui/draw/nodes.h"

#include "tui/draw/chart.h"
#include "tui/draw/hues.h"

#include <string.h>

bool is_on_list(const Snapshot *snapshot, uint32_t reg, const char *worklist) {
    const VirtualRow *virtual = &snapshot->virtuals[reg];
    return virtual->life.until && !strcmp(virtual->worklist, worklist);
}

bool is_on_stack(const Snapshot *snapshot, uint32_t reg) {
    return is_on_list(snapshot, reg, "stack");
}

bool is_potential_spill(const Snapshot *snapshot, uint32_t reg) {
    return is_on_stack(snapshot, reg) && *snapshot->virtuals[reg].stage;
}

uint32_t stack_top(const InterferenceGraph *graph) {
    const VirtualRow *virtuals = graph->snapshot->virtuals;
    uint32_t top = 0;
    vector_each (const uint32_t, reg, &graph->virtuals)
        if (is_on_stack(graph->snapshot, *reg) &&
            (!top || virtuals[*reg].priority > virtuals[top].priority))
            top = *reg;
    return top;
}

NodeState node_state(const Snapshot *snapshot, uint32_t node) {
    if (register_kind(snapshot->trace, node) == REGISTER_PHYSICAL)
        return NODE_PRECOLOURED;
    if (snapshot->virtuals[node].assigned)
        return NODE_COLOURED;
    if (snapshot->virtuals[node].spill_slot || is_on_list(snapshot, node, "spilled"))
        return NODE_SPILLED;
    return is_on_stack(snapshot, node) ? NODE_ON_STACK : NODE_WAITING;
}

Style node_style(const Snapshot *snapshot, uint32_t node) {
    NodeState state = node_state(snapshot, node);
    if (state == NODE_PRECOLOURED || state == NODE_COLOURED)
        return register_style(snapshot, node);
    return state == NODE_SPILLED ? CHANGED : state == NODE_ON_STACK ? FAINT : PLAIN;
}

void add_node(Line *line, const InterferenceGraph *graph, uint32_t node, Style style, int width) {
    int end = line_width(line) + width;
    for (uint32_t member = node; member; member = graph->next.items[member]) {
        const char *name = register_name(graph->snapshot->trace, member);
        line_add(line, style, member == node ? "" : "&");
        if (member != node &&
            line_width(line) + text_width(name) + (graph->next.items[member] ? 2 : 0) > end) {
            line_add(line, style, "…");
            break;
        }
        line_add_link(line, style, name, (Link){"select", name});
    }
    line_cut(line, end);
}

const char *node_place(const Snapshot *snapshot, uint32_t node) {
    if (chart_location(snapshot, node))
        return register_name(snapshot->trace, chart_location(snapshot, node));
    return node_state(snapshot, node) == NODE_SPILLED ? "spilled" : "";
}

uint32_t subject_node(const InterferenceGraph *graph) {
    vector_each (const uint32_t, reg, &graph->snapshot->reason.registers)
        if (register_kind(graph->snapshot->trace, *reg) == REGISTER_VIRTUAL)
            return graph->nodes.items[*reg];
    return 0;
}

// Those on the stack too.
static Bits adjacent_nodes(InterferenceGraph *graph, uint32_t node, EdgeKind kind) {
    OWNED Numbers others = {0};
    for (uint32_t member = node; member; member = graph->next.items[member]) {
        if (register_kind(graph->snapshot->trace, member) != REGISTER_VIRTUAL)
            continue;
        if (kind == EDGE_MOVE)
            add_move_partners(graph, member, &others);
        else
            add_interfering(graph, member, &others);
    }
    Bits found = {0};
    vector_each (uint32_t, other, &others)
        if (graph->nodes.items[*other] != node)
            bits_add(&found, graph->nodes.items[*other]);
    return found;
}

void find_adjacent(InterferenceGraph *graph, uint32_t node, EdgeKind kind, Numbers *nodes) {
    OWNED Bits found = adjacent_nodes(graph, node, kind);
    nodes->count = 0;
    bits_each (other, &found)
        if (!is_on_stack(graph->snapshot, other))
            vector_push(nodes, other);
}

// Returns how many of them are still in the graph.
static uint32_t add_new_edges(InterferenceGraph *graph, uint32_t node, Bits *seen,
                              GraphEdges *edges) {
    OWNED Bits interfering = adjacent_nodes(graph, node, EDGE_INTERFERENCE);
    OWNED Bits partners = adjacent_nodes(graph, node, EDGE_MOVE);
    uint32_t count = 0;
    for (EdgeKind kind = EDGE_INTERFERENCE; kind <= EDGE_MOVE; kind++) {
        bits_each (other, kind == EDGE_MOVE ? &partners : &interfering) {
            if (bits_has(seen, other) || (kind == EDGE_MOVE && bits_has(&interfering, other)))
                continue;
            bool stacked =
                is_on_stack(graph->snapshot, node) || is_on_stack(graph->snapshot, other);
            vector_push(edges, (GraphEdge){node, other, kind, stacked});
            count += !stacked;
        }
    }
    bits_add(seen, node);
    return count;
}

bool find_edges(InterferenceGraph *graph, const Numbers *nodes, uint32_t most, GraphEdges *edges) {
    OWNED Bits seen = {0};
    uint32_t count = 0;
    // A physical node knows only the edges of what was coalesced into it, so those come last.
    for (int physical = 0; physical < 2; physical++)
        vector_each (const uint32_t, node, nodes)
            if ((node_state(graph->snapshot, *node) == NODE_PRECOLOURED) == physical &&
                count <= most)
                count += add_new_edges(graph, *node, &seen, edges);
    return count <= most;
}
