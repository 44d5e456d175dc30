// Where a register's value came from: back through copies, PHIs, spills and reloads, as the code
// stands at one step. It needs no SSA, and nothing but the trace.
#pragma once

#include "db/snapshot/snapshot.h"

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
    uint32_t reg, subregister;
    uint32_t position; // of the def; NOWHERE if there is none
    uint32_t edge;     // the block that a PHI takes it from, or NOWHERE
    uint32_t depth;
    bool opens_branch, in_last_branch;
    OriginEnd end;
} Origin;

typedef VECTOR(Origin) Origins;

// With `at` NOWHERE, starts from every def; else from the value that is there after that position.
// Replaces the list, and returns false if it was cut short at MOST_ORIGINS.
bool find_origins(const Snapshot *snapshot, uint32_t reg, uint32_t subregister, uint32_t at,
                  Origins *origins);

// The names that `ssa` has given to the register's assignments, such as "sum.1, sum.2", as far as
// they are written at this step. False, with nothing added, if there is none.
bool print_versions(Text *text, const Snapshot *snapshot, uint32_t reg);
