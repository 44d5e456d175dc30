// How far the liveness pass has got: the cells of its tables, gathered round by round for showing.
#pragma once

#include "db/snapshot/snapshot.h"

enum { MOST_UNITS_GATHERED = 100 };

// Each is a list such as "a, b", or "-".
typedef struct LiveSetPair {
    const char *in, *out;
} LiveSetPair;

// A block or a statement.
typedef struct LiveUnit {
    const char *title, *use, *def;
    uint32_t position;          // NOWHERE if it has no steps of its own
    VECTOR(LiveSetPair) rounds; // those in which it has had its turn
} LiveUnit;

typedef struct LiveSets {
    VECTOR(LiveUnit) units; // in layout order; none if the pass is yet to come, or has too many
    uint32_t rounds;        // that have begun
    bool solving;           // the step is in the pass or just before it, and units have steps
    uint32_t solved_end;    // while so, each line's set is known at the positions before this one
    Arena arena;
} LiveSets;

LiveSets live_sets_read(const Snapshot *snapshot);
void live_sets_free(LiveSets *sets);
// The sets as they stand. They start empty.
LiveSetPair live_unit_sets(const LiveUnit *unit);
