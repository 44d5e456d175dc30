// Select: a node comes off the stack, and takes a colour that none of its neighbours has.
#include "engine/alloc/colouring/narration.h"

#include "engine/alloc/overridden.h"

enum { MOST_FAILURES = 4 };

static Bits free_colours(const Graph *graph, const Node *node) {
    OWNED Bits taken = {0};
    each_item (uint32_t, index, &node->neighbours)
        bits_add(&taken, colour_of(graph, &graph->nodes.items[index]));
    bits_remove(&taken, 0);
    Bits left = {0};
    bits_copy(&left, &node->open);
    bits_each (physical, &taken)
        close_colour(graph, &left, physical);
    return left;
}

// A copy that was not coalesced still goes if its two ends get one colour.
static Hint choose_colour(const Graph *graph, const Node *node, const Bits *left) {
    Hint best = {0};
    OWNED Hints hints = {0};
    for (const Node *member = node; member && graph->method == BY_COALESCING;
         member = member->next) {
        find_hints(graph->allocation, member->reg, &hints);
        vector_each (Hint, hint, &hints)
            if (bits_has(left, hint->physical) && (!best.physical || hint->weight > best.weight))
                best = *hint;
    }
    each_item (uint32_t, colour, colours_of(graph, node))
        if (!best.physical && bits_has(left, colour))
            best.physical = colour;
    return best;
}

static bool is_cheaper(const Node *node, const Node *other) {
    return !node->unspillable &&
           (!other ||
            (node->too_short != other->too_short ? other->too_short : node->cost < other->cost));
}

// The node itself, unless spilling it would free nothing; NULL if nothing here can be spilled.
static Node *choose_victim(Graph *graph, Node *node) {
    if (!node->too_short)
        return node;
    Node *victim = node->unspillable ? NULL : node;
    each_item (uint32_t, index, &node->neighbours) {
        Node *neighbour = leader_of(graph, index | VIRTUAL_BIT);
        if (!edge_weight(graph, node, neighbour))
            continue;
        if (neighbour->place == SPILLED)
            return neighbour;
        if (colour_of(graph, neighbour) && is_cheaper(neighbour, victim))
            victim = neighbour;
    }
    return victim;
}

static bool give_up(const Graph *graph, const Node *node) {
    // The message names the holders that the shared record knows.
    each_item (uint32_t, index, &node->neighbours) {
        const Node *neighbour = &graph->nodes.items[index];
        Register colour = colour_of(graph, neighbour);
        if (colour && is_free_for(graph->interference, neighbour->reg, colour))
            assign_register(graph->interference, neighbour->reg, colour);
    }
    return no_allocation(graph->allocation, node->reg);
}

static bool leave_uncoloured(Graph *graph, Node *node) {
    Node *victim = choose_victim(graph, node);
    if (!victim && ++graph->failures.items[virtual_index(node->reg)] > MOST_FAILURES)
        return give_up(graph, node);
    graph->incomplete = true;
    explain_colours(graph, node, 0);
    if (victim && victim->place != SPILLED) {
        paint(graph, victim, 0);
        move_node(graph, victim, SPILLED);
        vector_push(&graph->spilled, victim->reg);
        explain_victim(graph, node, victim);
    }
    explain_actual_spill(graph, node, victim);
    return true;
}

static Register wanted_colour(Graph *graph, const Node *node, const Bits *left) {
    for (const Node *member = node; member; member = member->next) {
        Register physical;
        Override *choice = wanted_register(graph->allocation, member->reg, &physical);
        if (choice && bits_has(left, physical)) {
            choice->applied = true;
            return physical;
        }
    }
    return 0;
}

bool select_colour(Graph *graph, Node *node, Register planned) {
    Function *function = graph->function;
    OWNED Bits left = free_colours(graph, node);
    Register wanted = planned ? planned : wanted_colour(graph, node, &left);
    Hint choice = wanted ? (Hint){.physical = wanted} : choose_colour(graph, node, &left);
    graph->overridden = wanted && !planned;
    explain_about_register(function, node->reg);
    move_node(graph, node, COLOURED);
    if (!choice.physical)
        return leave_uncoloured(graph, node);
    if (!planned)
        explain_colours(graph, node, choice.physical);
    paint(graph, node, choice.physical);
    if (planned)
        explain(function, STEP_SELECT, "by-search", "Select {r} for {r}, as the search found.",
                planned, node->reg);
    else
        explain_select(graph, node, choice);
    return true;
}

bool select_colours(Graph *graph) {
    uint32_t total = graph->stack.count;
    while (graph->stack.count &&
           keep_going(graph->function, "allocate", total - graph->stack.count, total))
        if (!select_colour(graph, &graph->nodes.items[vector_pop(&graph->stack)], 0))
            return false;
    return true;
}
