// Each table T of a run becomes stored_T, with a column `run` in front. The database is put
// together apart, and its bytes are then written like those of any other export.
#include "db/saved/saved.h"

#include "db/saved/validate.h"
#include "engine/base/file.h"

#include <sqlite3.h>

typedef struct Writer {
    Database *file;
    uint64_t checksum;
} Writer;

static void copy_table(Writer *writer, Database *run, uint32_t number, TableId table) {
    const char *name = table_of(table)->name;
    Query row = database_select(run, number, "SELECT ?1 AS run, * FROM %s", name);
    int count = sqlite3_column_count(row.statement);
    OWNED Text parameters = {0};
    for (int index = 0; index < count; index++)
        text_add(&parameters, index ? ", ?" : "?");
    Query insert = database_select(writer->file, 0, "INSERT INTO stored_%s VALUES (%s)", name,
                                   text_string(&parameters));
    while (!writer->file->status && query_next(&row)) {
        for (int index = 0; index < count; index++)
            database_check(writer->file,
                           sqlite3_bind_value(insert.statement, index + 1,
                                              sqlite3_column_value(row.statement, index)));
        query_next(&insert);
        if (table < TABLE_COUNT)
            writer->checksum += row_checksum(row.statement, name);
    }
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
    Database *run = database_borrow(trace->database);
    views_prepare_trace(run, trace);
    for (TableId table = 0; table <= TABLE_SLOT_COUNTS; table++)
        copy_table(writer, run, number, table);
    bool copied = database_ok(run, error);
    database_close(run);
    return copied;
}

static bool fill(Writer *writer, const Saved *saved, Error *error) {
    Database *file = writer->file;
    database_execute(file,
                     "PRAGMA page_size = 1024; PRAGMA journal_mode = OFF; PRAGMA cache_size = "
                     "-16000; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
                     SAVED_APPLICATION_ID, SAVED_VERSION);
    for (TableId table = 0; table <= TABLE_SLOT_COUNTS; table++)
        database_create(file, table, FORM_ALL_RUNS);
    for (TableId table = TABLE_BREAKPOINTS; table < ALL_TABLE_COUNT; table++)
        database_create(file, table, FORM_PLAIN);
    file->total = saved->runs.count > 1 ? saved->runs.count : 0;
    for (uint32_t index = 0; index < saved->runs.count; file->done = ++index)
        if (!will_reopen(saved->runs.items[index].trace, file->progress, error) ||
            !copy_run(writer, saved->runs.items[index].trace, index + 1, error))
            return false;
    database_insert(file, TABLE_INPUT, &saved->input);
    for (Query row = database_rows(file, TABLE_INPUT, "", 0, 0); query_next(&row);)
        writer->checksum += row_checksum(row.statement, "input");
    database_insert(file, TABLE_CHECKSUM, &(ChecksumRow){writer->checksum});
    vector_each (const char *, words, &saved->breakpoints)
        database_insert(file, TABLE_BREAKPOINTS, &(BreakpointRow){*words});
    views_create(file, &saved->runs, false);
    // Without ANALYZE, a client guesses that a run has ten rows, and joins in quadratic time.
    database_execute(file,
                     "CREATE INDEX entries_by_id ON stored_entries (run, id); "
                     "CREATE INDEX instructions_by_entry ON stored_instructions (run, entry); "
                     "ANALYZE; COMMIT");
    return database_ok(file, error);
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
    Writer writer = {.file = database_open()};
    database_watch(writer.file, progress, "saving the trace");
    bool written = fill(&writer, saved, error) && write_bytes(writer.file->handle, file, error);
    database_close(writer.file);
    return written;
}
