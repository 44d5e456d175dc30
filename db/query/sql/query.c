// The query runs on the shown trace's own connection, so nothing is copied. The views have the
// names of some of its tables, and hide them, so they are temporary and go when the query ends.
#include "db/query/sql/query.h"

#include <sqlite3.h>
#include <string.h>

enum { MEMORY_LIMIT_MB = 256, LONGEST_VALUE_MB = 4 };

static const char list_of_views[] =
    "SELECT name AS view, (SELECT group_concat(name, ', ') FROM pragma_table_info(v.name, 'temp')) "
    "AS columns FROM sqlite_temp_master AS v WHERE type = 'view' AND name NOT GLOB 'raw_*'";

static int authorize(void *context, int action, const char *table, const char *name,
                     const char *database, const char *view) {
    (void)database, (void)view;
    SqlQuery *query = context;
    if (action == SQLITE_READ && !strcmp(table, "stored_shown"))
        query->depends_on_step = true;
    if (action == SQLITE_FUNCTION) // these two reach outside the database
        return strcmp(name, "load_extension") != 0 && strcmp(name, "fts3_tokenizer") != 0
                   ? SQLITE_OK
                   : SQLITE_DENY;
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
    return reads ? SQLITE_OK : SQLITE_DENY;
}

static SqlValue value_at(SqlStatement *statement, int index, Arena *arena) {
    int type = sqlite3_column_type(statement, index);
    if (type != SQLITE_BLOB)
        return (SqlValue){type == SQLITE_NULL      ? VALUE_NULL
                          : type == SQLITE_INTEGER ? VALUE_INTEGER
                          : type == SQLITE_FLOAT   ? VALUE_REAL
                                                   : VALUE_TEXT,
                          column_string(statement, index)};
    const unsigned char *bytes = sqlite3_column_blob(statement, index);
    OWNED Text hex = {0};
    text_add(&hex, "x'");
    for (int at = 0; bytes && at < sqlite3_column_bytes(statement, index); at++)
        text_format(&hex, "%02x", bytes[at]);
    text_add_character(&hex, '\'');
    return (SqlValue){VALUE_TEXT, arena_string(arena, hex.bytes, hex.length)};
}

static void deliver_rows(Database *database, SqlStatement *statement, const SqlQuery *query) {
    int count = sqlite3_column_count(statement);
    OWNED SqlValue *values = memory_allocate((size_t)count, sizeof *values);
    for (int index = 0; index < count; index++) {
        const char *name = sqlite3_column_name(statement, index);
        values[index] = (SqlValue){VALUE_TEXT, name ? name : ""};
    }
    bool wanted = query->take_row(query->context, values, (uint32_t)count);
    while (wanted && query_next(&(Query){.database = database, .statement = statement})) {
        Arena blobs = {0};
        for (int index = 0; index < count; index++)
            values[index] = value_at(statement, index, &blobs);
        // Otherwise a value that did not fit in memory would pass for an empty one.
        wanted = database_check(database, sqlite3_errcode(database->handle)) &&
                 query->take_row(query->context, values, (uint32_t)count);
        arena_free(&blobs);
    }
}

static bool explain_failure(const Database *database, Error *error) {
    const char *cause = database->failure;
    if (database->cancelled)
        return fail_cancelled(error);
    if (database->status == SQLITE_AUTH || strstr(cause, "because it is a view"))
        return fail_usage(error, "sql only reads: give a SELECT");
    if (database->status == SQLITE_NOMEM)
        return fail(error, "the query needs more than its %d MB of memory", MEMORY_LIMIT_MB);
    if (database->status == SQLITE_TOOBIG)
        return fail(error, "the query makes a value longer than %d MB", LONGEST_VALUE_MB);
    if (string_starts_with(cause, "no such table") || string_starts_with(cause, "no such column"))
        return fail_usage(error, "%s; `sql` alone lists the views and their columns", cause);
    return fail_usage(error, "in the query: %s", cause);
}

static bool is_blank(Database *database, const char *sql) {
    SqlStatement *statement = NULL;
    bool blank = !sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL) && !statement;
    sqlite3_finalize(statement);
    return blank;
}

static bool run_statement(Database *database, const SqlQuery *query, Error *error) {
    SqlStatement *statement = NULL;
    const char *sql = query->text ? query->text : list_of_views, *rest = "";
    bool done = true;
    if (database_check(database,
                       sqlite3_prepare_v2(database->handle, sql, -1, &statement, &rest))) {
        if (!statement || !is_blank(database, rest))
            done = fail_usage(error, "sql takes one query");
        else if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
            database_check(database, SQLITE_AUTH);
        else
            deliver_rows(database, statement, query);
    }
    sqlite3_finalize(statement);
    return done && (!database->status || explain_failure(database, error));
}

static bool run_confined(Database *database, SqlQuery *query, Error *error) {
    sqlite3 *handle = database->handle;
    int longest = sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE_MB << 20);
    sqlite3_hard_heap_limit64(sqlite3_memory_used() + ((int64_t)MEMORY_LIMIT_MB << 20));
    if (query->text)
        sqlite3_set_authorizer(handle, authorize, query);
    bool done = run_statement(database, query, error);
    sqlite3_set_authorizer(handle, NULL, NULL);
    sqlite3_hard_heap_limit64(0);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longest);
    return done;
}

bool sql_run(const StoredRuns *runs, SqlQuery *query, Error *error) {
    const Trace *trace = runs->items[runs->shown].trace;
    Database *database = database_borrow(trace->database);
    views_prepare_trace(database, trace);
    database_watch(database, query->progress, "running the query");
    // In memory, a sort cannot fill the disk. The first use of json_each is more than a read.
    database_execute(database, "PRAGMA temp_store = MEMORY;"
                               "SELECT 1 FROM json_each('[]'), json_tree('[]')");
    views_create(database, runs, true);
    bool done =
        database->status ? explain_failure(database, error) : run_confined(database, query, error);
    database_close(database);
    // Changing where temporary things are kept drops them all.
    sqlite3_exec(trace->database->handle, "PRAGMA temp_store = DEFAULT", NULL, NULL, NULL);
    return done;
}
