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
           (owner->kind == CELL_SLOT && storage->slots.count > FEW_SLOTS) ||
           (owner->kind == CELL_PLACE && is_virtual(owner->number));
}

// A list in rising order for each of that side's blocks, by id. Each of `also` is a cell, then
// in the low half a block at whose top it is needed though the code does not say so.
Numbers *find_needed(Storage *storage, Side side, const Keys *also, Arena *arena);
