// The IR verifier: the rules that every pass may rely on, and must leave true.
#pragma once

#include "engine/ir/function.h"

// What is wrong with the operands of a COPY, a PHI or the like; NULL if nothing is.
const char *shape_fault(const Instruction *instruction);

// What passes have promised so far, beyond the rules for any input.
typedef enum Promise {
    PROMISE_NO_PHIS = 1 << 0,
    PROMISE_TIES_MET = 1 << 1, // tied operands name one register; no REG_SEQUENCE, INSERT_SUBREG
    PROMISE_NO_VIRTUALS = 1 << 2,
} Promise;

// The rules for any input: PHIs match their edges, branches match the successor lists, and every
// read has a def on every path. The error has the first offender's line.
bool verify_input(Function *function, Error *error);
// Only those of them that llc holds MIR to as it reads it. They depend on `tracksRegLiveness`.
bool verify_as_llc(Function *function, bool tracks_liveness, Error *error);
// The same for code whose liveness is tracked, but the `excused` virtual indexes need no def.
bool verify_dump(Function *function, const Bits *excused, Error *error);

// Those of verify_input(), the promises, register classes, and that the engine's own books are in
// order.
bool verify_function(Function *function, uint32_t promises, Error *error);
