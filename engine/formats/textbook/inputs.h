// The places that some path through textbook code reads before writing.
#pragma once

#include "engine/ir/function.h"

// The blocks' live-in lists must be complete.
bool is_read_first(Function *function, Register reg);

enum { MOST_INPUT_SLOTS = 64 };
// An operand for each such slot, among the first MOST_INPUT_SLOTS that the code names.
Operands slots_read_first(Function *function);
