// Commands that read and write files.
#include "tui/commands/arguments.h"

static bool run_open(Session *session, const char *argument, Error *error) {
    OWNED Text path = path_for(argument);
    return session_open_file(session, path.bytes, NULL, error);
}

static bool run_function(Session *session, const char *argument, Error *error) {
    return session_open_named(session, argument, error);
}

static void complete_function(const Scene *scene, Strings *words) {
    vector_each (ModuleFunction, function, &workspace_listing(scene->workspace)->functions) {
        const char *readable =
            symbols_readable(&workspace_listing(scene->workspace)->symbols, function->name);
        vector_push(words, function->name);
        if (readable != function->name)
            vector_push(words, readable);
    }
}

const Command files_commands[] = {
    {"open", "FILE", "open a file, or sample:NAME", .run = run_open, .needs = SHOWS_ITSELF,
     .takes_file = true},
    {"function", "NAME", "open another function of the file or the project", .run = run_function,
     .complete = complete_function, .needs = SHOWS_FILE},
    {0},
};
