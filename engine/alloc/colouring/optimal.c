// The colouring whose spilled nodes cost the least in all.
//
//  1. Simplify while that is possible, since a node of low degree never has to be spilled.
//  2. Search each connected component of what is left: see search.c.
//  3. Colour or spill its nodes as the search says, and then select for the stack.
//
// A component that is too large to search is left to Briggs's method.
#include "engine/alloc/allocators.h"
#include "engine/alloc/colouring/narration.h"
#include "engine/alloc/colouring/search.h"
#include "engine/analysis/intervals.h"

// A problem has one round; code may have several, of which the first makes the real choice. A
// component gets the least, however much the earlier ones took.
enum { PROBLEM_WORK = 200000000, FIRST_WORK = 40000000, LATER_WORK = 1000000, LEAST_WORK = 100000 };

typedef struct GraphComponent {
    Node *nodes[MOST_SEARCHED];
    Register colours[MOST_SEARCHED]; // one of each family
    SpillSearch search;
} GraphComponent;

// For a node of the graph, by virtual index.
typedef struct NodePlan {
    bool seen, searched;
    Register colour; // 0 to spill it
} NodePlan;

static void gather_component(Graph *graph, const Node *first, NodePlan *plans, Numbers *members) {
    plans[virtual_index(first->reg)].seen = true;
    vector_push(members, first->reg);
    for (uint32_t next = 0; next < members->count; next++) {
        const Node *member = node_of(graph, members->items[next]);
        each_neighbour (neighbour, graph, member) {
            if (!plans[virtual_index(neighbour->reg)].seen)
                vector_push(members, neighbour->reg);
            plans[virtual_index(neighbour->reg)].seen = true;
        }
    }
}

// The dearest first and then the least connected, which lets the search rule out the most.
static void order_nodes(Graph *graph, Numbers *members, GraphComponent *component) {
    while (members->count) {
        uint32_t best = 0, fewest = 0;
        double dearest = -1;
        for (uint32_t index = 0; index < members->count; index++) {
            const Node *node = node_of(graph, members->items[index]);
            double cost = node->too_short ? INFINITY : node->cost;
            uint32_t degree = 0;
            each_item (Register, other, members)
                degree += are_adjacent(node, node_of(graph, other));
            if (cost > dearest || (cost == dearest && degree < fewest)) {
                best = index;
                dearest = cost;
                fewest = degree;
            }
        }
        component->nodes[component->search.node_count++] = node_of(graph, members->items[best]);
        vector_remove(members, best);
    }
}

static uint32_t colour_number(Graph *graph, const GraphComponent *component, Register physical) {
    uint32_t number = 0;
    while (number < component->search.colour_count &&
           !share_family(graph->interference, component->colours[number], physical))
        number++;
    return number;
}

// False if it has too many colours, or one that rules out several of a neighbour's.
static bool describe_component(Graph *graph, GraphComponent *component) {
    SpillSearch *search = &component->search;
    double total = 1;
    for (uint32_t index = 0; index < search->node_count; index++)
        total += component->nodes[index]->too_short ? 0 : component->nodes[index]->cost;
    for (uint32_t index = 0; index < search->node_count; index++) {
        const Node *node = component->nodes[index];
        search->costs[index] = node->too_short ? total : node->cost;
        for (uint32_t other = 0; other < search->node_count; other++) {
            if (edge_weight(graph, node, component->nodes[other]) > 1)
                return false;
            search->neighbours[index] |= (NodeSet)are_adjacent(node, component->nodes[other])
                                         << other;
        }
        bits_each (physical, &node->open) {
            uint32_t number = colour_number(graph, component, physical);
            if (number == MOST_SEARCHED)
                return false;
            if (number == search->colour_count)
                component->colours[search->colour_count++] = physical;
            search->allowed[number] |= UINT64_C(1) << index;
        }
    }
    return true;
}

// An instruction needs a register for each operand on one side of it, spilled or not. That leaves
// so many fewer for the others that are live there.
static void limit_colours(Graph *graph, GraphComponent *component, const Instruction *at,
                          bool after) {
    SpillSearch *search = &component->search;
    NodeSet live = 0, operands = 0;
    for (uint32_t index = 0; index < search->node_count; index++) {
        Register reg = component->nodes[index]->reg;
        Slot slot = slot_at(at, after ? SLOT_REGISTER : SLOT_EARLY);
        live |= (NodeSet)live_at_slot(graph->function, reg, slot) << index;
    }
    for (uint32_t index = 0; index < search->node_count; index++) {
        Register reg = component->nodes[index]->reg;
        bool needed =
            after ? instruction_writes(at, reg) && !original_of(graph->allocation, reg)->repeatable
                  : instruction_reads(at, reg);
        if (needed && (live & ~search->neighbours[index]) == UINT64_C(1) << index)
            operands |= UINT64_C(1) << index;
    }
    uint32_t colours = colours_of(graph, component->nodes[0])->count;
    uint32_t taken = (uint32_t)__builtin_popcountll(operands);
    ColourLimit limit = {live & ~operands, colours - taken};
    bool adds = taken && taken <= colours && (uint32_t)__builtin_popcountll(live) > colours;
    vector_each (const ColourLimit, known, &search->limits)
        adds &= limit.nodes & ~known->nodes || limit.most < known->most;
    if (adds)
        vector_push(&search->limits, limit);
}

// On the teaching machine only a copy or a PHI can work on the stack.
static void leave_room_for_spill_code(Graph *graph, GraphComponent *component) {
    for (uint32_t index = 0; index < component->search.node_count; index++) {
        Register reg = component->nodes[index]->reg;
        each_user (user, graph->function, reg)
            for (int after = 0; after < 2; after++)
                if (user->opcode != OP_COPY && user->opcode != OP_IMPLICIT_DEF && !is_phi(user))
                    limit_colours(graph, component, user, after);
    }
}

static void note_plans(Graph *graph, const GraphComponent *component, NodePlan *plans) {
    for (uint32_t index = 0; index < component->search.node_count; index++) {
        NodePlan *plan = &plans[virtual_index(component->nodes[index]->reg)];
        plan->searched = true;
        bits_each (physical, &component->nodes[index]->open)
            if (component->search.given[colour_number(graph, component, physical)] >> index & 1)
                plan->colour = physical;
    }
}

static SearchOutcome search_component(Graph *graph, const Node *first, NodePlan *plans,
                                      uint64_t *work) {
    OWNED Numbers members = {0};
    GraphComponent component = {.search.work_left = MAXIMUM(*work, LEAST_WORK)};
    gather_component(graph, first, plans, &members);
    if (members.count > MOST_SEARCHED)
        return SEARCH_TOO_LARGE;
    order_nodes(graph, &members, &component);
    if (!describe_component(graph, &component))
        return SEARCH_TOO_LARGE;
    if (graph->function->signature && !graph->function->problem)
        leave_room_for_spill_code(graph, &component);
    bool proved = search_spills(&component.search);
    *work = component.search.work_left;
    note_plans(graph, &component, plans);
    vector_free(&component.search.limits);
    return proved ? SEARCH_PROVED : SEARCH_RAN_OUT;
}

static bool colour(Graph *graph) {
    while (has_nodes_left(graph) && simplify(graph))
        continue;
    OWNED NodePlan *plans = memory_allocate(graph->nodes.count, sizeof *plans);
    OWNED Numbers left_out = {0};
    uint64_t work = graph->function->problem ? PROBLEM_WORK
                    : graph->round == 1      ? FIRST_WORK
                                             : LATER_WORK;
    SearchOutcome outcome = SEARCH_PROVED;
    each_in_graph (node, graph) {
        const NodePlan *plan = &plans[virtual_index(node->reg)];
        if (!plan->seen && has_nodes_left(graph)) {
            SearchOutcome own = search_component(graph, node, plans, &work);
            outcome = MAXIMUM(outcome, own);
        }
        if (plan->searched && !plan->colour)
            vector_push(&left_out, node->reg);
    }
    explain_search(graph, outcome, &left_out);
    each_in_graph (node, graph)
        if (plans[virtual_index(node->reg)].colour)
            select_colour(graph, node, plans[virtual_index(node->reg)].colour);
    each_item (Register, reg, &left_out) {
        if (!node_of(graph, reg)->too_short)
            spill_as_planned(graph, node_of(graph, reg));
    }
    each_item (Register, reg, &left_out)
        if (in_graph(node_of(graph, reg)) && !select_colour(graph, node_of(graph, reg), 0))
            return false;
    return colour_optimistically(graph);
}

static bool allocate(Allocation *allocation) {
    return colour_in_rounds(allocation, BY_SIMPLIFYING, colour);
}

const Allocator optimal_allocator = {
    .name = "optimal",
    .summary =
        "Searches for the colouring whose spills cost the least, and says if that is proved.",
    .textbook = true,
    .needs = NEEDS_GRAPH,
    .allocate = allocate,
};
