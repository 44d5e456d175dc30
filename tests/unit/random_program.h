// Seeded .tac programs that always end, for any machine of two registers or more.
#pragma once

#include "engine/base/text.h"

// Its first function takes two arguments. Its blocks jump anywhere, so loops have several entries;
// its PHIs permute variables; and up to 14 variables are live across calls with up to 9 arguments.
void random_program(Text *text, uint64_t seed);
