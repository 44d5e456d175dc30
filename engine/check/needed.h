// Which cells may yet be read at the top of each block, after its PHIs.
//
// The proof keeps facts about these alone. A mistake here could only make it reject good code: of
// a cell that it has no fact about, it assumes nothing.
#pragma once

#include "engine/check/cells.h"

// The later version's physical registers always count as needed, and so do its slots if they are
// few too. That lets an error say what a dead one held.
static inline bool is_followed(const Storage *storage, Cell cell) {
    enum { FEW_SLOTS = 64 };
    const CellOwner *owner = &storage->owners.items[cell];
    return owner->kind == CELL_NAME ||
           (owner->kind == CELL_SLOT && storage->listings->slots.count > FEW_SLOTS) ||
           (owner->kind == CELL_PLACE && is_virtual(owner->number));
}

enum { CELLS_IN_GROUP = 64 };

typedef struct CellGroup {
    Cell first;
    uint64_t members; // a bit for each cell from there on
} CellGroup;

typedef VECTOR(CellGroup) CellSet; // in rising order

#define each_cell(cell, set)                                                                       \
    vector_each (const CellGroup, cell##_group, set)                                               \
        for (uint64_t cell, cell##_left = cell##_group->members;                                   \
             cell##_left && ((cell) = cell##_group->first + (Cell)__builtin_ctzll(cell##_left));   \
             cell##_left &= cell##_left - 1)

// A set for each of that side's blocks, by id. Each of `also` is a cell, then in the low half a
// block at whose top it is needed though the code does not say so.
CellSet *find_needed(Storage *storage, Side side, const Keys *also, Arena *arena);
