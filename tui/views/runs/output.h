// What the last `run` printed.
#pragma once

#include "tui/views/view.h"

typedef struct Output {
    Text heading;  // what was run
    Text printed;  // its lines, each ended by a zero byte
    Numbers lines; // where each starts
    uint64_t dropped;
    Text failure, counts;
} Output;

// Empties it first.
Output *output_begin(const Scene *scene);
void output_add_line(Output *output, const Text *line);
