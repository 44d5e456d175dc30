// The file is someone else's. SQLite sees only a copy of its bytes, runs none of its SQL, and may
// work only as long as its size warrants. Each run's rows are checked for their types and copied
// to a fresh database, which validate.c then judges.
#include "db/saved/saved.h"

#include "db/saved/migration.h"
#include "db/saved/validate.h"
#include "engine/base/file.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

enum { HEADER_SIZE = 100, INSTRUCTIONS_PER_BYTE = 50 };
// Offsets in SQLite's header.
enum { AT_PAGE_SIZE = 16, AT_JOURNAL = 18, AT_PAGE_COUNT = 28, AT_VERSION = 60, AT_ID = 68 };

static const char magic[] = "SQLite format 3";

typedef struct SavedReader {
    Database *file;
    Location location;
    Saved *saved;
    Work *work;
    uint32_t run;   // the one being read; 0 for the tables that belong to none
    Database *copy; // of that run
    TableId table;  // the one being read
    uint32_t version;
    uint64_t checksum;
    int64_t bytes_left; // pages that share others could otherwise hold far more than the file does
    Error *error;
} SavedReader;

static bool damaged(SavedReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
static bool damaged(SavedReader *reader, const char *format, ...) {
    OWNED Text cause = {0};
    if (reader->run)
        text_format(&cause, "in run %u, ", reader->run);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&cause, format, arguments);
    va_end(arguments);
    return fail_at(reader->error, reader->location, "this saved trace is damaged: %s", cause.bytes);
}

static bool still_well(SavedReader *reader) {
    if (reader->file->cancelled)
        return fail_cancelled(reader->error);
    if (!reader->file->allowance || reader->bytes_left < 0)
        return damaged(reader, "its tables hold more than fits in it");
    return !reader->file->status || damaged(reader, "%s", reader->file->failure);
}

// The header

static uint32_t big_endian(const Text *bytes, size_t offset, size_t length) {
    uint32_t number = 0;
    while (length--)
        number = number << 8 | (unsigned char)bytes->bytes[offset++];
    return number;
}

static bool check_header(SavedReader *reader, const Text *bytes) {
    Error *error = reader->error;
    if (!bytes->length || memcmp(bytes->bytes, magic, MINIMUM(bytes->length, sizeof magic)) != 0)
        return fail_at(error, reader->location, "this is not a saved trace: it is %s",
                       bytes->length ? "no SQLite database" : "empty");
    if (bytes->length < HEADER_SIZE)
        return damaged(reader, "it is cut short, at %zu bytes", bytes->length);
    if (big_endian(bytes, AT_ID, 4) != SAVED_APPLICATION_ID)
        return fail_at(error, reader->location,
                       "this is not a saved trace: it is another program's SQLite database");
    uint32_t version = reader->version = big_endian(bytes, AT_VERSION, 4);
    if (version > SAVED_VERSION)
        return fail_at(error, reader->location,
                       "this trace is in version %u of the format, and this passwalk reads up to "
                       "version %d; use a newer passwalk",
                       version, SAVED_VERSION);
    if (!version)
        return damaged(reader, "it has no format version");
    uint64_t page = big_endian(bytes, AT_PAGE_SIZE, 2);
    uint64_t whole = (page == 1 ? 1 << 16 : page) * big_endian(bytes, AT_PAGE_COUNT, 4);
    return bytes->length >= whole || damaged(reader, "it is cut short, at %zu of %llu bytes",
                                             bytes->length, (unsigned long long)whole);
}

static void open_copy(SavedReader *reader, Text *bytes, const Progress *progress) {
    Database *file = reader->file = database_open();
    sqlite3 *handle = file->handle;
    database_watch(file, progress, "reading the trace");
    if (file->status)
        return;
    sqlite3_int64 size = (sqlite3_int64)bytes->length;
    file->allowance = (uint64_t)size * INSTRUCTIONS_PER_BYTE;
    reader->bytes_left = size;
    // A client may have switched the file to write-ahead logging, which a copy cannot use.
    bytes->bytes[AT_JOURNAL] = bytes->bytes[AT_JOURNAL + 1] = 1;
    database_check(file, sqlite3_deserialize(handle, "main", (unsigned char *)bytes->bytes, size,
                                             size, SQLITE_DESERIALIZE_READONLY));
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(handle, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, (int)size);
    database_execute(file, "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
}

// Rows

// Takes in a row whose strings last only for the call. False if the file is damaged.
typedef bool RowTaker(SavedReader *reader, const void *row);

// A computed column would run the file's SQL.
static bool has_table(SavedReader *reader, const char *name) {
    enum { HIDDEN = 6 };
    bool found = false;
    Query column = database_select(reader->file, 0, "PRAGMA table_xinfo(stored_%s)", name);
    for (; query_next(&column); found = true)
        if (sqlite3_column_int(column.statement, HIDDEN))
            database_check(reader->file, SQLITE_CORRUPT);
    return found;
}

// -1 if there is none.
static int column_named(SqlStatement *row, const char *name) {
    int index = sqlite3_column_count(row);
    while (index-- && sqlite3_stricmp(sqlite3_column_name(row, index), name))
        continue;
    return index;
}

static bool read_column(SavedReader *reader, SqlStatement *row, int index, const Column *column,
                        void *members) {
    if (index >= 0 && !column_read(row, index, column, members))
        return false;
    if (index < 0 && column->type == COLUMN_REAL && column->meaning & OR_NONE)
        *(double *)row_member(members, column) = NAN;
    const char **string = row_member(members, column);
    if (column->type == COLUMN_STRING && !reader->run && !*string)
        *string = "";
    if (index < 0 || (column->type != COLUMN_STRING && column->type != COLUMN_LIST))
        return true;
    int length = sqlite3_column_bytes(row, index);
    reader->bytes_left -= length;
    return strlen(column_string(row, index)) == (size_t)length;
}

// In the order in which they were saved. A table or a column that the file lacks reads as empty.
static bool read_table(SavedReader *reader, TableId id, RowTaker *take) {
    const Table *table = table_of(reader->table = id);
    const char *name = table->name + (reader->run ? 0 : strlen("stored_"));
    if (!has_table(reader, name))
        return still_well(reader);
    Query row = database_select(reader->file, reader->run, "SELECT * FROM stored_%s NOT INDEXED %s",
                                name, reader->run ? "WHERE run = ?1" : "");
    const Column *end = table->columns + table->column_count;
    OWNED int *indexes = memory_allocate(table->column_count, sizeof *indexes);
    for (const Column *column = table->columns; column < end; column++)
        indexes[column - table->columns] = column_named(row.statement, column->name);
    OWNED void *members = memory_allocate(1, table->row_size);
    bool sound = true;
    while (sound && --reader->bytes_left >= 0 && query_next(&row)) {
        for (const Column *column = table->columns; sound && column < end; column++)
            if (!read_column(reader, row.statement, indexes[column - table->columns], column,
                             members))
                sound =
                    damaged(reader, "%s.%s holds a value of the wrong kind", name, column->name);
        sound = sound && take(reader, members);
        if (reader->run || id == TABLE_INPUT)
            reader->checksum += row_checksum(row.statement, name);
    }
    for (const Column *column = table->columns; column < end; column++)
        if (column->type == COLUMN_LIST)
            vector_free((Numbers *)row_member(members, column));
    return sound && still_well(reader);
}

// The user's work

static const char *kept(SavedReader *reader, const char *string) {
    return arena_string(&reader->saved->arena, string, strlen(string));
}

static bool take_run(SavedReader *reader, const void *row) {
    const RunRow *run = row;
    StoredRuns *runs = &reader->saved->runs;
    if (run->run != runs->count + 1 || run->run > MOST_SAVED_RUNS ||
        run->base - 1 >= MAXIMUM(runs->count, 1))
        return damaged(reader, "its list of runs is wrong");
    work_add(reader->work,
             (WorkItem){WORK_RUN, runs->count, run->base - 1, run->function, run->options});
    vector_push(runs, (StoredRun){.base = run->base - 1,
                                  .step = run->step,
                                  .variant = *run->variant ? kept(reader, run->variant) : NULL});
    return true;
}

static bool take_bookmark(SavedReader *reader, const void *row) {
    const BookmarkRow *mark = row;
    work_add(reader->work,
             (WorkItem){WORK_BOOKMARK, mark->run - 1, mark->step, mark->name, mark->note});
    return true;
}

static bool take_breakpoint(SavedReader *reader, const void *row) {
    const char *words = ((const BreakpointRow *)row)->words;
    if (!*words || reader->saved->breakpoints.count == MOST_SAVED_BREAKPOINTS)
        return damaged(reader, "a breakpoint is wrong");
    work_add(reader->work, (WorkItem){WORK_BREAKPOINT, 0, 0, "", words});
    vector_push(&reader->saved->breakpoints, kept(reader, words));
    return true;
}

static bool read_work(SavedReader *reader) {
    return read_table(reader, TABLE_RUNS, take_run) &&
           (reader->saved->runs.count || damaged(reader, "it has no runs")) &&
           read_table(reader, TABLE_BOOKMARKS, take_bookmark) &&
           read_table(reader, TABLE_BREAKPOINTS, take_breakpoint);
}

// The rest of the file

static bool take_recorded(SavedReader *reader, const void *row) {
    database_insert(reader->copy, reader->table, row);
    return true;
}

static Trace *read_trace(SavedReader *reader) {
    Database *copy = reader->copy = database_temporary();
    bool copied = true;
    for (TableId table = 0; copied && table < TABLE_COUNT; table++)
        copied = read_table(reader, table, take_recorded);
    Error fault = {0};
    if (copied) {
        // The migration works on rows that are not yet validated, so it too has an allowance.
        database_watch(copy, reader->file->progress, reader->file->activity);
        copy->allowance = reader->file->allowance;
        migrate_run(copy, reader->version);
        database_watch(copy, NULL, NULL);
        database_finish(copy);
        if (trace_validate(copy, reader->file->progress, &fault))
            return trace_open(copy, reader->error);
        if (fault.cancelled)
            fail_cancelled(reader->error);
        else
            damaged(reader, "%s", fault.message);
    }
    database_close(copy);
    return NULL;
}

// NULL unless the file has that run, and the run that step.
static StoredRun *run_with_step(SavedReader *reader, uint32_t index, uint32_t step) {
    StoredRuns *runs = &reader->saved->runs;
    bool exists = index < runs->count && step <= runs->items[index].trace->heading.last_step;
    return exists ? &runs->items[index] : NULL;
}

static bool read_traces(SavedReader *reader) {
    vector_each (StoredRun, run, &reader->saved->runs) {
        reader->run++;
        if (!(run->trace = read_trace(reader)))
            return false;
        if (run->step > run->trace->heading.last_step)
            return damaged(reader, "it has no such step as the one where it was left");
    }
    reader->run = 0;
    vector_each (const WorkItem, item, reader->work) {
        if (item->kind != WORK_BOOKMARK)
            continue;
        StoredRun *run = run_with_step(reader, item->run, item->step);
        Bookmarks *bookmarks = run ? &run->trace->bookmarks : NULL;
        if (!run || bookmarks_before(bookmarks, item->step) < bookmarks->count)
            return damaged(reader, "a bookmark is wrong");
        bookmark_set(bookmarks, item->step, item->name, item->text);
        bookmarks->unsaved = false;
    }
    return true;
}

static bool take_shown(SavedReader *reader, const void *row) {
    const ShownRow *shown = row;
    StoredRun *run = run_with_step(reader, shown->run - 1, shown->step);
    if (!run)
        return damaged(reader, "it has no such step as the one shown");
    run->step = shown->step;
    reader->saved->runs.shown = shown->run - 1;
    return true;
}

static bool take_input(SavedReader *reader, const void *row) {
    SavedInput *input = &reader->saved->input;
    *input = *(const SavedInput *)row;
    const char **strings[] = {&input->name, &input->text, &input->format, &input->target,
                              &input->description};
    for (uint32_t index = 0; index < COUNT_OF(strings); index++)
        *strings[index] = kept(reader, *strings[index]);
    return true;
}

static bool take_checksum(SavedReader *reader, const void *row) {
    reader->saved->altered = ((const ChecksumRow *)row)->sum != reader->checksum;
    return true;
}

static bool read_whole(SavedReader *reader) {
    Saved *saved = reader->saved;
    saved->altered = true;
    saved->runs.shown = NOWHERE;
    return read_work(reader) && read_traces(reader) &&
           read_table(reader, TABLE_SHOWN, take_shown) &&
           (saved->runs.shown != NOWHERE || damaged(reader, "it shows no step")) &&
           read_table(reader, TABLE_INPUT, take_input) &&
           (saved->input.name || damaged(reader, "its input is missing")) &&
           read_table(reader, TABLE_CHECKSUM, take_checksum);
}

static bool read_file(SavedReader *reader, bool (*read)(SavedReader *reader),
                      const Progress *progress) {
    OWNED Text bytes = {0};
    if (!file_read(reader->location.file, &bytes, reader->error) || !check_header(reader, &bytes))
        return false;
    open_copy(reader, &bytes, progress);
    bool done = read(reader);
    database_close(reader->file);
    return done;
}

bool saved_read(const char *path, Saved *saved, const Progress *progress, Error *error) {
    Work work = {0};
    SavedReader reader = {.location.file = path, .saved = saved, .work = &work, .error = error};
    bool done = read_file(&reader, read_whole, progress);
    work_free(&work);
    if (!done)
        saved_free(saved);
    return done;
}

bool saved_read_work(const char *path, Work *work, Error *error) {
    Saved saved = {0};
    SavedReader reader = {.location.file = path, .saved = &saved, .work = work, .error = error};
    bool done = read_file(&reader, read_work, NULL);
    saved_free(&saved);
    return done;
}

bool saved_is_database(const char *path) {
    char start[sizeof magic];
    FILE *file = fopen(path, "rb");
    bool is = file && fread(start, sizeof start, 1, file) && !memcmp(start, magic, sizeof magic);
    if (file)
        (void)fclose(file);
    return is;
}

void saved_free(Saved *saved) {
    vector_each (StoredRun, run, &saved->runs)
        trace_close(run->trace);
    vector_free(&saved->runs, &saved->breakpoints);
    arena_free(&saved->arena);
}
