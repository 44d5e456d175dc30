// Eviction: taking a physical register from lighter holders, which go back in the queue.
//
// Cascade numbers keep it from going round for ever. A register draws one at its first eviction,
// its victims inherit it, and nobody may evict a register whose number is as high as their own.
#include "engine/alloc/greedy/greedy.h"

#include <math.h>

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
    uint32_t cascade = info_of(greedy, reg)->cascade;
    return cascade ? cascade : greedy->next_cascade;
}

static bool may_evict(Greedy *greedy, Register reg, Register victim, Cost *cost) {
    float weight = weight_of(greedy->function, reg), other = weight_of(greedy->function, victim);
    RangeInfo info = *info_of(greedy, victim);
    uint32_t moved = piece_of(greedy->allocation, victim)->recolourings;
    cost->broken_hints += info.in_hint;
    cost->heaviest = MAXIMUM(cost->heaviest, other);
    if (isinf(other)) {
        cost->recolourings += moved + 1U;
        return isinf(weight) && moved < MOST_RECOLOURINGS;
    }
    return isinf(weight) || (other < weight && info.cascade < cascade_of(greedy, reg));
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

static void evict(Greedy *greedy, Register reg, Register physical) {
    place(greedy, &(Choice){.reg = reg, .physical = physical, .evicts = true});
    explain_turn(greedy, reg);
    uint32_t cascade = info_of(greedy, reg)->cascade = cascade_of(greedy, reg);
    greedy->next_cascade += cascade == greedy->next_cascade;
    vector_each (Conflict, conflict, &greedy->allocation->holders) {
        RangeInfo *info = info_of(greedy, conflict->holder);
        info->cascade = MAXIMUM(info->cascade, cascade);
        enqueue(greedy, conflict->holder, info->stage);
    }
}

bool evict_for_hint(Greedy *greedy, const Choice *choice) {
    Function *function = greedy->function;
    const Hints *hints = &greedy->allocation->hints;
    if (!hints->count || hints->items[0].physical == choice->physical)
        return false;
    Register reg = choice->reg, hint = hints->items[0].physical;
    if (find_holders(&greedy->allocation->interference, &interval_of(function, reg)->main, hint,
                     MOST_VICTIMS, &greedy->conflicts) != HELD)
        return false;
    // Weight does not matter here, since no victim will be worse off.
    vector_each (Conflict, conflict, &greedy->conflicts) {
        RangeInfo info = *info_of(greedy, conflict->holder);
        if (info.in_hint || info.cascade >= cascade_of(greedy, reg) ||
            !has_other_free_register(greedy, conflict->holder, hint))
            return false;
    }
    evict(greedy, reg, hint);
    explain_eviction(greedy, reg, hints->items[0].partner);
    return true;
}

bool evict_cheapest(Greedy *greedy, Register reg) {
    const Hints *hints = &greedy->allocation->hints;
    const Numbers *order = register_order(greedy->allocation, reg);
    Register best = 0;
    Cost least = {0}, cost;
    vector_each (uint32_t, physical, order) {
        if (!can_clear(greedy, reg, *physical, &cost))
            continue;
        bool hinted = hints->count && hints->items[0].physical == *physical;
        cost.broken_hints += !hinted;
        if (!best || is_cheaper(cost, least)) {
            best = *physical;
            least = cost;
        }
    }
    if (!best)
        return false;
    evict(greedy, reg, best);
    explain_eviction(greedy, reg, 0);
    return true;
}
