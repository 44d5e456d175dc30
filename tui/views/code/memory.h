// What the memory view shows beside the code, for exports to show too.
#pragma once

#include "tui/views/view.h"

// While the updater is at work, its own state is shown, half repaired as it may be.
bool memory_is_updating(const Scene *scene);
// Two columns for a mark of what the step changed, then the def, use or phi if there is one.
Line memory_access_line(const Scene *scene, uint32_t position);
