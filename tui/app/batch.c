#include "tui/app/batch.h"

#include "engine/driver/answers/answer.h"
#include "engine/driver/execute.h"
#include "engine/llvm/log/log.h"
#include "tui/app/console.h"
#include "tui/app/emit.h"
#include "tui/commands/commands.h"
#include "tui/export/export.h"
#include "tui/session/input.h"

#include <errno.h>

// A function that cannot be read hides none of the later ones.
static bool check_functions(const AllocatedAnswer *answer, const PassOptions *passes,
                            uint32_t first, uint32_t end, Verdict *worst, Error *error) {
    bool done = true;
    for (uint32_t index = first; index < end && !ferror(stdout); index++) {
        CheckedFunction checked;
        Error failure = {0};
        OWNED Text text = {0};
        if (answer_check(answer, index, NULL, &checked, &failure)) {
            Statistics own;
            bool has_own = checked.has_cost && own_cost(answer->problem, index, passes, &own);
            print_checked_function(&text, &checked, has_own ? &own : NULL);
            console_print(&text);
            *worst = worse_verdict(*worst, checked.judgement.verdict);
        } else {
            if (!done)
                console_report_error(error);
            done = false;
            *error = failure;
        }
        checked_function_free(&checked);
    }
    return done;
}

bool batch_check(const Options *options, Verdict *worst, Error *error) {
    Waiting waiting;
    Module *module = input_open(options->file, &options->input, begin_waiting(&waiting), error);
    AllocatedAnswer answer;
    if (!module || !answer_open(&answer, module, options->answer, &waiting.progress, error)) {
        module_free(module);
        return false;
    }
    const char *only = options->input.function;
    uint32_t first = 0;
    bool done = (!only || module_find_function(module, only, &first, error)) &&
                check_functions(&answer, &options->passes, first,
                                only ? first + 1 : module->functions.count, worst, error);
    console_report("passwalk: ", text_string(&answer.problem->notices));
    console_report("passwalk: ", text_string(&answer.code->notices));
    answer_free(&answer);
    module_free(module);
    return done;
}

static bool write_line(void *context, const Text *line, Error *error) {
    (void)context;
    console_print(line);
    return !ferror(stdout) || fail(error, "cannot write the output: %s", strerror(errno));
}

bool batch_interpret(const Options *options, Error *error) {
    Waiting waiting;
    Module *module = input_open(options->file, &options->input, begin_waiting(&waiting), error);
    if (!module)
        return false;
    Execution execution = {.start = options->input.function,
                           .arguments = options->arguments.items,
                           .argument_count = options->arguments.count,
                           .write = write_line};
    Text *notices = &module->notices;
    bool done = interpret_module(module, &options->passes, &execution, notices, error);
    if (done) {
        text_add(notices, "executed ");
        print_counts(notices, &execution.counts);
    }
    console_report("passwalk: ", text_string(notices));
    module_free(module);
    return done;
}

static void report_messages(Session *session) {
    console_report("passwalk: ", text_string(&session->prompt.message));
    text_truncate(&session->prompt.message, 0);
}

static bool export_output(Session *session, const char *path, Error *error) {
    ExportChoices choices = session->workspace.options->choices;
    // Like a compiler, `passwalk in.mir -o out.mir` writes the result and not the input.
    if (!choices.at && !session->workspace.options->commands.count &&
        exporter_for(path, error)->span == SPAN_END_OF_PASS)
        choices.at = "end";
    return require(&session->scene, SHOWS_TRACE, error) &&
           export_file(session, path, &choices, error);
}

bool batch_run(const Options *options, Error *error) {
    Session session;
    Waiting waiting;
    session_begin(&session, &catalogue, options, begin_waiting(&waiting));
    session.scene.batch = true;
    bool done = !options->file ||
                session_open_file(&session, options->file, options->input.function, error);
    report_messages(&session);
    vector_each (const char *, command, &options->commands) {
        done = done && (session.finished || command_run(&session, *command, error));
        report_messages(&session);
    }
    vector_each (const char *, path, &options->outputs) {
        done = done && export_output(&session, *path, error);
        report_messages(&session);
    }
    // The steps up to a failure were worth printing, but the run has still failed.
    if (done && session.scene.trace && *session.scene.trace->heading.failure) {
        console_report("", session.scene.trace->heading.failure);
        done = fail(error, "the passes failed at step %u", session.scene.trace->heading.last_step);
    }
    if (done && session.workspace.module && !options->input.function)
        done = log_succeeded(session.workspace.module, error);
    if (done && session.workspace.module)
        done =
            report_project(workspace_listing(&session.workspace), options->input.function, error);
    session_end(&session);
    return done;
}
