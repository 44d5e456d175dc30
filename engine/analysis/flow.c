// Block orders and dominators. The dominators are found by the Semi-NCA method. Nothing here
// recurses, since a chain of blocks can be very long.
#include "engine/analysis/flow.h"

#include "engine/analysis/analyses.h"

// A block in the depth-first tree. Nodes go by their pre-order numbers.
typedef struct DepthFirstNode {
    Block *block;
    uint32_t parent, next_edge;
    uint32_t semidominator, dominator;
    uint32_t ancestor, best; // the compressed forest, and the least semidominator on the way up
} DepthFirstNode;

typedef struct DepthFirstSearch {
    DepthFirstNode *nodes;
    uint32_t count;
    uint32_t *numbers; // by block id: 1 + its node
    Numbers path;
} DepthFirstSearch;

static uint32_t add_node(DepthFirstSearch *search, Block *block, uint32_t parent) {
    uint32_t number = search->count++;
    search->numbers[block->id] = number + 1;
    search->nodes[number] = (DepthFirstNode){.block = block,
                                             .parent = parent,
                                             .semidominator = number,
                                             .ancestor = parent,
                                             .best = number};
    return number;
}

static void search_depth_first(DepthFirstSearch *search, Block *entry, Blocks *post_order) {
    for (uint32_t at = add_node(search, entry, UNREACHED); at != UNREACHED;) {
        DepthFirstNode *node = &search->nodes[at];
        if (node->next_edge == node->block->successors.count) {
            vector_push(post_order, node->block);
            at = node->parent;
            continue;
        }
        Block *successor = node->block->successors.items[node->next_edge++].block;
        if (!search->numbers[successor->id])
            at = add_node(search, successor, at);
    }
}

// The least semidominator between `start` and its first ancestor numbered `limit` or less.
static uint32_t least_above(DepthFirstSearch *search, uint32_t start, uint32_t limit) {
    DepthFirstNode *nodes = search->nodes;
    if (start <= limit)
        return start;
    for (uint32_t at = start; nodes[at].ancestor > limit; at = nodes[at].ancestor)
        vector_push(&search->path, at);
    while (search->path.count) {
        DepthFirstNode *node = &nodes[vector_pop(&search->path)];
        node->best = MINIMUM(node->best, nodes[node->ancestor].best);
        node->ancestor = nodes[node->ancestor].ancestor;
    }
    return nodes[start].best;
}

static void find_dominators(DepthFirstSearch *search, Flow *flow) {
    DepthFirstNode *nodes = search->nodes;
    for (uint32_t at = search->count - 1; at > 0; at--) {
        each_item (Block *, predecessor, &nodes[at].block->predecessors) {
            uint32_t number = search->numbers[predecessor->id];
            uint32_t candidate = number ? least_above(search, number - 1, at) : at;
            nodes[at].semidominator = MINIMUM(nodes[at].semidominator, candidate);
        }
        nodes[at].best = nodes[at].semidominator;
    }
    for (uint32_t at = 1; at < search->count; at++) {
        uint32_t above = nodes[at].parent;
        while (above > nodes[at].semidominator)
            above = nodes[above].dominator;
        nodes[at].dominator = above;
        flow->dominator.items[nodes[at].block->id] = nodes[above].block;
    }
}

// Gives each block a span of numbers that encloses those of the blocks that it dominates.
static void number_tree(Flow *flow, uint32_t block_count) {
    vector_extend(&flow->preorder, flow->order.count);
    OWNED uint32_t *size = memory_allocate(block_count, sizeof *size);
    for (uint32_t index = flow->order.count; index--;) {
        uint32_t id = flow->order.items[index]->id;
        size[id]++;
        if (index)
            size[flow->dominator.items[id]->id] += size[id];
    }
    each_item (Block *, block, &flow->order) {
        uint32_t id = block->id;
        const Block *above = flow->dominator.items[id];
        flow->enter.items[id] = flow->leave.items[id] =
            above ? flow->leave.items[above->id] + 1 : 0;
        flow->preorder.items[flow->enter.items[id]] = block;
        if (above)
            flow->leave.items[above->id] += size[id];
    }
}

const Flow *layout_of(Function *function) {
    Analyses *analyses = analyses_of(function);
    Flow *flow = &analyses->flow;
    if (analysis_was_current(function, &analyses->layout_version))
        return flow;
    flow->layout.count = 0;
    vector_extend(&flow->layout_position, function->blocks.count);
    each_block (block, function) {
        flow->layout_position.items[block->id] = flow->layout.count;
        vector_push(&flow->layout, block);
    }
    return flow;
}

static void compute_flow(Function *function) {
    layout_of(function);
    Flow *flow = &function->analyses->flow;
    uint32_t count = function->blocks.count;
    vector_extend(&flow->order_position, count);
    vector_extend(&flow->dominator, count);
    vector_extend(&flow->enter, count);
    vector_extend(&flow->leave, count);
    for (uint32_t id = 0; id < count; id++) {
        flow->order_position.items[id] = flow->enter.items[id] = UNREACHED;
        flow->dominator.items[id] = NULL;
    }
    flow->order.count = flow->preorder.count = 0;
    if (!function->first->block)
        return;

    SCRATCH Arena arena = {0};
    DepthFirstSearch search = {.nodes = ARENA_NEW(&arena, DepthFirstNode, count),
                               .numbers = ARENA_NEW(&arena, uint32_t, count)};
    OWNED Blocks post_order = {0};
    search_depth_first(&search, function->first->block, &post_order);
    while (post_order.count) {
        Block *block = vector_pop(&post_order);
        flow->order_position.items[block->id] = flow->order.count;
        vector_push(&flow->order, block);
    }
    find_dominators(&search, flow);
    number_tree(flow, count);
    vector_free(&search.path);
}

const Flow *flow_of(Function *function) {
    Analyses *analyses = analyses_of(function);
    if (!analysis_was_current(function, &analyses->flow_version))
        compute_flow(function);
    return &analyses->flow;
}
