// What the kinds of problem share.
#pragma once

#include "engine/formats/homework/homework.h"

typedef struct Generator {
    uint64_t state;
    uint32_t registers, spills;
    Text *text;
} Generator;

// From `least` to `most`. Draw at most once in an expression, since compilers order those freely.
uint32_t draw_between(Generator *generator, uint32_t least, uint32_t most);
// The numbers from 0 to count - 1, in any order.
void draw_order(Generator *generator, uint32_t *numbers, uint32_t count);

// Each draws one problem, and writes it only if it is sensible and as ordered.
bool try_graph(Generator *generator);
bool try_intervals(Generator *generator);
bool try_program(Generator *generator);
bool try_phis(Generator *generator);
