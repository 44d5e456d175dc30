// The watcher is built into passwalk, and reaches llc or clang as a file that exists only in
// memory.
#define _GNU_SOURCE
#include "engine/llvm/watch.h"

#include "engine/llvm/log/log.h"
#include "engine/llvm/watcher/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Passes on how much of the log there is, since LLVM itself tells nothing of how far it has come.
typedef struct LogProgress {
    const Progress *progress;
    int log;
} LogProgress;

static bool report_log_size(void *context, const char *activity, uint64_t done, uint64_t total) {
    const LogProgress *watched = context;
    char words[96];
    (void)snprintf(words, sizeof words, "%s (%lld MB of dumps)", activity,
                   (long long)lseek(watched->log, 0, SEEK_CUR) >> 20);
    return progress_continue(watched->progress, words, done, total);
}

// Its messages replace any that follow `start` in the log.
static bool run_from(Process *compiler, const char *activity, off_t start, const Progress *progress,
                     Error *error) {
    if (lseek(compiler->message_file, start, SEEK_SET) < 0 ||
        ftruncate(compiler->message_file, start))
        return fail(error, "cannot write the log: %s", strerror(errno));
    LogProgress watched = {progress, compiler->message_file};
    return process_run(compiler, activity, &(Progress){report_log_size, &watched}, error);
}

#ifdef __linux__
__asm__(".section .rodata\n"
        "watcher_image: .incbin \"watcher.so\"\n"
        "watcher_image_end:\n"
        ".previous");
extern const char watcher_image[] __attribute__((visibility("hidden")));
extern const char watcher_image_end[] __attribute__((visibility("hidden")));

// From the watcher's first line; NULL if it is ready.
static const char *find_obstacle(int log, off_t start) {
    char head[4096] = "";
    if (pread(log, head, sizeof head - 1, start) > 0 && strstr(head, WATCHER_PREFIX "ready\n"))
        return NULL;
    if (strstr(head, WATCHER_PREFIX "lacks permission"))
        return "this system lets no program write to its own code; allow the compiler that "
               "(execmod, in SELinux)";
    if (strstr(head, WATCHER_PREFIX "lacks processor"))
        return "that needs an x86-64 machine, though the code may be for any target";
    if (strstr(head, WATCHER_PREFIX "lacks symbols"))
        return "it does not export the allocator's functions; " WATCHABLE_LLC;
    return "it does not load passwalk's watcher; " WATCHABLE_LLC;
}

// clang outlives a crash of its compiler, and then has a status above that of an error.
static bool crashed(const Process *compiler, const Watching *watching) {
    return compiler->status < 0 || (watching->is_clang && compiler->status > 1);
}

bool watch_compiler(Process *compiler, const Watching *watching, const Progress *progress,
                    Error *error) {
    const char *activity = watching->is_clang ? "running clang" : "running llc";
    Text *unwatched = watching->unwatched;
    off_t start = lseek(compiler->message_file, 0, SEEK_CUR);
    int image = memfd_create("passwalk-watcher", 0);
    ssize_t size = watcher_image_end - watcher_image;
    char flag[32];
    (void)snprintf(flag, sizeof flag, "-%s=/dev/fd/%d", watching->is_clang ? "fplugin" : "load",
                   image);
    vector_push(&compiler->arguments, flag);
    char tasks[64];
    (void)snprintf(tasks, sizeof tasks, WATCHER_TASKS "=%s %s %s", unwatched ? TASK_DECISIONS : "",
                   watching->skips_ssa ? TASK_SKIP_SSA : "",
                   watching->keeps_ir   ? TASK_KEEP_IR
                   : watching->is_clang ? TASK_SKIP_IR
                                        : "");
    compiler->setting = tasks;
    bool ran = image >= 0 && write(image, watcher_image, (size_t)size) == size
                   ? run_from(compiler, activity, start, progress, error)
                   : fail(error, "cannot make a temporary file: %s", strerror(errno));
    close(image);
    compiler->arguments.count--;
    compiler->setting = NULL;
    const char *obstacle = find_obstacle(compiler->message_file, start);
    // The fault may be the watcher's. If it is LLVM's own, it comes again.
    if (ran && crashed(compiler, watching)) {
        ran = run_from(compiler, activity, start, progress, error);
        obstacle = crashed(compiler, watching) ? NULL : "it crashes when it is; " WATCHABLE_LLC;
    }
    if (unwatched)
        text_truncate(unwatched, 0);
    if (unwatched && obstacle)
        text_add(unwatched, obstacle);
    return ran;
}
#else
bool watch_compiler(Process *compiler, const Watching *watching, const Progress *progress,
                    Error *error) {
    if (watching->unwatched) {
        text_truncate(watching->unwatched, 0);
        text_add(watching->unwatched, "that needs Linux, though the code may be for any target");
    }
    return run_from(compiler, watching->is_clang ? "running clang" : "running llc",
                    lseek(compiler->message_file, 0, SEEK_CUR), progress, error);
}
#endif
