// --emit: runs the passes on every function, with nothing recorded, and prints the result.
#pragma once

#include "tui/session/options.h"

bool batch_emit(const Options *options, Error *error);
// Lists a project's failures, and fails if it has any. They do not bear on `function`, which may be
// NULL, if that has been answered for.
bool report_project(const Module *module, const char *function, Error *error);
