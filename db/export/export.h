// Writes a trace to a file, in the format that the file's extension names.
#pragma once

#include "db/trace.h"
#include "engine/base/progress.h"

#include <stdio.h>

typedef struct Exporter {
    const char *extension; // with its dot
    bool (*write)(Trace *trace, FILE *file, const Progress *progress, Error *error);
} Exporter;

// NULL, with a usage error, if no format has the path's extension.
const Exporter *exporter_for(const char *path, Error *error);

// The file is written whole or not at all, and never if it is `input`, which may be NULL.
bool export_trace(Trace *trace, const char *path, const char *input, const Progress *progress,
                  Error *error);

bool export_jsonl(Trace *trace, FILE *file, const Progress *progress, Error *error);
