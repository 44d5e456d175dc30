#include "engine/analysis/statistics.h"

#include "engine/analysis/flow.h"
#include "engine/ir/slots.h"

Statistics function_statistics(Function *function) {
    Statistics totals = {0};
    const double *frequencies = block_frequencies(function);
    each_block (block, function) {
        double frequency = frequencies[block->id];
        each_instruction (instruction, block) {
            bool copy = instruction->opcode == OP_COPY || instruction->was_copy;
            bool spill = instruction->role == ROLE_SPILL, reload = instruction->role == ROLE_RELOAD;
            totals.instructions += is_numbered(instruction);
            totals.phis += is_phi(instruction);
            totals.rematerialised += instruction->role == ROLE_REMATERIALISED;
            totals.copies += copy;
            totals.spills += spill;
            totals.reloads += reload;
            totals.copy_cost += copy * frequency;
            totals.spill_cost += spill * frequency;
            totals.reload_cost += reload * frequency;
        }
    }
    return totals;
}
