// The half of the session that says what is open: the file, the function and its runs.
#include "tui/session/session.h"

#include "db/query/compare.h"
#include "db/record/record.h"
#include "engine/driver/formats.h"
#include "engine/passes/passes.h"
#include "engine/target/teaching.h"
#include "tui/commands/input.h"
#include "tui/commands/recovery.h"
#include "tui/session/run_options.h"
#include "tui/session/saved.h"
#include "tui/views/view.h"

#include <string.h>
#include <unistd.h>

enum { USUAL_SPEED = 2 };

void session_begin(Session *session, const Options *options, const Progress *progress) {
    *session = (Session){.options = options,
                         .progress = progress,
                         .view = &samples_view,
                         .tab = &code_view,
                         .speed = USUAL_SPEED};
}

static void forget_views(Session *session, bool all) {
    uint32_t kept = 0;
    vector_each (ViewState *, state, &session->states) {
        if ((*state)->view->spans_runs && !all) {
            session->states.items[kept++] = *state;
            continue;
        }
        if ((*state)->memory)
            (*state)->free_memory((*state)->memory);
        free(*state);
    }
    session->states.count = kept;
}

// Forgets all that is in terms of the shown trace.
static void leave_run(Session *session) {
    forget_views(session, false);
    snapshot_free(session->snapshot);
    session->snapshot = NULL;
    session->followed_from = NULL;
    session->trace = NULL;
    session->selected = session->pinned.count = session->changed.count = 0;
    session->playing = false;
    text_truncate(&session->search, 0);
    vector_free(&session->quiz.graded);
    text_free(&session->quiz.comment);
    session->quiz = (Quiz){0};
}

static void close_function(Session *session) {
    recovery_leave_function(session);
    forget_views(session, true);
    leave_run(session);
    vector_each (SessionRun, run, &session->runs)
        trace_close(run->trace);
    vector_each (Module *, module, &session->other_modules)
        module_free(*module);
    vector_free(&session->other_modules);
    vector_free(&session->runs);
    arena_free(&session->arena);
    session->shown_run = 0;
    session->reopened = false;
    session->saved_as = NULL;
    session->saved_runs = 0;
    work_free(&session->stored);
}

void session_end(Session *session) {
    recovery_end(session);
    vector_each (char *, file, &session->files_read)
        free(*file);
    vector_free(&session->files_read);
    close_function(session);
    module_free(session->module);
    free(session->file);
    vector_free(&session->states);
    vector_free(&session->changed);
    vector_free(&session->pinned);
    vector_each (Breakpoint, breakpoint, &session->breakpoints)
        free(breakpoint->words);
    vector_free(&session->breakpoints);
    text_free(&session->search);
    text_free(&session->prompt_start);
    text_free(&session->message);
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
                           .progress = session->progress};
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
                            session->progress, error);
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
    SessionRun run = {.trace = trace, .base = session->shown_run};
    Error ignored = {0}; // a log's trace has no options of ours
    if (options)
        run.options = run_options_copy(options, &session->arena);
    else
        (void)run_options_change(&run.options, trace->heading.options, &(Subject){0},
                                 &session->arena, &ignored);
    session->compared = (RunChoice){{run.base, session->runs.count}, NULL};
    vector_push(&session->runs, run);
    session_show_run(session, session->runs.count - 1);
}

static void adopt_trace(Session *session, Trace *trace) {
    close_function(session);
    if (trace)
        add_run(session, trace, &session->options->passes);
    session_show(session, trace ? &code_view : &functions_view);
    if (trace && session->batch)
        text_add(&session->message, trace->heading.notices);
}

bool session_open_function(Session *session, uint32_t index, Error *error) {
    if (!session_may_close(session, error))
        return false;
    Trace *trace = record(session, session->module, index, &session->options->passes, error);
    if (trace)
        adopt_trace(session, trace);
    return trace;
}

bool session_open_file(Session *session, const char *file, const char *function, Error *error) {
    InputOptions options = session->options->input;
    options.for_reading = true;
    // The user may go on to the others, but llc takes long to log them all.
    options.function = options.llvm ? function : NULL;
    if (file != session->options->file) {
        options.format = NULL;
        options.llvm = options.llvm && !string_starts_with(file, SAMPLE_PREFIX);
    }
    if (!session_may_close(session, error))
        return false;
    if (is_saved_trace(file, options.format))
        return session_open_saved(session, file, function, error);
    Module *module = input_open(file, &options, session->progress, error);
    if (!module)
        return false;
    uint32_t index = 0;
    Trace *trace = NULL;
    bool chosen = function || session->batch || module->functions.count == 1 || lesson_number(file);
    if (chosen && (!function || module_find_function(module, function, &index, error)))
        trace = record(session, module, index, &session->options->passes, error);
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
    vector_push(&session->files_read, memory_string(file));
    close_function(session);
    module_free(session->module);
    free(session->file);
    session->module = module;
    session->file = name;
    session_show(session, &code_view);
}

void session_show_run(Session *session, uint32_t index) {
    if (session->snapshot)
        session->runs.items[session->shown_run].step = session->snapshot->step;
    leave_run(session);
    const SessionRun *run = &session->runs.items[index];
    session->shown_run = index;
    session->trace = run->trace;
    session->snapshot = snapshot_new(run->trace, run->step);
    if (run->step)
        session_go(session, run->step);
}

Module *session_resize_machine(Session *session, Module *module, uint32_t count, Error *error) {
    if (!module->format->teaching || count == module->options.register_count)
        return module;
    vector_push(&session->other_modules, read_for_machine(session, module, count, error));
    return vector_last(&session->other_modules);
}

// The module is of the shown run's file.
static bool record_run(Session *session, Module *module, uint32_t index, const PassOptions *options,
                       Error *error) {
    Trace *trace = record(session, module, index, options, error);
    if (!trace)
        return false;
    const char *file = session->runs.items[session->shown_run].file;
    add_run(session, trace, options);
    vector_last(&session->runs).module = module;
    vector_last(&session->runs).file = file;
    return true;
}

bool session_rerun(Session *session, const PassOptions *options, Error *error) {
    Module *module = session_run_module(session);
    if (!module)
        return fail_usage(error, "this run holds no source to run the passes on again");
    if (!(module = session_resize_machine(session, module, options->register_limit, error)))
        return false;
    uint32_t index;
    return module_find_function(module, session->trace->heading.function, &index, error) &&
           record_run(session, module, index, options, error);
}

// A file that has only one function need not call it the same.
static bool open_counterpart(Session *other, const char *file, const char *function, Error *error) {
    if (session_open_file(other, file, function, error))
        return true;
    Error second = {0};
    return strstr(error->message, "there is no function") &&
           session_open_file(other, file, NULL, &second) &&
           (!other->module || other->module->functions.count == 1);
}

static bool add_function(Session *session, Module *module, uint32_t index, Error *error) {
    PassOptions options = session_run_options(session);
    options.override_count = 0;
    options.edits = NULL;
    return record_run(session, module, index, &options, error);
}

bool session_add_file(Session *session, const char *file, Error *error) {
    Module *own = session_run_module(session);
    uint32_t index;
    if (own && access(file, F_OK) != 0) {
        if (module_find_function(own, file, &index, &(Error){0}))
            return add_function(session, own, index, error);
        // Nor does it look like a file, a sample or the standard input, so say what there is.
        if (!strpbrk(file, "./:-"))
            return module_find_function(own, file, &index, error);
    }
    Options options = *session->options;
    options.file = NULL;
    options.passes = session_run_options(session);
    options.passes.override_count = 0;
    options.input.register_count = options.passes.register_limit;
    Session other;
    session_begin(&other, &options, session->progress);
    other.batch = true;
    bool opened = open_counterpart(&other, file, session->trace->heading.function, error);
    if (opened) {
        SessionRun *run = &other.runs.items[other.shown_run];
        Module *module = session_run_module(&other);
        leave_run(&other);
        vector_push(&session->files_read, memory_string(file));
        if (!strcmp(run->trace->heading.file, session->runs.items[0].trace->heading.file))
            trace_mark_read_again(run->trace);
        add_run(session, run->trace, &run->options);
        vector_last(&session->runs).module = module;
        vector_last(&session->runs).file = arena_string(&session->arena, file, strlen(file));
        vector_push(&session->other_modules, other.module);
        while (other.other_modules.count)
            vector_push(&session->other_modules, vector_pop(&other.other_modules));
        run->trace = NULL;
        other.module = NULL;
    }
    session_end(&other);
    return opened;
}

bool session_same_input(const Session *session, uint32_t first, uint32_t second) {
    const SessionRun *runs = session->runs.items;
    return runs[first].file == runs[second].file &&
           !strcmp(runs[first].trace->heading.file, runs[second].trace->heading.file) &&
           !strcmp(runs[first].trace->heading.function, runs[second].trace->heading.function);
}

PassOptions session_run_options(const Session *session) {
    return session->runs.items[session->shown_run].options;
}

// The trace's passes up to the current one are named one by one, since a list may repeat a pass.
// With the default pipeline, though, each function has its own.
PassOptions session_options_so_far(const Session *session, Text *list) {
    const Trace *trace = session->trace;
    const PassRow *current = trace_pass_of(trace, session->snapshot->step);
    PassOptions options = session_run_options(session);
    options.overridden = trace->heading.function;
    options.overrides_may_lapse = true;
    bool edited = false;
    for (const PassRow *pass = trace->passes.items; pass <= current; pass++)
        edited |= !strcmp(pass->name, memory_ssa_pass.name);
    options.edits = edited ? options.edits : NULL;
    options.stop_after = session->snapshot->step ? current->name : NULL;
    if (options.stop_after && !options.passes)
        return options;
    for (const PassRow *pass = trace->passes.items + 1; pass <= current; pass++)
        text_format(list, "%s,", pass->name);
    options.passes = list->length ? list->bytes : "none";
    options.stop_after = NULL;
    return options;
}

Breakpoint *session_find_breakpoint(const Session *session, const char *words) {
    vector_each (Breakpoint, breakpoint, &session->breakpoints)
        if (!strcmp(breakpoint->words, words))
            return breakpoint;
    return NULL;
}

const Breakpoint *session_add_breakpoint(Session *session, const char *words) {
    if (!session_find_breakpoint(session, words))
        vector_push(&session->breakpoints,
                    (Breakpoint){++session->breakpoints_made, memory_string(words)});
    return session_find_breakpoint(session, words);
}

Module *session_run_module(const Session *session) {
    const SessionRun *run = &session->runs.items[session->shown_run];
    return run->module || !session_same_input(session, 0, session->shown_run) ? run->module
                                                                              : session->module;
}
