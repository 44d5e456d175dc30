// Standard output and standard error, when there is no screen.
#pragma once

#include "engine/base/error.h"
#include "engine/base/progress.h"

// Writes to standard output; on a terminal, without what could command it.
void console_print(const Text *text);
// Writes lines to standard error, each after `prefix`, with control characters made harmless.
void console_report(const char *prefix, const char *lines);
void console_report_error(const Error *error);

typedef struct Waiting {
    Progress progress;
    double started, patience;
} Waiting;

// A compiler that takes long, or hangs, is reported ever more rarely. Only a person is told soon.
const Progress *begin_waiting(Waiting *waiting);
