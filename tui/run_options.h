// The options of one run: keeping them, and changing them by words such as "-a irc -k 3".
#pragma once

#include "engine/passes/pipeline.h"

// With its strings in the arena.
PassOptions run_options_copy(const PassOptions *options, Arena *arena);
// Takes what `try` takes, and what a trace's heading holds. New strings go in the arena.
bool run_options_change(PassOptions *options, const char *words, Arena *arena, Error *error);
