// What to tell a user who names a pass that the shown run lacks.
#pragma once

#include "tui/session/session.h"

// If a what-if could run the pass, says how in the error and returns true.
bool advise_running(const Scene *scene, const char *name, Error *error);
