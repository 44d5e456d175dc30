#define _GNU_SOURCE
#include "engine/base/workers.h"

#include "engine/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { MILLISECONDS_BETWEEN_REPORTS = 40 };

typedef struct Worker {
    uint32_t job;
    pid_t process;
    int pipe;
    double started;
    Text result;
} Worker;

typedef VECTOR(Worker) Workers; // the oldest first

// The handlers that it inherits would act on the terminal.
static _Noreturn void work(const Jobs *jobs, uint32_t job, int pipe, pid_t parent) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number != SIGXFSZ && !sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
            (void)signal(number, SIG_DFL);
    }
    (void)signal(SIGTERM, SIG_DFL);
#ifdef __linux__ // elsewhere an orphan finishes its job first
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    Text result = {0};
    jobs->work(jobs->context, job, &result);
    FILE *stream = fdopen(pipe, "w");
    _exit(!stream || fwrite(text_string(&result), 1, result.length, stream) != result.length ||
          fclose(stream));
}

static bool start(const Jobs *jobs, uint32_t job, Workers *workers, Error *error) {
    int ends[2] = {-1, -1};
    bool piped =
        !pipe(ends) && !fcntl(ends[0], F_SETFD, FD_CLOEXEC) && !fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t parent = getpid(), process = piped ? fork() : -1;
    if (!process)
        work(jobs, job, ends[1], parent);
    if (process < 0) {
        fail(error, "cannot start another process: %s", strerror(errno));
        close(ends[0]);
    } else {
        vector_push(workers, (Worker){job, process, ends[0], .started = seconds_now()});
    }
    close(ends[1]);
    return process > 0;
}

// True if it did its job.
static bool await(const Worker *worker) {
    int status = 0;
    close(worker->pipe);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    return !status;
}

static void attend(const Jobs *jobs, Workers *workers) {
    OWNED VECTOR(struct pollfd) pipes = {0};
    vector_each (Worker, worker, workers)
        vector_push(&pipes, (struct pollfd){.fd = worker->pipe, .events = POLLIN});
    if (poll(pipes.items, pipes.count, MILLISECONDS_BETWEEN_REPORTS) <= 0)
        return;
    for (uint32_t index = pipes.count; index--;) {
        Worker *worker = &workers->items[index];
        char bytes[1 << 16];
        ssize_t moved = pipes.items[index].revents ? read(worker->pipe, bytes, sizeof bytes) : -1;
        if (moved > 0)
            text_add_bytes(&worker->result, bytes, (size_t)moved);
        if (moved)
            continue;
        jobs->collect(jobs->context, worker->job, await(worker) ? &worker->result : NULL);
        text_free(&worker->result);
        vector_remove(workers, index);
    }
}

static bool report(const Jobs *jobs, const Worker *oldest, uint32_t done,
                   const Progress *progress) {
    OWNED Text words = {0};
    text_format(&words, "%s %s", jobs->activity, jobs->name(jobs->context, oldest->job));
    add_time_since(&words, oldest->started);
    text_format(&words, " (%u of %u done)", done, jobs->count);
    return progress_continue(progress, words.bytes, done, jobs->count);
}

uint32_t processor_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (uint32_t)CPU_COUNT(&allowed);
#else
    return (uint32_t)MAXIMUM(sysconf(_SC_NPROCESSORS_ONLN), 1);
#endif
}

bool jobs_run(const Jobs *jobs, const Progress *progress, Error *error) {
    uint32_t most = processor_count();
    OWNED Workers workers = {0};
    bool good = true;
    for (uint32_t next = 0; good && (next < jobs->count || workers.count);) {
        if (next < jobs->count && workers.count < most)
            good = start(jobs, next++, &workers, error);
        else if (report(jobs, workers.items, next - workers.count, progress))
            attend(jobs, &workers);
        else
            good = fail_cancelled(error);
    }
    vector_each (Worker, worker, &workers)
        kill(worker->process, SIGTERM);
    vector_each (Worker, worker, &workers) {
        await(worker);
        text_free(&worker->result);
    }
    return good;
}
