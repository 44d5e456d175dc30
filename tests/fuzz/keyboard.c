// A pseudo-terminal to type on, so that the keys' bytes are decoded by ncurses and terminal.c.
#include "tests/fuzz/fuzz.h"
#include "tui/terminal/terminal.h"

#include <curses.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

enum { STANDARD_SIGNALS = 32 };

static int typist; // the pseudo-terminal's other end

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(terminal_open) __real_terminal_open;
__typeof__(pselect) __wrap_pselect, __real_pselect;

// All that will be typed is there already.
int __wrap_pselect(int count, fd_set *read, fd_set *write, fd_set *failed,
                   const struct timespec *limit, const sigset_t *blocked) {
    (void)limit;
    return __real_pselect(count, read, write, failed, &(struct timespec){0}, blocked);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// Without blocking, since ncurses would wait for the rest of a mouse's report.
static void connect_terminal(void) {
    int flags = O_RDWR | O_NOCTTY | O_NONBLOCK, terminal;
    if ((typist = posix_openpt(flags)) < 0 || grantpt(typist) || unlockpt(typist) ||
        (terminal = open(ptsname(typist), flags)) < 0 || dup2(terminal, STDIN_FILENO) < 0 ||
        dup2(terminal, STDOUT_FILENO) < 0)
        trial_fault("cannot open a pseudo-terminal");
}

// The signals stay with libFuzzer and the sanitizers, and no key stops the flow.
static void open_terminal(void) {
    struct sigaction actions[STANDARD_SIGNALS] = {0};
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &actions[number]);
    setenv("TERM", "xterm-256color", true);
    Error error = {0};
    if (!__real_terminal_open(&(Settings){0}, &error))
        trial_fault("cannot start ncurses");
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, &actions[number], NULL);
    set_escdelay(0);
    struct termios modes;
    tcgetattr(STDIN_FILENO, &modes);
    modes.c_iflag &= ~(tcflag_t)IXON;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void keyboard_clear(void) {
    if (!typist) {
        connect_terminal();
        open_terminal();
    }
    flushinp();
}

void keyboard_type(const Text *bytes) {
    char shown[BUFSIZ];
    while (read(typist, shown, sizeof shown) > 0)
        continue;
    if (write(typist, bytes->bytes, bytes->length) != (ssize_t)bytes->length)
        trial_fault("cannot type on the pseudo-terminal");
}
