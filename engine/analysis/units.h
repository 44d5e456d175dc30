// Liveness of physical registers, unit by unit. Blocks list their live-in registers, so each
// block is worked out alone. Reserved registers are left out, as nothing is allocated to them.
#pragma once

#include "engine/ir/slots.h"

typedef struct UnitSegment {
    uint32_t unit;
    Register reg; // as the def or the live-in list names it
    Slot start, end;
} UnitSegment;

typedef VECTOR(UnitSegment) UnitSegments;

// Replaces `segments` with the block's, in order of the instruction that starts them.
void block_unit_segments(Function *function, const Block *block, UnitSegments *segments);

// Whether it is a reserved register that holds one value throughout, as $rip does for addressing.
bool is_unchanging(Function *function, Register reg);

// Adds to each block's live-ins whatever it, or a block after it, needs without defining.
void complete_live_ins(Function *function);
// The same for one block's needs, after new edges, at a cost that follows what is added.
void provide_live_ins(Function *function, const Block *block);

// By unit, the register to call it by: the widest of its family that the function names or
// that one of its classes holds. So $rax for $al, and $xmm0 unless there is AVX code.
void name_unit_families(Function *function, Numbers *names);
