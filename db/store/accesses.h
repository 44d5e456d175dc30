// An access of memory SSA as a row of the trace.
#pragma once

#include "db/store/rows.h"
#include "engine/analysis/memory/ssa.h"

// The row owns its lists, and no string.
AccessRow access_row(const Access *access, uint32_t entry);
void access_row_free(AccessRow *row);

// ACCESS_NONE for a zeroed row, or a name that is none of theirs.
AccessKind access_kind_named(const char *name);
