#include "db/store/database.h"

#include "engine/base/embedded.h"
#include "engine/base/names.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

struct Database {
    sqlite3 *connection;
    char *failure;
    sqlite3_stmt *inserts[TABLE_COUNT];
    VECTOR(sqlite3_stmt *) statements;
    NameTable statement_numbers; // by their SQL
    Arena arena;
    Text scratch;
};

static bool check(Database *database, int status) {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !database->failure)
        database->failure = memory_string(sqlite3_errmsg(database->connection));
    return !database->failure;
}

static void execute(Database *database, const char *sql) {
    if (!database->failure)
        check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static const char *sql_type(const Column *column) {
    if (column->type == COLUMN_STRING || column->type == COLUMN_LIST)
        return "TEXT";
    bool whole = column->type != COLUMN_REAL || column->meaning == (A_COUNT | OR_NONE);
    return whole ? "INTEGER" : "REAL";
}

// `since` and `until` go in front, where a search finds them without reading a long text.
static void create_table(Database *database, const Table *table) {
    OWNED Text sql = {0};
    text_format(&sql, "CREATE TABLE %s (", table->name);
    uint32_t count = table->column_count, first = table->key_count ? count - LIFETIME_COLUMNS : 0;
    for (uint32_t index = 0; index < count; index++) {
        const Column *column = &table->columns[(first + index) % count];
        text_format(&sql, "%s%s %s", index ? ", " : "", column->name, sql_type(column));
    }
    if (table->primary_key)
        text_format(&sql, ", PRIMARY KEY (%s)", table->primary_key);
    // A key of one number becomes the rowid, which is the quickest to search.
    bool without_rowid = table->by_key && (strchr(table->primary_key, ',') ||
                                           table->columns[0].type != COLUMN_NUMBER);
    text_add(&sql, without_rowid ? ") WITHOUT ROWID" : ")");
    execute(database, sql.bytes);
}

Database *database_temporary(void) {
    Database *database = memory_allocate(1, sizeof *database);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    check(database, sqlite3_open_v2("", &database->connection, flags, NULL));
    // Nothing is ever rolled back, and most traces never leave these 48 MB of cache.
    execute(database, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -48000; BEGIN");
    for (TableId table = 0; table < TABLE_COUNT; table++)
        create_table(database, table_of(table));
    return database;
}

void database_finish(Database *database) {
    execute(database, embedded_find("db/store/indexes.sql")->text);
    execute(database, "COMMIT");
}

void database_close(Database *database) {
    vector_each (sqlite3_stmt *, statement, &database->statements)
        sqlite3_finalize(*statement);
    sqlite3_close(database->connection);
    vector_free(&database->statements);
    names_free(&database->statement_numbers);
    arena_free(&database->arena);
    text_free(&database->scratch);
    free(database->failure);
    free(database);
}

bool database_ok(const Database *database, Error *error) {
    return !database->failure || fail(error, "the trace's database failed: %s", database->failure);
}

sqlite3 *database_connection(Database *database) {
    return database->connection;
}

// NULL after a failure.
static sqlite3_stmt *prepare(Database *database, const char *sql) {
    if (database->failure)
        return NULL;
    size_t length = strlen(sql);
    uint32_t number = names_find(&database->statement_numbers, sql, length);
    if (number != NAME_ABSENT)
        return database->statements.items[number];
    sqlite3_stmt *statement = NULL;
    if (!check(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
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

static sqlite3_stmt *prepare_insert(Database *database, const Table *table) {
    Text *sql = &database->scratch;
    text_truncate(sql, 0);
    text_format(sql, "INSERT INTO %s (", table->name);
    add_column_names(sql, table, table->column_count);
    for (uint32_t index = 0; index < table->column_count; index++)
        text_add(sql, index ? ", ?" : ") VALUES (?");
    text_add_character(sql, ')');
    return prepare(database, sql->bytes);
}

static int bind_list(sqlite3_stmt *statement, int index, const Numbers *list, Text *json) {
    if (!list->count)
        return sqlite3_bind_text(statement, index, "[]", 2, SQLITE_STATIC);
    text_truncate(json, 0);
    vector_each (uint32_t, number, list) {
        text_add_character(json, json->length ? ',' : '[');
        text_add_number(json, *number);
    }
    text_add_character(json, ']');
    return sqlite3_bind_text(statement, index, json->bytes, (int)json->length, SQLITE_TRANSIENT);
}

static int bind(sqlite3_stmt *statement, int index, ColumnType type, const void *member,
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

void database_insert(Database *database, TableId table, const void *row) {
    if (!database->inserts[table])
        database->inserts[table] = prepare_insert(database, table_of(table));
    if (database->failure)
        return;
    sqlite3_stmt *statement = database->inserts[table];
    for (uint32_t index = 0; index < table_of(table)->column_count; index++) {
        const Column *column = &table_of(table)->columns[index];
        check(database, bind(statement, (int)index + 1, column->type, row_member(row, column),
                             &database->scratch));
    }
    if (!database->failure)
        check(database, sqlite3_step(statement));
    sqlite3_reset(statement);
}

Query database_query(Database *database, const char *sql, uint32_t first, uint32_t second) {
    sqlite3_stmt *statement = prepare(database, sql);
    for (int index = 1; statement && index <= sqlite3_bind_parameter_count(statement); index++)
        check(database, sqlite3_bind_int64(statement, index, index == 1 ? first : second));
    return (Query){.database = database, .statement = statement};
}

static Query select_columns(Database *database, const Table *table, uint32_t count,
                            const char *clauses, uint32_t first, uint32_t second) {
    Text *sql = &database->scratch;
    text_truncate(sql, 0);
    text_add(sql, "SELECT ");
    add_column_names(sql, table, count);
    text_format(sql, " FROM %s %s", table->name, clauses);
    Query query = database_query(database, sql->bytes, first, second);
    query.table = table;
    return query;
}

Query database_rows(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second) {
    return select_columns(database, table_of(table), table_of(table)->column_count, clauses, first,
                          second);
}

Query database_keys(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second) {
    return select_columns(database, table_of(table), table_of(table)->key_count, clauses, first,
                          second);
}

static bool advance(Query *query) {
    int status = query->statement ? sqlite3_step(query->statement) : SQLITE_DONE;
    if (check(query->database, status) && status == SQLITE_ROW)
        return true;
    sqlite3_reset(query->statement);
    return false;
}

static const char *column_text(sqlite3_stmt *statement, int index) {
    const char *text = (const char *)sqlite3_column_text(statement, index);
    return text ? text : "";
}

static Numbers read_list(const char *json) {
    Numbers list = {0};
    while (*json == '[' || *json == ',') {
        char *end;
        uint32_t number = (uint32_t)strtoul(++json, &end, 10);
        if (end != json)
            vector_push(&list, number);
        json = end;
    }
    return list;
}

static void read_member(sqlite3_stmt *statement, int index, const Column *column, void *member) {
    switch (column->type) {
    case COLUMN_NUMBER:
        *(uint32_t *)member = (uint32_t)sqlite3_column_int64(statement, index);
        break;
    case COLUMN_BITS:
        *(int64_t *)member = sqlite3_column_int64(statement, index);
        break;
    case COLUMN_REAL:
        *(double *)member =
            column->meaning & OR_NONE && sqlite3_column_type(statement, index) == SQLITE_NULL
                ? NAN
                : sqlite3_column_double(statement, index);
        break;
    case COLUMN_STRING:
        *(char **)member = memory_string(column_text(statement, index));
        break;
    case COLUMN_LIST:
        *(Numbers *)member = read_list(column_text(statement, index));
        break;
    }
}

bool query_row(Query *query, void *row) {
    if (!advance(query))
        return false;
    memset(row, 0, query->table->row_size);
    for (int index = 0, count = sqlite3_column_count(query->statement); index < count; index++) {
        const Column *column = &query->table->columns[index];
        read_member(query->statement, index, column, row_member(row, column));
    }
    return true;
}

bool query_number(Query *query, uint32_t *number) {
    if (!advance(query))
        return false;
    *number = (uint32_t)sqlite3_column_int64(query->statement, 0);
    return true;
}

uint32_t database_number(Database *database, const char *sql, uint32_t first, uint32_t second) {
    uint32_t number = 0;
    for (Query query = database_query(database, sql, first, second); query_number(&query, &number);)
        continue;
    return number;
}

const char *query_text(Query *query) {
    return advance(query) ? column_text(query->statement, 0) : NULL;
}
