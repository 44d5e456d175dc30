// Problems made to order, as the text of an input file.
//
// A teacher keeps only the seeds, so an order must give the same text in every release. Hence this
// folder asks nothing of the passes, and no number or draw in it may change. Add a kind instead.
#pragma once

#include "engine/base/error.h"

enum { MOST_ORDERED_REGISTERS = 8, MOST_ORDERED_SPILLS = 3 };

typedef struct ProblemOrder {
    const char *kind;
    uint32_t seed;
    uint32_t registers; // 0 for the usual number
    uint32_t spills;    // the fewest names that must be spilled for the others to fit
    bool has_seed, has_spills;
} ProblemOrder;

// NULL past the last.
const char *problem_kind_name(uint32_t index);
bool generate_problem(Text *text, ProblemOrder order, Error *error);
// Whether the comment that opens a file, which may be NULL, is one that generate_problem() wrote.
bool is_generated_problem(const char *introduction);
