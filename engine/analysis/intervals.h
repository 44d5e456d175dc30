// Live intervals: where a virtual register is live, and with which value.
//
// No pass edits an interval. It is computed from the code when first asked for, and again
// after an edit touches its register, so it is right for whatever the code is now.
#pragma once

#include "engine/ir/slots.h"

#define NO_VALUE UINT32_MAX

// Half open: [start, end).
typedef struct Segment {
    Slot start, end;
    uint32_t value;
} Segment;

typedef struct Range {
    Lanes lanes;              // ALL_LANES in a main range
    VECTOR(Segment) segments; // in layout order
    VECTOR(Slot) values;      // where each is defined, in layout order; a B slot is a PHI-def
} Range;

typedef struct Interval {
    Range main;
    VECTOR(Range) subranges; // by rising lanes; none unless lanes are tracked and parts are named
    // An instruction that reads the register where, on some path, nothing has defined it.
    const Instruction *undefined_read;
    bool partly_undefined; // that, or it is needed in code that nothing leads to
    bool spans_blocks;
    uint32_t version; // from 1; it rises whenever the rest may have changed
} Interval;

const Interval *interval_compute(Function *function, Register reg);

// Its contents last until the register's interval is asked for after an edit.
static inline const Interval *interval_of(Function *function, Register reg) {
    const VirtualRegister *virtual = virtual_of(function, reg);
    return virtual->interval_current ? virtual->interval : interval_compute(function, reg);
}

static inline const Range *range_of(Function *function, Register reg) {
    return &interval_of(function, reg)->main;
}

// For joined.c. The first copies `built` into the function's arena.
void range_store(Function *function, Range *range, const Range *built);
void interval_mark_current(Function *function, Register reg);

static inline bool is_phi_def(Slot definition) {
    return slot_kind(definition) == SLOT_BLOCK;
}

// The first segment that ends after the slot, or NULL.
const Segment *range_find(const Function *function, const Range *range, Slot slot);
// The value live at the slot, or NO_VALUE.
uint32_t range_value_at(const Function *function, const Range *range, Slot slot);
// The value live up to the slot: what a read there gets, or what leaves a block that ends there.
uint32_t range_value_before(const Function *function, const Range *range, Slot slot);
// The number of values that are defined before the slot.
uint32_t range_values_before(const Function *function, const Range *range, Slot slot);
// The value whose def is in this instruction, or NO_VALUE.
uint32_t range_value_defined(const Function *function, const Range *range, const Instruction *at);

bool live_at_slot(Function *function, Register reg, Slot slot);
bool live_into(Function *function, Register reg, const Block *block);
bool live_out_of(Function *function, Register reg, const Block *block);
// Whether the value that the instruction reads is read by nothing later.
bool dies_at(Function *function, Register reg, const Instruction *instruction);

// The def of the value that the instruction reads; NULL if that is a PHI-def, or there is none.
Instruction *def_reaching(Function *function, Register reg, const Instruction *instruction);

// Where an operand reads its register; for a PHI's source, the end of the predecessor.
static inline Slot read_slot(const Instruction *instruction, const Operand *operand) {
    if (is_phi(instruction))
        return block_end(operand[1].block);
    const Operand *def = operand_writes(operand) ? operand
                         : operand->tie          ? &instruction->operands[operand->tie - 1]
                                                 : NULL;
    return slot_at(instruction, def && def->flags & IS_EARLY_CLOBBER ? SLOT_EARLY : SLOT_REGISTER);
}

// LLVM's notation: the main range, as "[16r,48r:0)[64B,80r:1) 0@16r 1@64B-phi" or "EMPTY", then
// each subrange after " L" and its lanes in hexadecimal.
void print_interval(Text *text, Function *function, const Interval *interval);
