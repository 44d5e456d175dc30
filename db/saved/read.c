// The file is someone else's. SQLite sees only a copy of its bytes, runs none of its SQL, and may
// work only as long as its size warrants. Each run's rows are checked for their types and copied
// to a fresh database, which validate.c then judges.
#include "db/saved/saved.h"

#include "db/saved/migration.h"
#include "db/saved/validate.h"
#include "engine/base/file.h"

#include <math.h>
#include <string.h>

enum { HEADER_SIZE = 100, INSTRUCTIONS_PER_BYTE = 50 };
// Offsets in SQLite's header.
enum { AT_PAGE_SIZE = 16, AT_JOURNAL = 18, AT_PAGE_COUNT = 28, AT_VERSION = 60, AT_ID = 68 };

static const char magic[] = "SQLite format 3";

typedef struct Reader {
    Connection file;
    Location location;
    Saved *saved;
    Work *work; // if that alone is wanted
    uint32_t version;
    uint64_t checksum;
    int64_t bytes_left; // pages that share others could otherwise hold far more than the file does
    Error *error;
} Reader;

static bool damaged(Reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
static bool damaged(Reader *reader, const char *format, ...) {
    OWNED Text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&cause, format, arguments);
    va_end(arguments);
    fail_at(reader->error, reader->location, "this saved trace is damaged: %s", cause.bytes);
    return false;
}

static bool still_well(Reader *reader) {
    if (reader->file.cancelled)
        return fail_cancelled(reader->error);
    if (!reader->file.allowance || reader->bytes_left < 0)
        return damaged(reader, "its tables hold more than fits in it");
    return !reader->file.status || damaged(reader, "%s", reader->file.failure.bytes);
}

// The header

static uint32_t big_endian(const Text *bytes, size_t offset, size_t length) {
    uint32_t number = 0;
    while (length--)
        number = number << 8 | (unsigned char)bytes->bytes[offset++];
    return number;
}

static bool check_header(Reader *reader, const Text *bytes) {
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

static void open_copy(Reader *reader, Text *bytes, const Progress *progress) {
    sqlite3 *handle = NULL;
    int status =
        sqlite3_open_v2(":memory:", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    Connection *file = &reader->file;
    connection_begin(file, handle, progress, "reading the trace");
    if (!connection_check(file, status))
        return;
    sqlite3_int64 size = (sqlite3_int64)bytes->length;
    file->allowance = (uint64_t)size * INSTRUCTIONS_PER_BYTE;
    reader->bytes_left = size;
    // A client may have switched the file to write-ahead logging, which a copy cannot use.
    bytes->bytes[AT_JOURNAL] = bytes->bytes[AT_JOURNAL + 1] = 1;
    connection_check(file, sqlite3_deserialize(handle, "main", (unsigned char *)bytes->bytes, size,
                                               size, SQLITE_DESERIALIZE_READONLY));
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(handle, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, (int)size);
    connection_execute(file, "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
}

// Rows

// How many columns stored_NAME has. A computed one would run the file's SQL.
static int count_columns(Reader *reader, const char *name) {
    enum { HIDDEN = 6 };
    sqlite3_stmt *column = connection_prepare(&reader->file, "PRAGMA table_xinfo(stored_%s)", name);
    int count = 0;
    for (; connection_next_row(&reader->file, column); count++)
        if (sqlite3_column_int(column, HIDDEN))
            connection_check(&reader->file, SQLITE_CORRUPT);
    sqlite3_finalize(column);
    return count;
}

static sqlite3_stmt *select_from(Reader *reader, const char *name, const char *columns) {
    count_columns(reader, name);
    return connection_prepare(&reader->file, "SELECT %s FROM stored_%s", columns, name);
}

static bool next_row(Reader *reader, sqlite3_stmt *row) {
    return --reader->bytes_left >= 0 && connection_next_row(&reader->file, row);
}

static bool take_number(sqlite3_stmt *row, int index, uint32_t *number) {
    bool whole = sqlite3_column_type(row, index) == SQLITE_INTEGER;
    int64_t value = whole ? sqlite3_column_int64(row, index) : -1;
    *number = (uint32_t)value;
    return value >= 0 && value < UINT32_MAX;
}

// The string lasts until the next row.
static bool take_string(Reader *reader, sqlite3_stmt *row, int index, const char **string) {
    int type = sqlite3_column_type(row, index);
    if (type != SQLITE_TEXT && type != SQLITE_NULL)
        return false;
    *string = column_string(row, index);
    int length = sqlite3_column_bytes(row, index);
    reader->bytes_left -= length;
    return strlen(*string) == (size_t)length;
}

// "[" [NUMBER {"," NUMBER}] "]"
static bool take_list(const char *json, Numbers *list) {
    list->count = 0;
    if (!strcmp(json, "[]"))
        return true;
    for (char before = '['; *json == before && json[1] >= '0' && json[1] <= '9'; before = ',') {
        char *end;
        unsigned long long number = strtoull(json + 1, &end, 10);
        if (number >= UINT32_MAX)
            return false;
        vector_push(list, (uint32_t)number);
        json = end;
    }
    return list->count && !strcmp(json, "]");
}

static bool take_member(Reader *reader, sqlite3_stmt *row, int index, ColumnType type,
                        void *member) {
    int found = sqlite3_column_type(row, index);
    const char *json;
    switch (type) {
    case COLUMN_NUMBER:
        return take_number(row, index, member);
    case COLUMN_BITS:
        *(int64_t *)member = sqlite3_column_int64(row, index);
        return found == SQLITE_INTEGER;
    case COLUMN_REAL:
        *(double *)member = found == SQLITE_NULL ? NAN : sqlite3_column_double(row, index);
        return found != SQLITE_TEXT && found != SQLITE_BLOB;
    case COLUMN_STRING:
        *(const char **)member = NULL;
        return found == SQLITE_NULL || take_string(reader, row, index, member);
    case COLUMN_LIST:
        return take_string(reader, row, index, &json) && take_list(json, member);
    }
    return false;
}

// -1 if there is none.
static int column_named(sqlite3_stmt *row, const char *name) {
    int index = sqlite3_column_count(row);
    while (index-- && sqlite3_stricmp(sqlite3_column_name(row, index), name))
        continue;
    return index;
}

// In the order in which they were saved. A table or a column that is newer than the file reads as
// empty.
static bool copy_table(Reader *reader, uint32_t run, TableId id, Database *database) {
    const Table *table = table_of(id);
    if (!count_columns(reader, table->name))
        return still_well(reader);
    sqlite3_stmt *row = connection_prepare(
        &reader->file, "SELECT * FROM stored_%s NOT INDEXED WHERE run = %u", table->name, run);
    int *indexes = memory_allocate(table->column_count, sizeof *indexes);
    for (uint32_t column = 0; column < table->column_count; column++)
        indexes[column] = column_named(row, table->columns[column].name);
    void *members = memory_allocate(1, table->row_size);
    const Column *end = table->columns + table->column_count, *wrong = NULL;
    while (!wrong && next_row(reader, row)) {
        for (const Column *column = table->columns; !wrong && column < end; column++) {
            int index = indexes[column - table->columns];
            if (index >= 0 &&
                !take_member(reader, row, index, column->type, row_member(members, column)))
                wrong = column;
        }
        reader->checksum += row_checksum(row, table->name);
        if (!wrong)
            database_insert(database, id, members);
    }
    for (const Column *column = table->columns; column < end; column++)
        if (column->type == COLUMN_LIST)
            vector_free((Numbers *)row_member(members, column));
    free(members);
    free(indexes);
    sqlite3_finalize(row);
    return wrong ? damaged(reader, "in run %u, %s.%s holds a value of the wrong kind", run,
                           table->name, wrong->name)
                 : still_well(reader);
}

// The parts of the file

static Trace *read_trace(Reader *reader, uint32_t run) {
    Database *database = database_temporary();
    bool copied = true;
    for (TableId table = 0; copied && table < TABLE_COUNT; table++)
        copied = copy_table(reader, run, table, database);
    Error fault = {0};
    if (copied) {
        database_finish(database);
        migrate_run(database, reader->version);
        if (trace_validate(database, reader->file.progress, &fault))
            return trace_open(database, reader->error);
        if (fault.cancelled)
            fail_cancelled(reader->error);
        else
            damaged(reader, "in run %u, %s", run, fault.message);
    }
    database_close(database);
    return NULL;
}

static bool list_runs(Reader *reader) {
    StoredRuns *runs = &reader->saved->runs;
    sqlite3_stmt *row = select_from(reader, "runs", "run, base, step");
    bool sound = true;
    while (sound && next_row(reader, row)) {
        StoredRun run = {0};
        uint32_t number;
        sound = take_number(row, 0, &number) && number == runs->count + 1 &&
                number <= MOST_SAVED_RUNS && take_number(row, 1, &run.base) &&
                --run.base < MAXIMUM(runs->count, 1) && take_number(row, 2, &run.step);
        vector_push(runs, run);
    }
    sqlite3_finalize(row);
    return still_well(reader) &&
           ((sound && runs->count) || damaged(reader, "its list of runs is wrong"));
}

static bool read_runs(Reader *reader) {
    StoredRuns *runs = &reader->saved->runs;
    for (uint32_t index = 0; index < runs->count; index++) {
        StoredRun *run = &runs->items[index];
        run->trace = read_trace(reader, index + 1);
        if (!run->trace)
            return false;
        if (run->step > run->trace->heading.last_step)
            return damaged(reader, "run %u was left at a step that it does not have", index + 1);
    }
    return true;
}

// The run and the step in a row's first two columns; NULL unless both exist.
static StoredRun *take_place(Reader *reader, sqlite3_stmt *row, uint32_t *step) {
    StoredRuns *runs = &reader->saved->runs;
    uint32_t number;
    if (!take_number(row, 0, &number) || number - 1 >= runs->count || !take_number(row, 1, step))
        return NULL;
    StoredRun *run = &runs->items[number - 1];
    return *step <= run->trace->heading.last_step ? run : NULL;
}

static bool read_shown(Reader *reader) {
    sqlite3_stmt *row = select_from(reader, "shown", "run, step");
    uint32_t step;
    StoredRun *run = next_row(reader, row) ? take_place(reader, row, &step) : NULL;
    sqlite3_finalize(row);
    if (run) {
        run->step = step;
        reader->saved->runs.shown = (uint32_t)(run - reader->saved->runs.items);
    }
    return still_well(reader) && (run || damaged(reader, "it has no such step as the one shown"));
}

static bool read_bookmarks(Reader *reader) {
    sqlite3_stmt *row = select_from(reader, "bookmarks", "run, step, name, note");
    bool sound = true;
    while (sound && next_row(reader, row)) {
        uint32_t step;
        const char *name, *note;
        StoredRun *run = take_place(reader, row, &step);
        Bookmarks *bookmarks = run ? &run->trace->bookmarks : NULL;
        sound = run && bookmarks_before(bookmarks, step) == bookmarks->count &&
                take_string(reader, row, 2, &name) && take_string(reader, row, 3, &note);
        if (sound) {
            bookmark_set(bookmarks, step, name, note);
            bookmarks->unsaved = false;
        }
    }
    sqlite3_finalize(row);
    return still_well(reader) && (sound || damaged(reader, "a bookmark is wrong"));
}

// A file with no such table has none.
static bool read_breakpoints(Reader *reader) {
    Saved *saved = reader->saved;
    if (!count_columns(reader, "breakpoints"))
        return still_well(reader);
    sqlite3_stmt *row = select_from(reader, "breakpoints", "words");
    bool sound = true;
    for (const char *words; sound && next_row(reader, row);) {
        sound = saved->breakpoints.count < MOST_SAVED_BREAKPOINTS &&
                take_string(reader, row, 0, &words) && *words;
        if (sound)
            vector_push(&saved->breakpoints, arena_string(&saved->arena, words, strlen(words)));
    }
    sqlite3_finalize(row);
    return still_well(reader) && (sound || damaged(reader, "a breakpoint is wrong"));
}

static bool read_input(Reader *reader) {
    SavedInput *input = &reader->saved->input;
    const char **strings[] = {&input->name, &input->text, &input->format, &input->target,
                              &input->description};
    sqlite3_stmt *row = select_from(
        reader, "input", "name, text, format, target, description, lanes, register_count");
    bool sound = next_row(reader, row);
    int index = 0;
    for (const char *string; sound && index < (int)COUNT_OF(strings); index++)
        if ((sound = take_string(reader, row, index, &string)))
            *strings[index] = arena_string(&reader->saved->arena, string, strlen(string));
    sound = sound && take_number(row, index, &input->lanes) &&
            take_number(row, index + 1, &input->register_count);
    reader->checksum += row_checksum(row, "input");
    sqlite3_finalize(row);
    return still_well(reader) && (sound || damaged(reader, "its input is missing or wrong"));
}

static bool compare_checksum(Reader *reader) {
    sqlite3_stmt *row = select_from(reader, "checksum", "sum");
    reader->saved->altered =
        !next_row(reader, row) || (uint64_t)sqlite3_column_int64(row, 0) != reader->checksum;
    sqlite3_finalize(row);
    return still_well(reader);
}

static bool read_whole(Reader *reader) {
    return list_runs(reader) && read_runs(reader) && read_shown(reader) && read_bookmarks(reader) &&
           read_breakpoints(reader) && read_input(reader) && compare_checksum(reader);
}

static bool read_work_items(Reader *reader, WorkKind kind, const char *table, const char *columns) {
    sqlite3_stmt *row = select_from(reader, table, columns);
    bool sound = true;
    while (sound && next_row(reader, row)) {
        WorkItem item = {.kind = kind};
        sound = take_number(row, 0, &item.run) && take_number(row, 1, &item.step) &&
                take_string(reader, row, 2, &item.name) && take_string(reader, row, 3, &item.text);
        if (sound)
            work_add(reader->work, item);
    }
    sqlite3_finalize(row);
    return still_well(reader) && (sound || damaged(reader, "one of its %s is wrong", table));
}

static bool read_work(Reader *reader) {
    return read_work_items(reader, WORK_RUN, "runs", "run - 1, base - 1, function, options") &&
           read_work_items(reader, WORK_BOOKMARK, "bookmarks", "run - 1, step, name, note") &&
           (!count_columns(reader, "breakpoints") ||
            read_work_items(reader, WORK_BREAKPOINT, "breakpoints", "0, 0, '', words"));
}

static bool read_file(Reader *reader, bool (*read)(Reader *reader), const Progress *progress) {
    OWNED Text bytes = {0};
    bool done =
        file_read(reader->location.file, &bytes, reader->error) && check_header(reader, &bytes);
    if (done) {
        open_copy(reader, &bytes, progress);
        done = read(reader);
        connection_end(&reader->file);
        sqlite3_close(reader->file.handle);
    }
    return done;
}

bool saved_read(const char *path, Saved *saved, const Progress *progress, Error *error) {
    Reader reader = {.location.file = path, .saved = saved, .error = error};
    bool done = read_file(&reader, read_whole, progress);
    if (!done)
        saved_free(saved);
    return done;
}

bool saved_read_work(const char *path, Work *work, Error *error) {
    return read_file(&(Reader){.location.file = path, .work = work, .error = error}, read_work,
                     NULL);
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
    vector_free(&saved->runs);
    vector_free(&saved->breakpoints);
    arena_free(&saved->arena);
}
