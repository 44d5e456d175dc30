#define _GNU_SOURCE
#include "engine/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef __linux__
extern char **environ;
#endif

enum { STREAM_COUNT = 3, OPEN_FOLDERS = 8 };
enum { MILLISECONDS_BETWEEN_REPORTS = 40, MILLISECONDS_TO_TIDY_UP = 200 };

// The child has a process group of its own, so that all of it can be ended. What is meant for both
// of us is held back while it runs, and passed on.
static const int shared_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};

// Our end and the child's of each standard stream; -1 once closed.
typedef struct Streams {
    struct pollfd ours[STREAM_COUNT];
    int theirs[STREAM_COUNT];
} Streams;

static void close_end(int *end) {
    if (*end >= 0)
        close(*end);
    *end = -1;
}

// Standard input is a socket, since a write to a pipe that nobody reads would raise SIGPIPE.
static bool open_streams(Streams *streams) {
    bool opened = true;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        int ends[2] = {-1, -1};
        bool input = stream == STDIN_FILENO;
        opened = opened && !(input ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) &&
                 !fcntl(ends[0], F_SETFD, FD_CLOEXEC) && !fcntl(ends[1], F_SETFD, FD_CLOEXEC) &&
                 !fcntl(ends[0], F_SETFL, O_NONBLOCK);
        streams->ours[stream] = (struct pollfd){.fd = ends[0], .events = input ? POLLOUT : POLLIN};
        streams->theirs[stream] = ends[1];
    }
    return opened;
}

// Those that are ignored, as under nohup, would otherwise wait like the rest.
static void hold_signals(sigset_t *usual) {
    sigset_t held;
    sigemptyset(&held);
    for (size_t index = 0; index < COUNT_OF(shared_signals); index++) {
        struct sigaction action;
        if (!sigaction(shared_signals[index], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaddset(&held, shared_signals[index]);
    }
    sigprocmask(SIG_BLOCK, &held, usual);
}

// 0 if none is.
static int waiting_signal(void) {
    sigset_t waiting;
    sigpending(&waiting);
    for (size_t index = 0; index < COUNT_OF(shared_signals); index++)
        if (sigismember(&waiting, shared_signals[index]))
            return shared_signals[index];
    return 0;
}

// Returns an errno value.
static int spawn(Process *process, const Streams *streams, const sigset_t *usual, pid_t *child) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, usual);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        posix_spawn_file_actions_adddup2(&actions, streams->theirs[stream], stream);
    if (process->message_file)
        posix_spawn_file_actions_adddup2(&actions, process->message_file, STDERR_FILENO);
    // It is looked for from here, since that folder may hold anything.
    OWNED Text program = program_path(process->arguments.items[0]);
    if (process->directory)
        posix_spawn_file_actions_addchdir_np(&actions, process->directory);
    vector_push(&process->arguments, NULL);
    process->arguments.count--;
    char *const *arguments = (char *const *)process->arguments.items;
    OWNED VECTOR(const char *) settings = {0};
    if (process->setting)
        vector_push(&settings, process->setting);
    for (char **setting = environ; *setting; setting++)
        vector_push(&settings, *setting);
    vector_push(&settings, NULL);
    // clang finds its headers from the name that it is run by.
    const char *name = process->arguments.items[0];
    if (process->directory)
        process->arguments.items[0] = text_string(&program);
    int problem = posix_spawn(child, text_string(&program), &actions, &attributes, arguments,
                              (char *const *)settings.items);
    process->arguments.items[0] = name;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return problem;
}

static bool is_over(ssize_t moved) {
    return moved == 0 || (moved < 0 && errno != EINTR && errno != EAGAIN);
}

static void feed(struct pollfd *stream, const Process *process, size_t *sent) {
    ssize_t moved = 0;
    if (*sent < process->input_length)
        moved =
            send(stream->fd, process->input + *sent, process->input_length - *sent, MSG_NOSIGNAL);
    if (moved > 0)
        *sent += (size_t)moved;
    if (is_over(moved))
        close_end(&stream->fd);
}

static void drain(struct pollfd *stream, Text *text) {
    char bytes[1 << 16];
    ssize_t moved = read(stream->fd, bytes, sizeof bytes);
    if (moved > 0)
        text_add_bytes(text, bytes, (size_t)moved);
    if (is_over(moved))
        close_end(&stream->fd);
}

// Moves bytes for a moment. True once the child has closed its output and ended.
static bool attend(Process *process, struct pollfd *streams, pid_t child, size_t *sent) {
    bool silent = streams[STDOUT_FILENO].fd < 0 && streams[STDERR_FILENO].fd < 0;
    if (poll(streams, STREAM_COUNT, silent ? 1 : MILLISECONDS_BETWEEN_REPORTS) > 0) {
        if (streams[STDIN_FILENO].revents)
            feed(&streams[STDIN_FILENO], process, sent);
        if (streams[STDOUT_FILENO].revents)
            drain(&streams[STDOUT_FILENO], &process->output);
        if (streams[STDERR_FILENO].revents)
            drain(&streams[STDERR_FILENO], &process->messages);
    }
    int status = 0;
    if (!silent || !waitpid(child, &status, WNOHANG))
        return false;
    process->status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

// Ctrl-Z. The stop comes at once, or from a handler by way of `progress`, which may also cancel.
static bool stop_together(pid_t child, const char *activity, const Progress *progress) {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    kill(-child, SIGSTOP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    bool wanted = progress_continue(progress, activity, 0, 0);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    kill(-child, SIGCONT);
    return wanted;
}

static bool has_ended(pid_t child) {
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT) || state.si_pid;
}

// It is collected last: until then its number cannot go to another process.
static void end_child(pid_t child) {
    kill(-child, SIGTERM);
    for (int waited = 0; waited < MILLISECONDS_TO_TIDY_UP && !has_ended(child); waited++)
        poll(NULL, 0, 1);
    kill(-child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void add_time_since(Text *text, double started) {
    if (seconds_now() - started >= 2)
        text_format(text, " for %d s", (int)(seconds_now() - started));
}

static bool should_go_on(pid_t child, const char *doing, double started, const Progress *progress) {
    OWNED Text words = {0};
    text_add(&words, doing);
    add_time_since(&words, started);
    const char *activity = text_string(&words);
    int number = waiting_signal();
    if (number == SIGTSTP)
        return stop_together(child, activity, progress);
    return !number && progress_continue(progress, activity, 0, 0);
}

static bool await(Process *process, Streams *streams, pid_t child, const char *activity,
                  const Progress *progress) {
    size_t sent = 0;
    for (double started = seconds_now(); should_go_on(child, activity, started, progress);)
        if (attend(process, streams->ours, child, &sent))
            return true;
    end_child(child);
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

bool process_run(Process *process, const char *activity, const Progress *progress, Error *error) {
    text_truncate(&process->output, 0);
    text_truncate(&process->messages, 0);
    Streams streams;
    pid_t child = 0;
    sigset_t usual;
    hold_signals(&usual);
    int problem = open_streams(&streams) ? spawn(process, &streams, &usual, &child) : errno;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        close_end(&streams.theirs[stream]);
    bool finished = !problem && await(process, &streams, child, activity, progress);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        close_end(&streams.ours[stream].fd);
    // Before a signal that was held back can end this program.
    if (process->scratch)
        (void)nftw(process->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (problem)
        return fail(error, "cannot run %s: %s", process->arguments.items[0], strerror(problem));
    return finished || fail_cancelled(error);
}

void process_free(Process *process) {
    vector_free(&process->arguments);
    text_free(&process->output);
    text_free(&process->messages);
}

static bool is_program(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

Text program_path(const char *name) {
    const char *folders = strchr(name, '/') ? "" : getenv("PATH");
    OWNED char *here = getcwd(NULL, 0);
    Text path = {0};
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (*(length ? folder : name) != '/' && here)
            text_format(&path, "%s/", here);
        text_format(&path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_program(path.bytes))
            return path;
        text_truncate(&path, 0);
        folder += length;
        if (!*folder)
            return path;
    }
}

bool program_exists(const char *name) {
    OWNED Text path = program_path(name);
    return path.length;
}
