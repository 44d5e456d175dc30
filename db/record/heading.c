// The one row that says what was run, and how it ended.
#include "db/record/recorder.h"

#include "engine/target/teaching.h"

static void print_quoted(Text *text, const char *option, const char *value) {
    text_format(text, " %s '", option);
    for (; *value; value++)
        text_add_bytes(text, *value == '\'' ? "'\\''" : value, *value == '\'' ? 4 : 1);
    text_add_character(text, '\'');
}

// The options that shape the run, as a command line would give them.
static void print_options(Text *text, const PassOptions *options) {
    if (options->allocator)
        text_format(text, " -a %s", options->allocator);
    if (options->register_limit)
        text_format(text, " -k %u", options->register_limit);
    if (options->ssa)
        text_format(text, " --ssa %s", options->ssa);
    if (options->liveness)
        text_format(text, " --liveness %s", options->liveness);
    if (options->visit)
        text_format(text, " --visit %s", options->visit);
    if (options->late_phis)
        text_add(text, " --phi late");
    if (options->early_phis)
        text_add(text, " --phi early");
    if (options->passes && strchr(options->passes, ' '))
        print_quoted(text, "--passes", options->passes);
    else if (options->passes)
        text_format(text, " --passes %s", options->passes);
    if (options->stop_after)
        text_format(text, " --stop-after %s", options->stop_after);
    if (options->edits)
        text_format(text, " --edits %s", options->edits);
    if (options->no_check)
        text_add(text, " --no-check");
    for (uint32_t index = 0; index < options->override_count; index++)
        print_quoted(text, "--override", options->overrides[index]);
}

void record_heading(Recorder *recorder, const Recording *recording, const Text *notices,
                    const Error *failure) {
    OWNED Text options = {0}, message = {0};
    const Function *function = recorder->function;
    PassOptions used = pipeline_options(function, recording->options);
    if (function->signature)
        used.register_limit = teaching_register_count(function->target);
    print_options(&options, &used);
    if (failure)
        error_print(&message, failure);
    database_insert(recorder->database, TABLE_TRACE,
                    &(TraceRow){.function = function->name,
                                .file = function->file,
                                .target = function->target->name,
                                .options = options.length ? options.bytes + 1 : "",
                                .introduction = recording->introduction,
                                .notices = text_string(notices),
                                .failure = message.bytes,
                                .last_step = recorder->step,
                                .causes = true,
                                .observed = function->observed != NULL});
}
