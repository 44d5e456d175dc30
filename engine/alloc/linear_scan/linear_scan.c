// Linear scan. Intervals take their turns in the order they start. One that has a register is
// active while it is live, and inactive while the scan is in one of its holes, where an interval
// that fits may use the same register. Each takes, whole:
//
//  1. a free register that would make one of its copies needless;
//  2. else the first free register;
//  3. else the register whose holders weigh least in all, if it outweighs them: they are spilled;
//  4. else the stack.
//
// Spill code goes in when the scan is over. It brings tiny registers that cannot be spilled, and
// another scan places those among the winners of the first, until a scan spills nothing.
#include "engine/alloc/allocators.h"
#include "engine/alloc/linear_scan/sweep.h"
#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"

#include <math.h>

// How often a register that cannot be spilled may be moved for another such.
enum { MOST_MOVES = 12 };

typedef struct Scan {
    Allocation *allocation;
    Function *function;
    uint32_t number; // of this scan, from 1
    Sweep sweep;
    Keys unhandled; // the last comes next
    Numbers spilled;
    Numbers moves; // by virtual index
    Hints hints;   // of the register in hand
    Conflicts holders;
} Scan;

// What it takes to clear one physical register. Moves count first.
typedef struct Price {
    uint32_t moves; // of holders that cannot be spilled, more for those that have moved before
    float weight;   // of the others
} Price;

static const Range *range_of(const Scan *scan, Register reg) {
    return &interval_of(scan->function, reg)->main;
}

// A register that is only ever read as undef has no segments.
static Slot start_of(const Scan *scan, Register reg) {
    const Range *range = range_of(scan, reg);
    return range->segments.count ? range->segments.items[0].start
                                 : block_start(scan->function->first->block);
}

static bool is_free(const Scan *scan, Register reg, Register physical) {
    return is_free_for(&scan->allocation->interference, range_of(scan, reg), physical);
}

static void place(Scan *scan, Register reg, Register physical) {
    assign_register(&scan->allocation->interference, reg, physical);
    edit_placement(scan->function, reg)->worklist = NULL;
    sweep_add(&scan->sweep, reg);
}

static void mark_spilled(Scan *scan, Register reg) {
    vector_push(&scan->spilled, reg);
    Placement *placement = edit_placement(scan->function, reg);
    placement->worklist = "spill list";
    placement->priority = 0;
}

static bool assign_free(Scan *scan, Register reg) {
    Function *function = scan->function;
    const Numbers *order = register_order(scan->allocation, reg);
    const Hint *hint = NULL;
    vector_each (Hint, offered, &scan->hints)
        if (!hint && is_free(scan, reg, offered->physical))
            hint = offered;
    Register physical = hint ? hint->physical : 0;
    for (uint32_t index = 0; !physical && index < order->count; index++)
        physical = is_free(scan, reg, order->items[index]) ? order->items[index] : 0;
    ask_for_free_register(scan->allocation, reg);
    answer_chosen(function, physical ? "{r}" : "none", physical);
    explain_blockers(scan->allocation, reg);
    if (!physical)
        return false;

    Register lender = !explaining(function) ? 0 : inactive_holder(&scan->sweep, physical);
    place(scan, reg, physical);
    explain_sets(&scan->sweep);
    if (hint)
        explain(function, STEP_ASSIGN, "hint",
                "Assign {r} to {r}: it is free, and sharing it with {r} saves a copy.", reg,
                physical, hint->partner);
    else if (lender)
        explain(function, STEP_ASSIGN, "in-hole",
                "Assign {r} to {r}: {r} has that too, but is inactive, and {r} fits in its hole.",
                reg, physical, lender, reg);
    else
        explain(function, STEP_ASSIGN, "first-free",
                "Assign {r} to {r}, the first register that is free for its whole interval.", reg,
                physical);
    return true;
}

// False if it cannot be cleared at any price. Leaves the holders in scan->holders.
static bool price_of(Scan *scan, Register reg, Register physical, Price *price) {
    *price = (Price){0};
    if (find_holders(&scan->allocation->interference, range_of(scan, reg), physical, UINT32_MAX,
                     &scan->holders) != HELD)
        return false;
    vector_each (Conflict, conflict, &scan->holders) {
        float weight = weight_of(scan->function, conflict->holder);
        uint32_t moves = scan->moves.items[virtual_index(conflict->holder)];
        if (isinf(weight) && (moves == MOST_MOVES || !isinf(weight_of(scan->function, reg))))
            return false;
        price->moves += isinf(weight) ? moves + 1 : 0;
        price->weight += isinf(weight) ? 0 : weight;
    }
    return true;
}

// The register that is cheapest to clear, or 0. Ties go another way each time that `reg` has been
// moved, so that two which cannot be spilled do not just swap for ever.
static Register cheapest(Scan *scan, Register reg, Price *least) {
    const Numbers *order = register_order(scan->allocation, reg);
    Register best = 0;
    for (uint32_t index = 0; index < order->count; index++) {
        Register physical =
            order->items[(index + scan->moves.items[virtual_index(reg)]) % order->count];
        Price price;
        if (price_of(scan, reg, physical, &price) &&
            (!best || price.moves < least->moves ||
             (price.moves == least->moves && price.weight < least->weight))) {
            best = physical;
            *least = price;
        }
    }
    return best;
}

static const char *name_holders(const Scan *scan) {
    enum { MOST_NAMED = 6 };
    const char *names = "";
    for (uint32_t index = 0; index < MINIMUM(scan->holders.count, MOST_NAMED); index++)
        names = phrase(scan->function, "{}{}{r}", names, index ? ", " : "",
                       scan->holders.items[index].holder);
    return scan->holders.count > MOST_NAMED
               ? phrase(scan->function, "{} and {} more", names, scan->holders.count - MOST_NAMED)
               : names;
}

static void explain_prices(Scan *scan, Register reg, Register best, Price least) {
    Function *function = scan->function;
    const Numbers *order = register_order(scan->allocation, reg);
    float own = weight_of(function, reg);
    if (!explaining(function) || !best)
        return;
    const char *rivals = "";
    explain_heading(function, "register\theld by\tweight in all");
    vector_each (uint32_t, physical, order) {
        Price price;
        if (!price_of(scan, reg, *physical, &price))
            continue;
        float weight = price.moves ? INFINITY : price.weight;
        explain_row(function, "{r}\t{}\t{}", *physical, name_holders(scan), weight);
        if (asking(function))
            rivals = phrase(function, "{}; {} ({})", rivals, name_holders(scan), weight);
    }
    if (!asking(function) || least.moves)
        return;
    ask(function, "Going by weight, which of these is spilled? {r} ({}){}.", reg, own, rivals);
    if (own <= least.weight)
        answer_chosen(function, "{r}", reg);
    else
        answer_wrong(function, "{r}\tthe holders of {r} weigh only {}", reg, best, least.weight);
    vector_each (uint32_t, physical, order) {
        Price price;
        if (!price_of(scan, reg, *physical, &price))
            continue;
        vector_each (Conflict, conflict, &scan->holders) {
            if (own > least.weight && *physical == best && conflict == scan->holders.items)
                answer_chosen(function, "{r}", conflict->holder);
            else if (!price.moves && price.weight <= MINIMUM(own, least.weight))
                answer_right(function, "{r}", conflict->holder);
            else
                answer_wrong(function, "{r}\tclearing {r} costs {}, and the least is {}",
                             conflict->holder, *physical, price.moves ? INFINITY : price.weight,
                             MINIMUM(own, least.weight));
        }
    }
}

// Leaves them in scan->holders, and makes the step about them.
static const char *take_holders(Scan *scan, Register reg, Register physical) {
    find_holders(&scan->allocation->interference, range_of(scan, reg), physical, UINT32_MAX,
                 &scan->holders);
    vector_each (Conflict, conflict, &scan->holders)
        explain_about_register(scan->function, conflict->holder);
    return name_holders(scan);
}

static void evict(Scan *scan, Register reg, Register physical, Price price) {
    Function *function = scan->function;
    const char *names = take_holders(scan, reg, physical);
    vector_each (Conflict, conflict, &scan->holders) {
        unassign_register(&scan->allocation->interference, conflict->holder);
        sweep_remove(&scan->sweep, conflict->holder);
        if (isinf(weight_of(function, conflict->holder)))
            scan->moves.items[virtual_index(conflict->holder)]++;
        else
            mark_spilled(scan, conflict->holder);
    }
    place(scan, reg, physical);
    explain_sets(&scan->sweep);
    if (price.moves)
        explain(function, STEP_EVICT, "recolour",
                "Give {r} {r} by evicting {}: what cannot be spilled must find another register in "
                "the next scan.",
                reg, physical, names);
    else if (isinf(weight_of(function, reg)))
        explain(function, STEP_EVICT, "unspillable",
                "Give {r} {r} and spill {}: {r} cannot be spilled, and no other register's holders "
                "weigh less than {}.",
                reg, physical, names, reg, price.weight);
    else
        explain(
            function, STEP_EVICT, "heavier",
            "Give {r} {r} and spill {}: its weight {} is above {}, the least that any register's "
            "holders weigh.",
            reg, physical, names, weight_of(function, reg), price.weight);
}

static void spill(Scan *scan, Register reg, Register best, Price price) {
    Function *function = scan->function;
    mark_spilled(scan, reg);
    explain_sets(&scan->sweep);
    if (best)
        explain(function, STEP_SPILL, "lighter",
                "Spill {r}: its weight {} is not above {}, that of {} in {r}, the "
                "cheapest register to clear.",
                reg, weight_of(function, reg), price.weight, take_holders(scan, reg, best), best);
    else
        explain(function, STEP_SPILL, "blocked",
                "Spill {r}: every register is blocked by a call, by the code's own use of it or by "
                "a holder that cannot be spilled.",
                reg);
}

// Those that an assignment evicts are not spilled, but wait for the next scan.
static bool obey(Scan *scan, Register reg, const Override *override) {
    Allocation *allocation = scan->allocation;
    if (override->kind == OVERRIDE_SPILL) {
        if (!overridden_spill_is_legal(allocation, override, reg))
            return false;
        mark_spilled(scan, reg);
        explain_override(allocation, override, reg, 0, NULL);
        return true;
    }
    Register physical = overridden_register(allocation, override, reg, &scan->holders);
    if (!physical)
        return false;
    explain_blockers(allocation, reg);
    vector_each (Conflict, conflict, &scan->holders) {
        unassign_register(&allocation->interference, conflict->holder);
        sweep_remove(&scan->sweep, conflict->holder);
    }
    place(scan, reg, physical);
    bits_add(&allocation->interference.pinned, virtual_index(reg));
    explain_sets(&scan->sweep);
    explain_override(allocation, override, reg, physical, &scan->holders);
    return true;
}

static bool take_turn(Scan *scan, Register reg) {
    Function *function = scan->function;
    // Later scans pass the same ends and holes again, which is not worth a step.
    Slot start = start_of(scan, reg);
    if (sweep_advance(&scan->sweep, start, scan->number == 1) && scan->number == 1) {
        explain_about(function, slot_entry(function, start));
        explain_sets(&scan->sweep);
        explain(function, STEP_ADVANCE, "next-start",
                "Move on to {s}, where {r} starts. An interval that has ended, or is in a hole, "
                "does not need its register here.",
                start, reg);
    }
    explain_about_register(function, reg);
    const Override *override = override_for_register(scan->allocation->overrides, function, reg);
    if (override)
        return obey(scan, reg, override);
    find_hints(scan->allocation, reg, &scan->hints);
    if (assign_free(scan, reg))
        return true;

    if (explaining(function)) {
        Weight weight = weigh_register(scan->allocation, reg);
        explain_weight(function, &weight);
        explain_sets(&scan->sweep);
        explain(
            function, STEP_NONE_FREE, "all-taken",
            "No register is free for the whole interval of {r}, so it or another must give way.",
            reg);
    }

    Price price = {0};
    Register best = cheapest(scan, reg, &price);
    bool evicts = best && price.weight < weight_of(function, reg);
    if (!evicts && spill_obstacle(scan->allocation, reg))
        return no_allocation(scan->allocation, reg);
    explain_about_register(function, reg);
    explain_prices(scan, reg, best, price);
    if (evicts)
        evict(scan, reg, best, price);
    else
        spill(scan, reg, best, price);
    return true;
}

static void explain_order(const Scan *scan) {
    Function *function = scan->function;
    explain_heading(function, "interval\tfrom\tto\tweight");
    for (uint32_t left = scan->unhandled.count; left && explaining(function); left--) {
        Register reg = register_of_key(scan->unhandled.items[left - 1]);
        const Range *range = range_of(scan, reg);
        if (range->segments.count)
            explain_row(function, "{r}\t{s}\t{s}\t{}", reg, start_of(scan, reg),
                        vector_last(&range->segments).end, weight_of(function, reg));
    }
    if (scan->number == 1)
        explain(function, STEP_SCAN, "by-start",
                "Sort {n interval} by where each starts. The scan takes them in that order.",
                scan->unhandled.count);
    else
        explain(function, STEP_SCAN, "again",
                "Scan {}: place the {n interval} still without a register. The others keep theirs "
                "unless they are evicted.",
                scan->number, scan->unhandled.count);
}

// False if every register is placed already.
static bool begin_scan(Scan *scan) {
    Function *function = scan->function;
    scan->number++;
    vector_extend(&scan->moves, function->virtuals.count);
    each_virtual (reg, function) {
        if (virtual_of(function, reg)->placement.assigned || !register_use_count(function, reg))
            continue;
        uint64_t key = earliest_first(slot_key(function, start_of(scan, reg)), reg);
        weigh_register(scan->allocation, reg);
        edit_placement(function, reg)->worklist = "unhandled list";
        edit_placement(function, reg)->priority = key;
        vector_push(&scan->unhandled, key);
    }
    if (!scan->unhandled.count)
        return false;
    keys_sort(&scan->unhandled);
    each_virtual (reg, function)
        if (virtual_of(function, reg)->placement.assigned)
            sweep_add(&scan->sweep, reg);
    explain_order(scan);
    return true;
}

static void end_scan(Scan *scan) {
    Function *function = scan->function;
    sweep_clear(&scan->sweep);
    explain(function, STEP_SCAN_END, scan->spilled.count ? "spills" : "no-spills",
            scan->spilled.count ? "The scan is over. Spill code must now go in for {n interval}."
                                : "This scan is over, and it had no need to spill.",
            scan->spilled.count);
    OWNED Numbers made = {0};
    vector_each (Register, reg, &scan->spilled) {
        if (!keep_going(function, "allocate", 0, scan->spilled.count))
            break;
        made.count = 0;
        edit_placement(function, *reg)->worklist = NULL;
        spill_register(scan->allocation, *reg, &made);
        end_spill_step(scan->allocation, *reg, made.count);
    }
    scan->spilled.count = 0;
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    Scan scan = {.allocation = allocation, .function = function, .sweep = {.function = function}};
    sweep_clear(&scan.sweep);
    bool good = true;
    while (good && !function->cancelled && begin_scan(&scan)) {
        uint32_t total = scan.unhandled.count;
        while (good && scan.unhandled.count &&
               keep_going(function, "allocate", total - scan.unhandled.count, total))
            good = take_turn(&scan, register_of_key(vector_pop(&scan.unhandled)));
        if (good && !function->cancelled)
            end_scan(&scan);
    }
    sweep_clear(&scan.sweep);
    vector_free(&scan.unhandled);
    vector_free(&scan.spilled);
    vector_free(&scan.moves);
    vector_free(&scan.hints);
    vector_free(&scan.holders);
    return good;
}

const Allocator linear_scan_allocator = {
    .name = "linear-scan",
    .summary = "Takes intervals in the order they start, and gives each a register or the stack.",
    .allocate = allocate,
};
