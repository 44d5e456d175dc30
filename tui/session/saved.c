#include "tui/session/saved.h"

#include "db/saved/saved.h"
#include "engine/driver/formats.h"
#include "tui/session/run_options.h"

#include <string.h>
#include <strings.h>

bool is_saved_trace(const char *file, const char *format) {
    const char *extension = strrchr(file, '.');
    return format ? !strcasecmp(format, &SAVED_EXTENSION[1])
                  : extension && !strcasecmp(extension, SAVED_EXTENSION);
}

static StoredRuns stored_runs(const Scene *scene, uint32_t step) {
    StoredRuns runs = {.shown = scene->shown_run};
    vector_each (SessionRun, run, &scene->workspace->runs)
        vector_push(
            &runs, (StoredRun){run->trace, run->base, run->trace == scene->trace ? step : run->step,
                               run_is_own_variant(scene->workspace, run) ? run->variant : NULL});
    return runs;
}

bool scene_query(const Scene *scene, uint32_t step, SqlQuery *query, Error *error) {
    OWNED StoredRuns runs = stored_runs(scene, step);
    query->progress = scene->workspace->progress;
    return sql_run(&runs, query, error);
}

// The input

static const char *or_empty(const char *string) {
    return string ? string : "";
}

static SavedInput input_of(const Module *module) {
    if (!module || !module->format->kept_as)
        return (SavedInput){"", "", "", "", "", 0, 0};
    return (SavedInput){.name = module->file,
                        .text = text_string(&module->text),
                        .format = module->format->kept_as,
                        .target = or_empty(module->options.target),
                        .description = or_empty(module->options.description),
                        .lanes = module->options.lanes,
                        .register_count = module->options.register_count};
}

// Nothing in a saved trace may name a file to read or a program to run.
static Module *reopen_input(const Session *session, const SavedInput *input, Error *error) {
    const Format *format = NULL;
    for (uint32_t index = 0; format_at(index); index++)
        if (!strcmp(format_at(index)->name, input->format))
            format = format_at(index);
    if (!format || strcmp(format->name, or_empty(format->kept_as)) != 0 ||
        input->lanes > LANES_OFF || input->register_count > MOST_REGISTERS_ASKED) {
        fail(error, "its format or its options are wrong");
        return NULL;
    }
    InputOptions options = {.format = format->name,
                            .target = *input->target ? input->target : NULL,
                            .description = input->description,
                            .lanes = (LaneTracking)input->lanes,
                            .register_count = input->register_count};
    return module_open_text(input->name, input->text, strlen(input->text), &options,
                            session->workspace.progress, error);
}

// Saving and opening

bool scene_write_saved(const Scene *scene, FILE *file, Error *error) {
    Saved saved = {.runs = stored_runs(scene, scene->snapshot->step),
                   .input = input_of(scene->workspace->module)};
    vector_each (const Breakpoint, breakpoint, &scene->workspace->breakpoints)
        vector_push(&saved.breakpoints, breakpoint->words);
    bool written = saved_write(&saved, file, scene->workspace->progress, error);
    vector_free(&saved.runs, &saved.breakpoints);
    return written;
}

static void adopt_runs(Session *session, StoredRuns *runs) {
    Workspace *workspace = &session->workspace;
    vector_each (StoredRun, stored, runs) {
        SessionRun run = {.trace = stored->trace, .base = stored->base, .step = stored->step};
        if (stored->variant)
            run.variant = arena_format(&workspace->arena, "%s", stored->variant);
        Error ignored = {0}; // a log's trace has no options of ours
        if (!run_options_change(&run.options, run.trace->heading.options, &(Subject){0},
                                &workspace->arena, &ignored))
            run.options = (PassOptions){0};
        vector_push(&workspace->runs, run);
        if (workspace->module && runs_share_input(&session->scene, 0, workspace->runs.count - 1))
            vector_last(&workspace->runs).module = workspace_resize_machine(
                workspace, workspace->module, run.options.register_limit, &ignored);
        stored->trace = NULL;
    }
    session->scene.compared =
        (RunChoice){{vector_last(&workspace->runs).base, workspace->runs.count - 1}, NULL};
    session_show_run(session, runs->shown);
}

static bool open_other_function(Session *session, const char *function, Error *error) {
    uint32_t index;
    if (!session->workspace.module)
        return fail(error, "the saved trace holds only %s", session->scene.trace->heading.function);
    return module_find_function(session->workspace.module, function, &index, error) &&
           session_open_function(session, index, error);
}

bool session_open_saved(Session *session, const char *file, const char *function, Error *error) {
    Saved saved = {0};
    if (!saved_read(file, &saved, session->workspace.progress, error))
        return false;
    Error unread = {0};
    Module *module = *saved.input.format ? reopen_input(session, &saved.input, &unread) : NULL;
    session_adopt_file(session, file, module);
    session->saving.reopened = true;
    adopt_runs(session, &saved.runs);
    session_show_fault(session);
    vector_each (const char *, words, &saved.breakpoints)
        workspace_add_breakpoint(&session->workspace, *words);
    session_note_saved(session, is_saved_trace(file, NULL) ? file : NULL);
    if (saved.altered)
        session_say(session, "This trace was changed after passwalk saved it, so what it shows "
                             "may not be what the passes did.");
    if (!module && *saved.input.format)
        session_say(session, "Its input cannot be read, so it cannot be run again: %s.",
                    unread.message);
    saved_free(&saved);
    return !function || !strcmp(function, session->scene.trace->heading.function) ||
           open_other_function(session, function, error);
}

// What has not been saved

void session_add_work(const Session *session, Work *work) {
    const SessionRun *runs = session->workspace.runs.items;
    for (uint32_t run = 0; run < session->workspace.runs.count; run++)
        work_add(work, (WorkItem){WORK_RUN, run, runs[run].base, runs[run].trace->heading.function,
                                  runs[run].trace->heading.options});
    for (uint32_t run = 0; run < session->workspace.runs.count; run++)
        vector_each (const Bookmark, mark, &runs[run].trace->bookmarks)
            work_add(work, (WorkItem){WORK_BOOKMARK, run, mark->step, mark->name, mark->note});
    vector_each (const Breakpoint, breakpoint, &session->workspace.breakpoints)
        work_add(work, (WorkItem){WORK_BREAKPOINT, 0, 0, "", breakpoint->words});
}

// A run that `compare` read from another file or function is no what-if, nor is the quiz's own.
const char *session_unsaved(const Session *session) {
    bool notes = false, what_ifs = false;
    for (uint32_t index = 0; index < session->workspace.runs.count; index++) {
        const SessionRun *run = &session->workspace.runs.items[index];
        notes |= run->trace->bookmarks.unsaved &&
                 (run->trace->bookmarks.count || session->saving.saved_as);
        what_ifs |= index >= MAXIMUM(session->saving.saved_runs, 1) &&
                    index != session->scene.quiz.own_run &&
                    runs_share_input(&session->scene, run->base, index);
    }
    if (what_ifs)
        return notes ? "what-ifs, bookmarks and notes" : "what-ifs";
    return notes ? "bookmarks and notes" : NULL;
}

bool session_may_close(Session *session, Error *error) {
    Saving *saving = &session->saving;
    const char *unsaved = session_unsaved(session);
    bool insists = saving->warned_at && saving->commands_run - saving->warned_at <= 1;
    if (!unsaved || insists || session->scene.batch)
        return true;
    saving->warned_at = saving->commands_run;
    return fail_usage(error, "%s are not saved. `save%s` keeps them; do this again to lose them",
                      unsaved, saving->saved_as ? "" : " FILE.pwdb");
}

void session_note_saved(Session *session, const char *path) {
    session->saving.saved_as =
        path ? arena_string(&session->workspace.arena, path, strlen(path)) : NULL;
    session->saving.saved_runs = session->workspace.runs.count;
    session_add_work(session, &session->saving.stored);
    vector_each (SessionRun, run, &session->workspace.runs)
        run->trace->bookmarks.unsaved = false;
}
