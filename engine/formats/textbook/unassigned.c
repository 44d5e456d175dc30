// In Bril it is an error to copy a variable that has not been assigned. Passes remove copies, so
// one that might fail in this way must be an operation of its own.
#include "engine/analysis/intervals.h"
#include "engine/formats/textbook/bril.h"
#include "engine/ir/edit.h"

// The ids of the blocks that the variable is live into, along a path that does not assign it.
static Bits blocks_entered_unassigned(Function *function, Register variable) {
    OWNED Bits assigning = {0};
    Bits entered = {0};
    each_user (user, function, variable)
        if (instruction_writes(user, variable))
            bits_add(&assigning, user->block->id);
    OWNED Blocks pending = {0};
    vector_push(&pending, function->first->block);
    bits_add(&entered, function->first->block->id);
    while (pending.count) {
        Block *block = vector_pop(&pending);
        if (bits_has(&assigning, block->id))
            continue;
        vector_each (const Edge, edge, &block->successors) {
            if (bits_has(&entered, edge->block->id) || !live_into(function, variable, edge->block))
                continue;
            bits_add(&entered, edge->block->id);
            vector_push(&pending, edge->block);
        }
    }
    return entered;
}

void check_unassigned_copies(Function *function, Register variable) {
    OWNED Bits unassigned = blocks_entered_unassigned(function, variable);
    OWNED Instructions copies = {0};
    each_user (user, function, variable) {
        // The copies that the program itself has are those with a spelling.
        if (user->opcode == OP_COPY && user->flags && instruction_reads(user, variable) &&
            bits_has(&unassigned, user->block->id))
            vector_push(&copies, user);
        if (instruction_writes(user, variable))
            bits_remove(&unassigned, user->block->id);
    }
    vector_each (Instruction *, copy, &copies) {
        Instruction model = **copy;
        model.opcode = teaching_opcode(function->target, DO_CHECKED_COPY);
        edit_replace(function, *copy, &model);
    }
}
