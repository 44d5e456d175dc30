#include "db/query/interference.h"

#include "db/query/conflicts.h"
#include "db/snapshot/rebuild.h"
#include "engine/analysis/interference.h"

// A screen shows few nodes of a dense graph. Whoever asks for more than that wants them all.
enum { MOST_EDGES_UNASKED = 300000, MOST_NODES_ONE_BY_ONE = 200 };

static uint32_t find_node(const Snapshot *snapshot, uint32_t reg) {
    // Counted, since a damaged trace could lead round in a circle.
    for (uint32_t left = snapshot->trace->registers.count;
         left && snapshot->virtuals[reg].merged_into; left--)
        reg = snapshot->virtuals[reg].merged_into;
    return trace_family(snapshot->trace, reg);
}

static bool within_a_bank(void *trace, const Instruction *copy) {
    const TraceRegister *registers = ((const Trace *)trace)->registers.items;
    return registers[place_id(&copy->operands[0])].bank ==
           registers[place_id(&copy->operands[1])].bank;
}

static bool code_differs(Trace *trace, uint32_t step, uint32_t other) {
    return database_number(trace->database,
                           "SELECT EXISTS (SELECT 1 FROM instructions " BEGINS_BETWEEN
                           ") OR EXISTS (SELECT 1 FROM instructions " ENDS_BETWEEN ")",
                           MINIMUM(step, other), MAXIMUM(step, other));
}

static InterferenceRules rules_of(const InterferenceGraph *graph) {
    return (InterferenceRules){graph->snapshot->trace, within_a_bank, NULL};
}

static void forget_edges(InterferenceGraph *graph) {
    graph->partial = false;
    bits_clear(&graph->found);
    vector_each (Numbers, list, &graph->neighbours)
        list->count = 0;
}

static bool find_edges(InterferenceGraph *graph, uint32_t most) {
    return find_interference(snapshot_rebuild(graph->snapshot)->function, rules_of(graph), most,
                             graph->neighbours.items);
}

static const Numbers *neighbours_of(InterferenceGraph *graph, uint32_t reg) {
    Numbers *list = &graph->neighbours.items[reg];
    if (!graph->partial || bits_has(&graph->found, reg))
        return list;
    if (bits_count(&graph->found) < MOST_NODES_ONE_BY_ONE) {
        find_neighbours(snapshot_rebuild(graph->snapshot)->function, rules_of(graph),
                        reg | VIRTUAL_BIT, list);
        bits_add(&graph->found, reg);
    } else {
        forget_edges(graph);
        find_edges(graph, MOST_EDGES);
    }
    return list;
}

static void read_edges(InterferenceGraph *graph) {
    const Snapshot *snapshot = graph->snapshot;
    Trace *trace = snapshot->trace;
    uint32_t built = database_number(
        trace->database, "SELECT max(step) FROM edges WHERE step <= ?1", snapshot->step, 0);
    bool recorded = built && !code_differs(trace, built, snapshot->step);
    if (graph->neighbours.count && recorded == graph->recorded &&
        (recorded ? built == graph->edges_step
                  : !code_differs(trace, graph->edges_step, snapshot->step)))
        return;
    graph->recorded = recorded;
    graph->edges_step = recorded ? built : snapshot->step;
    vector_extend(&graph->neighbours, trace->registers.count);
    Numbers *neighbours = graph->neighbours.items;
    forget_edges(graph);
    if (!recorded && !find_edges(graph, MOST_EDGES_UNASKED)) {
        forget_edges(graph);
        graph->partial = true;
    }
    if (!recorded)
        return;
    Query query = database_rows(trace->database, TABLE_EDGES, "WHERE step = ?1", built, 0);
    for (EdgeRow row; query_row(&query, &row); row_free(TABLE_EDGES, &row)) {
        vector_each (uint32_t, other, &row.neighbours) {
            vector_push(&neighbours[row.reg], *other);
            vector_push(&neighbours[*other], row.reg);
        }
    }
}

void interference_graph_read(InterferenceGraph *graph, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    graph->snapshot = snapshot;
    graph->virtuals.count = graph->nodes.count = graph->next.count = 0;
    vector_extend(&graph->next, trace->registers.count);
    for (uint32_t reg = 0; reg < trace->registers.count; reg++) {
        bool live = register_kind(trace, reg) == REGISTER_VIRTUAL &&
                    liveness_main_range(&snapshot->liveness, reg).count;
        vector_push(&graph->nodes, live ? find_node(snapshot, reg) : reg);
        if (live)
            vector_push(&graph->virtuals, reg);
    }
    for (uint32_t reg = trace->registers.count; reg--;) {
        uint32_t node = graph->nodes.items[reg];
        if (node == reg || graph->nodes.items[node] != node)
            continue;
        graph->next.items[reg] = graph->next.items[node];
        graph->next.items[node] = reg;
    }
    read_edges(graph);
}

void interference_graph_free(InterferenceGraph *graph) {
    vector_each (Numbers, list, &graph->neighbours)
        vector_free(list);
    vector_free(&graph->neighbours, &graph->virtuals, &graph->nodes, &graph->next, &graph->found);
}

static void add_neighbours(InterferenceGraph *graph, uint32_t reg, Numbers *others) {
    OWNED Bits fixed = {0};
    if (!graph->recorded)
        find_blocked_registers(graph->snapshot, reg, false, &fixed);
    const Numbers *neighbours = neighbours_of(graph, reg);
    vector_each (const uint32_t, other, neighbours)
        vector_push(others, *other);
    bits_each (colour, &fixed)
        vector_push(others, colour);
}

void add_interfering(InterferenceGraph *graph, uint32_t reg, Numbers *others) {
    uint32_t index = others->count;
    for (add_neighbours(graph, reg, others); index < others->count; index++)
        others->items[index] = trace_family(graph->snapshot->trace, others->items[index]);
}

void add_move_partners(const InterferenceGraph *graph, uint32_t reg, Numbers *others) {
    Trace *trace = graph->snapshot->trace;
    each_user (user, snapshot_rebuild(graph->snapshot)->function, reg | VIRTUAL_BIT)
        if (is_plain_copy(user) && within_a_bank(trace, user))
            vector_push(
                others,
                trace_family(trace, place_id(&user->operands[place_id(user->operands) == reg])));
}

static const Numbers *colours_of(const Snapshot *snapshot, uint32_t reg) {
    return &snapshot->trace->classes.items[snapshot->virtuals[reg].class].allocatable;
}

uint32_t node_degree(InterferenceGraph *graph, uint32_t node, const Numbers *adjacent) {
    const Snapshot *snapshot = graph->snapshot;
    const Trace *trace = snapshot->trace;
    const Numbers *colours = colours_of(snapshot, node);
    if (!colours->count)
        return adjacent->count;
    OWNED Bits closed = {0};
    OWNED Numbers others = {0}, shares = {0}; // the latter by class: 1 + what a neighbour takes
    for (uint32_t member = node; member; member = graph->next.items[member]) {
        add_neighbours(graph, member, &others);
        vector_each (const uint32_t, colour, colours)
            if (!numbers_contain(colours_of(snapshot, member), *colour))
                bits_add(&closed, *colour);
    }
    vector_each (const uint32_t, other, &others) {
        if (register_kind(trace, graph->nodes.items[*other]) != REGISTER_PHYSICAL)
            continue;
        vector_each (const uint32_t, colour, colours)
            if (*colour == *other ||
                trace_related(trace, *colour, snapshot->virtuals[*other].assigned))
                bits_add(&closed, *colour);
    }
    uint32_t degree = bits_count(&closed);
    vector_extend(&shares, trace->classes.count);
    vector_each (const uint32_t, other, adjacent) {
        if (register_kind(trace, *other) != REGISTER_VIRTUAL)
            continue;
        uint32_t *share = &shares.items[snapshot->virtuals[*other].class];
        if (!*share)
            *share = 1 + colours_excluded(snapshot_rebuild(snapshot)->target, colours,
                                          colours_of(snapshot, *other));
        degree += *share - 1;
    }
    return degree;
}
