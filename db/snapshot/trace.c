#include "db/snapshot/trace.h"

#include <string.h>

static Query all_rows(Trace *trace, TableId table) {
    return database_rows(trace->database, table, "ORDER BY 1", 0, 0);
}

static void read_one(Query query, void *row) {
    query_row(&query, row);
    query_end(&query);
}

static void load_entries(Trace *trace) {
    Query query = all_rows(trace, TABLE_ENTRIES);
    for (EntryRow row; query_row(&query, &row);) {
        bool label = !strcmp(row.kind, "label");
        bool numbered = strcmp(row.kind, "debug") != 0 && strcmp(row.kind, "bundled") != 0;
        vector_extend(&trace->positions, row.id + 1);
        trace->positions.items[row.id] = trace->entries.count;
        vector_push(&trace->entries,
                    (TraceEntry){row, label, numbered, NOWHERE, .next_made = NOWHERE});
        trace->block_count = MAXIMUM(trace->block_count, row.block + 1);
    }
    for (uint32_t position = trace->entries.count; position--;) {
        TraceEntry *entry = &trace->entries.items[position];
        if (!entry->row.origin || entry->row.origin >= trace->positions.count)
            continue;
        TraceEntry *origin = &trace->entries.items[trace->positions.items[entry->row.origin]];
        entry->next_made = origin->first_made;
        origin->first_made = position;
    }
    query = database_query(trace->database,
                           "SELECT position FROM entries WHERE id IN (SELECT entry FROM "
                           "instructions WHERE incoming != '[]') ORDER BY 1",
                           0, 0);
    for (uint32_t position; query_number(&query, &position);)
        vector_push(&trace->phis, position);
}

static void load_ended_blocks(Trace *trace) {
    vector_extend(&trace->ended_blocks, trace->block_count);
    Query query = database_rows(trace->database, TABLE_BLOCKS, "WHERE until <= ?1 ORDER BY until",
                                trace->heading.last_step, 0);
    for (BlockRow row; query_row(&query, &row);) {
        row_free(TABLE_BLOCKS, &trace->ended_blocks.items[row.block]);
        trace->ended_blocks.items[row.block] = row;
    }
}

static uint32_t bank_named(Trace *trace, const char *name) {
    for (uint32_t bank = 0; bank < trace->banks.count; bank++)
        if (!strcmp(trace->banks.items[bank].name, name))
            return bank;
    vector_push(&trace->banks, (Bank){.name = name});
    return trace->banks.count - 1;
}

static void load_registers(Trace *trace) {
    vector_push(&trace->registers, (TraceRegister){.kind = REGISTER_SLOT, .bank = NO_BANK});
    Query query = all_rows(trace, TABLE_REGISTERS);
    for (RegisterRow row; query_row(&query, &row);) {
        RegisterKind kind = !strcmp(row.kind, "virtual")    ? REGISTER_VIRTUAL
                            : !strcmp(row.kind, "physical") ? REGISTER_PHYSICAL
                                                            : REGISTER_SLOT;
        uint32_t bank = *row.bank ? bank_named(trace, row.bank) : NO_BANK;
        if (bank != NO_BANK)
            trace->banks.items[bank].virtual_count += kind == REGISTER_VIRTUAL;
        if (kind == REGISTER_SLOT)
            vector_push(&trace->slots, row.id);
        names_set(&trace->register_ids, row.name, strlen(row.name), trace->registers.count);
        vector_push(&trace->registers, (TraceRegister){row, kind, bank});
    }
}

static void load_classes(Trace *trace) {
    Query query = database_rows(trace->database, TABLE_CLASSES,
                                "ORDER BY json_array_length(allocatable) DESC, id", 0, 0);
    for (ClassRow row; query_row(&query, &row);) {
        vector_extend(&trace->classes, row.id + 1);
        trace->classes.items[row.id] = row;
        uint32_t bank = bank_named(trace, row.bank);
        trace->banks.items[bank].outlined |= row.width != 0;
        Numbers *families = &trace->banks.items[bank].families;
        vector_each (uint32_t, reg, &row.allocatable)
            vector_each (uint32_t, family, &trace->registers.items[*reg].row.families)
                if (!numbers_contain(families, *family))
                    vector_push(families, *family);
    }
}

static void load_title(Trace *trace) {
    Query query =
        database_query(trace->database,
                       "SELECT coalesce(demangled, function) FROM trace LEFT JOIN symbols "
                       "ON name = function LIMIT 1",
                       0, 0);
    for (const char *title; (title = query_text(&query));)
        trace->title = memory_string(title);
    trace->has_source = database_number(trace->database, "SELECT 1 FROM sources LIMIT 1", 0, 0);
}

Trace *trace_open(Database *database, Error *error) {
    Trace *trace = memory_allocate(1, sizeof *trace);
    trace->database = database;
    read_one(database_rows(database, TABLE_TRACE, "", 0, 0), &trace->heading);
    rows_read(&trace->passes, all_rows(trace, TABLE_PASSES));
    rows_read(&trace->subregisters, all_rows(trace, TABLE_SUBREGISTERS));
    Query query = all_rows(trace, TABLE_MASKS);
    for (MaskRow row; query_row(&query, &row);) {
        vector_extend(&trace->masks, row.id + 1);
        trace->masks.items[row.id] = row;
    }
    rows_read(&trace->opcodes, all_rows(trace, TABLE_OPCODES));
    load_title(trace);
    load_entries(trace);
    load_ended_blocks(trace);
    load_registers(trace);
    load_classes(trace);
    if (database_ok(database, error))
        return trace;
    trace_close(trace);
    return NULL;
}

void trace_close(Trace *trace) {
    if (!trace)
        return;
    row_free(TABLE_TRACE, &trace->heading);
    free(trace->title);
    rows_free(TABLE_PASSES, &trace->passes);
    rows_free(TABLE_ENTRIES, &trace->entries);
    rows_free(TABLE_REGISTERS, &trace->registers);
    rows_free(TABLE_CLASSES, &trace->classes);
    rows_free(TABLE_SUBREGISTERS, &trace->subregisters);
    rows_free(TABLE_MASKS, &trace->masks);
    vector_each (Bank, bank, &trace->banks)
        vector_free(&bank->families);
    rows_free(TABLE_BLOCKS, &trace->ended_blocks);
    rows_free(TABLE_OPCODES, &trace->opcodes);
    vector_free(&trace->positions, &trace->phis, &trace->slots, &trace->banks);
    names_free(&trace->register_ids);
    bookmarks_free(&trace->bookmarks);
    database_close(trace->database);
    free(trace);
}

void trace_mark_read_again(Trace *trace) {
    Query query = database_query(
        trace->database, "UPDATE trace SET file = file || ' (read again)' RETURNING file", 0, 0);
    for (const char *file; (file = query_text(&query));) {
        TraceRow old = trace->heading;
        trace->heading.file = file;
        row_copy(TABLE_TRACE, &trace->heading, &trace->heading);
        row_free(TABLE_TRACE, &old);
    }
}

uint32_t trace_register_named(const Trace *trace, const char *name, size_t length) {
    uint32_t reg = names_find(&trace->register_ids, name, length);
    return reg == NAME_ABSENT ? 0 : reg;
}

uint32_t trace_register_called(const Trace *trace, const char *name) {
    static const char *const prefixes[] = {"", "%", "$"};
    uint32_t reg = 0;
    for (uint32_t index = 0; !reg && index < COUNT_OF(prefixes); index++) {
        OWNED Text whole = {0};
        text_format(&whole, "%s%s", prefixes[index], name);
        reg = trace_register_named(trace, whole.bytes, whole.length);
    }
    return reg;
}

uint32_t trace_family(const Trace *trace, uint32_t reg) {
    const Numbers *families = &trace->registers.items[reg].row.families;
    return families->count ? families->items[0] : reg;
}

bool trace_related(const Trace *trace, uint32_t reg, uint32_t other) {
    vector_each (uint32_t, family, &trace->registers.items[reg].row.families)
        if (numbers_contain(&trace->registers.items[other].row.families, *family))
            return true;
    return reg == other;
}

const PassRow *trace_pass_named(const Trace *trace, const char *name) {
    vector_each (const PassRow, pass, &trace->passes)
        if (!strcmp(pass->name, name))
            return pass;
    return NULL;
}

const PassRow *trace_pass_before_unchanged(const Trace *trace, const char *name) {
    vector_each (const PassRow, pass, &trace->passes)
        if (words_contain(pass->unchanged, name))
            return pass;
    return NULL;
}

const PassRow *trace_pass_of(const Trace *trace, uint32_t step) {
    const PassRow *pass = trace->passes.items;
    while (pass->last_step < step && pass != &vector_last(&trace->passes))
        pass++;
    return pass;
}

void trace_step(Trace *trace, uint32_t step, StepRow *row) {
    *row = (StepRow){0};
    read_one(database_rows(trace->database, TABLE_STEPS, "WHERE step = ?1", step, 0), row);
}

void trace_instruction(Trace *trace, uint32_t position, uint32_t step, InstructionRow *row) {
    *row = (InstructionRow){0};
    read_one(database_rows(trace->database, TABLE_INSTRUCTIONS,
                           "WHERE entry = ?1 AND +since <= ?2 ORDER BY until DESC LIMIT 1",
                           trace->entries.items[position].row.id, step),
             row);
}

static void changed_keys(Trace *trace, TableId table, uint32_t from, uint32_t to, Numbers *keys) {
    OWNED Text sql = {0};
    const char *key = table_of(table)->columns[0].name, *name = table_of(table)->name;
    text_format(&sql, "SELECT %s FROM %s " ENDS_BETWEEN " UNION SELECT %s FROM %s " BEGINS_BETWEEN,
                key, name, key, name);
    Query query = database_query(trace->database, sql.bytes, from, to);
    keys->count = 0;
    for (uint32_t changed; query_number(&query, &changed);)
        vector_push(keys, changed);
}

void trace_changed_positions(Trace *trace, uint32_t from, uint32_t to, Numbers *positions) {
    changed_keys(trace, TABLE_INSTRUCTIONS, from, to, positions);
    vector_each (uint32_t, entry, positions)
        *entry = trace->positions.items[*entry];
    vector_sort(positions, numbers_compare);
}

void trace_changed_intervals(Trace *trace, uint32_t from, uint32_t to, Numbers *registers) {
    changed_keys(trace, TABLE_SEGMENTS, from, to, registers);
    vector_sort(registers, numbers_compare);
}
