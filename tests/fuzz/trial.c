#include "engine/llvm/log/log.h"
#include "tests/fuzz/fuzz.h"
#include "tui/views/frame/frame.h"

#include <locale.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    return 0;
}

Trial trial_begin(const uint8_t *bytes, size_t size) {
    Trial trial = {.trusts_target = true};
    text_add_bytes(&trial.text, (const char *)bytes, size);
    // FUZZ_CHOICE keeps the options fixed while an input is cut down.
    const char *choice = getenv("FUZZ_CHOICE");
    trial.seed = choice ? strtoull(choice, NULL, 10) : hash_string(0, text_string(&trial.text));
    trial_note("FUZZ_CHOICE=%llu", (unsigned long long)trial.seed);
    trial.options.width = 40 + random_below(&trial.seed, 120);
    line_use_ascii(!random_below(&trial.seed, 4));
    return trial;
}

void trial_end(Trial *trial) {
    text_free(&trial->text);
    folder_empty();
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

void trial_draw(Trial *trial, Session *session) {
    int width = 25 + (int)random_below(&trial->seed, 130);
    int height = 6 + (int)random_below(&trial->seed, 36);
    trial_note("drawing at %dx%d", width, height);
    Grid grid = {0};
    frame_draw(&session->scene, &session->prompt, &grid, width, height);
    grid_free(&grid);
}
