#include "engine/formats/limits.h"

#include "engine/analysis/flow.h"

// Dominance frontiers grow with the square of the first, and coalescing a PHI with that of the
// second.
enum { DEEPEST_LOOP = 2000, MOST_EDGES_AT_BLOCK = 10000 };

bool function_within_limits(Function *function, Error *error) {
    if (function->blocks.count <= DEEPEST_LOOP)
        return true;
    each_block (block, function) {
        Location location = {function->file, MAXIMUM(block->label->line, function->line), 0};
        if (MAXIMUM(block->predecessors.count, block->successors.count) > MOST_EDGES_AT_BLOCK)
            return fail_at(error, location, "more than %d edges enter or leave %s",
                           MOST_EDGES_AT_BLOCK, block->name);
        if (loop_depth(function, block) > DEEPEST_LOOP)
            return fail_at(error, location, "loops nest more than %d deep here", DEEPEST_LOOP);
    }
    return true;
}
