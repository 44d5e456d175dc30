// Static single assignment: every assignment gets a name of its own, and where two of them meet,
// a PHI chooses between them.
//
//     entry:  x = 1                  entry:  x.1 = 1
//     loop:                     =>   loop:   x.2 = phi(x.1: entry, x.3: loop)
//             x = x + 1                      x.3 = x.2 + 1
//
// It needs every block to be reachable and every read to have an assignment on each path to it,
// as the readers of textbook code see to.
#include "engine/passes/ssa/ssa.h"

#include "engine/alloc/allocators.h"
#include "engine/analysis/obstacles.h"
#include "engine/ir/explain.h"
#include "engine/ir/overrides.h"
#include "engine/passes/passes.h"
#include "engine/passes/textbook.h"

static void find_variables(const Function *function, Numbers *variables) {
    OWNED Bits twice = {0};
    find_redefined(function, &twice);
    bits_each (index, &twice)
        vector_push(variables, index | VIRTUAL_BIT);
}

bool needs_ssa(const Function *function) {
    OWNED Numbers variables = {0};
    if (function->signature)
        find_variables(function, &variables);
    return variables.count;
}

bool wants_ssa(const Function *function, const PassOptions *options) {
    if (options->ssa)
        return function->signature;
    bool by_hand = allocator_chosen(options)->textbook || options->liveness || options->visit;
    return needs_ssa(function) && (options->late_phis || !by_hand);
}

static void explain_variables(Construction *construction) {
    Function *function = construction->function;
    explain_heading(function, "name\tassignments");
    each_item (Register, reg, &construction->variables) {
        uint32_t assignments = 0;
        each_user (user, function, reg)
            assignments += instruction_writes(user, reg);
        explain_row(function, "{r}\t{}", reg, assignments);
        explain_about_register(function, reg);
    }
    explain(function, STEP_VARIABLES, "assigned-again",
            "In SSA form each name is assigned once. This code assigns {n name} more than once.",
            construction->variables.count);
}

static bool run(Run *run) {
    Function *function = run->function;
    const char *form = run->options->ssa ? run->options->ssa : "pruned";
    Construction construction = {.function = function,
                                 .form = !strcmp(form, "minimal")       ? SSA_MINIMAL
                                         : !strcmp(form, "semi-pruned") ? SSA_SEMI_PRUNED
                                                                        : SSA_PRUNED};
    find_variables(function, &construction.variables);
    if (!construction.variables.count && construction.form == SSA_PRUNED)
        return true;
    construction.frontiers = ARENA_NEW(&construction.arena, Blocks, function->blocks.count);
    explain_variables(&construction);
    find_frontiers(&construction);
    bool fits = place_phis(&construction);
    uint32_t first_version = function->virtuals.count;
    construction.variables.count = 0;
    find_variables(function, &construction.variables);
    if (fits)
        rename_variables(&construction);
    overrides_follow_versions(run->overrides, function, first_version);

    arena_free(&construction.arena);
    vector_free(&construction.variables);
    return fits || fail_at(run->error, (Location){function->file, function->line, 0},
                           "in %s SSA, the PHIs of %s are past the limit of %d", form,
                           function->name, MOST_INSTRUCTIONS);
}

static bool obstacle(Function *function, Text *reason) {
    if (!function->signature)
        text_add(reason, "it is for the variables of .tac and Bril code, and these are a "
                         "compiler's registers");
    return !function->signature || allocated_already(function, reason);
}

const Pass ssa_pass = {
    .name = "ssa",
    .summary = "Gives each assignment a name of its own, with a PHI where two of them meet.",
    .wanted = wants_ssa,
    .obstacle = obstacle,
    .run = run,
};
