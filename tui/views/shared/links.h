// Rows that lead to a step, and the way back to them.
#pragma once

#include "tui/views/view.h"

// The step's number, which a click follows. The current step's stands out.
void add_step_link(Line *line, const Session *session, uint32_t step);
// For a view's `choose`. Shows the code at the step; Esc then returns to the view.
void follow_step(Session *session, uint32_t step);
