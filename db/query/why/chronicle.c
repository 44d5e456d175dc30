#include "db/query/why/chronicle.h"

static void read_steps(Chronicle *chronicle) {
    const Trace *trace = chronicle->trace;
    Query query = database_rows(trace->database, TABLE_STEPS, "ORDER BY step", 0, 0);
    for (StepRow row; query_row(&query, &row); row_free(TABLE_STEPS, &row)) {
        StepKind kind = step_kind_named(row.kind);
        chronicle->steps[row.step] =
            (StepSummary){kind, row.registers.count ? row.registers.items[0] : 0};
        if (!numbers_contain(&chronicle->kinds, kind))
            vector_push(&chronicle->kinds, kind);
        vector_each (uint32_t, reg, &row.registers)
            vector_push(&chronicle->registers[*reg].steps, row.step);
        vector_each (uint32_t, entry, &row.entries)
            vector_push(&chronicle->entries[trace->positions.items[*entry]].steps, row.step);
    }
}

// Whatever a saved trace claims, a cause is an earlier decision, so that every chain ends.
static void read_decisions(Chronicle *chronicle) {
    const Trace *trace = chronicle->trace;
    vector_push(&chronicle->decisions, (RecordedDecision){0});
    Query query = database_rows(trace->database, TABLE_DECISIONS, "ORDER BY step, id", 0, 0);
    for (DecisionRow row; query_row(&query, &row); row_free(TABLE_DECISIONS, &row)) {
        uint32_t id = chronicle->decisions.count;
        DecisionKind kind = decision_named(row.kind);
        vector_push(&chronicle->decisions, (RecordedDecision){kind, row.step, row.reg, row.other,
                                                              row.cause < id ? row.cause : 0});
        RegisterHistory *history = &chronicle->registers[row.reg];
        if (kind == DECISION_VERSION)
            history->parent = history->variable = row.other;
        else if (kind == DECISION_NOT_JOINED)
            chronicle->entries[trace->positions.items[row.entry]].refusal = row.step;
        else
            vector_push(&history->decisions, id);
    }
}

static bool was_merged_into(const RegisterHistory *history, uint32_t other) {
    vector_each (const LocationVersion, location, &history->locations)
        if (location->merged_into == other)
            return true;
    return false;
}

static void read_locations(Chronicle *chronicle) {
    Query query = database_rows(chronicle->trace->database, TABLE_VIRTUALS, "ORDER BY until", 0, 0);
    for (VirtualRow row; query_row(&query, &row); row_free(TABLE_VIRTUALS, &row)) {
        RegisterHistory *history = &chronicle->registers[row.reg];
        const LocationVersion *last =
            history->locations.count ? &vector_last(&history->locations) : NULL;
        if (!last)
            history->parent = row.parent;
        if (row.merged_into && !was_merged_into(history, row.merged_into))
            vector_push(&chronicle->registers[row.merged_into].joined, row.reg);
        if (!last || last->merged_into != row.merged_into || last->assigned != row.assigned ||
            last->spill_slot != row.spill_slot)
            vector_push(&history->locations, (LocationVersion){row.life.since, row.merged_into,
                                                               row.assigned, row.spill_slot});
    }
}

void chronicle_build(Chronicle *chronicle, Trace *trace) {
    *chronicle = (Chronicle){
        .trace = trace,
        .steps = memory_allocate(trace->heading.last_step + 1, sizeof(StepSummary)),
        .registers = memory_allocate(trace->registers.count, sizeof(RegisterHistory)),
        .entries = memory_allocate(trace->entries.count, sizeof(EntryHistory)),
        .register_count = trace->registers.count,
        .entry_count = trace->entries.count,
    };
    read_steps(chronicle);
    read_locations(chronicle);
    read_decisions(chronicle);
}

void chronicle_free(Chronicle *chronicle) {
    for (uint32_t reg = 0; reg < chronicle->register_count; reg++) {
        vector_free(&chronicle->registers[reg].steps, &chronicle->registers[reg].decisions,
                    &chronicle->registers[reg].locations, &chronicle->registers[reg].joined);
    }
    for (uint32_t position = 0; position < chronicle->entry_count; position++)
        vector_free(&chronicle->entries[position].steps);
    free(chronicle->steps);
    free(chronicle->registers);
    free(chronicle->entries);
    vector_free(&chronicle->decisions, &chronicle->kinds);
}

bool step_is(const Chronicle *chronicle, uint32_t step, StepKind kind) {
    return step <= chronicle->trace->heading.last_step && chronicle->steps[step].kind == kind;
}

uint32_t birth_of(const Chronicle *chronicle, uint32_t reg) {
    const RegisterHistory *history = &chronicle->registers[reg];
    return history->locations.count ? history->locations.items[0].since : 0;
}

// This loop and survivor_at's are bounded, because a saved trace may claim a cycle.
uint32_t parent_register(const Chronicle *chronicle, uint32_t reg) {
    uint32_t birth = birth_of(chronicle, reg);
    for (uint32_t left = chronicle->register_count; birth && reg && left; left--) {
        reg = chronicle->registers[reg].parent;
        if (birth_of(chronicle, reg) < birth)
            return reg;
    }
    return 0;
}

LocationVersion location_at(const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    LocationVersion found = {0};
    vector_each (const LocationVersion, location, &chronicle->registers[reg].locations)
        if (location->since <= step)
            found = *location;
    return found;
}

bool is_located_in(const Trace *trace, LocationVersion location, uint32_t place) {
    return location.spill_slot == place ||
           (location.assigned && trace_related(trace, location.assigned, place));
}

uint32_t survivor_at(const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    for (uint32_t left = chronicle->register_count; left; left--) {
        uint32_t into = location_at(chronicle, reg, step).merged_into;
        if (!into)
            break;
        reg = into;
    }
    return reg;
}

void add_absorbed(Numbers *found, const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    if (location_at(chronicle, reg, step).merged_into)
        return;
    for (uint32_t next = found->count; reg; reg = next < found->count ? found->items[next++] : 0)
        each_item (uint32_t, joined, &chronicle->registers[reg].joined)
            if (location_at(chronicle, joined, step).merged_into == reg)
                vector_push(found, joined);
}

static uint32_t field_of(const LocationVersion *location, LocationField field) {
    return field == ITS_NAME       ? location->merged_into
           : field == ITS_REGISTER ? location->assigned
                                   : location->spill_slot;
}

uint32_t last_change(const Chronicle *chronicle, uint32_t reg, LocationField field, uint32_t step) {
    uint32_t found = NO_STEP, before = 0;
    vector_each (const LocationVersion, location, &chronicle->registers[reg].locations) {
        if (location->since <= step && field_of(location, field) != before)
            found = location->since;
        before = field_of(location, field);
    }
    return found;
}

uint32_t last_step_of_kind(const Chronicle *chronicle, uint32_t reg, StepKind kind) {
    uint32_t found = NO_STEP;
    vector_each (uint32_t, step, &chronicle->registers[reg].steps)
        if (chronicle->steps[*step].subject == reg && step_is(chronicle, *step, kind))
            found = *step;
    return found;
}

Versions versions_of(Trace *trace, uint32_t position) {
    Versions versions = {0};
    rows_read(&versions,
              database_rows(trace->database, TABLE_INSTRUCTIONS, "WHERE entry = ?1 ORDER BY +until",
                            trace->entries.items[position].row.id, 0));
    return versions;
}

void versions_free(Versions *versions) {
    rows_free(TABLE_INSTRUCTIONS, versions);
}
