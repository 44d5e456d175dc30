// What a function's features, attributes, system, ABI and calling convention do to its registers.
#pragma once

#include "engine/target/target.h"

// By cause, the text in which a rule looks for its names: a list of features as for
// target_variant(), a triple, or else words. NULL where it is not known.
typedef struct Circumstances {
    const char *words[ABI_CAUSES];
} Circumstances;

typedef struct Abi {
    const Variant *variant;
    uint32_t saved_mask; // 0: the usual one
    uint32_t stack_alignment;
    const char *uncovered; // a name for which the description does not hold, or NULL
} Abi;

// What is also reserved with a frame pointer, and in a frame that is aligned more than the stack.
typedef struct FrameRegisters {
    Bits if_framed, if_realigned;
} FrameRegisters;

// Adds to `reserved` all that is reserved whatever the stack frame is like, and to `frame` the
// rest, unless that is NULL.
Abi target_abi(const Target *target, const Circumstances *circumstances, Bits *reserved,
               FrameRegisters *frame);
