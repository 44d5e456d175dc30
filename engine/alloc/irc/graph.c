// The interference graph. A def interferes with every register that is live just after it, except
// that a move's destination does not interfere with its source: they hold one value.
#include "engine/alloc/irc/narration.h"

#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"

#include <math.h>

enum { MOST_EDGES = 50000000 };

#define BEGINS_AT_DEF (UINT32_C(1) << 31)

typedef struct Life {
    Node *node;
    Slot start;
    uint32_t end; // a key
} Life;

typedef VECTOR(Life) Lives;

uint32_t reach(Irc *irc, const Node *node, const Node *other) {
    uint32_t *known =
        &irc->reaches.items[node->palette * irc->function->target->classes.count + other->palette];
    if (*known)
        return *known - 1;
    uint32_t most = 0;
    vector_each (uint32_t, taken, &irc->allocation->orders[other->palette]) {
        uint32_t lost = 0;
        vector_each (uint32_t, colour, &irc->allocation->orders[node->palette])
            lost += share_family(&irc->allocation->interference, *colour, *taken);
        most = MAXIMUM(most, lost);
    }
    *known = most + 1;
    return most;
}

// Where the other is in the node's list, or would be.
static uint32_t place_among_neighbours(const Node *node, const Node *other) {
    uint32_t low = 0;
    for (uint32_t high = node->neighbours.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (node->neighbours.items[middle] < virtual_index(other->reg))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool are_adjacent(const Node *node, const Node *other) {
    uint32_t place = place_among_neighbours(node, other);
    return place < node->neighbours.count &&
           node->neighbours.items[place] == virtual_index(other->reg);
}

static void add_neighbour(Irc *irc, Node *node, const Node *other) {
    Numbers *list = &node->neighbours;
    uint32_t place = place_among_neighbours(node, other);
    vector_push(list, 0);
    memmove(list->items + place + 1, list->items + place,
            (list->count - 1 - place) * sizeof *list->items);
    list->items[place] = virtual_index(other->reg);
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
    node->palette = node->common_class = virtual_of(function, reg)->register_class;
    node->unspillable = spill_obstacle(allocation, reg);
    node->too_short = weigh_register(allocation, reg).unspillable;
    const Instructions *use_list = register_uses(function, reg);
    vector_each (Instruction *, user, use_list)
        node->cost += (instruction_reads(*user, reg) + instruction_writes(*user, reg)) *
                      frequency_at(allocation, *user);
    edit_placement(function, reg)->weight = node->too_short ? INFINITY : (float)node->cost;

    const Numbers *colours = colours_of(irc, node);
    vector_each (uint32_t, colour, colours)
        if (is_free_for(&allocation->interference, &interval_of(function, reg)->main, *colour))
            bits_add(&node->open, *colour);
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
    return is_virtual(other)
               ? target_common_class(function->target, virtual_of(function, reg)->register_class,
                                     virtual_of(function, other)->register_class)
               : numbers_contain(register_order(irc->allocation, reg), other);
}

// Any other copy is left to the hints that select follows. After setjmp returns again, a shared
// register would have been overwritten.
static bool is_move(Irc *irc, const Instruction *copy) {
    const Operand *operands = copy->operands;
    return copy->opcode == OP_COPY && copy->operand_count == 2 && !operands[0].subregister &&
           !operands[1].subregister && operand_reads(&operands[1]) &&
           operands[0].reg != operands[1].reg && !irc->function->returns_twice &&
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

// Every segment, and their order: by start, and at one slot those that begin at a def last.
static void gather_lives(Irc *irc, Lives *lives, Keys *order) {
    Function *function = irc->function;
    vector_each (Node, node, &irc->nodes) {
        const Range *range = &interval_of(function, node->reg)->main;
        vector_each (const Segment, segment, &range->segments) {
            bool at_def = !is_phi_def(segment->start) ||
                          (range->values.items[segment->value] == segment->start &&
                           is_phi(slot_entry(function, segment->start)->next));
            vector_push(order, (uint64_t)slot_key(function, segment->start) << 32 |
                                   (at_def ? BEGINS_AT_DEF : 0) | lives->count);
            vector_push(lives, (Life){node, segment->start, slot_key(function, segment->end)});
        }
    }
    keys_sort(order);
}

// Two of one bank may have no colour in common, but could still be given one stack slot.
static bool compete(Irc *irc, const Node *node, const Node *other) {
    const RegisterClass *classes = irc->function->target->classes.items;
    return classes[node->palette].bank == classes[other->palette].bank || reach(irc, node, other);
}

// Also drops from `live` what has ended. Returns how many edges it noted.
static uint32_t note_def(Irc *irc, const Life *def, Lives *live, Numbers *noted) {
    const Instruction *instruction = slot_entry(irc->function, def->start);
    Register source = is_move(irc, instruction) ? instruction->operands[1].reg : 0;
    uint32_t now = slot_key(irc->function, def->start), kept = 0, count = 0;
    vector_each (Life, other, live) {
        if (other->end <= now)
            continue;
        if (other->node->reg != source && compete(irc, def->node, other->node)) {
            vector_push(&noted[virtual_index(def->node->reg)], virtual_index(other->node->reg));
            vector_push(&noted[virtual_index(other->node->reg)], virtual_index(def->node->reg));
            count++;
        }
        live->items[kept++] = *other;
    }
    live->count = kept;
    return count;
}

// Handing each node in turn to its neighbours leaves every list sorted, with repeats side by side.
static void list_neighbours(Irc *irc, Numbers *noted) {
    for (uint32_t index = 0; index < irc->nodes.count; index++) {
        vector_each (uint32_t, other, &noted[index]) {
            Node *node = &irc->nodes.items[*other];
            if (node->neighbours.count && vector_last(&node->neighbours) == index)
                continue;
            vector_push(&node->neighbours, index);
            node->degree += reach(irc, node, &irc->nodes.items[index]);
        }
        vector_free(&noted[index]);
    }
}

static bool find_edges(Irc *irc) {
    Function *function = irc->function;
    OWNED Lives lives = {0}, live = {0};
    OWNED Keys order = {0};
    Numbers *noted = memory_allocate(irc->nodes.count, sizeof *noted);
    uint32_t count = 0;
    gather_lives(irc, &lives, &order);
    for (uint32_t index = 0; index < order.count && count <= MOST_EDGES; index++) {
        const Life *life = &lives.items[order.items[index] & (BEGINS_AT_DEF - 1)];
        if (order.items[index] & BEGINS_AT_DEF)
            count += note_def(irc, life, &live, noted);
        vector_push(&live, *life);
    }
    list_neighbours(irc, noted);
    free(noted);
    return count <= MOST_EDGES ||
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
        vector_free(&node->open);
        vector_free(&node->neighbours);
        vector_free(&node->moves);
    }
    for (int list = 0; list < WORKLIST_COUNT; list++)
        vector_free(&irc->worklists[list]);
    vector_free(&irc->nodes);
    vector_free(&irc->moves);
    vector_free(&irc->waiting_moves);
    vector_free(&irc->spill_heap);
    vector_free(&irc->stack);
    vector_free(&irc->spilled);
    irc->incomplete = false;
}
