// The last step of a function on which LLVM failed.
#pragma once

#include "engine/llvm/log/messages.h"
#include "engine/llvm/log/replay.h"

// Ends the step, fills in the replay's error and returns false.
bool explain_failure(Replay *replay, const DumpPlaces *places, const LlvmMessage *message);
