// The trace's own rows, with only the columns that the viewer draws. A table is an array: the
// columns' names, and then an array for each row.
#include "db/query/compare.h"
#include "engine/formats/problems/problems.h"
#include "tui/export/html/contents.h"

#include <string.h>

// ?1 is the step before the first, so that the viewer knows what the first changed.
#define HELD "WHERE since <= ?2 AND until > ?1"
#define PHIS "(SELECT entry FROM instructions WHERE incoming != '[]')"

typedef struct PageTable {
    TableId id;
    const char *columns, *clauses;
} PageTable;

static const PageTable page_tables[] = {
    {TABLE_TRACE, "function file target options notices failure last_step observed", ""},
    {TABLE_PASSES, "name summary first_step last_step", "ORDER BY id"},
    {TABLE_ENTRIES, "position id kind block first_step origin", "ORDER BY position"},
    {TABLE_REGISTERS, "id name kind bank families", "ORDER BY id"},
    {TABLE_CLASSES, "id name", "ORDER BY id"},
    // PHIs and their copies are shown long after they are gone, so their earlier versions come too.
    {TABLE_INSTRUCTIONS, "since until entry text brief role subject mask writes reads incoming",
     "WHERE since <= ?2 AND (until > ?1 OR entry IN (SELECT id FROM entries WHERE id IN " PHIS
     " OR origin IN " PHIS ")) ORDER BY entry, since"},
    {TABLE_BLOCKS, "since until block name label successors", HELD},
    {TABLE_FREQUENCIES, "since until block loop_depth frequency", HELD},
    {TABLE_VIRTUALS,
     "since until register class parent merged_into assigned spill_slot weight worklist priority",
     HELD},
    {TABLE_SEGMENTS, "since until register lanes start_slot end_slot def_slot", HELD},
    {TABLE_GAPS, "since until entry distance", HELD},
};

// JSON has no infinity, and its numbers have fewer than 64 bits.
static void add_selected(Text *selected, const Column *column) {
    const char *name = column->name;
    text_add(selected, selected->length ? ", " : "");
    if (column->type == COLUMN_LIST)
        text_format(selected, "json(%s)", name);
    else if (column->type == COLUMN_REAL)
        text_format(selected, "iif(%s > 1e308, 'infinite', %s)", name, name);
    else if (column->type == COLUMN_BITS)
        text_format(selected, "iif(%s, CAST(%s AS TEXT), 0)", name, name);
    else
        text_add(selected, name);
}

static void add_table(Text *contents, Trace *trace, const PageTable *wanted,
                      const Request *request) {
    const Table *table = table_of(wanted->id);
    OWNED Text selected = {0}, sql = {0};
    text_format(contents, "%s [[", table->name);
    for (uint32_t index = 0; index < table->column_count; index++) {
        if (!words_contain(wanted->columns, table->columns[index].name))
            continue;
        json_add_string(contents, NULL, table->columns[index].name);
        add_selected(&selected, &table->columns[index]);
    }
    text_add_character(contents, ']');
    text_format(&sql, "SELECT json_array(%s) FROM %s %s", selected.bytes, table->name,
                wanted->clauses);
    Query query = database_query(trace->database, sql.bytes, request->from ? request->from - 1 : 0,
                                 request->to);
    for (const char *row; (row = query_text(&query));)
        json_add_verbatim(contents, NULL, row);
    text_add(contents, "]\n");
}

static bool holds(const Request *request, uint32_t step) {
    return request->from <= step && step <= request->to;
}

// Of a bookmark that is left out, the page learns only the step.
static void add_bookmarks(Text *contents, const Trace *trace, const Request *request) {
    OWNED Numbers left_out = {0};
    json_begin(contents, "bookmarks", '[');
    vector_each (const Bookmark, bookmark, &trace->bookmarks) {
        if (!holds(request, bookmark->step)) {
            vector_push(&left_out, bookmark->step);
            continue;
        }
        json_begin(contents, NULL, '{');
        json_add_number(contents, "step", bookmark->step);
        json_add_string(contents, "name", bookmark->name);
        json_add_string(contents, "note", bookmark->note);
        text_add_character(contents, '}');
    }
    text_add_character(contents, ']');
    json_add_numbers(contents, "bookmarks_left_out", &left_out);
}

bool html_add_tables(Text *contents, Scene *scene, const Request *request, Error *error) {
    Trace *trace = scene->trace;
    uint32_t fault = first_fault(trace);
    text_add(contents, "page {");
    json_add_number(contents, "first", request->from);
    json_add_number(contents, "last", request->to);
    json_add_number(contents, "fault", holds(request, fault) ? fault : 0);
    json_add_flag(contents, "bare_graph", is_bare_graph(scene->workspace->module));
    json_add_lesson(contents, "introduction", trace, &(Numbers){0}, trace->heading.introduction);
    add_bookmarks(contents, trace, request);
    text_add(contents, "}\n");
    for (uint32_t index = 0; index < COUNT_OF(page_tables); index++) {
        add_table(contents, trace, &page_tables[index], request);
        if (!progress_continue(scene->workspace->progress, "exporting", index,
                               COUNT_OF(page_tables)))
            return fail_cancelled(error);
    }
    return true;
}
