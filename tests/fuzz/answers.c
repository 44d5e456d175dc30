// --check: a problem and its answer, which may be written claims, a worksheet or allocated code.
#include "engine/driver/answers/answer.h"
#include "engine/driver/formats.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_FUNCTIONS = 3, ONE_OPENED_IN = 12, COMMANDS_GIVEN = 6 };

// False if none could be judged.
static bool judge(const AllocatedAnswer *answer) {
    OWNED Text said = {0};
    for (uint32_t index = 0; index < MINIMUM(answer->problem->functions.count, MOST_FUNCTIONS);
         index++) {
        CheckedFunction checked;
        if (answer_check(answer, index, NULL, &checked, &(Error){0}))
            print_checked_function(&said, &checked, NULL);
        checked_function_free(&checked);
    }
    return said.length;
}

static void open_verdict(Trial *trial) {
    Session session;
    trial->options.file = trial->file;
    trial->options.answer = trial->second_file;
    trial_begin_session(trial, &session);
    if (session_open_answer(&session, &(Error){0}))
        explore(trial, &session, COMMANDS_GIVEN);
    session_end(&session);
}

void try_answer(Trial *trial) {
    Error error = {0};
    Module *problem =
        trial->second_file ? module_open(trial->file, &trial->options.input, NULL, &error) : NULL;
    AllocatedAnswer answer;
    if (problem && answer_open(&answer, problem, trial->second_file, NULL, &error)) {
        if (judge(&answer) && one_in(trial, ONE_OPENED_IN))
            open_verdict(trial);
        answer_free(&answer);
    }
    module_free(problem);
}

// A JIT's JSON is both a problem and its answer.
void try_jit(Trial *trial) {
    trial->second_file = trial->file;
    (one_in(trial, 2) ? try_answer : try_file)(trial);
}
