// Statements on an SQLite connection that a query or a saved file has to itself.
//
// As with a Database, the first failure is remembered, and nothing is done after it.
#pragma once

#include "engine/base/error.h"
#include "engine/base/progress.h"

#include <sqlite3.h>

typedef struct Connection {
    sqlite3 *handle;
    int status;   // of the first failure; SQLITE_OK until then
    Text failure; // what SQLite said of it

    const Progress *progress;
    const char *activity;
    uint64_t done, total; // for the progress bar
    uint64_t allowance;   // about how many instructions SQLite may still run
    bool cancelled;
} Connection;

// Lets the user cancel the statements, until connection_end().
void connection_begin(Connection *connection, sqlite3 *handle, const Progress *progress,
                      const char *activity);
// Leaves the handle open.
void connection_end(Connection *connection);

// These return whether all is still well.
bool connection_check(Connection *connection, int status);
bool connection_execute(Connection *connection, const char *format, ...) PRINTF_LIKE(2, 3);

// NULL after a failure, which SQLite's own functions and those below accept.
sqlite3_stmt *connection_prepare(Connection *connection, const char *format, ...) PRINTF_LIKE(2, 3);
bool connection_next_row(Connection *connection, sqlite3_stmt *statement);
// Runs the statement with these parameters. `types` has a letter for each: u for uint32_t, d for
// double, s for a string.
void connection_insert(Connection *connection, sqlite3_stmt *statement, const char *types, ...);

// Never NULL.
const char *column_string(sqlite3_stmt *statement, int index);
