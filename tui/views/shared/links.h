// Naming a step, or a line of the code, in a view of something else.
#pragma once

#include "tui/views/view.h"

// The step's number, which a click follows. The current step's stands out.
void add_step_link(Line *line, const Scene *scene, uint32_t step);
// Its slot index, which a click follows.
void add_slot_link(Line *line, const Snapshot *snapshot, Style style, uint32_t position);
// "96 in loop: t = a % b", or for a label "the top of loop".
void add_place(Line *line, const Scene *scene, uint32_t position);
