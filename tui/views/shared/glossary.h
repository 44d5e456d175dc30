// What the marks and the terms on screen mean.
#pragma once

#include "tui/views/view.h"

typedef struct Symbol {
    const View *view; // where it is seen
    const char *glyph;
    Style style;
    const char *brief; // for the legend; NULL to leave it out
    const char *meaning;
} Symbol;

typedef struct GlossaryTerm {
    const char *name, *meaning;
} GlossaryTerm;

// Each ends with a zeroed item. A view's symbols stand together, and the code's first.
extern const Symbol symbols[];
extern const GlossaryTerm terms[];
