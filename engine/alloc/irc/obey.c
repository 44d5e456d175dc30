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
    return override_for_register(overrides, function, reg) ? reg : 0;
}

bool obey_spills(Irc *irc) {
    Allocation *allocation = irc->allocation;
    vector_each (const Override, override, &allocation->overrides->list) {
        Register reg = subject_of(irc, override, OVERRIDE_SPILL);
        if (!reg)
            continue;
        if (!overridden_spill_is_legal(allocation, override, reg))
            return false;
        explain_override(allocation, override, reg, 0, NULL);
        OWNED Numbers made = {0};
        spill_register(allocation, reg, &made);
        end_spill_step(allocation, reg, made.count);
    }
    return true;
}

static bool obey_assignment(Irc *irc, const Override *override, Node *node) {
    Allocation *allocation = irc->allocation;
    OWNED Conflicts none = {0}; // irc tells the shared record of no holders
    Register physical = overridden_register(allocation, override, node->reg, &none);
    if (!physical)
        return false;
    vector_each (uint32_t, index, &node->neighbours) {
        const Node *neighbour = &irc->nodes.items[*index];
        if (neighbour->alias && share_family(&allocation->interference, neighbour->alias, physical))
            return refuse_for_rival(allocation, override, node->reg, neighbour->reg);
    }
    node->unspillable = true;
    precolour(irc, node, physical);
    explain_override(allocation, override, node->reg, physical, NULL);
    return true;
}

bool obey_assignments(Irc *irc) {
    vector_each (const Override, override, &irc->allocation->overrides->list) {
        Register reg = subject_of(irc, override, OVERRIDE_ASSIGN);
        if (reg && !obey_assignment(irc, override, node_of(irc, reg)))
            return false;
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
