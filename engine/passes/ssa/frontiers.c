// A block's dominance frontier is where its dominance ends: the blocks that it does not strictly
// dominate, although it dominates one of their predecessors. Only a join can be in a frontier. It
// is in that of each block from a predecessor up to, but not including, its immediate dominator
// (Cooper, Harvey and Kennedy).
#include "engine/analysis/flow.h"
#include "engine/ir/question.h"
#include "engine/passes/ssa/ssa.h"

// Longer lists of blocks are cut short.
enum { MOST_LISTED = 12 };

static const char *listed(Function *function, Block *const *blocks, uint32_t count) {
    const char *list = count ? blocks[0]->name : "none";
    for (uint32_t index = 1; index < MINIMUM(count, MOST_LISTED); index++)
        list = phrase(function, "{}, {}", list, blocks[index]);
    return count > MOST_LISTED ? phrase(function, "{}, ...", list) : list;
}

static const char *dominators_of(Function *function, const Flow *flow, Block *block) {
    Block *chain[MOST_LISTED + 1];
    uint32_t count = 0;
    for (; block && count < COUNT_OF(chain); block = flow->dominator.items[block->id])
        chain[count++] = block;
    return listed(function, chain, count);
}

static void explain_dominators(Function *function, const Flow *flow) {
    explain_heading(function, "block\timmediate\tall its dominators");
    each_block (block, function) {
        const Block *dominator = flow->dominator.items[block->id];
        explain_row(function, "{}\t{}\t{}", block, dominator ? dominator->name : "none",
                    dominators_of(function, flow, block));
    }
    explain_note(function, "A block's immediate dominator is the nearest one other than itself.");
    explain(function, STEP_DOMINATORS, "every-path",
            "Find the dominators: one block dominates another if every path from the start to the "
            "other goes through it.");
}

static void ask_for_frontiers(Function *function, const Flow *flow, const Block *join) {
    if (!asking(function))
        return;
    ask_set(function, "Edges meet at {}. Which blocks have it in their dominance frontier?", join);
    each_block (block, function) {
        const Block *dominated = NULL;
        each_item (Block *, predecessor, &join->predecessors)
            dominated = dominates(flow, block, predecessor) ? predecessor : dominated;
        if (!dominated)
            answer_wrong(function, "{}\tit dominates no predecessor of {}", block, join);
        else if (block != join && dominates(flow, block, join))
            answer_wrong(function, "{}\tit dominates {} itself", block, join);
        else
            answer_right(function, "{}\tit dominates the predecessor {}, but not {}{}", block,
                         dominated, join, block == join ? " strictly" : "");
    }
}

static void add_join(Construction *construction, const Flow *flow, Block *join) {
    Function *function = construction->function;
    Block *stop = flow->dominator.items[join->id];
    OWNED Blocks gained = {0};
    ask_for_frontiers(function, flow, join);
    explain_heading(function, "edge from\tfrontiers that gain {}", join);
    each_item (Block *, predecessor, &join->predecessors) {
        uint32_t before = gained.count;
        for (Block *at = predecessor; at != stop; at = flow->dominator.items[at->id]) {
            Blocks *frontier = &construction->frontiers[at->id];
            if (frontier->count && vector_last(frontier) == join)
                break;
            vector_push_in(&construction->arena, frontier, join);
            vector_push(&gained, at);
        }
        explain_row(
            function, "{}\t{}", predecessor,
            listed(function, gained.count ? gained.items + before : NULL, gained.count - before));
    }
    explain_note(function,
                 "From each edge, climb through the immediate dominators, and stop short of {}, "
                 "the immediate dominator of {}.",
                 stop, join);
    explain(function, STEP_FRONTIER, "join",
            "{} is in the dominance frontier of {}: paths through there meet paths that go "
            "another way.",
            join, listed(function, gained.items, gained.count));
}

void find_frontiers(Construction *construction) {
    Function *function = construction->function;
    const Flow *flow = flow_of(function);
    uint32_t joins = 0;
    explain_dominators(function, flow);
    each_block (block, function) {
        if (block->predecessors.count < 2 ||
            !keep_going(function, "ssa", block->id, function->blocks.count))
            continue;
        add_join(construction, flow, block);
        joins++;
    }
    if (!joins) {
        explain(function, STEP_FRONTIERS, "no-join",
                "No PHI is needed: no block has two edges into it, so no two assignments meet.");
        return;
    }
    explain_heading(function, "block\tdominance frontier");
    each_block (block, function) {
        const Blocks *frontier = &construction->frontiers[block->id];
        explain_row(function, "{}\t{}", block, listed(function, frontier->items, frontier->count));
    }
    explain(function, STEP_FRONTIERS, "complete",
            "The dominance frontiers are complete. An assignment in a block may meet another in "
            "that block's frontier, so PHIs go there.");
}
