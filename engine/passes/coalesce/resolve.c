// Two registers that overlap can still be joined, if wherever both are live they hold the same
// value or use different lanes. It is enough to look at each def, and at the value that the other
// register has there: any clash begins at a def.
#include "engine/passes/coalesce/join.h"

#include "engine/alloc/code/components.h"
#include "engine/analysis/flow.h"
#include "engine/ir/explain.h"

enum { LONGEST_CHAIN = 16, MOST_SEGMENTS_SHOWN = 8 };

static const struct {
    const char *name;
    Resolution resolution;
    const char *reason;
} rules[] = {
    [RULE_UNSEEN] = {"unseen", RESOLVE_KEEP, "not examined"},
    [RULE_NO_OVERLAP] = {"no-overlap", RESOLVE_KEEP, "the other is not live here"},
    [RULE_BOTH_PHIS] = {"both-phis", RESOLVE_MERGE, "both are PHI-defs of one block"},
    [RULE_SAME_INSTRUCTION] = {"same-instruction", RESOLVE_MERGE,
                               "one instruction writes their different lanes"},
    [RULE_SAME_LANES] = {"same-lanes", RESOLVE_IMPOSSIBLE,
                         "one instruction writes both, in the same lanes"},
    [RULE_PHI_DEF] = {"phi-def", RESOLVE_REPLACE, "a PHI-def writes nothing itself"},
    [RULE_IMPLICIT_DEF] = {"implicit-def", RESOLVE_ERASE, "it is undefined, so the other will do"},
    [RULE_PAIR_COPY] = {"pair-copy", RESOLVE_ERASE, "it is a copy of the other"},
    [RULE_OTHER_ENDS] = {"other-ends", RESOLVE_KEEP, "the other ends here"},
    [RULE_SAME_VALUE] = {"same-value", RESOLVE_ERASE, "both are copies of one value"},
    [RULE_EARLY_CLOBBER] = {"early-clobber", RESOLVE_IMPOSSIBLE,
                            "it is written before the other is read"},
    [RULE_OTHER_LANES] = {"other-lanes", RESOLVE_REPLACE,
                          "it writes no lane that the other has defined"},
    [RULE_OVERWRITES] = {"overwrites", RESOLVE_IMPOSSIBLE,
                         "it would overwrite the other, which is still needed"},
    [RULE_DEAD_LANES] = {"dead-lanes", RESOLVE_REPLACE,
                         "the lanes that it writes are dead in the other"},
    [RULE_LIVE_LANES] = {"live-lanes", RESOLVE_IMPOSSIBLE,
                         "a lane that it writes is still live in the other"},
    [RULE_TAINT] = {"taint", RESOLVE_UNRESOLVED, "it spoils some lanes of the other"},
    [RULE_TAINT_UNREAD] = {"taint-unread", RESOLVE_REPLACE,
                           "unresolved at first; the lanes that it spoils are never read"},
    [RULE_TAINT_READ] = {"taint-read", RESOLVE_IMPOSSIBLE,
                         "it spoils lanes of the other that are then read"},
    [RULE_TAINT_ESCAPES] = {"taint-escapes", RESOLVE_IMPOSSIBLE,
                            "it spoils lanes of the other that leave the block"},
};

Resolution verdict_resolution(const ValueAnalysis *verdict) {
    return rules[verdict->rule].resolution;
}

static Lanes joined_lanes(const Join *join, const JoinSide *side, uint32_t subregister) {
    const Target *target = join->function->target;
    return target->subregisters.items[target_compose(target, side->subregister, subregister)]
               .lanes &
           target->classes.items[join->register_class].lanes;
}

// The lanes that the instruction writes, or those that it reads as an input.
static Lanes lanes_named(const Join *join, const JoinSide *side, const Instruction *instruction,
                         bool written) {
    Lanes lanes = 0;
    each_use (operand, instruction, side->reg)
        if (operand_writes(operand) == written && (written || operand_reads(operand)))
            lanes |= joined_lanes(join, side, operand->subregister);
    return lanes;
}

static Lanes written_lanes(const Join *join, const JoinSide *side, Slot def) {
    return is_phi_def(def) ? joined_lanes(join, side, 0)
                           : lanes_named(join, side, slot_entry(join->function, def), true);
}

// A def of a part keeps what the other lanes held, unless it is marked undef. Returns that value.
static uint32_t value_kept(const Join *join, const JoinSide *side, Slot def) {
    each_operand (operand, slot_entry(join->function, def))
        if (register_in(operand) == side->reg && operand_writes(operand) && operand_reads(operand))
            return range_value_before(join->function, &side->interval->main, def);
    return NO_VALUE;
}

static Lanes valid_lanes(const Join *join, const JoinSide *side, uint32_t value) {
    Lanes valid = 0;
    for (uint32_t depth = 0; value != NO_VALUE; depth++) {
        if (side->verdicts.items[value].rule != RULE_UNSEEN)
            return valid | side->verdicts.items[value].valid;
        if (depth == LONGEST_CHAIN)
            return ALL_LANES;
        Slot def = side->interval->main.values.items[value];
        if (slot_entry(join->function, def)->opcode != OP_IMPLICIT_DEF)
            valid |= written_lanes(join, side, def);
        value = value_kept(join, side, def);
    }
    return valid;
}

static void find_lanes(const Join *join, const JoinSide *side, Slot def, ValueAnalysis *verdict) {
    verdict->written = written_lanes(join, side, def);
    verdict->valid = valid_lanes(join, side, value_kept(join, side, def));
    if (slot_entry(join->function, def)->opcode != OP_IMPLICIT_DEF)
        verdict->valid |= verdict->written;
}

static bool copies_other_side(const Join *join, const JoinSide *side,
                              const Instruction *instruction) {
    const JoinSide *other = other_side(join, side);
    const Target *target = join->function->target;
    Operand destination, source;
    return copy_operands(join->function, instruction, &destination, &source) &&
           source.reg == other->reg && operand_reads(&source) &&
           target_compose(target, side->subregister, destination.subregister) ==
               target_compose(target, other->subregister, source.subregister);
}

// Follows whole copies back to the def that made the value. A register and a slot name a value.
static uint64_t first_source(Function *function, Register reg, Slot def) {
    for (uint32_t depth = 0; depth < LONGEST_CHAIN; depth++) {
        const Instruction *copy = slot_entry(function, def);
        if (copy->opcode != OP_COPY || copy->operand_count > 2)
            break;
        const Operand *source = &copy->operands[1];
        if (!is_virtual(source->reg) || source->subregister || copy->operands[0].subregister ||
            !operand_reads(source))
            break;
        const Range *range = range_of(function, source->reg);
        uint32_t value = range_value_before(function, range, def);
        if (value == NO_VALUE)
            break;
        reg = source->reg;
        def = range->values.items[value];
    }
    return (uint64_t)reg << 32 | def;
}

static ValueRule judge_subranges(const Join *join, const JoinSide *other, Slot def, Lanes written) {
    vector_each (Range, subrange, &other->interval->subranges)
        if (subrange->lanes & written &&
            range_value_at(join->function, subrange, slot_with_kind(def, SLOT_DEAD)) != NO_VALUE)
            return RULE_LIVE_LANES;
    return RULE_DEAD_LANES;
}

// Both registers get a value from one instruction, or at one block's start.
static ValueRule judge_simultaneous(const Join *join, const JoinSide *side, Slot def,
                                    ValueAnalysis *verdict) {
    const JoinSide *other = other_side(join, side);
    if (is_phi_def(def))
        return RULE_BOTH_PHIS;
    if (slot_kind(def) == SLOT_EARLY && range_value_at(join->function, &other->interval->main,
                                                       slot_with_kind(def, SLOT_BLOCK)) != NO_VALUE)
        return RULE_EARLY_CLOBBER;
    ValueAnalysis twin = {0};
    find_lanes(join, other, other->interval->main.values.items[verdict->other], &twin);
    return verdict->written & (twin.valid | twin.written) ? RULE_SAME_LANES : RULE_SAME_INSTRUCTION;
}

// The first rule that fits decides.
static ValueRule judge(const Join *join, const JoinSide *side, Slot def, ValueAnalysis *verdict) {
    Function *function = join->function;
    const JoinSide *other = other_side(join, side);
    const Range *range = &other->interval->main;
    const Instruction *instruction = slot_entry(function, def);
    Slot base = slot_with_kind(def, SLOT_BLOCK);

    verdict->other = range_value_defined(function, range, instruction);
    if (verdict->other != NO_VALUE)
        return judge_simultaneous(join, side, def, verdict);
    const Segment *overlap = range_find(function, range, base);
    if (!overlap || slot_before(function, base, overlap->start))
        return RULE_NO_OVERLAP;
    verdict->other = overlap->value;

    if (is_phi_def(def))
        return RULE_PHI_DEF;
    if (instruction->opcode == OP_IMPLICIT_DEF && instruction->operand_count == 1)
        return RULE_IMPLICIT_DEF;
    if (copies_other_side(join, side, instruction)) {
        verdict->valid &= ~verdict->written | valid_lanes(join, other, overlap->value);
        return RULE_PAIR_COPY;
    }
    if (slot_entry_id(overlap->end) == instruction->id)
        return slot_kind(def) == SLOT_EARLY ? RULE_EARLY_CLOBBER : RULE_OTHER_ENDS;
    if (instruction->opcode == OP_COPY && !join->sides[1].subregister &&
        first_source(function, side->reg, def) ==
            first_source(function, other->reg, range->values.items[overlap->value]))
        return RULE_SAME_VALUE;
    if (slot_kind(def) == SLOT_EARLY &&
        lanes_named(join, other, instruction, false) & verdict->written)
        return RULE_EARLY_CLOBBER;
    if (!(verdict->written & valid_lanes(join, other, overlap->value)))
        return RULE_OTHER_LANES;
    if (!(joined_lanes(join, other, 0) & ~verdict->written))
        return RULE_OVERWRITES;
    if (other->interval->subranges.count && !other->subregister)
        return judge_subranges(join, other, def, verdict->written);
    return slot_before(function, overlap->end, block_end(instruction->block)) ? RULE_TAINT
                                                                              : RULE_TAINT_ESCAPES;
}

// Follows the other register down the block. Each def of it cleans the lanes that it writes.
static ValueRule follow_taint(const Join *join, const ValueAnalysis *verdict) {
    Function *function = join->function;
    const JoinSide *other = other_side(join, verdict->side);
    Lanes tainted = verdict->written & valid_lanes(join, other, verdict->other);
    const Instruction *start = slot_entry(function, verdict->def);
    for (const Instruction *at = start->next; at != start->block->end; at = at->next) {
        if (at->debug)
            continue;
        if (lanes_named(join, other, at, false) & tainted)
            return RULE_TAINT_READ;
        Lanes written = lanes_named(join, other, at, true);
        tainted &= ~written;
        if (!tainted ||
            range_value_at(function, &other->interval->main, slot_at(at, SLOT_DEAD)) == NO_VALUE)
            return RULE_TAINT_UNREAD;
    }
    return RULE_TAINT_ESCAPES;
}

static inline void list_value(Join *join, const JoinSide *side, uint32_t value) {
    uint64_t key = slot_key(join->function, side->interval->main.values.items[value]);
    vector_push(&join->order, key << 32 | value << 1 | (uint32_t)(side - join->sides));
}

static bool has_few_values(const Join *join) {
    return join->sides[0].interval->main.values.count +
               join->sides[1].interval->main.values.count <=
           MOST_SEGMENTS_SHOWN * 2;
}

// Those that are defined where the other register is live, or by an instruction that defines it
// too. The work follows the shorter register.
static void list_meeting_values(Join *join) {
    const Function *function = join->function;
    const JoinSide *longer = &join->sides[join->sides[1].interval->main.segments.count >
                                          join->sides[0].interval->main.segments.count];
    const Range *many = &longer->interval->main, *few = &other_side(join, longer)->interval->main;
    const Segment *segments = many->segments.items;
    for (uint32_t value = 0, at = 0; value < few->values.count; value++) {
        uint32_t base = slot_key(function, slot_with_kind(few->values.items[value], SLOT_BLOCK));
        gallop(at, many->segments.count, slot_key(function, segments[at].end) <= base);
        if (at < many->segments.count && slot_key(function, segments[at].start) <= base + SLOT_DEAD)
            list_value(join, other_side(join, longer), value);
    }
    const Slot *defs = many->values.items;
    for (uint32_t index = 0, value = 0; index < few->segments.count; index++) {
        const Segment *segment = &few->segments.items[index];
        uint32_t start = slot_key(function, slot_with_kind(segment->start, SLOT_BLOCK));
        uint32_t end = slot_key(function, segment->end);
        gallop(value, many->values.count, slot_key(function, defs[value]) < start);
        for (; value < many->values.count &&
               slot_key(function, slot_with_kind(defs[value], SLOT_BLOCK)) < end;
             value++)
            list_value(join, longer, value);
    }
}

// A short table shows the others too, which are simply kept.
static void list_values(Join *join) {
    if (!explaining(join->function) || !has_few_values(join)) {
        list_meeting_values(join);
        return;
    }
    for (const JoinSide *side = join->sides; side < join->sides + 2; side++)
        for (uint32_t value = 0; value < side->interval->main.values.count; value++)
            list_value(join, side, value);
}

// Defs in an order where each comes after those that dominate it, which are all that it needs.
static void order_values(Join *join) {
    const Flow *flow = flow_of(join->function);
    join->order.count = 0;
    list_values(join);
    keys_sort(&join->order);
    vector_each (uint64_t, key, &join->order) {
        JoinSide *side = &join->sides[*key & 1];
        uint32_t value = (uint32_t)*key >> 1;
        Slot def = side->interval->main.values.items[value];
        side->verdicts.items[value] = (ValueAnalysis){.side = side, .value = value, .def = def};
        uint64_t position = flow->order_position.items[slot_entry(join->function, def)->block->id];
        *key = position << 32 | join->sequence.count;
        vector_push(&join->sequence, &side->verdicts.items[value]);
    }
    keys_sort(&join->order);
}

static bool note_conflict(Join *join, const ValueAnalysis *verdict) {
    if (!join->conflict && verdict_resolution(verdict) == RESOLVE_IMPOSSIBLE) {
        join->conflict = verdict;
        vector_extend(&join->clashes, virtual_index(verdict->side->reg) + 1);
        join->clashes.items[virtual_index(verdict->side->reg)] = verdict->def;
    }
    return join->conflict;
}

// Whether the value is impossible whatever the verdicts before it: they can only make lanes invalid
// that an IMPLICIT_DEF or a copy between the two has written.
static bool surely_overwrites(const Join *join, const JoinSide *side, uint32_t value) {
    const JoinSide *other = other_side(join, side);
    Slot def = side->interval->main.values.items[value];
    ValueAnalysis verdict = {0};
    find_lanes(join, side, def, &verdict);
    if (judge(join, side, def, &verdict) != RULE_OVERWRITES)
        return false;
    Slot lost = other->interval->main.values.items[verdict.other];
    const Instruction *writer = slot_entry(join->function, lost);
    return writer->opcode != OP_IMPLICIT_DEF && !copies_other_side(join, other, writer) &&
           verdict.written & written_lanes(join, other, lost);
}

// Two long registers may have hundreds of copies between them. What stood in the way of one mostly
// stands in the way of the next, which saves putting all their values in order each time.
static bool clashes_again(const Join *join, const JoinSide *side) {
    uint32_t index = virtual_index(side->reg);
    Slot def = index < join->clashes.count ? join->clashes.items[index] : 0;
    if (!def || slot_entry(join->function, def)->removed)
        return false;
    uint32_t value = range_value_at(join->function, &side->interval->main, def);
    return value != NO_VALUE && surely_overwrites(join, side, value);
}

bool join_resolve(Join *join) {
    Function *function = join->function;
    join->conflict = NULL;
    while (join->sequence.count)
        vector_pop(&join->sequence)->rule = RULE_UNSEEN;
    for (JoinSide *side = join->sides; side < join->sides + 2; side++) {
        side->interval = interval_of(function, side->reg);
        vector_extend(&side->verdicts, side->interval->main.values.count);
    }
    if (!explaining(function) &&
        (clashes_again(join, &join->sides[0]) || clashes_again(join, &join->sides[1])))
        return false;
    order_values(join);
    each_item (uint64_t, key, &join->order) {
        ValueAnalysis *verdict = join->sequence.items[(uint32_t)key];
        find_lanes(join, verdict->side, verdict->def, verdict);
        verdict->rule = judge(join, verdict->side, verdict->def, verdict);
        if (note_conflict(join, verdict) && !explaining(function))
            return false;
    }
    each_item (ValueAnalysis *, verdict, &join->sequence) {
        if (!join->conflict && verdict->rule == RULE_TAINT)
            verdict->rule = follow_taint(join, verdict);
        note_conflict(join, verdict);
    }
    return !join->conflict;
}

static void explain_verdict(const Join *join, const ValueAnalysis *verdict) {
    static const char *const names[] = {"keep",    "erase",      "merge",
                                        "replace", "unresolved", "impossible"};
    Function *function = join->function;
    const JoinSide *side = verdict->side;
    explain_row(function, "{r}:{}\t{s}\t{}\t{}\t{}", side->reg, verdict->value, verdict->def,
                verdict->other == NO_VALUE
                    ? "-"
                    : phrase(function, "{r}:{}", other_side(join, side)->reg, verdict->other),
                names[verdict_resolution(verdict)], rules[verdict->rule].reason);
}

void explain_interval(Function *function, Register reg) {
    const Range *range = range_of(function, reg);
    const char *shown = "";
    for (uint32_t index = 0; index < range->segments.count && index < MOST_SEGMENTS_SHOWN;
         index++) {
        const Segment *segment = &range->segments.items[index];
        shown = phrase(function, "{} [{s},{s}:{})", shown, segment->start, segment->end,
                       segment->value);
    }
    explain_note(function, "{r}{}{}", reg, shown,
                 range->segments.count > MOST_SEGMENTS_SHOWN ? " ..." : "");
}

void explain_verdicts(const Join *join) {
    Function *function = join->function;
    if (!explaining(function))
        return;
    // In a long table, the values that meet the other register are the ones worth reading.
    bool all = has_few_values(join);
    uint32_t skipped = join->sides[0].interval->main.values.count +
                       join->sides[1].interval->main.values.count - join->sequence.count;
    explain_heading(function, "value\tdef\tmeets\tverdict\tbecause");
    if (join->conflict)
        explain_verdict(join, join->conflict);
    each_item (ValueAnalysis *, verdict, &join->sequence) {
        if (!all && verdict->rule == RULE_NO_OVERLAP)
            skipped++;
        else if (verdict != join->conflict)
            explain_verdict(join, verdict);
    }
    if (skipped)
        explain_note(function, "Kept, as the other register is not live there: {n value}.",
                     skipped);
    explain_interval(function, join->sides[0].reg);
    explain_interval(function, join->sides[1].reg);
}

void explain_conflict(const Join *join, const Instruction *copy) {
    Function *function = join->function;
    if (!explaining(function))
        return;
    const ValueAnalysis *verdict = join->conflict;
    const JoinSide *side = verdict->side, *other = other_side(join, side);
    explain_verdicts(join);
    explain_about(function, copy);
    explain_about(function, slot_entry(function, verdict->def));
    explain(function, STEP_REFUSE_JOIN, rules[verdict->rule].name,
            "Keep the copy at {i}: value {} of {r}, defined at {s}, conflicts with value {} of "
            "{r}, defined at {s}, because {}.",
            copy, verdict->value, side->reg, verdict->def, verdict->other, other->reg,
            other->interval->main.values.items[verdict->other], rules[verdict->rule].reason);
}
