// The names that a user gives to steps and passes.
#pragma once

#include "tui/session/session.h"

typedef struct Steps {
    uint32_t first, last;
    const PassRow *earlier; // for a pass that changed nothing, the one whose last step this is
} Steps;

// "start" | "end" | "here" | PASS | BOOKMARK | N. A refusal lists the passes, and then `others`.
bool steps_named(const Scene *scene, const char *word, const char *others, Steps *steps,
                 Error *error);
// If a what-if could run a pass that the shown run lacks, says how in the error and returns true.
bool advise_running(const Scene *scene, const char *name, Error *error);
