#include "engine/ir/causes.h"

#include "engine/ir/explain.h"

#include <string.h>

#define STEP_KIND_NAME(constant, name) name,
static const char *const kind_names[] = {"", STEP_KINDS(STEP_KIND_NAME)};

static const char *const decision_names[DECISION_KIND_COUNT] = {
    [DECISION_NONE] = "",
    [DECISION_ASSIGNED] = "assigned",
    [DECISION_EVICTED] = "evicted",
    [DECISION_DEFERRED] = "deferred",
    [DECISION_NONE_FREE] = "none-free",
    [DECISION_POTENTIAL_SPILL] = "potential-spill",
    [DECISION_NO_COLOUR] = "no-colour",
    [DECISION_MAKES_ROOM] = "makes-room",
    [DECISION_TO_SPILL] = "to-spill",
    [DECISION_SPILLED] = "spilled",
    [DECISION_SPLIT] = "split",
    [DECISION_PIECE] = "piece",
    [DECISION_TEMPORARY] = "temporary",
    [DECISION_JOINED] = "joined",
    [DECISION_VERSION] = "version",
    [DECISION_STORES_MOVED] = "stores-moved",
    [DECISION_NOT_JOINED] = "not-joined",
};

// What a kind of step means for the register that it names first, and for those that it derives.
static const struct {
    DecisionKind chief, derived;
} implied[STEP_KIND_COUNT] = {
    [STEP_DEFER] = {.chief = DECISION_DEFERRED},
    [STEP_NONE_FREE] = {.chief = DECISION_NONE_FREE},
    [STEP_POTENTIAL_SPILL] = {.chief = DECISION_POTENTIAL_SPILL},
    [STEP_SPILL] = {.chief = DECISION_TO_SPILL},
    [STEP_SPILL_CODE] = {DECISION_SPILLED, DECISION_TEMPORARY},
    [STEP_SPLIT] = {DECISION_SPLIT, DECISION_PIECE},
};

static uint32_t index_of(const char *const *names, uint32_t count, const char *name) {
    while (--count && strcmp(names[count], name) != 0)
        continue;
    return count;
}

const char *step_kind_name(StepKind kind) {
    return kind_names[kind];
}

StepKind step_kind_named(const char *name) {
    return index_of(kind_names, STEP_KIND_COUNT, name);
}

const char *decision_name(DecisionKind kind) {
    return decision_names[kind];
}

DecisionKind decision_named(const char *name) {
    return index_of(decision_names, DECISION_KIND_COUNT, name);
}

Role role_named(const char *name) {
    Role role = ROLE_REMATERIALISED;
    while (role != ROLE_INPUT && strcmp(role_name(role), name) != 0)
        role--;
    return role;
}

static ChainEnd *chain_end(const Function *function, Register reg) {
    vector_extend(&function->reporter->chain_ends, function->virtuals.count);
    return &function->reporter->chain_ends.items[virtual_index(reg)];
}

static uint32_t add_decision(Reporter *reporter, Decision decision) {
    decision.id = ++reporter->decisions;
    vector_push(&reporter->step.decisions, decision);
    return decision.id;
}

void explain_decision(Function *function, Register reg, DecisionKind kind, Register other) {
    if (!explaining(function) || !is_virtual(reg))
        return;
    bool derived = kind == DECISION_PIECE || kind == DECISION_TEMPORARY;
    Register led = derived || kind == DECISION_EVICTED ? other : reg;
    uint32_t cause = is_virtual(led) ? chain_end(function, led)->latest : 0;
    uint32_t id = add_decision(
        function->reporter, (Decision){.kind = kind, .reg = reg, .other = other, .cause = cause});
    // These lead to nothing: after an assignment, a later move has the same causes.
    if (kind != DECISION_ASSIGNED && kind != DECISION_VERSION && kind != DECISION_STORES_MOVED)
        chain_end(function, kind == DECISION_JOINED ? other : reg)->latest = id;
    if (derived)
        chain_end(function, reg)->birth = id;
}

void explain_not_joined(Function *function, const Instruction *copy) {
    if (explaining(function))
        add_decision(function->reporter,
                     (Decision){.kind = DECISION_NOT_JOINED, .entry = copy->id});
}

void explain_compared(Function *function, double own, double rival) {
    if (explaining(function))
        function->reporter->step.compared = (Compared){true, own, rival};
}

void explain_fresh_start(Function *function, Register reg) {
    if (explaining(function))
        chain_end(function, reg)->latest = chain_end(function, reg)->birth;
}

void explain_blocked(Function *function, Numbers candidates, Numbers holders, double weight) {
    Reporter *reporter = function->reporter;
    if (!reporter || reporter->rows > MOST_ROWS)
        return;
    StepDetail *row = &vector_last(&reporter->step.details);
    row->weight = weight;
    vector_each (Register, physical, &candidates)
        vector_push_in(&reporter->arena, &row->candidates, *physical);
    vector_each (Register, holder, &holders)
        vector_push_in(&reporter->arena, &row->holders, *holder);
}

void add_implied_decisions(Function *function) {
    Reporter *reporter = function->reporter;
    const Step *step = &reporter->step;
    if (implied[step->kind].chief && step->registers.count)
        explain_decision(function, step->registers.items[0], implied[step->kind].chief, 0);
    if (step->kind == STEP_REFUSE_JOIN && step->entries.count)
        explain_not_joined(function, function->entries.items[step->entries.items[0]]);
    vector_each (Register, reg, &step->changes.registers) {
        Register ancestor = *reg, assigned = virtual_of(function, *reg)->placement.assigned;
        while (ancestor && virtual_index(ancestor) >= reporter->known_virtuals)
            ancestor = virtual_of(function, ancestor)->parent;
        if (implied[step->kind].derived && ancestor && ancestor != *reg)
            explain_decision(function, *reg, implied[step->kind].derived, ancestor);
        ChainEnd *end = chain_end(function, *reg);
        bool moved = assigned && assigned != end->assigned;
        end->assigned = assigned;
        if (moved && end->latest)
            explain_decision(function, *reg, DECISION_ASSIGNED, assigned);
    }
    reporter->known_virtuals = function->virtuals.count;
}
