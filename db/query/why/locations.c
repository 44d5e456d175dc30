// Why a virtual register is where it is: the allocators' decisions, read backwards.
#include "db/query/why/causes.h"

#include <string.h>

// The register that this step of irc chose to spill, or 0.
static uint32_t actual_victim(const StepSummary *decision) {
    if (strcmp(decision->kind, "actual-spill") != 0 || !strcmp(decision->rule, "unspillable"))
        return 0;
    return !strcmp(decision->rule, "neighbour") ? decision->second : decision->chief;
}

// irc spills a whole node, whose registers may then go by the name of another of them.
static uint32_t node_spilled_as(const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    uint32_t found = reg;
    while (step-- && !step_is(chronicle, step, "build")) {
        if (step_is(chronicle, step, "queue") || step_is(chronicle, step, "scan"))
            break;
        uint32_t victim = actual_victim(&chronicle->decisions[step]);
        if (victim == reg)
            return reg;
        if (victim && survivor_at(chronicle, victim, NO_STEP) == reg)
            found = victim;
    }
    return found;
}

static bool was_evicted(const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    return step && step_is(chronicle, step, "evict") &&
           standing_at(chronicle, reg, step - 1).assigned &&
           !standing_at(chronicle, reg, step).assigned;
}

static void link_eviction(Chain *chain, uint32_t depth, uint32_t reg, uint32_t step) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t evictor = chronicle->decisions[step].chief;
    if (!evictor)
        return;
    add_link(chain, depth, step, register_topic(reg), "%s was evicted from %s by %s",
             name_in(chain, reg), name_in(chain, standing_at(chronicle, reg, step - 1).assigned),
             name_in(chain, evictor));
    uint32_t birth = birth_of(chronicle, evictor), elder = elder_of(chronicle, evictor);
    if (elder && step_is(chronicle, birth, "spill-code") && !has_link(chain, birth))
        add_link(chain, depth + 1, birth, register_topic(evictor),
                 "%s is a temporary for %s, which was spilled", name_in(chain, evictor),
                 name_in(chain, elder));
}

// The words for a step that went against the register, or NULL. `later` is the kind of the one
// that followed from it.
static const char *setback(const StepSummary *decision, uint32_t reg, const char *later) {
    if (actual_victim(decision))
        return actual_victim(decision) != reg ? NULL
               : decision->chief == reg       ? "found no colour"
                                              : "was spilled to make room for a neighbour";
    static const struct {
        const char *kind, *words;
    } setbacks[] = {{"spill", "was chosen to be spilled"},
                    {"split", "was split"},
                    {"defer", "found no register free, and could evict nobody"},
                    {"none-free", "found no register free"},
                    {"potential-spill", "was picked as a potential spill"}};
    // A spill's own reason says all that the wait before it would.
    if (decision->chief != reg || !strcmp(decision->kind, later) ||
        (!strcmp(decision->kind, "defer") && !strcmp(later, "spill")))
        return NULL;
    for (uint32_t index = 0; index < COUNT_OF(setbacks); index++)
        if (!strcmp(decision->kind, setbacks[index].kind))
            return setbacks[index].words;
    return NULL;
}

// Returns whether the first cause has been reached. Otherwise it lies before the register was made.
static bool link_setbacks(Chain *chain, uint32_t *depth, uint32_t reg, uint32_t before) {
    const Chronicle *chronicle = chain->chronicle;
    const Numbers *steps = &chronicle->careers[reg].steps;
    const char *later = "";
    for (uint32_t index = steps->count; index--;) {
        uint32_t step = steps->items[index];
        const StepSummary *decision = &chronicle->decisions[step];
        if (step >= before)
            continue;
        if (was_evicted(chronicle, reg, step)) {
            link_eviction(chain, *depth, reg, step);
            return true;
        }
        const char *words = setback(decision, reg, later);
        if (words) {
            add_link(chain, (*depth)++, step, register_topic(reg), "%s %s", name_in(chain, reg),
                     words);
            later = decision->kind;
            if (!chain->evidence && decision->chief == reg &&
                lists_obstacles(chronicle->trace, step))
                chain->evidence = step;
        }
        // What lies before these belongs to an earlier round, or to nobody's choice but the user's.
        if (decision->chief == reg &&
            (step_is(chronicle, step, "potential-spill") || step_is(chronicle, step, "simplify") ||
             step_is(chronicle, step, "freeze") || (words && !strcmp(decision->rule, "override"))))
            return true;
    }
    return false;
}

static uint32_t link_spilled_node(Chain *chain, uint32_t *depth, uint32_t reg, uint32_t step) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t node = step_is(chronicle, step, "spill-code") && !step_is(chronicle, step - 1, "spill")
                        ? node_spilled_as(chronicle, reg, step)
                        : reg;
    uint32_t joined = last_change(chronicle, node, ITS_NAME, step);
    if (node == reg || joined == NO_STEP)
        return reg;
    add_link(chain, (*depth)++, joined, register_topic(node), "%s was joined into %s",
             name_in(chain, node), name_in(chain, reg));
    return node;
}

// Returns the register that the allocator made this one from, or 0 if it did not.
static uint32_t link_piece(Chain *chain, uint32_t *depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t birth = birth_of(chronicle, reg), elder = elder_of(chronicle, reg);
    bool split = step_is(chronicle, birth, "split");
    if (!elder || !(split || step_is(chronicle, birth, "spill-code")))
        return 0;
    add_link(chain, (*depth)++, birth, register_topic(reg),
             split ? "%s is a piece split off %s" : "%s is a temporary for %s, which was spilled",
             name_in(chain, reg), name_in(chain, elder));
    return elder;
}

void explain_hardship(Chain *chain, uint32_t depth, uint32_t reg, uint32_t step) {
    while (reg) {
        reg = link_spilled_node(chain, &depth, reg, step);
        if (link_setbacks(chain, &depth, reg, step))
            return;
        step = birth_of(chain->chronicle, reg);
        reg = link_piece(chain, &depth, reg);
    }
}

// The step that settled where it ends, if any did.
static uint32_t settling_step(const Chronicle *chronicle, uint32_t reg) {
    if (standing_at(chronicle, reg, NO_STEP).assigned)
        return last_change(chronicle, reg, ITS_REGISTER, NO_STEP);
    uint32_t step = last_decision(chronicle, reg, "spill-code");
    if (step == NO_STEP)
        step = last_change(chronicle, reg, ITS_SLOT, NO_STEP);
    return step == NO_STEP ? last_decision(chronicle, reg, "split") : step;
}

static uint32_t link_settling(Chain *chain, uint32_t depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t step = settling_step(chronicle, reg);
    if (step == NO_STEP)
        return step;
    Standing standing = standing_at(chronicle, reg, step);
    const char *name = name_in(chain, reg);
    Topic about = register_topic(reg);
    if (standing.assigned)
        add_link(chain, depth, step, about, "%s got %s", name, name_in(chain, standing.assigned));
    else if (standing.spill_slot)
        add_link(chain, depth, step, about, "%s went to %s", name,
                 name_in(chain, standing.spill_slot));
    else
        add_link(chain, depth, step, about, "%s was %s", name,
                 step_is(chronicle, step, "split") ? "split" : "spilled");
    return step;
}

uint32_t explain_placement(Chain *chain, uint32_t depth, uint32_t reg) {
    return link_settling(chain, depth, survivor_at(chain->chronicle, reg, NO_STEP));
}

void explain_spill(Chain *chain, uint32_t depth, uint32_t reg) {
    uint32_t step = link_settling(chain, depth, reg);
    if (step != NO_STEP)
        explain_hardship(chain, depth + 1, reg, step);
}

// Of many joins, the first is the one that explains the name.
static uint32_t link_joins(Chain *chain, uint32_t depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t into = standing_at(chronicle, reg, NO_STEP).merged_into;
    uint32_t survivor = survivor_at(chronicle, reg, NO_STEP);
    if (!into)
        return reg;
    add_link(chain, depth, last_change(chronicle, reg, ITS_NAME, NO_STEP), register_topic(reg),
             "%s was joined into %s", name_in(chain, reg), name_in(chain, into));
    if (into != survivor)
        text_format(&vector_last(&chain->links).claim, ", which ends as part of %s",
                    name_in(chain, survivor));
    return survivor;
}

static void link_origin(Chain *chain, uint32_t depth, uint32_t reg) {
    uint32_t birth = birth_of(chain->chronicle, reg), elder = elder_of(chain->chronicle, reg);
    if (elder)
        add_link(chain, depth, birth, register_topic(reg), "%s was made for %s",
                 name_in(chain, reg), name_in(chain, elder));
    else
        add_link(chain, depth, birth, register_topic(reg),
                 birth ? "%s was made" : "%s is in the input", name_in(chain, reg));
}

// irc colours a node, and with it all that were coalesced into it.
static void link_node(Chain *chain, uint32_t depth, uint32_t reg, uint32_t step) {
    uint32_t node = standing_at(chain->chronicle, reg, step).merged_into;
    uint32_t joined = last_change(chain->chronicle, reg, ITS_NAME, step);
    if (node && joined != step)
        add_link(chain, depth, joined, register_topic(reg), "%s was joined into %s",
                 name_in(chain, reg), name_in(chain, node));
}

void explain_location(Chain *chain, uint32_t depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t asked = reg, first = chain->links.count;
    reg = link_joins(chain, depth, reg);
    uint32_t step = link_settling(chain, depth, reg);
    if (step != NO_STEP && standing_at(chronicle, reg, step).assigned) {
        link_node(chain, depth + 1, reg, step);
        // Under irc, the setbacks of earlier rounds have no bearing on the last.
        if (step_is(chronicle, step, "select") || step_is(chronicle, step, "coalesce"))
            step = birth_of(chronicle, reg);
    }
    if (step != NO_STEP)
        explain_hardship(chain, depth + 1, reg, step);
    uint32_t shared = last_change(chronicle, reg, ITS_SLOT, NO_STEP);
    if (step_is(chronicle, shared, "share-slot"))
        add_link(chain, depth, shared, register_topic(reg), "%s moved to %s", name_in(chain, reg),
                 name_in(chain, standing_at(chronicle, reg, shared).spill_slot));
    uint32_t birth = birth_of(chronicle, asked);
    if (chain->links.count == first || (birth && !has_link(chain, birth)))
        link_origin(chain, depth, asked);
}
