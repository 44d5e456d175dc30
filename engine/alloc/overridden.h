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

// The one of its order that is meant: after a join, $eax may have to be $rax. 0 if there is none.
Register register_like(Allocation *allocation, Register reg, Register asked);
// The `select` for this register, with what it asks for; NULL if there is none that could be met.
Override *wanted_register(Allocation *allocation, Register reg, Register *physical);
