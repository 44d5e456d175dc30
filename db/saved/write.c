// Each table T of a run becomes stored_T, with a column `run` in front. The database is put
// together apart, and its bytes are then written like those of any other export.
#include "db/saved/saved.h"

#include "db/saved/validate.h"
#include "engine/base/file.h"

typedef struct Writer {
    Connection file;
    uint64_t checksum;
} Writer;

// A table whose rows are kept in the order of their writing keeps that order here.
static void create_table(Writer *writer, Connection *run, const char *name) {
    sqlite3_stmt *shape = connection_prepare(
        run,
        "WITH columns AS (SELECT * FROM pragma_table_info('%s')) SELECT group_concat(name || ' ' "
        "|| type, ', '), (SELECT group_concat(name, ', ') FROM (SELECT name FROM columns WHERE pk "
        "ORDER BY pk)), max(pk) = 1 OR (SELECT sql LIKE '%%WITHOUT ROWID' FROM sqlite_master WHERE "
        "name = '%s') FROM columns",
        name, name);
    if (connection_next_row(run, shape)) {
        const char *key = column_string(shape, 1);
        connection_execute(&writer->file, "CREATE TABLE stored_%s (run INTEGER, %s%s%s%s)%s", name,
                           column_string(shape, 0), *key ? ", PRIMARY KEY (run, " : "", key,
                           *key ? ")" : "", sqlite3_column_int(shape, 2) ? " WITHOUT ROWID" : "");
    }
    sqlite3_finalize(shape);
}

static void copy_table(Writer *writer, Connection *run, uint32_t number, uint32_t table) {
    const char *name = viewed_table_at(table);
    sqlite3_stmt *row = connection_prepare(run, "SELECT %u AS run, * FROM %s", number, name);
    int count = sqlite3_column_count(row);
    OWNED Text parameters = {0};
    for (int index = 0; index < count; index++)
        text_add(&parameters, index ? ", ?" : "?");
    sqlite3_stmt *insert = connection_prepare(&writer->file, "INSERT INTO stored_%s VALUES (%s)",
                                              name, text_string(&parameters));
    while (!writer->file.status && connection_next_row(run, row)) {
        for (int index = 0; index < count; index++)
            connection_check(&writer->file, sqlite3_bind_value(insert, index + 1,
                                                               sqlite3_column_value(row, index)));
        connection_insert(&writer->file, insert, "");
        if (table < TABLE_COUNT)
            writer->checksum += row_checksum(row, name);
    }
    sqlite3_finalize(row);
    sqlite3_finalize(insert);
}

static bool still_well(const Connection *connection, Error *error) {
    if (connection->cancelled)
        return fail_cancelled(error);
    return !connection->status ||
           fail(error, "cannot put the file together: %s", connection->failure.bytes);
}

// A file that will be refused must not take the place of one that opens.
static bool will_reopen(const Trace *trace, const Progress *progress, Error *error) {
    Error fault = {0};
    if (trace_validate(trace->database, progress, &fault))
        return true;
    return fault.cancelled ? fail_cancelled(error)
                           : fail(error,
                                  "this trace would not open again, which is a fault in "
                                  "passwalk: %s",
                                  fault.message);
}

static bool copy_run(Writer *writer, const Trace *trace, uint32_t number, Error *error) {
    Connection run;
    connection_begin(&run, database_connection(trace->database), NULL, NULL);
    views_prepare_trace(&run, trace);
    for (uint32_t table = 0; viewed_table_at(table); table++) {
        if (number == 1)
            create_table(writer, &run, viewed_table_at(table));
        copy_table(writer, &run, number, table);
    }
    bool copied = still_well(&run, error);
    connection_end(&run);
    return copied;
}

static void add_input(Writer *writer, const SavedInput *input) {
    Connection *file = &writer->file;
    connection_execute(file, "CREATE TABLE stored_input (name TEXT, text TEXT, format TEXT, target "
                             "TEXT, description TEXT, lanes INTEGER, register_count INTEGER)");
    sqlite3_stmt *insert =
        connection_prepare(file, "INSERT INTO stored_input VALUES (?, ?, ?, ?, ?, ?, ?)");
    connection_insert(file, insert, "sssssuu", input->name, input->text, input->format,
                      input->target, input->description, input->lanes, input->register_count);
    sqlite3_finalize(insert);
    sqlite3_stmt *row = connection_prepare(file, "SELECT * FROM stored_input");
    if (connection_next_row(file, row))
        writer->checksum += row_checksum(row, "input");
    sqlite3_finalize(row);
}

static void add_breakpoints(Connection *file, const Saved *saved) {
    connection_execute(file, "CREATE TABLE stored_breakpoints (words TEXT)");
    sqlite3_stmt *insert = connection_prepare(file, "INSERT INTO stored_breakpoints VALUES (?)");
    vector_each (const char *, words, &saved->breakpoints)
        connection_insert(file, insert, "s", *words);
    sqlite3_finalize(insert);
}

static bool fill(Writer *writer, const Saved *saved, Error *error) {
    Connection *file = &writer->file;
    connection_execute(file,
                       "PRAGMA page_size = 1024; PRAGMA journal_mode = OFF; PRAGMA cache_size = "
                       "-16000; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
                       SAVED_APPLICATION_ID, SAVED_VERSION);
    file->total = saved->runs.count > 1 ? saved->runs.count : 0;
    for (uint32_t index = 0; index < saved->runs.count; file->done = ++index)
        if (!will_reopen(saved->runs.items[index].trace, file->progress, error) ||
            !copy_run(writer, saved->runs.items[index].trace, index + 1, error))
            return false;
    add_input(writer, &saved->input);
    add_breakpoints(file, saved);
    views_create(file, &saved->runs, false);
    // Without ANALYZE, a client guesses that a run has ten rows, and joins in quadratic time.
    connection_execute(file,
                       "CREATE TABLE stored_checksum (sum INTEGER); INSERT INTO stored_checksum "
                       "VALUES (0x%llx); CREATE INDEX entries_by_id ON stored_entries (run, id); "
                       "CREATE INDEX instructions_by_entry ON stored_instructions (run, entry); "
                       "ANALYZE; COMMIT",
                       (unsigned long long)writer->checksum);
    return still_well(file, error);
}

static bool write_bytes(sqlite3 *handle, FILE *file, Error *error) {
    sqlite3_int64 size = 0;
    sqlite3_serialize(handle, "main", &size, SQLITE_SERIALIZE_NOCOPY); // only measures it
    if (size > LARGEST_FILE)
        return fail(error, "the runs take more than the %d MB that a saved trace may have",
                    LARGEST_FILE >> 20);
    unsigned char *bytes = sqlite3_serialize(handle, "main", &size, 0);
    if (!bytes)
        return fail(error, "there is not enough memory to put the file together");
    (void)fwrite(bytes, 1, (size_t)size, file);
    sqlite3_free(bytes);
    return true;
}

bool saved_write(const Saved *saved, FILE *file, const Progress *progress, Error *error) {
    if (saved->runs.count > MOST_SAVED_RUNS)
        return fail(error, "a saved trace holds at most %d runs", MOST_SAVED_RUNS);
    if (saved->breakpoints.count > MOST_SAVED_BREAKPOINTS)
        return fail(error, "a saved trace holds at most %d breakpoints", MOST_SAVED_BREAKPOINTS);
    sqlite3 *handle = NULL;
    int status = sqlite3_open_v2("", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    Writer writer = {0};
    connection_begin(&writer.file, handle, progress, "saving the trace");
    connection_check(&writer.file, status);
    bool written = fill(&writer, saved, error) && write_bytes(handle, file, error);
    connection_end(&writer.file);
    sqlite3_close(handle);
    return written;
}
