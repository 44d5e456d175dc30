// What every allocator works with: the registers to choose from, hints, weights, and the record
// of which register each new one is a piece of.
#pragma once

#include "engine/alloc/allocators.h"
#include "engine/alloc/interference.h"
#include "engine/ir/pass.h"

// A register that allocation began with. Its pieces hold its value, and share its spill slot.
typedef struct Original {
    const Instruction *repeatable; // its only def, if that can be rematerialised
    Register copy_of;              // the source of its only def, if that is a COPY
    double def_cost;               // of a store after each of its defs
    uint32_t spill_slot;           // 1 + the number, or 0
    uint32_t subregister_slots;    // likewise the first of several, if it is spilled in parts
    uint32_t register_class;
} Original;

typedef struct Piece {
    Register original;
    bool temporary;       // made by the spiller, for one instruction
    bool split;           // it has been through a split, so other pieces have the rest
    uint8_t recolourings; // how often it was evicted although it cannot be spilled
} Piece;

typedef struct Hint {
    Register physical;
    Register partner; // the other side of the heaviest copy that suggests it
    double weight;    // how often the copies run that it would save
} Hint;

typedef VECTOR(Hint) Hints;

// A DBG_VALUE that named a piece of the original until that was spilled.
typedef struct SpilledVariable {
    Instruction *debug_value;
    Register original;
} SpilledVariable;

typedef struct Allocation {
    Function *function;
    const PassOptions *options;
    Error *error;
    struct Overrides *overrides;
    Interference interference;
    bool arguments_stay;        // those on the stack can be loaded again at any time
    const double *frequencies;  // by block id
    double *costs;              // likewise; see cost_at()
    Numbers *orders;            // by class, filled in when first needed
    VECTOR(Original) originals; // by virtual index
    VECTOR(Piece) pieces;       // likewise; read through piece_of()
    VECTOR(SpilledVariable) spilled_variables;

    // Of the register whose turn it is; see choice.h.
    Hints hints;
    Conflicts holders;
    Numbers to_spill, to_place;
    // If not NULL, adds the allocator's own state to the step of each choice.
    void (*explain_state)(void *state, Register reg);
    void *state;
} Allocation;

void allocation_begin(Allocation *allocation, const Run *run);
void allocation_end(Allocation *allocation);

// The registers that a class may use, best first: no reserved ones, no more than -k, and those
// that must be saved before use last.
const Numbers *class_order(Allocation *allocation, uint32_t register_class);
const Numbers *register_order(Allocation *allocation, Register reg);
// The same with no allocation under way. `order` must be empty; a `limit` of 0 is none.
void list_class_order(const Function *function, uint32_t register_class, uint32_t limit,
                      Numbers *order);
bool is_callee_saved(const Function *function, Register physical);

// Registers made with edit_derive_register() are pieces of their parent's original.
Piece *piece_of(Allocation *allocation, Register reg);
Original *original_of(Allocation *allocation, Register reg);
// What the code says of the register now; needed anew if others are merged into it.
Original study_original(const Allocation *allocation, Register reg);
// Gives a piece the largest class that its instructions allow, now that it has fewer.
void relax_class(Allocation *allocation, Register reg);

// In a problem without code, a name that is spilled is still there.
static inline bool needs_register(Function *function, Register reg) {
    return register_use_count(function, reg) && !virtual_of(function, reg)->placement.spilled;
}

static inline double frequency_at(const Allocation *allocation, const Instruction *instruction) {
    return allocation->frequencies[instruction->block->id];
}

// What one more instruction there counts for. On a real machine this part of it is the frequency
// of the function's typical block, their geometric mean, and only the rest is its own block's:
// code that is guessed to be cold still takes room, and the guess may be wrong.
#define TYPICAL_SHARE 0.4

static inline double cost_at(const Allocation *allocation, const Instruction *instruction) {
    return allocation->costs[instruction->block->id];
}

// The registers of its order that would make one of its copies needless, best first.
void find_hints(Allocation *allocation, Register reg, Hints *hints);

// On a real machine it is added to every size, so that among short intervals the number of uses
// counts for more than length.
enum { SIZE_BIAS = 400 };

static inline float weight_of(const Function *function, Register reg) {
    return virtual_of(function, reg)->placement.weight;
}

// What its spill weight is made of.
typedef struct Weight {
    double uses;             // reads and writes, each times its block's cost
    bool steps_loop;         // some of them count three times
    double factor;           // for hints and rematerialisation
    uint32_t size;           // the length of its segments, in slot numbers
    const char *unspillable; // why, or NULL
    float value;             // INFINITY if unspillable
} Weight;

// What the input says, or else its reads and writes, each times its block's frequency.
double spill_cost(Allocation *allocation, Register reg);
// On the teaching machine the weight is just that cost.
// Also stores the value in the register's Placement.
Weight weigh_register(Allocation *allocation, Register reg);
void explain_weight(Function *function, const Weight *weight);
// For a step that quotes sums of cost_at(): what to call one. Also adds a note on what that means,
// where it is not the cost that the totals count.
const char *explain_cost_name(Function *function);

// Adds a table of what blocks each register of the order to the open step.
void explain_blockers(Allocation *allocation, Register reg);
// Makes the open step ask which of them is free. The caller adds the one that it chooses.
void ask_for_free_register(Allocation *allocation, Register reg);

// Fails, saying which instruction lacks a register and what holds each. It says that no allocation
// exists only if it can prove so.
bool no_allocation(Allocation *allocation, Register reg);
