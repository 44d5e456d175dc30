// What a name in .tac means, where that depends on the rest of the function or the file.
#pragma once

#include "engine/formats/textbook/program.h"

// Tells memory from arrays, `undef` from a variable, and plain register names from variables.
bool tac_resolve_names(Program *program, Error *error);
