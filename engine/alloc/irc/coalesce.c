// Conservative coalescing: two nodes become one only if that cannot make the graph harder to
// colour. Either of two tests shows this.
//
//  - Briggs: the joined node has fewer than K neighbours of significant degree. Once the others
//    are simplified, it can be too.
//  - George: each neighbour of one node already interferes with the other, or has low degree. Once
//    those are simplified, the joined node is just the other as it was.
//
// A precoloured register has too many neighbours to count, so it takes only George's test.
#include "engine/alloc/irc/irc.h"

#include "engine/ir/edit.h"
#include "engine/ir/question.h"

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
        count += share_family(&irc->allocation->interference, colour, physical);
    return count;
}

// What one neighbour counts for in Briggs's test. A neighbour of both loses an edge by the join.
static uint32_t briggs_share(Irc *irc, const Node *kept, const Node *neighbour, uint32_t lost,
                             bool listed) {
    bool significant = neighbour->degree - lost >= colours_of(irc, neighbour)->count;
    if (listed)
        explain_row(irc->function, "{}\t{}\t{}", node_name(irc, neighbour),
                    neighbour->degree - lost, significant ? "yes" : "no");
    return significant ? reach(irc, kept, neighbour) : 0;
}

// Unless the neighbours are listed in the step, it stops counting at K.
static uint32_t briggs_count(Irc *irc, const Node *kept, const Node *gone, bool listed) {
    const Numbers *colours = colours_of(irc, kept);
    uint32_t count = 0, enough = listed ? UINT32_MAX : colours->count;
    if (listed)
        explain_heading(irc->function, "neighbour\tdegree after\tsignificant");
    vector_each (uint32_t, colour, colours) {
        if (bits_has(&kept->open, *colour) && bits_has(&gone->open, *colour))
            continue;
        if (listed)
            explain_row(irc->function, "{r}\tprecoloured\tyes", *colour);
        count++;
    }
    each_neighbour (neighbour, irc, kept) {
        if (count >= enough)
            return count;
        uint32_t lost = are_adjacent(gone, neighbour) ? reach(irc, neighbour, gone) : 0;
        count += briggs_share(irc, kept, neighbour, lost, listed);
    }
    each_neighbour (neighbour, irc, gone) {
        if (count >= enough)
            return count;
        count += are_adjacent(kept, neighbour) ? 0 : briggs_share(irc, kept, neighbour, 0, listed);
    }
    return count;
}

static bool interferes(Irc *irc, const Node *node, Register other) {
    return is_virtual(other) ? are_adjacent(node_of(irc, other), node)
                             : !colours_lost(irc, node, other);
}

// The neighbour of `node` that fails George's test against `other`, or 0 if none does.
static Register george_obstacle(Irc *irc, const Node *node, Register other) {
    if (is_virtual(other))
        bits_each (colour, &node_of(irc, other)->open)
            if (!bits_has(&node->open, colour))
                return colour;
    each_neighbour (neighbour, irc, node)
        if (is_significant(irc, neighbour) && !interferes(irc, neighbour, other))
            return neighbour->reg;
    return 0;
}

static const char *end_name(const Irc *irc, Register end) {
    return is_virtual(end) ? node_name(irc, node_of(irc, end)) : phrase(irc->function, "{r}", end);
}

static void explain_george(Irc *irc, const Node *node, Register other) {
    Function *function = irc->function;
    if (!explaining(function))
        return;
    bool first = true;
    each_neighbour (neighbour, irc, node) {
        if (first)
            explain_heading(function, "neighbour of {}\tdegree\tinterferes with {}",
                            node_name(irc, node), end_name(irc, other));
        first = false;
        explain_row(function, "{}\t{}{}\t{}", node_name(irc, neighbour), neighbour->degree,
                    is_significant(irc, neighbour) ? ", significant" : ", low",
                    interferes(irc, neighbour, other) ? "yes" : "no");
    }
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
    vector_each (uint32_t, index, &gone->moves)
        if (irc->moves.items[*index].state != MOVE_SETTLED)
            vector_push(&kept->moves, *index);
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
            if (share_family(&irc->allocation->interference, colour, physical))
                bits_remove(&neighbour->open, colour);
        enable_moves(irc, neighbour, physical);
        sort_node(irc, neighbour);
    }
}

static void ask_if_safe(const Irc *irc, bool safe, Register first, Register second) {
    ask_whether(irc->function, safe, "Can {} and {} be coalesced safely?", end_name(irc, first),
                end_name(irc, second));
}

static void postpone(Irc *irc, Move *move) {
    move->state = MOVE_ACTIVE;
    move->refused = true;
    bits_remove(&irc->waiting_moves, (uint32_t)(move - irc->moves.items));
}

static void try_precoloured(Irc *irc, Move *move, Node *node, Register physical) {
    Function *function = irc->function;
    Register obstacle = george_obstacle(irc, node, physical);
    ask_if_safe(irc, !obstacle, node->reg, physical);
    explain_george(irc, node, physical);
    if (obstacle) {
        postpone(irc, move);
        explain(function, STEP_COALESCE, "unsafe",
                "Do not coalesce {} with {r} yet. George's test fails: its neighbour {} has "
                "significant degree and does not interfere with {r}.",
                node_name(irc, node), physical, end_name(irc, obstacle), physical);
        return;
    }
    settle_move(irc, move);
    precolour(irc, node, physical);
    explain(function, STEP_COALESCE, "george",
            "Coalesce {} with the precoloured {r}. George's test holds: each of its neighbours "
            "has low degree or already interferes with {r}.",
            node_name(irc, node), physical, physical);
}

static void try_nodes(Irc *irc, Move *move, Node *kept, Node *gone) {
    Function *function = irc->function;
    const char *kept_name = node_name(irc, kept), *gone_name = node_name(irc, gone);
    uint32_t count = briggs_count(irc, kept, gone, explaining(function));
    uint32_t k = colours_of(irc, kept)->count;
    const Node *small = count < k                                ? NULL
                        : !george_obstacle(irc, gone, kept->reg) ? gone
                        : !george_obstacle(irc, kept, gone->reg) ? kept
                                                                 : NULL;
    ask_if_safe(irc, count < k || small, kept->reg, gone->reg);
    if (count >= k && !small) {
        postpone(irc, move);
        explain(function, STEP_COALESCE, "unsafe",
                "Do not coalesce {} and {} yet. Briggs's test fails: together they would have {n "
                "neighbour} of significant degree, and K = {}. George's fails on {} one way and on "
                "{} the other.",
                kept_name, gone_name, count, k,
                end_name(irc, george_obstacle(irc, kept, gone->reg)),
                end_name(irc, george_obstacle(irc, gone, kept->reg)));
        return;
    }
    if (small)
        explain_george(irc, small, small == gone ? kept->reg : gone->reg);
    settle_move(irc, move);
    combine(irc, kept, gone, move);
    if (small)
        explain(
            function, STEP_COALESCE, "george",
            "Coalesce {} and {}. Briggs's test fails ({} significant, K = {}), but George's holds: "
            "each neighbour of {} has low degree or already interferes with {}.",
            kept_name, gone_name, count, k, small == gone ? gone_name : kept_name,
            small == gone ? kept_name : gone_name);
    else
        explain(function, STEP_COALESCE, "briggs",
                "Coalesce {} and {}. Briggs's test holds: together they have {n neighbour} of "
                "significant degree, fewer than K = {}.",
                kept_name, gone_name, count, k);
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

static bool is_unsafe(Irc *irc, const Node *node, Register other) {
    if (!george_obstacle(irc, node, other))
        return false;
    return !is_virtual(other) ||
           (george_obstacle(irc, node_of(irc, other), node->reg) &&
            briggs_count(irc, node, node_of(irc, other), false) >= colours_of(irc, node)->count);
}

void coalesce(Irc *irc, Move *move) {
    Function *function = irc->function;
    Register ends[] = {alias_of(irc, move->copy->operands[0].reg),
                       alias_of(irc, move->copy->operands[1].reg)};
    bool swapped = comes_first(irc, ends[1], ends[0]);
    Register first = ends[swapped], second = ends[!swapped];
    const char *reason = first == second ? NULL : constraint(irc, first, second);
    if (move->refused && irc->moves.count > MOST_MOVES_RETOLD && first != second && !reason &&
        !must_stay_apart(irc, first, second) && is_unsafe(irc, node_of(irc, first), second)) {
        postpone(irc, move);
        return;
    }
    explain_about(function, move->copy);
    explain_about_register(function, first);
    explain_about_register(function, second);
    if (first == second) {
        settle_move(irc, move);
        sort_ends(irc, move);
        explain(function, STEP_COALESCE, "already-one",
                "The move `{}` is coalesced already: both its ends are now {}.", move->copy,
                end_name(irc, first));
    } else if (reason) {
        ask_if_safe(irc, false, first, second);
        settle_move(irc, move);
        sort_ends(irc, move);
        explain(function, STEP_COALESCE, "constrained",
                "Never coalesce {} and {}: {}. The move `{}` is constrained, and stays.",
                end_name(irc, first), end_name(irc, second), reason, move->copy);
    } else if (must_stay_apart(irc, first, second)) {
        settle_move(irc, move);
        sort_ends(irc, move);
        explain(function, STEP_REFUSE_JOIN, "override",
                "Override: do not coalesce {} and {}, as you asked. The move `{}` stays.",
                end_name(irc, first), end_name(irc, second), move->copy);
    } else if (is_virtual(second)) {
        try_nodes(irc, move, node_of(irc, first), node_of(irc, second));
    } else {
        try_precoloured(irc, move, node_of(irc, first), second);
    }
}
