// Lanes in words, for the steps of the passes that follow them.
#pragma once

#include "engine/ir/function.h"

// "qsub0+qsub2", "all" or "none". It lasts until the step ends, like any phrase().
const char *lanes_phrase(Function *function, Register reg, Lanes lanes);
// "%12.qsub1", or "%12" for part 0.
const char *subregister_phrase(Function *function, Register reg, uint32_t subregister);

// If lanes are not tracked, makes a step that says so and returns true.
bool explain_untracked(Function *function);
