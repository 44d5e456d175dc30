// Splitting by region: a register that fits in no physical one throughout may fit in one where it
// matters, such as in a hot loop or between rare calls, and wait on the stack elsewhere.
//
// Copies go inside blocks, so all the edges that leave one block, or enter one, must agree on
// where the value is. Such a set of edges is a bundle. Each block has a cost for each choice at
// its two bundles, and the cheapest choice for all of them is a minimum cut.
#include "engine/alloc/greedy/stops.h"

#include "engine/alloc/spiller.h"
#include "engine/analysis/flow.h"
#include "engine/base/groups.h"
#include "engine/ir/explain.h"

#include <math.h>

enum { MOST_REGION_SPLITS = 3 };

// A split must save this much of the cost of spilling, to be worth its trouble.
#define LEAST_GAIN 0.02
#define NO_NODE UINT32_MAX

// The register's time in one block.
typedef struct Passage {
    Stop *first, *end;
    uint32_t nodes[2]; // of the bundles that it enters and leaves by, where it is live
    double frequency, store_cost;
} Passage;

typedef struct Region {
    Greedy *greedy;
    Stops stops;
    VECTOR(Passage) passages;
    Numbers bundles; // by node
    Bits forbidden;  // nodes where the physical register is taken
} Region;

static void find_bundles(Greedy *greedy) {
    Function *function = greedy->function;
    groups_reset(&greedy->bundles, function->blocks.count * 2);
    vector_extend(&greedy->nodes, greedy->bundles.count);
    each_block (block, function)
        vector_each (Edge, edge, &block->successors)
            groups_join(&greedy->bundles, block->id * 2 + 1, edge->block->id * 2);
}

static uint32_t node_for(Region *region, const Block *block, bool exit) {
    uint32_t bundle = groups_leader(&region->greedy->bundles, block->id * 2 + exit);
    uint32_t *node = &region->greedy->nodes.items[bundle];
    if (!*node) {
        vector_push(&region->bundles, bundle);
        *node = region->bundles.count;
    }
    return *node - 1;
}

static void find_passages(Region *region, Register reg) {
    Greedy *greedy = region->greedy;
    if (!greedy->bundles.count)
        find_bundles(greedy);
    for (Stop *first = region->stops.items, *end; first < region->stops.items + region->stops.count;
         first = end) {
        end = block_stops_end(&region->stops, first);
        Passage passage = {
            .first = first,
            .end = end,
            .nodes = {first->kind == STOP_ENTRY ? node_for(region, first->block, false) : NO_NODE,
                      end[-1].kind == STOP_EXIT ? node_for(region, first->block, true) : NO_NODE},
            .frequency = greedy->allocation->frequencies[first->block->id],
            .store_cost = store_cost(greedy->allocation, reg, first->block)};
        vector_push(&region->passages, passage);
    }
    vector_each (uint32_t, bundle, &region->bundles)
        greedy->nodes.items[*bundle] = 0;
}

// Marks the stops that the register reaches unhindered from an inner entry or exit, and returns
// what the block then costs. The uses left over can still share a reload, by a later split.
static double plan_passage(const Passage *passage, bool enters, bool leaves) {
    Stop *first = passage->first, *last = passage->end - 1;
    for (Stop *stop = first; stop <= last; stop++)
        stop->inner = enters && !stop->blocked &&
                      (stop == first || (stop[-1].inner && !stop->gap_blocked)) &&
                      stop->kind != STOP_EXIT;
    for (Stop *stop = last; leaves && !stop->blocked && stop->kind != STOP_ENTRY; stop--) {
        stop->inner = true;
        if (stop == first || stop->gap_blocked)
            break;
    }
    double moves = 0, uses = 0;
    for (Stop *stop = first; stop <= last; stop++) {
        stop->cut = stop->inner && stop->gap_blocked && stop[-1].inner;
        uses += stop->inner ? 0 : stop->cost;
        if (stop->receives && (stop->inner != stop[-1].inner || stop->cut))
            moves += stop->inner + stop[-1].inner * passage->store_cost;
    }
    return (moves + uses) * passage->frequency;
}

static bool may_be_inner(const Region *region, uint32_t node) {
    return node != NO_NODE && !bits_has(&region->forbidden, node);
}

// Any cost of two choices is a cost for each and a cost for their differing.
static void add_passage(Region *region, const Passage *passage) {
    Cut *cut = &region->greedy->cut;
    bool can_enter = may_be_inner(region, passage->nodes[0]),
         can_leave = may_be_inner(region, passage->nodes[1]);
    if (!can_enter && !can_leave)
        return;
    double neither = plan_passage(passage, false, false);
    double entering = can_enter ? plan_passage(passage, true, false) : neither;
    double leaving = can_leave ? plan_passage(passage, false, true) : neither;
    double both =
        can_enter && can_leave ? plan_passage(passage, true, true) : entering + leaving - neither;
    if (can_enter)
        cut->nodes.items[passage->nodes[0]].surplus += (neither + leaving - entering - both) / 2;
    if (can_leave)
        cut->nodes.items[passage->nodes[1]].surplus += (neither + entering - leaving - both) / 2;
    if (can_enter && can_leave)
        cut_link(cut, passage->nodes[0], passage->nodes[1],
                 (entering + leaving - neither - both) / 2);
}

// Leaves the stops marked for the best split that uses this physical register; returns its cost.
static double plan_region(Region *region, Register reg, Register physical) {
    Greedy *greedy = region->greedy;
    uint32_t next_conflict = 0;
    find_all_conflicts(&greedy->allocation->interference, &interval_of(greedy->function, reg)->main,
                       physical, &greedy->conflicts);
    mark_blocked(greedy, region->stops.items, region->stops.items + region->stops.count,
                 &next_conflict, 0);
    bits_clear(&region->forbidden);
    vector_each (Passage, passage, &region->passages) {
        if (passage->nodes[0] != NO_NODE && passage->first->blocked)
            bits_add(&region->forbidden, passage->nodes[0]);
        if (passage->nodes[1] != NO_NODE && passage->end[-1].blocked)
            bits_add(&region->forbidden, passage->nodes[1]);
    }
    cut_reset(&greedy->cut, region->bundles.count);
    vector_each (Passage, passage, &region->passages)
        add_passage(region, passage);
    cut_solve(&greedy->cut);
    double cost = 0;
    vector_each (Passage, passage, &region->passages)
        cost += plan_passage(
            passage, passage->nodes[0] != NO_NODE && cut_is_in(&greedy->cut, passage->nodes[0]),
            passage->nodes[1] != NO_NODE && cut_is_in(&greedy->cut, passage->nodes[1]));
    return cost;
}

// What kind of split the marked stops make, for the step.
static const char *name_split(const Region *region, const char **shape) {
    Function *function = region->greedy->function;
    bool only_calls = true;
    vector_each (const Conflict, conflict, &region->greedy->conflicts)
        only_calls &= !is_virtual(conflict->holder);
    const Loop *kept = NULL;
    vector_each (const Passage, passage, &region->passages) {
        const Loop *loop = loop_of(function, passage->first->block);
        if (loop && loop->header == passage->first->block && passage->first->inner &&
            (!kept || loop->depth > kept->depth))
            kept = loop;
    }
    *shape = only_calls ? "except where a call or the code itself takes that"
             : kept
                 ? phrase(function, "in the loop at {}, and wherever else that pays", kept->header)
                 : "in the blocks where that pays";
    return only_calls ? "around-calls" : kept ? "around-loop" : "region";
}

static void carry_out(Region *region, Register reg, Register physical, double cost,
                      double spill_cost) {
    Greedy *greedy = region->greedy;
    Function *function = greedy->function;
    Numbers inner = {0}, outer = {0};
    const char *shape = "";
    plan_region(region, reg, physical);
    const char *rule = explaining(function) ? name_split(region, &shape) : "";
    explain_about_register(function, reg);
    uint32_t copies = split_at_stops(greedy, reg, &region->stops, &inner, &outer);
    vector_each (Register, piece, &inner) {
        if (!numbers_contain(register_order(greedy->allocation, *piece), physical) ||
            !is_free_for(&greedy->allocation->interference, &interval_of(function, *piece)->main,
                         physical)) {
            enqueue(greedy, *piece, STAGE_SPLIT);
            continue;
        }
        weigh_register(greedy->allocation, *piece);
        assign_register(&greedy->allocation->interference, *piece, physical);
    }
    vector_each (Register, piece, &outer)
        enqueue(greedy, *piece, STAGE_SPLIT);
    explain_pieces(greedy, &inner, &outer);
    explain(function, "split", rule,
            "Split {r} with {n copy}, so that it has {r} {}: that costs {} instructions per run, "
            "against {} for spilling it whole.",
            reg, copies, physical, shape, cost, spill_cost);
    vector_free(&inner);
    vector_free(&outer);
}

bool split_by_region(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    if (standing_of(greedy, reg)->splits >= MOST_REGION_SPLITS)
        return false;
    Region region = {.greedy = greedy};
    find_stops(greedy, reg, &region.stops);
    find_passages(&region, reg);
    double spill_cost = 0, scale = 0;
    vector_each (Passage, passage, &region.passages)
        spill_cost += plan_passage(passage, false, false);
    vector_each (Stop, stop, &region.stops)
        scale += fabs(stop->cost) * greedy->allocation->frequencies[stop->block->id];

    const Numbers *order = register_order(greedy->allocation, reg);
    VECTOR(double) costs = {0};
    Register best = 0;
    double least = spill_cost - scale * LEAST_GAIN;
    for (uint32_t index = 0; region.bundles.count && index < order->count; index++) {
        double cost = plan_region(&region, reg, order->items[index]);
        vector_push(&costs, cost);
        if (cost < least) {
            least = cost;
            best = order->items[index];
        }
    }
    if (best) {
        explain_heading(function, "register\tcost of its best split");
        for (uint32_t index = 0; index < order->count; index++)
            if (costs.items[index] < spill_cost)
                explain_row(function, "{r}\t{}", order->items[index], costs.items[index]);
        explain_queue(greedy);
        carry_out(&region, reg, best, least, spill_cost);
    }
    vector_free(&costs);
    vector_free(&region.stops);
    vector_free(&region.passages);
    vector_free(&region.bundles);
    vector_free(&region.forbidden);
    return best;
}
