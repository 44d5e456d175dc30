// Overrides. A round forgets its colours, so an assigned node is precoloured anew in each; a spill
// is made once, before the graph is built.
#include "engine/alloc/irc/irc.h"

#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"

// The register that the override is about, if that is in the code and no later one is about it.
static Register subject_of(Irc *irc, const Override *override, OverrideKind kind) {
    Function *function = irc->function;
    Overrides *overrides = irc->allocation->overrides;
    overrides_find_registers(overrides, function);
    Register reg = register_survivor(function, override->named[0]);
    if (override->kind != kind || !is_virtual(reg) || !register_use_count(function, reg))
        return 0;
    vector_each (const Override, later, &overrides->list)
        if (later > override && later->kind != OVERRIDE_REFUSE &&
            register_survivor(function, later->named[0]) == reg)
            return 0;
    return reg;
}

static bool precolour_as_told(Irc *irc, const Choice *choice) {
    Node *node = node_of(irc, choice->reg);
    each_item (uint32_t, index, &node->neighbours) {
        const Node *neighbour = &irc->nodes.items[index];
        if (neighbour->alias && share_family(irc->interference, neighbour->alias, choice->physical))
            return refuse_for_rival(irc->allocation, choice->override, node->reg, neighbour->reg);
    }
    node->unspillable = true;
    precolour(irc, node, choice->physical);
    return true;
}

bool obey(Irc *irc, OverrideKind kind) {
    Allocation *allocation = irc->allocation;
    OWNED Numbers made = {0};
    vector_each (const Override, override, &allocation->overrides->list) {
        Register reg = subject_of(irc, override, kind);
        if (!reg)
            continue;
        Choice choice;
        if (!choose_register(allocation, reg, &choice) ||
            (choice.physical && !precolour_as_told(irc, &choice)))
            return false;
        explain_choice(allocation, &choice);
        if (!choice.physical)
            insert_spill_code(allocation, reg, &made);
    }
    return true;
}

static Register alias_in_graph(const void *irc, Register reg) {
    return alias_of(irc, reg);
}

bool must_stay_apart(Irc *irc, Register first, Register second) {
    return override_keeps_apart(irc->allocation->overrides, irc->function, first, second,
                                alias_in_graph, irc);
}
