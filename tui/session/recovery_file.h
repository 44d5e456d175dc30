// The files that hold unsaved work, in the user's state folder. A running passwalk keeps its own
// locked, so one that can be locked was left behind.
#pragma once

#include "db/saved/work.h"
#include "engine/base/error.h"

#include <time.h>

// No string is NULL.
typedef struct Unsaved {
    const char *input, *saved_as; // as absolute paths, if they are files
    Work work;                    // its runs come first, in order; the arena has all the strings
    // For each item: the file that a run was read from, or the sentence of a bookmark's step.
    VECTOR(const char *) contexts;
} Unsaved;

// A zeroed one is no file.
typedef struct RecoveryFile {
    Text path;
    int lock;
    Text contents; // as last written
    time_t written_at;
} RecoveryFile;

// A session's; see recovery.h.
typedef struct Recovery {
    RecoveryFile own;
    VECTOR(RecoveryFile) restored; // each stays until its work is safe elsewhere
    char *input;                   // the one last looked up
    bool failing;                  // and the user has been told
} Recovery;

void unsaved_free(Unsaved *unsaved);

// Makes the file if there is none yet, and does nothing if it is up to date.
bool recovery_file_write(RecoveryFile *file, const Unsaved *unsaved, Error *error);
// Takes the latest file that was left behind for the input. False if there is none.
bool recovery_file_find(const char *input, RecoveryFile *file, Unsaved *unsaved);
void recovery_file_close(RecoveryFile *file);
void recovery_file_delete(RecoveryFile *file);
