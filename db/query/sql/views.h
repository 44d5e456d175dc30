// Sets up the views of db/store/views.sql: over an open trace for one query, or in a saved file.
#pragma once

#include "db/query/sql/connection.h"
#include "db/snapshot/trace.h"

typedef struct StoredRun {
    Trace *trace;
    uint32_t base; // the index of the run that it started from; the first has its own
    uint32_t step; // the one shown, or where it was left
} StoredRun;

// The runs of one function.
typedef struct StoredRuns {
    StoredRun *items;
    uint32_t count, capacity;
    uint32_t shown;
} StoredRuns;

// The tables of a run that the views stand on: those of rows.h, and then slot_counts. NULL past
// the last.
const char *viewed_table_at(uint32_t index);

// Adds slot_counts to the trace's own database, unless it is there. `connection` is to that.
void views_prepare_trace(Connection *connection, const Trace *trace);

// Makes and fills the tables of db/store/session.sql, then makes the views.
void views_create(Connection *connection, const StoredRuns *runs, bool temporary);
