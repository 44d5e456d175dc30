#include "db/query/sql/views.h"

#include "engine/base/bits.h"
#include "engine/base/embedded.h"

#include <sqlite3.h>
#include <string.h>

static void count_slots(Database *database, const Trace *trace) {
    Query changes = database_query(
        database,
        "SELECT step, entry, sum(change) FROM ("
        "SELECT since AS step, entry, 16 AS change FROM main.instructions "
        "UNION ALL SELECT until, entry, -16 FROM main.instructions WHERE until <= ?1 "
        "UNION ALL SELECT since, entry, distance - 16 FROM main.gaps "
        "UNION ALL SELECT until, entry, 16 - distance FROM main.gaps WHERE until <= ?1"
        ") GROUP BY 1, 2 HAVING sum(change) ORDER BY 1",
        trace->heading.last_step, 0);
    OWNED uint32_t *counts = memory_allocate(trace->entries.count + 1, sizeof *counts);
    OWNED Bits changed = {0};
    uint32_t next;
    for (bool more = query_number(&changes, &next); more; bits_clear(&changed)) {
        uint32_t step = next;
        for (; more && next == step; more = query_number(&changes, &next)) {
            uint32_t position = trace->positions.items[query_column(&changes, 1)];
            for (uint32_t node = position + 1;
                 trace->entries.items[position].numbered && node <= trace->entries.count;
                 node += node & -node) {
                counts[node] += query_column(&changes, 2);
                bits_add(&changed, node);
            }
        }
        bits_each (node, &changed)
            database_insert(database, TABLE_SLOT_COUNTS, &(SlotCountRow){node, step, counts[node]});
    }
}

void views_prepare_trace(Database *borrowed, const Trace *trace) {
    if (database_number(borrowed, "SELECT 1 FROM sqlite_master WHERE name = 'slot_counts'", 0, 0))
        return;
    database_execute(
        borrowed, "SAVEPOINT counting; CREATE INDEX IF NOT EXISTS entries_by_id ON entries (id)");
    database_create(borrowed, TABLE_SLOT_COUNTS, FORM_PLAIN);
    count_slots(borrowed, trace);
    database_execute(borrowed, "RELEASE counting");
    if (borrowed->status)
        sqlite3_exec(borrowed->handle, "DROP TABLE slot_counts; RELEASE counting", NULL, NULL,
                     NULL);
}

static void add_run(Database *database, const StoredRun *run, uint32_t number) {
    const TraceRow *heading = &run->trace->heading;
    const PassRow *last = &vector_last(&run->trace->passes);
    database_insert(database, TABLE_RUNS,
                    &(RunRow){number, run->base + 1, run->step, heading->function, heading->file,
                              heading->target, heading->options, heading->failure,
                              heading->last_step, last->instructions, last->copies, last->spills,
                              last->reloads, last->copy_cost, last->spill_cost, last->reload_cost,
                              heading->observed, run->variant ? run->variant : ""});
    vector_each (const Bookmark, mark, &run->trace->bookmarks)
        database_insert(database, TABLE_BOOKMARKS,
                        &(BookmarkRow){number, mark->step, mark->name, mark->note});
}

void views_create(Database *database, const StoredRuns *runs, bool temporary) {
    for (TableId table = TABLE_RUNS; table <= TABLE_BOOKMARKS; table++)
        database_create(database, table, temporary ? FORM_TEMPORARY : FORM_PLAIN);
    database_insert(database, TABLE_SHOWN,
                    &(ShownRow){runs->shown + 1, runs->items[runs->shown].step});
    for (uint32_t index = 0; index < runs->count; index++)
        add_run(database, &runs->items[index], index + 1);
    for (TableId table = 0; table <= TABLE_SLOT_COUNTS; table++)
        database_execute(database,
                         temporary ? "CREATE TEMP VIEW raw_%s AS SELECT * FROM main.%s"
                                   : "CREATE VIEW raw_%s AS SELECT * FROM stored_%s "
                                     "WHERE run = (SELECT run FROM stored_shown)",
                         table_of(table)->name, table_of(table)->name);
    static const char create[] = "\nCREATE ";
    OWNED Text sql = {0};
    const char *rest = embedded_find("db/store/views.sql")->text;
    for (const char *next; temporary && (next = strstr(rest, create)); rest = next + strlen(create))
        text_format(&sql, "%.*s%sTEMP ", (int)(next - rest), rest, create);
    database_execute(database, "%s%s", text_string(&sql), rest);
}
