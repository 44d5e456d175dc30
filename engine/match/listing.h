// Two versions of a function, listed in one form so that they can be compared.
//
// Each instruction either only moves values about, which either side may do as it likes, or does
// work, which both must do. A constant is a move from nowhere, and a spill a move to a slot.
#pragma once

#include "engine/ir/function.h"
#include "engine/match/idioms.h"

typedef enum Side { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } Side;

enum {
    OPERAND_CONSTANT = UINT8_MAX,   // a kind of operand: Listings.constants has its `number`
    OPERAND_LOADED = UINT8_MAX - 1, // another: what the load half of an instruction gives the rest
    IS_MARKER = 1 << 15, // a flag: an implicit def of a wider register, which writes nothing
};

typedef enum ActionKind {
    ACTION_WORK,
    ACTION_MOVE,     // a COPY, a PHI or one of their kin, told apart by its opcode
    ACTION_TRANSFER, // a real instruction that puts `from` in `to`
    ACTION_SWAP,     // exchanges `from` and `to`
} ActionKind;

typedef struct CodeAction {
    // A copy, with assigned registers for virtual ones. A stack operand is a slot that only the
    // later version has, by its number in Listings.slots.
    Instruction code;
    const Instruction *source;
    ActionKind kind;
    bool effect;         // work that may be neither dropped, repeated nor moved past another effect
    bool loads;          // work that reads memory which an effect may change
    bool follows_branch; // its source comes just after a terminator
    const Operand *to, *from;  // also of work that is only so because `to` is reserved
    uint32_t bytes, alignment; // of a transfer to or from memory; else 0
} CodeAction;

typedef struct ListedBlock {
    const CodeAction *first, *end;
    const CodeAction *throwing; // its last call, if it has a landing pad
    const CodeAction *jumping;  // its asm goto
    const Block *onward;        // where control goes if no conditional branch is taken, or NULL
} ListedBlock;

typedef struct CodeListing {
    Function *function;
    VECTOR(CodeAction) actions; // in layout order, without debug information and closing jumps
    ListedBlock *blocks;        // by id
} CodeListing;

typedef struct ListedConstant {
    bool is_integer;
    int64_t value;
    const Instruction *source; // the first to give it, or NULL
    bool is_new;               // only the later version has it
} ListedConstant;

typedef struct ListedSlot {
    const char *name;
    uint32_t size, alignment; // 0 if the function does not say
} ListedSlot;

typedef struct Listings {
    Arena arena;
    const Target *target;
    Idioms idioms;
    CodeListing sides[SIDE_COUNT];
    VECTOR(ListedConstant) constants;
    VECTOR(ListedSlot) slots;
    NameTable constant_keys;
} Listings;

// Both must have the same target.
void listings_open(Listings *listings, Function *before, Function *after);
void listings_free(Listings *listings);

// The constant that memory holds at the address in these operands, or NAME_ABSENT.
uint32_t constant_at(const Listings *listings, const Operand *address);
// The constant that the teaching machine's `param` fetches; they count from 1.
Operand argument_constant(Listings *listings, uint32_t number);

// The action at which control leaves `from` for `to`, if it does so before the block's end.
const CodeAction *early_exit(const ListedBlock *from, const Block *to);
// Whether it only moves values about, as a COPY or a PHI does, so that passes may add or drop it.
bool is_move(const Function *function, const Instruction *instruction);
// Whether it is a stack slot that the input names, which the passes hold as text.
bool spells_slot(const Operand *operand);

// Reserved, so that writing it is an effect.
static inline bool is_fixed(const Function *function, Register reg) {
    return is_physical(reg) && is_reserved(function, reg) && !physical_of(function, reg)->constant;
}

static inline bool holds_value(const Operand *operand) {
    return register_in(operand) || operand->kind == OPERAND_STACK ||
           operand->kind >= OPERAND_LOADED;
}

static inline uint32_t action_index(const Listings *listings, Side side, const CodeAction *action) {
    return (uint32_t)(action - listings->sides[side].actions.items);
}

static inline const Idiom *idiom_of(const Listings *listings, uint32_t opcode) {
    return &listings->idioms.listed.items[listings->idioms.places[opcode]];
}

// Adds bytes that are the same just for operands that are.
void add_operand_key(Text *key, const Operand *operand);
