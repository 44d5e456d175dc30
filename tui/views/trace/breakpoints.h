// The list of breakpoints.
#pragma once

#include "tui/views/view.h"

// The steps of the shown run that it stops at. They last until the next call.
const Bits *breakpoint_stops(const Scene *scene, const Breakpoint *breakpoint);
