// The nodes, their edges and their moves.
#include "engine/alloc/colouring/narration.h"

#include "engine/alloc/spiller.h"
#include "engine/analysis/interference.h"
#include "engine/ir/edit.h"

#include <math.h>

enum { MOST_EDGES_REPORTED = 100000 };

uint32_t edge_weight(Graph *graph, const Node *node, const Node *other) {
    uint32_t *known =
        &graph->edge_weights
             .items[node->palette * graph->function->target->classes.count + other->palette];
    if (!*known)
        *known =
            1 + colours_excluded(graph->function->target, &graph->allocation->orders[node->palette],
                                 &graph->allocation->orders[other->palette]);
    return *known - 1;
}

// Where the other is in the node's list, or would be.
static uint32_t place_among_neighbours(const Node *node, const Node *other) {
    uint32_t low = 0;
    bisect(low, node->neighbours.count, node->neighbours.items[low] < virtual_index(other->reg));
    return low;
}

bool are_adjacent(const Node *node, const Node *other) {
    uint32_t place = place_among_neighbours(node, other);
    return place < node->neighbours.count &&
           node->neighbours.items[place] == virtual_index(other->reg);
}

static void add_neighbour(Graph *graph, Node *node, const Node *other) {
    uint32_t place = place_among_neighbours(node, other);
    vector_insert(&node->neighbours, place, virtual_index(other->reg));
    node->degree += edge_weight(graph, node, other);
}

void add_edge(Graph *graph, Node *node, Node *other) {
    if (are_adjacent(node, other))
        return;
    add_neighbour(graph, node, other);
    add_neighbour(graph, other, node);
}

Node *leader_of(const Graph *graph, Register reg) {
    Node *node = node_of(graph, reg);
    for (; is_virtual(node->alias); node = node_of(graph, node->alias))
        if (is_virtual(node_of(graph, node->alias)->alias))
            node->alias = node_of(graph, node->alias)->alias; // a shorter way for next time
    return node;
}

Register alias_of(const Graph *graph, Register reg) {
    if (!is_virtual(reg))
        return reg;
    const Node *leader = leader_of(graph, reg);
    return leader->alias ? leader->alias : leader->reg;
}

void paint(const Graph *graph, const Node *node, Register colour) {
    for (const Node *member = node; member; member = member->next)
        edit_placement(graph->function, member->reg)->assigned = colour;
}

void close_colour(const Graph *graph, Bits *colours, Register physical) {
    bits_each (colour, colours)
        if (share_family(graph->interference, colour, physical))
            bits_remove(colours, colour);
}

static void make_node(Graph *graph, Register reg) {
    Allocation *allocation = graph->allocation;
    Function *function = graph->function;
    Node *node = node_of(graph, reg);
    *node = (Node){.reg = reg, .place = UNSORTED, .last = node};
    explain_fresh_start(function, reg);
    if (!needs_register(function, reg))
        return;
    node->palette = node->common_class = class_number_of(function, reg);
    node->unspillable = spill_obstacle(allocation, reg);
    // Textbooks go by cost / degree alone, even for a node that is too short to free anything.
    node->too_short = function->signature ? node->unspillable
                                          : weigh_register(allocation, reg).unspillable != NULL;
    node->cost = spill_cost(allocation, reg);
    edit_placement(function, reg)->weight = node->too_short ? INFINITY : (float)node->cost;

    each_item (uint32_t, colour, colours_of(graph, node))
        if (is_free_for(&allocation->interference, reg, colour))
            bits_add(&node->open, colour);
        else
            node->degree++;
    graph->has_precolours |= node->degree;
}

// Coalescing a temporary would undo the spill that made it.
static bool can_share(Graph *graph, Register reg, Register other) {
    Function *function = graph->function;
    if (!is_virtual(reg))
        return is_virtual(other);
    if (piece_of(graph->allocation, reg)->temporary || !node_of(graph, reg)->palette)
        return false;
    return is_virtual(other) ? target_common_class(function->target, class_number_of(function, reg),
                                                   class_number_of(function, other))
                             : numbers_contain(register_order(graph->allocation, reg), other);
}

// Any other copy is left to the hints that select follows. After setjmp returns again, a shared
// register would have been overwritten.
static bool is_move(void *context, const Instruction *copy) {
    Graph *graph = context;
    const Operand *operands = copy->operands;
    return is_plain_copy(copy) && !graph->function->returns_twice &&
           can_share(graph, operands[0].reg, operands[1].reg) &&
           can_share(graph, operands[1].reg, operands[0].reg);
}

static int compare_moves(const void *left, const void *right) {
    const Move *first = left, *second = right;
    int order = COMPARE(second->frequency, first->frequency);
    return order ? order : COMPARE(first->copy->id, second->copy->id);
}

static void gather_moves(Graph *graph) {
    each_entry (entry, graph->function)
        if (is_move(graph, entry))
            vector_push(&graph->moves,
                        (Move){.copy = entry, .frequency = frequency_at(graph->allocation, entry)});
    vector_sort(&graph->moves, compare_moves);
    for (uint32_t index = 0; index < graph->moves.count; index++) {
        bits_add(&graph->waiting_moves, index);
        each_operand (operand, graph->moves.items[index].copy) {
            if (!is_virtual(operand->reg))
                continue;
            vector_push(&node_of(graph, operand->reg)->moves, index);
            node_of(graph, operand->reg)->pending++;
        }
    }
}

static bool compete(void *graph, Register reg, Register other) {
    return edge_weight(graph, node_of(graph, reg), node_of(graph, other));
}

// Past a limit they would swell the trace, and the graph view finds them again from the code.
static void report_edges(Graph *graph) {
    size_t ends = 0;
    vector_each (Node, node, &graph->nodes)
        ends += node->neighbours.count;
    vector_each (Node, node, &graph->nodes) {
        if (!node->palette || ends / 2 > MOST_EDGES_REPORTED)
            continue;
        each_item (uint32_t, other, &node->neighbours)
            if (other < virtual_index(node->reg))
                report_edge(graph->function, node->reg, other | VIRTUAL_BIT);
        each_item (uint32_t, colour, colours_of(graph, node))
            if (!bits_has(&node->open, colour))
                report_edge(graph->function, node->reg, colour);
    }
}

static bool find_edges(Graph *graph) {
    Function *function = graph->function;
    OWNED Numbers *neighbours = memory_allocate(graph->nodes.count, sizeof *neighbours);
    bool whole = find_interference(function, (InterferenceRules){graph, is_move, compete},
                                   MOST_EDGES, neighbours);
    vector_each (Node, node, &graph->nodes) {
        Numbers found = node->neighbours = neighbours[virtual_index(node->reg)];
        node->neighbours.count = 0;
        each_item (uint32_t, other, &found) {
            if (!node->palette || !graph->nodes.items[other].palette)
                continue;
            node->neighbours.items[node->neighbours.count++] = other;
            node->degree += edge_weight(graph, node, &graph->nodes.items[other]);
        }
    }
    if (explaining(function))
        report_edges(graph);
    return whole ||
           fail_at(graph->allocation->error, (Location){function->file, function->line, 0},
                   "%s has over %d interferences, too many to colour; choose another allocator",
                   function->name, MOST_EDGES);
}

bool build_graph(Graph *graph) {
    vector_extend(&graph->nodes, graph->function->virtuals.count);
    each_virtual (reg, graph->function)
        make_node(graph, reg);
    if (graph->method == BY_COALESCING)
        gather_moves(graph);
    if (!find_edges(graph))
        return false;
    vector_each (Node, node, &graph->nodes)
        if (node->palette)
            sort_node(graph, node);
    if (explaining(graph->function))
        explain_graph(graph);
    return true;
}

void free_graph(Graph *graph) {
    vector_each (Node, node, &graph->nodes) {
        vector_free(&node->open, &node->neighbours, &node->moves);
    }
    for (int list = 0; list < WORKLIST_COUNT; list++)
        vector_free(&graph->worklists[list]);
    vector_free(&graph->nodes, &graph->moves, &graph->waiting_moves, &graph->spill_heap,
                &graph->stack, &graph->spilled);
    graph->incomplete = graph->has_precolours = graph->order_is_forced = false;
    graph->remaining = 0;
}
