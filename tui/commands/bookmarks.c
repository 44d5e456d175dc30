// Marking steps, writing about them, and saving all that with the trace.
#include "db/saved/saved.h"
#include "tui/commands/arguments.h"
#include "tui/export/export.h"
#include "tui/session/recovery.h"
#include "tui/session/saved.h"

#include <string.h>

static bool names_a_step(const Trace *trace, const char *name) {
    uint32_t number;
    return trace_pass_named(trace, name) || parse_number(name, &number) ||
           words_contain("start end here", name);
}

static bool run_unmark(Session *session, const char *argument, Error *error) {
    Bookmarks *bookmarks = &session->scene.trace->bookmarks;
    uint32_t step = session->scene.snapshot->step;
    const Bookmark *bookmark = !*argument || parse_number(argument, &step)
                                   ? bookmark_at(bookmarks, step)
                                   : bookmark_named(bookmarks, argument);
    if (!bookmark)
        return fail(error, "there is no bookmark %s; `show bookmarks` lists them",
                    *argument ? argument : "here");
    bookmark_remove(bookmarks, bookmark->step);
    return true;
}

static bool run_bookmark(Session *session, const char *name, Error *error) {
    Bookmarks *bookmarks = &session->scene.trace->bookmarks;
    uint32_t step = session->scene.snapshot->step;
    const Bookmark *here = bookmark_at(bookmarks, step), *same = bookmark_named(bookmarks, name);
    if (same && same != here)
        return fail(error, "step %u is already named %s", same->step, name);
    if (*name && names_a_step(session->scene.trace, name))
        return fail_usage(error, "`goto %s` means something already; choose another name", name);
    if (*name || !here)
        bookmark_set(bookmarks, step, name, NULL);
    else if (*here->name || *here->note) // too much to lose to one key
        session_say(session, "This bookmark has a %s; `unmark` removes it.",
                    *here->note ? "note" : "name");
    else
        bookmark_remove(bookmarks, step);
    return true;
}

static bool run_note(Session *session, const char *text, Error *error) {
    Bookmarks *bookmarks = &session->scene.trace->bookmarks;
    if (*text) {
        bookmark_set(bookmarks, session->scene.snapshot->step, NULL, text);
        return true;
    }
    if (session->scene.batch)
        return fail_usage(error, "note needs TEXT");
    const Bookmark *here = bookmark_at(bookmarks, session->scene.snapshot->step);
    session->prompt.kind = ':';
    text_truncate(&session->prompt.start, 0);
    text_format(&session->prompt.start, "note %s", here ? here->note : "");
    return true;
}

static bool run_save(Session *session, const char *argument, Error *error) {
    if (!*argument && !session->saving.saved_as)
        return fail_usage(error, "save needs a FILE the first time");
    OWNED Text path = path_for(*argument ? argument : session->saving.saved_as);
    const char *folder_end = strrchr(path.bytes, '/');
    const char *name = folder_end ? folder_end + 1 : path.bytes;
    if (*name && !strchr(name, '.'))
        text_add(&path, SAVED_EXTENSION);
    return is_saved_trace(path.bytes, NULL)
               ? export_file(session, path.bytes, &(ExportChoices){0}, error)
               : fail_usage(error, "a saved trace's name ends with " SAVED_EXTENSION
                                   "; `export` writes the other formats");
}

static bool run_recover(Session *session, const char *argument, Error *error) {
    if (*argument && strcmp(argument, "discard") != 0)
        return fail_usage(error, "recover takes `discard`, or nothing");
    return recovery_take(session, !*argument, error);
}

const Command bookmarks_commands[] = {
    {"unmark", "[N|NAME]", "remove a step's bookmark, and its note", .run = run_unmark,
     .complete = complete_bookmark},
    {"bookmark", "[NAME]", "mark this step, or stop; `goto NAME` returns to it",
     .run = run_bookmark},
    {"note", "[TEXT]", "write this step's note; alone, edit it at the prompt", .run = run_note},
    {"save", "[FILE]", "save every run, with notes and breakpoints, as FILE.pwdb", .run = run_save,
     .takes_file = true},
    {"recover", "[discard]",
     "bring back the notes and what-ifs that were left unsaved, or delete them", .run = run_recover,
     .needs = SHOWS_ITSELF},
    {0},
};
