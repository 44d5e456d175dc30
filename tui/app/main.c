#include "engine/base/exhaustion.h"
#include "tui/app/batch.h"
#include "tui/app/command_line.h"
#include "tui/app/console.h"
#include "tui/app/emit.h"
#include "tui/app/grading.h"
#include "tui/app/usage.h"
#include "tui/app/version.h"
#include "tui/draw/line.h"
#include "tui/terminal/interface.h"
#include "tui/terminal/terminal.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, EXIT_WRONG = 1, EXIT_UNDECIDED = 3 };

void memory_exhausted(void) {
    terminal_abandon();
    console_report("passwalk: ", "out of memory");
    _Exit(EXIT_BAD_INPUT);
}

static bool print_problem(const Options *options, Error *error) {
    OWNED Text text = {0};
    bool made = generate_problem(&text, options->problem, error);
    (void)fputs(text_string(&text), stdout);
    return made;
}

static bool run(const Options *options, Verdict *verdict, Error *error) {
    if (options->help)
        usage_print(stdout);
    else if (options->version)
        puts("passwalk " PASSWALK_VERSION);
    else if (options->problem.kind)
        return print_problem(options, error);
    else if (options->answer && is_folder(options->answer))
        return grade_folder(options, verdict, error);
    else if (options->answer && !options->opens_fault && !options->commands.count &&
             !options->outputs.count)
        return batch_check(options, verdict, error);
    else if (options->run)
        return batch_interpret(options, error);
    else if (options->emitter)
        return batch_emit(options, error);
    else if (options->commands.count || options->outputs.count)
        return batch_run(options, error);
    else
        return interface_run(options, error);
    return true;
}

static void do_nothing(int number) {
    (void)number;
}

int main(int count, char **arguments) {
    line_adopt_locale();
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    // Past a limit on file sizes a write should fail, as on a full disk, and not end the program.
    // Unlike SIG_IGN, a handler is not passed on to children.
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    // If whoever started us ignores this, no compiler's exit status would reach us.
    (void)signal(SIGCHLD, SIG_DFL);
    Options options;
    Error error = {0};
    Verdict verdict = VERDICT_PROVED;
    bool done =
        command_line_read(&options, count, arguments, &error) && run(&options, &verdict, &error);
    if (done && (fflush(stdout) || ferror(stdout)))
        done = fail(&error, "cannot write the output: %s", strerror(errno));
    options_free(&options);
    if (!done) {
        console_report_error(&error);
        return error.usage ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
    }
    return verdict == VERDICT_WRONG       ? EXIT_WRONG
           : verdict == VERDICT_UNDECIDED ? EXIT_UNDECIDED
                                          : EXIT_SUCCESS;
}
