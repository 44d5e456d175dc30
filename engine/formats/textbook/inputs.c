#include "engine/formats/textbook/inputs.h"

#include "engine/analysis/intervals.h"
#include "engine/target/teaching.h"

#include <stdlib.h>

bool is_read_first(Function *function, Register reg) {
    if (is_virtual(reg))
        return interval_of(function, reg)->undefined_read;
    vector_each (const LiveIn, live_in, &function->first->block->live_ins)
        if (live_in->reg == reg)
            return true;
    return false;
}

Operands slots_read_first(Function *function) {
    Operands found = {0};
    uint64_t *unwritten = memory_allocate(function->blocks.count, sizeof *unwritten), seen = 0;
    OWNED Blocks waiting = {0};
    vector_push(&waiting, function->first->block);
    unwritten[function->first->block->id] = UINT64_MAX;
    while (waiting.count) {
        const Block *block = vector_pop(&waiting);
        uint64_t slots = unwritten[block->id];
        each_instruction (instruction, block) {
            uint32_t operation = teaching_operation(function->target, instruction->opcode);
            if (operation != DO_SPILL && operation != DO_RELOAD)
                continue;
            const Operand *slot = &instruction->operands[1];
            uint64_t bit = slot->number < MOST_INPUT_SLOTS ? UINT64_C(1) << slot->number : 0;
            if (operation == DO_SPILL) {
                slots &= ~bit;
            } else if (slots & bit & ~seen) {
                seen |= bit;
                vector_push(&found, *slot);
            }
        }
        vector_each (const Edge, edge, &block->successors) {
            if (slots & ~unwritten[edge->block->id])
                vector_push(&waiting, edge->block);
            unwritten[edge->block->id] |= slots;
        }
    }
    free(unwritten);
    return found;
}
