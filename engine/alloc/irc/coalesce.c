// Conservative coalescing: two nodes become one only if that cannot make the graph harder to
// colour. Either of two tests shows this.
//
//  - Briggs: the joined node has fewer than K neighbours of significant degree. Once the others
//    are simplified, it can be too.
//  - George: each neighbour of one node already interferes with the other, or has low degree. Once
//    those are simplified, the joined node is just the other as it was.
//
// A precoloured register has too many neighbours to count, so it takes only George's test.
#include "engine/alloc/irc/narration.h"

#include "engine/ir/edit.h"

// A node with hundreds of moves has them all tried again whenever a neighbour's degree falls. Past
// this many moves, only the first failure of each is a step.
enum { MOST_MOVES_RETOLD = 100 };

static uint32_t colours_in_common(const Node *node, const Node *other) {
    uint32_t count = 0;
    bits_each (colour, &node->open)
        count += bits_has(&other->open, colour);
    return count;
}

// How many of its open colours the node would lose by an edge to this physical register.
static uint32_t colours_lost(Irc *irc, const Node *node, Register physical) {
    uint32_t count = 0;
    bits_each (colour, &node->open)
        count += share_family(irc->interference, colour, physical);
    return count;
}

// A neighbour of both loses an edge by the join.
uint32_t degree_after_join(Irc *irc, const Node *neighbour, const Node *kept, const Node *gone) {
    bool shared = are_adjacent(kept, neighbour) && are_adjacent(gone, neighbour);
    return neighbour->degree - (shared ? reach(irc, neighbour, gone) : 0);
}

uint32_t briggs_count(Irc *irc, const Node *kept, const Node *gone, uint32_t enough) {
    uint32_t count = colours_of(irc, kept)->count - colours_in_common(kept, gone);
    each_neighbour (neighbour, irc, kept) {
        if (count >= enough)
            return count;
        if (degree_after_join(irc, neighbour, kept, gone) >= colours_of(irc, neighbour)->count)
            count += reach(irc, kept, neighbour);
    }
    each_neighbour (neighbour, irc, gone) {
        if (count >= enough)
            return count;
        if (!are_adjacent(kept, neighbour) && is_significant(irc, neighbour))
            count += reach(irc, kept, neighbour);
    }
    return count;
}

bool interferes(Irc *irc, const Node *node, Register other) {
    return is_virtual(other) ? are_adjacent(node_of(irc, other), node)
                             : !colours_lost(irc, node, other);
}

Register george_obstacle(Irc *irc, const Node *node, Register other) {
    if (is_virtual(other))
        bits_each (colour, &node_of(irc, other)->open)
            if (!bits_has(&node->open, colour))
                return colour;
    each_neighbour (neighbour, irc, node)
        if (is_significant(irc, neighbour) && !interferes(irc, neighbour, other))
            return neighbour->reg;
    return 0;
}

static void leave_graph(Irc *irc, Node *gone, Register alias) {
    move_node(irc, gone, COALESCED);
    gone->alias = edit_placement(irc->function, gone->reg)->alias = alias;
}

bool have_common_class(const Irc *irc, const Node *node, const Node *other) {
    uint32_t common =
        target_common_class(irc->function->target, node->common_class, other->common_class);
    return common && class_order(irc->allocation, common)->count;
}

void absorb(Irc *irc, Node *kept, Node *gone) {
    leave_graph(irc, gone, kept->reg);
    kept->last->next = gone;
    kept->last = gone->last;
    kept->merges += gone->merges + 1;
    kept->common_class =
        target_common_class(irc->function->target, kept->common_class, gone->common_class);
}

static void combine(Irc *irc, Node *kept, Node *gone, const Move *move) {
    enable_moves(irc, gone, 0);
    absorb(irc, kept, gone);
    each_item (uint32_t, index, &gone->moves)
        if (irc->moves.items[index].state != MOVE_SETTLED)
            vector_push(&kept->moves, index);
    kept->pending += gone->pending;
    kept->cost += gone->cost - 2 * move->frequency;
    kept->too_short = kept->unspillable = kept->unspillable || gone->unspillable;
    kept->degree += bits_count(&kept->open) - colours_in_common(kept, gone);
    bits_intersect(&kept->open, &gone->open);
    each_neighbour (neighbour, irc, gone) {
        add_edge(irc, kept, neighbour);
        enable_moves(irc, neighbour, kept->reg);
        neighbour->degree -= reach(irc, neighbour, gone);
        sort_node(irc, neighbour);
    }
    sort_node(irc, kept);
}

void precolour(Irc *irc, Node *gone, Register physical) {
    enable_moves(irc, gone, 0);
    leave_graph(irc, gone, physical);
    paint(irc, gone, physical);
    each_neighbour (neighbour, irc, gone) {
        neighbour->degree += colours_lost(irc, neighbour, physical) - reach(irc, neighbour, gone);
        bits_each (colour, &neighbour->open)
            if (share_family(irc->interference, colour, physical))
                bits_remove(&neighbour->open, colour);
        enable_moves(irc, neighbour, physical);
        sort_node(irc, neighbour);
    }
}

static void postpone(Irc *irc, Move *move) {
    move->state = MOVE_ACTIVE;
    move->refused = true;
    bits_remove(&irc->waiting_moves, (uint32_t)(move - irc->moves.items));
}

// The test that shows it safe to coalesce the two, if any does.
static SafetyTest test_safety(Irc *irc, const Node *node, Register other) {
    uint32_t k = colours_of(irc, node)->count;
    if (is_virtual(other) && briggs_count(irc, node, node_of(irc, other), k) < k)
        return BRIGGS;
    if (is_virtual(other) && !george_obstacle(irc, node_of(irc, other), node->reg))
        return GEORGE_FOR_SECOND;
    return george_obstacle(irc, node, other) ? UNSAFE : GEORGE_FOR_FIRST;
}

static void coalesce_if_safe(Irc *irc, Move *move, Node *node, Register other) {
    SafetyTest test = test_safety(irc, node, other);
    if (test == UNSAFE && move->refused && irc->moves.count > MOST_MOVES_RETOLD) {
        postpone(irc, move);
        return;
    }
    const char *sentence = explain_tests(irc, move, node, other, test);
    if (test == UNSAFE) {
        postpone(irc, move);
    } else {
        settle_move(irc, move);
        if (is_virtual(other))
            combine(irc, node, node_of(irc, other), move);
        else
            precolour(irc, node, other);
    }
    explain_coalescing(irc, test, sentence);
}

// Why the two can never be one node, or NULL. A physical register comes second.
static const char *constraint(Irc *irc, Register first, Register second) {
    if (!is_virtual(first))
        return "they are different precoloured registers";
    const Node *node = node_of(irc, first);
    if (!is_virtual(second))
        return bits_has(&node->open, second) ? NULL : "they interfere";
    const Node *other = node_of(irc, second);
    if (are_adjacent(node, other))
        return "they interfere";
    bool fits = have_common_class(irc, node, other) &&
                (node->palette == other->palette || colours_in_common(node, other));
    return fits ? NULL : "no register suits the classes of both";
}

// The node with fewer colours lends the joined one its palette; else the older lends its name.
static bool comes_first(const Irc *irc, Register reg, Register other) {
    if (!is_virtual(reg) || !is_virtual(other))
        return is_virtual(reg);
    int order = COMPARE(colours_of(irc, node_of(irc, reg))->count,
                        colours_of(irc, node_of(irc, other))->count);
    return order ? order < 0 : reg < other;
}

void coalesce(Irc *irc, Move *move) {
    Register ends[] = {alias_of(irc, move->copy->operands[0].reg),
                       alias_of(irc, move->copy->operands[1].reg)};
    bool swapped = comes_first(irc, ends[1], ends[0]);
    Register first = ends[swapped], second = ends[!swapped];
    const char *reason = first == second ? NULL : constraint(irc, first, second);
    if (first != second && !reason && !must_stay_apart(irc, first, second)) {
        coalesce_if_safe(irc, move, node_of(irc, first), second);
        return;
    }
    settle_move(irc, move);
    sort_ends(irc, move);
    explain_settled(irc, move, first, second, reason);
}
