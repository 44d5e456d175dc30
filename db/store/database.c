#include "db/store/database.h"

#include "engine/base/embedded.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

enum { INSTRUCTIONS_BETWEEN_REPORTS = 10000, ROWS_AT_ONCE = 32 };

bool database_check(Database *database, int status) {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !database->status) {
        database->status = status;
        database->failure = memory_string(sqlite3_errcode(database->handle) == status
                                              ? sqlite3_errmsg(database->handle)
                                              : sqlite3_errstr(status));
    }
    return !database->status;
}

bool database_ok(const Database *database, Error *error) {
    if (database->cancelled)
        return fail_cancelled(error);
    return !database->status || fail(error, "the trace's database failed: %s", database->failure);
}

void database_execute(Database *database, const char *format, ...) {
    OWNED Text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    if (!database->status)
        database_check(database, sqlite3_exec(database->handle, sql.bytes, NULL, NULL, NULL));
}

// Opening and closing

Database *database_open(void) {
    Database *database = memory_allocate(1, sizeof *database);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    database_check(database, sqlite3_open_v2("", &database->handle, flags, NULL));
    return database;
}

Database *database_temporary(void) {
    Database *database = database_open();
    // Nothing is ever rolled back, and most traces never leave these 48 MB of cache.
    database_execute(database, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -48000; BEGIN");
    for (TableId table = 0; table < TABLE_COUNT; table++)
        database_create(database, table, FORM_PLAIN);
    return database;
}

Database *database_borrow(const Database *owner) {
    Database *database = memory_allocate(1, sizeof *database);
    *database = (Database){.handle = owner->handle, .borrowed = true};
    return database;
}

void database_finish(Database *database) {
    vector_each (const SegmentRow, row, &database->queued)
        database_insert(database, TABLE_SEGMENTS, row);
    database->queued.count = 0;
    database_execute(database, "%s COMMIT", embedded_find("db/store/indexes.sql")->text);
}

void database_close(Database *database) {
    vector_each (SqlStatement *, statement, &database->statements)
        sqlite3_finalize(*statement);
    if (database->borrowed)
        sqlite3_progress_handler(database->handle, 0, NULL, NULL);
    else
        sqlite3_close(database->handle);
    vector_free(&database->statements, &database->queued);
    names_free(&database->statement_numbers);
    arena_free(&database->arena);
    text_free(&database->scratch);
    array_each (Numbers, list, database->lists)
        vector_free(list);
    array_each (Text, list, database->written_lists)
        text_free(list);
    free(database->failure);
    free(database);
}

static int should_stop(void *context) {
    Database *database = context;
    database->cancelled |=
        !progress_continue(database->progress, database->activity, database->done, database->total);
    database->allowance -= MINIMUM(database->allowance, INSTRUCTIONS_BETWEEN_REPORTS);
    return database->cancelled || !database->allowance;
}

void database_watch(Database *database, const Progress *progress, const char *activity) {
    database->progress = progress;
    database->activity = activity;
    database->allowance = UINT64_MAX;
    if (!database->status)
        sqlite3_progress_handler(database->handle, INSTRUCTIONS_BETWEEN_REPORTS, should_stop,
                                 database);
}

// Writing

static const char *sql_type(const Column *column) {
    if (column->type == COLUMN_STRING || column->type == COLUMN_LIST)
        return "TEXT";
    bool whole = column->type != COLUMN_REAL || column->meaning == (A_COUNT | OR_NONE);
    return whole ? "INTEGER" : "REAL";
}

// `since` and `until` go in front, where a search finds them without reading a long text.
void database_create(Database *database, TableId id, TableForm form) {
    const Table *table = table_of(id);
    bool runs = form == FORM_ALL_RUNS;
    OWNED Text columns = {0};
    text_add(&columns, runs ? "run INTEGER" : "");
    uint32_t count = table->column_count, first = table->key_count ? count - LIFETIME_COLUMNS : 0;
    for (uint32_t index = 0; index < count; index++) {
        const Column *column = &table->columns[(first + index) % count];
        text_format(&columns, "%s%s %s", columns.length ? ", " : "", column->name,
                    sql_type(column));
    }
    if (table->primary_key)
        text_format(&columns, ", PRIMARY KEY (%s%s)", runs ? "run, " : "", table->primary_key);
    // A key of one number becomes the rowid, which is the quickest to search.
    bool without_rowid = table->by_key && (runs || strchr(table->primary_key, ',') ||
                                           table->columns[0].type != COLUMN_NUMBER);
    database_execute(database, "CREATE %sTABLE %s%s (%s)%s", form == FORM_TEMPORARY ? "TEMP " : "",
                     runs ? "stored_" : "", table->name, columns.bytes,
                     without_rowid ? " WITHOUT ROWID" : "");
}

// NULL after a failure.
static SqlStatement *prepare(Database *database, const char *sql) {
    if (database->status)
        return NULL;
    size_t length = strlen(sql);
    uint32_t number = names_find(&database->statement_numbers, sql, length);
    if (number != NAME_ABSENT)
        return database->statements.items[number];
    SqlStatement *statement = NULL;
    if (!database_check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL)))
        return NULL;
    // Not sqlite3_sql()'s copy: that moves when SQLite prepares the statement again.
    names_set(&database->statement_numbers, arena_string(&database->arena, sql, length), length,
              database->statements.count);
    vector_push(&database->statements, statement);
    return statement;
}

static void add_column_names(Text *sql, const Table *table, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        text_add(sql, index ? ", " : "");
        text_add(sql, table->columns[index].name);
    }
}

static SqlStatement *prepare_insert(Database *database, const Table *table, uint32_t rows) {
    Text *sql = &database->scratch;
    text_truncate(sql, 0);
    text_format(sql, "INSERT INTO %s (", table->name);
    add_column_names(sql, table, table->column_count);
    for (uint32_t index = 0; index < rows * table->column_count; index++)
        text_add(sql, index % table->column_count ? ", ?" : index ? "), (?" : ") VALUES (?");
    text_add_character(sql, ')');
    return prepare(database, sql->bytes);
}

// The text must last until the statement has run.
static int bind_list(SqlStatement *statement, int index, const Numbers *list, Text *json) {
    if (!list->count)
        return sqlite3_bind_text(statement, index, "[]", 2, SQLITE_STATIC);
    text_truncate(json, 0);
    vector_each (uint32_t, number, list) {
        text_add_character(json, json->length ? ',' : '[');
        text_add_number(json, *number);
    }
    text_add_character(json, ']');
    return sqlite3_bind_text(statement, index, json->bytes, (int)json->length, SQLITE_STATIC);
}

static int bind(SqlStatement *statement, int index, ColumnType type, const void *member,
                Text *scratch) {
    switch (type) {
    case COLUMN_NUMBER:
        return sqlite3_bind_int64(statement, index, *(const uint32_t *)member);
    case COLUMN_BITS:
        return sqlite3_bind_int64(statement, index, *(const int64_t *)member);
    case COLUMN_REAL:
        return sqlite3_bind_double(statement, index, *(const double *)member);
    case COLUMN_STRING:
        return sqlite3_bind_text(statement, index, *(const char *const *)member, -1, SQLITE_STATIC);
    case COLUMN_LIST:
        return bind_list(statement, index, member, scratch);
    }
    return SQLITE_MISUSE;
}

// The statement is prepared when first needed. Only a single row may have lists.
static void insert_rows(Database *database, SqlStatement **statement, const Table *table,
                        const void *rows, uint32_t count) {
    if (!*statement)
        *statement = prepare_insert(database, table, count);
    if (database->status)
        return;
    int parameter = 1;
    for (const char *row = rows; count--; row += table->row_size)
        for (uint32_t index = 0; index < table->column_count; index++) {
            const Column *column = &table->columns[index];
            database_check(database,
                           bind(*statement, parameter++, column->type, row_member(row, column),
                                &database->written_lists[index]));
        }
    if (!database->status)
        database_check(database, sqlite3_step(*statement));
    sqlite3_reset(*statement);
}

void database_insert(Database *database, TableId table, const void *row) {
    insert_rows(database, &database->inserts[table], table_of(table), row, 1);
}

void database_queue_segment(Database *database, const SegmentRow *row) {
    vector_push(&database->queued, *row);
    if (database->queued.count < ROWS_AT_ONCE)
        return;
    insert_rows(database, &database->insert_queued, table_of(TABLE_SEGMENTS),
                database->queued.items, ROWS_AT_ONCE);
    database->queued.count = 0;
}

// Reading

Query database_query(Database *database, const char *sql, uint32_t first, uint32_t second) {
    SqlStatement *statement = prepare(database, sql);
    for (int index = 1; statement && index <= sqlite3_bind_parameter_count(statement); index++)
        database_check(database, sqlite3_bind_int64(statement, index, index == 1 ? first : second));
    return (Query){.database = database, .statement = statement};
}

Query database_select(Database *database, uint32_t first, const char *format, ...) {
    OWNED Text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    return database_query(database, sql.bytes, first, 0);
}

static Query select_columns(Database *database, TableId id, uint32_t count, const char *clauses,
                            uint32_t first, uint32_t second) {
    const Table *table = table_of(id);
    Text *sql = &database->scratch;
    text_truncate(sql, 0);
    text_add(sql, "SELECT ");
    add_column_names(sql, table, count);
    text_format(sql, " FROM %s %s", table->name, clauses);
    Query query = database_query(database, sql->bytes, first, second);
    query.table = id;
    return query;
}

Query database_rows(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second) {
    return select_columns(database, table, table_of(table)->column_count, clauses, first, second);
}

Query database_keys(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second) {
    return select_columns(database, table, table_of(table)->key_count, clauses, first, second);
}

bool query_next(Query *query) {
    int status = query->database->status ? SQLITE_DONE : sqlite3_step(query->statement);
    if (database_check(query->database, status) && status == SQLITE_ROW)
        return true;
    query_end(query);
    return false;
}

void query_end(Query *query) {
    sqlite3_reset(query->statement);
}

const char *column_string(SqlStatement *statement, int index) {
    const char *text = (const char *)sqlite3_column_text(statement, index);
    return text ? text : "";
}

// "[" [NUMBER {"," NUMBER}] "]"
static bool read_list(const char *json, Numbers *list) {
    list->count = 0;
    if (!strcmp(json, "[]"))
        return true;
    for (char before = '['; *json == before && json[1] >= '0' && json[1] <= '9'; before = ',') {
        uint64_t number = 0;
        for (json++; *json >= '0' && *json <= '9' && number <= UINT32_MAX; json++)
            number = number * 10 + (uint64_t)(*json - '0');
        if (number > UINT32_MAX)
            return false;
        vector_push(list, (uint32_t)number);
    }
    return list->count && !strcmp(json, "]");
}

bool column_read(SqlStatement *statement, int index, const Column *column, void *row) {
    void *member = row_member(row, column);
    int found = sqlite3_column_type(statement, index);
    switch (column->type) {
    case COLUMN_NUMBER: {
        int64_t value = sqlite3_column_int64(statement, index);
        *(uint32_t *)member = (uint32_t)value;
        return found == SQLITE_INTEGER && value >= 0 && value < UINT32_MAX;
    }
    case COLUMN_BITS:
        *(int64_t *)member = sqlite3_column_int64(statement, index);
        return found == SQLITE_INTEGER;
    case COLUMN_REAL:
        *(double *)member = found == SQLITE_NULL && column->meaning & OR_NONE
                                ? NAN
                                : sqlite3_column_double(statement, index);
        return found != SQLITE_TEXT && found != SQLITE_BLOB;
    case COLUMN_STRING:
        *(const char **)member = (const char *)sqlite3_column_text(statement, index);
        return found == SQLITE_TEXT || found == SQLITE_NULL;
    case COLUMN_LIST:
        return read_list(column_string(statement, index), member) && found == SQLITE_TEXT;
    }
    return false;
}

bool query_row(Query *query, void *row) {
    if (!query_next(query))
        return false;
    const Table *table = table_of(query->table);
    memset(row, 0, table->row_size);
    for (int index = 0, count = sqlite3_column_count(query->statement); index < count; index++) {
        const Column *column = &table->columns[index];
        void *member = row_member(row, column);
        if (column->type == COLUMN_NUMBER) {
            *(uint32_t *)member = query_column(query, index);
        } else if (column->type == COLUMN_STRING) {
            *(const char **)member = column_string(query->statement, index);
        } else if (column->type == COLUMN_LIST) {
            read_list(column_string(query->statement, index), &query->database->lists[index]);
            *(Numbers *)member = query->database->lists[index];
        } else {
            column_read(query->statement, index, column, row);
        }
    }
    row_copy(query->table, row, row);
    return true;
}

bool query_number(Query *query, uint32_t *number) {
    if (!query_next(query))
        return false;
    *number = query_column(query, 0);
    return true;
}

uint32_t query_column(const Query *query, int index) {
    return (uint32_t)sqlite3_column_int64(query->statement, index);
}

uint32_t database_number(Database *database, const char *sql, uint32_t first, uint32_t second) {
    Query query = database_query(database, sql, first, second);
    uint32_t number = 0;
    query_number(&query, &number);
    query_end(&query);
    return number;
}

const char *query_text(Query *query) {
    return query_next(query) ? column_string(query->statement, 0) : NULL;
}
