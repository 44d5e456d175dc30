// Coalescing the spills. A move between two spilled nodes would become a load and a store, unless
// they share a stack slot. Slots never run out, so any two that do not interfere may be joined.
#include "engine/alloc/colouring/narration.h"

static bool any_members_interfere(const Graph *graph, const Node *node, const Node *other) {
    for (const Node *member = node; member; member = member->next)
        each_item (uint32_t, index, &member->neighbours)
            if (leader_of(graph, index | VIRTUAL_BIT) == other)
                return true;
    return false;
}

static void coalesce_spill(Graph *graph, const Instruction *copy) {
    Function *function = graph->function;
    if (!is_virtual(copy->operands[0].reg) || !is_virtual(copy->operands[1].reg))
        return;
    Node *ends[] = {leader_of(graph, copy->operands[0].reg),
                    leader_of(graph, copy->operands[1].reg)};
    bool swapped = ends[1]->merges > ends[0]->merges;
    Node *large = ends[swapped], *small = ends[!swapped];
    if (large == small || large->place != SPILLED || small->place != SPILLED ||
        !have_common_class(graph, large, small) || any_members_interfere(graph, small, large))
        return;
    explain_about_register(function, large->reg);
    explain_about_register(function, small->reg);
    const char *large_name = node_name(graph, large), *small_name = node_name(graph, small);
    if (must_stay_apart(graph, large->reg, small->reg)) {
        explain_about(function, copy);
        explain(function, STEP_REFUSE_JOIN, "override",
                "Override: do not coalesce the spilled {} and {}, as you asked.", large_name,
                small_name);
        return;
    }
    absorb(graph, large, small);
    explain(function, STEP_COALESCE, "both-spilled",
            "Coalesce {} and {}: both are spilled and they do not interfere, so they can share a "
            "stack slot, and `{}` needs no load and store.",
            large_name, small_name, copy);
}

void coalesce_spills(Graph *graph) {
    vector_each (const Move, move, &graph->moves)
        coalesce_spill(graph, move->copy);
    uint32_t kept = 0;
    each_item (Register, reg, &graph->spilled)
        if (node_of(graph, reg)->place == SPILLED)
            graph->spilled.items[kept++] = reg;
    graph->spilled.count = kept;
}
