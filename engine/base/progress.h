// How long work tells its caller that it is alive, and learns that it should stop.
#pragma once

#include "engine/base/memory.h"

typedef struct Progress {
    // Called often, so it must be cheap. `total` is 0 when unknown. False cancels the work.
    bool (*report)(void *context, const char *activity, uint64_t done, uint64_t total);
    void *context;
} Progress;

// `progress` may be NULL.
static inline bool progress_continue(const Progress *progress, const char *activity, uint64_t done,
                                     uint64_t total) {
    return !progress || progress->report(progress->context, activity, done, total);
}
