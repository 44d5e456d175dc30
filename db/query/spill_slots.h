// Where spill slots are live, worked out from a snapshot's stores and loads.
#pragma once

#include "db/snapshot/snapshot.h"

typedef struct SlotAccess {
    uint32_t position, slot; // the slot's index in Trace.slots
    bool writes;
} SlotAccess;

// Its sets hold indexes into Trace.slots. A zeroed one is ready.
typedef struct SlotLiveness {
    VECTOR(SlotAccess) accesses; // in layout order, an instruction's reads before its writes
    VECTOR(Bits) live_out;       // by block id
    Numbers holders;             // by slot: the register that its stores and loads are for
} SlotLiveness;

void slot_liveness_compute(SlotLiveness *liveness, const Snapshot *snapshot);
// Replaces `live` with the slots that are live after the line at this position.
void slot_liveness_after(const SlotLiveness *liveness, const Trace *trace, uint32_t position,
                         Bits *live);
void slot_liveness_free(SlotLiveness *liveness);
