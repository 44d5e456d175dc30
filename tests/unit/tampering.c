#include "tests/unit/tampering.h"

#include <stdio.h>

static void ask(sqlite3 *handle, Text *answer, const char *format, ...) PRINTF_LIKE(3, 4);
static void ask(sqlite3 *handle, Text *answer, const char *format, ...) {
    Text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    sqlite3_stmt *row;
    sqlite3_prepare_v2(handle, sql.bytes, -1, &row, NULL); // version 1 lacks some tables
    text_truncate(answer, 0);
    text_add(answer, sqlite3_step(row) == SQLITE_ROW ? column_string(row, 0) : "");
    sqlite3_finalize(row);
    text_free(&sql);
}

// Mostly values that might pass for true. `other` is the column's value in another row.
static void add_new_value(Text *sql, unsigned *seed, const char *column, const char *other) {
    static const char *const odd[] = {"0",  "-1",   "4294967294", "1e999", "NULL",
                                      "''", "'[]'", "'[0]'",      "x'00'", "'%s%n\033[2J\n\t漢'"};
    uint32_t way = below(seed, 12);
    if (way < 4)
        text_add(sql, *other ? other : "1");
    else if (way < 6)
        text_format(sql,
                    "CASE WHEN %s GLOB '[[]?*]' THEN json_set(%s, '$[' || (%u %% max(1, "
                    "json_array_length(%s))) || ']', %u) ELSE %u END",
                    column, column, below(seed, 64), column, below(seed, 1U << below(seed, 20)),
                    below(seed, 64));
    else if (way < 8)
        text_format(sql,
                    "CASE WHEN typeof(%s) != 'text' THEN %s + %d WHEN %s GLOB '[[]*]' THEN "
                    "json_set(%s, '$[%s]', %u) ELSE substr(%s, 1, %u) END",
                    column, column, (int)below(seed, 9) - 4, column, column,
                    below(seed, 2) ? "0" : "#", 1 + below(seed, 12), column, below(seed, 6));
    else if (way == 8)
        text_format(sql,
                    "CASE WHEN %s GLOB '[[]*]' THEN '[]' WHEN typeof(%s) = 'text' THEN "
                    "printf('%%.3000c', 'x') ELSE 0 END",
                    column, column);
    else
        text_add(sql, odd[below(seed, COUNT_OF(odd))]);
}

void tamper_with_rows(sqlite3 *handle, unsigned *seed) {
    static const char *const others[] = {"runs", "shown", "bookmarks", "breakpoints", "input"};
    uint32_t pick = below(seed, 3 * TABLE_COUNT + COUNT_OF(others));
    const char *table =
        pick < 3 * TABLE_COUNT ? table_of(pick / 3)->name : others[pick - 3 * TABLE_COUNT];
    Text column = {0}, key = {0}, other = {0}, sql = {0};
    ask(handle, &column,
        "SELECT name FROM pragma_table_info('stored_%s') WHERE cid = %u %% (SELECT count(*) FROM "
        "pragma_table_info('stored_%s'))",
        table, below(seed, 1 << 20), table);
    ask(handle, &key,
        "SELECT coalesce(group_concat(name), 'rowid') FROM pragma_table_info('stored_%s') WHERE pk",
        table);
    ask(handle, &other,
        "SELECT quote(%s) FROM stored_%s LIMIT 1 OFFSET %u %% max(1, (SELECT count(*) FROM "
        "stored_%s))",
        column.bytes, table, below(seed, 1 << 20), table);
    if (below(seed, 6)) {
        text_format(&sql, "UPDATE OR REPLACE stored_%s SET %s = ", table, column.bytes);
        add_new_value(&sql, seed, column.bytes, text_string(&other));
    } else {
        text_format(&sql, "DELETE FROM stored_%s", table);
    }
    // One row, a few, or all.
    uint32_t count = below(seed, 2) ? 1 : below(seed, 2) ? 5 : 0;
    if (count)
        text_format(&sql,
                    " WHERE (%s) IN (SELECT %s FROM stored_%s LIMIT %u OFFSET %u %% max(1, (SELECT "
                    "count(*) FROM stored_%s)))",
                    key.bytes, key.bytes, table, count, below(seed, 1 << 20), table);
    if (getenv("PASSWALK_SEED"))
        printf("%.300s\n", sql.bytes);
    sqlite3_exec(handle, sql.bytes, NULL, NULL, NULL); // SQLite itself refuses some
    text_free(&column);
    text_free(&key);
    text_free(&other);
    text_free(&sql);
}
