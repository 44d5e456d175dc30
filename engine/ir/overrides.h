// Decisions that the user takes out of the passes' hands: "assign %3 $ebx", "spill %7" and
// "refuse %1 %2". A pass asks here just before it decides, so all that came earlier is as it was,
// and a register that a split made still has the name under which the user saw it.
//
// The other kinds are choices: they only pick among what the algorithm allows, whenever it does.
#pragma once

#include "engine/base/error.h"
#include "engine/ir/function.h"

typedef enum OverrideKind {
    OVERRIDE_ASSIGN,
    OVERRIDE_SPILL,
    OVERRIDE_REFUSE,
    OVERRIDE_ORDER,    // these go first, wherever one node or interval is picked
    OVERRIDE_SIMPLIFY, // likewise, but only in that step
    OVERRIDE_FREEZE,
    OVERRIDE_COALESCE, // the move between these two is tried first
    OVERRIDE_SELECT,   // at its turn it takes this register, if that is free
    OVERRIDE_CHOOSE,   // one step, given by its number, picks this node or register
    OVERRIDE_KIND_COUNT,
} OverrideKind;

typedef struct Override {
    const char *words;
    OverrideKind kind;
    const char *names[2]; // the second may be NULL
    Register named[2];    // 0 until the function has a register of that name
    Numbers versions[2];  // what `ssa` has renamed those to
    uint32_t number;      // its place among the user's, from 0
    uint32_t step;        // for OVERRIDE_CHOOSE
    bool for_version;     // it repeats the one before, for one version of that one's variable
    bool given;           // by a problem, and not by the user
    bool applied;
} Override;

typedef VECTOR(Override) OverrideList;

// A zeroed one holds none.
typedef struct Overrides {
    OverrideList list;
    OverrideList choices; // one for each name of a list
    uint32_t added;
    uint32_t virtuals_seen;
    // If not NULL, one whose registers the function lacks is no fault, and the numbers of the
    // others are added here.
    Bits *met;
    Arena arena;
} Overrides;

// The words must outlive it.
bool overrides_add(Overrides *overrides, const char *words, Error *error);
// Has each register that a problem precolours assigned. It comes before the user's.
void overrides_add_precolours(Overrides *overrides, const Function *function);
void overrides_free(Overrides *overrides);
// OVERRIDE_KIND_COUNT if none has that verb.
OverrideKind override_kind_named(const char *verb);
// Whether it takes any number of names.
static inline bool override_takes_list(OverrideKind kind) {
    return kind >= OVERRIDE_ORDER && kind <= OVERRIDE_FREEZE;
}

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

// In the user's order. Whoever follows one marks it as applied.
OverrideList *overrides_choices(Overrides *overrides, const Function *function);
// The `choose` for the open step, or NULL. Only a function that is observed counts its steps.
Override *override_for_step(Overrides *overrides, const Function *function);
bool overrides_count_steps(const Overrides *overrides);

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
