// Work with no terminal. Results go to standard output, and notices to standard error.
#pragma once

#include "engine/check/check.h"
#include "tui/session/options.h"

bool batch_interpret(const Options *options, Error *error);
// --check. `worst` must start as proved.
bool batch_check(const Options *options, Verdict *worst, Error *error);
// Runs the commands of -c, then writes the files of -o.
bool batch_run(const Options *options, Error *error);
