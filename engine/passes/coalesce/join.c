#include "engine/passes/coalesce/join.h"

#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"

// Below this many operands, it matters more to keep the input's name than to rename few.
enum { FEW_OPERANDS = 48 };

static bool has_usable_register(const Function *function, uint32_t register_class) {
    each_item (uint32_t, physical, &function->variant->classes.items[register_class].order)
        if (!is_reserved(function, physical))
            return true;
    return false;
}

// Tries to lay `narrow` in some part of `wide` so that the copy's two operands coincide.
static bool align_inside(Join *join, Operand wide, Operand narrow) {
    const Function *function = join->function;
    const Target *target = function->target;
    uint32_t wide_class = class_number_of(function, wide.reg);
    uint32_t narrow_class = class_number_of(function, narrow.reg);
    uint32_t end = narrow.subregister ? target->subregisters.count : wide.subregister + 1U;
    for (uint32_t subregister = narrow.subregister ? 0 : wide.subregister; subregister < end;
         subregister++) {
        if (target_compose(target, subregister, narrow.subregister) != wide.subregister ||
            (narrow.subregister && !wide.subregister))
            continue;
        uint32_t joined =
            target_class_with_subregister(target, wide_class, subregister, narrow_class);
        if (!joined || !target->classes.items[joined].allocatable ||
            !has_usable_register(function, joined))
            continue;
        join->register_class = joined;
        join->sides[0].reg = wide.reg;
        join->sides[1].reg = narrow.reg;
        join->sides[1].subregister = subregister;
        return true;
    }
    return false;
}

static bool source_survives(Function *function, Register destination, Register source) {
    bool made_destination = virtual_of(function, destination)->parent;
    bool made_source = virtual_of(function, source)->parent;
    uint32_t of_destination = register_operand_count(function, destination);
    uint32_t of_source = register_operand_count(function, source);
    if (MAXIMUM(of_destination, of_source) > FEW_OPERANDS)
        return of_source > of_destination;
    if (made_destination != made_source)
        return made_destination;
    return interval_of(function, source)->main.segments.count >
           interval_of(function, destination)->main.segments.count;
}

bool join_align(Join *join, Operand destination, Operand source) {
    if (destination.subregister == source.subregister &&
        source_survives(join->function, destination.reg, source.reg))
        return align_inside(join, source, destination) || align_inside(join, destination, source);
    return align_inside(join, destination, source) || align_inside(join, source, destination);
}

// A def that now writes only a part must keep the other lanes if the other register's value is
// in them, and must not read them if nothing is.
static void mend_undef_flags(const Join *join, const JoinSide *side, uint32_t value) {
    Function *function = join->function;
    Instruction *instruction = slot_entry(function, side->interval->main.values.items[value]);
    const ValueAnalysis *verdict = &side->verdicts.items[value];
    Resolution resolution = verdict_resolution(verdict);
    bool keeps_lanes = resolution == RESOLVE_REPLACE ||
                       (resolution == RESOLVE_MERGE &&
                        range_value_at(function, &other_side(join, side)->interval->main,
                                       slot_at(instruction, SLOT_BLOCK)) != NO_VALUE);
    bool reads = instruction_reads(instruction, side->reg);
    each_use (def, instruction, side->reg) {
        unsigned flags = def->flags & ~IS_DEAD;
        if (keeps_lanes)
            flags &= ~(unsigned)IS_UNDEF;
        else if (side->subregister && !def->subregister && !reads)
            flags |= IS_UNDEF;
        if (operand_writes(def))
            edit_flags(function, instruction, def, flags);
    }
}

// Lists the values that become the other register's. False if liveness does more than add up.
static bool list_folds(Join *join) {
    const Function *function = join->function;
    join->merger.folds.count = 0;
    each_item (uint64_t, key, &join->order) {
        const ValueAnalysis *verdict = join->sequence.items[(uint32_t)key];
        const JoinSide *side = verdict->side;
        bool merged = side != join->sides;
        Resolution resolution = verdict_resolution(verdict);
        if (resolution == RESOLVE_KEEP || (verdict->rule == RULE_BOTH_PHIS && !merged))
            continue;
        Slot dead = slot_with_kind(verdict->def, SLOT_DEAD);
        if (range_value_at(function, &side->interval->main, dead) == NO_VALUE ||
            (resolution != RESOLVE_ERASE && verdict->rule != RULE_BOTH_PHIS))
            return false;
        vector_push(&join->merger.folds,
                    (Fold){verdict->value << 1 | merged, verdict->other << 1 | !merged});
    }
    const Flow *flow = flow_of(join->function);
    return flow->order.count == flow->layout.count;
}

static void mend_defs(const Join *join) {
    const JoinSide *merged = &join->sides[1];
    for (uint32_t value = 0; merged->subregister && value < merged->interval->main.values.count;
         value++)
        if (merged->verdicts.items[value].rule == RULE_UNSEEN)
            mend_undef_flags(join, merged, value);
    each_item (ValueAnalysis *, verdict, &join->sequence)
        if (verdict_resolution(verdict) != RESOLVE_ERASE &&
            (verdict->side->subregister || verdict->rule != RULE_NO_OVERLAP))
            mend_undef_flags(join, verdict->side, verdict->value);
}

// The values that a replacing def cuts short need no pruning by hand: then the joined interval is
// computed from the joined code.
uint32_t join_apply(Join *join) {
    Function *function = join->function;
    Register survivor = join->sides[0].reg, merged = join->sides[1].reg;
    bool adds_up = list_folds(join);
    mend_defs(join);
    uint32_t erased = 0;
    each_item (ValueAnalysis *, verdict, &join->sequence) {
        if (verdict_resolution(verdict) != RESOLVE_ERASE)
            continue;
        edit_remove(function, slot_entry(function, verdict->def));
        erased++;
    }
    edit_merge_register(function, merged, survivor, join->sides[1].subregister);
    edit_set_class(function, survivor, join->register_class);
    if (adds_up)
        interval_join(function, survivor, merged, &join->merger);
    return erased;
}

void join_free(Join *join) {
    vector_free(&join->sides[0].verdicts, &join->sides[1].verdicts, &join->sequence, &join->order,
                &join->clashes);
    RangeMerger *merger = &join->merger;
    vector_free(&merger->folds, &merger->renumbered[0], &merger->renumbered[1]);
}
