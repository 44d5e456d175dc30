// The allocation checker. docs/checker.md says what it proves.
#pragma once

#include "engine/check/witness.h"

// Proves that the function, as it stands, computes what it did when the witness was taken.
bool check_against(Function *function, const Witness *witness, Error *error);
