// Runs llc with the watcher in it: see watcher/watcher.h.
#pragma once

#include "engine/base/process.h"

// As process_run(), for an llc whose messages go to a file. The watcher makes the dumps cheap, and
// may leave out those of SSA code. Unless `unwatched` is NULL it also reports the allocator's
// decisions, or that is told why it does not, and what to do about it.
bool watch_llc(Process *llc, bool skips_ssa, Text *unwatched, const Progress *progress,
               Error *error);
