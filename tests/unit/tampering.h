// Seeded changes to the rows of a saved trace, for test_tampering.c and the fuzzer.
#pragma once

#include "db/store/database.h"

#include <sqlite3.h>

static inline uint32_t below(unsigned *seed, uint32_t limit) {
    return limit ? (uint32_t)rand_r(seed) % limit : 0;
}

// Changes a column of one row, a few or all, or deletes them. With PASSWALK_SEED it prints its SQL.
void tamper_with_rows(sqlite3 *handle, unsigned *seed);
