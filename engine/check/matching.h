// The first half of the proof, which looks at no values: the final code has the input's control
// flow and the input's instructions in their order, and whatever else it has only moves values.
#pragma once

#include "engine/check/witness.h"

// A register operand of the input, and the operand that stands for it in the final instruction.
typedef struct Pair {
    const Operand *input, *final;
    uint32_t subregister; // of `final`, if the input was widened
} Pair;

// One way to read a final instruction as an input one. A commutable instruction has several.
typedef struct Reading {
    const Pair *pairs;
    uint32_t count;
    const struct Reading *next;
} Reading;

typedef enum MatchKind {
    MATCH_INERT,
    MATCH_KEPT,  // an input instruction, perhaps rewritten
    MATCH_CLONE, // a repeat of one that always gives the same result
    MATCH_MOVE,
    MATCH_TRANSFER, // a spill or a reload
} MatchKind;

typedef struct Match {
    MatchKind kind;
    uint32_t bytes;           // that a transfer moves
    const Operand *to, *from; // a transfer's
    const Instruction *input;
    const Reading *readings;
} Match;

typedef struct Matching {
    Function *function;
    const Witness *witness;
    Error *error;
    Arena arena;
    Match *matches; // by id
    uint32_t kept, dropped, moves, transfers, clones;
} Matching;

// Fills in the rest from the first three fields. The arena is the caller's to free.
bool match_code(Matching *matching);

// The input's block that this one is, or leads straight to. NULL if there is none.
const Block *block_in_input(const Witness *witness, const Block *block);

// All the readings that the description's rewrites allow, or NULL. In readings.c.
const Reading *find_readings(Matching *matching, const Instruction *input,
                             const Instruction *final);

// Fails, and makes the next step about the instruction. The words are as for explain().
#define reject(matching, instruction, ...) reject_words(matching, instruction, WORDS(__VA_ARGS__))
struct Word;
bool reject_words(Matching *matching, const Instruction *instruction, const struct Word *words);
