// What stands between a virtual register and a physical one: the code's own uses of it, calls
// that destroy it, and the virtual registers that have it already.
//
// Registers are followed by family ($al, $ah and $rax are one), so two values never share one.
#pragma once

#include "engine/alloc/interval_union.h"

// The calls that have one mask.
typedef struct CallGroup {
    const Mask *mask;
    Numbers slots; // their r slots, in order
} CallGroup;

// Someone in the way: a virtual register, a physical one that the code names, or 0 for a call.
typedef struct Conflict {
    Register holder;
    Slot start, end; // where; for a call, its r slot and its d slot
} Conflict;

typedef VECTOR(Conflict) Conflicts;

// The code, cut at some keys. A long register with few uses may meet thousands of holders, when
// one in each stretch between its uses says all that matters.
typedef struct Stretches {
    Keys cuts;          // rising
    float least_weight; // lighter holders do not count
} Stretches;

// A call that a register is live across, as of one version of its interval.
typedef struct Crossing {
    uint32_t version;
    Slot call; // 0 if there is none
    const Mask *mask;
} Crossing;

typedef struct Interference {
    Function *function;
    IntervalUnion *held; // by the family's register; a physical holder is the code's own use
    Numbers *families;   // by physical register, filled in when first needed
    VECTOR(CallGroup) calls;
    VECTOR(Crossing) crossings; // by virtual index
    Numbers shared;             // likewise; see share_with_copies()
    Range trimmed;              // scratch space
    Bits pinned;       // indexes of the virtual registers that an override has placed, for good
    Conflicts merging; // scratch space
    Arena arena;       // what lasts as long as the allocation, and never shrinks
} Interference;

typedef enum Obstruction {
    FREE,
    HELD,    // only by virtual registers, which could be moved
    BLOCKED, // by a call, the code's own use or a pinned holder; or by too many holders
} Obstruction;

void interference_begin(Interference *interference, Function *function);
void interference_end(Interference *interference);

static inline bool is_pinned(const Interference *interference, Register holder) {
    return is_physical(holder) || bits_has(&interference->pinned, virtual_index(holder));
}

// Whether two physical registers cannot hold different values at once.
bool share_family(Interference *interference, Register physical, Register other);

// After `$cl = COPY %a.sub_8bit`, $cl holds part of %a, so it does not keep %a out of $ecx. Finds
// the unassigned register's first such copy that it outlives, and has the calls below allow for
// all those into that physical register.
void share_with_copies(Interference *interference, Register reg);
// That physical register, or 0.
static inline Register shared_register(const Interference *interference, Register reg) {
    return virtual_index(reg) < interference->shared.count
               ? interference->shared.items[virtual_index(reg)]
               : 0;
}

bool is_free_for(Interference *interference, Register reg, Register physical);
// Replaces `conflicts` with each holder's first conflict. When BLOCKED, the last is the cause.
Obstruction find_holders(Interference *interference, Register reg, Register physical, uint32_t most,
                         Conflicts *conflicts);
// Replaces `conflicts` with every one, cut to the range, by rising start. They may overlap.
void find_all_conflicts(Interference *interference, const Range *range, Register physical,
                        Conflicts *conflicts);
// The same, but only enough of them to tell which stretches are taken.
void find_conflicts_in(Interference *interference, const Range *range, Register physical,
                       const Stretches *stretches, Conflicts *conflicts);
// Merges in only those that calls make.
void add_call_conflicts(Interference *interference, const Range *range, Register physical,
                        const Stretches *stretches, Conflicts *conflicts);
bool same_calls_destroy(const Interference *interference, Register physical, Register other);
bool crosses_call(Interference *interference, Register reg);
// Whether nothing at all uses the physical register.
bool is_untouched(Interference *interference, Register physical);
// Appends all that have it anywhere. False if the code names it, or there are more than `most`.
bool list_holders(Interference *interference, Register physical, uint32_t most, Numbers *holders);

// These keep the register's Placement too. Its interval must not change while it is assigned.
void assign_register(Interference *interference, Register reg, Register physical);
void unassign_register(Interference *interference, Register reg);
