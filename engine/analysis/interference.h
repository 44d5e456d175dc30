// The interference graph. A def interferes with every register that is live just after it, except
// that a move's destination does not interfere with its source: they hold one value.
#pragma once

#include "engine/ir/function.h"

enum { MOST_EDGES = 50000000 };

typedef struct InterferenceRules {
    void *context;
    bool (*is_move)(void *context, const Instruction *copy); // asked only of plain copies
    // Whether two of different banks compete all the same. May be NULL.
    bool (*compete)(void *context, Register reg, Register other);
} InterferenceRules;

// Fills in, by virtual index, the rising indexes of each register's neighbours. False if it gave up
// after `most` edges.
bool find_interference(Function *function, InterferenceRules rules, uint32_t most,
                       Numbers *neighbours);
// The same for one register, in a time that does not grow with the others' edges.
void find_neighbours(Function *function, InterferenceRules rules, Register reg,
                     Numbers *neighbours);

// A copy of one whole register to another.
bool is_plain_copy(const Instruction *instruction);
// What a neighbour adds to a degree: the most of these colours that one of its own can rule out.
// That is 1, but for tuples.
uint32_t colours_excluded(const Target *target, const Numbers *colours, const Numbers *neighbours);

// Tells the observer of an edge in the graph that an allocator builds in this step. Each is told
// once, and those of one virtual register together; `other` may be physical.
void report_edge(Function *function, Register reg, Register other);
