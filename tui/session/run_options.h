// The options of one run: keeping them, and changing them by words such as "irc k 3 spill %7".
#pragma once

#include "engine/driver/pipeline.h"

// The registers that an override means if it names none; NULL where there is none.
typedef struct Subject {
    const char *reg, *joined[2];
} Subject;

// With its strings in the arena.
PassOptions run_options_copy(const PassOptions *options, Arena *arena);
// Takes what `try` takes, and what a trace's heading holds. New strings go in the arena.
bool run_options_change(PassOptions *options, const char *words, const Subject *subject,
                        Arena *arena, Error *error);
