// Limits on the shape of a function, whichever reader made it. docs/limits.md lists them all.
#pragma once

#include "engine/ir/function.h"

bool function_within_limits(Function *function, Error *error);
