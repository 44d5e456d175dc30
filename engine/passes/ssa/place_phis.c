// A variable needs a PHI in the frontier of each block that assigns it. That PHI is an assignment
// too, so its block's frontier follows. Where the variable is not live, the PHI would go unread
// and is left out: this is pruned SSA.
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
    VECTOR(DefSite) sites;  // the worklist, kept whole
    Numbers queued, merged; // by block id: the last variable that it was queued for, or has a PHI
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

// Appends the iterated frontier of the sites so far.
static void queue_frontiers(Placing *placing, Register reg) {
    Construction *construction = placing->construction;
    for (uint32_t index = 0; index < placing->sites.count; index++) {
        each_item (Block *, join, &construction->frontiers[placing->sites.items[index].block->id]) {
            if (placing->merged.items[join->id] == reg)
                continue;
            placing->merged.items[join->id] = reg;
            bool live = live_into(construction->function, reg, join);
            vector_push(&placing->sites, (DefSite){join, live ? HAS_PHI : HAS_PRUNED_PHI, index});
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
    return edit_insert_new(function, block_after_phis(function, block), OP_PHI, operands.items,
                           operands.count);
}

static void decide(Placing *placing, const DefSite *site, Register reg, Series *series) {
    static const char *const causes[] = {[ASSIGNS] = "assigns it",
                                         [HAS_PHI] = "has a PHI that assigns it",
                                         [HAS_PRUNED_PHI] = "is where two of its values meet"};
    Function *function = placing->construction->function;
    const DefSite *from = &placing->sites.items[site->from];
    if (site->cause == HAS_PRUNED_PHI) {
        explain_in_series(
            function, series, STEP_SKIP_PHI, "not-live",
            "No PHI for {r} in {}, although that is in the frontier of {}, which {}: from "
            "there {r} is never read before it is assigned again.",
            reg, site->block, from->block, causes[from->cause], reg);
        return;
    }
    explain_about(function, insert_phi(placing, site->block, reg));
    explain_in_series(
        function, series, STEP_PLACE_PHI, from->cause == ASSIGNS ? "frontier" : "iterated-frontier",
        "Place a PHI for {r} in {}: that is in the frontier of {}, which {}, and {r} is read "
        "later.",
        reg, site->block, from->block, causes[from->cause], reg);
}

static void ask_for_places(const Placing *placing, Register reg) {
    Function *function = placing->construction->function;
    if (!asking(function) || vector_last(&placing->sites).cause == ASSIGNS)
        return;
    ask_set(function, "Which blocks need a new PHI for {r}?", reg);
    vector_each (const DefSite, site, &placing->sites) {
        if (site->cause == HAS_PHI)
            answer_right(function, "{}\ttwo values of {r} meet there, and it is read later",
                         site->block, reg);
        else if (site->cause == HAS_PRUNED_PHI)
            answer_wrong(function, "{}\ttwo values of {r} meet there, but neither is read again",
                         site->block, reg);
    }
    each_block (block, function)
        if (placing->merged.items[block->id] != reg)
            answer_wrong(function, "{}\t{}", block,
                         block->predecessors.count < 2 ? "no two edges meet there"
                                                       : "every edge brings the same value");
}

void place_phis(Construction *construction) {
    Function *function = construction->function;
    Placing placing = {.construction = construction};
    vector_extend(&placing.queued, function->blocks.count);
    vector_extend(&placing.merged, function->blocks.count);
    each_item (Register, reg, &construction->variables) {
        if (!keep_going(function, "ssa", virtual_index(reg), function->virtuals.count))
            break;
        placing.sites.count = 0;
        queue_assignments(&placing, reg);
        uint32_t assigning = placing.sites.count;
        queue_frontiers(&placing, reg);
        ask_for_places(&placing, reg);
        Series series = {.count = placing.sites.count - assigning};
        for (uint32_t index = assigning; index < placing.sites.count; index++)
            decide(&placing, &placing.sites.items[index], reg, &series);
    }
    vector_free(&placing.sites, &placing.queued, &placing.merged);
}
