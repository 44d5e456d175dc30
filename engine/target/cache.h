// Tables that make the queries quick. For engine/target only.
#pragma once

#include "engine/target/target.h"

// These bound the tables, and let their entries be 16 bits wide.
enum { MOST_REGISTERS = 32767, MOST_SUBREGISTERS = 1023, MOST_CLASSES = 2047 };

// Makes the cache, once all that a description says is in the target.
void target_index(Target *target);
