// Why a virtual register is where it is: the recorded decisions, followed from each to its cause.
#include "db/query/why/links.h"

enum { MOST_LINKS_TO_PIECES = 200 };

// What a decision says of its register: the words before the other's name, and those after it.
static const struct {
    const char *before, *after;
} claims[DECISION_KIND_COUNT] = {
    [DECISION_DEFERRED] = {.before = "found no register free, and could evict nobody"},
    [DECISION_NONE_FREE] = {.before = "found no register free"},
    [DECISION_POTENTIAL_SPILL] = {.before = "was picked as a potential spill"},
    [DECISION_NO_COLOUR] = {.before = "found no colour"},
    [DECISION_MAKES_ROOM] = {.before = "was spilled to make room for a neighbour"},
    [DECISION_TO_SPILL] = {.before = "was chosen to be spilled"},
    [DECISION_SPILLED] = {.before = "was spilled"},
    [DECISION_SPLIT] = {.before = "was split"},
    [DECISION_EVICTED] = {"was evicted", ""},
    [DECISION_PIECE] = {"is a piece split off ", ""},
    [DECISION_TEMPORARY] = {"is a temporary for ", ", which was spilled"},
    [DECISION_JOINED] = {"was joined into ", ""},
};

bool calls_blocked(const Chain *chain, uint32_t step) {
    return database_number(chain->chronicle->trace->database,
                           "SELECT 1 FROM details WHERE step = ?1 AND holders = '[0]'", step, 0);
}

static void link_decision(Chain *chain, uint32_t depth, const RecordedDecision *decision) {
    uint32_t step = decision->step, reg = decision->reg;
    add_link(chain, depth, step, register_topic(reg), "%s %s", name_in(chain, reg),
             claims[decision->kind].before);
    Text *claim = &vector_last(&chain->links).claim;
    if (decision->kind == DECISION_EVICTED) {
        uint32_t lost = location_at(chain->chronicle, reg, step - 1).assigned;
        text_format(claim, "%s%s%s", lost ? " from " : "", lost ? name_in(chain, lost) : "",
                    decision->other ? " by " : "");
    }
    if (claims[decision->kind].after && decision->other)
        text_format(claim, "%s%s", name_in(chain, decision->other), claims[decision->kind].after);
    else if (!chain->evidence && chain->chronicle->steps[step].subject == reg &&
             database_number(chain->chronicle->trace->database,
                             "SELECT 1 FROM details WHERE step = ?1 AND candidates != '[]'", step,
                             0))
        chain->evidence = step;
}

// Whether the link to `effect` has said all that one to its cause would.
static bool adds_nothing(const RecordedDecision *cause, const RecordedDecision *effect) {
    if (cause->reg != effect->reg)
        return cause->step == effect->step;
    return cause->kind == effect->kind ||
           (cause->kind == DECISION_DEFERRED && effect->kind == DECISION_TO_SPILL);
}

void link_causes(Chain *chain, uint32_t depth, uint32_t reg, uint32_t step) {
    const RecordedDecision *all = chain->chronicle->decisions.items, *shown = NULL;
    uint32_t id = 0;
    vector_each (uint32_t, own, &chain->chronicle->registers[reg].decisions)
        id = all[*own].step == step ? all[*own].cause : id;
    for (; id; id = all[id].cause) {
        const RecordedDecision *cause = &all[id];
        // Past an eviction the story is the evictor's, and matters only if that is spill code.
        bool aside = shown && shown->kind == DECISION_EVICTED;
        if (aside && (cause->reg != shown->other || has_link(chain, cause->step)))
            return;
        if (aside && cause->kind != DECISION_TEMPORARY)
            continue;
        if (!claims[cause->kind].before || (shown && adds_nothing(cause, shown)))
            continue;
        link_decision(chain, depth++, shown = cause);
        if (aside)
            return;
    }
}

// The step that settled where it ends, if any did.
static uint32_t settling_step(const Chronicle *chronicle, uint32_t reg) {
    if (location_at(chronicle, reg, NO_STEP).assigned)
        return last_change(chronicle, reg, ITS_REGISTER, NO_STEP);
    uint32_t step = last_step_of_kind(chronicle, reg, STEP_SPILL_CODE);
    if (step == NO_STEP)
        step = last_change(chronicle, reg, ITS_SLOT, NO_STEP);
    return step == NO_STEP ? last_step_of_kind(chronicle, reg, STEP_SPLIT) : step;
}

static uint32_t link_settling(Chain *chain, uint32_t depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t step = settling_step(chronicle, reg);
    if (step == NO_STEP)
        return step;
    LocationVersion location = location_at(chronicle, reg, step);
    const char *name = name_in(chain, reg);
    Topic about = register_topic(reg);
    uint32_t earlier = step_is(chronicle, step, STEP_REASSIGN)
                           ? location_at(chronicle, reg, step - 1).assigned
                           : 0;
    if (location.assigned)
        add_link(chain, depth, step, about, "%s got %s%s%s", name,
                 name_in(chain, location.assigned), earlier ? " in place of " : "",
                 earlier ? name_in(chain, earlier) : "");
    else if (location.spill_slot)
        add_link(chain, depth, step, about, "%s went to %s", name,
                 name_in(chain, location.spill_slot));
    else
        add_link(chain, depth, step, about, "%s was %s", name,
                 step_is(chronicle, step, STEP_SPLIT) ? "split" : "spilled");
    return step;
}

uint32_t link_placement(Chain *chain, uint32_t depth, uint32_t reg) {
    return link_settling(chain, depth, survivor_at(chain->chronicle, reg, NO_STEP));
}

void link_spill(Chain *chain, uint32_t depth, uint32_t reg) {
    uint32_t step = link_settling(chain, depth, reg);
    link_causes(chain, depth + 1, reg, step);
}

// Of many joins, the first is the one that explains the name.
static uint32_t link_joins(Chain *chain, uint32_t depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t into = location_at(chronicle, reg, NO_STEP).merged_into;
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
    uint32_t birth = birth_of(chain->chronicle, reg),
             parent = parent_register(chain->chronicle, reg);
    if (parent)
        add_link(chain, depth, birth, register_topic(reg), "%s was made for %s",
                 name_in(chain, reg), name_in(chain, parent));
    else
        add_link(chain, depth, birth, register_topic(reg),
                 birth ? "%s was made" : "%s is in the input", name_in(chain, reg));
}

// A register that had an alias when it was placed got the place of that.
static void link_alias(Chain *chain, uint32_t depth, uint32_t reg, uint32_t step) {
    uint32_t node = location_at(chain->chronicle, reg, step).merged_into;
    uint32_t joined = last_change(chain->chronicle, reg, ITS_NAME, step);
    if (node && joined != step)
        add_link(chain, depth, joined, register_topic(reg), "%s was joined into %s",
                 name_in(chain, reg), name_in(chain, node));
}

// Where each of the registers that were split off it ends, and each of theirs.
static void link_pieces(Chain *chain, uint32_t depth, uint32_t reg) {
    if (last_step_of_kind(chain->chronicle, reg, STEP_SPLIT) == NO_STEP)
        return;
    vector_each (const RecordedDecision, decision, &chain->chronicle->decisions) {
        if (decision->kind != DECISION_PIECE || decision->other != reg ||
            chain->links.count >= MOST_LINKS_TO_PIECES)
            continue;
        if (link_settling(chain, depth + 1, decision->reg) != NO_STEP)
            link_pieces(chain, depth + 1, decision->reg);
    }
}

// Each eviction of a name that had its register until then, and where the value came back.
static void link_comebacks(Chain *chain, uint32_t depth, uint32_t reg) {
    for (const RecordedDecision *back = comeback_of(chain->chronicle, reg, 0);
         back && chain->links.count < MOST_LINKS_TO_PIECES;
         back = comeback_of(chain->chronicle, reg, back->step)) {
        add_link(chain, depth, back->step, register_topic(reg),
                 "%s was evicted, to come back as %s", name_in(chain, reg),
                 name_in(chain, back->reg));
        link_causes(chain, depth + 1, reg, back->step);
        link_settling(chain, depth, back->reg);
        link_comebacks(chain, depth, back->reg);
    }
}

void link_location(Chain *chain, uint32_t depth, uint32_t reg) {
    const Chronicle *chronicle = chain->chronicle;
    uint32_t asked = reg, first = chain->links.count;
    reg = link_joins(chain, depth, reg);
    uint32_t step = link_settling(chain, depth, reg);
    if (step != NO_STEP && location_at(chronicle, reg, step).assigned)
        link_alias(chain, depth + 1, reg, step);
    link_causes(chain, depth + 1, reg, step);
    if (step != NO_STEP && !chain->evidence && calls_blocked(chain, step))
        chain->evidence = step;
    link_pieces(chain, depth, reg);
    link_comebacks(chain, depth, reg);
    uint32_t shared = last_change(chronicle, reg, ITS_SLOT, NO_STEP);
    if (step_is(chronicle, shared, STEP_SHARE_SLOT))
        add_link(chain, depth, shared, register_topic(reg), "%s moved to %s", name_in(chain, reg),
                 name_in(chain, location_at(chronicle, reg, shared).spill_slot));
    uint32_t birth = birth_of(chronicle, asked);
    if (chain->links.count == first || (birth && !has_link(chain, birth)))
        link_origin(chain, depth, asked);
}
