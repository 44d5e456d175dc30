// Proving that no allocator could succeed, however much it spilled.
#pragma once

#include "engine/alloc/allocation.h"

typedef struct Shortage {
    uint32_t needed, available;
} Shortage;

// Whether some of the instruction's operands need more registers at once than they can have.
// Every doubt counts against a shortage, so false does not prove that there is an allocation.
bool find_shortage(Allocation *allocation, const Instruction *instruction, Shortage *shortage);
