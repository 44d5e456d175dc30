#include "engine/llvm/log/log.h"
#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <sys/time.h>

enum { SECONDS_BEFORE_HUNG = 20, USUAL_PATIENCE = 4000, MOST_STEPS_RUN = 50000 };

static Trial *under_way;

static void report_hang(int number) {
    (void)number;
    trial_fault("it has run for %d s of CPU time", SECONDS_BEFORE_HUNG);
}

// libFuzzer's own limit goes by the clock, which on a busy machine tells little.
static void allow_seconds(int seconds) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = report_hang}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

static bool lose_patience(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)total;
    Trial *trial = context;
    trial->patience -= trial->patience > 0;
    return trial->patience && (strcmp(activity, "running") != 0 || done < MOST_STEPS_RUN);
}

void trial_renew_patience(Trial *trial) {
    trial->patience = one_in(trial, 16) ? random_below(&trial->seed, 40) : USUAL_PATIENCE;
}

void trial_begin(Trial *trial, const uint8_t *bytes, size_t size) {
    *trial = (Trial){.patience = USUAL_PATIENCE, .progress = {lose_patience, trial}};
    under_way = trial;
    text_add_bytes(&trial->text, (const char *)bytes, size);
    for (size_t at = 0; at < size; at += strlen(trial->text.bytes + at) + 1)
        trial->seed = hash_string(trial->seed, trial->text.bytes + at);
    // FUZZ_CHOICE keeps the options fixed while an input is cut down.
    const char *choice = getenv("FUZZ_CHOICE");
    trial->seed = choice ? strtoull(choice, NULL, 10) : trial->seed;
    trial_note("FUZZ_CHOICE=%llu", (unsigned long long)trial->seed);
    trial->options.width = 40 + random_below(&trial->seed, 120);
    line_use_ascii(one_in(trial, 4));
    folder_enter();
    allow_seconds(SECONDS_BEFORE_HUNG);
}

void trial_end(Trial *trial) {
    under_way = NULL;
    allow_seconds(0);
    folder_leave();
    text_free(&trial->text);
}

Trial *trial_under_way(void) {
    return under_way;
}

bool one_in(Trial *trial, uint32_t count) {
    return !random_below(&trial->seed, count);
}

void trial_note(const char *format, ...) {
    if (!getenv("FUZZ_VERBOSE"))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
}

void trial_fault(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("FAULT: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    abort();
}
