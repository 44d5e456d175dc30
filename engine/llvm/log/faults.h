// Faults that the IR verifier does not look for, since passwalk's own passes have the checker.
#pragma once

#include "engine/llvm/log/replay.h"

typedef struct Fault {
    uint32_t line; // 0 while there is none
    const char *rule;
    Text cause;
} Fault;

// A register that SSA code defines twice.
void find_second_def(const Replay *replay, Fault *fault);

// A read of a physical register that holds nothing. The log does not say which are reserved, so
// `given` has the units that need no def. With `learn`, such reads add to it and are no fault.
void find_undefined_physical(Function *function, Bits *given, bool learn, Fault *fault);

// The virtual indexes of those with no def, which instruction selection may yet give one.
void find_awaited_defs(const Replay *replay, Bits *awaited);

// A new def between a def and a read that the pass left as they were. It is only a `doubt` if it
// rests on a guess at which instruction became which. Call it before the edits.
void find_overwrite(Replay *replay, Fault *fault, Fault *doubt);

// Its part for physical registers.
void find_physical_overwrite(Replay *replay, Fault *fault, Fault *doubt);

// A log lists only the start of a call's mask, so to take it for any but the usual one is a guess.
typedef struct GuessedMask {
    Mask *mask;
    Bits preserved;
} GuessedMask;

typedef VECTOR(GuessedMask) GuessedMasks;

// Has those of the function's calls preserve every register, until they are restored.
GuessedMasks suspend_guessed_masks(Function *function);
void restore_guessed_masks(GuessedMasks *masks);

// What the searches share.

#define report_fault(fault, function, at, kind, ...)                                               \
    ((fault)->line = (at)->line, (fault)->rule = (kind),                                           \
     describe(&(fault)->cause, function, __VA_ARGS__))

static inline bool is_unchanged(const Replay *replay, uint32_t place) {
    const Instruction *kept = kept_as(replay, place);
    return kept && are_alike(kept, replay->fresh.heads.items[place], LIKE_IN_ESSENCE);
}

#define each_unit(unit, function, reg)                                                             \
    vector_each (const RegisterUnit, unit, &physical_of(function, reg)->units)

// The operand's register, if it is a described physical one that holds a value; else 0.
Register followed_register(const Function *function, const Operand *operand);
void add_units_of(const Function *function, Register reg, Bits *units);
void keep_preserved(const Function *function, const Mask *mask, Bits *units);
