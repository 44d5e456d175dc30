#include "engine/formats/textbook/unassigned.h"

#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"
#include "engine/target/teaching.h"

// The ids of the blocks that the variable is live into, along a path that does not assign it.
static Bits blocks_entered_unassigned(Function *function, Register variable) {
    Bits assigning = {0}, entered = {0};
    const Instructions *mentions = register_mentions(function, variable);
    vector_each (Instruction *, mention, mentions)
        if (instruction_writes(*mention, variable))
            bits_add(&assigning, (*mention)->block->id);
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
    vector_free(&assigning);
    return entered;
}

void check_unassigned_copies(Function *function, Register variable) {
    Bits unassigned = blocks_entered_unassigned(function, variable);
    OWNED Instructions copies = {0};
    const Instructions *mentions = register_mentions(function, variable);
    vector_each (Instruction *, mention, mentions) {
        // The copies that the program itself has are those with a spelling.
        if ((*mention)->opcode == OP_COPY && (*mention)->flags &&
            instruction_reads(*mention, variable) && bits_has(&unassigned, (*mention)->block->id))
            vector_push(&copies, *mention);
        if (instruction_writes(*mention, variable))
            bits_remove(&unassigned, (*mention)->block->id);
    }
    vector_each (Instruction *, copy, &copies) {
        Operand operands[] = {(*copy)->operands[0], (*copy)->operands[1]};
        Instruction model = **copy;
        model.opcode = teaching_opcode(function->target, DO_CHECKED_COPY);
        model.operands = operands;
        edit_replace(function, *copy, &model);
    }
    vector_free(&unassigned);
}
