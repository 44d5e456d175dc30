// The steps that a breakpoint stops at.
//
// A breakpoint is kept as its words, so that it serves in every run. Each word names a pass, a
// kind of step, a block or a register, and a step must fit them all.
#pragma once

#include "db/query/why/chronicle.h"
#include "engine/base/bits.h"

// Replaces `steps`. `meaning`, if not NULL, is given the words as they were understood.
bool breakpoint_steps(const Chronicle *chronicle, const char *words, Bits *steps, Text *meaning,
                      Error *error);
