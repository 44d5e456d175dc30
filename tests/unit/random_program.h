// Seeded .tac programs that always end, for any machine of two registers or more.
#pragma once

#include "engine/base/error.h"

// Its first function takes two arguments. Its blocks jump anywhere, so loops have several entries;
// its PHIs permute variables; and up to 14 variables are live across calls with up to 9 arguments.
void random_program(Text *text, uint64_t seed);

// An Execution's `write`, whose context is the Text to add to.
bool keep_printed(void *output, const Text *line, Error *error);
