#include "tui/app/console.h"

#include "engine/base/process.h"
#include "engine/base/utf8.h"

#include <stdio.h>
#include <unistd.h>

// Users' text must not be able to command a terminal.
static void write_harmless(FILE *file, const char *text, size_t length) {
    for (const char *at = text; at < text + length;) {
        uint32_t code, size = utf8_decode(at, &code);
        bool control =
            (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
        if (size && !control)
            (void)fwrite(at, 1, size, file);
        else
            (void)putc('?', file);
        at += MAXIMUM(size, 1);
    }
}

void console_report(const char *prefix, const char *lines) {
    (void)fflush(stdout);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        (void)fputs(prefix, stderr);
        write_harmless(stderr, lines, length);
        (void)putc('\n', stderr);
        lines += length + (lines[length] == '\n');
    }
}

void console_report_error(const Error *error) {
    OWNED Text text = {0};
    text_add(&text, error->file[0] ? "" : "passwalk: ");
    error_print(&text, error);
    console_report("", text.bytes);
}

void console_print(const Text *text) {
    static int to_terminal = -1; // asked once, since a program under --run may print without end
    if (to_terminal < 0)
        to_terminal = isatty(STDOUT_FILENO);
    if (to_terminal)
        write_harmless(stdout, text_string(text), text->length);
    else
        (void)fwrite(text_string(text), 1, text->length, stdout);
}

static bool report_waiting(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    Waiting *waiting = context;
    bool is_compiler = string_starts_with(activity, "running ") ||
                       string_starts_with(activity, "compiling ") ||
                       string_starts_with(activity, "looking for ");
    if (is_compiler && seconds_now() - waiting->started >= waiting->patience) {
        OWNED Text line = {0};
        text_format(&line, "%s; Ctrl-C cancels", activity);
        console_report("passwalk: ", line.bytes);
        waiting->patience = 1.5 * (seconds_now() - waiting->started) + 1;
    }
    return true;
}

const Progress *begin_waiting(Waiting *waiting) {
    enum { SECONDS_FOR_A_PERSON = 3, SECONDS_FOR_A_LOG = 60 };
    *waiting = (Waiting){{report_waiting, waiting},
                         seconds_now(),
                         isatty(STDERR_FILENO) ? SECONDS_FOR_A_PERSON : SECONDS_FOR_A_LOG};
    return &waiting->progress;
}
