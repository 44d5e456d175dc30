// A written answer: places, live sets and edges, a claim to a line. See docs/reference/checker.md.
#pragma once

#include "engine/check/check.h"
#include "engine/formats/textbook/program.h"

// The language of the fenced blocks in which a worksheet or a key holds its answers.
#define ANSWER_BLOCK "answer"

typedef enum ClaimKind { CLAIM_PLACE, CLAIM_IN, CLAIM_OUT, CLAIM_EDGE } ClaimKind;

typedef struct WrittenClaim {
    ClaimKind kind;
    Term subject;
    Terms terms;       // its places, members or neighbours
    bool may_be_place; // `a: r1` or `a -> r1`, which is an edge until it is settled
} WrittenClaim;

typedef VECTOR(WrittenClaim) WrittenClaims;

// claims.c

// Reads the module's text, and lists the claims of each function as its `source`. Those under no
// `# function` line have the name "". After a failure, `*likely` says whether most lines were good.
bool claims_read(Module *module, bool *likely, Error *error);
// If the text has such blocks, empties all its other lines.
bool keep_answer_blocks(Text *text);

// meanings.c

// Settles what only the problem can tell: a name in another letter case, a set that is `none`, and
// whether `a: r1` is a place. New text goes in the arena.
void settle_claims(WrittenClaims *claims, Function *function, Arena *arena);
// In an answer, M[fp - 4] is a slot if neither program has another use for `fp`.
void settle_frame_slots(Program *answer, const Program *problem);

// marking.c

// `after` is a second copy of `before`, and is given the answer's places. `routine` is what they
// were read from, or NULL for a problem without code.
Judgement mark_claims(const WrittenClaims *claims, Function *before, Function *after,
                      const Routine *routine);
bool claims_have(const WrittenClaims *claims, ClaimKind kind);

// edges.c and live_sets.c

// These write the right claims, for a key.
void print_true_edges(Text *text, Function *function);
void print_true_sets(Text *text, Function *function, const Routine *routine, bool by_statement);
