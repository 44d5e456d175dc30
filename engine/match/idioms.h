// What some instructions mean, beyond what LLVM's tables, and so the descriptions, say of them.
// A gap here can only leave right code undecided.
#pragma once

#include "engine/target/target.h"

typedef enum IdiomFlag {
    IDIOM_MOVE = 1 << 0,     // a real instruction that only copies a register
    IDIOM_SWAP = 1 << 1,     // exchanges its two results' registers
    IDIOM_XOR = 1 << 2,      // three of them can swap two registers
    IDIOM_LOAD = 1 << 3,     // a plain load of `number` bytes
    IDIOM_STORE = 1 << 4,    // a plain store of as many
    IDIOM_INTEGER = 1 << 5,  // writes its immediate, or `number` if it has none
    IDIOM_UNSIGNED = 1 << 6, // that immediate has 32 bits, and zeros above them
    IDIOM_COMMUTES = 1 << 7, // its two inputs may change places, as it becomes its `partner`
    IDIOM_OPPOSITE = 1 << 8, // its `partner` branches just when it does not
    IDIOM_PARITY = 1 << 9,   // so does itself, with the low bit of its immediate flipped
    IDIOM_NARROW = 1 << 10, // its `partner` has its result in the low `number` bytes, or with 0 all
    IDIOM_COMPARES = 1 << 11, // the teaching machine's `if a < b`
    IDIOM_UNDEFINED = 1 << 12,
    IDIOM_ARGUMENT = 1 << 13, // fetches an argument, which never changes
    IDIOM_NOTHING = 1 << 14,
    IDIOM_FOLDS = 1 << 15,   // its `partner` takes `number` bytes of its first input from memory
    IDIOM_SELECTS = 1 << 16, // it commutes if the low bit of its condition is flipped
    IDIOM_FUNNELS = 1 << 17, // it commutes to its `partner`, shifting by the rest of `number` bits
} IdiomFlag;

typedef struct Idiom {
    uint32_t flags;
    int16_t number;
    uint32_t partner; // an opcode
} Idiom;

typedef struct Idioms {
    VECTOR(Idiom) listed; // the first is empty
    uint8_t *places;      // by opcode: where it is in that list
    Bits zero_registers;
    Bits clearing;      // sub-register indexes: an instruction that writes one clears all above it
    Bits promising;     // of those, the ones for which SUBREG_TO_REG counts on that
    uint32_t narrow[3]; // by bytes: the sub-register index of so many low ones
    uint32_t address_width;  // operands, where any instruction may take one from memory; or 0
    bool numbers_are_values; // an immediate may stand for any register that is read
} Idioms;

// For an opcode that writes 0 and clobbers the flags, one that only writes its immediate; else 0.
uint32_t quiet_zero_opcode(const Target *target, uint32_t opcode);

void idioms_open(Idioms *idioms, const Target *target);
void idioms_free(Idioms *idioms);
