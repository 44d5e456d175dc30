// Runs llc or clang with the watcher in it: see watcher/watcher.h.
#pragma once

#include "engine/base/process.h"

typedef struct Watching {
    bool is_clang;
    bool keeps_ir;  // print the dumps of LLVM IR too
    bool skips_ssa; // leave out the dumps of SSA code
    // Unless NULL, the allocator's decisions are reported, or this is told why they are not, and
    // what to do about it.
    Text *unwatched;
} Watching;

// As process_run(), for a compiler whose messages go to a file. The watcher makes the dumps cheap.
bool watch_compiler(Process *compiler, const Watching *watching, const Progress *progress,
                    Error *error);
