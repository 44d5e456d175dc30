// Overrides. A round forgets its colours, so an assigned node is precoloured anew in each; a spill
// is made once, before the graph is built.
#include "engine/alloc/colouring/colouring.h"

#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// The register that the override is about, if that is in the code and no later one is about it.
static Register subject_of(Graph *graph, const Override *override, OverrideKind kind) {
    Function *function = graph->function;
    Overrides *overrides = graph->allocation->overrides;
    overrides_find_registers(overrides, function);
    Register reg = register_survivor(function, override->named[0]);
    if (override->kind != kind || !is_virtual(reg) || !needs_register(function, reg))
        return 0;
    vector_each (const Override, later, &overrides->list)
        if (later > override && later->kind != OVERRIDE_REFUSE &&
            register_survivor(function, later->named[0]) == reg)
            return 0;
    return reg;
}

static bool precolour_as_told(Graph *graph, const Choice *choice) {
    Node *node = node_of(graph, choice->reg);
    each_item (uint32_t, index, &node->neighbours) {
        const Node *neighbour = &graph->nodes.items[index];
        if (neighbour->alias &&
            share_family(graph->interference, neighbour->alias, choice->physical))
            return refuse_for_rival(graph->allocation, choice->override, node->reg, neighbour->reg);
    }
    node->unspillable = true;
    precolour(graph, node, choice->physical);
    edit_placement(graph->function, node->reg)->worklist = "given";
    return true;
}

bool obey(Graph *graph, OverrideKind kind) {
    Allocation *allocation = graph->allocation;
    OWNED Numbers made = {0};
    vector_each (const Override, override, &allocation->overrides->list) {
        Register reg = subject_of(graph, override, kind);
        if (!reg)
            continue;
        Choice choice;
        if (!choose_register(allocation, reg, &choice) ||
            (choice.physical && !precolour_as_told(graph, &choice)))
            return false;
        explain_choice(allocation, &choice);
        if (!choice.physical)
            insert_spill_code(allocation, reg, &made);
    }
    return true;
}

// The node that the choice names, if it is in that place; the choice may be NULL.
static Node *follow(Graph *graph, Override *choice, NodePlace place) {
    Node *node = choice && is_virtual(choice->named[0]) ? leader_of(graph, choice->named[0]) : NULL;
    if (!node || !in_graph(node) || (node->place != place && place != UNSORTED))
        return NULL;
    choice->applied = true;
    return node;
}

Node *wanted_node(Graph *graph, OverrideKind kind, NodePlace place) {
    Overrides *overrides = graph->allocation->overrides;
    Node *node = follow(graph, override_for_step(overrides, graph->function), place);
    vector_each (Override, choice, overrides_choices(overrides, graph->function))
        if (!node && (choice->kind == kind || choice->kind == OVERRIDE_ORDER))
            node = follow(graph, choice, place);
    graph->overridden = node;
    return node;
}

static bool joins(const Graph *graph, const Move *move, const Register named[2]) {
    Register first = alias_of(graph, move->copy->operands[0].reg);
    Register second = alias_of(graph, move->copy->operands[1].reg);
    Register one = alias_of(graph, named[0]), other = alias_of(graph, named[1]);
    return (first == one && second == other) || (first == other && second == one);
}

Move *wanted_move(Graph *graph) {
    vector_each (Override, choice,
                 overrides_choices(graph->allocation->overrides, graph->function)) {
        if (choice->kind != OVERRIDE_COALESCE)
            continue;
        bits_each (index, &graph->waiting_moves) {
            if (!joins(graph, &graph->moves.items[index], choice->named))
                continue;
            choice->applied = true;
            explain_note(graph->function, "This move goes first, as `{}` asks.", choice->words);
            return &graph->moves.items[index];
        }
    }
    return NULL;
}

static Register alias_in_graph(const void *graph, Register reg) {
    return alias_of(graph, reg);
}

bool must_stay_apart(Graph *graph, Register first, Register second) {
    return override_keeps_apart(graph->allocation->overrides, graph->function, first, second,
                                alias_in_graph, graph);
}
