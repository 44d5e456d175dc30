// An instruction's operands and memory reference as lists of numbers. See docs/internals/traces.md.
//
// In a packed operand, `number` is the trace's id of the register, slot, block, mask or index.
#pragma once

#include "engine/analysis/memory/map.h"

// For InstructionRow.traits.
enum {
    TRAIT_FOLDED = 1 << 0,
    TRAIT_PARTIAL = 1 << 1,  // only the operands that bear on values and addresses are listed
    TRAIT_WAS_COPY = 1 << 2, // LLVM has lowered a COPY to it
};

void pack_operand(Numbers *list, Operand operand);
// Reads the one at `*at`, and moves past it. False if no whole operand is left.
bool unpack_operand(const Numbers *list, uint32_t *at, Operand *operand);

#define each_packed(operand, list)                                                                 \
    for (uint32_t operand##_at = 0, operand##_once = 1; operand##_once; operand##_once = 0)        \
        for (Operand operand; unpack_operand(list, &operand##_at, &(operand));)

void pack_reference(Numbers *list, MemoryReference reference);
MemoryReference unpack_reference(const Numbers *list);
