// Opening a file and a function, and recording runs.
#include "tui/session/session.h"

#include "db/query/compare.h"
#include "db/record/record.h"
#include "engine/driver/formats.h"
#include "engine/passes/passes.h"
#include "engine/target/teaching.h"
#include "tui/session/input.h"
#include "tui/session/recovery.h"
#include "tui/session/run_options.h"
#include "tui/session/saved.h"

#include <string.h>
#include <unistd.h>

void session_begin(Session *session, const Catalogue *catalogue, const Options *options,
                   const Progress *progress) {
    *session =
        (Session){.workspace = {.catalogue = catalogue, .options = options, .progress = progress}};
    session->scene = scene_new(&session->workspace);
}

static void close_function(Session *session) {
    recovery_leave_function(session);
    scene_leave_run(&session->scene, true);
    vector_each (SessionRun, run, &session->workspace.runs)
        trace_close(run->trace);
    vector_each (Module *, module, &session->workspace.other_modules)
        module_free(*module);
    vector_free(&session->workspace.other_modules);
    vector_free(&session->workspace.runs);
    arena_free(&session->workspace.arena);
    session->scene.shown_run = 0;
    session->saving.reopened = false;
    session->saving.saved_as = NULL;
    session->saving.saved_runs = 0;
    work_free(&session->saving.stored);
}

void session_end(Session *session) {
    recovery_end(session);
    vector_each (char *, file, &session->workspace.files_read)
        free(*file);
    vector_free(&session->workspace.files_read);
    close_function(session);
    module_free(session->workspace.module);
    free(session->workspace.file);
    scene_free(&session->scene);
    vector_each (Breakpoint, breakpoint, &session->workspace.breakpoints)
        free(breakpoint->words);
    vector_free(&session->workspace.breakpoints);
    text_free(&session->prompt.start);
    text_free(&session->prompt.message);
}

static Trace *record_with(const Session *session, Module *module, uint32_t index,
                          const PassOptions *options, const char *remarks, Error *error) {
    Function *function = module_read_function(module, index, error);
    if (!function)
        return NULL;
    SourceMap source = {0};
    source_map_read(&source, module, index, function);
    Recording recording = {.options = options,
                           .source = &source,
                           .introduction = module->introduction,
                           .remarks = remarks,
                           .notices = text_string(&module->notices),
                           .progress = session->workspace.progress};
    Database *database = record_function(function, &recording, error);
    source_map_free(&source);
    function_free(function);
    return database ? trace_open(database, error) : NULL;
}

static Module *read_for_machine(const Session *session, const Module *module, uint32_t count,
                                Error *error) {
    InputOptions input = module->options;
    input.register_count = count;
    input.format = module->format->name;
    return module_open_text(module->file, text_string(&module->text), module->text.length, &input,
                            session->workspace.progress, error);
}

// Whether the trace has the steps that the file gives with no options.
static bool is_own_run(const Session *session, Module *module, uint32_t index, Trace *trace) {
    Error ignored = {0};
    bool resized = module->format->teaching && module->options.register_count;
    Module *plain = resized ? read_for_machine(session, module, 0, &ignored) : module;
    Trace *own =
        plain ? record_with(session, plain, index, &(PassOptions){0}, NULL, &ignored) : NULL;
    bool same = own && first_parting(own, trace, true) == NOWHERE;
    // The steps need not mention a register that was never wanted, but a remark may.
    if (same && resized && trace_pass_named(trace, allocate_pass.name))
        same = teaching_register_count(plain->target) == teaching_register_count(module->target);
    trace_close(own);
    if (resized)
        module_free(plain);
    return same;
}

// Remarks describe the file's own run, and might be false of one with other steps.
static Trace *record(const Session *session, Module *module, uint32_t index,
                     const PassOptions *options, Error *error) {
    Trace *trace = record_with(session, module, index, options, module->remarks, error);
    if (!trace || !module->remarks || is_own_run(session, module, index, trace))
        return trace;
    trace_close(trace);
    return record_with(session, module, index, options, NULL, error);
}

// Takes the trace over, and shows it. With no options, those that the trace spells are taken.
static void add_run(Session *session, Trace *trace, const PassOptions *options) {
    SessionRun run = {.trace = trace, .base = session->scene.shown_run};
    Error ignored = {0}; // a log's trace has no options of ours
    if (options)
        run.options = run_options_copy(options, &session->workspace.arena);
    else
        (void)run_options_change(&run.options, trace->heading.options, &(Subject){0},
                                 &session->workspace.arena, &ignored);
    session->scene.compared = (RunChoice){{run.base, session->workspace.runs.count}, NULL};
    vector_push(&session->workspace.runs, run);
    session_show_run(session, session->workspace.runs.count - 1);
}

static void adopt_trace(Session *session, Trace *trace) {
    close_function(session);
    if (trace)
        add_run(session, trace, &session->workspace.options->passes);
    session_show(session, trace ? session->workspace.catalogue->code
                                : session->workspace.catalogue->functions);
    if (trace && session->scene.batch)
        text_add(&session->prompt.message, trace->heading.notices);
}

bool session_open_function(Session *session, uint32_t index, Error *error) {
    if (!session_may_close(session, error))
        return false;
    Trace *trace = record(session, session->workspace.module, index,
                          &session->workspace.options->passes, error);
    if (trace)
        adopt_trace(session, trace);
    return trace;
}

bool session_open_file(Session *session, const char *file, const char *function, Error *error) {
    InputOptions options = session->workspace.options->input;
    options.for_reading = true;
    // The user may go on to the others, but llc takes long to log them all.
    options.function = options.llvm ? function : NULL;
    if (file != session->workspace.options->file) {
        options.format = NULL;
        options.llvm = options.llvm && !string_starts_with(file, SAMPLE_PREFIX);
    }
    if (!session_may_close(session, error))
        return false;
    if (is_saved_trace(file, options.format))
        return session_open_saved(session, file, function, error);
    Module *module = input_open(file, &options, session->workspace.progress, error);
    if (!module)
        return false;
    uint32_t index = 0;
    Trace *trace = NULL;
    bool chosen =
        function || session->scene.batch || module->functions.count == 1 || lesson_number(file);
    if (chosen && (!function || module_find_function(module, function, &index, error)))
        trace = record(session, module, index, &session->workspace.options->passes, error);
    if (chosen && !trace) {
        module_free(module);
        return false;
    }
    session_adopt_file(session, file, module);
    adopt_trace(session, trace);
    return true;
}

void session_adopt_file(Session *session, const char *file, Module *module) {
    char *name = memory_string(file);
    vector_push(&session->workspace.files_read, memory_string(file));
    close_function(session);
    module_free(session->workspace.module);
    free(session->workspace.file);
    session->workspace.module = module;
    session->workspace.file = name;
    session_show(session, session->workspace.catalogue->code);
}

void session_show_run(Session *session, uint32_t index) {
    if (session->scene.snapshot)
        session->workspace.runs.items[session->scene.shown_run].step =
            session->scene.snapshot->step;
    scene_leave_run(&session->scene, false);
    const SessionRun *run = &session->workspace.runs.items[index];
    session->scene.shown_run = index;
    session->scene.trace = run->trace;
    session->scene.snapshot = snapshot_new(run->trace, run->step);
    if (run->step)
        session_go(session, run->step);
}

Module *session_resize_machine(Session *session, Module *module, uint32_t count, Error *error) {
    if (!module->format->teaching || count == module->options.register_count)
        return module;
    vector_push(&session->workspace.other_modules, read_for_machine(session, module, count, error));
    return vector_last(&session->workspace.other_modules);
}

// The module is of the shown run's file.
static bool record_run(Session *session, Module *module, uint32_t index, const PassOptions *options,
                       Error *error) {
    Trace *trace = record(session, module, index, options, error);
    if (!trace)
        return false;
    const char *file = session->workspace.runs.items[session->scene.shown_run].file;
    add_run(session, trace, options);
    vector_last(&session->workspace.runs).module = module;
    vector_last(&session->workspace.runs).file = file;
    return true;
}

bool session_rerun(Session *session, const PassOptions *options, Error *error) {
    Module *module = scene_run_module(&session->scene);
    if (!module)
        return fail_usage(error, "this run holds no source to run the passes on again");
    if (!(module = session_resize_machine(session, module, options->register_limit, error)))
        return false;
    uint32_t index;
    return module_find_function(module, session->scene.trace->heading.function, &index, error) &&
           record_run(session, module, index, options, error);
}

// A file that has only one function need not call it the same.
static bool open_counterpart(Session *other, const char *file, const char *function, Error *error) {
    if (session_open_file(other, file, function, error))
        return true;
    Error second = {0};
    return strstr(error->message, "there is no function") &&
           session_open_file(other, file, NULL, &second) &&
           (!other->workspace.module || other->workspace.module->functions.count == 1);
}

static bool add_function(Session *session, Module *module, uint32_t index, Error *error) {
    PassOptions options = scene_run_options(&session->scene);
    options.override_count = 0;
    options.edits = NULL;
    return record_run(session, module, index, &options, error);
}

bool session_add_file(Session *session, const char *file, Error *error) {
    Module *own = scene_run_module(&session->scene);
    uint32_t index;
    if (own && access(file, F_OK) != 0) {
        if (module_find_function(own, file, &index, &(Error){0}))
            return add_function(session, own, index, error);
        // Nor does it look like a file, a sample or the standard input, so say what there is.
        if (!strpbrk(file, "./:-"))
            return module_find_function(own, file, &index, error);
    }
    Options options = *session->workspace.options;
    options.file = NULL;
    options.passes = scene_run_options(&session->scene);
    options.passes.override_count = 0;
    options.input.register_count = options.passes.register_limit;
    Session other;
    session_begin(&other, session->workspace.catalogue, &options, session->workspace.progress);
    other.scene.batch = true;
    bool opened = open_counterpart(&other, file, session->scene.trace->heading.function, error);
    if (opened) {
        SessionRun *run = &other.workspace.runs.items[other.scene.shown_run];
        Module *module = scene_run_module(&other.scene);
        scene_leave_run(&other.scene, true);
        vector_push(&session->workspace.files_read, memory_string(file));
        if (!strcmp(run->trace->heading.file, session->workspace.runs.items[0].trace->heading.file))
            trace_mark_read_again(run->trace);
        add_run(session, run->trace, &run->options);
        vector_last(&session->workspace.runs).module = module;
        vector_last(&session->workspace.runs).file =
            arena_string(&session->workspace.arena, file, strlen(file));
        vector_push(&session->workspace.other_modules, other.workspace.module);
        while (other.workspace.other_modules.count)
            vector_push(&session->workspace.other_modules,
                        vector_pop(&other.workspace.other_modules));
        run->trace = NULL;
        other.workspace.module = NULL;
    }
    session_end(&other);
    return opened;
}

bool runs_share_input(const Scene *scene, uint32_t first, uint32_t second) {
    const SessionRun *runs = scene->workspace->runs.items;
    return runs[first].file == runs[second].file &&
           !strcmp(runs[first].trace->heading.file, runs[second].trace->heading.file) &&
           !strcmp(runs[first].trace->heading.function, runs[second].trace->heading.function);
}

PassOptions scene_run_options(const Scene *scene) {
    return scene->workspace->runs.items[scene->shown_run].options;
}

// The trace's passes up to the current one are named one by one, since a list may repeat a pass.
// With the default pipeline, though, each function has its own.
PassOptions scene_options_so_far(const Scene *scene, Text *list) {
    const Trace *trace = scene->trace;
    const PassRow *current = trace_pass_of(trace, scene->snapshot->step);
    PassOptions options = scene_run_options(scene);
    options.overridden = trace->heading.function;
    options.overrides_may_lapse = true;
    bool edited = false;
    for (const PassRow *pass = trace->passes.items; pass <= current; pass++)
        edited |= !strcmp(pass->name, memory_ssa_pass.name);
    options.edits = edited ? options.edits : NULL;
    options.stop_after = scene->snapshot->step ? current->name : NULL;
    if (options.stop_after && !options.passes)
        return options;
    for (const PassRow *pass = trace->passes.items + 1; pass <= current; pass++)
        text_format(list, "%s,", pass->name);
    options.passes = list->length ? list->bytes : "none";
    options.stop_after = NULL;
    return options;
}

Breakpoint *session_find_breakpoint(const Session *session, const char *words) {
    vector_each (Breakpoint, breakpoint, &session->workspace.breakpoints)
        if (!strcmp(breakpoint->words, words))
            return breakpoint;
    return NULL;
}

const Breakpoint *session_add_breakpoint(Session *session, const char *words) {
    if (!session_find_breakpoint(session, words))
        vector_push(&session->workspace.breakpoints,
                    (Breakpoint){++session->workspace.breakpoints_made, memory_string(words)});
    return session_find_breakpoint(session, words);
}

Module *scene_run_module(const Scene *scene) {
    const SessionRun *run = &scene->workspace->runs.items[scene->shown_run];
    return run->module || !runs_share_input(scene, 0, scene->shown_run) ? run->module
                                                                        : scene->workspace->module;
}
