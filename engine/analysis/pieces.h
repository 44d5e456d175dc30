// Instructions that only move a value, seen as the pieces that they put together.
//
//     %c = COPY %a.qsub1                      the whole from %a.qsub1
//     %c = INSERT_SUBREG %a, %b, qsub1        the whole from %a, then qsub1 from %b
//     %c = REG_SEQUENCE %a, qsub0, %b, qsub1  qsub0 from %a, then qsub1 from %b
//
// A later piece covers an earlier one, except in a PHI, which has a piece for each edge. Both the
// `copy-source` pass and the `origin` command, which has only a trace, walk back by this one rule.
#pragma once

#include "engine/ir/function.h"

typedef struct MovePiece {
    uint32_t subregister;                // of the register that is written
    Lanes lanes;                         // that part's
    uint32_t source, source_subregister; // an operand's index; in a trace, a register's id
} MovePiece;

typedef VECTOR(MovePiece) MovePieces;

// One result, one input and nothing else: it moves bits between register files.
bool is_plain_bitcast(const Function *function, const Instruction *instruction);

// Replaces the list. It is left empty if the instruction computes something.
void list_pieces(const Function *function, const Instruction *instruction, MovePieces *pieces);

typedef enum HopKind {
    HOP_SOURCE,    // what is wanted is `subregister` of that piece's source
    HOP_SEVERAL,   // it is made of that piece and more
    HOP_COMPOSED,  // it is a part of a part of that piece's source
    HOP_UNWRITTEN, // no piece touches it
} HopKind;

typedef struct Hop {
    HopKind kind;
    const MovePiece *piece;
    uint32_t subregister;
} Hop;

// Where a part of the result, which has these lanes, comes from.
Hop hop_back(const MovePiece *pieces, uint32_t count, uint32_t subregister, Lanes lanes);
