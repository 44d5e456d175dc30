// What the allocators share in obeying an override.
#pragma once

#include "engine/alloc/allocation.h"
#include "engine/ir/overrides.h"

// The physical register that an assignment asks for; 0, with the error set, if the register can
// never have it.
Register overridden_register(Allocation *allocation, const Override *override, Register reg);
// Fails, naming another overridden register that is in the way.
bool refuse_for_rival(Allocation *allocation, const Override *override, Register reg,
                      Register rival);
bool overridden_spill_is_legal(Allocation *allocation, const Override *override, Register reg);
