// Telling a text's format from its content, and finding the code in a report.
#pragma once

#include "engine/base/text.h"

// A set of formats, named as in the table of them.
typedef enum Content {
    HOLDS_MIR = 1 << 0,
    HOLDS_FRAGMENT = 1 << 1,
    HOLDS_LOG = 1 << 2,
    HOLDS_IR = 1 << 3,
    HOLDS_C = 1 << 4,
    HOLDS_CXX = 1 << 5,
    HOLDS_TAC = 1 << 6,
    HOLDS_BRIL = 1 << 7,
    HOLDS_JSON = 1 << 8,
    HOLDS_ILOC = 1 << 9,
    HOLDS_X86 = 1 << 10,
} Content;

// What it plainly holds: nothing, one format, or several that stand side by side.
unsigned recognise(const char *text);

// If the text is a report, with code in fences or behind `>`, keeps only the pieces that hold what
// is wanted, each on the lines where it was.
void unwrap_report(Text *text, unsigned wanted);
