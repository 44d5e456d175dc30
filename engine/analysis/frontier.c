// After Sreedhar and Gao: a block's frontier is where an edge from its subtree leads to a block no
// deeper in the dominator tree. Taking the deepest first, no subtree need be walked twice.
#include "engine/analysis/frontier.h"

#include "engine/analysis/flow.h"
#include "engine/base/heap.h"

typedef struct Walk {
    const Flow *flow;
    Numbers depths; // by block id, like the sets
    Bits queued, walked, found;
    Keys roots; // a heap, by depth
} Walk;

static void add_root(Walk *walk, const Block *block) {
    if (!bits_has(&walk->queued, block->id) && is_reached(walk->flow, block))
        heap_push(&walk->roots, (uint64_t)walk->depths.items[block->id] << 32 | block->id);
    bits_add(&walk->queued, block->id);
}

static void walk_subtree(Walk *walk, uint32_t root) {
    const uint32_t *leave = walk->flow->leave.items;
    for (uint32_t at = walk->flow->enter.items[root]; at <= leave[root]; at++) {
        const Block *block = walk->flow->preorder.items[at];
        if (bits_has(&walk->walked, block->id)) {
            at = leave[block->id];
            continue;
        }
        bits_add(&walk->walked, block->id);
        vector_each (const Edge, edge, &block->successors) {
            if (walk->depths.items[edge->block->id] > walk->depths.items[root])
                continue;
            bits_add(&walk->found, edge->block->id);
            add_root(walk, edge->block);
        }
    }
}

void iterated_frontier(Function *function, const Blocks *blocks, Blocks *found) {
    const Flow *flow = flow_of(function);
    Walk walk = {.flow = flow};
    vector_extend(&walk.depths, function->blocks.count);
    each_item (Block *, block, &flow->order) {
        const Block *above = flow->dominator.items[block->id];
        walk.depths.items[block->id] = above ? walk.depths.items[above->id] + 1 : 0;
    }
    each_item (Block *, block, blocks)
        add_root(&walk, block);
    while (walk.roots.count)
        walk_subtree(&walk, (uint32_t)heap_pop(&walk.roots));
    found->count = 0;
    each_block (block, function)
        if (bits_has(&walk.found, block->id))
            vector_push(found, block);
    vector_free(&walk.depths, &walk.queued, &walk.walked, &walk.found, &walk.roots);
}
