// A virtual register's parts and lanes, as a snapshot knows them.
#pragma once

#include "db/snapshot/snapshot.h"

// Those of its class, outermost first. Any other kind of register has none.
const Numbers *register_subregisters(const Snapshot *snapshot, uint32_t reg);
// "qsub0+qsub2", with a mask for what no part names.
void print_lanes(Text *text, const Snapshot *snapshot, uint32_t reg, uint64_t lanes);
// Where the lanes stand among the register's, from its low end. Their bits are in no such order.
uint32_t lanes_rank(const Snapshot *snapshot, uint32_t reg, uint64_t lanes);
// Whether an operand that the line reads names any of them.
bool reads_lanes(const Trace *trace, const InstructionRow *line, uint32_t reg, uint64_t lanes);
