#include "db/query/sql/views.h"

#include "engine/base/bits.h"
#include "engine/base/embedded.h"

#include <string.h>

const char *viewed_table_at(uint32_t index) {
    return index < TABLE_COUNT    ? table_of(index)->name
           : index == TABLE_COUNT ? "slot_counts"
                                  : NULL;
}

// The Fenwick tree that a snapshot keeps, with a row for each step at which a node changes.
static void count_slots(Connection *connection, const Trace *trace) {
    sqlite3_stmt *changes = connection_prepare(
        connection,
        "SELECT step, entry, sum(change) FROM (SELECT since AS step, entry, 1 AS change FROM "
        "main.instructions UNION ALL SELECT until, entry, -1 FROM main.instructions WHERE until <= "
        "%u) GROUP BY 1, 2 HAVING sum(change) ORDER BY 1",
        trace->heading.last_step);
    sqlite3_stmt *insert =
        connection_prepare(connection, "INSERT INTO slot_counts VALUES (?, ?, ?)");
    uint32_t *counts = memory_allocate(trace->entries.count + 1, sizeof *counts);
    OWNED Bits changed = {0};
    for (bool more = connection_next_row(connection, changes); more;) {
        uint32_t step = (uint32_t)sqlite3_column_int64(changes, 0);
        do {
            uint32_t position = trace->positions.items[sqlite3_column_int(changes, 1)];
            for (uint32_t node = position + 1;
                 trace->entries.items[position].numbered && node <= trace->entries.count;
                 node += node & -node) {
                counts[node] += (uint32_t)sqlite3_column_int(changes, 2);
                bits_add(&changed, node);
            }
            more = connection_next_row(connection, changes);
        } while (more && sqlite3_column_int64(changes, 0) == step);
        bits_each (node, &changed)
            connection_insert(connection, insert, "uuu", node, step, counts[node]);
        bits_clear(&changed);
    }
    free(counts);
    sqlite3_finalize(changes);
    sqlite3_finalize(insert);
}

void views_prepare_trace(Connection *connection, const Trace *trace) {
    sqlite3_stmt *made =
        connection_prepare(connection, "SELECT 1 FROM sqlite_master WHERE name = 'slot_counts'");
    bool ready = connection_next_row(connection, made);
    sqlite3_finalize(made);
    if (ready)
        return;
    // A trace has no journal, so this must not be cancelled half done.
    const Progress *progress = connection->progress;
    connection->progress = NULL;
    connection_execute(connection,
                       "SAVEPOINT counting; CREATE INDEX IF NOT EXISTS entries_by_id "
                       "ON entries (id); CREATE TABLE slot_counts (node INTEGER, step "
                       "INTEGER, count INTEGER, PRIMARY KEY (node, step)) WITHOUT ROWID");
    count_slots(connection, trace);
    connection_execute(connection, "RELEASE counting");
    if (connection->status)
        sqlite3_exec(connection->handle, "DROP TABLE slot_counts; RELEASE counting", NULL, NULL,
                     NULL);
    connection->progress = progress;
}

static void create_from(Connection *connection, const char *path, bool temporary) {
    static const char create[] = "\nCREATE ";
    OWNED Text sql = {0};
    const char *rest = embedded_find(path)->text;
    for (const char *next; temporary && (next = strstr(rest, create)); rest = next + strlen(create))
        text_format(&sql, "%.*s%sTEMP ", (int)(next - rest), rest, create);
    connection_execute(connection, "%s%s", text_string(&sql), rest);
}

static void add_run(Connection *connection, const StoredRun *run, uint32_t number) {
    const TraceRow *heading = &run->trace->heading;
    const PassRow *last = &vector_last(&run->trace->passes);
    sqlite3_stmt *insert = connection_prepare(
        connection, "INSERT INTO stored_runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    connection_insert(connection, insert, "uuusssssuuudddddu", number, run->base + 1, run->step,
                      heading->function, heading->file, heading->target, heading->options,
                      heading->failure, heading->last_step, last->instructions, last->copies,
                      last->spills, last->reloads, last->copy_cost, last->spill_cost,
                      last->reload_cost, heading->observed);
    sqlite3_finalize(insert);
    insert = connection_prepare(connection, "INSERT INTO stored_bookmarks VALUES (?, ?, ?, ?)");
    vector_each (const Bookmark, bookmark, &run->trace->bookmarks)
        connection_insert(connection, insert, "uuss", number, bookmark->step, bookmark->name,
                          bookmark->note);
    sqlite3_finalize(insert);
}

void views_create(Connection *connection, const StoredRuns *runs, bool temporary) {
    create_from(connection, "db/store/session.sql", temporary);
    connection_execute(connection, "INSERT INTO stored_shown VALUES (%u, %u)", runs->shown + 1,
                       runs->items[runs->shown].step);
    for (uint32_t index = 0; index < runs->count; index++)
        add_run(connection, &runs->items[index], index + 1);
    const char *name;
    for (uint32_t index = 0; (name = viewed_table_at(index)); index++)
        if (temporary)
            connection_execute(connection, "CREATE TEMP VIEW raw_%s AS SELECT * FROM main.%s", name,
                               name);
        else
            connection_execute(connection,
                               "CREATE VIEW raw_%s AS SELECT * FROM stored_%s WHERE run = (SELECT "
                               "run FROM stored_shown)",
                               name, name);
    create_from(connection, "db/store/views.sql", temporary);
}
