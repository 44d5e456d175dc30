// Writes and reads rows through SQLite.
//
// The first failure, a full disk say, is remembered. After it writes do nothing and queries find
// nothing, so a caller need only ask database_ok() when its work is done.
#pragma once

#include "db/store/rows.h"
#include "engine/base/error.h"
#include "engine/base/names.h"
#include "engine/base/progress.h"

typedef struct sqlite3_stmt SqlStatement;

typedef struct Database {
    struct sqlite3 *handle;
    bool borrowed;
    int status;    // of the first failure; SQLITE_OK until then
    char *failure; // what SQLite said of it

    const Progress *progress;
    const char *activity;
    uint64_t done, total; // for the progress bar
    uint64_t allowance;   // about how many instructions SQLite may still run
    bool cancelled;

    SqlStatement *inserts[ALL_TABLE_COUNT], *insert_queued;
    VECTOR(SegmentRow) queued;
    VECTOR(SqlStatement *) statements;
    NameTable statement_numbers; // by their SQL
    Arena arena;
    Text scratch;
    Numbers lists[MOST_STORED_COLUMNS];      // by column, while a row is read
    Text written_lists[MOST_STORED_COLUMNS]; // and while one is written
} Database;

// An empty database, in a file that SQLite removes by itself.
Database *database_open(void);
// The same with the tables of a trace.
Database *database_temporary(void);
// Another way into the same tables, whose failures are its own.
Database *database_borrow(const Database *owner);
void database_close(Database *database);
bool database_ok(const Database *database, Error *error);
// From now on the user can cancel its statements, and they stop when its allowance is spent.
void database_watch(Database *database, const Progress *progress, const char *activity);

// Takes note of what an SQLite function returned. True if all is still well.
bool database_check(Database *database, int status);
void database_execute(Database *database, const char *format, ...) PRINTF_LIKE(2, 3);

typedef enum TableForm {
    FORM_PLAIN,
    FORM_TEMPORARY,
    FORM_ALL_RUNS, // T becomes stored_T, with a column `run` in front
} TableForm;

void database_create(Database *database, TableId id, TableForm form);
void database_insert(Database *database, TableId table, const void *row);
// Segments are most of a trace's rows, so they go in many at a time; database_finish() adds the
// last.
void database_queue_segment(Database *database, const SegmentRow *row);
// Ends the writing of a trace.
void database_finish(Database *database);

// Must be read to its end, or ended. A statement is prepared once, so two of the same cannot be
// open.
typedef struct Query {
    Database *database;
    SqlStatement *statement; // NULL after a failure
    TableId table;
} Query;

// `first` and `second` are the values of ?1 and ?2.
Query database_query(Database *database, const char *sql, uint32_t first, uint32_t second);
// The same, with SQL that is put together, and ?1 alone.
Query database_select(Database *database, uint32_t first, const char *format, ...)
    PRINTF_LIKE(3, 4);
// Runs a statement, and gives the first column of its first row, or 0 if it has none.
uint32_t database_number(Database *database, const char *sql, uint32_t first, uint32_t second);
// Whole rows, or only their keys. `clauses` is what follows "FROM table".
Query database_rows(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second);
Query database_keys(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second);

bool query_next(Query *query);
void query_end(Query *query);
// Fills a row, which must own nothing. A string that is NULL in the table is read as "".
bool query_row(Query *query, void *row);
// Adds all its rows to a vector of them.
#define rows_read(rows, ...)                                                                       \
    do {                                                                                           \
        Query rows_query = (__VA_ARGS__);                                                          \
        for (__typeof__(*(rows)->items) rows_next; query_row(&rows_query, &rows_next);)            \
            vector_push(rows, rows_next);                                                          \
    } while (0)
// These give the first column. The text lasts until the next call, and is NULL at the end.
bool query_number(Query *query, uint32_t *number);
const char *query_text(Query *query);
// Any column of the row in hand.
uint32_t query_column(const Query *query, int index);

// Never NULL. It lasts until the next row.
const char *column_string(SqlStatement *statement, int index);
// Reads a value into its member of `row`, and says whether it had the column's type. A string is
// not copied, and may be NULL; a list reuses the member's storage.
bool column_read(SqlStatement *statement, int index, const Column *column, void *row);

// The versions that are there at step ?1 but not at the later step ?2, and the other way round.
// A + keeps SQLite from choosing the index of that column.
#define ENDS_BETWEEN "WHERE until > ?1 AND until <= ?2 AND +since <= ?1"
#define BEGINS_BETWEEN "WHERE since > ?1 AND since <= ?2 AND +until > ?2"
