// The worklists, and the three ways off them: simplify, freeze and potential spill.
#include "engine/alloc/irc/narration.h"

#include "engine/base/heap.h"
#include "engine/ir/edit.h"

#include <string.h>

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

void offer_for_spilling(Irc *irc, Node *node) {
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
        explain_new_worklist(irc, node);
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
    each_item (uint32_t, index, &node->moves) {
        Move *move = &irc->moves.items[index];
        if (move->state == MOVE_SETTLED)
            continue;
        explain_frozen(irc, move);
        settle_move(irc, move);
        sort_ends(irc, move);
    }
}

static void push(Irc *irc, Node *node) {
    explain_neighbours(irc, node);
    move_node(irc, node, ON_STACK);
    each_neighbour (neighbour, irc, node) {
        neighbour->degree -= reach(irc, neighbour, node);
        if (!is_significant(irc, neighbour))
            sort_node(irc, neighbour);
    }
}

void simplify(Irc *irc, Node *node) {
    ask_for_worklist(irc, node, "Which node can be simplified next?");
    push(irc, node);
    explain_simplify(irc, node);
}

static double pending_frequency(const Irc *irc, const Node *node) {
    double sum = 0;
    each_item (uint32_t, index, &node->moves)
        if (irc->moves.items[index].state != MOVE_SETTLED)
            sum += irc->moves.items[index].frequency;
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
    explain_freeze(irc, node, count);
}

// A key goes stale when a degree falls, but only ever by promising too much.
Node *pop_best_spill(Irc *irc) {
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

void choose_potential_spill(Irc *irc) {
    Function *function = irc->function;
    Node *node = pop_best_spill(irc);
    explain_costs(irc, node);
    push(irc, node);
    freeze_moves(irc, node);
    edit_placement(function, node->reg)->stage = "potential spill";
    explain_potential_spill(irc, node);
}
