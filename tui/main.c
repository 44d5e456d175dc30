#include "tui/batch.h"
#include "tui/draw/line.h"
#include "tui/terminal/interface.h"

#include <errno.h>
#include <string.h>

#define VERSION "0.1.0"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

static bool run(const Options *options, Error *error) {
    if (options->help)
        options_print_help(stdout);
    else if (options->version)
        puts("passwalk " VERSION);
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

static int report_failure(const Error *error) {
    Text text = {0};
    text_add(&text, error->file[0] ? "" : "passwalk: ");
    error_print(&text, error);
    batch_report("", text.bytes);
    text_free(&text);
    return error->usage ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

int main(int count, char **arguments) {
    line_adopt_locale();
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    Options options;
    Error error = {0};
    bool done = options_parse(&options, count, arguments, &error) && run(&options, &error);
    if (done && (fflush(stdout) || ferror(stdout)))
        done = fail(&error, "cannot write the output: %s", strerror(errno));
    options_free(&options);
    return done ? EXIT_SUCCESS : report_failure(&error);
}
