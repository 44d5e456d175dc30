#include "tui/terminal/terminal.h"

#include "tui/terminal/palette.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

enum {
    ESCAPE = 27,
    ESCAPE_DELAY = 25,    // milliseconds within which the rest of a key's sequence arrives
    PASTE_PATIENCE = 500, // and the rest of a paste
    KEY_PASTE_START = KEY_MAX + 1000,
    KEY_PASTE_END,
};

static struct {
    SCREEN *screen;
    FILE *keyboard;
    Text bytes;
    bool lost;
} terminal;

static volatile sig_atomic_t interrupted, suspended, fatal_signal;

static void note_signal(int number) {
    if (number == SIGINT)
        interrupted = true;
    else if (number == SIGTSTP)
        suspended = true;
    else
        fatal_signal = number;
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigaction(number, &action, NULL);
}

static void send(const char *sequence) {
    (void)fputs(sequence, stdout);
    (void)fflush(stdout);
}

static void leave_screen(void) {
    send(PASTE_OFF);
    endwin();
}

// Not safe in a handler, but there is nothing left to lose.
static void restore_and_die(int number) {
    handle(number, SIG_DFL);
    leave_screen();
    (void)raise(number);
}

// What terminals send whether or not their descriptions say so.
static void define_common_keys(void) {
    static const struct {
        const char *sequence;
        int code;
    } keys[] = {
        {"\033[200~", KEY_PASTE_START}, {"\033[201~", KEY_PASTE_END}, {"\033[A", KEY_UP},
        {"\033[B", KEY_DOWN},           {"\033[C", KEY_RIGHT},        {"\033[D", KEY_LEFT},
        {"\033[H", KEY_HOME},           {"\033[F", KEY_END},          {"\033[1~", KEY_HOME},
        {"\033[4~", KEY_END},           {"\033[1;2C", KEY_SRIGHT},    {"\033[1;2D", KEY_SLEFT},
        {"\033[Z", KEY_BTAB},
    };
    for (uint32_t index = 0; index < COUNT_OF(keys); index++)
        if (keys[index].code > KEY_MAX || !key_defined(keys[index].sequence))
            define_key(keys[index].sequence, keys[index].code);
}

bool terminal_open(Error *error) {
    terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal.keyboard || !isatty(STDOUT_FILENO))
        return fail_usage(error,
                          "the interface needs a terminal; without one, use -c, -o or --emit");
    // Before ncurses starts, so that it leaves these signals alone.
    const int noted[] = {SIGINT, SIGTSTP, SIGTERM, SIGHUP, SIGQUIT};
    for (uint32_t index = 0; index < COUNT_OF(noted); index++)
        handle(noted[index], note_signal);
    // A size in the environment would keep ncurses from following the window.
    unsetenv("LINES");
    unsetenv("COLUMNS");
    terminal.screen = newterm(NULL, stdout, terminal.keyboard);
    if (!terminal.screen || !tigetstr("cup")) {
        if (terminal.screen)
            endwin();
        return fail_usage(error, "cannot draw on a terminal of type '%s'; set TERM, or use -c",
                          getenv("TERM") ? getenv("TERM") : "");
    }
    handle(SIGSEGV, restore_and_die);
    handle(SIGABRT, restore_and_die);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY);
    define_common_keys();
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    palette_begin();
    send(PASTE_ON);
    return true;
}

void terminal_close(void) {
    leave_screen();
    delscreen(terminal.screen);
    if (terminal.keyboard != stdin)
        (void)fclose(terminal.keyboard);
    text_free(&terminal.bytes);
    handle(SIGSEGV, SIG_DFL);
    handle(SIGABRT, SIG_DFL);
    if (fatal_signal) {
        handle(fatal_signal, SIG_DFL);
        (void)raise(fatal_signal);
    }
}

void terminal_size(int *width, int *height) {
    getmaxyx(stdscr, *height, *width);
}

void terminal_show(const Grid *grid, int cursor) {
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const Cell *cell = grid_cell(grid, x, y);
            if (!cell->character)
                continue;
            attr_t attributes;
            short pair;
            cchar_t shown;
            palette_look(cell->style, &attributes, &pair);
            setcchar(&shown, (wchar_t[]){cell->character, 0}, attributes, pair, NULL);
            mvadd_wch(y, x, &shown);
        }
    }
    move(grid->height - 1, MAXIMUM(cursor, 0));
    curs_set(cursor >= 0);
    refresh();
}

void terminal_lend(void) {
    leave_screen();
    handle(SIGTSTP, SIG_DFL);
}

void terminal_reclaim(void) {
    interrupted = false; // that was meant for the other program
    handle(SIGTSTP, note_signal);
    refresh();
    send(PASTE_ON);
}

static void suspend(void) {
    suspended = false;
    terminal_lend();
    (void)raise(SIGTSTP);
    terminal_reclaim();
}

bool terminal_interrupted(void) {
    if (suspended)
        suspend();
    bool stop = interrupted || fatal_signal;
    interrupted = false;
    return stop;
}

// False if the time ran out. A signal ends the wait, even one that comes just before it.
static bool wait_for_input(int patience) {
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    int descriptor = fileno(terminal.keyboard), ready = -1, waiting = 0;
    fd_set descriptors;
    FD_ZERO(&descriptors);
    FD_SET(descriptor, &descriptors);
    struct timespec limit = {patience / 1000, patience % 1000 * 1000000L};
    struct winsize size;
    bool resized = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col &&
                   is_term_resized(size.ws_row, size.ws_col);
    if (resized)
        resizeterm(size.ws_row, size.ws_col);
    else if (!interrupted && !suspended && !fatal_signal)
        ready =
            pselect(descriptor + 1, &descriptors, NULL, NULL, patience < 0 ? NULL : &limit, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    terminal.lost |= ready > 0 && ioctl(descriptor, FIONREAD, &waiting) && errno == EIO;
    return ready != 0;
}

static Event read_paste(void) {
    for (int code; (code = getch()) != KEY_PASTE_END && !terminal.lost && !interrupted &&
                   !fatal_signal && !suspended;) {
        if (code == ERR && !wait_for_input(PASTE_PATIENCE))
            break;
        if (code > 0 && code < KEY_MIN)
            text_add_character(&terminal.bytes, (char)(code < ' ' || code == 0x7F ? ' ' : code));
    }
    return (Event){.kind = EVENT_PASTE, .bytes = text_string(&terminal.bytes)};
}

static Event read_mouse(void) {
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (Event){.kind = EVENT_REDRAW};
    if (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (Event){.kind = EVENT_KEY,
                       .name = mouse.bstate & BUTTON4_PRESSED ? "wheel-up" : "wheel-down",
                       .bytes = ""};
    return (Event){.kind = mouse.bstate & BUTTON1_PRESSED ? EVENT_CLICK : EVENT_REDRAW,
                   .x = mouse.x,
                   .y = mouse.y};
}

static const char *name_of_key(int code) {
    static const struct {
        int code;
        const char *name;
    } names[] = {
        {KEY_UP, "up"},
        {KEY_DOWN, "down"},
        {KEY_LEFT, "left"},
        {KEY_RIGHT, "right"},
        {KEY_SLEFT, "shift-left"},
        {KEY_SRIGHT, "shift-right"},
        {KEY_HOME, "home"},
        {KEY_END, "end"},
        {KEY_PPAGE, "page-up"},
        {KEY_NPAGE, "page-down"},
        {KEY_BTAB, "shift-tab"},
        {KEY_BACKSPACE, "backspace"},
        {0x7F, "backspace"},
        {KEY_ENTER, "enter"},
        {'\r', "enter"},
        {'\n', "enter"},
        {'\t', "tab"},
        {' ', "space"},
        {ESCAPE, "escape"},
        {KEY_F(1), "f1"},
    };
    for (uint32_t index = 0; index < COUNT_OF(names); index++)
        if (names[index].code == code)
            return names[index].name;
    return code < 0x7F ? keyname(code) : "";
}

// An escape with more right behind it is a key held with Alt, or one that has no name here.
static bool read_escape_sequence(void) {
    int code = getch();
    if (code == ERR || code == ESCAPE || code >= KEY_MIN) {
        if (code != ERR)
            ungetch(code);
        return false;
    }
    text_add_character(&terminal.bytes, (char)code);
    for (bool open = code == '['; open && (code = getch()) != ERR; open = code < '@')
        text_add_character(&terminal.bytes, (char)code);
    return true;
}

static Event read_key(int code) {
    char *sequence = code >= KEY_MIN ? keybound(code, 0) : NULL;
    if (sequence)
        text_add(&terminal.bytes, sequence);
    else if (code < KEY_MIN)
        text_add_character(&terminal.bytes, (char)code);
    free(sequence);
    const char *name = code == ESCAPE && read_escape_sequence() ? "" : name_of_key(code);
    return (Event){.kind = EVENT_KEY, .name = name, .bytes = text_string(&terminal.bytes)};
}

Event terminal_event(int patience) {
    text_truncate(&terminal.bytes, 0);
    int code = ERR;
    while (!interrupted && !suspended && !fatal_signal && !terminal.lost && (code = getch()) == ERR)
        if (!wait_for_input(patience))
            return (Event){.kind = EVENT_NONE};
    if (fatal_signal || terminal.lost)
        return (Event){.kind = EVENT_END};
    if (code == ERR)
        return (Event){.kind = terminal_interrupted() ? EVENT_INTERRUPT : EVENT_REDRAW};
    if (code == '\f')
        clearok(curscr, true);
    if (code == '\f' || code == KEY_RESIZE)
        return (Event){.kind = EVENT_REDRAW};
    return code == KEY_PASTE_START ? read_paste()
           : code == KEY_MOUSE     ? read_mouse()
                                   : read_key(code);
}

int64_t milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
