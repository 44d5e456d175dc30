// What is live where the pressure is highest.
#pragma once

#include "tui/views/view.h"

// Looks at this class or bank from now on, and returns its peak's position at this step, or
// NOWHERE if nothing is live. False if there is no such class.
bool pressure_choose_class(const Scene *scene, const char *name, uint32_t *position);
