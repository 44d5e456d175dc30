// Takes an input that parses through the passes. Beside the sanitizers, these must hold:
//
//  - if the verifier accepts the input, it accepts the code after each pass, and so does `check`;
//  - a textbook program that ends prints the same after the passes;
//  - MIR that is written can be read;
//  - a recorded trace is one that `open` would accept.
#include "db/saved/validate.h"
#include "engine/alloc/allocators.h"
#include "engine/check/verifier.h"
#include "engine/driver/execute.h"
#include "engine/driver/formats.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MOST_FUNCTIONS = 3, ONE_RECORDED_IN = 12, COMMANDS_GIVEN = 6, STEPS_RUN = 10000 };

// The optional passes come at random into the table's order; now and then there is no order.
static void choose_passes(Trial *trial, const Function *function, Text *list) {
    PassOptions *options = &trial->options.passes;
    uint32_t count = 0;
    while (pass_at(count))
        count++;
    bool shuffled = one_in(trial, 5);
    for (uint32_t index = 0; index < count; index++) {
        const Pass *pass = pass_at(shuffled ? random_below(&trial->seed, count) : index);
        if (pass->wanted ? pass->wanted(function, options) : one_in(trial, 3))
            text_format(list, "%s,", pass->name);
    }
    options->passes = list->bytes;
}

static void choose_options(Trial *trial) {
    uint32_t allocators = 0;
    while (allocator_at(allocators))
        allocators++;
    Options *options = &trial->options;
    options->passes = (PassOptions){
        .allocator = allocator_at(random_below(&trial->seed, MAXIMUM(allocators, 1)))->name,
        .register_limit = one_in(trial, 3) ? 0 : 2 + random_below(&trial->seed, 5),
        .late_phis = one_in(trial, 3)};
    options->input.register_count = options->passes.register_limit;
    options->input.lanes = one_in(trial, 3) ? LANES_ON : LANES_AS_TARGET;
    options->input.for_reading = one_in(trial, 2);
}

static void note_options(const Options *options) {
    const PassOptions *passes = &options->passes;
    Text line = {0};
    text_add(&line, options->input.lanes ? " --lanes on" : "");
    if (passes->allocator)
        text_format(&line, " -a %s --phi %s", passes->allocator,
                    passes->late_phis ? "late" : "early");
    if (passes->register_limit)
        text_format(&line, " -k %u", passes->register_limit);
    if (passes->passes)
        text_format(&line, " --passes %s", passes->passes);
    trial_note("options:%s", text_string(&line));
    text_free(&line);
}

static bool note_checking(void *checking, const char *activity, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    *(bool *)checking = !strcmp(activity, "check");
    return true;
}

static void read_back(const Trial *trial, const Text *mir) {
    Error error = {0};
    Module *module =
        module_open_text("again.mir", mir->bytes, mir->length, &trial->options.input, NULL, &error);
    Function *function = module ? module_read_function(module, 0, &error) : NULL;
    if (!function)
        trial_fault("what was written cannot be read: line %u: %s\n%s", error.line, error.message,
                    mir->bytes);
    function_free(function);
    module_free(module);
}

static void emit(Trial *trial, Module *module, uint32_t index, Function *function, bool sound) {
    for (uint32_t which = 0; emitter_at(which); which++) {
        const Emitter *emitter = emitter_at(which);
        Text text = {0};
        Error error;
        if (one_in(trial, 3) && emitter->emit(&text, module, index, function, true, &error) &&
            emitter->for_compiler && sound)
            read_back(trial, &text);
        text_free(&text);
    }
}

static void compile(Trial *trial, Module *module, uint32_t index, Function *function) {
    Error error = {0};
    PassOptions options = trial->options.passes;
    // With a description that contradicts itself, wrong code is no fault of the passes.
    options.verify =
        !trial->options.input.target && !function->observed && verify_function(function, 0, &error);
    bool checking = false;
    if (pipeline_run(function, &options, &(Progress){note_checking, &checking}, NULL, &error))
        emit(trial, module, index, function, options.verify);
    else if (options.verify && !error.usage && !strstr(error.message, " cannot run on ") &&
             (checking || string_starts_with(error.message, "the verifier rejects")))
        trial_fault("%s", error.message);
}

static bool keep_line(void *output, const Text *line, Error *error) {
    (void)error;
    text_add(output, text_string(line));
    return true;
}

static bool within_steps(void *most, const char *activity, uint64_t done, uint64_t total) {
    (void)total;
    return strcmp(activity, "running") != 0 || done < *(const uint64_t *)most;
}

// False if it did not end well. `*started` says whether the passes let it begin.
static bool run(Module *module, const PassOptions *options, uint64_t most, Text *output,
                bool *started) {
    static const char *const arguments[] = {"17", "5", "-3", "2", "9", "1"};
    Error error = {0};
    Execution execution = {.arguments = arguments,
                           .write = keep_line,
                           .context = output,
                           .progress = &(Progress){within_steps, &most}};
    bool done;
    // Nothing is run until the number of arguments is right.
    do
        done = interpret_module(module, options, &execution, NULL, &error);
    while (!done && !execution.counts.instructions && strstr(error.message, "argument") &&
           execution.arguments == arguments && ++execution.argument_count <= COUNT_OF(arguments));
    *started = execution.counts.instructions;
    text_add(output, done ? "" : error.message);
    return done;
}

static void compare_runs(const Trial *trial, Module *module) {
    Text before = {0}, after = {0};
    bool started;
    if (run(module, &(PassOptions){.passes = "none"}, STEPS_RUN, &before, &started)) {
        run(module, &trial->options.passes, UINT64_C(1000) * STEPS_RUN, &after, &started);
        if (started && strcmp(text_string(&before), text_string(&after)) != 0)
            trial_fault("the output has changed from\n%s\nto\n%s", text_string(&before),
                        text_string(&after));
    }
    text_free(&before);
    text_free(&after);
}

// Takes the module over.
static void record(Trial *trial, Module *module) {
    Session session;
    Error error = {0};
    trial_begin_session(trial, &session);
    session_adopt_file(&session, module->file, module);
    if (session_open_function(&session, 0, &error)) {
        if (!trace_validate(session.scene.trace->database, NULL, &error))
            trial_fault("the trace is not sound: %s", error.message);
        explore(trial, &session, COMMANDS_GIVEN);
    }
    session_end(&session);
}

void try_file(Trial *trial) {
    Error error = {0};
    Text list = {0};
    choose_options(trial);
    note_options(&trial->options);
    Module *module = module_open(trial->file, &trial->options.input, NULL, &error);
    uint32_t count = module ? MINIMUM(module->functions.count, MOST_FUNCTIONS) : 0, read = 0;
    for (uint32_t index = 0; index < count; index++) {
        Function *function = module_read_function(module, index, &error);
        if (!function)
            continue;
        if (function->observed)
            trial->options.passes = (PassOptions){0};
        else if (!read && one_in(trial, 2))
            choose_passes(trial, function, &list);
        read++;
        note_options(&trial->options);
        compile(trial, module, index, function);
        function_free(function);
    }
    if (read && module->format->teaching)
        compare_runs(trial, module);
    if (read && one_in(trial, ONE_RECORDED_IN))
        record(trial, module);
    else
        module_free(module);
    text_free(&list);
}

// MIR, and the description of its machine.
void try_description(Trial *trial) {
    if ((trial->options.input.target = trial->second_file))
        try_file(trial);
}
