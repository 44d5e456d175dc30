// The .jsonl export, which docs/reference/exports.md describes.
#pragma once

#include "db/snapshot/trace.h"
#include "engine/base/progress.h"

#include <stdio.h>

bool jsonl_write(Trace *trace, uint32_t from, uint32_t to, FILE *file, const Progress *progress,
                 Error *error);

// For a format that wraps the same lines. A line has no newline.
typedef void (*LineWriter)(const char *line, FILE *file);
bool jsonl_write_with(LineWriter write_line, Trace *trace, uint32_t from, uint32_t to, FILE *file,
                      const Progress *progress, Error *error);

// Adds a member for json_object(), named as the table is: an array of the rows that `clauses`
// choose, each an object of the first so many columns.
void jsonl_add_rows(Text *sql, TableId table, uint32_t columns, const char *clauses);
