// The worklists, and the three ways off them: simplify, freeze and potential spill.
#include "engine/alloc/colouring/narration.h"

#include "engine/base/heap.h"
#include "engine/ir/edit.h"

#include <string.h>

static const char *const place_names[SPILLED + 1] = {
    [TO_SIMPLIFY] = "simplify", [TO_FREEZE] = "freeze", [TO_SPILL] = "spill",  [ON_STACK] = "stack",
    [COALESCED] = "coalesced",  [SPILLED] = "spilled",  [VISITED] = "visited",
};

void move_node(Graph *graph, Node *node, NodePlace place) {
    uint32_t index = virtual_index(node->reg);
    if (in_graph(node))
        bits_remove(&graph->worklists[node->place], index);
    graph->remaining -= in_graph(node);
    node->place = place;
    graph->remaining += in_graph(node);
    if (in_graph(node))
        bits_add(&graph->worklists[place], index);
    if (place == ON_STACK)
        vector_push(&graph->stack, index);
    Placement *placement = edit_placement(graph->function, node->reg);
    placement->worklist =
        graph->method == BY_VISITING && in_graph(node) ? "in graph" : place_names[place];
    placement->priority = place == ON_STACK ? graph->stack.count : graph->nodes.count - index;
}

void enable_moves(Graph *graph, const Node *node, Register end) {
    for (uint32_t index = 0; node->pending && index < node->moves.count; index++) {
        Move *move = &graph->moves.items[node->moves.items[index]];
        if (move->state != MOVE_ACTIVE ||
            (end && alias_of(graph, move->copy->operands[0].reg) != end &&
             alias_of(graph, move->copy->operands[1].reg) != end))
            continue;
        move->state = MOVE_WAITING;
        bits_add(&graph->waiting_moves, node->moves.items[index]);
    }
}

// The greatest is the best to spill. What is pushed last is coloured first, so among those that
// must have a register, the ones that failed before, then those with the fewest colours, stay
// longest.
static uint64_t spill_key(const Graph *graph, const Node *node) {
    float priority = (float)spill_priority(node);
    uint32_t rank = 0, index = virtual_index(node->reg);
    memcpy(&rank, &priority, sizeof rank); // positive floats are in the order of their bits
    if (node->too_short)
        rank += graph->failures.items[index] << 17 | (uint32_t)node->unspillable << 16 |
                (UINT16_MAX - bits_count(&node->open));
    return ~((uint64_t)rank << 32 | index);
}

void offer_for_spilling(Graph *graph, Node *node) {
    uint64_t key = node->place == TO_SPILL ? spill_key(graph, node) : 0;
    if (key > node->heap_key)
        heap_push(&graph->spill_heap, node->heap_key = key);
}

void sort_node(Graph *graph, Node *node) {
    NodePlace old = node->place;
    NodePlace place = graph->method == BY_VISITING  ? TO_SIMPLIFY
                      : is_significant(graph, node) ? TO_SPILL
                      : node->pending               ? TO_FREEZE
                                                    : TO_SIMPLIFY;
    if (old > UNSORTED)
        return;
    if (place != old)
        move_node(graph, node, place);
    offer_for_spilling(graph, node);
    if (place == old)
        return;
    if (old != UNSORTED)
        explain_new_worklist(graph, node);
    if (old != TO_SPILL)
        return;
    // With one significant node fewer, a move that was unsafe may be safe.
    enable_moves(graph, node, 0);
    each_neighbour (neighbour, graph, node)
        enable_moves(graph, neighbour, 0);
}

void settle_move(Graph *graph, Move *move) {
    move->state = MOVE_SETTLED;
    bits_remove(&graph->waiting_moves, (uint32_t)(move - graph->moves.items));
    each_operand (operand, move->copy) {
        Register end = alias_of(graph, operand->reg);
        if (is_virtual(end))
            node_of(graph, end)->pending--;
    }
}

void sort_ends(Graph *graph, const Move *move) {
    each_operand (operand, move->copy)
        if (is_virtual(alias_of(graph, operand->reg)))
            sort_node(graph, node_of(graph, alias_of(graph, operand->reg)));
}

static void freeze_moves(Graph *graph, const Node *node) {
    each_item (uint32_t, index, &node->moves) {
        Move *move = &graph->moves.items[index];
        if (move->state == MOVE_SETTLED)
            continue;
        explain_frozen(graph, move);
        settle_move(graph, move);
        sort_ends(graph, move);
    }
}

static void remove_node(Graph *graph, Node *node, NodePlace place) {
    explain_neighbours(graph, node);
    move_node(graph, node, place);
    if (place == SPILLED) {
        vector_push(&graph->spilled, node->reg);
        graph->incomplete = true;
    }
    each_neighbour (neighbour, graph, node) {
        neighbour->degree -= edge_weight(graph, neighbour, node);
        if (!is_significant(graph, neighbour))
            sort_node(graph, neighbour);
    }
}

bool simplify(Graph *graph) {
    uint32_t first = bits_next(&graph->worklists[TO_SIMPLIFY], 0);
    if (first == BITS_END)
        return false;
    Node *node = wanted_node(graph, OVERRIDE_SIMPLIFY, TO_SIMPLIFY);
    node = node ? node : &graph->nodes.items[first];
    bool tied = bits_next(&graph->worklists[TO_SIMPLIFY], first + 1) != BITS_END;
    ask_for_worklist(graph, node,
                     graph->moves.count
                         ? "Which node can be simplified next? It must have no move pending."
                         : "Which node can be simplified next?");
    remove_node(graph, node, ON_STACK);
    explain_simplify(graph, node, tied);
    return true;
}

static double pending_frequency(const Graph *graph, const Node *node) {
    double sum = 0;
    each_item (uint32_t, index, &node->moves)
        if (graph->moves.items[index].state != MOVE_SETTLED)
            sum += graph->moves.items[index].frequency;
    return sum;
}

bool freeze(Graph *graph) {
    uint32_t first = bits_next(&graph->worklists[TO_FREEZE], 0);
    if (first == BITS_END)
        return false;
    Node *wanted = wanted_node(graph, OVERRIDE_FREEZE, TO_FREEZE),
         *node = &graph->nodes.items[first];
    double least = INFINITY;
    bits_each (index, &graph->worklists[TO_FREEZE]) {
        double frequency = pending_frequency(graph, &graph->nodes.items[index]);
        node = frequency < least ? &graph->nodes.items[index] : node;
        least = MINIMUM(least, frequency);
    }
    node = wanted ? wanted : node;
    uint32_t count = node->pending;
    ask_for_worklist(graph, node,
                     "Nothing can be simplified or coalesced. Which node can be frozen?");
    explain_about_register(graph->function, node->reg);
    freeze_moves(graph, node);
    explain_freeze(graph, node, count);
    return true;
}

// A key goes stale when a degree falls, but only ever by promising too much.
Node *pop_best_spill(Graph *graph) {
    while (graph->spill_heap.count) {
        uint64_t key = heap_pop(&graph->spill_heap);
        Node *node = &graph->nodes.items[~(uint32_t)key];
        if (key != node->heap_key)
            continue;
        node->heap_key = 0;
        if (node->place == TO_SPILL && key == spill_key(graph, node))
            return node;
        offer_for_spilling(graph, node);
    }
    return NULL;
}

Node *choose_spill(Graph *graph) {
    Node *best = pop_best_spill(graph), *wanted = wanted_node(graph, OVERRIDE_ORDER, TO_SPILL);
    explain_costs(graph, best, wanted ? wanted : best);
    if (wanted)
        offer_for_spilling(graph, best);
    return wanted ? wanted : best;
}

void push_potential_spill(Graph *graph, Node *node) {
    remove_node(graph, node, ON_STACK);
    freeze_moves(graph, node);
    edit_placement(graph->function, node->reg)->stage = "potential spill";
    explain_potential_spill(graph, node);
}

void spill_at_once(Graph *graph, Node *node) {
    remove_node(graph, node, SPILLED);
    explain_pessimistic_spill(graph, node);
}

void spill_as_planned(Graph *graph, Node *node) {
    remove_node(graph, node, SPILLED);
    explain(graph->function, STEP_SPILL, "by-search",
            "Spill {r}, as the search found, at a cost of {}.", node->reg, node->cost);
}
