// The steps of the greedy allocator, beside those that choice.h gives every allocator.
#include "engine/alloc/greedy/greedy.h"

#include "engine/base/heap.h"
#include "engine/ir/explain.h"

#include <math.h>

enum { QUEUE_SHOWN = 5, PIECES_NAMED = 3 };

void explain_queue(Greedy *greedy) {
    Function *function = greedy->function;
    uint64_t next[QUEUE_SHOWN];
    uint32_t count = 0;
    const char *names = "";
    for (; explaining(function) && count < QUEUE_SHOWN && greedy->queue.count; count++) {
        next[count] = heap_pop(&greedy->queue);
        names = phrase(function, "{} {r}", names, queued_register(next[count]));
    }
    uint32_t more = greedy->queue.count;
    explain_note(function, "Queue:{}{}", count ? names : " empty",
                 more ? phrase(function, " and {} more", more) : "");
    while (count)
        heap_push(&greedy->queue, next[--count]);
}

void explain_first_queue(Greedy *greedy) {
    explain_queue(greedy);
    explain(greedy->function, STEP_QUEUE, "priority",
            "Queue {n register}: those copied to or from a physical register first, then long ones "
            "by size, then short ones in the order they start.",
            greedy->queue.count);
}

void explain_turn(void *state, Register reg) {
    Greedy *greedy = state;
    Register shared = shared_register(greedy->interference, reg);
    if (shared)
        explain_note(greedy->function,
                     "The code's own use of {r} is not in its way where that holds a copy of {r}.",
                     shared, reg);
    explain_weight(greedy->function, &info_of(greedy, reg)->weight);
    explain_queue(greedy);
}

void explain_eviction(Greedy *greedy, Register reg, Register partner) {
    Function *function = greedy->function;
    Register physical = assigned_to(function, reg);
    float weight = weight_of(function, reg), heaviest = 0;
    WordList victims = {.most = UINT32_MAX};
    vector_each (Conflict, conflict, &greedy->allocation->holders) {
        float other = weight_of(function, conflict->holder);
        list_add(function, &victims, "{r} ({})", conflict->holder, other);
        heaviest = MAXIMUM(heaviest, other);
    }
    const char *names = list_phrase(function, &victims);
    explain_compared(function, weight, heaviest);
    explain_note(function, "The evicted take cascade number {}, so they cannot evict {r} in turn.",
                 info_of(greedy, reg)->cascade, reg);
    if (partner)
        explain(function, STEP_EVICT, "hint",
                "Assign {r} to its hint {r}, which saves a copy with {r}, by evicting {}: another "
                "register is free for each of those.",
                reg, physical, partner, names);
    else if (isinf(heaviest))
        explain(function, STEP_EVICT, "recolour",
                "Assign {r} to {r} by moving {}: none of them can be spilled, so they must find "
                "other registers.",
                reg, physical, names);
    else if (isinf(weight))
        explain(function, STEP_EVICT, "unspillable",
                "Assign {r} to {r} by evicting {}: it cannot be spilled, and these are the "
                "cheapest to move.",
                reg, physical, names);
    else
        explain(function, STEP_EVICT, "heavier",
                "Assign {r} to {r} by evicting {}: its weight {} is higher, and these are the "
                "cheapest to move.",
                reg, physical, names, weight);
}

void explain_deferral(Greedy *greedy, Register reg) {
    explain_blockers(greedy->allocation, reg);
    explain_turn(greedy, reg);
    explain(greedy->function, STEP_DEFER, "cannot-evict",
            "{r} waits: no register is free, and it may evict from none. Once the others are "
            "placed it can be split to fit round them.",
            reg);
}

// Why each physical register was no good: how many calls destroy, and who is lightest on the rest.
static const char *spill_reason(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    const Numbers *order = register_order(greedy->allocation, reg);
    uint32_t destroyed = 0;
    Register lightest = 0;
    Slot call = 0;
    each_item (uint32_t, physical, order) {
        Obstruction obstruction =
            find_holders(greedy->interference, reg, physical, MOST_VICTIMS, &greedy->conflicts);
        Register heaviest = obstruction == HELD ? greedy->conflicts.items[0].holder : 0;
        vector_each (Conflict, conflict, &greedy->conflicts) {
            destroyed += !conflict->holder;
            call = conflict->holder ? call : conflict->start;
            if (heaviest && weight_of(function, conflict->holder) > weight_of(function, heaviest))
                heaviest = conflict->holder;
        }
        if (heaviest &&
            (!lightest || weight_of(function, heaviest) < weight_of(function, lightest)))
            lightest = heaviest;
    }
    if (destroyed && destroyed == order->count)
        return phrase(
            function,
            "it is live across the call at {i}, which destroys every register that it could have",
            slot_entry(function, call));
    const char *taken = destroyed ? phrase(function,
                                           "the call at {i} destroys {} of the {n register} that "
                                           "it could have and the rest are taken",
                                           slot_entry(function, call), destroyed, order->count)
                                  : "every register that it could have is taken";
    if (!lightest)
        return phrase(function, "{}, by the code itself or by too many others to evict", taken);
    explain_about_register(function, lightest);
    explain_compared(function, weight_of(function, reg), weight_of(function, lightest));
    return phrase(
        function,
        weight_of(function, lightest) >= weight_of(function, reg)
            ? "{}; its weight {} is no higher than that of {r} ({}), the cheapest to evict"
            : "{}; its weight {} is above that of {r} ({}), but having waited or been split "
              "it may no longer evict",
        taken, weight_of(function, reg), lightest, weight_of(function, lightest));
}

void explain_spill(Greedy *greedy, Register reg) {
    Allocation *allocation = greedy->allocation;
    uint32_t limit = allocation->options->register_limit;
    explain_blockers(allocation, reg);
    explain_turn(greedy, reg);
    if (limit == register_order(allocation, reg)->count)
        explain_note(greedy->function,
                     "Only the first {n register} of the class count, because of -k.", limit);
    explain(greedy->function, STEP_SPILL,
            original_of(allocation, reg)->repeatable ? "rematerialisable" : "no-register",
            piece_of(allocation, reg)->split
                ? "Spill {r}, which is only one piece of a split, as no further split was found "
                  "to be cheaper: {}."
                : "Spill {r}, as no split is cheaper: {}.",
            reg, spill_reason(greedy, reg));
}

const char *name_remainder(Function *function, Register reg, const Numbers *outer) {
    if (!outer->count)
        return "";
    WordList others = {.most = PIECES_NAMED};
    each_item (Register, piece, outer)
        if (piece != reg)
            list_add(function, &others, "{r}", piece);
    if (others.count == outer->count)
        return phrase(function, " The rest becomes {}.", list_phrase(function, &others));
    return phrase(function, " The rest keeps the name {r}{}.", reg,
                  others.count ? phrase(function, ", or becomes {}", list_phrase(function, &others))
                               : "");
}

static void explain_piece(Function *function, Register piece) {
    const Range *range = range_of(function, piece);
    const Placement *placement = &virtual_of(function, piece)->placement;
    explain_about_register(function, piece);
    if (range->segments.count)
        explain_row(function, "{r}\t{s}-{s}\t{}\t{}", piece, range->segments.items[0].start,
                    vector_last(&range->segments).end, placement->weight,
                    placement->assigned ? phrase(function, "{r}", placement->assigned)
                                        : phrase(function, "queued, to {}", placement->stage));
}

void explain_pieces(Greedy *greedy, const Numbers *inner, const Numbers *outer) {
    if (!explaining(greedy->function))
        return;
    explain_heading(greedy->function, "piece\tspan\tweight\tnow");
    each_item (Register, piece, inner)
        explain_piece(greedy->function, piece);
    each_item (Register, piece, outer)
        explain_piece(greedy->function, piece);
}
