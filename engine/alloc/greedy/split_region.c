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
#include <string.h>

enum { MOST_REGION_SPLITS = 3, MOST_IDLE_PIECES = 16, USUAL_STOPS = 256 };

// A split must save this much of the cost of spilling, to be worth its trouble.
#define LEAST_GAIN 0.02
// Sums that differ by less than this part are equal.
#define ROUNDING 1e-9

// Which of a block's two ends have the physical register.
enum { NEITHER, ENTERING, LEAVING, BOTH, CHOICES };

// The register's time in one block.
typedef struct Passage {
    Stop *first, *end;
    uint32_t start_key, end_key;
    uint32_t nodes[2]; // of the bundles that it enters and leaves by; 0 where it is not live
    double frequency, store_cost;
    double spill_cost;
    bool priced;
    double savings[CHOICES]; // against that, once priced, if nothing is in the way
} Passage;

// A passage where the physical register being tried might be of use.
typedef struct Opening {
    Passage *passage;
    bool hindered;
    double savings[CHOICES];
} Opening;

typedef struct Region {
    Greedy *greedy;
    Stops stops;
    VECTOR(Passage) passages;
    Numbers bundles;           // by node
    VECTOR(uint8_t) forbidden; // by node: whether the physical register is taken there
    VECTOR(Opening) openings;
    VECTOR(double) surplus; // by node: what having the register there saves, links aside
    double bound;           // on what `bounded` and those like it can save
    Register bounded;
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
        *node = region->bundles.count;
        vector_push(&region->bundles, bundle);
    }
    return *node;
}

static void find_passages(Region *region, Register reg) {
    Greedy *greedy = region->greedy;
    if (!greedy->bundles.count)
        find_bundles(greedy);
    vector_push(&region->bundles, 0);
    vector_reserve(&region->passages, region->stops.count / 2);
    for (Stop *first = region->stops.items, *end; first < region->stops.items + region->stops.count;
         first = end) {
        end = block_stops_end(&region->stops, first);
        Passage passage = {
            .first = first,
            .end = end,
            .start_key = first->start,
            .end_key = end[-1].end,
            .nodes = {first->kind == STOP_ENTRY ? node_for(region, first->block, false) : 0,
                      end[-1].kind == STOP_EXIT ? node_for(region, first->block, true) : 0},
            .frequency = greedy->allocation->frequencies[first->block->id],
            .store_cost = store_cost(greedy->allocation, reg, first->block)};
        for (const Stop *stop = first; stop < end; stop++)
            passage.spill_cost += stop->cost * passage.frequency;
        vector_push(&region->passages, passage);
    }
    each_item (uint32_t, bundle, &region->bundles)
        greedy->nodes.items[bundle] = 0;
    vector_extend(&region->forbidden, region->bundles.count);
    vector_extend(&region->surplus, region->bundles.count);
    vector_reserve(&region->openings, region->passages.count);
}

// Marks the stops that the register reaches unhindered from an inner entry or exit, and returns
// what that saves. The uses left over can still share a reload, by a later split.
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
        uses += stop->inner ? stop->cost : 0;
        if (stop->receives && (stop->inner != stop[-1].inner || stop->cut))
            moves += stop->inner + stop[-1].inner * passage->store_cost;
    }
    return (uses - moves) * passage->frequency;
}

// A choice that is ruled out gets the savings of the choice without that end.
static void price(const Passage *passage, bool can_enter, bool can_leave, double *savings) {
    const Stop *exit = passage->first + 1;
    savings[NEITHER] = 0;
    // Most blocks only pass the value on.
    if (can_enter && can_leave && exit->kind == STOP_EXIT && !exit->cost) {
        savings[ENTERING] = -passage->store_cost * passage->frequency;
        savings[LEAVING] = -passage->frequency;
        savings[BOTH] = exit->gap_blocked ? savings[ENTERING] + savings[LEAVING] : 0;
        return;
    }
    savings[ENTERING] = can_enter ? plan_passage(passage, true, false) : 0;
    savings[LEAVING] = can_leave ? plan_passage(passage, false, true) : 0;
    savings[BOTH] = can_enter && can_leave ? plan_passage(passage, true, true)
                                           : savings[ENTERING] + savings[LEAVING];
}

// Only a passage that is partly taken needs its stops looked at.
static void find_openings(Region *region) {
    const Function *function = region->greedy->function;
    const Conflicts *conflicts = &region->greedy->conflicts;
    uint8_t *forbidden = memset(region->forbidden.items, false, region->forbidden.count);
    uint32_t next = 0, start = 0, end = 0; // the keys of the conflict before `next`
    forbidden[0] = true;
    region->openings.count = 0;
    vector_each (Passage, passage, &region->passages) {
        for (; end <= passage->start_key; next++) {
            bool more = next < conflicts->count;
            start = more ? slot_key(function, conflicts->items[next].start) : UINT32_MAX;
            end = more ? slot_key(function, conflicts->items[next].end) : UINT32_MAX;
        }
        bool hindered = start < passage->end_key;
        if (start <= passage->start_key && end >= passage->end_key) {
            forbidden[passage->nodes[0]] = forbidden[passage->nodes[1]] = true;
            continue;
        }
        if (hindered) {
            mark_blocked(region->greedy, passage->first, passage->end, &(uint32_t){next - 1});
            forbidden[passage->nodes[0]] |= passage->first->blocked;
            forbidden[passage->nodes[1]] |= passage->end[-1].blocked;
        }
        if (forbidden[passage->nodes[0]] && forbidden[passage->nodes[1]])
            continue;
        region->openings.items[region->openings.count].passage = passage;
        region->openings.items[region->openings.count++].hindered = hindered;
    }
}

static void price_opening(Opening *opening, bool can_enter, bool can_leave) {
    Passage *passage = opening->passage;
    double *savings = opening->savings;
    if (opening->hindered) {
        price(passage, can_enter, can_leave, savings);
        return;
    }
    if (!passage->priced) {
        for (Stop *stop = passage->first; stop < passage->end; stop++)
            stop->blocked = stop->gap_blocked = false;
        price(passage, passage->nodes[0], passage->nodes[1], passage->savings);
        passage->priced = true;
    }
    savings[NEITHER] = 0;
    savings[ENTERING] = can_enter ? passage->savings[ENTERING] : 0;
    savings[LEAVING] = can_leave ? passage->savings[LEAVING] : 0;
    savings[BOTH] = passage->savings[can_enter * ENTERING | can_leave * LEAVING];
}

// Any saving from two choices is a saving for each, less a cost for their differing. Drops the
// openings that are closed at both ends, and returns what could be saved if differing were free.
static double price_openings(Region *region) {
    const uint8_t *forbidden = region->forbidden.items;
    double *surplus = memset(region->surplus.items, 0, region->surplus.count * sizeof *surplus);
    double most = 0;
    Opening *kept = region->openings.items;
    vector_each (const Opening, opening, &region->openings) {
        const uint32_t *nodes = opening->passage->nodes;
        if (forbidden[nodes[0]] && forbidden[nodes[1]])
            continue;
        kept->passage = opening->passage;
        kept->hindered = opening->hindered;
        price_opening(kept, !forbidden[nodes[0]], !forbidden[nodes[1]]);
        const double *savings = (kept++)->savings;
        surplus[nodes[0]] += (savings[BOTH] - savings[LEAVING] + savings[ENTERING]) / 2;
        surplus[nodes[1]] += (savings[BOTH] - savings[ENTERING] + savings[LEAVING]) / 2;
        most += MAXIMUM(MAXIMUM(savings[ENTERING], savings[LEAVING]), MAXIMUM(savings[BOTH], 0));
    }
    region->openings.count = (uint32_t)(kept - region->openings.items);
    double by_nodes = 0;
    vector_each (const double, node, &region->surplus)
        by_nodes += MAXIMUM(*node, 0);
    return MINIMUM(most, by_nodes);
}

static int choice_in(const Region *region, const Passage *passage) {
    const Cut *cut = &region->greedy->cut;
    return cut_is_in(cut, passage->nodes[0]) * ENTERING |
           cut_is_in(cut, passage->nodes[1]) * LEAVING;
}

static double choose_bundles(Region *region, double wanted) {
    Cut *cut = &region->greedy->cut;
    cut_reset(cut, region->bundles.count);
    for (uint32_t node = 0; node < region->surplus.count; node++)
        cut->nodes.items[node].surplus = region->surplus.items[node];
    vector_each (const Opening, opening, &region->openings) {
        const double *savings = opening->savings;
        const uint32_t *nodes = opening->passage->nodes;
        double parting = (savings[BOTH] - savings[ENTERING] - savings[LEAVING]) / 2;
        cut_link(cut, nodes[0], nodes[1], parting);
        wanted += MINIMUM(parting, 0); // a gain that the cut knows nothing of
    }
    if (!cut_solve(cut, wanted))
        return 0;
    double saved = 0;
    vector_each (const Opening, opening, &region->openings)
        saved += opening->savings[choice_in(region, opening->passage)];
    return saved;
}

// What the best split round the conflicts saves; or 0 if that is sure to be no more than `wanted`.
static double plan_round_conflicts(Region *region, double wanted) {
    find_openings(region);
    return price_openings(region) > wanted ? choose_bundles(region, wanted) : 0;
}

static double plan_region(Region *region, Register reg, Register physical, double wanted) {
    Greedy *greedy = region->greedy;
    find_conflicts_in(greedy->interference, range_of(greedy->function, reg), physical,
                      &greedy->stretches, &greedy->conflicts);
    return plan_round_conflicts(region, wanted);
}

// No register saves more than it would if only calls were in its way, and most fare alike there.
static bool is_worth_planning(Region *region, Register reg, Register physical, double wanted) {
    Greedy *greedy = region->greedy;
    if (!region->bounded || !same_calls_destroy(greedy->interference, physical, region->bounded)) {
        region->bounded = physical;
        greedy->conflicts.count = 0;
        add_call_conflicts(greedy->interference, range_of(greedy->function, reg), physical,
                           &greedy->stretches, &greedy->conflicts);
        region->bound = greedy->conflicts.count ? plan_round_conflicts(region, wanted) : INFINITY;
    }
    return region->bound > wanted;
}

static void mark_plan(Region *region, Register reg, Register physical) {
    plan_region(region, reg, physical, 0);
    mark_blocked(region->greedy, region->stops.items, region->stops.items + region->stops.count,
                 &(uint32_t){0});
    vector_each (const Passage, passage, &region->passages) {
        int choice = choice_in(region, passage);
        plan_passage(passage, choice & ENTERING, choice & LEAVING);
    }
}

// What kind of split the marked stops make, for the step.
static const char *name_split(const Region *region, Register reg, Register physical,
                              const char **shape) {
    Function *function = region->greedy->function;
    find_all_conflicts(region->greedy->interference, range_of(function, reg), physical,
                       &region->greedy->conflicts);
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

static bool is_idle(Allocation *allocation, Register piece) {
    each_user (user, allocation->function, piece)
        if (!is_sibling_copy(allocation, user))
            return false;
    return true;
}

// Pieces that only carry a value which can be computed again would each be spilled in turn, and
// each time the interval of the piece that they serve would be built anew.
static void drop_idle_pieces(Greedy *greedy, Numbers *pieces) {
    OWNED Numbers made = {0};
    uint32_t kept = 0;
    each_item (Register, piece, pieces) {
        if (is_idle(greedy->allocation, piece))
            spill_register(greedy->allocation, piece, &made, false);
        else
            pieces->items[kept++] = piece;
    }
    if (kept < pieces->count)
        explain_note(greedy->function,
                     "The value is computed again in place of {n piece} that would only carry it.",
                     pieces->count - kept);
    pieces->count = kept;
    each_item (Register, temporary, &made)
        enqueue(greedy, temporary, STAGE_DONE);
}

static void carry_out(Region *region, Register reg, Register physical, double cost,
                      double spill_cost) {
    Greedy *greedy = region->greedy;
    Function *function = greedy->function;
    OWNED Numbers inner = {0}, outer = {0};
    const char *shape = "";
    mark_plan(region, reg, physical);
    const char *rule = explaining(function) ? name_split(region, reg, physical, &shape) : "";
    explain_about_register(function, reg);
    uint32_t copies = split_at_stops(greedy, reg, &region->stops, &inner, &outer);
    if (original_of(greedy->allocation, reg)->repeatable && outer.count > MOST_IDLE_PIECES)
        drop_idle_pieces(greedy, &outer);
    each_item (Register, piece, &inner) {
        if (!numbers_contain(register_order(greedy->allocation, piece), physical) ||
            !is_free_for(greedy->interference, piece, physical)) {
            enqueue(greedy, piece, STAGE_SPLIT);
            continue;
        }
        weigh_register(greedy->allocation, piece);
        assign_register(greedy->interference, piece, physical);
    }
    each_item (Register, piece, &outer)
        enqueue(greedy, piece, STAGE_SPLIT);
    explain_pieces(greedy, &inner, &outer);
    explain_compared(function, cost, spill_cost);
    explain(function, STEP_SPLIT, rule,
            "Split {r} with {n copy}, so that it has {r} {}: that costs {} instructions per run, "
            "against {} for spilling it whole.",
            reg, copies, physical, shape, cost, spill_cost);
}

static double cost_after(double spill_cost, double saved, double noise) {
    return fabs(spill_cost - saved) > noise ? spill_cost - saved : 0;
}

bool split_by_region(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    if (info_of(greedy, reg)->splits >= MOST_REGION_SPLITS)
        return false;
    Region region = {.greedy = greedy};
    vector_reserve(&region.stops, USUAL_STOPS);
    find_stops(greedy, reg, &region.stops);
    find_passages(&region, reg);
    cut_at_stops(greedy, region.stops.items, region.stops.items + region.stops.count, 0);
    double spill_cost = 0, scale = 0;
    vector_each (Passage, passage, &region.passages)
        spill_cost += passage->spill_cost;
    vector_each (Stop, stop, &region.stops)
        scale += fabs(stop->cost) * greedy->allocation->frequencies[stop->block->id];

    const Numbers *order = register_order(greedy->allocation, reg);
    OWNED VECTOR(double) savings = {0};
    Register best = 0;
    double most = scale * LEAST_GAIN, noise = scale * ROUNDING;
    for (uint32_t index = 0; region.bundles.count > 1 && index < order->count; index++) {
        // The step lists the losers too.
        if (!explaining(function) &&
            !is_worth_planning(&region, reg, order->items[index], most + noise / 2))
            continue;
        double saved =
            plan_region(&region, reg, order->items[index], explaining(function) ? 0 : most);
        if (explaining(function))
            vector_push(&savings, saved);
        if (saved > most + noise) {
            most = saved;
            best = order->items[index];
        }
    }
    if (best) {
        explain_heading(function, "register\tcost of its best split");
        for (uint32_t index = 0; index < savings.count; index++)
            if (savings.items[index] > noise)
                explain_row(function, "{r}\t{}", order->items[index],
                            cost_after(spill_cost, savings.items[index], noise));
        explain_queue(greedy);
        carry_out(&region, reg, best, cost_after(spill_cost, most, noise), spill_cost);
    }
    vector_free(&region.openings, &region.surplus, &region.stops, &region.passages, &region.bundles,
                &region.forbidden);
    return best;
}
