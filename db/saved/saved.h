// The .pwdb file: every run of a function, with its input, bookmarks and breakpoints, in one SQLite
// database. docs/reference/saving.md describes it.
#pragma once

#include "db/query/sql/views.h"
#include "db/saved/work.h"

#include <stdio.h>

#define SAVED_EXTENSION ".pwdb"

enum { SAVED_APPLICATION_ID = 0x70776462, SAVED_VERSION = 2, MOST_SAVED_RUNS = 1000 };
enum { MOST_SAVED_BREAKPOINTS = 10000 };

typedef struct Saved {
    StoredRuns runs;
    SavedInput input;
    VECTOR(const char *) breakpoints; // the words of each
    Arena arena;                      // holds the strings of one that was read
    bool altered;                     // it is sound, but not as passwalk wrote it
} Saved;

bool saved_write(const Saved *saved, FILE *file, const Progress *progress, Error *error);

// Fills in a zeroed Saved, whose traces are then as sound as those that were just recorded.
// A path of "-" reads standard input.
bool saved_read(const char *path, Saved *saved, const Progress *progress, Error *error);
// For one that was read. It closes the traces that are still in it.
void saved_free(Saved *saved);

// Whether the file starts as any SQLite database does.
bool saved_is_database(const char *path);
// Adds the file's work, without reading its traces.
bool saved_read_work(const char *path, Work *work, Error *error);

// The file's checksum is the sum of this over the rows of its input and its runs. A column that is
// empty or 0 does not count, so adding one to a table leaves the sums of earlier files true.
uint64_t row_checksum(SqlStatement *row, const char *table);
