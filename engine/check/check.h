// The checker: whether one version of a function does what an earlier one did, though its values
// are kept in other places. docs/reference/checker.md says what it proves, and check.c how.
#pragma once

#include "engine/ir/function.h"

typedef enum Verdict { VERDICT_PROVED, VERDICT_WRONG, VERDICT_UNDECIDED } Verdict;

typedef enum FindingKind {
    // Errors.
    FINDING_READ,          // a read does not get the value that it got before
    FINDING_LOST_EFFECT,   // a store, call or the like is gone
    FINDING_RESERVED,      // a reserved register is written
    FINDING_CLASS,         // a register is outside the class that the instruction takes
    FINDING_FIXED,         // a register that the earlier version prescribes is changed
    FINDING_TIE,           // tied operands are in different registers
    FINDING_EARLY_CLOBBER, // a result may land on an input that is yet to be read
    FINDING_SHARED_RESULT, // two results go to one register
    FINDING_SLOT,          // a slot is too small, or not aligned
    FINDING_MISPLACED,     // added code stands where it may not run
    FINDING_UNALLOCATED,   // see require_allocation()
    FINDING_WRITTEN,       // a claim in a written answer is false, or missing
    // Doubts.
    FINDING_UNPAIRED,    // an instruction of either version has no counterpart
    FINDING_FLOW,        // the two do not branch alike
    FINDING_UNDESCRIBED, // the description does not say enough, or the code is malformed
} FindingKind;

static inline bool is_doubt(FindingKind kind) {
    return kind >= FINDING_UNPAIRED;
}

// Its instructions and blocks are the later version's, except where it says otherwise.
typedef struct Finding {
    FindingKind kind;
    bool certain;                // it is an error, and rests on no doubt
    const Instruction *at;       // a label, if it is about a block
    const Instruction *original; // the earlier version's, or NULL
    uint32_t line;               // of `at`, or of what that was made for; else the function's
    const char *sentence;        // with no capital and no full stop

    // For a read:
    Register wanted;            // the earlier version's register; 0 for a constant
    const char *place;          // where it looks: "$r1", "%stack.0"
    const Instruction *culprit; // what put something else there, or NULL if nothing did
    Register found;             // the earlier version's name for what it put there, or 0
    Instructions moves;         // the copies, spills and reloads that carry that to the read
    Blocks path;                // from where it goes wrong to the read
} Finding;

// Where one of the earlier version's registers is kept on every path into a block.
typedef struct Whereabouts {
    Register value;
    const char *places;
} Whereabouts;

typedef struct ProvedBlock {
    const Block *block; // with those that always follow it
    uint32_t reads;
    VECTOR(Whereabouts) values;
} ProvedBlock;

enum { MOST_FINDINGS = 1000 };

typedef struct Tally {
    uint32_t reads, kept, dropped, moves, transfers, repeats;
} Tally;

typedef struct Judgement {
    Arena arena;
    Verdict verdict;
    VECTOR(Finding) findings; // those that decide the verdict first, then in the code's order
    uint32_t unlisted;        // findings past MOST_FINDINGS
    Tally tally;
    VECTOR(ProvedBlock) blocks; // only if the later version has an observer
} Judgement;

// Both must have the same Target, and outlive the result. They need share no ids, names or lines.
// An assigned register stands for its virtual one in `after`. Undecided if that is cancelled.
Judgement check(Function *before, Function *after);
// Makes it an error that `after` still has a virtual register, other than those of these indexes.
void require_allocation(Judgement *judgement, Function *after, const Bits *excused);
// Adds a doubt, on which the errors about reads then rest.
void doubt_reads(Judgement *judgement, Function *after, const char *doubt);
void judgement_free(Judgement *judgement);

// "proved", "wrong" or "undecided".
const char *verdict_name(Verdict verdict);
// The sentence, and the path if that has several blocks.
void print_finding(Text *text, const Finding *finding);
