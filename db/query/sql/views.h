// Sets up the views of db/store/views.sql: over an open trace for one query, or in a saved file.
#pragma once

#include "db/snapshot/trace.h"

typedef struct StoredRun {
    Trace *trace;
    uint32_t base;       // the index of the run that it started from; the first has its own
    uint32_t step;       // the one shown, or where it was left
    const char *variant; // see RunRow; may be NULL
} StoredRun;

// The runs of one function.
typedef struct StoredRuns {
    StoredRun *items;
    uint32_t count, capacity;
    uint32_t shown;
} StoredRuns;

// Adds slot_counts to the trace's own database, unless it is there. `borrowed` is a way into that.
// A trace has no journal, so this must not be cancelled: call it before database_watch().
void views_prepare_trace(Database *borrowed, const Trace *trace);

// Makes and fills the tables of the runs, the step shown and the bookmarks, then makes the views.
void views_create(Database *database, const StoredRuns *runs, bool temporary);
