// Checks that a trace from a file has all the properties that a recorded one has, and that the
// rest of the program takes for granted.
#pragma once

#include "db/store/database.h"
#include "engine/base/progress.h"

// The error names the table and the first thing that is wrong in it.
bool trace_validate(Database *database, const Progress *progress, Error *error);
