// Runs another program, with no shell and no temporary file.
#pragma once

#include "engine/base/error.h"
#include "engine/base/progress.h"
#include "engine/base/vector.h"

typedef struct Process {
    VECTOR(const char *) arguments; // the program first; a name with no slash is found on PATH
    const char *setting;            // if not NULL, NAME=VALUE to add to its environment
    const char *directory;          // if not NULL, where it runs
    const char *scratch;            // if not NULL, a folder to remove once it has ended, however
    const char *input;              // its standard input
    size_t input_length;
    int message_file; // if not 0, a descriptor that takes its standard error

    Text output, messages; // its standard output and standard error
    int status;            // its exit status, or minus the signal that ended it
} Process;

// True if the program ran to its end, whatever its status. Cancelling, or a signal that is to
// end this program, first ends it and all that it started.
bool process_run(Process *process, const char *activity, const Progress *progress, Error *error);
void process_free(Process *process);

// From some moment in the past.
double seconds_now(void);
// " for 12 s", once that is long enough to be worth saying.
void add_time_since(Text *text, double started);

// The absolute path of the program that process_run would run by this name; empty if there is none.
Text program_path(const char *name);
// Whether process_run would find a program to run by this name.
bool program_exists(const char *name);
