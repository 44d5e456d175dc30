// Commands that read and write files.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/runs/functions.h"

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

static void complete_sort(const Scene *scene, Strings *words) {
    (void)scene;
    for (uint32_t order = 0; order < FUNCTION_ORDERS; order++)
        vector_push(words, function_order_name(order));
}

static bool order_named(const char *name, uint32_t *order, Error *error) {
    OWNED Text names = {0};
    for (*order = 0; *order < FUNCTION_ORDERS; ++*order) {
        if (!strcmp(function_order_name(*order), name))
            return true;
        text_add_listed(&names, function_order_name(*order));
    }
    return fail_usage(error, "sort takes one of %s, not '%s'", names.bytes, name);
}

// With no figures yet, the order that is set has not been seen, so it is the next.
static bool run_sort(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    const Workspace *workspace = &session->workspace;
    Module *module = workspace_listing(workspace);
    bool seen = module_is_measured(module) || scene->function_order >= FIGURE_INSTRUCTIONS;
    uint32_t order = (scene->function_order + seen) % FUNCTION_ORDERS;
    if ((*argument && !order_named(argument, &order, error)) ||
        ((order < FIGURE_INSTRUCTIONS || scene->batch) &&
         !module_measure(module, &workspace->options->passes, workspace->progress, error)))
        return false;
    scene->function_order = order;
    view_ask(scene, &functions_view, (Inquiry){0});
    return present(session, &functions_view);
}

const Command files_commands[] = {
    {"open", "FILE", "open a file, or sample:NAME", .run = run_open, .needs = SHOWS_ITSELF,
     .takes_file = true},
    {"function", "NAME", "open another function of the file or the project", .run = run_function,
     .complete = complete_function, .needs = SHOWS_FILE},
    {"sort", "[COLUMN]", "sort the list of functions by a column, or by the next one",
     .run = run_sort, .complete = complete_sort, .needs = SHOWS_FILE},
    {0},
};
