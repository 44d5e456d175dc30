// Reaching definitions: which writes of a physical register may be the last before some line.
// Each of the register's units is followed alone, since a write of $al leaves the rest of $rax.
#pragma once

#include "db/snapshot/snapshot.h"

typedef struct StorageUnit {
    uint32_t family, bit;
} StorageUnit;

typedef enum ReachKind { REACH_WRITE, REACH_CLOBBER, REACH_ENTRY } ReachKind;

typedef struct Reach {
    ReachKind kind;
    uint32_t position; // for REACH_ENTRY, the entry block's label
    uint32_t distance; // in instructions, by the shortest path; 1 for the one directly before
    Bits units;        // indexes into Reaching.units
} Reach;

typedef struct Reaching {
    VECTOR(StorageUnit) units;
    VECTOR(Reach) defs; // the nearest first
} Reaching;

// Replaces the result, which may be zeroed. The line must exist, and its own writes come too late.
void find_reaching(Reaching *reaching, const Snapshot *snapshot, uint32_t reg, uint32_t position);
void reaching_free(Reaching *reaching);

// A register of the trace that has exactly the units that the def supplies, or 0.
uint32_t reach_register(const Reaching *reaching, const Reach *reach, const Trace *trace);
