#include "engine/alloc/overridden.h"

#include "engine/alloc/spiller.h"
#include "engine/ir/explain.h"

static bool refuse(Allocation *allocation, const Override *override, Register reg, Text *reason) {
    if (override->named[0] != reg)
        describe(reason, allocation->function, " ({r} has been joined into {r})",
                 override->named[0], reg);
    override_refuse(override, reason->bytes, allocation->error);
    return false;
}

Register register_like(Allocation *allocation, Register reg, Register asked) {
    const Numbers *order = register_order(allocation, reg);
    if (numbers_contain(order, asked))
        return asked;
    Register found = 0;
    uint32_t count = 0;
    each_item (uint32_t, physical, order) {
        if (target_overlap(allocation->function->target, physical, asked)) {
            found = physical;
            count++;
        }
    }
    return count == 1 ? found : 0;
}

Override *wanted_register(Allocation *allocation, Register reg, Register *physical) {
    Override *latest = override_for_step(allocation->overrides, allocation->function);
    if (latest && is_physical(latest->named[0]) &&
        (*physical = register_like(allocation, reg, latest->named[0])))
        return latest;
    latest = NULL;
    vector_each (Override, choice, overrides_choices(allocation->overrides, allocation->function))
        if (choice->kind == OVERRIDE_SELECT && choice->named[0] == reg)
            latest = choice;
    *physical = latest && is_physical(latest->named[1])
                    ? register_like(allocation, reg, latest->named[1])
                    : 0;
    return *physical ? latest : NULL;
}

static bool class_overlaps(const Function *function, Register reg, Register physical) {
    bits_each (member, &class_of(function, reg)->members)
        if (target_overlap(function->target, member, physical))
            return true;
    return false;
}

static void describe_misfit(Text *text, Allocation *allocation, const Override *override,
                            Register reg) {
    Function *function = allocation->function;
    Register asked = override->named[1];
    if (!is_physical(asked))
        describe(text, function, "there is no physical register {}", override->names[1]);
    else if (is_reserved(function, asked))
        describe(text, function, "{r} is reserved", asked);
    else if (!class_overlaps(function, reg, asked))
        describe(text, function, "{r} is not in {c}, the class of {r}", asked,
                 class_number_of(function, reg), reg);
    else
        describe(text, function, "{r} is not allocated from in this run", asked);
    describe(text, function, "; {r} can have", reg);
    each_item (uint32_t, physical, register_order(allocation, reg))
        describe(text, function, " {r}", physical);
}

// The first slot at which both are live.
static Slot first_meeting(Function *function, Register reg, Register other) {
    const Range *range = range_of(function, reg);
    const Range *others = range_of(function, other);
    vector_each (const Segment, segment, &range->segments) {
        const Segment *met = range_find(function, others, segment->start);
        if (met && slot_before(function, met->start, segment->end))
            return slot_before(function, met->start, segment->start) ? segment->start : met->start;
    }
    return block_start(function->first->block);
}

bool refuse_for_rival(Allocation *allocation, const Override *override, Register reg,
                      Register rival) {
    Function *function = allocation->function;
    OWNED Text reason = {0};
    describe(&reason, function,
             "two overrides would give {r} to both {r} and {r}, which are live at {s}",
             assigned_to(function, rival), rival, reg, first_meeting(function, reg, rival));
    return refuse(allocation, override, reg, &reason);
}

Register overridden_register(Allocation *allocation, const Override *override, Register reg) {
    Function *function = allocation->function;
    Conflicts *holders = &allocation->holders;
    Register asked = override->named[1];
    Register physical = is_physical(asked) ? register_like(allocation, reg, asked) : 0;
    OWNED Text reason = {0};
    if (!physical) {
        describe_misfit(&reason, allocation, override, reg);
        return refuse(allocation, override, reg, &reason);
    }
    if (find_holders(&allocation->interference, reg, physical, UINT32_MAX, holders) != BLOCKED)
        return physical;
    const Conflict *cause = &vector_last(holders);
    if (is_virtual(cause->holder))
        return refuse_for_rival(allocation, override, reg, cause->holder);
    if (cause->holder)
        describe(&reason, function, "the code itself uses {r} from {s} to {s}, where {r} is live",
                 cause->holder, cause->start, cause->end, reg);
    else
        describe(&reason, function, "{r} is live across the call at {i}, which destroys {r}", reg,
                 slot_entry(function, cause->start), physical);
    return refuse(allocation, override, reg, &reason);
}

bool overridden_spill_is_legal(Allocation *allocation, const Override *override, Register reg) {
    const char *obstacle = spill_obstacle(allocation, reg);
    if (!obstacle)
        return true;
    OWNED Text reason = {0};
    text_add(&reason, obstacle);
    return refuse(allocation, override, reg, &reason);
}
