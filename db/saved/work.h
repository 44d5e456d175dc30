// What the user has added to a function's first run: bookmarks, further runs and breakpoints. It
// is small, and stands apart from the traces, so that files can be compared and notes kept safe.
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

typedef enum WorkKind { WORK_RUN, WORK_BOOKMARK, WORK_BREAKPOINT, WORK_KINDS } WorkKind;

// No string is NULL.
typedef struct WorkItem {
    WorkKind kind;
    uint32_t run;     // an index; 0 for a breakpoint
    uint32_t step;    // a bookmark's; for a run, the index of the one that it started from
    const char *name; // a bookmark's; for a run, its function
    const char *text; // the note, the run's options, or the breakpoint's words
} WorkItem;

// A zeroed Work is empty and ready.
typedef struct Work {
    WorkItem *items;
    uint32_t count, capacity;
    Arena arena;
} Work;

// Copies the item's strings.
void work_add(Work *work, WorkItem item);
void work_free(Work *work);

// Says what `stored` has that `held` lacks, such as "2 notes and 1 what-if"; false if nothing.
// A script makes its work anew each time, and when its input changes it finds other steps. So if
// `held` is `scripted`, it need only have the same words in its notes, and as much of all else.
bool work_describe_loss(const Work *stored, const Work *held, bool scripted, Text *loss);
