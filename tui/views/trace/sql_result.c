#include "tui/views/trace/sql_result.h"

#include <strings.h>

uint32_t sql_row_count(const SqlResult *result) {
    return result->column_count ? result->values.count / result->column_count - 1 : 0;
}

const SqlValue *sql_row_at(const SqlResult *result, uint32_t row) {
    return &result->values.items[(size_t)(row + 1) * result->column_count];
}

// What the columns mean

static bool is_named(const SqlResult *result, uint32_t column, const char *word) {
    const char *name = result->values.items[column].text, *last_word = strrchr(name, '_');
    return !strcasecmp(last_word ? last_word + 1 : name, word);
}

uint32_t sql_number_named(const SqlResult *result, const SqlValue *row, const char *word) {
    uint32_t number;
    for (uint32_t column = 0; column < result->column_count; column++)
        if (is_named(result, column, word) && row[column].kind == VALUE_INTEGER &&
            parse_number(row[column].text, &number))
            return number;
    return NOWHERE;
}

uint32_t sql_row_run(const Scene *scene, const SqlResult *result, const SqlValue *row) {
    uint32_t index = sql_number_named(result, row, "run") - 1;
    return index < scene->workspace->runs.count ? index : scene->shown_run;
}

uint32_t sql_cell_step(const Scene *scene, const SqlResult *result, const SqlValue *row,
                       uint32_t column) {
    uint32_t step;
    bool names_step = row[column].kind == VALUE_INTEGER && parse_number(row[column].text, &step) &&
                      (is_named(result, column, "step") || is_named(result, column, "since") ||
                       is_named(result, column, "until"));
    const Trace *trace =
        names_step ? scene->workspace->runs.items[sql_row_run(scene, result, row)].trace : NULL;
    return trace && step <= trace->heading.last_step ? step : NOWHERE;
}

uint32_t sql_row_step(const Scene *scene, const SqlResult *result, const SqlValue *row) {
    uint32_t step = NOWHERE;
    for (uint32_t column = 0; step == NOWHERE && column < result->column_count; column++)
        step = sql_cell_step(scene, result, row, column);
    return step;
}

// What `why` is about

// The row's value in the column of just this name; NULL if it has none.
static const char *value_named(const SqlResult *result, const SqlValue *row, const char *name) {
    for (uint32_t column = 0; column < result->column_count; column++)
        if (row[column].kind != VALUE_NULL && !strcasecmp(result->values.items[column].text, name))
            return row[column].text;
    return NULL;
}

// A row that names no register in its column `register` may do so under another name.
static uint32_t register_in_row(const Trace *trace, const SqlResult *result, const SqlValue *row) {
    const char *name = value_named(result, row, "register");
    uint32_t reg = name ? trace_register_named(trace, name, strlen(name)) : 0;
    for (uint32_t column = 0; !reg && column < result->column_count; column++)
        if (row[column].kind == VALUE_TEXT)
            reg = trace_register_named(trace, row[column].text, strlen(row[column].text));
    return reg;
}

static uint32_t position_in_row(const Snapshot *snapshot, const SqlResult *result,
                                const SqlValue *row, uint32_t reg) {
    const Trace *trace = snapshot->trace;
    uint32_t value = sql_number_named(result, row, "value"),
             slot = sql_number_named(result, row, "slot");
    uint32_t identity = sql_number_named(result, row, "identity");
    uint32_t position = identity < trace->positions.count ? trace->positions.items[identity] : 0;
    const EntryRow *entry = &trace->entries.items[position].row;
    if (entry->id == identity && entry->first_step <= snapshot->step)
        return position;
    if (!reg)
        return slot == NOWHERE ? NOWHERE : snapshot_position_numbered(snapshot, slot);
    LiveRange range = liveness_main_range(&snapshot->liveness, reg);
    if (register_kind(trace, reg) != REGISTER_VIRTUAL || live_value_count(range) < 2)
        return NOWHERE;
    vector_each (LiveSegment *, segment, &range)
        if ((*segment)->value == value)
            return point_position((*segment)->def);
    return slot == NOWHERE ? NOWHERE : snapshot_position_numbered(snapshot, slot);
}

Topic sql_row_topic(const Snapshot *snapshot, const SqlResult *result, const SqlValue *row) {
    bool is_instruction =
        !value_named(result, row, "register") &&
        (value_named(result, row, "slot") || value_named(result, row, "identity"));
    uint32_t reg = is_instruction ? 0 : register_in_row(snapshot->trace, result, row);
    return (Topic){reg, position_in_row(snapshot, result, row, reg)};
}
