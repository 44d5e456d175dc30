// Does jobs side by side, each in a copy of this process, so that one that crashes loses no other.
#pragma once

#include "engine/base/error.h"
#include "engine/base/progress.h"

typedef struct Jobs {
    uint32_t count;
    void *context;
    const char *activity; // "compiling"
    const char *(*name)(void *context, uint32_t job);
    // Runs in the copy, and must not touch the terminal. Only `result` comes back.
    void (*work)(void *context, uint32_t job, Text *result);
    // Runs here, as each ends. `result` is NULL if the copy crashed, and may be taken over.
    void (*collect)(void *context, uint32_t job, Text *result);
} Jobs;

// Those that this process may run on.
uint32_t processor_count(void);
// As many at a time as there are processors. Cancelling ends those that have begun.
bool jobs_run(const Jobs *jobs, const Progress *progress, Error *error);
