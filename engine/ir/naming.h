// Names for the registers, blocks and spill slots that passes make. MIR numbers them; a Syntax
// with a Naming builds them from the user's own names.
#pragma once

#include "engine/ir/function.h"

// b' for a register made from b, loop.done for a block between those two, and $stack.0.
extern const Naming readable_naming;

// `taken` has the names that are not to be made up. Gives `stem` if it is free and `first` is 0;
// else the first free one of stem.N, from N = `first`.
const char *naming_numbered(Function *function, NameTable *taken, const char *stem, uint32_t first);

// "%stack.3", or what the function's syntax calls it.
void print_spill_slot(Text *text, const Function *function, uint32_t slot);
