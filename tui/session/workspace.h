// What the user has open: a file, and the runs of one of its functions.
#pragma once

#include "db/snapshot/snapshot.h"
#include "engine/driver/figures.h"
#include "tui/session/options.h"

// One recording of the open function. A what-if is another run, with other options.
typedef struct SessionRun {
    Trace *trace;
    PassOptions options; // its strings are in the workspace's arena
    Module *module;      // one of the workspace's other modules; NULL for its own
    const char *file;    // as it was named, if the run is of another file than the workspace's
    const char *variant; // how that was compiled differently, as in "llvm 19"; or NULL
    uint32_t base;       // the index of the run that was shown when it was made
    uint32_t step;       // where it was left
} SessionRun;

typedef struct Breakpoint {
    uint32_t number;
    char *words; // see db/query/breakpoints.h
} Breakpoint;

// What `compare all` found. It outlasts the function.
typedef struct ModuleComparison {
    const char *other; // a file or a variant, as it was typed; NULL if there has been none
    uint32_t function_count;
    FigureChanges changes;
    Arena arena;
} ModuleComparison;

typedef struct Workspace {
    const struct Catalogue *catalogue;
    const Options *options;
    const Progress *progress;
    char *file;                // NULL until one is open
    Module *module;            // likewise; a saved trace may have none
    Module *listing;           // the project or list that it was picked from, or NULL
    VECTOR(char *) files_read; // every one that has been opened or compared
    VECTOR(SessionRun) runs;
    VECTOR(Module *) other_modules; // other files, and this one read for other teaching machines
    Arena arena;                    // goes with the runs
    VECTOR(Breakpoint) breakpoints; // they outlast the run and the function
    uint32_t breakpoints_made;
    ModuleComparison comparison;
} Workspace;

// The one whose functions the user picks from: a project, or else the file. NULL if none is open.
static inline Module *workspace_listing(const Workspace *workspace) {
    return workspace->listing ? workspace->listing : workspace->module;
}

// Runs the passes on one of the module's functions. The trace is the caller's; NULL if that fails.
Trace *workspace_record(const Workspace *workspace, Module *module, uint32_t index,
                        const PassOptions *options, Error *error);
// The module itself; or, if its teaching machine has another size, one that is read again from its
// text and lasts as long as the runs. NULL if that fails.
Module *workspace_resize_machine(Workspace *workspace, Module *module, uint32_t count,
                                 Error *error);

// Adds a breakpoint, unless there is one with these words.
const Breakpoint *workspace_add_breakpoint(Workspace *workspace, const char *words);
Breakpoint *workspace_find_breakpoint(const Workspace *workspace, const char *words); // or NULL
// Whether the run is of the workspace's own file, compiled differently.
bool run_is_own_variant(const Workspace *workspace, const SessionRun *run);
