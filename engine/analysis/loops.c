// Natural loops: a header, and the blocks that reach an edge back to it without passing it.
#include "engine/analysis/analyses.h"

static Loop *outermost(Loop *loop) {
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

// Inner loops are found first, so the walk hops over each one from wherever it meets it.
static void gather_loop(Analyses *analyses, Block *header, Blocks *pending) {
    Loop **loops = analyses->loops.items;
    Loop *loop = loops[header->id] = ARENA_NEW(&analyses->loop_arena, Loop, 1);
    loop->header = header;
    while (pending->count) {
        Block *block = vector_pop(pending);
        if (loops[block->id]) {
            Loop *inner = outermost(loops[block->id]);
            if (inner == loop)
                continue;
            inner->parent = loop;
            block = inner->header;
        } else {
            loops[block->id] = loop;
        }
        each_item (Block *, predecessor, &block->predecessors)
            if (is_reached(&analyses->flow, predecessor))
                vector_push(pending, predecessor);
    }
}

static void find_loops(Function *function, Analyses *analyses) {
    const Flow *flow = flow_of(function);
    arena_free(&analyses->loop_arena);
    analyses->loops.count = 0;
    vector_extend(&analyses->loops, function->blocks.count);
    OWNED Blocks pending = {0};
    for (uint32_t index = flow->order.count; index--;) {
        Block *header = flow->order.items[index];
        each_item (Block *, latch, &header->predecessors)
            if (is_reached(flow, latch) && dominates(flow, header, latch))
                vector_push(&pending, latch);
        if (pending.count)
            gather_loop(analyses, header, &pending);
    }
    each_item (Block *, block, &flow->order) {
        Loop *loop = analyses->loops.items[block->id];
        if (loop && loop->header == block)
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
    }
}

const Loop *loop_of(Function *function, const Block *block) {
    Analyses *analyses = analyses_of(function);
    if (!analysis_was_current(function, &analyses->loops_version))
        find_loops(function, analyses);
    return analyses->loops.items[block->id];
}

uint32_t loop_depth(Function *function, const Block *block) {
    const Loop *loop = loop_of(function, block);
    return loop ? loop->depth : 0;
}

bool is_loop_header(Function *function, const Block *block) {
    const Loop *loop = loop_of(function, block);
    return loop && loop->header == block;
}

bool loop_contains(Function *function, const Loop *loop, const Block *block) {
    const Loop *around = loop_of(function, block);
    while (around && around->depth > loop->depth)
        around = around->parent;
    return around == loop;
}
