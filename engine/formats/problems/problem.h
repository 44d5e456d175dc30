// A bare graph or bare intervals, as its reader gathers it. lower.c turns it into a function with
// just that interference, so that every analysis, view and export serves it as it serves code.
#pragma once

#include "engine/formats/textbook/scanner.h"

enum { MOST_PROBLEM_NAMES = 50000, MOST_PROBLEM_FACTS = 400000, MOST_PRECOLOURED = 2000 };

typedef struct ProblemName {
    Term name;
    Term cost, colour; // as they were written; TERM_NONE if they were not
} ProblemName;

// Those of intervals are in the order that they take effect at one point.
typedef enum FactKind {
    FACT_EDGE,
    FACT_MOVE,
    FACT_END_BEFORE,
    FACT_START,
    FACT_END,
} FactKind;

typedef struct ProblemFact {
    FactKind kind;
    uint32_t name, other; // indexes; the other is an edge's or a move's
    int64_t point;        // an interval's
    uint32_t line;
} ProblemFact;

// All but the tables is in the module's arena.
typedef struct Problem {
    Scanner scanner; // its program has the directives
    ProblemKind kind;
    VECTOR(ProblemName) names;
    VECTOR(ProblemFact) facts;
    uint32_t precoloured;
    NameTable indexes, edges;
} Problem;

Problem *problem_new(Module *module, ProblemKind kind, Error *error);
// Fills in the module, unless the scanner has failed.
bool problem_finish(Problem *problem);

// These report a fault to the scanner.

// The name's index. The first mention makes it.
uint32_t problem_name(Problem *problem, Term name);
void problem_add(Problem *problem, ProblemFact fact);
uint32_t problem_read_name(Problem *problem);
int64_t problem_read_integer(Problem *problem, const char *what);
void problem_set_cost(Problem *problem, uint32_t name, Term cost);
// Accepts the keyword only if a name follows it, since it may be a name itself.
bool problem_accept_keyword(Problem *problem, const char *keyword);

// Reads the directives, costs and precoloured names of a .graph or .intervals file. Any other line
// is for `read_line`.
bool problem_read_lines(Problem *problem, void (*read_line)(Problem *problem),
                        const Progress *progress);

// lower.c: the module's `read_function`.
bool problem_lower(Module *module, uint32_t index, Function **made, Error *error);
