// Runs the passes on a function and writes every step to a database.
#pragma once

#include "db/store/database.h"
#include "engine/driver/pipeline.h"
#include "engine/formats/source_map.h"

enum { MOST_RECORDED_STEPS = 2000000, LARGEST_TRACE_MB = 1024 };

typedef struct Recording {
    const PassOptions *options;
    const char *introduction, *notices;  // the input's; either may be NULL
    const char *remarks;                 // see remarks.c; may be NULL
    SourceMap *source;                   // may be NULL
    const Progress *progress;            // may be NULL
    uint32_t most_steps, most_megabytes; // 0 for the limits above
} Recording;

// A pass that fails does not fail the recording: its error is kept as the trace's `failure`.
// NULL after bad usage, cancellation or a failure of the database, and past a limit.
Database *record_function(Function *function, const Recording *recording, Error *error);
