// What the allocators share in obeying an override.
#pragma once

#include "engine/alloc/allocation.h"
#include "engine/ir/overrides.h"

// The physical register that an assignment asks for; 0, with the error set, if the register can
// never have it. Leaves in `holders` the virtual registers that must give way.
Register overridden_register(Allocation *allocation, const Override *override, Register reg,
                             Conflicts *holders);
// Fails, naming another overridden register that is in the way.
bool refuse_for_rival(Allocation *allocation, const Override *override, Register reg,
                      Register rival);
bool overridden_spill_is_legal(Allocation *allocation, const Override *override, Register reg);

// Ends the step, once its edits are made. `physical` is 0 for a spill; `evicted` may be NULL.
void explain_override(Allocation *allocation, const Override *override, Register reg,
                      Register physical, const Conflicts *evicted);
