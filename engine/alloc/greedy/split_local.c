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
    return (float)((uses + 1) * greedy->allocation->frequencies[first->block->id] /
                   (size + SIZE_BIAS) * WEIGHT_MARGIN);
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

typedef struct Choice {
    Register physical;
    double saved;
} Choice;

// Tries one physical register in every block. With `settle`, marks the blocks that chose it.
static void try_register(Greedy *greedy, Register reg, Register physical, Stops *stops,
                         Choice *choices, bool settle) {
    uint32_t next_conflict = 0;
    find_all_conflicts(&greedy->allocation->interference, &interval_of(greedy->function, reg)->main,
                       physical, &greedy->conflicts);
    for (Stop *first = stops->items, *end; first < stops->items + stops->count;
         first = end, choices++) {
        end = block_stops_end(stops, first);
        if (settle && choices->physical != physical)
            continue;
        mark_blocked(greedy, first, end, &next_conflict, expected_weight(greedy, first, end));
        double saved = mark_runs(first, end, store_cost(greedy->allocation, reg, first->block));
        if (saved > choices->saved)
            *choices = (Choice){physical, saved};
    }
}

// Drops the blocks with fewer than two uses, which have nothing to share.
static void keep_busy_blocks(Stops *stops) {
    uint32_t kept = 0;
    for (Stop *first = stops->items, *end; first < stops->items + stops->count; first = end) {
        end = block_stops_end(stops, first);
        bool busy = end - first - (first->kind == STOP_ENTRY) - (end[-1].kind == STOP_EXIT) >= 2;
        for (const Stop *stop = first; busy && stop < end; stop++)
            stops->items[kept++] = *stop;
    }
    stops->count = kept;
}

// Returns what the marked runs save for each call of the function.
static double choose_runs(Greedy *greedy, Register reg, Stops *stops) {
    const Numbers *order = register_order(greedy->allocation, reg);
    Choice *choices = memory_allocate(stops->count, sizeof *choices), *choice = choices;
    Numbers chosen = {0};
    double saved = 0;
    vector_each (uint32_t, physical, order)
        try_register(greedy, reg, *physical, stops, choices, false);
    vector_each (Stop, stop, stops) {
        stop->inner = stop->cut = false;
        if (stop != stops->items && stop->block == stop[-1].block)
            continue;
        saved += choice->saved * greedy->allocation->frequencies[stop->block->id];
        if (choice->physical && !numbers_contain(&chosen, choice->physical))
            vector_push(&chosen, choice->physical);
        choice++;
    }
    vector_each (uint32_t, physical, &chosen)
        try_register(greedy, reg, *physical, stops, choices, true);
    vector_free(&chosen);
    free(choices);
    return saved;
}

bool split_within_blocks(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    if (standing_of(greedy, reg)->splits >= MOST_SPLITS)
        return false;
    Stops stops = {0};
    find_stops(greedy, reg, &stops);
    uint32_t all = stops.count, unchanged = 0;
    keep_busy_blocks(&stops);
    double saved = stops.count ? choose_runs(greedy, reg, &stops) : 0;
    vector_each (Stop, stop, &stops)
        unchanged += stop->inner && !stop->cut;
    bool splits = saved > 0 && unchanged < all;
    if (splits) {
        Numbers inner = {0}, outer = {0};
        explain_about_register(function, reg);
        explain_queue(greedy);
        split_at_stops(greedy, reg, &stops, &inner, &outer);
        vector_each (Register, piece, &inner)
            enqueue(greedy, *piece, STAGE_ASSIGN);
        vector_each (Register, piece, &outer)
            enqueue(greedy, *piece, STAGE_SPILL);
        explain_pieces(greedy, &inner, &outer);
        explain(function, "split", "within-block",
                "Split {n run} of nearby uses off {r}: each can share one register, which saves {} "
                "instructions per run over spilling at every use.",
                inner.count, reg, saved);
        vector_free(&inner);
        vector_free(&outer);
    }
    vector_free(&stops);
    return splits;
}
