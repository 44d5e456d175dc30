// What the parts of the checker share. checker.c tells how the proof goes.
#pragma once

#include "engine/check/matching.h"
#include "engine/check/state.h"

// One source of a PHI.
typedef struct EdgeMove {
    const Instruction *phi;
    const Operand *source;
    Side side;
} EdgeMove;

typedef struct BlockProof {
    Facts facts; // at its top
    bool reached;
    uint32_t reads;
    VECTOR(EdgeMove) leaving;
} BlockProof;

typedef struct Proof {
    Function *function;
    const Witness *witness;
    Matching matching;
    Storage storage;
    State state;
    Numbers *needed;    // by the id of an input block
    BlockProof *blocks; // by id
    Cell *constants;    // by the id of an input instruction: its result's first cell, if repeated
    Bits waiting;       // the blocks whose facts have changed, by position in reverse post-order
} Proof;

// effects.c: what each kind of instruction does to the state. All but the last only stage writes.

void stage_copy(Proof *proof, Side side, const Operand *to, uint32_t subregister,
                const Operand *from);
void stage_move(Proof *proof, Side side, const Instruction *move);
void stage_transfer(Proof *proof, const Instruction *final);
void stage_masks(Proof *proof, const Instruction *input);
// Either may be NULL: `final` if the instruction was dropped, `input` for a clone.
void stage_results(Proof *proof, const Instruction *input, const Instruction *final);
bool check_reads(Proof *proof, const Instruction *final);

// report.c

// Fails, saying what the read should have got and what it gets.
bool reject_read(Proof *proof, const Instruction *final, const Pair *pair);
void explain_proof(Proof *proof);
