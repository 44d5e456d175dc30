// What the fuzzers share. They are one libFuzzer program: see fuzzers.c.
#pragma once

#include "tui/session/session.h"

static inline uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % limit;
}

// trial.c

// One execution. Its options, views and sizes are drawn from a hash of the input, so the input
// stays a plain file that passwalk can open, and each mutation tries other options too.
typedef struct Trial {
    Text text;
    const char *file; // the text's name in the folder; of several files, the first
    const char *second_file;
    uint64_t seed;
    Options options;
    bool shares_traces; // of samples, with other trials that have no options either
    uint32_t patience;  // reports of progress that are left before Ctrl-C
    Progress progress;
} Trial;

void trial_begin(Trial *trial, const uint8_t *bytes, size_t size);
void trial_end(Trial *trial);
// For what stands in for a part of the program, and so is given none.
Trial *trial_under_way(void);
bool one_in(Trial *trial, uint32_t count);
// Prints a line if FUZZ_VERBOSE is set: what is about to be tried.
void trial_note(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void trial_fault(const char *format, ...) PRINTF_LIKE(1, 2);
// Before each piece of work. Ctrl-C ends endless programs and queries, and now and then comes at
// once.
void trial_renew_patience(Trial *trial);

// prompt.c

void trial_begin_session(Trial *trial, Session *session);
// Goes to random steps and views, and gives random commands with arguments that Tab would offer.
void explore(Trial *trial, Session *session, uint32_t commands);

// confine.c

// Makes a temporary folder the home of the program under test, and all that it can reach.
void folder_create(void);
// It is the working directory between these two, and the second empties it.
void folder_enter(void);
void folder_leave(void);
// False if no file in the folder can have that name.
bool folder_add(const char *name, const char *bytes, size_t length);

// keyboard.c

// Drops what was typed and not read. The first call takes over standard input and output.
void keyboard_clear(void);
void keyboard_type(const Text *bytes);

// mutate.c

typedef size_t Mutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
Mutator mutate_text, mutate_trace;

// What is done with each kind of input

typedef void Attempt(Trial *trial);
Attempt try_file, try_description;                  // passes.c
Attempt try_answer, try_jit;                        // answers.c
Attempt try_project, try_baseline, try_tool_output; // readers.c
Attempt try_commands, try_trace, try_recovery;      // prompt.c
Attempt try_keys;                                   // keys.c
