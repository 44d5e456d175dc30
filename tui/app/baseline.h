// --emit stats --baseline: the figures of today against those of an earlier day.
#pragma once

#include "tui/session/options.h"

// Measures the functions from `first` up to `end`, and adds a line to `report` for each that
// differs. Fails if a cost of spills or reloads has risen, or can no longer be told.
bool baseline_check(const Options *options, Module *module, uint32_t first, uint32_t end,
                    Text *report, Error *error);
