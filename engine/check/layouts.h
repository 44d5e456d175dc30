// How a target's registers are cut into pieces that are written whole.
//
// A register is cut after 1, 2, 4, 8, 16, 32 and 64 bytes, so $al is one piece, $eax three and $rax
// four. That is finer than lanes, which cannot tell $eax from $rax. A tuple has its members' pieces
// in turn.
#pragma once

#include "engine/ir/function.h"
#include "engine/match/idioms.h"

enum {
    PIECES = 8,      // of a family: the widest register that is not a tuple
    MOST_CELLS = 64, // of any register or slot
};

// A physical register's pieces, each as family * PIECES + piece.
typedef struct Layout {
    uint32_t count;
    bool tuple;
    bool clears, promises; // as the idioms say of its index in its family
    uint32_t items[];
} Layout;

typedef struct Pieces {
    uint32_t first, end;
} Pieces;

// Each is worked out when it is first asked for.
typedef struct Layouts {
    const Target *target;
    const Idioms *idioms;
    Arena arena;
    const Layout **registers;
    uint32_t *class_counts, *unit_families;
    Numbers divided_classes; // those whose first member has several families in it
} Layouts;

// Free the arena afterwards.
void layouts_open(Layouts *layouts, const Target *target, const Idioms *idioms);

const Layout *layout_of_register(Layouts *layouts, Register reg);
// 0 for a tuple.
Register family_of_register(const Layouts *layouts, Register reg);
// A virtual register is laid out like any member of its class that has the sub-register.
Register model_register(const Target *target, const RegisterClass *members, uint32_t subregister);

// How many pieces it takes to hold so many bytes.
uint32_t pieces_in(uint32_t bytes);
uint32_t pieces_in_class(Layouts *layouts, uint32_t register_class);
Pieces pieces_of_subregister(const Target *target, uint32_t number);
// The pieces of its family that an instruction clears as it writes the register.
Pieces pieces_above(Layouts *layouts, Register reg);
