// The fuzzers that work on a session: commands, saved traces and recovery files.
#include "tests/fuzz/fuzz.h"
#include "tui/commands/commands.h"
#include "tui/export/export.h"
#include "tui/session/keys.h"
#include "tui/session/recovery.h"
#include "tui/views/frame/frame.h"

enum { MOST_LINES = 8, COMMANDS_ON_A_TRACE = 16, ONE_LEFT_EMPTY_IN = 50 };

void trial_begin_session(Trial *trial, Session *session) {
    session_begin(session, &catalogue, &trial->options, &trial->progress);
    session->scene.batch = one_in(trial, 4);
}

// Small screens are quicker to draw, and have more that does not fit.
static void draw(Trial *trial, Session *session) {
    int width = 25 + (int)random_below(&trial->seed, one_in(trial, 3) ? 130 : 60);
    int height = 6 + (int)random_below(&trial->seed, one_in(trial, 3) ? 36 : 14);
    trial_note("drawing at %dx%d", width, height);
    Grid grid = {0};
    frame_draw(&session->scene, &session->prompt, &grid, width, height);
    grid_free(&grid);
}

static void run(Trial *trial, Session *session, const char *line) {
    Error error = {0};
    trial_renew_patience(trial);
    trial_note("%s %s", session->scene.batch ? "-c" : ":", line);
    text_truncate(&session->prompt.message, 0);
    if (!command_run(session, line, &error))
        session_complain(session, &error);
}

// What Tab offers after the command's name and `rest`.
static Strings complete(const Scene *scene, const Command *command, const char *rest) {
    Strings words = {0};
    if (!command || !has_what_it_needs(scene, command->needs))
        return words;
    if (command->complete_rest)
        command->complete_rest(scene, rest, &words);
    if (command->complete)
        command->complete(scene, &words);
    return words;
}

// Each line is completed as if Tab were pressed, and then run.
void try_commands(Trial *trial) {
    Session session;
    trial->shares_traces = true;
    trial_begin_session(trial, &session);
    char *rest, *line = strtok_r(trial->text.bytes, "\n", &rest);
    for (int count = 0; line && count < MOST_LINES && !session.finished; count++) {
        size_t length = strcspn(line, " ");
        OWNED Strings words =
            complete(&session.scene, command_named(line, length, &(Error){0}), line + length);
        vector_each (const char *, word, &words)
            if (strchr(*word, '\n'))
                trial_fault("a completion of '%s' has two lines", line);
        run(trial, &session, line);
        // With no file, few commands do anything, and the list of samples is slow to make.
        if (!session.scene.trace && !session.finished && !one_in(trial, ONE_LEFT_EMPTY_IN))
            run(trial, &session, "open sample:swap");
        line = strtok_r(NULL, "\n", &rest);
        if (!session.scene.batch && (!line || one_in(trial, 2)))
            draw(trial, &session);
    }
    session_end(&session);
}

// Exploring

static const char *any_of(Trial *trial, const Strings *words) {
    return words->count ? words->items[random_below(&trial->seed, words->count)] : "";
}

static void add_any_export(Trial *trial, Text *line) {
    OWNED Text list = {0};
    exporters_print_extensions(&list);
    OWNED Strings extensions = split_words(list.bytes, ", ");
    text_format(line, "export out%s%s", any_of(trial, &extensions),
                one_in(trial, 3) ? "" : " at here");
}

static void add_any_key(Trial *trial, Text *line) {
    OWNED Strings commands = {0};
    for (const Binding *binding = bindings; binding->keys; binding++)
        vector_push(&commands, binding->command);
    text_add(line, any_of(trial, &commands));
}

static void add_completed(Trial *trial, const Scene *scene, const char *name, Text *line) {
    OWNED Strings words = complete(scene, command_named(name, strlen(name), &(Error){0}), "");
    text_format(line, "%s %s", name, any_of(trial, &words));
}

static void add_any_command(Trial *trial, const Scene *scene, Text *line) {
    OWNED Strings names = {0};
    ADD_NAMES(&names, command_at);
    uint32_t kind = random_below(&trial->seed, 20);
    if (kind < 3 && scene->trace)
        text_format(line, "goto %u",
                    random_below(&trial->seed, scene->trace->heading.last_step + 1));
    else if (kind < 9)
        add_completed(trial, scene, "show", line);
    else if (kind < 11)
        add_completed(trial, scene, "why", line);
    else if (kind < 15)
        add_completed(trial, scene, any_of(trial, &names), line);
    else if (kind < 19)
        add_any_key(trial, line);
    else
        add_any_export(trial, line);
}

void explore(Trial *trial, Session *session, uint32_t commands) {
    if (session->scene.trace) {
        uint32_t step = random_below(&trial->seed, session->scene.trace->heading.last_step + 1);
        trial_note("goto %u", step);
        session_go(session, step);
    }
    while (commands-- && !session->finished) {
        OWNED Text line = {0};
        add_any_command(trial, &session->scene, &line);
        // A sample would take the place of what is to be tried.
        if (!string_starts_with(line.bytes, "lesson"))
            run(trial, session, line.bytes);
        if (!session->scene.batch)
            draw(trial, session);
    }
}

// Files that passwalk wrote

void try_trace(Trial *trial) {
    Session session;
    trial_begin_session(trial, &session);
    if (session_open_file(&session, trial->file, NULL, &(Error){0}))
        explore(trial, &session, COMMANDS_ON_A_TRACE);
    session_end(&session);
}

// The input has a line for each field, which suits the mutations.
void try_recovery(Trial *trial) {
    for (size_t at = 0; at < trial->text.length; at++)
        if (trial->text.bytes[at] == '\n')
            trial->text.bytes[at] = '\0';
    folder_add("passwalk/recovery/left", trial->text.bytes, trial->text.length);
    Session session;
    trial->shares_traces = true;
    trial_begin_session(trial, &session);
    run(trial, &session, "open sample:swap");
    recovery_update(&session);
    run(trial, &session, one_in(trial, 8) ? "recover discard" : "recover");
    recovery_update(&session);
    if (session.workspace.runs.count > 1 || session.workspace.breakpoints.count)
        explore(trial, &session, 2);
    draw(trial, &session);
    session_end(&session);
}
