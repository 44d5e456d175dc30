// The checker, put to the dumps on either side of a pass that only moves values to other places.
#pragma once

#include "engine/llvm/log/faults.h"

bool only_moves_values(const DumpPlace *place);
// Call before the dump in hand is edited. It spares the checker reading that again.
void copy_for_checker(Replay *replay);
// For the dump in hand. The pass is proved unless this finds a fault, or gives a reason why it
// cannot be judged.
void prove_pass(Replay *replay, Fault *fault, Text *obstacle);
