// Block frequencies. One unit of flow enters a loop's header and is shared out along the edges;
// what comes back tells how often the loop repeats. The loop then stands in its parent as a
// single node with those exits. The function's own body is the outermost region.
#include "engine/analysis/analyses.h"

enum {
    STAYS_PER_EXIT = 9, // with no probabilities, a loop runs ten times
    MOST_REPEATS = 4096,
    MOST_SWEEPS = 32, // for cycles with no header, whose flow is found by repetition
};
#define HIGHEST_FREQUENCY 1e30

typedef struct Exit {
    const Block *block;
    double flow;
} Exit;

// By block id. The region fields are used at a loop's header, and one past the end for the body.
typedef struct FlowNode {
    double flow;    // per entry to the region that it is a member of
    double delayed; // arrived after it was visited; counts in the next sweep
    Blocks members; // in reverse post-order; an inner loop is there as its header
    VECTOR(Exit) exits;
    double repeats;
} FlowNode;

typedef struct RegionSweep {
    Function *function;
    FlowNode *nodes, *region;
    const Loop *loop;
    uint32_t position;
    double returned, delayed;
} RegionSweep;

static double guessed_weight(Function *function, const Block *block, const Edge *edge) {
    const Loop *loop = loop_of(function, block);
    return loop && !loop_contains(function, loop, edge->block) ? 1 : STAYS_PER_EXIT;
}

// How likely the block is to leave by this edge: as the input says, else by what leaves a loop.
static double edge_probability(Function *function, const Block *block, const Edge *edge) {
    if (block->has_probabilities)
        return (double)edge->probability / CERTAIN;
    if (block->successors.count > 2)
        return 1.0 / block->successors.count;
    double total = 0;
    vector_each (Edge, other, &block->successors)
        total += guessed_weight(function, block, other);
    return guessed_weight(function, block, edge) / total;
}

static void send(RegionSweep *sweep, const Block *to, double flow) {
    if (sweep->loop && to == sweep->loop->header) {
        sweep->returned += flow;
    } else if (sweep->loop && !loop_contains(sweep->function, sweep->loop, to)) {
        vector_push(&sweep->region->exits, (Exit){to, flow});
    } else if (flow_of(sweep->function)->order_position.items[to->id] > sweep->position) {
        sweep->nodes[to->id].flow += flow;
    } else {
        sweep->nodes[to->id].delayed += flow;
        sweep->delayed += flow;
    }
}

static void visit(RegionSweep *sweep, const Block *block, double flow) {
    sweep->position = flow_of(sweep->function)->order_position.items[block->id];
    if (loop_of(sweep->function, block) != sweep->loop) {
        vector_each (Exit, exit, &sweep->nodes[block->id].exits)
            send(sweep, exit->block, flow * exit->flow);
        return;
    }
    vector_each (Edge, edge, &block->successors)
        send(sweep, edge->block, flow * edge_probability(sweep->function, block, edge));
}

static void solve_region(Function *function, FlowNode *nodes, const Loop *loop) {
    FlowNode *region = &nodes[loop ? loop->header->id : function->blocks.count];
    RegionSweep sweep = {.function = function, .nodes = nodes, .region = region, .loop = loop};
    for (uint32_t round = 0; round < MOST_SWEEPS && (!round || sweep.delayed > 0); round++) {
        sweep.returned = sweep.delayed = 0;
        region->exits.count = 0;
        each_item (Block *, member, &region->members) {
            nodes[member->id].flow = nodes[member->id].delayed;
            nodes[member->id].delayed = 0;
        }
        if (loop)
            visit(&sweep, loop->header, 1);
        else
            nodes[function->first->block->id].flow += 1;
        each_item (Block *, member, &region->members)
            visit(&sweep, member, nodes[member->id].flow);
    }
    region->repeats = 1 / MAXIMUM(1 - sweep.returned, 1.0 / MOST_REPEATS);
    vector_each (Exit, exit, &region->exits)
        exit->flow *= region->repeats;
}

static const Loop *region_around(Function *function, const Block *block) {
    const Loop *loop = loop_of(function, block);
    return is_loop_header(function, block) ? loop->parent : loop;
}

// For the teaching machine, so that a cost can be worked out by hand.
static void count_by_depth(Function *function, double *frequencies) {
    each_block (block, function) {
        double frequency = 1;
        for (uint32_t depth = loop_depth(function, block); depth && frequency < HIGHEST_FREQUENCY;
             depth--)
            frequency *= STAYS_PER_EXIT + 1;
        frequencies[block->id] = frequency;
    }
}

static void find_frequencies(Function *function, double *frequencies) {
    const Blocks *order = &flow_of(function)->order;
    uint32_t count = function->blocks.count;
    OWNED FlowNode *nodes = memory_allocate(count + 1, sizeof *nodes);
    each_item (Block *, block, order) {
        const Loop *around = region_around(function, block);
        vector_push(&nodes[around ? around->header->id : count].members, block);
    }
    for (uint32_t index = order->count; index--;)
        if (is_loop_header(function, order->items[index]))
            solve_region(function, nodes, loop_of(function, order->items[index]));
    solve_region(function, nodes, NULL);

    each_item (Block *, block, order) {
        const Loop *around = region_around(function, block);
        const FlowNode *node = &nodes[block->id];
        double frequency = node->flow * (around ? frequencies[around->header->id] : 1) *
                           (is_loop_header(function, block) ? node->repeats : 1);
        frequencies[block->id] = MINIMUM(frequency, HIGHEST_FREQUENCY);
    }
    for (uint32_t id = 0; id <= count; id++)
        vector_free(&nodes[id].members, &nodes[id].exits);
}

const double *block_frequencies(Function *function) {
    Analyses *analyses = analyses_of(function);
    if (!analysis_was_current(function, &analyses->frequencies_version) && function->blocks.count) {
        analyses->frequencies.count = 0;
        vector_extend(&analyses->frequencies, function->blocks.count);
        if (function->first->block)
            (function->signature ? count_by_depth : find_frequencies)(function,
                                                                      analyses->frequencies.items);
    }
    return analyses->frequencies.items;
}
