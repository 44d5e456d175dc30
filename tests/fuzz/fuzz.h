// What the fuzzers share. Each fuzz_NAME.c is one libFuzzer program.
#pragma once

#include "tui/session/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % limit;
}

// trial.c

// One execution. Its options, views and sizes are drawn from a hash of the input, so the input
// stays a plain file that passwalk can open, and each mutation tries other options too.
typedef struct Trial {
    Text text;
    uint64_t seed;
    Options options;
    bool trusts_target; // if not, a wrong allocation may be the description's fault
} Trial;

Trial trial_begin(const uint8_t *bytes, size_t size);
void trial_end(Trial *trial);
// Prints a line if FUZZ_VERBOSE is set: what is about to be tried.
void trial_note(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void trial_fault(const char *format, ...) PRINTF_LIKE(1, 2);
// Draws the screen at some size.
void trial_draw(Trial *trial, Session *session);

// passes.c

// Reads the text as a file of this name. If it parses, it goes through the passes.
void try_file(Trial *trial, const char *name);

// confine.c

// Puts a file in the one folder that the program under test can reach.
void folder_add(const char *name, const Text *text);
void folder_empty(void);
