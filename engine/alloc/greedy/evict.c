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
    uint32_t most = isinf(weight_of(greedy->function, reg)) ? UINT32_MAX : MOST_VICTIMS;
    *cost = (Cost){0};
    if (find_holders(greedy->interference, reg, physical, most, &greedy->conflicts) != HELD)
        return false;
    vector_each (Conflict, conflict, &greedy->conflicts)
        if (!may_evict(greedy, reg, conflict->holder, cost))
            return false;
    return true;
}

static bool has_other_free_register(Greedy *greedy, Register reg, Register taken) {
    each_item (uint32_t, physical, register_order(greedy->allocation, reg))
        if (!target_overlap(greedy->function->target, physical, taken) &&
            is_free_for(greedy->interference, reg, physical))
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
    Register reg = choice->reg, hint = best_hint(greedy);
    if (!hint || hint == choice->physical ||
        find_holders(greedy->interference, reg, hint, MOST_VICTIMS, &greedy->conflicts) != HELD)
        return false;
    // Weight does not matter here, since no victim will be worse off.
    vector_each (Conflict, conflict, &greedy->conflicts) {
        RangeInfo info = *info_of(greedy, conflict->holder);
        if (info.in_hint || info.cascade >= cascade_of(greedy, reg) ||
            !has_other_free_register(greedy, conflict->holder, hint))
            return false;
    }
    evict(greedy, reg, hint);
    explain_eviction(greedy, reg, greedy->allocation->hints.items[0].partner);
    return true;
}

bool evict_cheapest(Greedy *greedy, Register reg) {
    Register best = 0;
    Cost least = {0}, cost;
    each_item (uint32_t, physical, register_order(greedy->allocation, reg)) {
        if (!can_clear(greedy, reg, physical, &cost))
            continue;
        cost.broken_hints += physical != best_hint(greedy);
        if (!best || is_cheaper(cost, least)) {
            best = physical;
            least = cost;
        }
    }
    if (!best)
        return false;
    evict(greedy, reg, best);
    explain_eviction(greedy, reg, 0);
    return true;
}
