// Decisions that the user takes out of the passes' hands: "assign %3 $ebx", "spill %7" and
// "refuse %1 %2". A pass asks here just before it decides, so all that came earlier is as it was,
// and a register that a split made still has the name under which the user saw it.
#pragma once

#include "engine/base/error.h"
#include "engine/ir/function.h"

typedef enum OverrideKind { OVERRIDE_ASSIGN, OVERRIDE_SPILL, OVERRIDE_REFUSE } OverrideKind;

typedef struct Override {
    const char *words;
    OverrideKind kind;
    const char *names[2]; // the second is NULL for a spill
    Register named[2];    // 0 until the function has a register of that name
    Numbers versions[2];  // what `ssa` has renamed those to
    uint32_t number;      // its place among the user's, from 0
    bool for_version;     // it repeats the one before, for one version of that one's variable
    bool applied;
} Override;

// A zeroed one holds none.
typedef struct Overrides {
    VECTOR(Override) list;
    uint32_t virtuals_seen;
    // If not NULL, one whose registers the function lacks is no fault, and the numbers of the
    // others are added here.
    Bits *met;
    Arena arena;
} Overrides;

// The words must outlive it.
bool overrides_add(Overrides *overrides, const char *words, Error *error);
void overrides_free(Overrides *overrides);

// Looks for their names among the registers that were made since the last time.
void overrides_find_registers(Overrides *overrides, const Function *function);
// Makes each override of a variable hold for the versions that `ssa` has just made of it, which are
// the virtual registers from that index on.
void overrides_follow_versions(Overrides *overrides, const Function *function, uint32_t first);
// The register that has taken this one's place, after any number of joins.
Register register_survivor(const Function *function, Register reg);

// The latest assignment or spill of this register, or of one joined into it; NULL if there is none.
// The caller is to apply it.
const Override *override_for_register(Overrides *overrides, Function *function, Register reg);

// What a register counts as, to a pass that joins without changing the code.
typedef Register (*Alias)(const void *context, Register reg);
// Whether the two must not be joined; if so, the caller is to end a step that says so. `alias` may
// be NULL.
bool override_keeps_apart(Overrides *overrides, Function *function, Register first, Register second,
                          Alias alias, const void *context);

// These fail as bad usage, since no run is worth keeping that ignores what it was told.
bool override_refuse(const Override *override, const char *reason, Error *error);
bool overrides_all_applied(Overrides *overrides, Function *function, Error *error);
// Once every function of a file has been run with the same `met`.
bool overrides_all_met(const char *const *words, uint32_t count, const Bits *met, Error *error);
