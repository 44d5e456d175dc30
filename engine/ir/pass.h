// What a pass is, and what it is given. engine/driver/pipeline.c lists the passes.
#pragma once

#include "engine/base/error.h"
#include "engine/ir/function.h"

// Zeroed options ask for the default pipeline.
typedef struct PassOptions {
    const char *passes;      // --passes: names with commas between, or "none"
    const char *stop_after;  // --stop-after
    const char *edits;       // --edits: see edits/edits.h
    const char *allocator;   // -a
    const char *ssa;         // --ssa: "pruned", "semi-pruned" or "minimal"
    const char *liveness;    // --liveness: "blocks" or "statements"
    const char *visit;       // --visit: "backward" or "forward"
    uint32_t register_limit; // -k; 0 for all that there are
    bool late_phis;          // --phi late
    bool early_phis;         // --phi early, which overrides what the input asks for
    bool no_check;           // --no-check
    bool all_or_nothing;     // a pass that cannot run is a failure, even in the default pipeline
    const char *const *overrides; // --override: see ir/overrides.h
    uint32_t override_count;
    const char *overridden;   // the function that they are for; NULL for every one
    Bits *overrides_met;      // for a run on each of several functions: see Overrides.met
    bool overrides_may_lapse; // as when only the first passes of a run are repeated
    bool verify;              // run the IR verifier on the input and after every pass
    // If not NULL, it makes the steps, and no pass runs.
    void (*narrate)(const void *narration, Function *function);
    const void *narration;
} PassOptions;

// What the passes of one run share.
typedef struct Run {
    Function *function;
    const PassOptions *options;
    Error *error;
    struct Overrides *overrides;
    struct Witness *witness; // what the checker remembers of the input
    const struct Pass *pass; // the one that is running
    bool may_have_changed;   // a pass that edits code has had its turn since the witness was taken
} Run;

typedef struct Pass {
    const char *name;
    const char *summary; // one sentence, for help
    // Whether the default pipeline has it, given the input. NULL: only when asked for.
    bool (*wanted)(const Function *function, const PassOptions *options);
    // Says why it cannot run on the code as it stands, and returns true. NULL: it always can.
    bool (*obstacle)(Function *function, Text *reason);
    bool (*run)(Run *run);
    bool only_looks;   // it never edits the code
    uint32_t promises; // what is true once it has run: see check/verifier.h
} Pass;
