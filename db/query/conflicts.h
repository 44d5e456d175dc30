// What keeps a virtual register, the candidate, out of the physical registers of its class.
// Registers are compared by their main ranges.
#pragma once

#include "db/snapshot/snapshot.h"

// The physical register that a segment lies in: its own, or the one assigned to it; or 0.
uint32_t physical_holding(const Snapshot *snapshot, const LiveSegment *segment);
// Whether the segment takes any of the storage that `reg` has in the family.
bool segment_occupies(const Snapshot *snapshot, const LiveSegment *segment, uint32_t reg,
                      uint32_t family);
// `call` may be NULL, or no call.
bool call_clobbers(const Trace *trace, const InstructionRow *call, uint32_t reg);

// Replaces `blocked` with the registers of the candidate's class that are taken or clobbered
// somewhere in its interval. Other virtual registers count only if `by_virtuals`.
void find_blocked_registers(const Snapshot *snapshot, uint32_t candidate, bool by_virtuals,
                            Bits *blocked);
