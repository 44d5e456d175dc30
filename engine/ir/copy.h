#pragma once

#include "engine/ir/function.h"

// The code as it stands, with no observer and nothing placed. Virtual registers keep their numbers.
// The copy shares the function's strings, so it must be freed first.
Function *function_copy(const Function *function);
