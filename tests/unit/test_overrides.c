// Random overrides, each building on the last, on random programs and on the real samples. One
// that is accepted is obeyed, changes no earlier step, passes the checker and keeps the output.
// PASSWALK_PROGRAMS sets how many seeds are tried.
#include "engine/alloc/allocation.h"
#include "engine/alloc/allocators.h"
#include "engine/base/embedded.h"
#include "engine/check/interpreter/interpreter.h"
#include "engine/driver/formats.h"
#include "engine/ir/observer.h"
#include "engine/ir/overrides.h"
#include "tests/unit/random_program.h"

#include <stdio.h>

#include "tests/unit/fixture.h"

enum { USUAL_SEEDS = 8, TRIES = 5 };

typedef VECTOR(const char *) Sentences;

typedef struct Trial {
    uint64_t seed;
    Module *module;
    PassOptions options;
    const char *overrides[TRIES];
    Arena arena;
    Sentences steps, choices; // of the latest run; the choices are overrides worth trying
    Numbers obeyed;           // for each override step: a register, then its physical one or 0
    bool allocating, checked;
    uint32_t accepted[3], refused;
} Trial;

static const char *keep(Trial *trial, const char *string) {
    return arena_string(&trial->arena, string, strlen(string));
}

static void offer(Trial *trial, Function *function, const char *verb, Register reg,
                  Register other) {
    Text words = {0};
    text_format(&words, "%s %s ", verb, virtual_of(function, reg)->name);
    if (other)
        print_register(&words, function, other);
    vector_push(&trial->choices, keep(trial, words.bytes));
    text_free(&words);
}

static void offer_placements(Trial *trial, Function *function, Register reg) {
    Numbers order = {0};
    list_class_order(function, virtual_of(function, reg)->register_class,
                     trial->options.register_limit, &order);
    if (order.count)
        offer(trial, function, "assign", reg,
              order.items[fixture_random(&trial->seed, order.count)]);
    if (fixture_random(&trial->seed, 2))
        offer(trial, function, "spill", reg, 0);
    vector_free(&order);
}

static bool watch_step(void *context, Function *function, const Step *step) {
    Trial *trial = context;
    const Register *about = step->registers.items;
    vector_push(&trial->steps, keep(trial, step->text));
    trial->checked |= step->kind == STEP_CHECKED;
    if (!step->registers.count || !is_virtual(about[0]))
        return true;
    if (!strcmp(step->rule, "override") && step->kind != STEP_REFUSE_JOIN) {
        vector_push(&trial->obeyed, about[0]);
        vector_push(&trial->obeyed, virtual_of(function, about[0])->placement.assigned);
        assert_int_equal(!vector_last(&trial->obeyed), step->kind == STEP_SPILL);
    } else if (step->kind == STEP_JOIN || step->kind == STEP_COALESCE) {
        offer(trial, function, "refuse", about[0], about[1]);
        if (is_virtual(about[1]))
            offer_placements(trial, function, about[1]); // which is merged away
    } else if (trial->allocating) {
        offer_placements(trial, function, about[0]);
        vector_each (Register, made, &step->changes.registers)
            if (step->kind == STEP_SPLIT)
                offer_placements(trial, function, *made);
    }
    return true;
}

static void watch_pass(void *context, Function *function, const char *name) {
    Trial *trial = context;
    for (uint32_t index = 0; trial->allocating && index < trial->obeyed.count; index += 2) {
        Register reg = register_survivor(function, trial->obeyed.items[index]);
        Register physical = trial->obeyed.items[index + 1];
        assert_int_equal(virtual_of(function, reg)->placement.assigned, physical);
        assert_true(physical || !register_use_count(function, reg));
    }
    trial->allocating = !strcmp(name, "allocate");
}

// The first function is the one that is overridden. False if that is refused.
static bool compile_and_run(Trial *trial, Text *output) {
    VECTOR(Function *) functions = {0};
    Error error = {0};
    bool good = true;
    trial->allocating = trial->checked = false;
    trial->obeyed.count = 0;
    for (uint32_t index = 0; good && index < trial->module->functions.count; index++) {
        vector_push(&functions, module_read_function(trial->module, index, &error));
        if (!index)
            function_observe(functions.items[0], &(Observer){trial, watch_pass, watch_step});
        good = pipeline_run(vector_last(&functions), &trial->options, NULL, NULL, &error);
    }
    for (uint32_t index = 0; !good && !error.usage && index < trial->options.override_count;
         index++)
        print_message("%s\n", trial->overrides[index]);
    if (!good && !error.usage)
        fail_msg("%s -a %s: %s", trial->module->file, trial->options.allocator, error.message);
    assert_true(!good || trial->checked);
    // A register that the plain run allocated is there to be overridden.
    if (!good && trial->options.override_count == 1 &&
        (strstr(error.message, "never comes") || strstr(error.message, "has no register")))
        fail_msg("%s -a %s: %s", trial->module->file, trial->options.allocator, error.message);
    Execution execution = {.arguments = (const char *[]){"17", "-5"},
                           .argument_count = 2,
                           .write = keep_printed,
                           .context = output};
    if (good && functions.items[0]->signature &&
        !interpret(functions.items, functions.count, &execution, &error))
        text_add(output, "stopped");
    while (functions.count)
        function_free(vector_pop(&functions));
    vector_free(&functions);
    return good;
}

// They part at an override, unless the new one only took an old one's place.
static void check_parting(const Sentences *before, const Sentences *after) {
    uint32_t step = 0, common = MINIMUM(before->count, after->count);
    while (step < common && !strcmp(before->items[step], after->items[step]))
        step++;
    assert_true(step == common || string_starts_with(after->items[step], "Override: ") ||
                string_starts_with(before->items[step], "Override: "));
}

static void try_overrides(Trial *trial, const char *name, const char *source) {
    Error error;
    Text expected = {0};
    InputOptions input = {.register_count = trial->options.register_limit};
    trial->module = module_open_text(name, source, strlen(source), &input, NULL, &error);
    trial->options.overrides = trial->overrides;
    trial->options.overridden = trial->module->functions.items[0].name;
    assert_true(compile_and_run(trial, &expected));
    for (uint32_t tried = 0; tried < TRIES && trial->choices.count; tried++) {
        Sentences steps = trial->steps, choices = trial->choices;
        const char *choice = choices.items[fixture_random(&trial->seed, choices.count)];
        trial->overrides[trial->options.override_count++] = choice;
        trial->steps = trial->choices = (Sentences){0};
        Text output = {0};
        if (compile_and_run(trial, &output)) {
            assert_string_equal(text_string(&output), text_string(&expected));
            check_parting(&steps, &trial->steps);
            trial->accepted[*choice == 'a' ? 0 : *choice == 's' ? 1 : 2]++;
            vector_free(&steps);
            vector_free(&choices);
        } else {
            trial->options.override_count--;
            trial->refused++;
            vector_free(&trial->steps);
            vector_free(&trial->choices);
            trial->steps = steps;
            trial->choices = choices;
        }
        text_free(&output);
    }
    vector_free(&trial->steps);
    vector_free(&trial->choices);
    vector_free(&trial->obeyed);
    arena_free(&trial->arena);
    text_free(&expected);
    module_free(trial->module);
}

static const EmbeddedFile *next_real_sample(const EmbeddedFile *file) {
    do
        file = file && file[1].path ? file + 1 : embedded_files;
    while (!strstr(file->path, ".mir"));
    return file;
}

static void accepted_overrides_keep_the_code_right(void **state) {
    (void)state;
    const char *asked = getenv("PASSWALK_PROGRAMS");
    uint32_t seeds = asked ? (uint32_t)strtoul(asked, NULL, 10) : USUAL_SEEDS;
    for (uint32_t index = 0; allocator_at(index); index++) {
        if (allocator_at(index)->misfit)
            continue;
        bool joins = !allocator_at(index)->textbook || !strcmp(allocator_at(index)->name, "irc");
        Trial trial = {.seed = index};
        const EmbeddedFile *sample = NULL;
        for (uint32_t seed = 0; seed < (joins ? seeds : seeds / 2); seed++) {
            PassOptions options = {.allocator = allocator_at(index)->name,
                                   .register_limit = 2 + seed % 5,
                                   .late_phis = seed % 3 == 2,
                                   .verify = true};
            Text source = {0};
            random_program(&source, seed);
            trial.options = options;
            try_overrides(&trial, "random.tac", source.bytes);
            text_free(&source);

            sample = next_real_sample(sample);
            trial.options = options;
            trial.options.register_limit = seed % 2 ? 0 : 6;
            trial.options.late_phis = false;
            try_overrides(&trial, sample->path, sample->text);
        }
        print_message("%s: %u assignments, %u spills, %u refused joins; %u not accepted\n",
                      allocator_at(index)->name, trial.accepted[0], trial.accepted[1],
                      trial.accepted[2], trial.refused);
        assert_true(trial.accepted[0] && trial.accepted[1] && (trial.accepted[2] || !joins) &&
                    trial.refused);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(accepted_overrides_keep_the_code_right)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
