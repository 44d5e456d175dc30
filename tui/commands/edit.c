// Opens the source in the user's editor, then reads it again.
#include "engine/base/whole_file.h"
#include "tui/commands/arguments.h"
#include "tui/session/input.h"
#include "tui/session/saved.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *editor_command(void) {
    static const char *const variables[] = {"EDITOR", "VISUAL"};
    for (size_t index = 0; index < COUNT_OF(variables); index++) {
        const char *command = getenv(variables[index]);
        if (command && *command)
            return command;
    }
    return "vi";
}

// $EDITOR is a shell command, as it is for git. The file's name is an argument, never shell text.
static bool run_editor(const char *path, Error *error) {
    OWNED Text script = {0}, file = {0};
    text_format(&script, "%s \"$1\"", editor_command());
    text_format(&file, "%s%s", strchr("-+", *path) ? "./" : "", path);
    (void)fflush(stdout);
    pid_t child = fork();
    if (!child) {
        execl("/bin/sh", "sh", "-c", script.bytes, "sh", file.bytes, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    if (child < 0)
        return fail(error, "cannot start the editor: %s", strerror(errno));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return !status ||
           fail(error, "the editor, %s, failed, so the file is not read again; $EDITOR names it",
                editor_command());
}

// Opens the same function again if the file still has it.
static bool reload(Session *session, const char *file, Error *error) {
    const char *given = session->workspace.options->file;
    file = given && !strcmp(file, given) ? given : file; // so that --format applies
    OWNED char *function =
        session->scene.trace ? memory_string(session->scene.trace->heading.function) : NULL;
    return session_open_file(session, file, function, error) ||
           (function && !error->line && !error->cancelled &&
            session_open_file(session, file, NULL, error));
}

static bool write_source(void *module, FILE *file, Error *error) {
    (void)error;
    (void)fputs(text_string(&((Module *)module)->text), file);
    return true;
}

// Leaves a file that is already there alone, so that `edit FILE` can be repeated after an error.
static bool copy_source(Module *module, const char *path, Error *error) {
    return !access(path, F_OK) || file_write_whole(path, NULL, write_source, module, error);
}

static bool edit(Session *session, const char *path, Error *error) {
    if (session->lend_screen)
        session->lend_screen(true);
    bool edited = run_editor(path, error);
    if (session->lend_screen)
        session->lend_screen(false);
    return edited && reload(session, path, error);
}

static bool run_edit(Session *session, const char *argument, Error *error) {
    Workspace *workspace = &session->workspace;
    if (!session_may_close(session, error))
        return false;
    bool has_file = !session->saving.reopened && !is_saved_trace(workspace->file, NULL) &&
                    strcmp(workspace->file, "-") != 0 &&
                    !string_starts_with(workspace->file, SAMPLE_PREFIX);
    if (has_file && *argument)
        return fail_usage(error, "`edit` alone edits %s; `open` another file first",
                          workspace->file);
    if (has_file)
        return edit(session, workspace->file, error);
    const char *kept_as = workspace->module->format->kept_as;
    if (!*argument)
        return fail_usage(error, "this has no file of its own; `edit mine.%s` edits a copy there",
                          kept_as ? kept_as : workspace->module->format->name);
    OWNED Text path = path_for(argument);
    return copy_source(workspace->module, path.bytes, error) && edit(session, path.bytes, error);
}

const Command edit_commands[] = {
    {"edit", "[FILE]",
     "edit the source in $EDITOR and read it again; a sample is first copied to FILE",
     .run = run_edit, .needs = SHOWS_FILE, .takes_file = true},
    {0},
};
