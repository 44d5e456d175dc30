// Runs a user's query on the views of db/store/views.sql. It can only read, and in bounded memory.
#pragma once

#include "db/query/sql/views.h"

typedef enum SqlValueKind { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT } SqlValueKind;

typedef struct SqlValue {
    SqlValueKind kind;
    const char *text; // as SQLite spells it; empty for a null, and x'..' for a blob
} SqlValue;

typedef struct SqlQuery {
    const char *text; // NULL lists the views and their columns
    // Gets the names of the columns, and then each row. Returns false when it has had enough.
    bool (*take_row)(void *context, const SqlValue *values, uint32_t count);
    void *context;
    const Progress *progress;
    bool depends_on_step; // set by sql_run()
} SqlQuery;

bool sql_run(const StoredRuns *runs, SqlQuery *query, Error *error);
