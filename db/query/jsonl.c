// A line that describes the trace, then a line for each step with the rows that end and begin
// there. SQLite's JSON functions do the writing; the queries are built from the tables' columns.
#include "db/query/jsonl.h"

#include "engine/base/utf8.h"

enum { JSONL_VERSION = 1 };

// 'name', value, ... as json_object() takes them.
static void add_members(Text *sql, TableId table, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        const Column *column = &table_of(table)->columns[index];
        const char *name = column->name;
        text_format(sql, "%s'%s', ", index ? ", " : "", name);
        if (column->type == COLUMN_LIST)
            text_format(sql, "json(%s)", name);
        else if (column->type == COLUMN_REAL)
            text_format(sql, "iif(%s > 1e308, 'infinite', %s)", name, name);
        else
            text_add(sql, name);
    }
}

// Adds a member for json_object(), named as the table is: an array of the rows that `clauses`
// choose, each an object of the first so many columns.
static void add_rows(Text *sql, TableId table, uint32_t columns, const char *clauses) {
    text_format(sql, "'%s', json((SELECT json_group_array(json_object(", table_of(table)->name);
    add_members(sql, table, columns);
    text_format(sql, ")) FROM %s %s))", table_of(table)->name, clauses);
}

static void build_heading_query(Text *sql) {
    static const TableId fixed[] = {TABLE_PASSES,    TABLE_ENTRIES,      TABLE_REGISTERS,
                                    TABLE_CLASSES,   TABLE_SUBREGISTERS, TABLE_MASKS,
                                    TABLE_OPCODES,   TABLE_SOURCES,      TABLE_LOCATIONS,
                                    TABLE_VARIABLES, TABLE_SYMBOLS};
    text_format(sql, "SELECT json_object('format', 'passwalk-trace', 'version', %d, ",
                JSONL_VERSION);
    text_add(sql, "'from_step', ?1, 'to_step', ?2, ");
    add_members(sql, TABLE_TRACE, table_of(TABLE_TRACE)->column_count);
    for (uint32_t index = 0; index < COUNT_OF(fixed); index++) {
        text_add(sql, ", ");
        add_rows(sql, fixed[index], table_of(fixed[index])->column_count, "");
    }
    text_add(sql, ") FROM trace");
}

static void build_step_query(Text *sql, const char *ended, const char *began) {
    text_truncate(sql, 0);
    text_add(
        sql,
        "SELECT json_object('step', step, "
        "'pass', (SELECT name FROM passes WHERE id = pass), "
        "'kind', kind, 'rule', rule, 'text', text, "
        "'registers', json(registers), 'entries', json(entries), "
        "'details', json((SELECT json_group_array(json_object('kind', kind, 'text', text, "
        "'candidates', json(candidates), 'holders', json(holders)))"
        " FROM details WHERE step = ?1)), "
        "'question', json((SELECT json_object('form', form, 'text', text, 'answers', "
        "json((SELECT json_group_array(json_object('verdict', verdict, 'text', text, "
        "'reason', reason)) FROM answers WHERE step = ?1))) FROM questions WHERE step = ?1)), ");
    add_rows(sql, TABLE_DECISIONS, table_of(TABLE_DECISIONS)->column_count, "WHERE step = ?1");
    text_add(sql, ", 'ended', json_object(");
    for (TableId table = FIRST_VERSIONED_TABLE; table < TABLE_COUNT; table++) {
        text_add(sql, table == FIRST_VERSIONED_TABLE ? "" : ", ");
        add_rows(sql, table, table_of(table)->key_count, ended);
    }
    text_add(sql, "), 'began', json_object(");
    for (TableId table = FIRST_VERSIONED_TABLE; table < TABLE_COUNT; table++) {
        text_add(sql, table == FIRST_VERSIONED_TABLE ? "" : ", ");
        add_rows(sql, table, table_of(table)->column_count - LIFETIME_COLUMNS, began);
    }
    text_add(sql, ")) FROM steps WHERE step = ?1");
}

// JSON must be UTF-8, which a file's name or a log need not be.
static void add_as_utf8(Text *text, const char *line) {
    while (*line) {
        const char *end = line;
        for (uint32_t code, length; (length = utf8_decode(end, &code));)
            end += length;
        text_add_bytes(text, line, (size_t)(end - line));
        text_add(text, *end ? "\uFFFD" : "");
        line = end + (*end != '\0');
    }
}

static void write_lines(Query query, FILE *file) {
    for (const char *line; (line = query_text(&query));) {
        OWNED Text mended = {0};
        add_as_utf8(&mended, line);
        (void)fprintf(file, "%s\n", text_string(&mended));
    }
}

bool jsonl_write(Trace *trace, uint32_t from, uint32_t to, FILE *file, const Progress *progress,
                 Error *error) {
    OWNED Text sql = {0};
    build_heading_query(&sql);
    write_lines(database_query(trace->database, sql.bytes, from, to), file);
    // The first step has nothing to build on, so all that holds there begins there.
    build_step_query(&sql, "WHERE 0", "WHERE since <= ?1 AND ?1 < until");
    write_lines(database_query(trace->database, sql.bytes, from, 0), file);
    build_step_query(&sql, "WHERE until = ?1", "WHERE since = ?1");
    bool wanted = true;
    for (uint32_t step = from + 1; step <= to && wanted && !ferror(file); step++) {
        write_lines(database_query(trace->database, sql.bytes, step, 0), file);
        wanted = progress_continue(progress, "exporting", step - from, to - from);
    }
    return wanted ? database_ok(trace->database, error) : fail_cancelled(error);
}
