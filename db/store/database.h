// Writes and reads rows through SQLite.
//
// The first failure, a full disk say, is remembered. After it writes do nothing and queries find
// nothing, so a caller need only ask database_ok() when its work is done.
#pragma once

#include "db/store/rows.h"
#include "engine/base/error.h"

typedef struct Database Database;

// An empty trace in a file that SQLite removes by itself.
Database *database_temporary(void);
void database_close(Database *database);
bool database_ok(const Database *database, Error *error);

void database_insert(Database *database, TableId table, const void *row);
// Ends the writing.
void database_finish(Database *database);

// For the user's queries and for saving, which have statements of their own.
struct sqlite3 *database_connection(Database *database);

// Must be read to its end. A statement is prepared once, so two of the same cannot be open.
typedef struct Query {
    Database *database;
    struct sqlite3_stmt *statement;
    const Table *table;
} Query;

// `first` and `second` are the values of ?1 and ?2.
Query database_query(Database *database, const char *sql, uint32_t first, uint32_t second);
// Runs a statement to its end. Gives the first column of its last row, or 0 if it has none.
uint32_t database_number(Database *database, const char *sql, uint32_t first, uint32_t second);
// Whole rows, or only their keys. `clauses` is what follows "FROM table".
Query database_rows(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second);
Query database_keys(Database *database, TableId table, const char *clauses, uint32_t first,
                    uint32_t second);

// Fills a row, which must own nothing. A string that is NULL in the table is read as "".
bool query_row(Query *query, void *row);
// These give the first column. The text lasts until the next call, and is NULL at the end.
bool query_number(Query *query, uint32_t *number);
const char *query_text(Query *query);

// The versions that are there at step ?1 but not at the later step ?2, and the other way round.
// A + keeps SQLite from choosing the index of that column.
#define ENDS_BETWEEN "WHERE until > ?1 AND until <= ?2 AND +since <= ?1"
#define BEGINS_BETWEEN "WHERE since > ?1 AND since <= ?2 AND +until > ?2"
