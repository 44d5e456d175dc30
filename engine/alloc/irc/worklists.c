// The worklists, and the three ways off them: simplify, freeze and potential spill.
#include "engine/alloc/irc/irc.h"

#include "engine/base/heap.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"

#include <math.h>
#include <string.h>

enum { MOST_COSTS_SHOWN = 12 };

static const char *const place_names[SPILLED + 1] = {
    [TO_SIMPLIFY] = "simplify", [TO_FREEZE] = "freeze",    [TO_SPILL] = "spill",
    [ON_STACK] = "stack",       [COALESCED] = "coalesced", [SPILLED] = "spilled",
};

void move_node(Irc *irc, Node *node, NodePlace place) {
    uint32_t index = virtual_index(node->reg);
    if (in_graph(node))
        bits_remove(&irc->worklists[node->place], index);
    node->place = place;
    if (in_graph(node))
        bits_add(&irc->worklists[place], index);
    if (place == ON_STACK)
        vector_push(&irc->stack, index);
    Placement *placement = edit_placement(irc->function, node->reg);
    placement->worklist = place_names[place];
    placement->priority = place == ON_STACK ? irc->stack.count : irc->nodes.count - index;
}

void enable_moves(Irc *irc, const Node *node, Register end) {
    for (uint32_t index = 0; node->pending && index < node->moves.count; index++) {
        Move *move = &irc->moves.items[node->moves.items[index]];
        if (move->state != MOVE_ACTIVE ||
            (end && alias_of(irc, move->copy->operands[0].reg) != end &&
             alias_of(irc, move->copy->operands[1].reg) != end))
            continue;
        move->state = MOVE_WAITING;
        bits_add(&irc->waiting_moves, node->moves.items[index]);
    }
}

static double spill_priority(const Node *node) {
    return node->too_short ? INFINITY : MAXIMUM(node->cost, 0) / MAXIMUM(node->degree, 1);
}

// The greatest is the best to spill. What is pushed last is coloured first, so among those that
// must have a register, the ones that failed before, then those with the fewest colours, stay
// longest.
static uint64_t spill_key(const Irc *irc, const Node *node) {
    float priority = (float)spill_priority(node);
    uint32_t rank = 0, index = virtual_index(node->reg);
    memcpy(&rank, &priority, sizeof rank); // positive floats are in the order of their bits
    if (node->too_short)
        rank += irc->failures.items[index] << 17 | (uint32_t)node->unspillable << 16 |
                (UINT16_MAX - bits_count(&node->open));
    return ~((uint64_t)rank << 32 | index);
}

static void offer_for_spilling(Irc *irc, Node *node) {
    uint64_t key = node->place == TO_SPILL ? spill_key(irc, node) : 0;
    if (key > node->spill_key)
        heap_push(&irc->spill_heap, node->spill_key = key);
}

void sort_node(Irc *irc, Node *node) {
    NodePlace old = node->place;
    NodePlace place = is_significant(irc, node) ? TO_SPILL
                      : node->pending           ? TO_FREEZE
                                                : TO_SIMPLIFY;
    if (old > UNSORTED)
        return;
    if (place != old)
        move_node(irc, node, place);
    offer_for_spilling(irc, node);
    if (place == old)
        return;
    if (old != UNSORTED)
        explain_note(irc->function, "{} goes to the {} worklist: it has degree {}{}.",
                     node_name(irc, node), place_names[place], node->degree,
                     place == TO_SPILL    ? ""
                     : place == TO_FREEZE ? " and is move-related"
                                          : " and no move is pending");
    if (old != TO_SPILL)
        return;
    // With one significant node fewer, a move that was unsafe may be safe.
    enable_moves(irc, node, 0);
    each_neighbour (neighbour, irc, node)
        enable_moves(irc, neighbour, 0);
}

void settle_move(Irc *irc, Move *move) {
    move->state = MOVE_SETTLED;
    bits_remove(&irc->waiting_moves, (uint32_t)(move - irc->moves.items));
    each_operand (operand, move->copy) {
        Register end = alias_of(irc, operand->reg);
        if (is_virtual(end))
            node_of(irc, end)->pending--;
    }
}

void sort_ends(Irc *irc, const Move *move) {
    each_operand (operand, move->copy)
        if (is_virtual(alias_of(irc, operand->reg)))
            sort_node(irc, node_of(irc, alias_of(irc, operand->reg)));
}

static void freeze_moves(Irc *irc, const Node *node) {
    vector_each (uint32_t, index, &node->moves) {
        Move *move = &irc->moves.items[*index];
        if (move->state == MOVE_SETTLED)
            continue;
        explain_about(irc->function, move->copy);
        explain_note(irc->function, "The move `{}` at {i} is frozen.", move->copy, move->copy);
        settle_move(irc, move);
        sort_ends(irc, move);
    }
}

static void push(Irc *irc, Node *node) {
    explain_about_register(irc->function, node->reg);
    explain_note(irc->function, "Neighbours: {}.",
                 explaining(irc->function) ? neighbour_names(irc, node) : "");
    move_node(irc, node, ON_STACK);
    each_neighbour (neighbour, irc, node) {
        neighbour->degree -= reach(irc, neighbour, node);
        if (!is_significant(irc, neighbour))
            sort_node(irc, neighbour);
    }
}

// Any member's name will do for a node.
static void answer_node(const Irc *irc, const Node *node, bool right, const char *reason) {
    for (const Node *member = node; member; member = member->next)
        if (right)
            answer_right(irc->function, "{r}\t{}", member->reg, reason);
        else
            answer_wrong(irc->function, "{r}\t{}", member->reg, reason);
}

static void ask_for_worklist(const Irc *irc, const Node *chosen, const char *question) {
    Function *function = irc->function;
    if (!asking(function))
        return;
    ask(function, "{}", question);
    answer_chosen(function, "{r}", chosen->reg);
    vector_each (const Node, node, &irc->nodes)
        if (in_graph(node))
            answer_node(irc, node, node->place == chosen->place,
                        phrase(function, "its degree {} is {}below K = {}{}", node->degree,
                               node->place == TO_SPILL ? "not " : "", colours_of(irc, node)->count,
                               node->place == TO_FREEZE ? ", and it is move-related" : ""));
}

void simplify(Irc *irc, Node *node) {
    ask_for_worklist(irc, node, "Which node can be simplified next?");
    push(irc, node);
    explain(irc->function, STEP_SIMPLIFY, "low-degree",
            "Simplify {}: its degree {} is below K = {}, so its neighbours will leave it a colour. "
            "It goes on the stack.",
            node_name(irc, node), node->degree, colours_of(irc, node)->count);
}

static double pending_frequency(const Irc *irc, const Node *node) {
    double sum = 0;
    vector_each (uint32_t, index, &node->moves)
        if (irc->moves.items[*index].state != MOVE_SETTLED)
            sum += irc->moves.items[*index].frequency;
    return sum;
}

void freeze(Irc *irc) {
    Node *node = &irc->nodes.items[bits_next(&irc->worklists[TO_FREEZE], 0)];
    double least = INFINITY;
    bits_each (index, &irc->worklists[TO_FREEZE]) {
        double frequency = pending_frequency(irc, &irc->nodes.items[index]);
        node = frequency < least ? &irc->nodes.items[index] : node;
        least = MINIMUM(least, frequency);
    }
    uint32_t count = node->pending;
    ask_for_worklist(irc, node,
                     "Nothing can be simplified or coalesced. Which node can be frozen?");
    explain_about_register(irc->function, node->reg);
    freeze_moves(irc, node);
    explain(irc->function, STEP_FREEZE, "low-degree",
            "Freeze {}: nothing can be simplified or coalesced, so give up its {n move}. With "
            "degree {}, below K = {}, it can then be simplified.",
            node_name(irc, node), count, node->degree, colours_of(irc, node)->count);
}

// Takes it off the heap; NULL if there is none. A key goes stale when a degree falls, but only ever
// by promising too much.
static Node *pop_best_spill(Irc *irc) {
    while (irc->spill_heap.count) {
        uint64_t key = heap_pop(&irc->spill_heap);
        Node *node = &irc->nodes.items[~(uint32_t)key];
        if (key != node->spill_key)
            continue;
        node->spill_key = 0;
        if (node->place == TO_SPILL && key == spill_key(irc, node))
            return node;
        offer_for_spilling(irc, node);
    }
    return NULL;
}

static void explain_costs(Irc *irc, Node *best) {
    Function *function = irc->function;
    Node *shown[MOST_COSTS_SHOWN] = {best};
    uint32_t count = 1;
    while (count < MOST_COSTS_SHOWN && (shown[count] = pop_best_spill(irc)))
        count++;
    explain_heading(function, "node\tcost\tdegree\tcost / degree");
    for (uint32_t row = 0; row < count; row++) {
        const Node *node = shown[row];
        explain_row(function, "{}\t{}\t{}\t{}{}", node_name(irc, node), node->cost, node->degree,
                    spill_priority(node),
                    node->unspillable ? ": cannot be spilled"
                    : node->too_short ? ": too short to gain by it"
                                      : "");
        offer_for_spilling(irc, shown[row]);
    }
    explain_note(function, "The cost counts defs and uses, each by how often its block runs.{}",
                 bits_count(&irc->worklists[TO_SPILL]) > count ? " Dearer nodes are left out."
                                                               : "");
}

static void ask_for_spill(const Irc *irc, const Node *chosen) {
    Function *function = irc->function;
    ask(function, "Every node has significant degree. Which has the least cost / degree? The cost "
                  "counts its defs and uses, each as often as its block runs.");
    answer_chosen(function, "{r}", chosen->reg);
    bits_each (index, &irc->worklists[TO_SPILL]) {
        const Node *node = &irc->nodes.items[index];
        answer_node(irc, node, spill_priority(node) <= spill_priority(chosen) * (1 + 1e-6),
                    node->too_short ? "it is too short for spilling it to free anything"
                                    : phrase(function, "it has {} / {} = {}", node->cost,
                                             node->degree, spill_priority(node)));
    }
}

void choose_potential_spill(Irc *irc) {
    Function *function = irc->function;
    Node *node = pop_best_spill(irc);
    if (asking(function))
        ask_for_spill(irc, node);
    if (explaining(function))
        explain_costs(irc, node);
    push(irc, node);
    freeze_moves(irc, node);
    edit_placement(function, node->reg)->stage = "potential spill";
    explain(function, STEP_POTENTIAL_SPILL, node->too_short ? "none-gains" : "cost-per-degree",
            "Potential spill {}: every node has significant degree, and {}. It goes on the stack "
            "in the hope that a colour is left.",
            node_name(irc, node),
            node->too_short ? "none would gain by being spilled"
                            : phrase(function, "its cost / degree, {} / {} = {}, is the least",
                                     node->cost, node->degree, spill_priority(node)));
}
