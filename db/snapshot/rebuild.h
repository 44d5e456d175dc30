// A snapshot as a real Function, for the engine's analyses to answer questions about.
//
// It keeps the trace's ids: entries and blocks have their own, and the id of any register or spill
// slot is place_id() of an operand that names it. The target is made from the trace's tables, so
// none need be described. It has no allocation orders, reserved registers or edge probabilities,
// and its intervals have no subranges: the snapshot has those facts.
#pragma once

#include "db/snapshot/snapshot.h"
#include "engine/analysis/memory/map.h"

typedef struct Rebuilt {
    Function *function;
    MemoryReference *references; // by entry id
    Target *target;
    Numbers *subregisters; // by class: those that all its members have
    uint32_t step;
    uint32_t serial; // differs for each function built, to tell when a pointer into one is stale
} Rebuilt;

// Built when first asked for. It lasts until it is asked for at another step, and is not to be
// edited.
const Rebuilt *snapshot_rebuild(const Snapshot *snapshot);
void rebuilt_free(Rebuilt *rebuilt);

// The operand that reads a register or spill slot of the trace, and the other way round.
Operand place_with_id(const Trace *trace, uint32_t id, uint32_t subregister);

static inline uint32_t place_id(const Operand *place) {
    return virtual_index(place->number);
}

static inline uint32_t position_of(const Trace *trace, const Instruction *entry) {
    return trace->positions.items[entry->id];
}

// The last entry at or before the position that exists at this step, or NULL.
const Instruction *rebuilt_entry(const Snapshot *snapshot, uint32_t position);
