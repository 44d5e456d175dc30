// The greedy allocator's state, shared by its parts. greedy.c tells the story.
#pragma once

#include "engine/alloc/choice.h"
#include "engine/base/cut.h"

// What is left to try for a register.
typedef enum Stage {
    STAGE_ASSIGN, // a free register, then eviction
    STAGE_SPLIT,  // a free register, then splitting by region, then within blocks
    STAGE_LOCAL,  // a free register, then splitting within blocks
    STAGE_SPILL,  // a free register, then the stack
    STAGE_DONE,   // a spill's temporary, which must get a register
} Stage;

typedef struct RangeInfo {
    Stage stage;
    Weight weight;    // as of when it was last queued
    uint32_t cascade; // it may only evict registers with a lower one, which then take it on
    uint8_t splits;   // how many it has come through
    bool in_hint;
} RangeInfo;

typedef struct Greedy {
    Allocation *allocation;
    Function *function;
    Interference *interference;
    Keys queue; // a heap of priorities, each of which holds its register's index
    VECTOR(RangeInfo) infos;
    uint32_t next_cascade;
    uint64_t room_effort; // what make_room() has spent
    Stretches stretches;  // between the stops in hand
    Conflicts conflicts;
    Numbers bundles; // by block id * 2, + 1 for its exit: the edges that must agree on a place
    Numbers nodes;   // by bundle: its node in the cut; all zero between splits
    Cut cut;
    Instructions last_copy_places; // by block id, where known and the same for every register
} Greedy;

// More holders than this are not worth evicting.
enum { MOST_VICTIMS = 9 };

// Of the register whose turn it is; 0 if it has none.
static inline Register best_hint(const Greedy *greedy) {
    return greedy->allocation->hints.count ? greedy->allocation->hints.items[0].physical : 0;
}

RangeInfo *info_of(Greedy *greedy, Register reg);
// Weighs the register and puts it in the queue.
void enqueue(Greedy *greedy, Register reg, Stage stage);
Register queued_register(uint64_t priority);
void place(Greedy *greedy, const Choice *choice);

// Each of these ends a step and returns true if it did anything.

bool evict_for_hint(Greedy *greedy, const Choice *choice);
bool evict_cheapest(Greedy *greedy, Register reg);
bool make_room(Greedy *greedy, Register reg);
bool split_by_region(Greedy *greedy, Register reg);
bool split_around_hint(Greedy *greedy, const Choice *choice);
bool split_within_blocks(Greedy *greedy, Register reg);

// Turns a reload into a copy where a register that had the value a little earlier is still free.
void reuse_reloads(Greedy *greedy);
// Moves assigned registers about where that saves copies or callee-saved registers.
void reassign(Greedy *greedy);

// narration.c

// These add to the open step: who is next; that and the register's weight; what a split made.
void explain_queue(Greedy *greedy);
void explain_turn(void *state, Register reg);
void explain_pieces(Greedy *greedy, const Numbers *inner, const Numbers *outer);

// These end it.
void explain_first_queue(Greedy *greedy);
// `partner` is the other side of the copy that it was done for, or 0.
void explain_eviction(Greedy *greedy, Register reg, Register partner);
void explain_deferral(Greedy *greedy, Register reg);
void explain_spill(Greedy *greedy, Register reg);

// A sentence, after a space, on what a split has left of `reg`; "" if nothing is left.
const char *name_remainder(Function *function, Register reg, const Numbers *outer);
