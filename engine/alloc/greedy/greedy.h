// The greedy allocator's state, shared by its parts. greedy.c tells the story.
#pragma once

#include "engine/alloc/allocation.h"
#include "engine/base/cut.h"

// What is left to try for a register.
typedef enum Stage {
    STAGE_ASSIGN, // a free register, then eviction
    STAGE_SPLIT,  // a free register, then splitting by region, then within blocks
    STAGE_LOCAL,  // a free register, then splitting within blocks
    STAGE_SPILL,  // a free register, then the stack
    STAGE_DONE,   // a spill's temporary, which must get a register
} Stage;

typedef struct Standing {
    Stage stage;
    Weight weight;        // as of when it was last queued
    uint32_t cascade;     // it may only evict registers with a lower one, which then take it on
    uint8_t splits;       // how many it has come through
    uint8_t recolourings; // how often it was moved although it cannot be spilled
    bool in_hint;
} Standing;

typedef struct Greedy {
    Allocation *allocation;
    Function *function;
    Keys queue; // a heap of priorities, each of which holds its register's index
    VECTOR(Standing) standings;
    uint32_t next_cascade;
    Hints hints; // of the register in hand
    Conflicts conflicts;
    Numbers bundles; // by block id * 2, + 1 for its exit: the edges that must agree on a place
    Numbers nodes;   // by bundle: its node in the cut; all zero between splits
    Cut cut;
    Instructions last_copy_places; // by block id, where known and the same for every register
} Greedy;

// More holders than this are not worth evicting.
enum { MOST_VICTIMS = 9 };

Standing *standing_of(Greedy *greedy, Register reg);
// Weighs the register and puts it in the queue.
void enqueue(Greedy *greedy, Register reg, Stage stage);
void place(Greedy *greedy, Register reg, Register physical);

// These add to the open step: who is next; and that, with what blocks the register and its weight.
void explain_queue(Greedy *greedy);
void explain_turn(Greedy *greedy, Register reg);

// Each of these ends a step and returns true if it did anything.

bool evict_for_hint(Greedy *greedy, Register reg, Register hint);
bool evict_cheapest(Greedy *greedy, Register reg);
bool split_by_region(Greedy *greedy, Register reg);
bool split_within_blocks(Greedy *greedy, Register reg);

// Moves assigned registers about where that saves copies or callee-saved registers.
void reassign(Greedy *greedy);
