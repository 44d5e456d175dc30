// The `phi-elim` pass: early or late, by whether the PHIs have been through allocation.
#include "engine/passes/phi_elimination/phi_elimination.h"

#include "engine/analysis/obstacles.h"
#include "engine/check/verifier.h"
#include "engine/passes/passes.h"
#include "engine/passes/textbook.h"

static bool has_kept_phis(const Function *function) {
    each_block (block, function)
        if (is_kept_phi(block->label->next))
            return true;
    return false;
}

static bool run(Run *run) {
    if (has_kept_phis(run->function))
        return lower_phis_late(run);
    split_phi_edges(run->function);
    lower_phis_early(run->function, NULL);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    if (has_kept_phis(function)) {
        bool too_soon = has_virtual_registers(function);
        if (too_soon)
            text_add(reason, "its PHIs have been through allocate, so rewrite must come first");
        return too_soon;
    }
    if (has_phis(function) &&
        lacks_description(function, "which instructions are the branches that copies must precede",
                          reason))
        return true;
    each_block (block, function)
        if (early_lowering_obstacle(function, block, reason))
            return true;
    return false;
}

static bool wanted(const Function *function, const PassOptions *options) {
    return has_phis(function) || wants_ssa(function, options) || options->edits;
}

const Pass phi_elimination_pass = {
    .name = "phi-elim",
    .summary =
        "Replaces each PHI with copies in its predecessors, splitting edges where that helps.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
    .promises = PROMISE_NO_PHIS,
};
