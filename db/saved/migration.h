// Brings the runs of a file in an earlier format up to the present one.
#pragma once

#include "db/store/database.h"

// `run` has today's tables, with the rows of a file of this version. A table or a column that the
// file lacks is empty. The rows have their columns' types, but are otherwise not yet validated.
void migrate_run(Database *run, uint32_t version);
