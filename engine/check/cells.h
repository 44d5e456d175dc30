// The storage of both versions of a function, cut into cells that are written whole.
//
// A register is cut after 1, 2, 4, 8, 16, 32 and 64 bytes, so $al is one cell, $eax three and $rax
// four. That is finer than lanes, which cannot tell $eax from $rax. A tuple has its members' cells
// in turn. The earlier version's cells are called names, and the later one's places.
#pragma once

#include "engine/match/listing.h"

typedef uint32_t Cell;

enum {
    NO_VALUE,  // not a cell: the contents of a place that holds nothing of use
    ANY_VALUE, // not a cell: the value of a name that is undefined
    ZERO,      // the constant of any width
    MOST_CELLS = 64,
};

typedef struct Cells {
    uint32_t count;
    Cell items[MOST_CELLS + 8]; // with room for hidden ones
} Cells;

typedef enum CellKind {
    CELL_NAME,
    CELL_PLACE,
    CELL_SLOT,       // a place too
    CELL_EXPRESSION, // a place that no code names: see expressions.c
    CELL_CONSTANT,   // on both sides, and never written
} CellKind;

typedef struct CellOwner {
    uint8_t kind, position;
    bool hidden;     // it lies above a virtual register, as the top of $rax does above $eax
    uint32_t number; // a virtual register, a family or a slot; else 0
} CellOwner;

typedef struct Storage {
    const Listings *listings;
    const Target *target;
    VECTOR(CellOwner) owners; // by cell

    Arena arena;
    Numbers virtuals[SIDE_COUNT], families, slots; // the first cell of each, or 0
    Cell loaded[SIDE_COUNT];
    Numbers class_counts, unit_families;
    VECTOR(Numbers) constants;
    NameTable integers;
    VECTOR(const struct Layout *) layouts;
    VECTOR(Numbers) clobbered[SIDE_COUNT]; // by mask
} Storage;

// Gives cells to all that either side mentions.
void storage_open(Storage *storage, const Listings *listings);
void storage_free(Storage *storage);
// The first of a run of new cells.
Cell storage_add_expression(Storage *storage, uint32_t count);

static inline CellKind cell_kind(const Storage *storage, Cell cell) {
    return storage->owners.items[cell].kind;
}

// The cells of a register, slot or constant, or of a further sub-register of it.
void cells_of(Storage *storage, Side side, const Operand *operand, uint32_t subregister,
              Cells *cells);
// Those that an instruction clears as it writes that.
void cells_above(Storage *storage, Side side, const Operand *operand, uint32_t subregister,
                 Cells *cells);
// All that a def disturbs: the whole register if it is undef, or has all its lanes as $eax has.
void cells_disturbed(Storage *storage, Side side, const Operand *operand, Cells *cells);
// The cells of one of its operands that an instruction uses: only the low ones of a vector, if it
// takes a scalar.
void cells_used(Storage *storage, Side side, const Instruction *code, const Operand *operand,
                Cells *cells);
// Keeps those of the operand's cells that fit in so many bytes; with 0, all.
void cells_truncate(Storage *storage, Side side, const Operand *operand, uint32_t bytes,
                    Cells *cells);
// The cells that a call with this mask destroys.
const Numbers *cells_clobbered(Storage *storage, Side side, uint32_t mask);
// The place that is the same hardware as a physical name; NO_VALUE for a virtual name.
Cell cell_twin(const Storage *storage, Cell name);

// The register or slot that has `count` cells from this one on, as well as one name can say it.
void print_cell(Text *text, const Storage *storage, Cell cell, uint32_t count);
