// The tables of `compare` that say where a difference in cost arose, and whom it concerns.
#pragma once

#include "db/query/compare.h"
#include "db/query/spill_code.h"
#include "tui/views/view.h"

// Each starts with a blank row, and returns how many rows it takes; 0 if it has nothing to say.
int draw_pass_tallies(const Comparison *comparison, Area area);
int draw_fates(const Scene *scene, const VariableFates *fates, const RunChoice *choice, Area area);
