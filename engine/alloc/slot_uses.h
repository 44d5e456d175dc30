// What the steps that tidy the spill code share, once every register is placed.
#pragma once

#include "engine/alloc/spiller.h"
#include "engine/analysis/ranges.h"

// Costs that should tie differ by rounding.
#define ROUNDING 1e-6

// All that touches one original's slot, or changes the value that belongs there, in layout order.
typedef struct SlotUse {
    Register original;
    Instructions instructions;
    Numbers spilled;  // the pieces that live there
    Numbers assigned; // those that have a register
    bool shared;
} SlotUse;

typedef struct Tidier {
    Allocation *allocation;
    Function *function;
    SlotUse *uses; // by slot
    Arena *arena;
    uint32_t repeats; // of defs, in place of reloads
    uint32_t search;  // what those with sources will cost the checker
} Tidier;

// Lists each slot's instructions anew.
void gather_slot_uses(Tidier *tidier);

static inline bool is_slot(const Operand *operand, uint32_t slot) {
    return operand && operand->kind == OPERAND_STACK && operand->number == slot;
}

static inline bool is_early_exit(const Block *successor) {
    return successor->landing_pad || successor->asm_target;
}

bool writes_slot(const Instruction *instruction, uint32_t slot);
// PHIs aside.
bool reads_slot(const Function *function, const Instruction *instruction, uint32_t slot);
// The piece that the instruction gives a new value, as against moving the old one about; or 0.
Register new_value_in(const Tidier *tidier, const Instruction *instruction, uint32_t slot);
// A store of one of the original's pieces, and not of something that is being copied into it.
bool is_sibling_store(const Tidier *tidier, const Instruction *instruction, uint32_t slot);

// Whether it gives the original a new value, in a register or in the slot.
static inline bool makes_value(const Tidier *tidier, const Instruction *instruction,
                               uint32_t slot) {
    return new_value_in(tidier, instruction, slot) ||
           (writes_slot(instruction, slot) && !is_sibling_store(tidier, instruction, slot));
}

// Where what the slot holds may yet be read. Like the next, it lasts until an interval is computed.
const Range *slot_range(const Tidier *tidier, uint32_t slot);
// Where the original's value may yet be read from the slot, whether or not it is stored by then.
const Range *range_to_reloads(const Tidier *tidier, uint32_t slot);

// Adds the ids of those of the slot's instructions that some path reaches with a value which the
// slot does not hold yet.
void find_stale(const Tidier *tidier, uint32_t slot, Bits *stale_at);

// reloads.c
bool is_cheap_def(const Tidier *tidier, const Instruction *instruction);
// Turns each reload that can only get the value of one cheap def into a repeat of that. Returns
// whether there was any.
bool repeat_cheap_defs(Tidier *tidier);

// stores.c: removes those that are needless, and moves the others to where they cost least.
void tidy_stores(Tidier *tidier);

// carriers.c. Returns whether it spilled any, in which case the stores need tidying again.
bool spill_carriers(Tidier *tidier);
