// Commands that read and write files.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"

static bool run_open(Session *session, const char *argument, Error *error) {
    Text path = path_for(argument);
    bool done = session_open_file(session, path.bytes, NULL, error);
    text_free(&path);
    return done;
}

const Command open_command = {
    .name = "open",
    .arguments = "FILE",
    .summary = "open a file, or sample:NAME",
    .needs = SHOWS_ITSELF,
    .run = run_open,
    .takes_file = true,
};

static bool run_function(Session *session, const char *argument, Error *error) {
    uint32_t index;
    return module_find_function(session->workspace.module, argument, &index, error) &&
           session_open_function(session, index, error);
}

static void complete_function(const Scene *scene, Strings *words) {
    vector_each (ModuleFunction, function, &scene->workspace->module->functions) {
        const char *readable = symbols_readable(&scene->workspace->module->symbols, function->name);
        vector_push(words, function->name);
        if (readable != function->name)
            vector_push(words, readable);
    }
}

const Command function_command = {
    .name = "function",
    .arguments = "NAME",
    .summary = "open another function of the file",
    .needs = SHOWS_FILE,
    .run = run_function,
    .complete = complete_function,
};
