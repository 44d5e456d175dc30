// The result of the last `sql`.
#pragma once

#include "db/query/sql/query.h"
#include "tui/views/view.h"

typedef struct SqlResult {
    const char *query; // NULL for the list of views
    uint32_t step;     // at which it was asked
    bool depends_on_step, cut_short;
    uint32_t column_count;
    VECTOR(SqlValue) values; // the names of the columns, and then row after row
    Arena arena;
    size_t size;

    Numbers widths, least_widths; // of each column: at its widest, and as far as it can wrap
    Numbers fitted;               // for a view of `fitted_width`; empty if no table fits in that
    int fitted_width;
} SqlResult;

// Runs the query at the step shown. If it fails, the last result stays.
bool sql_ask(const Scene *scene, const char *query, Error *error);
// It has no columns if nothing has been asked.
const SqlResult *sql_result(const Scene *scene);
// What a row is about: its register or instruction, or else its step's. Goes to the row's step.
bool sql_go_to_topic(Session *session, uint32_t item, Topic *topic, Error *error);
