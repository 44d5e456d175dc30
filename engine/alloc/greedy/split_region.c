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

#include <float.h>
#include <math.h>

enum { MOST_REGION_SPLITS = 3, MOST_IDLE_PIECES = 16, BLOCKS_NAMED = 8 };

// A split must save this much of the cost of spilling, to be worth its trouble.
#define LEAST_GAIN 0.02
// One round a hint must save this much of the cost of its copies.
#define LEAST_GAIN_BY_HINT 0.25
// Sums that differ by less than this part are equal.
#define ROUNDING 1e-9

// Which of a block's two ends have the physical register.
enum { NEITHER, ENTERING, LEAVING, BOTH, CHOICES };

// The register's time in one block.
typedef struct Passage {
    uint32_t start_key, end_key;
    uint32_t nodes[2]; // of the bundles that it enters and leaves by; 0 where it is not live
    bool through;      // it only passes the value on, as most do
    bool gap_blocked;  // then: whether the physical register being tried is taken on the way
    bool priced;
    double frequency, store_cost;
    Stop *first, *end;
    double savings[CHOICES]; // against spilling, once priced, if nothing is in the way
} Passage;

// A passage with uses, where the physical register being tried might serve them.
typedef struct Opening {
    Passage *passage;
    bool hindered;
    double savings[CHOICES];
} Opening;

typedef struct Region {
    Greedy *greedy;
    Stops stops;
    VECTOR(Passage) passages;
    Numbers bundles; // by node
    VECTOR(Opening) openings;
    VECTOR(Passage *) crossed; // those without uses that may have the register at an end
    Bits chosen;               // the nodes that have it in the best plan so far
    double spill_cost;
    double scale; // the same, with what spilling would save counted as a cost too
    double bound; // on what `bounded` and those like it can save
    Register bounded;
    bool for_hint; // what is left out of the region is to have another register, and not a slot
} Region;

static void find_bundles(Greedy *greedy) {
    Function *function = greedy->function;
    groups_reset(&greedy->bundles, function->blocks.count * 2);
    vector_extend(&greedy->nodes, greedy->bundles.count);
    each_block (block, function)
        vector_each (Edge, edge, &block->successors)
            groups_join(&greedy->bundles, block->id * 2 + 1, edge->block->id * 2);
}

static inline uint32_t node_for(Region *region, const Block *block, bool exit) {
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
    vector_reserve(&region->passages, region->stops.count);
    for (Stop *first = region->stops.items, *end; first < region->stops.items + region->stops.count;
         first = end) {
        end = block_stops_end(&region->stops, first);
        Passage *passage = &region->passages.items[region->passages.count++];
        passage->first = first;
        passage->end = end;
        passage->start_key = first->start;
        passage->end_key = end[-1].end;
        passage->nodes[0] = first->kind == STOP_ENTRY ? node_for(region, first->block, false) : 0;
        passage->nodes[1] = end[-1].kind == STOP_EXIT ? node_for(region, first->block, true) : 0;
        passage->through =
            passage->nodes[0] && first[1].kind == STOP_EXIT && !first[1].cost && first[1].receives;
        passage->priced = false;
        passage->frequency = greedy->allocation->costs[first->block->id];
        passage->store_cost =
            region->for_hint ? 1 : store_cost(greedy->allocation, reg, first->block);
        for (const Stop *stop = first; !passage->through && stop < end; stop++) {
            region->spill_cost += stop->cost * passage->frequency;
            region->scale += fabs(stop->cost) * passage->frequency;
        }
    }
    each_item (uint32_t, bundle, &region->bundles)
        greedy->nodes.items[bundle] = 0;
    vector_reserve(&region->openings, region->passages.count);
    vector_reserve(&region->crossed, region->passages.count);
}

static void region_free(Region *region) {
    vector_free(&region->stops, &region->passages, &region->bundles, &region->openings,
                &region->crossed, &region->chosen);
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
    savings[NEITHER] = 0;
    savings[ENTERING] = can_enter ? plan_passage(passage, true, false) : 0;
    savings[LEAVING] = can_leave ? plan_passage(passage, false, true) : 0;
    savings[BOTH] = can_enter && can_leave ? plan_passage(passage, true, true)
                                           : savings[ENTERING] + savings[LEAVING];
}

// The physical register is taken at this bundle.
static void forbid(CutNode *node) {
    node->surplus = -INFINITY;
}

static bool is_forbidden(const CutNode *node) {
    return node->surplus < -DBL_MAX;
}

// Finds the bundles where the physical register is taken, and lists the passages that are still
// open. Only a passage that is partly taken needs its stops looked at.
static void find_openings(Region *region) {
    const Function *function = region->greedy->function;
    const Conflicts *conflicts = &region->greedy->conflicts;
    uint32_t next = 0, start = 0, end = 0; // the keys of the conflict before `next`
    cut_reset(&region->greedy->cut, region->bundles.count);
    CutNode *nodes = region->greedy->cut.nodes.items;
    forbid(&nodes[0]);
    Passage **crossed = region->crossed.items;
    Opening *opening = region->openings.items;
    for (Passage *passage = region->passages.items, *last = passage + region->passages.count;
         passage < last; passage++) {
        for (; end <= passage->start_key; next++) {
            bool more = next < conflicts->count;
            start = more ? slot_key(function, conflicts->items[next].start) : UINT32_MAX;
            end = more ? slot_key(function, conflicts->items[next].end) : UINT32_MAX;
        }
        CutNode *entry = &nodes[passage->nodes[0]], *exit = &nodes[passage->nodes[1]];
        bool hindered = start < passage->end_key;
        if (start <= passage->start_key && end >= passage->end_key) {
            forbid(entry);
            forbid(exit);
            continue;
        }
        if (is_forbidden(entry) && is_forbidden(exit))
            continue;
        if (hindered) {
            mark_blocked(region->greedy, passage->first, passage->end, &(uint32_t){next - 1});
            if (passage->first->blocked)
                forbid(entry);
            if (passage->end[-1].blocked)
                forbid(exit);
        }
        if (passage->through) {
            passage->gap_blocked = hindered && passage->first[1].gap_blocked;
            *crossed++ = passage;
        } else {
            opening->passage = passage;
            (opening++)->hindered = hindered;
        }
    }
    region->crossed.count = (uint32_t)(crossed - region->crossed.items);
    region->openings.count = (uint32_t)(opening - region->openings.items);
}

// To leave the register in a block without uses costs a store, and to come into it a reload. Where
// it cannot be kept from end to end, each end pays by itself and needs no link.
static void link_crossed(Region *region) {
    Cut *cut = &region->greedy->cut;
    CutNode *nodes = cut->nodes.items;
    for (Passage **at = region->crossed.items, **end = at + region->crossed.count; at < end; at++) {
        const Passage *passage = *at;
        CutNode *entry = &nodes[passage->nodes[0]], *exit = &nodes[passage->nodes[1]];
        double reload = passage->frequency, store = passage->store_cost * reload;
        if (passage->gap_blocked || is_forbidden(entry) || is_forbidden(exit)) {
            entry->surplus -= store;
            exit->surplus -= reload;
        } else {
            cut_link(cut, passage->nodes[0], passage->nodes[1], store, reload);
        }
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

// Drops the openings that are closed at both ends, and returns what the rest would save if each had
// its own best choice.
static double price_openings(Region *region) {
    const CutNode *nodes = region->greedy->cut.nodes.items;
    double most = 0;
    Opening *kept = region->openings.items;
    vector_each (const Opening, opening, &region->openings) {
        bool can_enter = !is_forbidden(&nodes[opening->passage->nodes[0]]);
        bool can_leave = !is_forbidden(&nodes[opening->passage->nodes[1]]);
        if (!can_enter && !can_leave)
            continue;
        kept->passage = opening->passage;
        kept->hindered = opening->hindered;
        price_opening(kept, can_enter, can_leave);
        const double *savings = (kept++)->savings;
        most += MAXIMUM(MAXIMUM(savings[ENTERING], savings[LEAVING]), MAXIMUM(savings[BOTH], 0));
    }
    region->openings.count = (uint32_t)(kept - region->openings.items);
    return most;
}

// Any saving from two choices is a saving for each, less a cost for their differing. Returns what
// could be gained by differing, which a cut cannot express.
static double link_openings(Region *region) {
    Cut *cut = &region->greedy->cut;
    double unexpressed = 0;
    vector_each (const Opening, opening, &region->openings) {
        const double *savings = opening->savings;
        const uint32_t *nodes = opening->passage->nodes;
        double parting = (savings[BOTH] - savings[ENTERING] - savings[LEAVING]) / 2;
        cut->nodes.items[nodes[0]].surplus += savings[ENTERING] + parting;
        cut->nodes.items[nodes[1]].surplus += savings[LEAVING] + parting;
        if (parting > 0)
            cut_link(cut, nodes[0], nodes[1], parting, parting);
        else if (nodes[0] != nodes[1])
            unexpressed -= parting;
    }
    return unexpressed;
}

static bool has_register(const Cut *cut, uint32_t node) {
    return cut_is_in(cut, node) && !is_forbidden(&cut->nodes.items[node]);
}

static inline int choice_in(const Region *region, const Passage *passage) {
    const Cut *cut = &region->greedy->cut;
    return has_register(cut, passage->nodes[0]) * ENTERING |
           has_register(cut, passage->nodes[1]) * LEAVING;
}

static double saved_by_cut(const Region *region) {
    double saved = 0;
    vector_each (const Opening, opening, &region->openings)
        saved += opening->savings[choice_in(region, opening->passage)];
    each_item (Passage *, passage, &region->crossed) {
        int choice = choice_in(region, passage);
        if (choice != NEITHER && (choice != BOTH || passage->gap_blocked))
            saved -= ((choice != LEAVING) * passage->store_cost + (choice != ENTERING)) *
                     passage->frequency;
    }
    return saved;
}

// What the best split round the conflicts saves; or 0 if that is sure to be no more than `wanted`.
static double plan_round_conflicts(Region *region, double wanted) {
    find_openings(region);
    if (price_openings(region) <= wanted)
        return 0;
    link_crossed(region);
    bool solved = cut_solve(&region->greedy->cut, wanted - link_openings(region));
    return solved ? saved_by_cut(region) : 0;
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

// A value that can be computed again is often no dearer on the stack than in a free register.
static bool may_pay(Region *region, Register reg, double wanted) {
    region->greedy->conflicts.count = 0;
    return region->bundles.count > 1 &&
           (!original_of(region->greedy->allocation, reg)->repeatable ||
            plan_round_conflicts(region, wanted) > wanted);
}

static void keep_plan(Region *region) {
    bits_clear(&region->chosen);
    for (uint32_t node = 1; node < region->bundles.count; node++)
        if (has_register(&region->greedy->cut, node))
            bits_add(&region->chosen, node);
}

static void mark_kept_plan(Region *region, Register reg, Register physical) {
    Greedy *greedy = region->greedy;
    find_conflicts_in(greedy->interference, range_of(greedy->function, reg), physical,
                      &greedy->stretches, &greedy->conflicts);
    mark_blocked(region->greedy, region->stops.items, region->stops.items + region->stops.count,
                 &(uint32_t){0});
    vector_each (const Passage, passage, &region->passages)
        plan_passage(passage, bits_has(&region->chosen, passage->nodes[0]),
                     bits_has(&region->chosen, passage->nodes[1]));
}

// Where the marked stops have the physical register.
static const char *name_inner_blocks(const Region *region) {
    Function *function = region->greedy->function;
    WordList blocks = {.most = BLOCKS_NAMED};
    vector_each (const Passage, passage, &region->passages) {
        bool some = false, all = true;
        for (const Stop *stop = passage->first; stop < passage->end; stop++) {
            some |= stop->inner;
            all &= stop->inner && !stop->cut;
        }
        if (some)
            list_add(function, &blocks, "{}{}", all ? "" : "part of ", passage->first->block);
    }
    return list_phrase(function, &blocks);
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
    *shape = phrase(
        function, "{}: in {}",
        only_calls ? "where that pays and no call or other code takes it"
        : kept ? phrase(function, "in the loop at {}, and wherever else that pays", kept->header)
               : "where that pays",
        name_inner_blocks(region));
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

static void place_pieces(Region *region, Register physical, const Numbers *inner,
                         const Numbers *outer) {
    Greedy *greedy = region->greedy;
    Stage stage = region->for_hint ? STAGE_ASSIGN : STAGE_SPLIT;
    each_item (Register, piece, inner) {
        if (!numbers_contain(register_order(greedy->allocation, piece), physical) ||
            !is_free_for(greedy->interference, piece, physical)) {
            enqueue(greedy, piece, stage);
            continue;
        }
        weigh_register(greedy->allocation, piece);
        assign_register(greedy->interference, piece, physical);
        info_of(greedy, piece)->in_hint = region->for_hint;
    }
    each_item (Register, piece, outer)
        enqueue(greedy, piece, stage);
    explain_pieces(greedy, inner, outer);
}

static void carry_out(Region *region, Register reg, Register physical, double cost,
                      double spill_cost) {
    Greedy *greedy = region->greedy;
    Function *function = greedy->function;
    OWNED Numbers inner = {0}, outer = {0};
    const char *shape = "";
    mark_kept_plan(region, reg, physical);
    const char *rule = explaining(function) ? name_split(region, reg, physical, &shape) : "";
    explain_about_register(function, reg);
    uint32_t copies = split_at_stops(greedy, reg, &region->stops, &inner, &outer);
    if (original_of(greedy->allocation, reg)->repeatable && outer.count > MOST_IDLE_PIECES)
        drop_idle_pieces(greedy, &outer);
    place_pieces(region, physical, &inner, &outer);
    explain_compared(function, cost, spill_cost);
    const char *rest = outer.count ? phrase(function, "{} With the rest spilled, that",
                                            name_remainder(function, reg, &outer))
                                   : " That";
    explain(function, STEP_SPLIT, rule,
            "Split {r} with {n copy}, so that it has {r} {}.{} has a {} of {}, against {} for "
            "spilling it whole.",
            reg, copies, physical, shape, rest, explain_cost_name(function), cost, spill_cost);
}

static double cost_after(double spill_cost, double saved, double noise) {
    return fabs(spill_cost - saved) > noise ? spill_cost - saved : 0;
}

bool split_by_region(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    if (info_of(greedy, reg)->splits >= MOST_REGION_SPLITS)
        return false;
    Region region = {.greedy = greedy};
    find_stops(greedy, reg, &region.stops);
    find_passages(&region, reg);
    cut_at_stops(greedy, region.stops.items, region.stops.items + region.stops.count, 0);

    const Numbers *order = register_order(greedy->allocation, reg);
    OWNED VECTOR(double) savings = {0};
    Register best = 0;
    double most = region.scale * LEAST_GAIN, noise = region.scale * ROUNDING;
    double spill_cost = region.spill_cost;
    bool hopeful = may_pay(&region, reg, most);
    for (uint32_t index = 0; hopeful && index < order->count; index++) {
        // The step lists the losers too.
        double wanted = explaining(function) ? 0 : most + noise / 2;
        if (!explaining(function) && !is_worth_planning(&region, reg, order->items[index], wanted))
            continue;
        double saved = plan_region(&region, reg, order->items[index], wanted);
        if (explaining(function))
            vector_push(&savings, saved);
        if (saved > most + noise) {
            most = saved;
            best = order->items[index];
            keep_plan(&region);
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
    region_free(&region);
    return best;
}

// Only the copies to and from the hint cost anything outside it.
static void price_copies(Stops *stops, Register partner) {
    vector_each (Stop, stop, stops) {
        const Instruction *at = stop->first;
        stop->cost = stop->kind == STOP_INSTRUCTION && at->opcode == OP_COPY &&
                     (at->operands[0].reg == partner || at->operands[1].reg == partner);
    }
}

// An argument that only a rare call keeps out of the register that it came in can stay there, and
// move to a callee-saved one on the way to the call.
bool split_around_hint(Greedy *greedy, const Choice *choice) {
    Register reg = choice->reg;
    Function *function = greedy->function;
    Allocation *allocation = greedy->allocation;
    const Hint hint = allocation->hints.count ? allocation->hints.items[0] : (Hint){0};
    if (hint.physical == choice->physical || choice->picked || !is_physical(hint.partner) ||
        !hint.weight || info_of(greedy, reg)->splits || !interval_of(function, reg)->spans_blocks ||
        original_of(allocation, reg)->repeatable || spill_obstacle(allocation, reg))
        return false;
    Region region = {.greedy = greedy, .for_hint = true};
    find_stops(greedy, reg, &region.stops);
    price_copies(&region.stops, hint.partner);
    find_passages(&region, reg);
    cut_at_stops(greedy, region.stops.items, region.stops.items + region.stops.count, 0);
    double least = region.scale * LEAST_GAIN_BY_HINT;
    double saved = plan_region(&region, reg, hint.physical, least);
    if (saved > least) {
        OWNED Numbers inner = {0}, outer = {0};
        keep_plan(&region);
        mark_kept_plan(&region, reg, hint.physical);
        explain_queue(greedy);
        const char *blocks = explaining(function) ? name_inner_blocks(&region) : "";
        uint32_t copies = split_at_stops(greedy, reg, &region.stops, &inner, &outer);
        place_pieces(&region, hint.physical, &inner, &outer);
        explain_compared(function, region.scale - saved, region.scale);
        explain(function, STEP_SPLIT, "around-hint",
                "Split {r} with {n copy}, so that it has its hint {r} on the usual paths: in {}.{} "
                "Its copies then have a {} of {}, against {} in any other register.",
                reg, copies, hint.physical, blocks, name_remainder(function, reg, &outer),
                explain_cost_name(function), region.scale - saved, region.scale);
    }
    region_free(&region);
    return saved > least;
}
