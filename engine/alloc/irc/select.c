// Select: a node comes off the stack, and takes a colour that none of its neighbours has.
#include "engine/alloc/irc/narration.h"

enum { MOST_FAILURES = 4 };

static Bits free_colours(const Irc *irc, const Node *node) {
    OWNED Bits taken = {0};
    each_item (uint32_t, index, &node->neighbours)
        bits_add(&taken, colour_of(irc, &irc->nodes.items[index]));
    bits_remove(&taken, 0);
    Bits left = {0};
    bits_copy(&left, &node->open);
    bits_each (physical, &taken)
        bits_each (colour, &left)
            if (share_family(irc->interference, colour, physical))
                bits_remove(&left, colour);
    return left;
}

// A copy that was not coalesced still goes if its two ends get one colour.
static Hint choose_colour(const Irc *irc, const Node *node, const Bits *left) {
    Hint best = {0};
    OWNED Hints hints = {0};
    for (const Node *member = node; member; member = member->next) {
        find_hints(irc->allocation, member->reg, &hints);
        vector_each (Hint, hint, &hints)
            if (bits_has(left, hint->physical) && (!best.physical || hint->weight > best.weight))
                best = *hint;
    }
    each_item (uint32_t, colour, colours_of(irc, node))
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
static Node *choose_victim(Irc *irc, Node *node) {
    if (!node->too_short)
        return node;
    Node *victim = node->unspillable ? NULL : node;
    each_item (uint32_t, index, &node->neighbours) {
        Node *neighbour = leader_of(irc, index | VIRTUAL_BIT);
        if (!reach(irc, node, neighbour))
            continue;
        if (neighbour->place == SPILLED)
            return neighbour;
        if (colour_of(irc, neighbour) && is_cheaper(neighbour, victim))
            victim = neighbour;
    }
    return victim;
}

static bool give_up(const Irc *irc, const Node *node) {
    // The message names the holders that the shared record knows.
    each_item (uint32_t, index, &node->neighbours) {
        const Node *neighbour = &irc->nodes.items[index];
        Register colour = colour_of(irc, neighbour);
        if (colour && is_free_for(irc->interference, neighbour->reg, colour))
            assign_register(irc->interference, neighbour->reg, colour);
    }
    return no_allocation(irc->allocation, node->reg);
}

static bool leave_uncoloured(Irc *irc, Node *node) {
    Node *victim = choose_victim(irc, node);
    if (!victim && ++irc->failures.items[virtual_index(node->reg)] > MOST_FAILURES)
        return give_up(irc, node);
    irc->incomplete = true;
    explain_colours(irc, node, 0);
    if (victim && victim->place != SPILLED) {
        paint(irc, victim, 0);
        move_node(irc, victim, SPILLED);
        vector_push(&irc->spilled, victim->reg);
        explain_victim(irc, node, victim);
    }
    explain_actual_spill(irc, node, victim);
    return true;
}

bool select_colour(Irc *irc, Node *node) {
    Function *function = irc->function;
    OWNED Bits left = free_colours(irc, node);
    Hint choice = choose_colour(irc, node, &left);
    explain_about_register(function, node->reg);
    move_node(irc, node, COLOURED);
    if (!choice.physical)
        return leave_uncoloured(irc, node);
    explain_colours(irc, node, choice.physical);
    paint(irc, node, choice.physical);
    explain_select(irc, node, choice);
    return true;
}
