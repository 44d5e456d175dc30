// In Bril it is an error to copy a variable that has not been assigned. Passes remove copies, so
// one that might fail in this way must be an operation of its own.
#pragma once

#include "engine/ir/function.h"

// Turns each `id`, `set` and `get` that some path reaches with the variable unassigned into a
// DO_CHECKED_COPY.
void check_unassigned_copies(Function *function, Register variable);
