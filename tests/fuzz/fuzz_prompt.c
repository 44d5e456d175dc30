// The prompt. Each line is completed as if Tab were pressed, and then run. confine.c keeps the
// commands from programs and from the user's files.
#include "tests/fuzz/fuzz.h"
#include "tui/commands/commands.h"

#include <string.h>

enum { MOST_LINES = 16, USUAL_PATIENCE = 4000, MOST_STEPS_RUN = 50000 };

// Stands for Ctrl-C, which ends endless programs and queries, and now and then comes at once.
static bool lose_patience(void *reports_left, const char *activity, uint64_t done, uint64_t total) {
    (void)total;
    uint32_t *left = reports_left;
    *left -= *left > 0;
    return *left && (strcmp(activity, "running") != 0 || done < MOST_STEPS_RUN);
}

static void complete(Session *session, const char *line) {
    Error error;
    Strings words = {0};
    size_t length = strcspn(line, " ");
    const Command *command = command_named(line, length, &error);
    if (!command || !has_what_it_needs(&session->scene, command->needs))
        return;
    if (command->complete_rest)
        command->complete_rest(&session->scene, line + length, &words);
    if (command->complete)
        command->complete(&session->scene, &words);
    vector_each (const char *, word, &words)
        if (strchr(*word, '\n'))
            trial_fault("a completion of '%s' has two lines", line);
    vector_free(&words);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    uint32_t patience = 0;
    Progress progress = {lose_patience, &patience};
    Session session;
    session_begin(&session, &catalogue, &trial.options, &progress);
    session.scene.batch = !random_below(&trial.seed, 4);
    char *rest, *line = size ? strtok_r(trial.text.bytes, "\n", &rest) : NULL;
    for (int count = 0; line && count < MOST_LINES && !session.finished; count++) {
        Error error = {0};
        patience = random_below(&trial.seed, 16) ? USUAL_PATIENCE : random_below(&trial.seed, 40);
        trial_note("%s %s", session.scene.batch ? "-c" : ":", line);
        text_truncate(&session.prompt.message, 0);
        complete(&session, line);
        if (!command_run(&session, line, &error))
            session_complain(&session, &error);
        if (!session.scene.batch)
            trial_draw(&trial, &session);
        line = strtok_r(NULL, "\n", &rest);
    }
    session_end(&session);
    trial_end(&trial);
    return 0;
}
