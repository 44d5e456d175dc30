#include "engine/driver/pipeline.h"

#include "engine/alloc/allocators.h"
#include "engine/check/verifier.h"
#include "engine/check/witness.h"
#include "engine/ir/explain.h"
#include "engine/ir/overrides.h"
#include "engine/passes/obstacles.h"
#include "engine/passes/passes.h"

#include <string.h>
#include <strings.h>

enum { MOST_PASSES = 64 };

static const Pass *const passes[] = {
    &ssa_pass,
    &memory_ssa_pass,
    &gvn_pass,
    &unify_exits_pass,
    &copy_source_pass,
    &dead_lanes_pass,
    &liveness_pass,
    &canonicalize_pass,
    &phi_elimination_pass,
    &two_address_pass,
    &intervals_pass,
    &coalesce_pass,
    &rename_subregs_pass,
    &allocate_pass,
    &rewrite_pass,
    &check_pass,
};

typedef struct Plan {
    const Pass *passes[MOST_PASSES];
    uint32_t count;
} Plan;

const Pass *pass_at(uint32_t index) {
    return index < COUNT_OF(passes) ? passes[index] : NULL;
}

static const Pass *find_pass(const char *name, size_t length) {
    for (size_t index = 0; index < COUNT_OF(passes); index++)
        if (!strncasecmp(passes[index]->name, name, length) && !passes[index]->name[length])
            return passes[index];
    return NULL;
}

const Pass *pass_named(const char *name) {
    return find_pass(name, strlen(name));
}

static bool fail_pass_name(const char *name, size_t length, Error *error) {
    OWNED Text names = {0};
    for (size_t index = 0; index < COUNT_OF(passes); index++)
        text_add_listed(&names, passes[index]->name);
    fail_usage(error, "there is no pass '%.*s'; the passes are %s", (int)length, name, names.bytes);
    return false;
}

static bool plan_named(const char *list, Plan *plan, Error *error) {
    if (!strcasecmp(list, "none"))
        return true;
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        if (plan->count == MOST_PASSES)
            return fail_usage(error, "a pipeline may have at most %d passes", MOST_PASSES);
        if (!(plan->passes[plan->count++] = find_pass(list, length)))
            return fail_pass_name(list, length, error);
        list += length;
        list += strspn(list, ", ");
    } while (*list);
    return true;
}

// The table's order, except that late PHIs are lowered after `rewrite`.
static void plan_default(const Function *function, const PassOptions *options, const Pass *last,
                         Plan *plan) {
    Plan all = {0};
    for (size_t index = 0; index < COUNT_OF(passes); index++) {
        if (passes[index] != &phi_elimination_pass || !options->late_phis)
            all.passes[all.count++] = passes[index];
        if (passes[index] == &rewrite_pass && options->late_phis)
            all.passes[all.count++] = &phi_elimination_pass;
    }
    for (uint32_t index = 0; index < all.count && (!index || all.passes[index - 1] != last);
         index++) {
        const Pass *pass = all.passes[index];
        if (!function || (pass->wanted && pass->wanted(function, options)))
            plan->passes[plan->count++] = pass;
    }
}

// Edits are made on SSA form, before any other pass, unless the plan has a place for them.
static bool plan_edits(const Function *function, Plan *plan, Error *error) {
    for (uint32_t index = 0; index < plan->count; index++)
        if (plan->passes[index] == &memory_ssa_pass)
            return true;
    bool has_ssa = plan->count && plan->passes[0] == &ssa_pass;
    Plan whole = {0};
    if (has_ssa || needs_ssa(function))
        whole.passes[whole.count++] = &ssa_pass;
    whole.passes[whole.count++] = &memory_ssa_pass;
    if (whole.count + plan->count - has_ssa > MOST_PASSES)
        return fail_usage(error, "a pipeline may have at most %d passes", MOST_PASSES);
    for (uint32_t index = has_ssa; index < plan->count; index++)
        whole.passes[whole.count++] = plan->passes[index];
    *plan = whole;
    return true;
}

// With no function, the default plan has every pass.
static bool make_plan(const Function *function, const PassOptions *options, Plan *plan,
                      Error *error) {
    const char *stop = options->stop_after;
    const Pass *last = stop ? pass_named(stop) : NULL;
    if (stop && !last)
        return fail_pass_name(stop, strlen(stop), error);
    if (!options->passes) {
        plan_default(function, options, last, plan);
        return true;
    }
    if (!plan_named(options->passes, plan, error))
        return false;
    for (uint32_t index = 0; last && index < plan->count; index++) {
        if (plan->passes[index] == last) {
            plan->count = index + 1;
            return true;
        }
    }
    return !last ||
           fail_usage(error, "--stop-after names %s, which is not among the --passes", stop);
}

static bool read_overrides(const PassOptions *options, Overrides *overrides, Error *error) {
    for (uint32_t index = 0; index < options->override_count; index++)
        if (!overrides_add(overrides, options->overrides[index], error))
            return false;
    return true;
}

bool pipeline_check_options(const PassOptions *options, Error *error) {
    Plan plan = {0};
    Overrides overrides = {0};
    bool good = allocator_check_options(options, error) && make_plan(NULL, options, &plan, error) &&
                read_overrides(options, &overrides, error);
    overrides_free(&overrides);
    return good;
}

static bool verify_after(Run *run, const char *what, uint32_t promises) {
    Error *error = run->error;
    return !run->options->verify || verify_function(run->function, promises, error) ||
           fail_at(error, (Location){error->file, error->line, 0},
                   "the verifier rejects %s after %s: %s", run->function->name, what,
                   error->message);
}

// Returns whether the pass can run; if it cannot, `*failed` says whether that ends the pipeline.
static bool can_run(Run *run, const Pass *pass, Text *notices, bool *failed) {
    Function *function = run->function;
    OWNED Text reason = {0};
    bool flawed = function->flaw && pass != &liveness_pass && pass != &intervals_pass;
    text_add(&reason, flawed ? function->flaw : "");
    bool blocked = flawed || (pass->obstacle && pass->obstacle(function, &reason));
    if (!blocked && pass->allows_phis && !pass->allows_phis(run->options) && has_phis(function)) {
        text_add(&reason, "it still has PHIs, which phi-elim removes");
        blocked = true;
    }
    *failed = blocked &&
              (run->options->passes || run->options->all_or_nothing || pass == &memory_ssa_pass);
    if (*failed)
        fail_at(run->error, (Location){function->file, function->line, 0},
                "%s cannot run on %s: %s", pass->name, function->name, reason.bytes);
    if (blocked)
        explain(function, "refusal", "cannot-run", "{} cannot run: {}.", pass->name, reason.bytes);
    if (blocked && !flawed && !*failed && notices)
        text_format(notices, "%s: %s is left out: %s\n", function->name, pass->name, reason.bytes);
    return !blocked;
}

void retake_witness(Run *run) {
    if (!run->witness)
        return;
    witness_free(run->witness);
    run->witness = witness_new(run->function);
    run->witness->after = run->pass->name;
    run->may_have_changed = false;
}

// So that the checker can say what it has compared, and the statistics which figures there are.
static void note_turn(Run *run, bool runs) {
    if (!runs)
        run->function->passes_run.count--;
    if (!run->witness || run->pass->only_looks)
        return;
    run->may_have_changed = true;
    if (runs)
        text_add_listed(&run->witness->passes, run->pass->name);
}

static bool run_plan(Run *run, const Plan *plan, Text *notices) {
    Function *function = run->function;
    uint32_t promises = 0;
    if (!verify_after(run, "reading", promises))
        return false;
    for (uint32_t index = 0; index < plan->count && !run->witness; index++)
        if (plan->passes[index] == &check_pass)
            run->witness = witness_new(function);
    for (uint32_t index = 0; index < plan->count; index++) {
        const Pass *pass = run->pass = plan->passes[index];
        observer_begin_pass(function, pass->name);
        uint64_t steps = explaining(function) ? function->reporter->steps : 0;
        bool failed, runs = can_run(run, pass, notices, &failed);
        note_turn(run, runs);
        if (runs) {
            promises |= pass->promises;
            if (pass == &ssa_pass || pass == &unify_exits_pass) // they add PHIs and registers
                promises &= PROMISE_TIES_MET;
            failed = !pass->run(run) ||
                     (!function->cancelled && !verify_after(run, pass->name, promises));
        }
        if (!keep_going(function, pass->name, 1, 1))
            return fail_cancelled(run->error);
        if (failed) {
            explain(function, "failure", "failed", "{}.", run->error->message);
            return false;
        }
        if (explaining(function) && function->reporter->steps == steps)
            explain(function, "nothing", "nothing-to-do",
                    "{} finds nothing to do in this function.", pass->name);
    }
    return true;
}

PassOptions pipeline_options(const Function *function, const PassOptions *options) {
    PassOptions merged = *options;
    merged.passes = options->passes ? options->passes : function->wishes.passes;
    merged.allocator = options->allocator ? options->allocator : function->wishes.allocator;
    merged.late_phis |= function->wishes.late_phis && !options->early_phis;
    if (options->overridden && strcmp(options->overridden, function->name) != 0)
        merged.override_count = 0;
    return merged;
}

bool pipeline_run(Function *function, const PassOptions *options, const Progress *progress,
                  Text *notices, Error *error) {
    Plan plan = {0};
    PassOptions merged = pipeline_options(function, options);
    Overrides overrides = {.met = merged.overrides_met};
    Run run = {.function = function, .options = &merged, .error = error, .overrides = &overrides};
    function->progress = progress;
    if (function->notices && notices)
        text_add(notices, function->notices);
    bool done = function->observed ? function->observed->replay(function, &merged, error)
                                   : allocator_check_options(&merged, error) &&
                                         make_plan(function, &merged, &plan, error) &&
                                         (!merged.edits || plan_edits(function, &plan, error)) &&
                                         read_overrides(&merged, &overrides, error) &&
                                         run_plan(&run, &plan, notices) &&
                                         (merged.overrides_may_lapse ||
                                          overrides_all_applied(&overrides, function, error));
    overrides_free(&overrides);
    function->progress = NULL;
    witness_free(run.witness);
    return done;
}
