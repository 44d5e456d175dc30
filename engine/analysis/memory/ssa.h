// Memory SSA: all of memory as one variable in SSA form.
//
//     entry:  M[p] = 1       M1 = def(M0)
//     loop:                  M2 = phi(M1: entry, M3: loop)
//             x = M[p]       use(M2)
//             M[q] = x       M3 = def(M2)
//
// An access belongs to an entry: a def or a use to its instruction, a phi to its block's label.
// Code that cannot be reached has no phis, gives no phi an input, and reads M0 throughout.
#pragma once

#include "engine/ir/function.h"

// A state of memory: the id of the entry whose def or phi makes it.
typedef uint32_t MemoryState;

#define LIVE_ON_ENTRY UINT32_C(0) // M0, as the caller left it. Entry 0 is the end label.
#define NO_STATE UINT32_MAX

typedef enum AccessKind {
    ACCESS_NONE,
    ACCESS_USE,
    ACCESS_DEF,
    ACCESS_PHI,
    ACCESS_PLACEHOLDER, // a phi that still lacks inputs
    ACCESS_KIND_COUNT,
} AccessKind;

extern const char *const access_kind_names[ACCESS_KIND_COUNT];

typedef struct PhiInput {
    MemoryState state;
    Block *from;
} PhiInput;

typedef struct Access {
    AccessKind kind;
    uint32_t number;         // the 3 of M3; 0 for a use
    MemoryState reads;       // by a def or a use; NO_STATE until it is linked
    VECTOR(PhiInput) inputs; // one for each predecessor that can be reached
    Numbers users;           // every entry that has read this state, and perhaps no longer does
    MemoryState heir;        // once it is removed: the state that took its place
} Access;

typedef struct MemorySsa {
    Function *function;
    VECTOR(Access) accesses; // by entry id
    uint32_t last_number;
} MemorySsa;

static inline bool makes_state(AccessKind kind) {
    return kind >= ACCESS_DEF;
}

// What any instruction with this opcode does, as far as the target says.
AccessKind opcode_access(const Function *function, uint32_t opcode);

// The pointer lasts until an entry is added to the function.
Access *access_at(MemorySsa *ssa, uint32_t entry);

// Given the kind of every def and use, places the phis, and links and numbers them all.
void memory_ssa_build(MemorySsa *ssa);
void memory_ssa_free(MemorySsa *ssa);

// Changes, which the observer hears of. An access that is added has yet to be linked.
void memory_add(MemorySsa *ssa, uint32_t entry, AccessKind kind);
Access *memory_change(MemorySsa *ssa, uint32_t entry);
void memory_link(MemorySsa *ssa, uint32_t entry, MemoryState state);
void memory_set_input(MemorySsa *ssa, const Block *block, Block *from, MemoryState state);
// Its users read `heir` instead. Adds those that did read it to `users`.
void memory_remove(MemorySsa *ssa, uint32_t entry, MemoryState heir, Numbers *users);

// NULL if the block has no phi, or that has no input from there.
PhiInput *memory_input(MemorySsa *ssa, const Block *block, const Block *from);
// The nearest def or phi at or above the entry in its own block, or NO_STATE.
MemoryState memory_state_within(MemorySsa *ssa, const Instruction *entry);
