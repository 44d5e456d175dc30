#include "engine/alloc/choice.h"

#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/question.h"

#include <math.h>

static Hint find_free(Allocation *allocation, Register reg) {
    vector_each (Hint, hint, &allocation->hints)
        if (is_free_for(&allocation->interference, reg, hint->physical))
            return *hint;
    each_item (Register, physical, register_order(allocation, reg))
        if (is_free_for(&allocation->interference, reg, physical))
            return (Hint){.physical = physical};
    return (Hint){0};
}

bool choose_by_override(Allocation *allocation, Register reg, const Override *override,
                        Choice *choice) {
    *choice = (Choice){.reg = reg, .evicts = true, .override = override};
    explain_about_register(allocation->function, reg);
    if (override->kind == OVERRIDE_SPILL)
        return overridden_spill_is_legal(allocation, override, reg);
    choice->physical = overridden_register(allocation, override, reg);
    return choice->physical;
}

bool choose_register(Allocation *allocation, Register reg, Choice *choice) {
    Function *function = allocation->function;
    const Override *override = override_for_register(allocation->overrides, function, reg);
    if (override)
        return choose_by_override(allocation, reg, override, choice);
    explain_about_register(function, reg);
    ask_for_free_register(allocation, reg);
    find_hints(allocation, reg, &allocation->hints);
    Hint found = find_free(allocation, reg);
    *choice = (Choice){.reg = reg, .physical = found.physical, .partner = found.partner};
    Register wanted;
    Override *picked = wanted_register(allocation, reg, &wanted);
    if (picked && is_free_for(&allocation->interference, reg, wanted)) {
        *choice = (Choice){.reg = reg, .physical = wanted, .picked = true};
        picked->applied = true;
    }
    return true;
}

bool find_price(Allocation *allocation, Register reg, Register physical, Price *price) {
    *price = (Price){0};
    if (find_holders(&allocation->interference, reg, physical, UINT32_MAX, &allocation->holders) !=
        HELD)
        return false;
    vector_each (Conflict, conflict, &allocation->holders) {
        float weight = weight_of(allocation->function, conflict->holder);
        uint32_t moved = piece_of(allocation, conflict->holder)->recolourings;
        if (isinf(weight) &&
            (moved == MOST_RECOLOURINGS || !isinf(weight_of(allocation->function, reg))))
            return false;
        price->recolourings += isinf(weight) ? moved + 1 : 0;
        price->weight += isinf(weight) ? 0 : weight;
    }
    return true;
}

static bool costs_less(Price price, Price other) {
    return price.recolourings != other.recolourings ? price.recolourings < other.recolourings
                                                    : price.weight < other.weight;
}

// Ties go another way each time that the register has been moved, so that two which cannot be
// spilled do not just swap for ever.
static void find_cheapest(Allocation *allocation, Choice *choice) {
    const Numbers *order = register_order(allocation, choice->reg);
    uint32_t first = piece_of(allocation, choice->reg)->recolourings;
    for (uint32_t index = 0; index < order->count; index++) {
        Register physical = order->items[(first + index) % order->count];
        Price price;
        if (find_price(allocation, choice->reg, physical, &price) &&
            (!choice->cheapest || costs_less(price, choice->price))) {
            choice->cheapest = physical;
            choice->price = price;
        }
    }
}

bool choose_eviction(Allocation *allocation, Choice *choice) {
    if (choice->physical || choice->override)
        return true;
    explain_none_free(allocation, choice->reg);
    find_cheapest(allocation, choice);
    choice->priced = true;
    choice->evicts =
        choice->cheapest && choice->price.weight < weight_of(allocation->function, choice->reg);
    if (!choice->evicts && spill_obstacle(allocation, choice->reg))
        return no_allocation(allocation, choice->reg);
    choice->physical = choice->evicts ? choice->cheapest : 0;
    explain_prices(allocation, choice);
    return true;
}

static void evict_holders(Allocation *allocation, const Choice *choice) {
    Function *function = allocation->function;
    find_holders(&allocation->interference, choice->reg, choice->physical, UINT32_MAX,
                 &allocation->holders);
    vector_each (Conflict, conflict, &allocation->holders) {
        Register victim = conflict->holder;
        bool unspillable = isinf(weight_of(function, victim));
        unassign_register(&allocation->interference, victim);
        piece_of(allocation, victim)->recolourings += unspillable && !choice->override;
        vector_push(unspillable || choice->override ? &allocation->to_place : &allocation->to_spill,
                    victim);
        explain_about_register(function, victim);
        explain_decision(function, victim, DECISION_EVICTED, choice->reg);
    }
}

void take_register(Allocation *allocation, const Choice *choice) {
    allocation->holders.count = allocation->to_spill.count = allocation->to_place.count = 0;
    if (!choice->priced)
        explain_blockers(allocation, choice->reg);
    if (!choice->physical) {
        vector_push(&allocation->to_spill, choice->reg);
        return;
    }
    if (choice->evicts)
        evict_holders(allocation, choice);
    else
        answer_chosen(allocation->function, "{r}", choice->physical);
    assign_register(&allocation->interference, choice->reg, choice->physical);
    if (choice->override)
        bits_add(&allocation->interference.pinned, virtual_index(choice->reg));
}

bool obey_overrides(Allocation *allocation) {
    Function *function = allocation->function;
    OWNED Numbers made = {0};
    each_virtual (reg, function) {
        if (assigned_to(function, reg) || !needs_register(function, reg))
            continue;
        const Override *override = override_for_register(allocation->overrides, function, reg);
        Choice choice;
        if (!override)
            continue;
        if (!choose_by_override(allocation, reg, override, &choice))
            return false;
        take_register(allocation, &choice);
        explain_choice(allocation, &choice);
        if (!choice.physical)
            insert_spill_code(allocation, reg, &made);
    }
    return true;
}
