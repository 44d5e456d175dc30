#include "tui/session/recovery.h"

#include "tui/session/run_options.h"
#include "tui/session/saved.h"

// The same for every spelling of a path. A sample keeps its name.
static const char *identity_of(const char *file, Arena *arena) {
    OWNED char *real = file && strcmp(file, "-") != 0 ? realpath(file, NULL) : NULL;
    return arena_format(arena, "%s", real ? real : file ? file : "");
}

static const char *sentence_of(Trace *trace, uint32_t step, Arena *arena) {
    StepRow row;
    trace_step(trace, step, &row);
    const char *text = row.text ? arena_string(arena, row.text, strlen(row.text)) : "";
    row_free(TABLE_STEPS, &row);
    return text;
}

// Offering

static bool find_left(const Session *session, RecoveryFile *file, Unsaved *unsaved) {
    SCRATCH Arena arena = {0};
    return session->workspace.file &&
           recovery_file_find(identity_of(session->workspace.file, &arena), file, unsaved);
}

// "2 notes on gcd"
static Text describe(const Unsaved *unsaved) {
    Text text = {0};
    if (!work_describe_loss(&unsaved->work, &(Work){0}, false, &text))
        text_add(&text, "work");
    text_format(&text, " on %s", unsaved->work.items->name);
    return text;
}

static void offer(Session *session) {
    RecoveryFile file = {0};
    Unsaved unsaved = {0};
    if (!find_left(session, &file, &unsaved))
        return;
    char when[64];
    struct tm local = {0};
    localtime_r(&file.written_at, &local);
    (void)strftime(when, sizeof when, "%Y-%m-%d %H:%M", &local);
    OWNED Text work = describe(&unsaved);
    session_say(
        session,
        "Unsaved work from %s was kept: %s.\n`:recover` brings it back, and `:recover discard` "
        "deletes it.",
        when, work.bytes);
    unsaved_free(&unsaved);
    recovery_file_close(&file);
}

// Keeping

static bool write_own(Session *session, Error *error) {
    Unsaved unsaved = {0};
    Arena *arena = &unsaved.work.arena;
    unsaved.input = identity_of(session->workspace.file, arena);
    unsaved.saved_as = identity_of(session->saving.saved_as, arena);
    session_add_work(session, &unsaved.work);
    vector_each (const WorkItem, item, &unsaved.work) {
        const SessionRun *run = &session->workspace.runs.items[item->run];
        vector_push(&unsaved.contexts, item->kind == WORK_BOOKMARK
                                           ? sentence_of(run->trace, item->step, arena)
                                       : item->kind == WORK_RUN ? identity_of(run->file, arena)
                                                                : "");
    }
    bool written = recovery_file_write(&session->saving.recovery.own, &unsaved, error);
    unsaved_free(&unsaved);
    return written;
}

static void delete_restored(Recovery *recovery) {
    while (recovery->restored.count)
        recovery_file_delete(&vector_pop(&recovery->restored));
}

void recovery_update(Session *session) {
    Recovery *recovery = &session->saving.recovery;
    Error error = {0};
    bool needed = !session->finished && session_unsaved(session);
    bool safe = !needed || write_own(session, &error);
    if (!needed)
        recovery_file_delete(&recovery->own);
    if (safe)
        delete_restored(recovery);
    else if (!recovery->failing)
        session_say(session, "No recovery file can be kept, so `save` soon (%s%s%s).", error.file,
                    *error.file ? ": " : "", error.message);
    recovery->failing = !safe;
    if (session->workspace.file &&
        (!recovery->input || strcmp(recovery->input, session->workspace.file) != 0)) {
        free(recovery->input);
        recovery->input = memory_string(session->workspace.file);
        offer(session);
    }
}

void recovery_leave_function(Session *session) {
    Recovery *recovery = &session->saving.recovery;
    if (recovery->restored.count && session->saving.saved_as && !session_unsaved(session))
        delete_restored(recovery);
    while (recovery->restored.count)
        recovery_file_close(&vector_pop(&recovery->restored));
}

void recovery_end(Session *session) {
    Recovery *recovery = &session->saving.recovery;
    vector_free(&recovery->restored);
    recovery_file_close(&recovery->own);
    free(recovery->input);
}

// Restoring

static bool is_run(const Session *session, uint32_t index, const WorkItem *item, const char *file) {
    const SessionRun *run = &session->workspace.runs.items[index];
    SCRATCH Arena arena = {0};
    // A saved trace does not tell which file a run was read from.
    return !strcmp(run->trace->heading.function, item->name) &&
           !strcmp(run->trace->heading.options, item->text) &&
           (!strcmp(identity_of(run->file, &arena), file) ||
            (session->saving.reopened && index == item->run));
}

// Finds the run, or makes it again; NOWHERE if it cannot. `places` has those before it.
static uint32_t restore_run(Session *session, const Unsaved *unsaved, const Numbers *places,
                            Error *error) {
    const WorkItem *item = &unsaved->work.items[places->count];
    const char *file = unsaved->contexts.items[item->run];
    for (uint32_t index = 0; index < session->workspace.runs.count; index++)
        if (!numbers_contain(places, index) && is_run(session, index, item, file))
            return index;
    uint32_t base = item->run ? places->items[item->step] : NOWHERE;
    session_show_run(session, base == NOWHERE ? 0 : base);
    bool other_file =
        *file && (base == NOWHERE || strcmp(file, unsaved->contexts.items[item->step]) != 0);
    if (other_file || strcmp(item->name, session->scene.trace->heading.function) != 0) {
        if (!session_add_file(session, other_file ? file : item->name, error))
            return NOWHERE;
        if (!strcmp(session->scene.trace->heading.options, item->text))
            return session->scene.shown_run;
    }
    PassOptions options = {0};
    return run_options_change(&options, item->text, &(Subject){0}, &session->workspace.arena,
                              error) &&
                   session_rerun(session, &options, error)
               ? session->scene.shown_run
               : NOWHERE;
}

// Where the step is not the one that was marked, the note says so. Returns whether it is.
static bool restore_bookmark(Trace *trace, const WorkItem *item, const char *sentence) {
    uint32_t step = MINIMUM(item->step, trace->heading.last_step);
    SCRATCH Arena arena = {0};
    bool same = step == item->step && !strcmp(sentence_of(trace, step, &arena), sentence);
    const Bookmark *here = bookmark_at(&trace->bookmarks, step);
    const Bookmark *namesake = bookmark_named(&trace->bookmarks, item->name);
    bool keeps_name = !*item->name || (namesake ? namesake == here : !here || !*here->name);
    OWNED Text note = {0};
    if (!keeps_name)
        text_format(&note, "%s%s", item->name, *item->text ? ": " : "");
    text_add(&note, item->text);
    if (!same)
        text_format(&note, "%s(Written at a step that read: %s)", note.length ? " " : "", sentence);
    if (here && strstr(here->note, text_string(&note))) {
        text_truncate(&note, 0);
        text_add(&note, here->note);
    } else if (here && !strstr(text_string(&note), here->note)) {
        text_format(&note, " / %s", here->note);
    }
    bookmark_set(&trace->bookmarks, step, keeps_name && *item->name ? item->name : NULL,
                 text_string(&note));
    return same;
}

static bool open_its_function(Session *session, const char *name, Error *error) {
    uint32_t index;
    if (session->scene.trace &&
        !strcmp(session->workspace.runs.items->trace->heading.function, name))
        return true;
    if (session->workspace.module &&
        module_find_function(session->workspace.module, name, &index, &(Error){0}))
        return session_open_function(session, index, error);
    if (session->workspace.listing &&
        module_find_function(session->workspace.listing, name, &index, &(Error){0}))
        return session_open_named(session, name, error);
    return session->scene.trace ||
           fail(error, "there is no function %s here; open the one that is to have its notes",
                name);
}

// Ends at the first bookmark.
static bool restore_work(Session *session, const Unsaved *unsaved, Error *error) {
    OWNED Numbers places = {0};
    uint32_t moved = 0, marks = 0, shown = session->scene.shown_run,
             step = session->scene.snapshot->step;
    Error failure = {0};
    for (uint32_t index = 0; index < unsaved->work.count && !failure.cancelled; index++) {
        const WorkItem *item = &unsaved->work.items[index];
        if (item->kind == WORK_RUN) {
            uint32_t place = restore_run(session, unsaved, &places, &failure);
            vector_push(&places, place);
            if (place == NOWHERE)
                session_say(session, "Run %u cannot be made again: %s.", index + 1,
                            failure.message);
        } else if (item->kind == WORK_BOOKMARK) {
            uint32_t run = places.items[item->run] == NOWHERE ? 0 : places.items[item->run];
            moved += !restore_bookmark(session->workspace.runs.items[run].trace, item,
                                       unsaved->contexts.items[index]);
            if (!marks++)
                shown = run, step = item->step;
        } else {
            workspace_add_breakpoint(&session->workspace, item->text);
        }
    }
    session_show_run(session, shown);
    session_go(session, MINIMUM(step, session->scene.trace->heading.last_step));
    session_show(session, session->scene.tab);
    if (moved)
        session_say(session,
                    "The steps have changed under %u of the bookmarks; their notes say "
                    "what each step was.",
                    moved);
    return !failure.cancelled || fail_cancelled(error);
}

bool recovery_take(Session *session, bool wanted, Error *error) {
    RecoveryFile file = {0};
    Unsaved unsaved = {0};
    if (!find_left(session, &file, &unsaved))
        return fail(error, "nothing was left unsaved on this input");
    bool done = !wanted || (open_its_function(session, unsaved.work.items->name, error) &&
                            restore_work(session, &unsaved, error));
    OWNED Text work = describe(&unsaved);
    if (!done)
        recovery_file_close(&file);
    else if (wanted)
        vector_push(&session->saving.recovery.restored, file);
    else
        recovery_file_delete(&file);
    if (done) {
        session_say(session, wanted ? "Recovered %s; `save` keeps that." : "Deleted %s.",
                    work.bytes);
        offer(session);
    }
    unsaved_free(&unsaved);
    return done;
}
