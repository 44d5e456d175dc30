// What passwalk and its watcher in llc agree on.
#pragma once

// Begins each line that the watcher prints.
#define WATCHER_PREFIX "watched: "
// In llc's environment, this lists what the watcher is to do besides making dumps cheap.
#define WATCHER_TASKS "PASSWALK_WATCHER"
#define TASK_DECISIONS "decisions" // report the allocator's
#define TASK_SKIP_SSA "skip-ssa"   // leave out the dumps before PHI elimination
#define TASK_KEEP_IR "keep-ir"     // print the dumps of a function's IR in full
#define TASK_SKIP_IR "skip-ir"     // and those of the optimiser, and of whole modules
