// A query's rows, and the runs, steps, registers and lines that they name.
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

uint32_t sql_row_count(const SqlResult *result);
const SqlValue *sql_row_at(const SqlResult *result, uint32_t row);

// These go by the names of the columns, and give NOWHERE if there is none that fits.

// The whole number in the row's first column whose name ends with the word.
uint32_t sql_number_named(const SqlResult *result, const SqlValue *row, const char *word);
uint32_t sql_cell_step(const Scene *scene, const SqlResult *result, const SqlValue *row,
                       uint32_t column);
uint32_t sql_row_step(const Scene *scene, const SqlResult *result, const SqlValue *row);
// The shown run, if the row names none.
uint32_t sql_row_run(const Scene *scene, const SqlResult *result, const SqlValue *row);
Topic sql_row_topic(const Snapshot *snapshot, const SqlResult *result, const SqlValue *row);
