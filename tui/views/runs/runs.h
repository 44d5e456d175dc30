// The session's runs, and two of them side by side.
#pragma once

#include "tui/views/view.h"

// A pass's costs as they are shown: rounded first, so that sums and differences come out right.
typedef struct Costs {
    double copies, spills, reloads, all;
} Costs;

Costs costs_shown(const PassRow *pass);
// A count, one of those costs, or a difference of two.
void add_exactly(Line *line, Style style, double figure);

// Its options; and its file, if the runs are of several.
void add_run_description(Line *line, const Scene *scene, uint32_t index);
// "+1.5", in the colour of a loss or a gain.
void add_change(Line *line, double before, double after);
// "18 → 23", or one number if they are the same.
void add_before_and_after(Line *line, double before, double after);
