// Conservative coalescing: two nodes become one only if that cannot make the graph harder to
// colour. Either of two tests shows this.
//
//  - Briggs: the joined node has fewer than K neighbours of significant degree. Once the others
//    are simplified, it can be too.
//  - George: each neighbour of one node already interferes with the other, or has low degree. Once
//    those are simplified, the joined node is just the other as it was.
//
// A precoloured register has too many neighbours to count, so it takes only George's test.
#include "engine/alloc/colouring/narration.h"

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
static uint32_t colours_lost(Graph *graph, const Node *node, Register physical) {
    uint32_t count = 0;
    bits_each (colour, &node->open)
        count += share_family(graph->interference, colour, physical);
    return count;
}

// A neighbour of both loses an edge by the join.
uint32_t degree_after_join(Graph *graph, const Node *neighbour, const Node *kept,
                           const Node *gone) {
    bool shared = are_adjacent(kept, neighbour) && are_adjacent(gone, neighbour);
    return neighbour->degree - (shared ? edge_weight(graph, neighbour, gone) : 0);
}

uint32_t briggs_count(Graph *graph, const Node *kept, const Node *gone, uint32_t enough) {
    uint32_t count = colours_of(graph, kept)->count - colours_in_common(kept, gone);
    each_neighbour (neighbour, graph, kept) {
        if (count >= enough)
            return count;
        if (degree_after_join(graph, neighbour, kept, gone) >= colours_of(graph, neighbour)->count)
            count += edge_weight(graph, kept, neighbour);
    }
    each_neighbour (neighbour, graph, gone) {
        if (count >= enough)
            return count;
        if (!are_adjacent(kept, neighbour) && is_significant(graph, neighbour))
            count += edge_weight(graph, kept, neighbour);
    }
    return count;
}

bool interferes(Graph *graph, const Node *node, Register other) {
    return is_virtual(other) ? are_adjacent(node_of(graph, other), node)
                             : !colours_lost(graph, node, other);
}

Register george_obstacle(Graph *graph, const Node *node, Register other) {
    if (is_virtual(other))
        bits_each (colour, &node_of(graph, other)->open)
            if (!bits_has(&node->open, colour))
                return colour;
    each_neighbour (neighbour, graph, node)
        if (is_significant(graph, neighbour) && !interferes(graph, neighbour, other))
            return neighbour->reg;
    return 0;
}

static void leave_graph(Graph *graph, Node *gone, Register alias) {
    move_node(graph, gone, COALESCED);
    gone->alias = edit_placement(graph->function, gone->reg)->alias = alias;
}

bool have_common_class(const Graph *graph, const Node *node, const Node *other) {
    uint32_t common =
        target_common_class(graph->function->target, node->common_class, other->common_class);
    return common && class_order(graph->allocation, common)->count;
}

void absorb(Graph *graph, Node *kept, Node *gone) {
    leave_graph(graph, gone, kept->reg);
    kept->last->next = gone;
    kept->last = gone->last;
    kept->merges += gone->merges + 1;
    kept->common_class =
        target_common_class(graph->function->target, kept->common_class, gone->common_class);
}

static void combine(Graph *graph, Node *kept, Node *gone, const Move *move) {
    enable_moves(graph, gone, 0);
    absorb(graph, kept, gone);
    each_item (uint32_t, index, &gone->moves)
        if (graph->moves.items[index].state != MOVE_SETTLED)
            vector_push(&kept->moves, index);
    kept->pending += gone->pending;
    kept->cost += gone->cost - (graph->function->problem ? 0 : 2 * move->frequency);
    kept->too_short = kept->unspillable = kept->unspillable || gone->unspillable;
    kept->degree += bits_count(&kept->open) - colours_in_common(kept, gone);
    bits_intersect(&kept->open, &gone->open);
    each_neighbour (neighbour, graph, gone) {
        add_edge(graph, kept, neighbour);
        enable_moves(graph, neighbour, kept->reg);
        neighbour->degree -= edge_weight(graph, neighbour, gone);
        sort_node(graph, neighbour);
    }
    sort_node(graph, kept);
}

void precolour(Graph *graph, Node *gone, Register physical) {
    enable_moves(graph, gone, 0);
    leave_graph(graph, gone, physical);
    paint(graph, gone, physical);
    graph->has_precolours = true;
    each_neighbour (neighbour, graph, gone) {
        neighbour->degree +=
            colours_lost(graph, neighbour, physical) - edge_weight(graph, neighbour, gone);
        close_colour(graph, &neighbour->open, physical);
        enable_moves(graph, neighbour, physical);
        sort_node(graph, neighbour);
    }
}

static void postpone(Graph *graph, Move *move) {
    move->state = MOVE_ACTIVE;
    move->refused = true;
    bits_remove(&graph->waiting_moves, (uint32_t)(move - graph->moves.items));
}

// The test that shows it safe to coalesce the two, if any does.
static SafetyTest test_safety(Graph *graph, const Node *node, Register other) {
    uint32_t k = colours_of(graph, node)->count;
    if (is_virtual(other) && briggs_count(graph, node, node_of(graph, other), k) < k)
        return BRIGGS;
    if (is_virtual(other) && !george_obstacle(graph, node_of(graph, other), node->reg))
        return GEORGE_FOR_SECOND;
    return george_obstacle(graph, node, other) ? UNSAFE : GEORGE_FOR_FIRST;
}

static void coalesce_if_safe(Graph *graph, Move *move, Node *node, Register other) {
    SafetyTest test = test_safety(graph, node, other);
    if (test == UNSAFE && move->refused && graph->moves.count > MOST_MOVES_RETOLD) {
        postpone(graph, move);
        return;
    }
    const char *sentence = explain_tests(graph, move, node, other, test);
    if (test == UNSAFE) {
        postpone(graph, move);
    } else {
        settle_move(graph, move);
        if (is_virtual(other))
            combine(graph, node, node_of(graph, other), move);
        else
            precolour(graph, node, other);
    }
    explain_coalescing(graph, test, sentence);
}

// Why the two can never be one node, or NULL. A physical register comes second.
static const char *constraint(Graph *graph, Register first, Register second) {
    if (!is_virtual(first))
        return "they are different precoloured registers";
    const Node *node = node_of(graph, first);
    if (!is_virtual(second))
        return bits_has(&node->open, second) ? NULL : "they interfere";
    const Node *other = node_of(graph, second);
    if (are_adjacent(node, other))
        return "they interfere";
    bool fits = have_common_class(graph, node, other) &&
                (node->palette == other->palette || colours_in_common(node, other));
    return fits ? NULL : "no register suits the classes of both";
}

// The node with fewer colours lends the joined one its palette; else the older lends its name.
static bool comes_first(const Graph *graph, Register reg, Register other) {
    if (!is_virtual(reg) || !is_virtual(other))
        return is_virtual(reg);
    int order = COMPARE(colours_of(graph, node_of(graph, reg))->count,
                        colours_of(graph, node_of(graph, other))->count);
    return order ? order < 0 : reg < other;
}

bool coalesce(Graph *graph) {
    uint32_t waiting = bits_next(&graph->waiting_moves, 0);
    if (waiting == BITS_END)
        return false;
    Move *move = wanted_move(graph);
    move = move ? move : &graph->moves.items[waiting];
    Register ends[] = {alias_of(graph, move->copy->operands[0].reg),
                       alias_of(graph, move->copy->operands[1].reg)};
    bool swapped = comes_first(graph, ends[1], ends[0]);
    Register first = ends[swapped], second = ends[!swapped];
    const char *reason = first == second ? NULL : constraint(graph, first, second);
    if (first != second && !reason && !must_stay_apart(graph, first, second)) {
        coalesce_if_safe(graph, move, node_of(graph, first), second);
        return true;
    }
    settle_move(graph, move);
    sort_ends(graph, move);
    explain_settled(graph, move, first, second, reason);
    return true;
}
