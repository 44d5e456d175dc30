#include "engine/driver/pipeline.h"

#include "engine/alloc/allocators.h"
#include "engine/analysis/obstacles.h"
#include "engine/check/verifier.h"
#include "engine/check/witness.h"
#include "engine/ir/explain.h"
#include "engine/ir/overrides.h"
#include "engine/passes/passes.h"
#include "engine/passes/textbook.h"

#include <string.h>
#include <strings.h>

enum { MOST_PASSES = 64 };

typedef enum PhiRule { PHIS_ALLOWED, PHIS_IF_LATE, PHIS_FORBIDDEN } PhiRule;

// A pass, with the rules for where it may stand.
typedef struct PassRule {
    const Pass *pass;
    const Pass *late_after; // with --phi late, the default pipeline has it after this one
    PhiRule phis;           // whether it can come before phi-elim
    bool makes_ssa;         // it goes before the edits, if the code needs it
    bool makes_edits;       // --edits adds it to any pipeline, and cannot do without it
    bool adds_phis;         // and registers, so that earlier promises of having none lapse
    bool accepts_flaws;     // see Function.flaw
    bool needs_witness;     // which is taken before the first pass
    bool takes_problems;    // that have no code
} PassRule;

// In the order of the default pipeline.
static const PassRule rules[] = {
    {.pass = &ssa_pass, .makes_ssa = true, .adds_phis = true},
    {.pass = &memory_ssa_pass, .makes_edits = true},
    {.pass = &gvn_pass},
    {.pass = &unify_exits_pass, .adds_phis = true},
    {.pass = &copy_source_pass},
    {.pass = &dead_lanes_pass},
    {.pass = &liveness_pass, .accepts_flaws = true},
    {.pass = &canonicalize_pass},
    {.pass = &phi_elimination_pass, .late_after = &rewrite_pass},
    {.pass = &two_address_pass},
    {.pass = &intervals_pass, .accepts_flaws = true},
    {.pass = &coalesce_pass, .phis = PHIS_FORBIDDEN},
    {.pass = &rename_subregs_pass},
    {.pass = &allocate_pass, .phis = PHIS_IF_LATE, .takes_problems = true},
    {.pass = &rewrite_pass},
    {.pass = &check_pass, .needs_witness = true},
};

typedef VECTOR(const PassRule *) PassPlan;

const Pass *pass_at(uint32_t index) {
    return index < COUNT_OF(rules) ? rules[index].pass : NULL;
}

static const PassRule *find_rule(const char *name, size_t length) {
    array_each (const PassRule, rule, rules)
        if (!strncasecmp(rule->pass->name, name, length) && !rule->pass->name[length])
            return rule;
    return NULL;
}

const Pass *pass_named(const char *name) {
    const PassRule *rule = find_rule(name, strlen(name));
    return rule ? rule->pass : NULL;
}

static bool fail_pass_name(const char *name, size_t length, Error *error) {
    OWNED Text names = {0};
    array_each (const PassRule, rule, rules)
        text_add_listed(&names, rule->pass->name);
    return fail_usage(error, "there is no pass '%.*s'; the passes are %s", (int)length, name,
                      names.bytes);
}

static bool plan_named(const char *list, PassPlan *plan, Error *error) {
    if (!strcasecmp(list, "none"))
        return true;
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        const PassRule *rule = find_rule(list, length);
        if (!rule)
            return fail_pass_name(list, length, error);
        vector_push(plan, rule);
        list += length;
        list += strspn(list, ", ");
    } while (*list);
    return true;
}

const Pass *last_pass_without_allocating(const char *list) {
    OWNED PassPlan plan = {0};
    if (!plan_named(list, &plan, &(Error){0}) || !plan.count)
        return NULL;
    each_item (const PassRule *, rule, &plan)
        if (rule->pass == &allocate_pass)
            return NULL;
    return vector_last(&plan)->pass;
}

static void plan_every_pass(bool late_phis, PassPlan *plan) {
    array_each (const PassRule, rule, rules) {
        if (!late_phis || !rule->late_after)
            vector_push(plan, rule);
        array_each (const PassRule, moved, rules)
            if (late_phis && moved->late_after == rule->pass)
                vector_push(plan, moved);
    }
}

static bool stop_after(const char *name, PassPlan *plan, Error *error) {
    const PassRule *last = find_rule(name, strlen(name));
    if (!last)
        return fail_pass_name(name, strlen(name), error);
    for (uint32_t index = 0; index < plan->count; index++) {
        if (plan->items[index] == last) {
            plan->count = index + 1;
            return true;
        }
    }
    return fail_usage(error, "--stop-after names %s, which is not among the --passes", name);
}

static void keep_wanted(const Function *function, const PassOptions *options, PassPlan *plan) {
    uint32_t kept = 0;
    vector_each (const PassRule *, rule, plan)
        if ((!function->problem || (*rule)->takes_problems) && (*rule)->pass->wanted &&
            (*rule)->pass->wanted(function, options))
            plan->items[kept++] = *rule;
    plan->count = kept;
}

// Edits are made on SSA form, before any other pass, unless the plan has a place for them.
static void plan_edits(const Function *function, PassPlan *plan) {
    vector_each (const PassRule *, rule, plan)
        if ((*rule)->makes_edits)
            return;
    bool has_ssa = plan->count && plan->items[0]->makes_ssa;
    PassPlan whole = {0};
    array_each (const PassRule, rule, rules)
        if (rule->makes_edits || (rule->makes_ssa && (has_ssa || needs_ssa(function))))
            vector_push(&whole, rule);
    for (uint32_t index = has_ssa; index < plan->count; index++)
        vector_push(&whole, plan->items[index]);
    vector_free(plan);
    *plan = whole;
}

// With no function, the default plan has every pass.
static bool make_plan(const Function *function, const PassOptions *options, PassPlan *plan,
                      Error *error) {
    if (!options->passes)
        plan_every_pass(options->late_phis, plan);
    else if (!plan_named(options->passes, plan, error))
        return false;
    if (options->stop_after && !stop_after(options->stop_after, plan, error))
        return false;
    if (function && !options->passes)
        keep_wanted(function, options, plan);
    if (function && options->edits)
        plan_edits(function, plan);
    return plan->count <= MOST_PASSES ||
           fail_usage(error, "a pipeline may have at most %d passes", MOST_PASSES);
}

static bool read_overrides(const PassOptions *options, Overrides *overrides, Error *error) {
    for (uint32_t index = 0; index < options->override_count; index++)
        if (!overrides_add(overrides, options->overrides[index], error))
            return false;
    return true;
}

static bool check_word(const char *option, const char *word, const char *words, Error *error) {
    return !word || words_contain(words, word) ||
           fail_usage(error, "%s takes one of: %s; not '%s'", option, words, word);
}

bool pipeline_check_options(const PassOptions *options, Error *error) {
    OWNED PassPlan plan = {0};
    Overrides overrides = {0};
    bool good = check_word("ssa", options->ssa, "pruned semi-pruned minimal", error) &&
                check_word("liveness", options->liveness, "blocks statements", error) &&
                check_word("visit", options->visit, "backward forward", error) &&
                allocator_check_options(options, error) && make_plan(NULL, options, &plan, error) &&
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
static bool can_run(Run *run, const PassRule *rule, Text *notices, bool *failed) {
    const Pass *pass = rule->pass;
    Function *function = run->function;
    OWNED Text reason = {0};
    if (function->problem && !rule->takes_problems) {
        *failed =
            !fail_usage(run->error, "%s needs code, and %s has none; it can only be allocated",
                        pass->name, function->file);
        return false;
    }
    bool flawed = function->flaw && !rule->accepts_flaws;
    text_add(&reason, flawed ? function->flaw : "");
    bool blocked = flawed || (pass->obstacle && pass->obstacle(function, &reason));
    // A pass may have dropped the last mention of what the checker cannot judge in the input.
    if (!blocked && rule->needs_witness && run->witness && pass->obstacle)
        blocked = pass->obstacle(run->witness->code, &reason);
    bool allows_phis =
        rule->phis == PHIS_IF_LATE ? run->options->late_phis : rule->phis == PHIS_ALLOWED;
    if (!blocked && !allows_phis && has_phis(function)) {
        text_add(&reason, "it still has PHIs, which phi-elim removes");
        blocked = true;
    }
    *failed =
        blocked && (run->options->passes || run->options->all_or_nothing || rule->makes_edits);
    if (*failed)
        fail_at(run->error, (Location){function->file, function->line, 0},
                "%s cannot run on %s: %s", pass->name, function->name, reason.bytes);
    if (blocked)
        explain(function, STEP_REFUSAL, "cannot-run", "{} cannot run: {}.", pass->name,
                reason.bytes);
    if (blocked && !flawed && !*failed && notices)
        text_format(notices, "%s: %s is left out: %s\n", function->name, pass->name, reason.bytes);
    return !blocked;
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

static bool run_plan(Run *run, const PassPlan *plan, Text *notices) {
    Function *function = run->function;
    uint32_t promises = 0;
    if (!verify_after(run, "reading", promises))
        return false;
    vector_each (const PassRule *, rule, plan)
        if ((*rule)->needs_witness && !run->witness)
            run->witness = witness_new(function);
    vector_each (const PassRule *, rule, plan) {
        const Pass *pass = run->pass = (*rule)->pass;
        observer_begin_pass(function, pass->name);
        uint64_t steps = explaining(function) ? function->reporter->steps : 0;
        bool failed, runs = can_run(run, *rule, notices, &failed);
        note_turn(run, runs);
        if (runs) {
            promises |= pass->promises;
            // SSA gives a tied result a name of its own.
            if ((*rule)->adds_phis)
                promises &= (*rule)->makes_ssa ? 0 : PROMISE_TIES_MET;
            failed = !pass->run(run) ||
                     (!function->cancelled && !verify_after(run, pass->name, promises));
        }
        if (!keep_going(function, pass->name, 1, 1))
            return fail_cancelled(run->error);
        if (failed) {
            explain(function, STEP_FAILURE, "failed", "{}.", run->error->message);
            return false;
        }
        if (explaining(function) && function->reporter->steps == steps)
            explain(function, STEP_NOTHING, "nothing-to-do",
                    "{} finds nothing to do in this function.", pass->name);
    }
    return true;
}

PassOptions pipeline_options(const Function *function, const PassOptions *options) {
    PassOptions merged = *options;
    merged.passes = options->passes ? options->passes : function->wishes.passes;
    merged.allocator = options->allocator ? options->allocator : function->wishes.allocator;
    merged.ssa = options->ssa ? options->ssa : function->wishes.ssa;
    merged.liveness = options->liveness ? options->liveness : function->wishes.liveness;
    merged.visit = options->visit ? options->visit : function->wishes.visit;
    merged.late_phis |= function->wishes.late_phis && !options->early_phis;
    if (options->overridden && strcmp(options->overridden, function->name) != 0)
        merged.override_count = 0;
    return merged;
}

static bool ignore_step(void *context, Function *function, const Step *step) {
    (void)context;
    (void)function;
    (void)step;
    return true;
}

// A choice that names its step needs the steps to be made, even if nobody records them.
static bool run_counting_steps(Run *run, const PassPlan *plan, Text *notices) {
    bool listens = !explaining(run->function) && overrides_count_steps(run->overrides);
    if (listens)
        function_observe(run->function, &(Observer){.step = ignore_step});
    bool done = run_plan(run, plan, notices);
    if (listens)
        function_observe(run->function, NULL);
    return done;
}

bool pipeline_run(Function *function, const PassOptions *options, const Progress *progress,
                  Text *notices, Error *error) {
    if (options->narrate) {
        options->narrate(options->narration, function);
        return true;
    }
    OWNED PassPlan plan = {0};
    PassOptions merged = pipeline_options(function, options);
    Overrides overrides = {.met = merged.overrides_met};
    Run run = {.function = function, .options = &merged, .error = error, .overrides = &overrides};
    overrides_add_precolours(&overrides, function);
    function->progress = progress;
    if (function->notices && notices)
        text_add(notices, function->notices);
    bool done = function->observed ? function->observed->replay(function, &merged, error)
                                   : allocator_check_options(&merged, error) &&
                                         make_plan(function, &merged, &plan, error) &&
                                         read_overrides(&merged, &overrides, error) &&
                                         run_counting_steps(&run, &plan, notices) &&
                                         (merged.overrides_may_lapse ||
                                          overrides_all_applied(&overrides, function, error));
    overrides_free(&overrides);
    function->progress = NULL;
    witness_free(run.witness);
    return done;
}
