// Eviction: taking a physical register from lighter holders, which go back in the queue.
//
// Cascade numbers keep it from going round for ever. A register draws one at its first eviction,
// its victims inherit it, and nobody may evict a register whose number is as high as their own.
#include "engine/alloc/greedy/greedy.h"

#include "engine/ir/explain.h"

#include <math.h>

// How often a register that cannot be spilled may be moved for another such.
enum { MOST_RECOLOURINGS = 12 };

// Compared field by field.
typedef struct Cost {
    uint32_t recolourings; // 0 unless an unspillable register must move
    uint32_t broken_hints;
    float heaviest;
} Cost;

static bool is_cheaper(Cost left, Cost right) {
    if (left.recolourings != right.recolourings)
        return left.recolourings < right.recolourings;
    return left.broken_hints != right.broken_hints ? left.broken_hints < right.broken_hints
                                                   : left.heaviest < right.heaviest;
}

static uint32_t cascade_of(Greedy *greedy, Register reg) {
    uint32_t cascade = standing_of(greedy, reg)->cascade;
    return cascade ? cascade : greedy->next_cascade;
}

static bool may_evict(Greedy *greedy, Register reg, Register victim, Cost *cost) {
    float weight = weight_of(greedy->function, reg), other = weight_of(greedy->function, victim);
    Standing standing = *standing_of(greedy, victim);
    cost->broken_hints += standing.in_hint;
    cost->heaviest = MAXIMUM(cost->heaviest, other);
    if (isinf(other)) {
        cost->recolourings += standing.recolourings + 1U;
        return isinf(weight) && standing.recolourings < MOST_RECOLOURINGS;
    }
    return isinf(weight) || (other < weight && standing.cascade < cascade_of(greedy, reg));
}

// Leaves the holders in greedy->conflicts.
static bool can_clear(Greedy *greedy, Register reg, Register physical, Cost *cost) {
    Function *function = greedy->function;
    uint32_t most = isinf(weight_of(function, reg)) ? UINT32_MAX : MOST_VICTIMS;
    *cost = (Cost){0};
    if (find_holders(&greedy->allocation->interference, &interval_of(function, reg)->main, physical,
                     most, &greedy->conflicts) != HELD)
        return false;
    vector_each (Conflict, conflict, &greedy->conflicts)
        if (!may_evict(greedy, reg, conflict->holder, cost))
            return false;
    return true;
}

static bool has_other_free_register(Greedy *greedy, Register reg, Register taken) {
    const Numbers *order = register_order(greedy->allocation, reg);
    vector_each (uint32_t, physical, order)
        if (!target_overlap(greedy->function->target, *physical, taken) &&
            is_free_for(&greedy->allocation->interference,
                        &interval_of(greedy->function, reg)->main, *physical))
            return true;
    return false;
}

// Returns the victims' names.
static const char *evict(Greedy *greedy, Register reg, Register physical) {
    Function *function = greedy->function;
    explain_turn(greedy, reg);
    find_holders(&greedy->allocation->interference, &interval_of(function, reg)->main, physical,
                 UINT32_MAX, &greedy->conflicts);
    uint32_t cascade = standing_of(greedy, reg)->cascade = cascade_of(greedy, reg);
    greedy->next_cascade += cascade == greedy->next_cascade;
    const char *names = "";
    vector_each (Conflict, conflict, &greedy->conflicts) {
        Register victim = conflict->holder;
        Standing *standing = standing_of(greedy, victim);
        names = phrase(function, "{}{}{r} ({})", names, *names ? ", " : "", victim,
                       weight_of(function, victim));
        explain_about_register(function, victim);
        standing->cascade = MAXIMUM(standing->cascade, cascade);
        standing->recolourings += isinf(weight_of(function, victim)) != 0;
        unassign_register(&greedy->allocation->interference, victim);
        enqueue(greedy, victim, standing->stage);
    }
    place(greedy, reg, physical);
    explain_note(function, "The evicted take cascade number {}, so they cannot evict {r} in turn.",
                 cascade, reg);
    return names;
}

bool evict_for_hint(Greedy *greedy, Register reg, Register hint) {
    Function *function = greedy->function;
    if (find_holders(&greedy->allocation->interference, &interval_of(function, reg)->main, hint,
                     MOST_VICTIMS, &greedy->conflicts) != HELD)
        return false;
    // Weight does not matter here, since no victim will be worse off.
    vector_each (Conflict, conflict, &greedy->conflicts) {
        Standing standing = *standing_of(greedy, conflict->holder);
        if (standing.in_hint || standing.cascade >= cascade_of(greedy, reg) ||
            !has_other_free_register(greedy, conflict->holder, hint))
            return false;
    }
    Register partner = greedy->hints.items[0].partner;
    const char *names = evict(greedy, reg, hint);
    explain(
        function, STEP_EVICT, "hint",
        "Assign {r} to its hint {r}, which saves a copy with {r}, by evicting {}: another register "
        "is free for each of those.",
        reg, hint, partner, names);
    return true;
}

bool evict_cheapest(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    const Numbers *order = register_order(greedy->allocation, reg);
    Register best = 0;
    Cost least = {0}, cost;
    vector_each (uint32_t, physical, order) {
        if (!can_clear(greedy, reg, *physical, &cost))
            continue;
        bool hinted = greedy->hints.count && greedy->hints.items[0].physical == *physical;
        cost.broken_hints += !hinted;
        if (!best || is_cheaper(cost, least)) {
            best = *physical;
            least = cost;
        }
    }
    if (!best)
        return false;
    const char *names = evict(greedy, reg, best);
    if (least.recolourings)
        explain(
            function, STEP_EVICT, "recolour",
            "Assign {r} to {r} by moving {}: none of them can be spilled, so they must find other "
            "registers.",
            reg, best, names);
    else if (isinf(weight_of(function, reg)))
        explain(
            function, STEP_EVICT, "unspillable",
            "Assign {r} to {r} by evicting {}: it cannot be spilled, and these are the cheapest to "
            "move.",
            reg, best, names);
    else
        explain(
            function, STEP_EVICT, "heavier",
            "Assign {r} to {r} by evicting {}: its weight {} is higher, and these are the cheapest "
            "to move.",
            reg, best, names, weight_of(function, reg));
    return true;
}
