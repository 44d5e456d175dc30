// The result of the last `sql`.
#pragma once

#include "tui/views/trace/sql_result.h"

// Runs the query at the step shown. If it fails, the last result stays.
bool sql_ask(const Scene *scene, const char *query, Error *error);
// It has no columns if nothing has been asked.
const SqlResult *sql_result(const Scene *scene);
