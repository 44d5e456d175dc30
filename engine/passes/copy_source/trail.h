// The walk back from a copy's source to one that is in the right register file.
#pragma once

#include "engine/analysis/pieces.h"
#include "engine/target/lanes.h"

enum { MOST_PHIS = 9, MOST_LINKS = 64 };

// Why a walk was abandoned.
typedef enum TrailStop {
    STOP_NONE,
    STOP_COMPUTED,
    STOP_UNDEFINED,
    STOP_PHYSICAL,
    STOP_SEVERAL_DEFS,
    STOP_SEVERAL_SUBREGISTERS,
    STOP_COMPOSED,
    STOP_NO_SUCH_SUBREGISTER,
    STOP_UPPER_BITS,
    STOP_PHI,
    STOP_CYCLE,
    STOP_MANY_PHIS,
    STOP_TOO_LONG,
} TrailStop;

// A register, or a part of one, that holds the value.
typedef struct TrailLink {
    Register reg;
    uint32_t subregister;
    uint32_t parent;     // the link whose def reads it; the first is its own
    uint32_t first, end; // the links that its own def reads
    Instruction *def;    // NULL if the walk did not look
    bool undefined;
    bool accepted;
} TrailLink;

typedef struct Trail {
    Function *function;
    VECTOR(TrailLink) links; // breadth first, from the copy's own source
    TrailStop stop;
    uint32_t stopped_at, phis;
    MovePieces pieces;
    FileAnswers files;
} Trail;

bool trail_accepts(Trail *trail, ClassSubregister destination, Register reg, uint32_t subregister);
// True if every path from the source reaches a register that shares the destination's file.
bool trail_walk(Trail *trail, ClassSubregister destination, Register source, uint32_t subregister,
                bool through_phis);
// Whether a SUBREG_TO_REG reads the register, and so counts on how it was written.
bool has_upper_bits_promised(Function *function, Register reg);

// Adds the trail to the step, as a table.
void trail_explain(const Trail *trail);
const char *trail_stop_rule(const Trail *trail);
// The end of a sentence.
const char *trail_stop_reason(const Trail *trail);
void trail_free(Trail *trail);
