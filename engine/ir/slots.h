// Slot indexes: a comparable position for every point in the code.
//
// A Slot names an entry, so it survives edits. Entries are compared by order keys, which are
// sparse and private. The number that people see is derived: it is the one that LLVM would give
// the code as it stands, 16 for each label and instruction before it. Only while LLVM's allocator
// is followed do entries have the indexes that it gave them, gaps and all.
#pragma once

#include "engine/ir/function.h"

typedef enum SlotKind {
    SLOT_BLOCK,    // B: a block boundary, where PHI-defs are
    SLOT_EARLY,    // e: early-clobber defs
    SLOT_REGISTER, // r: ordinary reads and defs
    SLOT_DEAD,     // d: the end of a def that nothing reads
} SlotKind;

#define SLOT_LETTERS "Berd"

enum {
    SLOT_DISTANCE = 16, // between printed numbers
    KEY_DISTANCE = 512, // between order keys, after slots_spread
};

static inline Slot slot_at(const Instruction *instruction, SlotKind kind) {
    while (instruction->bundled)
        instruction = instruction->previous;
    return instruction->id << 2 | kind;
}

static inline SlotKind slot_kind(Slot slot) {
    return (SlotKind)(slot & 3);
}

static inline Slot slot_with_kind(Slot slot, SlotKind kind) {
    return (slot & ~UINT32_C(3)) | kind;
}

static inline uint32_t slot_entry_id(Slot slot) {
    return slot >> 2;
}

static inline Instruction *slot_entry(const Function *function, Slot slot) {
    return function->entries.items[slot_entry_id(slot)];
}

static inline Slot block_start(const Block *block) {
    return block->label->id << 2;
}

static inline Slot block_end(const Block *block) {
    return block->end->id << 2;
}

// Keys change when an instruction is inserted, but never their order.
static inline uint32_t slot_key(const Function *function, Slot slot) {
    return function->order.items[slot >> 2] | (slot & 3);
}

static inline uint32_t entry_key(const Function *function, const Instruction *entry) {
    return function->order.items[entry->id];
}

static inline bool slot_before(const Function *function, Slot left, Slot right) {
    return slot_key(function, left) < slot_key(function, right);
}

static inline bool is_numbered(const Instruction *entry) {
    return !entry->debug && !entry->bundled;
}

// 1 + the index that LLVM gave it, or 0.
static inline uint32_t given_index(const Function *function, const Instruction *entry) {
    return entry->id < function->given_indexes.count ? function->given_indexes.items[entry->id] : 0;
}

uint32_t slot_number(Function *function, Slot slot);
void print_slot(Text *text, Function *function, Slot slot); // "96r"

// Spaces the keys evenly, so that the difference of two measures the code between them.
void slots_spread(Function *function);

// For edit.c, once the entry is in the list and before it leaves.
void slots_note_inserted(Function *function, Instruction *entry);
void slots_note_removed(Function *function, Instruction *entry);
void slots_free(Function *function);
