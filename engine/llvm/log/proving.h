// The checker, put to the dumps on either side of a pass that only moves values to other places.
#pragma once

#include "engine/llvm/log/faults.h"

bool only_moves_values(const DumpPlace *place);
// For the dump in hand. The pass is proved unless this finds a fault, or gives a reason why it
// cannot be judged.
void prove_pass(Replay *replay, Fault *fault, Text *obstacle);
