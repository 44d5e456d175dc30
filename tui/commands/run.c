// Runs textbook code as it stands at the end of the current pass.
#include "engine/driver/execute.h"
#include "tui/commands/commands.h"
#include "tui/views/runs/output.h"

static bool keep_line(void *context, const Text *line, Error *error) {
    (void)error;
    output_add_line(context, line);
    return true;
}

static bool run_program(Session *session, Execution *execution, Error *error) {
    Scene *scene = &session->scene;
    Output *output = execution->context = output_begin(scene);
    OWNED Text list = {0};
    PassOptions options = scene_options_so_far(scene, &list);
    bool done = interpret_module(scene_run_module(scene), &options, execution, NULL, error);
    if (!done && !execution->counts.instructions)
        return false;

    uint32_t step = scene->snapshot->step;
    text_format(&output->heading, "Ran the code %s%s.", step ? "after " : "as it was read",
                step ? trace_pass_of(scene->trace, step)->name : "");
    print_counts(&output->counts, &execution->counts);
    if (!done && error->cancelled)
        text_add(&output->failure, "It was interrupted.");
    else if (!done && !scene->batch)
        text_format(&output->failure, "It stopped on line %u, %s.", error->line, error->message);
    present(session, &output_view);
    return done || !scene->batch;
}

static bool run_run(Session *session, const char *argument, Error *error) {
    if (!scene_run_module(&session->scene))
        return fail_usage(error, "a saved trace has no program to run; open its source");
    OWNED Strings arguments = split_words(argument, " \t,");
    Execution execution = {.arguments = arguments.items,
                           .argument_count = arguments.count,
                           .write = keep_line,
                           .progress = session->workspace.progress};
    return run_program(session, &execution, error);
}

const Command run_commands[] = {
    {"run", "[ARG ...]",
     "run .tac or Bril as it stands at the end of this pass, and count what it executes",
     .run = run_run},
    {0},
};
