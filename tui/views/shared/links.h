// Rows that lead to a step.
#pragma once

#include "tui/views/view.h"

// The step's number, which a click follows. The current step's stands out.
void add_step_link(Line *line, const Scene *scene, uint32_t step);
