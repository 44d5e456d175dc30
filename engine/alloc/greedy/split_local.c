// Splitting within a block: a run of nearby uses shares one reload and one store, if some physical
// register can be had from the first to the last. The run's own weight is higher than that of the
// whole register, so it may count on evicting holders that the whole could not.
#include "engine/alloc/greedy/stops.h"

#include "engine/alloc/spiller.h"
#include "engine/ir/explain.h"

enum { MOST_SPLITS = 5 };

// Holders must be clearly lighter than a run is expected to be.
#define WEIGHT_MARGIN 0.9

// The weight that a piece would have with these uses, as weights.c computes it.
static float expected_weight(const Greedy *greedy, const Stop *first, const Stop *end) {
    double uses = 0;
    uint32_t start = UINT32_MAX, finish = 0;
    for (const Stop *stop = first; stop < end; stop++) {
        if (stop->kind != STOP_INSTRUCTION)
            continue;
        uses++;
        start = MINIMUM(start, stop->start);
        finish = stop->end;
    }
    double size = uses ? (double)(finish - start) * SLOT_DISTANCE / KEY_DISTANCE : 0;
    return (float)((uses + 1) * greedy->allocation->costs[first->block->id] / (size + SIZE_BIAS) *
                   WEIGHT_MARGIN);
}

static bool can_join_run(const Stop *stop) {
    return stop->kind == STOP_INSTRUCTION && !stop->blocked;
}

// Marks the runs that are cheaper in a register than on the stack; returns what they save.
static double mark_runs(Stop *first, const Stop *end, double store) {
    double saved = 0;
    for (Stop *start = first, *after; start < end; start = after) {
        double cost = start->cost;
        for (after = start + 1; can_join_run(start) && after < end && can_join_run(after) &&
                                after->receives && !after->gap_blocked;
             after++)
            cost += after->cost;
        bool written = false;
        for (const Stop *stop = start; stop < after; stop++)
            written |= stop->writes;
        double gain = cost - start->receives - (written && after < end && after->receives) * store;
        bool worthwhile = can_join_run(start) && after - start > 1 && gain > 0;
        saved += worthwhile ? gain : 0;
        for (Stop *stop = start; stop < after; stop++) {
            stop->inner = worthwhile;
            stop->cut = worthwhile && stop == start && stop->receives && stop[-1].inner;
        }
    }
    return saved;
}

static double try_register(Greedy *greedy, const Range *here, Register physical, Stop *first,
                           Stop *end, double store) {
    find_conflicts_in(greedy->interference, here, physical, &greedy->stretches, &greedy->conflicts);
    mark_blocked(greedy, first, end, &(uint32_t){0});
    return mark_runs(first, end, store);
}

// The segments that lie between the block's first use and its last, cut to that stretch.
static void find_stretch(Function *function, Register reg, const Stop *first, const Stop *end,
                         Range *here) {
    const Range *range = range_of(function, reg);
    Slot from = slot_at(first[first->kind == STOP_ENTRY].first, SLOT_BLOCK);
    Slot to = slot_at(end[end[-1].kind == STOP_EXIT ? -2 : -1].after, SLOT_BLOCK);
    here->segments.count = 0;
    for (const Segment *segment = range_find(function, range, from);
         segment && segment <= &vector_last(&range->segments) &&
         slot_before(function, segment->start, to);
         segment++)
        vector_push(
            &here->segments,
            (Segment){.start = slot_before(function, from, segment->start) ? segment->start : from,
                      .end = slot_before(function, segment->end, to) ? segment->end : to});
}

// Marks each block's runs for the physical register that suits it best. Returns what they save for
// each call of the function.
static double choose_runs(Greedy *greedy, Register reg, Stops *stops) {
    const Numbers *order = register_order(greedy->allocation, reg);
    Range here = {0};
    double total = 0;
    for (Stop *first = stops->items, *end; first < stops->items + stops->count; first = end) {
        end = block_stops_end(stops, first);
        find_stretch(greedy->function, reg, first, end, &here);
        cut_at_stops(greedy, first, end, expected_weight(greedy, first, end));
        double store = store_cost(greedy->allocation, reg, first->block), most = 0;
        Register best = 0;
        for (uint32_t index = 0; index < order->count; index++) {
            double saved = try_register(greedy, &here, order->items[index], first, end, store);
            best = saved > most ? order->items[index] : best;
            most = MAXIMUM(most, saved);
            bool hindered = false;
            for (const Stop *stop = first; stop < end; stop++)
                hindered |= stop->blocked || stop->gap_blocked;
            if (!hindered)
                break;
        }
        if (best)
            try_register(greedy, &here, best, first, end, store);
        total += most * greedy->allocation->costs[first->block->id];
    }
    vector_free(&here.segments);
    return total;
}

// Then the piece would be the register over again.
static bool is_one_run(Function *function, Register reg, const Stops *stops) {
    vector_each (const Stop, stop, stops)
        if (!stop->inner || stop->cut)
            return false;
    uint32_t named = 0;
    vector_each (const Stop, stop, stops)
        for (const Instruction *at = stop->first; at != stop->after; at = at->next)
            named += !at->debug && (instruction_reads(at, reg) || instruction_writes(at, reg));
    each_user (user, function, reg)
        named -= !user->debug && (instruction_reads(user, reg) || instruction_writes(user, reg));
    return !named;
}

bool split_within_blocks(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    if (info_of(greedy, reg)->splits >= MOST_SPLITS)
        return false;
    OWNED Stops stops = {0};
    find_busy_stops(greedy, reg, &stops);
    double saved = stops.count ? choose_runs(greedy, reg, &stops) : 0;
    bool splits = saved > 0 && !is_one_run(function, reg, &stops);
    if (splits) {
        OWNED Numbers inner = {0}, outer = {0};
        explain_about_register(function, reg);
        explain_queue(greedy);
        split_at_stops(greedy, reg, &stops, &inner, &outer);
        each_item (Register, piece, &inner)
            enqueue(greedy, piece, STAGE_ASSIGN);
        each_item (Register, piece, &outer)
            enqueue(greedy, piece, STAGE_SPILL);
        explain_pieces(greedy, &inner, &outer);
        explain(function, STEP_SPLIT, "within-block",
                "Split {n run} of nearby uses off {r}: each can share one register, which saves a "
                "{} of {} over spilling at every use.{}",
                inner.count, reg, explain_cost_name(function), saved,
                name_remainder(function, reg, &outer));
    }
    return splits;
}
