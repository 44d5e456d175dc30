// A variable needs a PHI in the frontier of each block that assigns it. That PHI is an assignment
// too, so its block's frontier follows. That is minimal SSA. Where the variable is not live the PHI
// would go unread, and pruned SSA leaves it out. Semi-pruned SSA needs no liveness: it leaves out
// only the PHIs of a variable that every block assigns before reading it.
#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"
#include "engine/passes/ssa/ssa.h"

// Why a block is on the worklist.
typedef enum Cause { ASSIGNS, HAS_PHI, HAS_PRUNED_PHI } Cause;

typedef struct DefSite {
    Block *block;
    Cause cause;
    uint32_t from; // unless it assigns: the site whose frontier it is in
} DefSite;

typedef struct Placing {
    Construction *construction;
    VECTOR(DefSite) sites;   // the worklist, kept whole
    Numbers queued, merged;  // by block id: the last variable that it was queued for, or has a PHI
    Instructions after_phis; // by block id, once it is known
    const char *type;
} Placing;

static void queue_assignments(Placing *placing, Register reg) {
    each_user (user, placing->construction->function, reg) {
        Block *block = user->block;
        if (!instruction_writes(user, reg))
            continue;
        placing->type = user->operands[0].text;
        if (is_phi(user))
            placing->merged.items[block->id] = reg;
        if (placing->queued.items[block->id] != reg)
            vector_push(&placing->sites, (DefSite){.block = block, .cause = ASSIGNS});
        placing->queued.items[block->id] = reg;
    }
}

// Whether a value of it can pass from one block to another.
static bool is_global(Function *function, Register reg) {
    const Block *assigned_in = NULL;
    each_user (user, function, reg) {
        if (instruction_reads(user, reg) && (is_phi(user) || user->block != assigned_in))
            return true;
        assigned_in = instruction_writes(user, reg) ? user->block : assigned_in;
    }
    return false;
}

// Appends the iterated frontier of the sites so far.
static void queue_frontiers(Placing *placing, Register reg) {
    Construction *construction = placing->construction;
    SsaForm form = construction->form;
    bool everywhere =
        form == SSA_MINIMAL || (form == SSA_SEMI_PRUNED && is_global(construction->function, reg));
    for (uint32_t index = 0; index < placing->sites.count; index++) {
        each_item (Block *, join, &construction->frontiers[placing->sites.items[index].block->id]) {
            if (placing->merged.items[join->id] == reg)
                continue;
            placing->merged.items[join->id] = reg;
            bool placed =
                everywhere || (form == SSA_PRUNED && live_into(construction->function, reg, join));
            vector_push(&placing->sites, (DefSite){join, placed ? HAS_PHI : HAS_PRUNED_PHI, index});
        }
    }
}

static const Instruction *insert_phi(Placing *placing, Block *block, Register reg) {
    Function *function = placing->construction->function;
    OWNED Operands operands = {0};
    vector_push(&operands, def_of(reg, 0));
    operands.items[0].text = placing->type;
    each_item (Block *, predecessor, &block->predecessors) {
        vector_push(&operands, use_of(reg, 0));
        vector_push(&operands, block_operand(predecessor));
    }
    Instruction **next = &placing->after_phis.items[block->id];
    if (!*next || block == function->first->block)
        *next = block_after_phis(function, block);
    return edit_insert_new(function, *next, OP_PHI, operands.items, operands.count);
}

// By form: why a PHI in the iterated frontier is placed, and why one is not.
static const struct {
    const char *placed, *skipped, *rule;
} reasons[] = {
    [SSA_PRUNED] = {"{r} is read later", "from there {r} is never read before it is assigned again",
                    "not-live"},
    [SSA_SEMI_PRUNED] = {"some block reads {r} before assigning it",
                         "no block reads {r} before assigning it", "block-local"},
    [SSA_MINIMAL] = {.placed = "minimal SSA does not ask whether {r} is read"},
};

static const char *reason_for(const Placing *placing, const DefSite *site, Register reg) {
    SsaForm form = placing->construction->form;
    return phrase(placing->construction->function,
                  site->cause == HAS_PHI ? reasons[form].placed : reasons[form].skipped, reg);
}

static void decide(Placing *placing, const DefSite *site, Register reg, Series *series) {
    static const char *const causes[] = {[ASSIGNS] = "assigns it",
                                         [HAS_PHI] = "has a PHI that assigns it",
                                         [HAS_PRUNED_PHI] = "is where two of its values meet"};
    Function *function = placing->construction->function;
    const DefSite *from = &placing->sites.items[site->from];
    if (site->cause == HAS_PRUNED_PHI) {
        explain_in_series(
            function, series, STEP_SKIP_PHI, reasons[placing->construction->form].rule,
            "No PHI for {r} in {}, although that is in the frontier of {}, which {}: {}.", reg,
            site->block, from->block, causes[from->cause], reason_for(placing, site, reg));
        return;
    }
    explain_about(function, insert_phi(placing, site->block, reg));
    explain_in_series(
        function, series, STEP_PLACE_PHI, from->cause == ASSIGNS ? "frontier" : "iterated-frontier",
        "Place a PHI for {r} in {}: that is in the frontier of {}, which {}, and {}.", reg,
        site->block, from->block, causes[from->cause], reason_for(placing, site, reg));
}

static void ask_for_places(const Placing *placing, Register reg) {
    Function *function = placing->construction->function;
    if (!asking(function) || vector_last(&placing->sites).cause == ASSIGNS)
        return;
    static const char *const forms[] = {"pruned", "semi-pruned", "minimal"};
    ask_set(function, "In {} SSA, which blocks get a new PHI for {r}?",
            forms[placing->construction->form], reg);
    vector_each (const DefSite, site, &placing->sites) {
        if (site->cause == HAS_PHI)
            answer_right(function, "{}\ttwo values meet there, and {}", site->block,
                         reason_for(placing, site, reg));
        else if (site->cause == HAS_PRUNED_PHI)
            answer_wrong(function, "{}\ttwo values meet there, but {}", site->block,
                         reason_for(placing, site, reg));
    }
    each_block (block, function)
        if (placing->merged.items[block->id] != reg)
            answer_wrong(function, "{}\t{}", block,
                         block->predecessors.count < 2 ? "no two edges meet there"
                                                       : "every edge brings the same value");
}

// A PHI that nothing reads may have an edge on which the variable has yet to be assigned.
static void define_at_entry(const Placing *placing, Register reg) {
    Function *function = placing->construction->function;
    if (!interval_of(function, reg)->undefined_read)
        return;
    Operand def = def_of(reg, 0);
    def.text = placing->type;
    explain_about(function, edit_insert_implicit_def(function, function->first->next, def,
                                                     ROLE_PHI_SOURCE, NULL));
    explain(
        function, STEP_UNDEFINED_SOURCE, "unassigned-edge",
        "One path reaches a PHI for {r} before any assignment of it, so {r} starts out undefined.",
        reg, reg);
}

// Unless the form is pruned, one assignment is enough to call for PHIs.
static void list_candidates(const Construction *construction, Numbers *candidates) {
    each_item (Register, reg, &construction->variables)
        if (construction->form == SSA_PRUNED)
            vector_push(candidates, reg);
    each_virtual (reg, construction->function)
        if (construction->form != SSA_PRUNED && register_use_count(construction->function, reg))
            vector_push(candidates, reg);
}

bool place_phis(Construction *construction) {
    Function *function = construction->function;
    Placing placing = {.construction = construction};
    vector_extend(&placing.queued, function->blocks.count);
    vector_extend(&placing.merged, function->blocks.count);
    vector_extend(&placing.after_phis, function->blocks.count);
    OWNED Numbers candidates = {0};
    list_candidates(construction, &candidates);
    uint32_t entries = function->entries.count;
    each_item (Register, reg, &candidates) {
        if (!keep_going(function, "ssa", virtual_index(reg), function->virtuals.count) ||
            function->entries.count - entries > MOST_INSTRUCTIONS)
            break;
        placing.sites.count = 0;
        queue_assignments(&placing, reg);
        uint32_t assigning = placing.sites.count;
        queue_frontiers(&placing, reg);
        ask_for_places(&placing, reg);
        Series series = {.count = placing.sites.count - assigning};
        for (uint32_t index = assigning; index < placing.sites.count; index++)
            decide(&placing, &placing.sites.items[index], reg, &series);
        if (construction->form != SSA_PRUNED)
            define_at_entry(&placing, reg);
    }
    vector_free(&placing.sites, &placing.queued, &placing.merged, &placing.after_phis);
    return function->entries.count - entries <= MOST_INSTRUCTIONS;
}
