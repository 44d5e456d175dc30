#pragma once

#include "db/snapshot/snapshot.h"

// The names that `ssa` has given to the register's assignments, such as "sum.1, sum.2", as far as
// they are written at this step. False, with nothing added, if there is none.
bool print_versions(Text *text, const Snapshot *snapshot, uint32_t reg);
