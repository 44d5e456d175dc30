// The history of a value of LLVM IR, whose lines the trace has only as text.
#include "db/query/why/links.h"

#include <ctype.h>
#include <string.h>

// The length of the %name that a line of IR defines, or 0.
static size_t defined_name(const InstructionRow *row, const char **name) {
    *name = row->brief + strspn(row->brief, " ");
    const char *equals = strstr(*name, " = ");
    return !strcmp(row->opcode, IR_LINE) && **name == '%' && equals ? (size_t)(equals - *name) : 0;
}

static Versions definitions_of(Trace *trace, const char *name, size_t length) {
    Versions found = {0};
    Query query = database_rows(trace->database, TABLE_INSTRUCTIONS,
                                "WHERE opcode = '" IR_LINE "' ORDER BY since", 0, 0);
    for (InstructionRow row; query_row(&query, &row);) {
        const char *own;
        if (defined_name(&row, &own) == length && !strncmp(own, name, length))
            vector_push(&found, row);
        else
            row_free(TABLE_INSTRUCTIONS, &row);
    }
    return found;
}

uint32_t find_ir_value(Trace *trace, const Snapshot *snapshot, const char *name) {
    if (*name != '%' || !trace->heading.observed)
        return NOWHERE;
    Versions all = definitions_of(trace, name, strlen(name));
    uint32_t found = NOWHERE;
    vector_each (const InstructionRow, row, &all)
        if ((row == all.items && !isdigit((unsigned char)name[1])) ||
            (row->life.since <= snapshot->step && snapshot->step < row->life.until))
            found = trace->positions.items[row->entry];
    versions_free(&all);
    return found;
}

static bool is_ir_at(const Trace *trace, uint32_t step) {
    return !database_number(
        trace->database,
        "SELECT 1 FROM instructions WHERE since = ?1 AND opcode NOT IN ('', '" IR_LINE "')", step,
        0);
}

// A value with a name is followed by that, since a line that moves is a new one.
bool link_named_value(Chain *chain, uint32_t position) {
    Trace *trace = chain->chronicle->trace;
    Versions own = versions_of(trace, position), all = {0};
    const char *name;
    size_t length = own.count ? defined_name(own.items, &name) : 0;
    if (length && !isdigit((unsigned char)name[1])) {
        text_format(&chain->title, "The history of %.*s", (int)length, name);
        all = definitions_of(trace, name, length);
    }
    vector_each (const InstructionRow, row, &all) {
        Topic about = topic_of_version(chain, row);
        bool goes_on = row > all.items && row[-1].life.until == row->life.since;
        add_link(chain, 0, row->life.since, about, "it %s `%s`",
                 !row->life.since              ? "begins as"
                 : !goes_on                    ? "is made, as"
                 : row->entry == row[-1].entry ? "becomes"
                                               : "moves, and is",
                 row->brief + strspn(row->brief, " "));
        if (row->life.until <= end_of(chain) &&
            (row == &vector_last(&all) || row[1].life.since != row->life.until))
            add_link(chain, 0, row->life.until, about, "it %s",
                     is_ir_at(trace, row->life.until) ? "is removed" : "lasts until the IR ends");
    }
    bool named = all.count;
    versions_free(&own);
    versions_free(&all);
    return named;
}
