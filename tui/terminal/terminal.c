#include "tui/terminal/terminal.h"

#include "tui/terminal/key_names.h"
#include "tui/terminal/palette.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

enum {
    ESCAPE_DELAY = 25,    // milliseconds within which the rest of a key's sequence arrives
    PASTE_PATIENCE = 500, // and the rest of a paste
    MOST_EMPTY_READS = 100,
    KEY_PASTE_START = KEY_MAX + 1000,
    KEY_PASTE_END,
};

static struct {
    SCREEN *screen;
    FILE *keyboard;
    Text bytes, name; // of the last event
    int empty_reads;  // in a row, though input was said to be waiting
    bool lost;
} terminal;

static const int noted_signals[] = {SIGINT, SIGTSTP, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH};
static const int crash_signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL};

static volatile sig_atomic_t interrupted, suspended, fatal_signal;

static void note_signal(int number) {
    if (number == SIGINT)
        interrupted = true;
    else if (number == SIGTSTP)
        suspended = true;
    else if (number != SIGWINCH) // that only ends the wait for input
        fatal_signal = number;
}

static void handle(int number, void (*handler)(int)) {
    // A new window size must not break off the reading of a pipe.
    struct sigaction action = {.sa_handler = handler,
                               .sa_flags = number == SIGWINCH ? SA_RESTART : 0};
    sigaction(number, &action, NULL);
}

static void handle_each(const int *numbers, size_t count, void (*handler)(int)) {
    while (count--)
        handle(numbers[count], handler);
}

static void write_sequence(const char *sequence) {
    (void)fputs(sequence, stdout);
    (void)fflush(stdout);
}

static void leave_screen(void) {
    if (isendwin())
        return;
    write_sequence(PASTE_OFF);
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
        {"\033[Z", KEY_BTAB},           {"\033OM", KEY_ENTER},
    };
    for (uint32_t index = 0; index < COUNT_OF(keys); index++)
        if (keys[index].code > KEY_MAX || !key_defined(keys[index].sequence))
            define_key(keys[index].sequence, keys[index].code);
}

static bool fail_for_type(bool known, Error *error) {
    const char *type = getenv("TERM"), *advice = "set TERM=xterm-256color, or use -c";
    if (!type || !*type)
        return fail_usage(error, "TERM is not set; %s", advice);
    return fail_usage(error, "%s terminal type '%s'; %s", known ? "cannot draw on" : "unknown",
                      type, advice);
}

bool terminal_open(const Settings *settings, Error *error) {
    terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal.keyboard || !isatty(STDOUT_FILENO))
        return fail_usage(error,
                          "the interface needs a terminal; without one, use -c, -o or --emit");
    // Before ncurses starts, so that it leaves these signals alone.
    handle_each(noted_signals, COUNT_OF(noted_signals), note_signal);
    // A size in the environment would keep ncurses from following the window.
    unsetenv("LINES");
    unsetenv("COLUMNS");
    terminal.screen = newterm(NULL, stdout, terminal.keyboard);
    if (!terminal.screen || !tigetstr("cup")) {
        if (terminal.screen)
            endwin();
        return fail_for_type(terminal.screen, error);
    }
    handle_each(crash_signals, COUNT_OF(crash_signals), restore_and_die);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY);
    define_common_keys();
    if (!settings->no_mouse)
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    palette_begin(settings->background);
    write_sequence(PASTE_ON);
    return true;
}

void terminal_close(void) {
    leave_screen();
    delscreen(terminal.screen);
    terminal.screen = NULL;
    if (terminal.keyboard != stdin)
        (void)fclose(terminal.keyboard);
    text_free(&terminal.bytes);
    text_free(&terminal.name);
    handle_each(crash_signals, COUNT_OF(crash_signals), SIG_DFL);
    handle_each(noted_signals, COUNT_OF(noted_signals), SIG_DFL);
    if (fatal_signal)
        (void)raise(fatal_signal);
}

void terminal_abandon(void) {
    if (terminal.screen)
        leave_screen();
}

void terminal_size(int *width, int *height) {
    getmaxyx(stdscr, *height, *width);
}

void terminal_show(const Grid *grid, int cursor) {
    // Only a session's leader is sure to get SIGHUP, and ncurses reports no failed write.
    terminal.lost |= !isatty(STDOUT_FILENO);
    if (terminal.lost || fatal_signal)
        return;
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const GridCell *cell = grid_cell(grid, x, y);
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

void terminal_lend(bool lent) {
    if (lent)
        leave_screen();
    else
        interrupted = false; // that was meant for the other program
    handle(SIGTSTP, lent ? SIG_DFL : note_signal);
    // `kill` wakes a stopped job in the background, where taking the terminal would stop it again.
    if (lent || fatal_signal)
        return;
    refresh();
    write_sequence(PASTE_ON);
}

static void suspend(void) {
    suspended = false;
    terminal_lend(true);
    (void)raise(SIGTSTP);
    terminal_lend(false);
}

bool terminal_interrupted(void) {
    if (suspended)
        suspend();
    bool stop = interrupted || fatal_signal || terminal.lost;
    interrupted = false;
    return stop;
}

// False if the time ran out. A signal ends the wait, even one that comes just before it.
static bool wait_for_input(int patience) {
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    int descriptor = fileno(terminal.keyboard), ready = -1;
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
    terminal.empty_reads += ready > 0;
    return ready != 0;
}

// ncurses gives ERR alike for no key yet, the end of input and a failed read.
static int next_code(void) {
    int code = getch();
    if (code != ERR)
        terminal.empty_reads = 0;
    terminal.lost |= terminal.empty_reads > MOST_EMPTY_READS;
    return code == KEY_ENTER ? '\r' : code; // readline does not know the keypad's
}

static TerminalEvent read_paste(void) {
    for (int code; (code = next_code()) != KEY_PASTE_END && !terminal.lost && !interrupted &&
                   !fatal_signal && !suspended;) {
        if (code == ERR && !wait_for_input(PASTE_PATIENCE))
            break;
        if (code > 0 && code < KEY_MIN)
            text_add_character(&terminal.bytes, (char)(code < ' ' || code == 0x7F ? ' ' : code));
    }
    return (TerminalEvent){.kind = EVENT_PASTE, .bytes = text_string(&terminal.bytes)};
}

static TerminalEvent read_mouse(void) {
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (TerminalEvent){.kind = EVENT_REDRAW};
    if (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (TerminalEvent){.kind = EVENT_KEY,
                               .name = mouse.bstate & BUTTON4_PRESSED ? "wheel-up" : "wheel-down",
                               .bytes = ""};
    return (TerminalEvent){.kind = mouse.bstate & BUTTON1_PRESSED ? EVENT_CLICK : EVENT_REDRAW,
                           .x = mouse.x,
                           .y = mouse.y};
}

// A byte that came right behind an escape, or else ERR.
static int next_of_sequence(void) {
    int code = getch();
    if (code == ESCAPE || code >= KEY_MIN) {
        ungetch(code);
        return ERR;
    }
    if (code != ERR)
        text_add_character(&terminal.bytes, (char)code);
    return code;
}

// An escape with more right behind it is a key held with Alt, or one that has no name here.
static void read_after_escape(void) {
    int code = next_of_sequence();
    if (code != '[' && code != 'O') {
        key_add_name(&terminal.name, code == ERR ? ESCAPE : code, code != ERR);
        return;
    }
    do
        code = next_of_sequence();
    while (code != ERR && code < '@');
}

static TerminalEvent read_key(int code) {
    OWNED char *sequence = code >= KEY_MIN ? keybound(code, 0) : NULL;
    if (sequence)
        text_add(&terminal.bytes, sequence);
    else if (code < KEY_MIN)
        text_add_character(&terminal.bytes, (char)code);
    if (code == ESCAPE)
        read_after_escape();
    else
        key_add_name(&terminal.name, code, false);
    return (TerminalEvent){.kind = EVENT_KEY,
                           .name = text_string(&terminal.name),
                           .bytes = text_string(&terminal.bytes)};
}

TerminalEvent terminal_event(int patience) {
    text_truncate(&terminal.bytes, 0);
    text_truncate(&terminal.name, 0);
    int code = ERR;
    while (!interrupted && !suspended && !fatal_signal && !terminal.lost &&
           (code = next_code()) == ERR)
        if (!wait_for_input(patience))
            return (TerminalEvent){.kind = EVENT_NONE};
    if (fatal_signal || terminal.lost)
        return (TerminalEvent){.kind = EVENT_END};
    if (code == ERR)
        return (TerminalEvent){.kind = terminal_interrupted() ? EVENT_INTERRUPT : EVENT_REDRAW};
    if (code == '\f')
        clearok(curscr, true);
    if (code == '\f' || code == KEY_RESIZE)
        return (TerminalEvent){.kind = EVENT_REDRAW};
    return code == KEY_PASTE_START ? read_paste()
           : code == KEY_MOUSE     ? read_mouse()
                                   : read_key(code);
}
