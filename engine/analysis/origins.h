// Where a register's value came from: back through copies, PHIs, spills and reloads. It needs
// no SSA.
#pragma once

#include "engine/ir/function.h"

enum { MOST_ORIGINS = 200 };

// Why a chain goes no further.
typedef enum OriginEnd {
    ORIGIN_GOES_ON,
    ORIGIN_COMPUTED,
    ORIGIN_UNDEFINED,
    ORIGIN_INCOMING,  // a physical register, as the function found it
    ORIGIN_CLOBBERED, // by a call
    ORIGIN_COMPOSED,  // it is a part of a part of the source
    ORIGIN_NO_SUCH_SUBREGISTER,
    ORIGIN_UNWRITTEN, // the move leaves that part alone
    ORIGIN_SEEN,      // an earlier row follows it
} OriginEnd;

// One def on the way. The next row of its depth is its source; several sources are one deeper.
typedef struct Origin {
    Operand place;          // a register, a sub-register or a spill slot
    const Instruction *def; // or NULL
    const Block *edge;      // the block that a PHI takes it from, or NULL
    uint32_t depth;
    bool opens_branch, in_last_branch;
    OriginEnd end;
} Origin;

typedef VECTOR(Origin) Origins;

// Starts from the value that is there after `last`; if that is NULL, from every def. `subregisters`
// has, by class, those that all its members have. Replaces the list, and returns false if it was
// cut short at MOST_ORIGINS.
bool find_origins(Function *function, const Numbers *subregisters, Operand place,
                  const Instruction *last, Origins *origins);
