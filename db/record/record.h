// Runs the passes on a function and writes every step to a database.
#pragma once

#include "db/database.h"
#include "engine/formats/source_map.h"
#include "engine/passes/pipeline.h"

typedef struct Recording {
    const PassOptions *options;
    const char *introduction, *notices; // the input's; either may be NULL
    const char *remarks;                // see remarks.c; may be NULL
    const SourceMap *source;            // may be NULL
    const Progress *progress;           // may be NULL
} Recording;

// A pass that fails does not fail the recording: its error is kept as the trace's `failure`.
// NULL after bad usage, cancellation or a failure of the database.
Database *record_function(Function *function, const Recording *recording, Error *error);
