// Opening a file and a function, and adding runs.
#include "tui/session/session.h"

#include "engine/driver/formats.h"
#include "engine/driver/project.h"
#include "engine/formats/problems/problems.h"
#include "engine/llvm/log/log.h"
#include "tui/session/input.h"
#include "tui/session/recovery.h"
#include "tui/session/run_options.h"
#include "tui/session/saved.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void session_begin(Session *session, const Catalogue *catalogue, const Options *options,
                   const Progress *progress) {
    *session =
        (Session){.workspace = {.catalogue = catalogue, .options = options, .progress = progress}};
    session->scene = scene_new(&session->workspace);
}

static void close_function(Session *session) {
    Workspace *workspace = &session->workspace;
    recovery_leave_function(session);
    scene_leave_run(&session->scene, true);
    vector_each (SessionRun, run, &workspace->runs)
        trace_close(run->trace);
    vector_each (Module *, module, &workspace->other_modules)
        module_free(*module);
    vector_free(&workspace->other_modules, &workspace->runs);
    arena_free(&workspace->arena);
    session->scene.shown_run = 0;
    session->saving.reopened = false;
    session->saving.saved_as = NULL;
    session->saving.saved_runs = 0;
    work_free(&session->saving.stored);
}

void session_end(Session *session) {
    Workspace *workspace = &session->workspace;
    close_function(session);
    recovery_end(session);
    vector_each (char *, file, &workspace->files_read)
        free(*file);
    vector_free(&workspace->files_read);
    module_free(workspace->module);
    module_free(workspace->listing);
    arena_free(&workspace->comparison.arena);
    free(workspace->file);
    scene_free(&session->scene);
    vector_each (Breakpoint, breakpoint, &workspace->breakpoints)
        free(breakpoint->words);
    vector_free(&workspace->breakpoints);
    text_free(&session->prompt.start);
    text_free(&session->prompt.message);
}

void session_add_run(Session *session, SessionRun run) {
    Workspace *workspace = &session->workspace;
    run.base = session->scene.shown_run;
    run.options = run_options_copy(&run.options, &workspace->arena);
    session->scene.compared = (RunChoice){{run.base, workspace->runs.count}, NULL};
    vector_push(&workspace->runs, run);
    session_show_run(session, workspace->runs.count - 1);
}

static void adopt_trace(Session *session, Trace *trace) {
    close_function(session);
    if (trace)
        session_add_run(session,
                        (SessionRun){trace, .options = session->workspace.options->passes});
    session_show(session, trace ? session->workspace.catalogue->code
                                : session->workspace.catalogue->functions);
    if (trace && !session->scene.batch && is_bare_graph(session->workspace.module))
        session_show(session, session->workspace.catalogue->graph);
    if (trace && session->scene.batch)
        text_add(&session->prompt.message, trace->heading.notices);
    else if (module_is_project(session->workspace.module))
        text_add(&session->prompt.message, text_string(&session->workspace.module->notices));
}

// LLVM takes long to log every pass of every function. So a file's list comes from a run that gives
// only figures, and each function that is picked from another. NULL if there is nothing to pick
// from, or a failure to look into.
static Module *open_for_figures(const Workspace *workspace, const char *file, InputOptions options,
                                Error *error) {
    struct stat status;
    input_for_figures(&options, &workspace->options->passes);
    if (!options.llvm || options.llvm_passes != LLVM_LATE_PASSES || options.command ||
        format_is_project(file, &options) || stat(file, &status) || !S_ISREG(status.st_mode))
        return NULL;
    Module *module = input_open(file, &options, workspace->progress, error);
    if (module && module->functions.count > 1 && log_succeeded(module, error))
        return module;
    module_free(module);
    return NULL;
}

static bool has_only_figures(const Module *module) {
    return module && !module_is_project(module) && module->options.llvm &&
           module->options.llvm_passes == LLVM_LATE_PASSES;
}

// `*index` is the function's place in the listing, and then in the result.
static Module *compile_listed(const Workspace *workspace, uint32_t *index, Error *error) {
    const Module *listing = workspace_listing(workspace);
    InputOptions options = listing->options;
    options.llvm_passes = LLVM_MACHINE_PASSES;
    options.function = listing->functions.items[*index].name;
    Module *module = input_open(workspace->file, &options, workspace->progress, error);
    if (module && module_find_function(module, options.function, index, error))
        return module;
    module_free(module);
    return NULL;
}

static bool open_listed(Session *session, uint32_t index, Error *error) {
    Workspace *workspace = &session->workspace;
    Module *module =
        session_may_close(session, error) ? compile_listed(workspace, &index, error) : NULL;
    Trace *trace =
        module ? workspace_record(workspace, module, index, &workspace->options->passes, error)
               : NULL;
    if (!trace) {
        module_free(module);
        return false;
    }
    close_function(session);
    if (workspace->listing)
        module_free(workspace->module);
    else
        workspace->listing = workspace->module;
    workspace->module = module;
    adopt_trace(session, trace);
    return true;
}

bool session_open_function(Session *session, uint32_t index, Error *error) {
    Workspace *workspace = &session->workspace;
    if (has_only_figures(workspace->module))
        return open_listed(session, index, error);
    if (!session_may_close(session, error))
        return false;
    Trace *trace =
        workspace_record(workspace, workspace->module, index, &workspace->options->passes, error);
    if (trace)
        adopt_trace(session, trace);
    return trace;
}

bool session_open_named(Session *session, const char *function, Error *error) {
    const Module *listing = workspace_listing(&session->workspace);
    uint32_t index;
    if (!module_find_function(listing, function, &index, error))
        return false;
    if (has_only_figures(listing))
        return open_listed(session, index, error);
    return module_is_project(listing)
               ? session_open_file(session, project_path_of(listing, index),
                                   listing->functions.items[index].name, error)
               : session_open_function(session, index, error);
}

bool session_open_file(Session *session, const char *file, const char *function, Error *error) {
    Workspace *workspace = &session->workspace;
    if (file == workspace->options->file && workspace->options->answer)
        return session_open_answer(session, error);
    InputOptions options = workspace->options->input;
    options.for_reading = true;
    // The user may go on to the others, but llc takes long to log them all.
    options.function = options.llvm ? function : NULL;
    options.command = project_command(workspace_listing(workspace), file);
    if (file != workspace->options->file) {
        options.format = NULL;
        options.llvm = options.llvm && !string_starts_with(file, SAMPLE_PREFIX);
    }
    if (!session_may_close(session, error))
        return false;
    if (is_saved_trace(file, options.format))
        return session_open_saved(session, file, function, error);
    Error first = {0};
    Module *module = function || session->scene.batch
                         ? NULL
                         : open_for_figures(workspace, file, options, &first);
    if (first.cancelled)
        return fail_cancelled(error);
    if (!module)
        module = input_open(file, &options, workspace->progress, error);
    if (!module)
        return false;
    if (module_is_project(module)) {
        session_adopt_file(session, file, module);
        adopt_trace(session, NULL);
        return !function || session_open_named(session, function, error);
    }
    uint32_t index = 0;
    Trace *trace = NULL;
    bool chosen =
        function || session->scene.batch || module->functions.count == 1 || lesson_number(file);
    if (chosen && (!function || module_find_function(module, function, &index, error)))
        trace = workspace_record(workspace, module, index, &workspace->options->passes, error);
    if (chosen && !trace) {
        module_free(module);
        return false;
    }
    session_adopt_file(session, file, module);
    adopt_trace(session, trace);
    // If the user cancels this, the list only lacks its figures.
    if (!trace)
        workspace->catalogue->functions->prepare(&session->scene, &(Error){0});
    return true;
}

void session_adopt_file(Session *session, const char *file, Module *module) {
    Workspace *workspace = &session->workspace;
    char *name = memory_string(file);
    vector_push(&workspace->files_read, memory_string(file));
    close_function(session);
    // A project stays open for as long as its files are.
    Module *listing = workspace_listing(workspace);
    if (listing != workspace->module)
        module_free(workspace->module);
    workspace->listing =
        module && !module_is_project(module) && project_command(listing, file) ? listing : NULL;
    if (!workspace->listing) {
        module_free(listing);
        arena_free(&workspace->comparison.arena);
        workspace->comparison = (ModuleComparison){0};
    }
    free(workspace->file);
    workspace->module = module;
    workspace->file = name;
    session_show(session, workspace->catalogue->code);
}

void session_show_run(Session *session, uint32_t index) {
    Scene *scene = &session->scene;
    if (scene->snapshot)
        session->workspace.runs.items[scene->shown_run].step = scene->snapshot->step;
    scene_leave_run(scene, false);
    const SessionRun *run = &session->workspace.runs.items[index];
    scene->shown_run = index;
    scene->trace = run->trace;
    scene->snapshot = snapshot_new(run->trace, run->step);
    if (run->step)
        session_go(session, run->step);
}

// The module is of the shown run's file.
static bool record_run(Session *session, Module *module, uint32_t index, const PassOptions *options,
                       Error *error) {
    Trace *trace = workspace_record(&session->workspace, module, index, options, error);
    const SessionRun *shown = &session->workspace.runs.items[session->scene.shown_run];
    if (trace)
        session_add_run(
            session, (SessionRun){trace, *options, module, shown->file, .variant = shown->variant});
    return trace;
}

bool session_rerun(Session *session, const PassOptions *options, Error *error) {
    Module *module = scene_run_module(&session->scene);
    if (!module)
        return fail_usage(error, "this run holds no source to run the passes on again");
    if (!(module = workspace_resize_machine(&session->workspace, module, options->register_limit,
                                            error)))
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

// Opens it in a session of its own, and takes that one's run and modules over.
static bool add_other_file(Session *session, const char *file, Error *error) {
    Workspace *workspace = &session->workspace;
    Options options = *workspace->options;
    options.file = NULL;
    options.passes = scene_run_options(&session->scene);
    options.passes.override_count = 0;
    options.input.register_count = options.passes.register_limit;
    Session other;
    session_begin(&other, workspace->catalogue, &options, workspace->progress);
    other.scene.batch = true;
    bool opened = open_counterpart(&other, file, session->scene.trace->heading.function, error) &&
                  (other.scene.trace || fail(error, "the project in %s has no function %s", file,
                                             session->scene.trace->heading.function));
    if (opened) {
        SessionRun *run = &other.workspace.runs.items[other.scene.shown_run];
        Module *module = scene_run_module(&other.scene);
        scene_leave_run(&other.scene, true);
        vector_push(&workspace->files_read, memory_string(file));
        if (!strcmp(run->trace->heading.file, workspace->runs.items[0].trace->heading.file))
            trace_mark_read_again(run->trace);
        const char *name = arena_string(&workspace->arena, file, strlen(file));
        session_add_run(session, (SessionRun){run->trace, run->options, module, .file = name});
        vector_push(&workspace->other_modules, other.workspace.module);
        while (other.workspace.other_modules.count)
            vector_push(&workspace->other_modules, vector_pop(&other.workspace.other_modules));
        run->trace = NULL;
        vector_push(&workspace->other_modules, other.workspace.listing);
        other.workspace.module = other.workspace.listing = NULL;
    }
    session_end(&other);
    return opened;
}

bool session_add_file(Session *session, const char *file, Error *error) {
    Workspace *workspace = &session->workspace;
    Module *own = scene_run_module(&session->scene);
    uint32_t index;
    if (!own || !access(file, F_OK))
        return add_other_file(session, file, error);
    if (module_find_function(own, file, &index, &(Error){0}))
        return add_function(session, own, index, error);
    if (own == workspace->module && has_only_figures(workspace->listing) &&
        module_find_function(workspace->listing, file, &index, &(Error){0})) {
        Module *module = compile_listed(workspace, &index, error);
        vector_push(&workspace->other_modules, module);
        return module && add_function(session, module, index, error);
    }
    // Unless it looks like a file, a sample or the standard input, the error lists the functions.
    return strpbrk(file, "./:-") ? add_other_file(session, file, error)
                                 : module_find_function(own, file, &index, error);
}
