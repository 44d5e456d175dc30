// Random programs print the same before and after every pass, with each allocator, both ways of
// lowering PHIs, and from 2 to 8 registers. PASSWALK_PROGRAMS sets how many are tried, and
// PASSWALK_SEED the first one's seed. An argument picks tests by a pattern.
#include "engine/alloc/allocators.h"
#include "engine/analysis/flow.h"
#include "engine/check/interpreter/interpreter.h"
#include "engine/driver/formats.h"
#include "engine/ir/observer.h"
#include "tests/unit/leftovers.h"
#include "tests/unit/random_program.h"

#include <stdio.h>

#include "tests/unit/fixture.h"

enum { USUAL_PROGRAMS = 20, FEWEST_REGISTERS = 2, MOST_REGISTERS = 8 };

// What the programs have had in them, to show that the test means something.
typedef struct Coverage {
    uint64_t comparisons, irreducible, failures;
    uint32_t redundancies, loops, nested_loops; // that gvn and unify-exits were given
    Counts counts;
} Coverage;

typedef struct Trial {
    uint32_t seed;
    Text source, expected;
    PassOptions options;
    VECTOR(Function *) functions;
    Function *compiling;
    const char *pass; // that is being watched
    Coverage coverage;
} Trial;

// A wrong allocation may loop for ever.
static bool within_reason(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context, (void)activity, (void)total;
    return done < 10000000;
}

static void run_program(Trial *trial, Text *output) {
    Error error;
    Execution execution = {.arguments = (const char *[]){"17", "-5"},
                           .argument_count = 2,
                           .write = keep_printed,
                           .context = output,
                           .progress = &(Progress){.report = within_reason}};
    if (!interpret(trial->functions.items, trial->functions.count, &execution, &error)) {
        // Its words up to here name registers, which differ from pass to pass.
        const char *cause = strstr(error.message, "holds nothing");
        text_add(output, cause ? cause : error.message);
    }
    trial->coverage.counts.spills += execution.counts.spills;
    trial->coverage.counts.saves += execution.counts.saves;
    trial->coverage.counts.phis += execution.counts.phis;
}

static void give_up(const Trial *trial, const char *when, const char *what) {
    (void)fprintf(stderr, "%s\nseed %u, -k %u -a %s --phi %s, %s:\n%s\n", trial->source.bytes,
                  trial->seed, trial->options.register_limit, trial->options.allocator,
                  trial->options.late_phis ? "late" : "early", when, what);
    fail_msg("that program was not compiled faithfully");
}

static void compare(Trial *trial, const char *when) {
    Text output = {0};
    run_program(trial, &output);
    trial->coverage.comparisons++;
    if (strcmp(text_string(&output), text_string(&trial->expected)) != 0)
        give_up(trial, when, text_string(&output));
    text_free(&output);
}

static void check_job_done(Trial *trial, const char *pass) {
    const Function *function = trial->compiling;
    Coverage *coverage = &trial->coverage;
    if (!strcmp(pass, "ssa") && trial->options.passes && strstr(trial->options.passes, "gvn")) {
        coverage->redundancies += count_redundancies(function);
        coverage->loops += count_loops_with_exits(function, &coverage->nested_loops);
    }
    if (!strcmp(pass, "gvn") && count_redundancies(function))
        give_up(trial, pass, "something redundant is left");
    if (!strcmp(pass, "unify-exits") && count_loops_with_exits(function, &coverage->nested_loops))
        give_up(trial, pass, "a loop has several exit blocks");
}

// The pipeline reports 1 of 1, under the pass's name, when a pass has ended.
static bool compare_after_pass(void *trial, const char *activity, uint64_t done, uint64_t total) {
    if (done == 1 && total == 1 && pass_named(activity)) {
        compare(trial, activity);
        check_job_done(trial, activity);
    }
    return true;
}

static void note_pass(void *trial, Function *function, const char *name) {
    (void)function;
    ((Trial *)trial)->pass = name;
}

// These passes promise that the code is right at every step.
static bool compare_after_step(void *context, Function *function, const Step *step) {
    Trial *trial = context;
    (void)function;
    assert_null(strchr(step->text, '{'));
    if (!strcmp(trial->pass, "ssa") || !strcmp(trial->pass, "phi-elim") ||
        !strcmp(trial->pass, "canonicalize") || !strcmp(trial->pass, "gvn") ||
        !strcmp(trial->pass, "unify-exits"))
        compare(trial, step->text);
    return true;
}

static Module *read_program(Trial *trial) {
    Error error;
    InputOptions options = {.register_count = trial->options.register_limit};
    Module *module = module_open_text("random.tac", trial->source.bytes, trial->source.length,
                                      &options, NULL, &error);
    for (uint32_t index = 0; module && index < module->functions.count; index++) {
        vector_push(&trial->functions, module_read_function(module, index, &error));
        if (!vector_last(&trial->functions))
            give_up(trial, "reading", error.message);
    }
    if (!module)
        give_up(trial, "reading", error.message);
    return module;
}

static void free_program(Trial *trial, Module *module) {
    while (trial->functions.count)
        function_free(vector_pop(&trial->functions));
    module_free(module);
}

static void compile_and_compare(Trial *trial, bool watched) {
    Module *module = read_program(trial);
    vector_each (Function *, function, &trial->functions) {
        Error error;
        Text notices = {0};
        uint64_t before = trial->coverage.comparisons;
        trial->compiling = *function;
        if (watched)
            function_observe(*function, &(Observer){trial, note_pass, compare_after_step});
        if (!pipeline_run(*function, &trial->options, &(Progress){compare_after_pass, trial},
                          &notices, &error))
            give_up(trial, "the passes failed", error.message);
        if (notices.length)
            give_up(trial, "a pass was left out", notices.bytes);
        assert_true(trial->coverage.comparisons >= before + 3);
        each_entry (entry, *function)
            each_operand (operand, entry)
                assert_false(is_phi(entry) || is_virtual(register_in(operand)));
    }
    free_program(trial, module);
}

// It has an edge that goes back to a block which does not dominate it.
static bool is_irreducible(Function *function) {
    const Flow *flow = flow_of(function);
    const uint32_t *position = flow->order_position.items;
    each_block (block, function)
        vector_each (const Edge, edge, &block->successors)
            if (position[edge->block->id] <= position[block->id] &&
                !dominates(flow, edge->block, block))
                return true;
    return false;
}

// Leaves out every jump, label and PHI, and the returns but for each function's last line.
static void straighten(Text *source) {
    Text straight = {0};
    for (char *rest, *line = strtok_r(source->bytes, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        bool label = line[strlen(line) - 1] == ':' && !strstr(line, "func ");
        bool early = strstr(line, "return") && *rest &&
                     !string_starts_with(rest + strspn(rest, "\n"), "func ");
        if (!label && !early && !strstr(line, "goto") && !strstr(line, "phi("))
            text_format(&straight, "%s\n", line);
    }
    text_free(source);
    *source = straight;
}

static void make_program(Trial *trial, bool straight) {
    text_truncate(&trial->source, 0);
    text_truncate(&trial->expected, 0);
    random_program(&trial->source, trial->seed);
    if (straight)
        straighten(&trial->source);
    // With so many registers, the reader pushes no operand.
    trial->options = (PassOptions){.register_limit = 32, .allocator = "none", .verify = true};
    Module *module = read_program(trial);
    run_program(trial, &trial->expected);
    trial->coverage.irreducible += is_irreducible(trial->functions.items[0]);
    trial->coverage.failures +=
        !straight && trial->expected.bytes[trial->expected.length - 1] != '\n';
    free_program(trial, module);
}

static void free_trial(Trial *trial) {
    text_free(&trial->source);
    text_free(&trial->expected);
    vector_free(&trial->functions);
}

// The textbook allocators take a fifth of the variants each, in turn, and some of them a form of
// SSA.
static void try_variants(Trial *trial, const Allocator *allocator) {
    static const char *const forms[] = {NULL, "minimal", NULL, "semi-pruned"};
    bool sampled = allocator->textbook && strcmp(allocator->name, "irc") != 0;
    for (uint32_t variant = 0; variant < 2 * (MOST_REGISTERS - FEWEST_REGISTERS + 1); variant++) {
        if (sampled && (variant + trial->seed) % 5)
            continue;
        trial->options.allocator = allocator->name;
        trial->options.register_limit = FEWEST_REGISTERS + variant / 2;
        trial->options.late_phis = variant % 2;
        trial->options.ssa = sampled ? forms[(variant / 2 + trial->seed) % COUNT_OF(forms)] : NULL;
        compile_and_compare(trial, variant == trial->seed * (sampled ? 4 : 1) % 29);
    }
    trial->options.ssa = NULL;
}

static void try_program(Trial *trial) {
    make_program(trial, true);
    try_variants(trial, allocator_chosen(&(PassOptions){.allocator = "belady"}));
    make_program(trial, false);
    for (uint32_t index = 0; allocator_at(index); index++)
        if (!allocator_at(index)->misfit)
            try_variants(trial, allocator_at(index));
    trial->options.allocator = "linear-scan";
    trial->options.register_limit = MOST_REGISTERS;
    trial->options.late_phis = false;
    trial->options.passes =
        "canonicalize,ssa,canonicalize,phi-elim,canonicalize,allocate,rewrite,check";
    compile_and_compare(trial, true);
}

static void passes_keep_the_output(void **state) {
    (void)state;
    uint32_t count = fixture_setting("PASSWALK_PROGRAMS", USUAL_PROGRAMS);
    Trial trial = {.seed = fixture_setting("PASSWALK_SEED", 0)};
    for (uint32_t done = 0; done < count; done++, trial.seed++)
        try_program(&trial);
    const Coverage *coverage = &trial.coverage;
    print_message("%u programs, %llu irreducible, %llu that read nothing; %llu comparisons\n",
                  count, (unsigned long long)coverage->irreducible,
                  (unsigned long long)coverage->failures,
                  (unsigned long long)coverage->comparisons);
    if (count >= USUAL_PROGRAMS) {
        assert_true(coverage->irreducible > count / 20 && coverage->failures < count / 5);
        assert_true(coverage->counts.spills && coverage->counts.saves && coverage->counts.phis);
    }
    free_trial(&trial);
}

static void gvn_and_unify_exits_do_their_jobs(void **state) {
    (void)state;
    uint32_t count = fixture_setting("PASSWALK_PROGRAMS", 3 * USUAL_PROGRAMS), allocators = 0;
    Trial trial = {.seed = fixture_setting("PASSWALK_SEED", 0)};
    while (allocator_at(allocators) && !allocator_at(allocators)->misfit)
        allocators++;
    for (uint32_t done = 0; done < count; done++, trial.seed++) {
        make_program(&trial, false);
        trial.options.allocator = allocator_at(trial.seed % MAXIMUM(allocators, 1))->name;
        trial.options.register_limit = FEWEST_REGISTERS + trial.seed % 7;
        trial.options.passes = "ssa,gvn,unify-exits,phi-elim,coalesce,allocate,rewrite,check";
        compile_and_compare(&trial, trial.seed % 4 == 0);
        trial.options.late_phis = true;
        trial.options.passes = "ssa,unify-exits,gvn,allocate,rewrite,phi-elim,check";
        compile_and_compare(&trial, false);
    }
    const Coverage *coverage = &trial.coverage;
    print_message(
        "%u programs, each twice: %u redundancies, %u loops with several exits, %u nested\n", count,
        coverage->redundancies, coverage->loops, coverage->nested_loops);
    if (count >= USUAL_PROGRAMS)
        assert_true(coverage->redundancies > count && coverage->nested_loops);
    free_trial(&trial);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(passes_keep_the_output),
                                       cmocka_unit_test(gvn_and_unify_exits_do_their_jobs)};
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
