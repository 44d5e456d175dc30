// Work with no terminal. Results go to standard output, and notices to standard error.
#pragma once

#include "engine/check/check.h"
#include "tui/session/options.h"

bool batch_emit(const Options *options, Error *error);
bool batch_interpret(const Options *options, Error *error);
// --check. `worst` must start as proved.
bool batch_check(const Options *options, Verdict *worst, Error *error);
// Writes to standard output; on a terminal, without what could command it.
void batch_print(const Text *text);
// Runs the commands of -c, then writes the files of -o.
bool batch_run(const Options *options, Error *error);

// Writes lines to standard error, each after `prefix`, with control characters made harmless.
void batch_report(const char *prefix, const char *lines);
void batch_report_error(const Error *error);
