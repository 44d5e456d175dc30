// The rounds of colouring. A node that a round leaves with no colour gets spill code, which changes
// the graph, and so another round begins.
#include "engine/alloc/colouring/narration.h"

#include "engine/alloc/spiller.h"
#include "engine/base/groups.h"
#include "engine/ir/edit.h"

bool has_nodes_left(Graph *graph) {
    return graph->remaining &&
           keep_going(graph->function, "allocate", graph->nodes.count - graph->remaining,
                      graph->nodes.count);
}

static bool have_one_home(const Graph *graph, Register first, Register second) {
    if (!is_virtual(first) || !is_virtual(second))
        return false;
    if (graph->incomplete)
        return leader_of(graph, first) == leader_of(graph, second) &&
               leader_of(graph, first)->place == SPILLED;
    return assigned_to(graph->function, first) == assigned_to(graph->function, second);
}

static void join_groups(Function *function, Groups *groups, Register first, Register second) {
    first = groups_leader(groups, virtual_index(first)) | VIRTUAL_BIT;
    second = groups_leader(groups, virtual_index(second)) | VIRTUAL_BIT;
    Register colour = assigned_to(function, first);
    uint32_t common = target_common_class(function->target, class_number_of(function, first),
                                          class_number_of(function, second));
    if (common && (!colour || bits_has(&function->target->classes.items[common].members, colour)) &&
        groups_join(groups, virtual_index(first), virtual_index(second)))
        edit_set_class(function, MINIMUM(first, second), common);
}

// Makes one register of a move's ends if they are to be spilled together or, after the last round,
// have one colour. Returns how many moves went.
static uint32_t merge_in_code(Graph *graph) {
    Function *function = graph->function;
    OWNED Groups groups = {0};
    groups_reset(&groups, graph->nodes.count);
    vector_each (Move, move, &graph->moves)
        if (have_one_home(graph, move->copy->operands[0].reg, move->copy->operands[1].reg))
            join_groups(function, &groups, move->copy->operands[0].reg,
                        move->copy->operands[1].reg);
    each_virtual (reg, function) {
        Register leader = groups_leader(&groups, virtual_index(reg)) | VIRTUAL_BIT;
        if (leader == reg)
            continue;
        edit_merge_register(function, reg, leader, 0);
        explain_note(function, "{r} is now {r}.", reg, leader);
    }
    uint32_t removed = 0;
    vector_each (Move, move, &graph->moves) {
        if (!is_identity_copy(move->copy))
            continue;
        edit_remove(function, move->copy);
        removed++;
    }
    return removed;
}

static void clear_placements(const Graph *graph) {
    vector_each (const Node, node, &graph->nodes) {
        if (!node->palette)
            continue;
        Placement *placement = edit_placement(graph->function, node->reg);
        *placement = (Placement){.weight = placement->weight,
                                 .assigned = graph->incomplete ? 0 : placement->assigned};
    }
}

static void rewrite_program(Graph *graph) {
    OWNED Numbers made = {0};
    each_item (Register, spilled, &graph->spilled) {
        Register reg = register_survivor(graph->function, spilled);
        if (node_of(graph, spilled)->next)
            *original_of(graph->allocation, reg) = study_original(graph->allocation, reg);
        insert_spill_code(graph->allocation, reg, &made);
    }
}

// With no code to change, the colours stand and one round is all.
static void end_problem(Graph *graph) {
    OWNED Numbers made = {0};
    each_item (Register, spilled, &graph->spilled)
        for (const Node *member = node_of(graph, spilled); member; member = member->next)
            insert_spill_code(graph->allocation, member->reg, &made);
    graph->incomplete = false;
}

static void end_round(Graph *graph) {
    coalesce_spills(graph);
    clear_placements(graph);
    uint32_t removed = merge_in_code(graph);
    each_item (Register, spilled, &graph->spilled)
        edit_placement(graph->function, register_survivor(graph->function, spilled))->worklist =
            "spilled";
    explain_round(graph, removed);
    rewrite_program(graph);
}

bool colour_in_rounds(Allocation *allocation, ColouringMethod method,
                      bool (*colour)(Graph *graph)) {
    Function *function = allocation->function;
    Graph graph = {.allocation = allocation,
                   .function = function,
                   .interference = &allocation->interference,
                   .method = method};
    vector_extend(&graph.edge_weights,
                  function->target->classes.count * function->target->classes.count);
    bool good = true;
    for (bool again = true; again;) {
        graph.round++;
        good = obey(&graph, OVERRIDE_SPILL);
        vector_extend(&graph.failures, function->virtuals.count);
        good = good && build_graph(&graph) && obey(&graph, OVERRIDE_ASSIGN) && colour(&graph);
        if (good && !function->cancelled)
            (function->problem ? end_problem : end_round)(&graph);
        again = good && !function->cancelled && graph.incomplete;
        free_graph(&graph);
    }
    vector_free(&graph.edge_weights, &graph.failures);
    return good;
}
