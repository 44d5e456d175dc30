// The storage of both versions of a function, with a cell for each piece of a register, a slot or
// a constant. The earlier version's cells are called names, and the later one's places.
#pragma once

#include "engine/check/layouts.h"
#include "engine/match/listing.h"

typedef uint32_t Cell;

enum {
    NO_VALUE,  // not a cell: the contents of a place that holds nothing of use
    ANY_VALUE, // not a cell: the value of a name that is undefined
    ZERO,      // the constant of any width
};

typedef struct Cells {
    const Cell *items; // they last as long as the storage
    uint32_t count;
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

// The cells of one register, or sub-register of it, or slot or constant.
typedef struct Footprint {
    struct Footprint *next; // that of another sub-register
    uint16_t subregister;
    uint8_t own, above, disturbed; // how many `cells` has of each, in that order
    Cell cells[];
} Footprint;

typedef struct StorageSide {
    Footprint **physicals, **virtuals; // each of the whole register; NULL until it is asked for
    const Footprint *loaded;
    Numbers *clobbered; // by mask
} StorageSide;

typedef struct Storage {
    const Listings *listings;
    const Target *target;
    VECTOR(CellOwner) owners; // by cell

    Arena arena;
    Layouts layouts;
    StorageSide sides[SIDE_COUNT];
    const Footprint **slots, **constants, *nothing;
    Cell *families; // the first cell of each, or 0
    NameTable integers;
    Numbers listed; // for the footprint that is being made
} Storage;

// Gives cells to all that either side mentions.
void storage_open(Storage *storage, const Listings *listings);
void storage_free(Storage *storage);
// The first of a run of new cells.
Cell storage_add_expression(Storage *storage, uint32_t count);

static inline CellKind cell_kind(const Storage *storage, Cell cell) {
    return storage->owners.items[cell].kind;
}

const Footprint *find_footprint(Storage *storage, Side side, const Operand *operand,
                                uint32_t subregister);

// Of the operand's register, slot or constant. `subregister` stands for the operand's own.
static inline const Footprint *footprint_of(Storage *storage, Side side, const Operand *operand,
                                            uint32_t subregister) {
    const StorageSide *known = &storage->sides[side];
    const Footprint *found = operand->kind != OPERAND_REGISTER || subregister ? NULL
                             : is_virtual(operand->reg)
                                 ? known->virtuals[virtual_index(operand->reg)]
                                 : known->physicals[operand->reg];
    return found ? found : find_footprint(storage, side, operand, subregister);
}

static inline uint32_t subregister_within(const Storage *storage, const Operand *operand,
                                          uint32_t inner) {
    return inner ? target_compose(storage->target, operand->subregister, inner)
                 : operand->subregister;
}

// The cells of a register, slot or constant, or of a further sub-register of it.
static inline Cells cells_of(Storage *storage, Side side, const Operand *operand, uint32_t inner) {
    const Footprint *found =
        footprint_of(storage, side, operand, subregister_within(storage, operand, inner));
    return (Cells){found->cells, found->own};
}

// Those that an instruction clears as it writes that.
static inline Cells cells_above(Storage *storage, Side side, const Operand *operand,
                                uint32_t inner) {
    const Footprint *found =
        footprint_of(storage, side, operand, subregister_within(storage, operand, inner));
    return (Cells){found->cells + found->own, found->above};
}

// All that a def disturbs: the whole register if it is undef, or has all its lanes as $eax has.
static inline Cells cells_disturbed(Storage *storage, Side side, const Operand *def) {
    const Footprint *found =
        footprint_of(storage, side, def, def->flags & IS_UNDEF ? 0 : def->subregister);
    return (Cells){found->cells + found->own + found->above, found->disturbed};
}

// The cells of one of its operands that an instruction uses: only the low ones of a vector, if it
// takes a scalar.
Cells cells_used(Storage *storage, Side side, const Instruction *code, const Operand *operand);
// Those of the operand's cells that fit in so many bytes; with 0, all.
Cells cells_within(Storage *storage, Side side, const Operand *operand, uint32_t bytes,
                   Cells cells);
// The cells that a call with this mask destroys.
Cells cells_clobbered(Storage *storage, Side side, uint32_t mask);
// The place that is the same hardware as a physical name; NO_VALUE for a virtual name.
Cell cell_twin(const Storage *storage, Cell name);

// The register or slot that has `count` cells from this one on, as well as one name can say it.
void print_cell(Text *text, const Storage *storage, Cell cell, uint32_t count);
