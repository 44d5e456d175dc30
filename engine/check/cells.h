// The storage of the input and of the final code, cut into cells that are written whole.
//
// A register is cut after 1, 2, 4, 8, 16, 32 and 64 bytes, so $al is one cell, $eax three and $rax
// four. That is finer than lanes, which cannot tell $eax from $rax. A tuple has its members' cells
// in turn. The input's cells are called names, and the final code's places.
#pragma once

#include "engine/check/witness.h"

typedef uint32_t Cell;

enum {
    NO_VALUE,  // not a cell: the contents of a place that holds nothing of use
    ANY_VALUE, // not a cell: the value of a name that the input left undefined
    FIRST_CELL,
    MOST_CELLS = 64,
};

typedef enum Side { SIDE_INPUT, SIDE_FINAL } Side;

typedef struct Cells {
    uint32_t count;
    Cell items[MOST_CELLS];
} Cells;

typedef enum CellKind {
    CELL_NAME,
    CELL_PLACE,
    CELL_SLOT,     // a place too
    CELL_CONSTANT, // on both sides, and never written: a zero register, a rematerialised value
} CellKind;

typedef struct CellOwner {
    uint8_t kind, position;
    uint32_t number; // a virtual register, a family or a spill slot; 0 for a rematerialised value
} CellOwner;

typedef struct Storage {
    const Function *function;
    const Witness *witness;
    VECTOR(CellOwner) owners; // by cell

    Arena arena;
    Numbers virtuals[2], families, slots; // the first cell of each, or 0 until it is needed
    VECTOR(const struct Layout *) layouts;
    VECTOR(Numbers) clobbered; // by mask
} Storage;

// Gives cells to all that either side mentions.
void storage_open(Storage *storage, const Function *function, const Witness *witness);
void storage_free(Storage *storage);
// The first of a run of new constant cells.
Cell storage_add_constant(Storage *storage, uint32_t count);

// An operand of the final code, with its assigned register in place of a virtual one.
Operand operand_placed(const Function *function, const Operand *operand);

// The cells of a register or slot, or of a further `part` of it.
void cells_of(Storage *storage, Side side, const Operand *operand, uint32_t subregister,
              Cells *cells);
// All that a def disturbs: the whole register if it is undef, or has all its lanes as $eax has.
void cells_disturbed(Storage *storage, Side side, const Operand *operand, Cells *cells);
// The cells of a register that the input instruction looks at: only the low ones of a vector, if
// it takes a scalar.
void cells_looked_at(Storage *storage, const Instruction *input, const Operand *operand,
                     Cells *cells);
// Keeps those of a register's cells that fit in so many bytes.
void cells_truncate(const Storage *storage, const Operand *operand, uint32_t bytes, Cells *cells);
// The cells of both sides that a call with this mask destroys.
const Numbers *cells_clobbered(Storage *storage, uint32_t mask);
// The place that is the same hardware as a physical name; NO_VALUE for a virtual name.
Cell cell_twin(const Storage *storage, Cell name);

// The register or slot that has `count` cells from this one on, as well as one name can say it.
void print_cell(Text *text, const Storage *storage, Cell cell, uint32_t count);
