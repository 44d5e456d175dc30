// The nodes, their edges and their moves.
#include "engine/alloc/irc/narration.h"

#include "engine/alloc/spiller.h"
#include "engine/analysis/interference.h"
#include "engine/ir/edit.h"

#include <math.h>

enum { MOST_EDGES_REPORTED = 100000 };

uint32_t reach(Irc *irc, const Node *node, const Node *other) {
    uint32_t *known =
        &irc->reaches.items[node->palette * irc->function->target->classes.count + other->palette];
    if (!*known)
        *known =
            1 + colours_excluded(irc->function->target, &irc->allocation->orders[node->palette],
                                 &irc->allocation->orders[other->palette]);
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

static void add_neighbour(Irc *irc, Node *node, const Node *other) {
    uint32_t place = place_among_neighbours(node, other);
    vector_insert(&node->neighbours, place, virtual_index(other->reg));
    node->degree += reach(irc, node, other);
}

void add_edge(Irc *irc, Node *node, Node *other) {
    if (are_adjacent(node, other))
        return;
    add_neighbour(irc, node, other);
    add_neighbour(irc, other, node);
}

Node *leader_of(const Irc *irc, Register reg) {
    Node *node = node_of(irc, reg);
    for (; is_virtual(node->alias); node = node_of(irc, node->alias))
        if (is_virtual(node_of(irc, node->alias)->alias))
            node->alias = node_of(irc, node->alias)->alias; // a shorter way for next time
    return node;
}

Register alias_of(const Irc *irc, Register reg) {
    if (!is_virtual(reg))
        return reg;
    const Node *leader = leader_of(irc, reg);
    return leader->alias ? leader->alias : leader->reg;
}

void paint(const Irc *irc, const Node *node, Register colour) {
    for (const Node *member = node; member; member = member->next)
        edit_placement(irc->function, member->reg)->assigned = colour;
}

static void make_node(Irc *irc, Register reg) {
    Allocation *allocation = irc->allocation;
    Function *function = irc->function;
    Node *node = node_of(irc, reg);
    *node = (Node){.reg = reg, .place = UNSORTED, .last = node};
    explain_fresh_start(function, reg);
    if (!register_use_count(function, reg))
        return;
    node->palette = node->common_class = class_number_of(function, reg);
    node->unspillable = spill_obstacle(allocation, reg);
    node->too_short = weigh_register(allocation, reg).unspillable;
    each_user (user, function, reg)
        node->cost += (instruction_reads(user, reg) + instruction_writes(user, reg)) *
                      frequency_at(allocation, user);
    edit_placement(function, reg)->weight = node->too_short ? INFINITY : (float)node->cost;

    each_item (uint32_t, colour, colours_of(irc, node))
        if (is_free_for(&allocation->interference, reg, colour))
            bits_add(&node->open, colour);
        else
            node->degree++;
}

// Coalescing a temporary would undo the spill that made it.
static bool can_share(Irc *irc, Register reg, Register other) {
    Function *function = irc->function;
    if (!is_virtual(reg))
        return is_virtual(other);
    if (piece_of(irc->allocation, reg)->temporary)
        return false;
    return is_virtual(other) ? target_common_class(function->target, class_number_of(function, reg),
                                                   class_number_of(function, other))
                             : numbers_contain(register_order(irc->allocation, reg), other);
}

// Any other copy is left to the hints that select follows. After setjmp returns again, a shared
// register would have been overwritten.
static bool is_move(void *context, const Instruction *copy) {
    Irc *irc = context;
    const Operand *operands = copy->operands;
    return is_plain_copy(copy) && !irc->function->returns_twice &&
           can_share(irc, operands[0].reg, operands[1].reg) &&
           can_share(irc, operands[1].reg, operands[0].reg);
}

static int compare_moves(const void *left, const void *right) {
    const Move *first = left, *second = right;
    int order = COMPARE(second->frequency, first->frequency);
    return order ? order : COMPARE(first->copy->id, second->copy->id);
}

static void gather_moves(Irc *irc) {
    each_entry (entry, irc->function)
        if (is_move(irc, entry))
            vector_push(&irc->moves,
                        (Move){.copy = entry, .frequency = frequency_at(irc->allocation, entry)});
    vector_sort(&irc->moves, compare_moves);
    for (uint32_t index = 0; index < irc->moves.count; index++) {
        bits_add(&irc->waiting_moves, index);
        each_operand (operand, irc->moves.items[index].copy) {
            if (!is_virtual(operand->reg))
                continue;
            vector_push(&node_of(irc, operand->reg)->moves, index);
            node_of(irc, operand->reg)->pending++;
        }
    }
}

static bool compete(void *irc, Register reg, Register other) {
    return reach(irc, node_of(irc, reg), node_of(irc, other));
}

// Past a limit they would swell the trace, and the graph view finds them again from the code.
static void report_edges(Irc *irc) {
    size_t ends = 0;
    vector_each (Node, node, &irc->nodes)
        ends += node->neighbours.count;
    vector_each (Node, node, &irc->nodes) {
        if (!node->palette || ends / 2 > MOST_EDGES_REPORTED)
            continue;
        each_item (uint32_t, other, &node->neighbours)
            if (other < virtual_index(node->reg))
                report_edge(irc->function, node->reg, other | VIRTUAL_BIT);
        each_item (uint32_t, colour, colours_of(irc, node))
            if (!bits_has(&node->open, colour))
                report_edge(irc->function, node->reg, colour);
    }
}

static bool find_edges(Irc *irc) {
    Function *function = irc->function;
    OWNED Numbers *neighbours = memory_allocate(irc->nodes.count, sizeof *neighbours);
    bool whole =
        find_interference(function, (InterferenceRules){irc, is_move, compete}, neighbours);
    vector_each (Node, node, &irc->nodes) {
        node->neighbours = neighbours[virtual_index(node->reg)];
        each_item (uint32_t, other, &node->neighbours)
            node->degree += reach(irc, node, &irc->nodes.items[other]);
    }
    if (explaining(function))
        report_edges(irc);
    return whole ||
           fail_at(irc->allocation->error, (Location){function->file, function->line, 0},
                   "%s has over %d interferences, too many for irc; choose another allocator",
                   function->name, MOST_EDGES);
}

bool build_graph(Irc *irc) {
    vector_extend(&irc->nodes, irc->function->virtuals.count);
    each_virtual (reg, irc->function)
        make_node(irc, reg);
    gather_moves(irc);
    if (!find_edges(irc))
        return false;
    vector_each (Node, node, &irc->nodes)
        if (node->palette)
            sort_node(irc, node);
    if (explaining(irc->function))
        explain_graph(irc);
    return true;
}

void free_graph(Irc *irc) {
    vector_each (Node, node, &irc->nodes) {
        vector_free(&node->open, &node->neighbours, &node->moves);
    }
    for (int list = 0; list < WORKLIST_COUNT; list++)
        vector_free(&irc->worklists[list]);
    vector_free(&irc->nodes, &irc->moves, &irc->waiting_moves, &irc->spill_heap, &irc->stack,
                &irc->spilled);
    irc->incomplete = false;
}
