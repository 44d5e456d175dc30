// The session's runs, and two of them side by side.
#pragma once

#include "tui/views/view.h"

// Its options; and its file, if the runs are of several.
void add_run_description(Line *line, const Session *session, uint32_t index);
