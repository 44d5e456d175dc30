// Works on a module's functions ahead of their turn, on all the processors. It is only a short cut:
// what might have come out otherwise in its turn, or failed, is left for the caller to do then.
#pragma once

#include "engine/formats/module.h"

typedef struct Ahead {
    Module *module;
    const void *context;
    // Runs in a copy of this process. Adds to the texts, and returns whether it succeeded.
    bool (*work)(const struct Ahead *ahead, uint32_t index, Text *output, Text *notices);

    size_t target_size;          // when the work began
    Keys queue;                  // each function's size and index, sorted
    _Atomic uint32_t *taken;     // from the queue's end; the jobs share this
    VECTOR(Text) results;        // of the jobs: for each function, its index, output and notices
    VECTOR(const char *) output; // by function; NULL if it is not done
} Ahead;

// Does nothing where that would save no time.
void ahead_run(Ahead *ahead);
// Whether every function is done, and has no notices.
bool ahead_went_smoothly(const Ahead *ahead);
// Adds what `work` would add now, if that is known.
bool ahead_take(const Ahead *ahead, uint32_t index, Text *output, Text *notices);
void ahead_free(Ahead *ahead);
