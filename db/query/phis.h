// What became of a PHI, which is named by its position.
#pragma once

#include "db/snapshot/trace.h"

// Lowering rewrites a PHI as it goes. This is the step before its first copy, or UINT32_MAX.
uint32_t phi_whole_until(const Trace *trace, uint32_t phi);

// Whether an entry that was made for a PHI gives its result, and not the value on an edge.
bool phi_copy_gives_result(Trace *trace, uint32_t copy);
