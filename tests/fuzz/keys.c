// The whole interface, with readline and the settings, on a terminal that shows nothing.
// The linker sends the calls here: see --wrap in fuzz.mk.
//
// The first file is a series of words. Each is a key's name, an event such as "click:3,5", or else
// bytes to type. Others may be passwalk/settings and passwalk/history.
#include "engine/base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tui/terminal/interface.h"
#include "tui/terminal/terminal.h"

#define _FUNCTION_DEF // NOLINT: leaves out an old type of readline's that is also named Function
#include <readline/readline.h>

enum { WIDEST = 200, TALLEST = 60 };

static struct {
    Strings words;
    uint32_t next_word;
    int width, height;
} script;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(terminal_open) __wrap_terminal_open;
__typeof__(terminal_close) __wrap_terminal_close;
__typeof__(terminal_lend) __wrap_terminal_lend;
__typeof__(terminal_size) __wrap_terminal_size;
__typeof__(terminal_show) __wrap_terminal_show;
__typeof__(terminal_event) __wrap_terminal_event, __real_terminal_event;
__typeof__(terminal_interrupted) __wrap_terminal_interrupted;

bool __wrap_terminal_open(const Settings *settings, Error *error) {
    (void)settings, (void)error;
    return true;
}

void __wrap_terminal_close(void) {
}

void __wrap_terminal_lend(bool lent) {
    (void)lent;
}

void __wrap_terminal_size(int *width, int *height) {
    *width = script.width;
    *height = script.height;
}

void __wrap_terminal_show(const Grid *grid, int cursor) {
    if (cursor >= grid->width)
        trial_fault("the cursor is off the screen, at %d", cursor);
}

bool __wrap_terminal_interrupted(void) {
    return !progress_continue(&trial_under_way()->progress, "", 0, 0);
}

// Whether the word is the name and then "X,Y".
static bool has_pair(const char *word, const char *name, int *x, int *y) {
    if (!string_starts_with(word, name))
        return false;
    char *end;
    *x = (int)(strtoul(word + strlen(name), &end, 10) % WIDEST);
    *y = (int)(strtoul(end + (*end == ','), NULL, 10) % TALLEST);
    return true;
}

static void type_word(const char *word) {
    static const char *const keys[][2] = {
        {"up", "\033[A"},
        {"down", "\033[B"},
        {"right", "\033[C"},
        {"left", "\033[D"},
        {"home", "\033[H"},
        {"end", "\033[F"},
        {"page-up", "\033[5~"},
        {"page-down", "\033[6~"},
        {"delete", "\033[3~"},
        {"shift-tab", "\033[Z"},
        {"wheel-down", "\033[<65;9;5M"},
        {"backspace", "\177"},
        {"enter", "\r"},
        {"escape", "\033"},
        {"tab", "\t"},
        {"space", " "},
    };
    for (size_t index = 0; index < COUNT_OF(keys); index++)
        word = strcmp(word, keys[index][0]) ? word : keys[index][1];
    OWNED Text bytes = {0};
    int x, y;
    if (has_pair(word, "click:", &x, &y))
        text_format(&bytes, "\033[<0;%d;%dM\033[<0;%d;%dm", x + 1, y + 1, x + 1, y + 1);
    else if (string_starts_with(word, "paste:"))
        text_format(&bytes, "\033[200~%s\033[201~", word + strlen("paste:"));
    else if (string_starts_with(word, "alt-"))
        text_format(&bytes, "\033%s", word + strlen("alt-"));
    else if (*word == '^' && word[1])
        text_add_character(&bytes, (char)(word[1] & 31));
    else
        text_add(&bytes, word);
    keyboard_type(&bytes);
}

TerminalEvent __wrap_terminal_event(int patience) {
    trial_renew_patience(trial_under_way());
    TerminalEvent event;
    while ((event = __real_terminal_event(0)).kind == EVENT_NONE) {
        if (script.next_word == script.words.count)
            return (TerminalEvent){.kind = EVENT_END};
        const char *word = script.words.items[script.next_word++];
        trial_note("%s", word);
        int x, y;
        if (has_pair(word, "size:", &x, &y)) {
            script.width = x + 1;
            script.height = y + 1;
            return (TerminalEvent){.kind = EVENT_REDRAW};
        }
        if (!strcmp(word, "wait"))
            return (TerminalEvent){.kind = patience == FOR_EVER ? EVENT_REDRAW : EVENT_NONE};
        if (!strcmp(word, "^C"))
            return (TerminalEvent){.kind = EVENT_INTERRUPT};
        type_word(word);
    }
    if (event.kind == EVENT_END)
        trial_fault("the terminal was taken for lost");
    trial_note("  event %d %s at %d,%d", event.kind, event.name ? event.name : "", event.x,
               event.y);
    return event;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void try_keys(Trial *trial) {
    OWNED Text text = {0};
    Error error = {0};
    if (!file_read(trial->file, &text, &error))
        return;
    script.words = split_words(text_string(&text), " \n");
    script.next_word = 0;
    script.width = 50;
    script.height = 12;
    const char *mode = one_in(trial, 4) ? "vi" : "emacs";
    trial_note("editing-mode %s", mode);
    rl_variable_bind("editing-mode", mode);
    trial->shares_traces = true;
    trial->options.file = one_in(trial, 4) ? "sample:gcd" : "sample:swap";
    keyboard_clear();
    interface_run(&trial->options, &error);
    vector_free(&script.words);
}
