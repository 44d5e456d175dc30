// --check with a folder of answers.
#pragma once

#include "engine/check/check.h"
#include "tui/session/options.h"

bool is_folder(const char *path);
// Prints a row for each file, or writes them as CSV to the files of -o. `worst` must start as
// proved, and an answer that cannot be judged counts as wrong.
bool grade_folder(const Options *options, Verdict *worst, Error *error);
