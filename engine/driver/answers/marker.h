// What the parts of the marking of a written answer share.
#pragma once

#include "engine/driver/answers/claims.h"
#include "engine/ir/explain.h"

// A set of registers that is quick to change and to list.
typedef struct LiveNames {
    Numbers list;
    Numbers positions; // by name_index(): 1 + where it is in the list, or 0
} LiveNames;

typedef struct Marker {
    const WrittenClaims *claims;
    Function *function;
    const Routine *routine;
    Judgement *judgement;
    NameTable names; // to registers
    LiveNames live;
    int64_t work_left;
} Marker;

// The machine's registers, then the virtual ones.
static inline uint32_t name_index(const Function *function, Register reg) {
    return is_virtual(reg) ? function->target->registers.count + virtual_index(reg) : reg;
}

static inline bool is_live(const Marker *marker, Register reg) {
    return marker->live.positions.items[name_index(marker->function, reg)];
}

// marking.c

// With no claims and no judgement yet.
Marker marker_new(Function *function, const Routine *routine);
void marker_free(Marker *marker);
// Adds an error. `at` and the registers say what it is about, and may be NULL or 0.
#define mark_error(marker, at, wanted, found, ...)                                                 \
    mark_words(marker, at, wanted, found, WORDS(__VA_ARGS__))
void mark_words(Marker *marker, const Instruction *at, Register wanted, Register found,
                const Word *words);
// Spends some work. False once there is none left.
bool keep_marking(Marker *marker, uint64_t work);
// One of the code's names, or else a register of the machine. If neither, 0 and an error.
Register register_claimed(Marker *marker, const Term *term);
// 0 if the machine has none of this name.
Register machine_register_called(const Marker *marker, const char *name);
// Those that the code names, by the alphabet. It is for a few hundred at most.
Numbers names_in_order(Function *function);

// These three walk `live` up a block.
void live_at_end(Marker *marker, const Block *block);
void live_add_results(Marker *marker, const Instruction *instruction);
void live_step_back(Marker *marker, const Instruction *instruction);

// colouring.c, live_sets.c and edges.c

bool means_memory(const char *place);
// Marks the places in `marker->function`, which is given them.
void mark_places(Marker *marker, Function *before);
void mark_live_sets(Marker *marker, ClaimKind kind);
void mark_edges(Marker *marker);
