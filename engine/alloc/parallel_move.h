// Puts moves that must seem to happen all at once into an order that a machine can run.
// It knows nothing of the IR: only which registers overlap.
#pragma once

#include "engine/target/target.h"

// Where a value is kept: a physical register, or one of these marks and a number. A spare is a
// stack slot of the resolver's own; it reads each back at the size that it was written.
typedef uint32_t Home;
enum { HOME_SLOT = 1 << 30, HOME_SPARE = 1 << 29 };

static inline bool is_register_home(Home home) {
    return !(home & (HOME_SLOT | HOME_SPARE));
}

static inline uint32_t home_number(Home home) {
    return home & (HOME_SPARE - 1);
}

typedef struct PendingMove {
    Home to, from;
    const Numbers *registers; // those that could hold its value for a moment, best first
    bool ready, done;
} PendingMove;

// One instruction: a copy, a store or a load.
typedef struct Transfer {
    Home to, from;
    bool borrows; // it saves or restores all of a borrowed register, and not the move's value
} Transfer;

// Either does a move, or breaks a cycle by giving that move's source a new home.
typedef struct Turn {
    uint32_t move;
    bool breaks_cycle;
    Home to, from;
    uint32_t carrier; // the register that takes the value from one slot to another, or 0
    bool borrowed;    // no carrier was free
    VECTOR(Transfer) transfers;
} Turn;

// A zeroed one, given its target, is ready for parallel_move_begin().
typedef struct ParallelMove {
    const Target *target;
    VECTOR(PendingMove) moves;
    uint32_t pending;
    Turn turn; // the latest

    VECTOR(struct Site) sites;
    uint32_t epoch;
    Keys ready, unsaved; // heaps
    uint32_t spares, spares_unread;
} ParallelMove;

void parallel_move_begin(ParallelMove *parallel);
// The register holds something that must survive.
void parallel_move_keep(ParallelMove *parallel, uint32_t physical);
// Destinations must overlap neither each other nor what is kept. A move to its own source is done
// at once.
void parallel_move_add(ParallelMove *parallel, Home to, Home from, const Numbers *registers);
// Once all are added.
void parallel_move_start(ParallelMove *parallel);
// Takes the next turn, while any move is pending. False if it needs a carrier and none can be had.
bool parallel_move_next(ParallelMove *parallel);
void parallel_move_free(ParallelMove *parallel);

// Whether writing one would damage the other.
bool homes_overlap(const Target *target, Home one, Home other);
