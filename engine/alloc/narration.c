// The sentences, tables and questions of the choices in choice.c.
#include "engine/alloc/choice.h"

#include "engine/ir/question.h"

#include <math.h>

static void explain_state(Allocation *allocation, Register reg) {
    if (allocation->explain_state)
        allocation->explain_state(allocation->state, reg);
}

static const char *name_holders(const Allocation *allocation) {
    WordList names = {.most = MOST_VICTIMS_NAMED};
    vector_each (const Conflict, conflict, &allocation->holders)
        list_add(allocation->function, &names, "{r}", conflict->holder);
    return list_phrase(allocation->function, &names);
}

void explain_none_free(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    if (!explaining(function))
        return;
    Weight weight = weigh_register(allocation, reg);
    explain_blockers(allocation, reg);
    explain_weight(function, &weight);
    explain_state(allocation, reg);
    explain(function, STEP_NONE_FREE, "all-taken",
            "No register is free for the whole interval of {r}, so it or another must give way.",
            reg);
    explain_about_register(function, reg);
}

static float total_weight(Price price) {
    return price.recolourings ? INFINITY : price.weight;
}

static void ask_who_is_spilled(Allocation *allocation, const Choice *choice, const char *rivals) {
    Function *function = allocation->function;
    Register reg = choice->reg;
    float own = weight_of(function, reg), least = MINIMUM(own, choice->price.weight);
    ask(function, "Going by weight, which of these is spilled? {r} ({}){}.", reg, own, rivals);
    if (choice->evicts)
        answer_wrong(function, "{r}\tthe holders of {r} weigh only {}", reg, choice->cheapest,
                     least);
    else
        answer_chosen(function, "{r}", reg);
    each_item (Register, physical, register_order(allocation, reg)) {
        Price price;
        if (!find_price(allocation, reg, physical, &price))
            continue;
        vector_each (Conflict, conflict, &allocation->holders) {
            if (physical == choice->physical && conflict == allocation->holders.items)
                answer_chosen(function, "{r}", conflict->holder);
            else if (total_weight(price) <= least)
                answer_right(function, "{r}", conflict->holder);
            else
                answer_wrong(function, "{r}\tclearing {r} costs {}, and the least is {}",
                             conflict->holder, physical, total_weight(price), least);
        }
    }
}

void explain_prices(Allocation *allocation, const Choice *choice) {
    Function *function = allocation->function;
    if (!explaining(function) || !choice->cheapest)
        return;
    const char *rivals = "";
    explain_heading(function, "register\theld by\tweight in all");
    each_item (Register, physical, register_order(allocation, choice->reg)) {
        Price price;
        if (!find_price(allocation, choice->reg, physical, &price))
            continue;
        const char *names = name_holders(allocation);
        explain_row(function, "{r}\t{}\t{}", physical, names, total_weight(price));
        if (asking(function))
            rivals = phrase(function, "{}; {} ({})", rivals, names, total_weight(price));
    }
    explain_compared(function, weight_of(function, choice->reg), total_weight(choice->price));
    if (asking(function) && !choice->price.recolourings)
        ask_who_is_spilled(allocation, choice, rivals);
}

static void explain_eviction(Allocation *allocation, const Choice *choice) {
    Function *function = allocation->function;
    Register reg = choice->reg;
    const char *names = name_holders(allocation);
    if (choice->price.recolourings)
        explain(function, STEP_EVICT, "recolour",
                "Give {r} {r} by evicting {}: what cannot be spilled must find another register.",
                reg, choice->physical, names);
    else if (isinf(weight_of(function, reg)))
        explain(function, STEP_EVICT, "unspillable",
                "Give {r} {r} and spill {}: {r} cannot be spilled, and no other register's holders "
                "weigh less than {}.",
                reg, choice->physical, names, reg, choice->price.weight);
    else
        explain(function, STEP_EVICT, "heavier",
                "Give {r} {r} and spill {}: its weight {} is above {}, the least that any "
                "register's holders weigh.",
                reg, choice->physical, names, weight_of(function, reg), choice->price.weight);
}

static void explain_spill(Allocation *allocation, const Choice *choice) {
    Function *function = allocation->function;
    Price price;
    if (!choice->cheapest || !find_price(allocation, choice->reg, choice->cheapest, &price)) {
        explain(function, STEP_SPILL, "blocked",
                "Spill {r}: every register is blocked by a call, by the code's own use of it or by "
                "a holder that cannot be spilled.",
                choice->reg);
        return;
    }
    vector_each (Conflict, conflict, &allocation->holders)
        explain_about_register(function, conflict->holder);
    explain(function, STEP_SPILL, "lighter",
            "Spill {r}: its weight {} is not above {}, that of {} in {r}, the cheapest register to "
            "clear.",
            choice->reg, weight_of(function, choice->reg), price.weight, name_holders(allocation),
            choice->cheapest);
}

static void explain_override(Allocation *allocation, const Choice *choice) {
    Function *function = allocation->function;
    Register reg = choice->reg;
    bool evicts = allocation->holders.count;
    explain_fresh_start(function, reg);
    if (choice->override->named[0] != reg)
        explain_note(function, "The override names {r}, which has been joined into {r}.",
                     choice->override->named[0], reg);
    const char *evicted =
        evicts ? phrase(function, " That evicts {}.", name_holders(allocation)) : "";
    if (choice->override->given)
        explain(function, evicts ? STEP_EVICT : STEP_ASSIGN, "precoloured",
                "{r} is precoloured: the problem gives it {r}.{}", reg, choice->physical, evicted);
    else if (choice->physical)
        explain(function, evicts ? STEP_EVICT : STEP_ASSIGN, "override",
                "Override: assign {r} to {r}, as you asked, and let nothing move it.{}", reg,
                choice->physical, evicted);
    else
        explain(function, STEP_SPILL, "override",
                "Override: spill {r}, as you asked, whether or not a register is free.", reg);
}

void explain_choice(Allocation *allocation, const Choice *choice) {
    Function *function = allocation->function;
    if (!explaining(function))
        return;
    explain_state(allocation, choice->reg);
    if (choice->override)
        explain_override(allocation, choice);
    else if (!choice->physical)
        explain_spill(allocation, choice);
    else if (choice->evicts)
        explain_eviction(allocation, choice);
    else if (choice->picked)
        explain(function, STEP_ASSIGN, "override",
                "Override: assign {r} to {r}, which is free, as you asked.", choice->reg,
                choice->physical);
    else if (choice->partner)
        explain(function, STEP_ASSIGN, "hint",
                "Assign {r} to {r}: it is free, and a copy with {r} can then go.", choice->reg,
                choice->physical, choice->partner);
    else
        explain(function, STEP_ASSIGN, "first-free",
                "Assign {r} to {r}, the first register that is free for its whole interval.",
                choice->reg, choice->physical);
}
