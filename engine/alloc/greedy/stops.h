// A register's life as a list of stops: each block's entry and exit where it is live, and each
// instruction that names it. A split sorts the stops into "inner" ones, which go to a new
// register, and the rest, and puts a copy wherever the value passes from one sort to the other.
#pragma once

#include "engine/alloc/greedy/greedy.h"

typedef enum StopKind { STOP_ENTRY, STOP_INSTRUCTION, STOP_EXIT } StopKind;

typedef struct Stop {
    StopKind kind;
    Block *block;
    // Its instructions are those from `first` up to `after`. An exit takes in all that follows the
    // last place where a copy is sure to run, and an entry all that precedes the first.
    Instruction *first, *after;
    uint32_t start, end; // the keys between which it needs the register
    bool receives;       // the value of the stop before it
    bool writes;
    double cost; // what it adds, for each run of its block, if the value is on the stack

    bool blocked, gap_blocked; // for the physical register being tried: here, or just before
    bool inner;
    bool cut; // inner, but the value must wait outside since the stop before it
} Stop;

typedef VECTOR(Stop) Stops;

void find_stops(Greedy *greedy, Register reg, Stops *stops);
// Only those of the blocks with two uses or more.
void find_busy_stops(Greedy *greedy, Register reg, Stops *stops);
// One past the last stop of the same block.
Stop *block_stops_end(const Stops *stops, Stop *first);

// Sets greedy->stretches to these stops and their gaps, with holders lighter than `weight`
// overlooked.
void cut_at_stops(Greedy *greedy, const Stop *first, const Stop *end, float weight);
// Sets `blocked` and `gap_blocked` from greedy->conflicts.
void mark_blocked(const Greedy *greedy, Stop *first, const Stop *end, uint32_t *next_conflict);

// Splits the register as the stops say. Appends the new pieces to `inner`, and what is left of it
// to `outer`. Returns how many copies it took.
uint32_t split_at_stops(Greedy *greedy, Register reg, const Stops *stops, Numbers *inner,
                        Numbers *outer);
