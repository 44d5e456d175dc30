// Runs code for the teaching machine as it stands after any pass. A virtual register that has been
// given a physical one is kept there, so a wrong allocation gives a wrong answer.
#pragma once

#include "engine/base/error.h"
#include "engine/base/progress.h"
#include "engine/ir/function.h"

enum { MOST_CALL_DEPTH = 100000, MOST_STACK_VALUES = 1 << 24, MOST_MEMORY_CELLS = 1 << 24 };

#define SPILL_REGION UINT32_MAX

// What was executed. A PHI is not an instruction here, since no machine has one.
typedef struct Counts {
    uint64_t instructions, copies, spills, reloads, phis;
    uint64_t saves; // of callee-saved registers, by prologues
} Counts;

typedef struct Execution {
    const char *start; // NULL: main, or else the first function
    const char *const *arguments;
    uint32_t argument_count;
    // Takes each line that the program prints. False stops the run, and sets the error.
    bool (*write)(void *context, const Text *line, Error *error);
    // Hears of each load and store before it happens; may be NULL. `cell` counts within `region`,
    // which is 0 for .tac's M, SPILL_REGION for the frame's slots, and else 1 + one of Bril's.
    void (*touch)(void *context, const Function *function, const Instruction *access,
                  uint32_t region, int64_t cell);
    // Hears of each value that is used, not merely copied; NULL for nothing. It may be NULL too.
    void (*read)(void *context, const Instruction *reader, const int64_t *value);
    void *context;
    const Progress *progress; // may be NULL

    Counts counts; // so far, also after a failure
} Execution;

bool interpret(Function *const *functions, uint32_t count, Execution *execution, Error *error);
