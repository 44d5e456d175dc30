#include "db/query/source.h"

#include <string.h>

enum { MOST_NAMES = 3 };

static uint32_t position_of(const Trace *trace, uint32_t entry) {
    return entry && entry < trace->positions.count ? trace->positions.items[entry] : NOWHERE;
}

static void load_locations(Source *source, const Trace *trace, Database *database) {
    vector_extend(&source->locations, trace->entries.count);
    Query query = database_rows(database, TABLE_LOCATIONS, "", 0, 0);
    for (LocationRow row; query_row(&query, &row);)
        if (position_of(trace, row.entry) != NOWHERE && row.source <= source->lines.count &&
            row.caller <= source->lines.count)
            source->locations.items[position_of(trace, row.entry)] = row;
    // An origin has a lower id than what was made for it.
    vector_each (uint32_t, position, &trace->positions) {
        const TraceEntry *entry = &trace->entries.items[*position];
        uint32_t origin = position_of(trace, entry->row.origin);
        if (origin != NOWHERE && !entry->label && !source->locations.items[*position].source)
            source->locations.items[*position] = source->locations.items[origin];
    }
}

void source_load(Source *source, const Trace *trace, Database *database) {
    rows_read(&source->lines, database_rows(database, TABLE_SOURCES, "ORDER BY id", 0, 0));
    load_locations(source, trace, database);
    rows_read(&source->variables,
              database_rows(database, TABLE_VARIABLES, "WHERE register BETWEEN 1 AND ?1",
                            trace->registers.count - 1, 0));
    for (uint32_t index = 0; index < source->variables.count; index++)
        vector_push(&source->by_register,
                    (uint64_t)source->variables.items[index].reg << 32 | index);
    keys_sort(&source->by_register);
    rows_read(&source->symbols, database_rows(database, TABLE_SYMBOLS, "", 0, 0));
}

void source_free(Source *source) {
    rows_free(TABLE_SOURCES, &source->lines);
    rows_free(TABLE_VARIABLES, &source->variables);
    rows_free(TABLE_SYMBOLS, &source->symbols);
    vector_free(&source->locations, &source->by_register);
}

static const SourceRow *line_numbered(const Source *source, uint32_t number) {
    return number ? &source->lines.items[number - 1] : NULL;
}

const SourceRow *source_line_of(const Source *source, uint32_t position) {
    return line_numbered(source, source->locations.items[position].source);
}

const SourceRow *source_caller_of(const Source *source, uint32_t position) {
    return line_numbered(source, source->locations.items[position].caller);
}

void print_source_place(Text *text, const SourceRow *line) {
    const char *slash = strrchr(line->file, '/');
    text_format(text, "%s:%u", slash ? slash + 1 : line->file, line->line);
}

// The register, and those whose place it has taken.
static Numbers registers_within(const Chronicle *chronicle, uint32_t reg, uint32_t step,
                                const Numbers *among) {
    Numbers found = {0};
    if (!among) {
        vector_push(&found, reg);
        add_absorbed(&found, chronicle, reg, step);
        return found;
    }
    each_item (uint32_t, other, among)
        if (other == reg || survivor_at(chronicle, other, step) == reg)
            vector_push(&found, other);
    return found;
}

static void add_variables_of(Keys *indexes, const Source *source, uint32_t reg) {
    const Keys *keys = &source->by_register;
    uint32_t at = 0;
    bisect(at, keys->count, keys->items[at] >> 32 < reg);
    for (; at < keys->count && keys->items[at] >> 32 == reg; at++)
        vector_push(indexes, (uint32_t)keys->items[at]);
}

VariableNames variables_held(const Source *source, const Chronicle *chronicle, uint32_t reg,
                             uint32_t step, const Numbers *among) {
    OWNED Keys indexes = {0};
    for (; reg && !indexes.count; reg = parent_register(chronicle, reg)) {
        OWNED Numbers within = registers_within(chronicle, reg, step, among);
        each_item (uint32_t, other, &within)
            add_variables_of(&indexes, source, other);
    }
    keys_sort(&indexes);
    VariableNames names = {0};
    OWNED NameTable seen = {0};
    each_item (uint64_t, index, &indexes) {
        const char *name = source->variables.items[index].name;
        if (names_intern(&seen, name, names.count) == names.count)
            vector_push(&names, name);
    }
    return names;
}

void add_variable_changes(Keys *steps, const Chronicle *chronicle, uint32_t reg,
                          const Numbers *among) {
    OWNED Numbers pending = {0};
    OWNED Bits seen = {0};
    for (; reg; reg = parent_register(chronicle, reg))
        vector_push(&pending, reg);
    for (uint32_t index = 0; among && index < among->count; index++)
        vector_push(&pending, among->items[index]);
    while (pending.count) {
        reg = vector_pop(&pending);
        if (bits_has(&seen, reg))
            continue;
        bits_add(&seen, reg);
        const RegisterHistory *history = &chronicle->registers[reg];
        vector_each (const LocationVersion, location, &history->locations) {
            vector_push(steps, location->since);
            if (among && location->merged_into)
                vector_push(&pending, location->merged_into);
        }
        for (uint32_t index = 0; !among && index < history->joined.count; index++)
            vector_push(&pending, history->joined.items[index]);
    }
}

void print_variables(Text *text, const Source *source, const Chronicle *chronicle, uint32_t reg,
                     uint32_t step, const Numbers *among) {
    OWNED VariableNames names = variables_held(source, chronicle, reg, step, among);
    for (uint32_t index = 0; index < MINIMUM(names.count, MOST_NAMES + 1); index++)
        text_format(text, "%s%s", index ? ", " : "", index < MOST_NAMES ? names.items[index] : "…");
}

const char *source_demangled(const Source *source, const char *name, size_t length) {
    vector_each (const SymbolRow, symbol, &source->symbols)
        if (string_is(symbol->name, name, length))
            return symbol->demangled;
    return NULL;
}
