#include "engine/analysis/intervals.h"

#include "engine/analysis/analyses.h"

#include <inttypes.h>
#include <string.h>

// What one instruction, or one bundle, does to some lanes of a register. Slot 0 is "nothing".
typedef struct Effect {
    const Instruction *instruction;
    Slot read, def, abandon;
} Effect;

static inline void add_effect(RangeBuilder *builder, const Effect *effect) {
    if (effect->read)
        vector_push(&builder->events, (Event){effect->instruction, effect->read, EVENT_READ});
    if (effect->def)
        vector_push(&builder->events, (Event){effect->instruction, effect->def, EVENT_DEF});
    else if (effect->abandon)
        vector_push(&builder->events, (Event){effect->instruction, effect->abandon, EVENT_ABANDON});
}

static inline void note_operand(const Function *function, RangeBuilder *builder, Effect *effect,
                                const Instruction *instruction, const Operand *operand,
                                Lanes lanes) {
    bool whole = lanes == ALL_LANES;
    bool touches = whole || operand_lanes(function, operand) & lanes;
    if (operand_writes(operand)) {
        Slot slot =
            slot_at(instruction, operand->flags & IS_EARLY_CLOBBER ? SLOT_EARLY : SLOT_REGISTER);
        if (touches)
            effect->def = effect->def ? MINIMUM(effect->def, slot) : slot;
        else if (operand->flags & IS_UNDEF)
            effect->abandon = slot;
    }
    // A subrange follows its own lanes, so there a partial def reads nothing.
    if (!touches || !operand_reads(operand) || (!whole && operand_writes(operand)))
        return;
    if (is_phi(instruction) && !operand_writes(operand))
        vector_push(&builder->phi_reads, (PhiRead){instruction, operand[1].block});
    else if (!is_phi(instruction))
        effect->read = MAXIMUM(effect->read, read_slot(instruction, operand));
}

void range_store(Function *function, Range *range, const Range *built) {
    vector_reserve_in(&function->arena, &range->segments, built->segments.count);
    vector_reserve_in(&function->arena, &range->values, built->values.count);
    range->segments.count = built->segments.count;
    range->values.count = built->values.count;
    if (!built->values.count)
        return;
    memcpy(range->segments.items, built->segments.items, built->segments.count * sizeof(Segment));
    memcpy(range->values.items, built->values.items, built->values.count * sizeof(Slot));
}

static void compute_range(Function *function, Register reg, Lanes lanes, Range *range) {
    RangeBuilder *builder = &analyses_of(function)->builder;
    Effect effect = {0};
    Instructions use_list = *register_uses(function, reg);
    for (uint32_t index = 0; index < use_list.count; index++) {
        const Instruction *instruction = use_list.items[index];
        if (instruction->debug)
            continue;
        if (!instruction->bundled || !effect.instruction ||
            slot_at(instruction, SLOT_BLOCK) != slot_at(effect.instruction, SLOT_BLOCK)) {
            add_effect(builder, &effect);
            effect = (Effect){.instruction = instruction};
        }
        each_operand (operand, instruction)
            if (operand->reg == reg && operand->kind == OPERAND_REGISTER)
                note_operand(function, builder, &effect, instruction, operand, lanes);
    }
    add_effect(builder, &effect);
    range_build(function, builder);
    range->lanes = lanes;
    range_store(function, range, &builder->range);
}

// Divides the sets so that each lies wholly inside `lanes` or wholly outside.
static void refine(Keys *partition, Lanes lanes) {
    for (uint32_t index = 0, count = partition->count; index < count && lanes; index++) {
        Lanes set = partition->items[index], common = set & lanes;
        if (common && common != set) {
            partition->items[index] = common;
            vector_push(partition, set & ~common);
        }
        lanes &= ~common;
    }
    if (lanes)
        vector_push(partition, lanes);
}

// Lanes that no operand tells apart share a subrange. With no part named there are none.
static void partition_lanes(Function *function, Register reg, Keys *partition) {
    bool has_subregisters = false;
    partition->count = 0;
    each_user (user, function, reg) {
        each_use (operand, user, reg) {
            if (user->debug || !(operand_writes(operand) || operand_reads(operand)))
                continue;
            has_subregisters |= operand->subregister != 0;
            refine(partition, operand_lanes(function, operand));
        }
    }
    if (!has_subregisters)
        partition->count = 0;
    keys_sort(partition);
}

static void compute_subranges(Function *function, Register reg, Interval *interval) {
    Keys *partition = &analyses_of(function)->builder.partition;
    partition_lanes(function, reg, partition);
    vector_reserve_in(&function->arena, &interval->subranges, partition->count);
    each_item (Lanes, lanes, partition) {
        Range *subrange = &interval->subranges.items[interval->subranges.count];
        compute_range(function, reg, lanes, subrange);
        interval->subranges.count += subrange->segments.count > 0;
    }
}

void interval_mark_current(Function *function, Register reg) {
    virtual_of(function, reg)->interval_current = true;
    virtual_of(function, reg)->interval->version++;
    if (virtual_of(function, reg)->interval->spans_blocks)
        bits_add(&function->spanning, virtual_index(reg));
}

// Most registers have one def, and all their reads below it in its block. Their one segment follows
// from the two ends of the use list. False for any other register.
static bool find_only_segment(Function *function, Register reg, Segment *segment) {
    if (virtual_of(function, reg)->use_list.defs != 1)
        return false;
    const Instructions *users = register_uses(function, reg);
    const Instruction *first = users->items[0], *last = vector_last(users);
    if (first->block != last->block || first == last || is_phi(first) || first->debug ||
        last->debug || first->bundled || last->bundled || first->next->bundled)
        return false;
    *segment = (Segment){0};
    each_use (operand, first, reg) {
        if (operand_reads(operand) || !operand_writes(operand))
            return false;
        segment->start =
            slot_at(first, operand->flags & IS_EARLY_CLOBBER ? SLOT_EARLY : SLOT_REGISTER);
    }
    each_use (operand, last, reg)
        if (operand_reads(operand))
            segment->end = MAXIMUM(segment->end, read_slot(last, operand));
    return segment->start && segment->end;
}

static void compute_main_range(Function *function, Register reg, Interval *interval) {
    Range *range = &interval->main;
    Segment only;
    if (find_only_segment(function, reg, &only)) {
        range->lanes = ALL_LANES;
        range->segments.count = range->values.count = 0;
        vector_push_in(&function->arena, &range->segments, only);
        vector_push_in(&function->arena, &range->values, only.start);
        interval->undefined_read = NULL;
        interval->partly_undefined = interval->spans_blocks = false;
        return;
    }
    compute_range(function, reg, ALL_LANES, range);
    const RangeBuilder *builder = &function->analyses->builder;
    interval->undefined_read = builder->undefined_read;
    interval->partly_undefined = builder->partly_undefined;
    interval->spans_blocks = builder->spans_blocks;
}

const Interval *interval_compute(Function *function, Register reg) {
    VirtualRegister *virtual = virtual_of(function, reg);
    if (!virtual->interval)
        virtual->interval = ARENA_NEW(&function->arena, Interval, 1);
    Interval *interval = virtual->interval;
    compute_main_range(function, reg, interval);
    interval->subranges.count = 0;
    if (function->tracks_lanes && class_of(function, reg)->has_disjoint_subregisters)
        compute_subranges(function, reg, interval);
    interval_mark_current(function, reg);
    return interval;
}

static inline const Segment *first_ending_after(const Function *function, const Range *range,
                                                uint32_t key) {
    uint32_t at = 0;
    bisect(at, range->segments.count, slot_key(function, range->segments.items[at].end) <= key);
    return at < range->segments.count ? &range->segments.items[at] : NULL;
}

static uint32_t value_at_key(const Function *function, const Range *range, uint32_t key) {
    const Segment *segment = first_ending_after(function, range, key);
    return segment && slot_key(function, segment->start) <= key ? segment->value : NO_VALUE;
}

const Segment *range_find(const Function *function, const Range *range, Slot slot) {
    return first_ending_after(function, range, slot_key(function, slot));
}

uint32_t range_value_at(const Function *function, const Range *range, Slot slot) {
    return value_at_key(function, range, slot_key(function, slot));
}

uint32_t range_value_before(const Function *function, const Range *range, Slot slot) {
    return value_at_key(function, range, slot_key(function, slot) - 1);
}

uint32_t range_values_before(const Function *function, const Range *range, Slot slot) {
    uint32_t at = 0, key = slot_key(function, slot);
    bisect(at, range->values.count, slot_key(function, range->values.items[at]) < key);
    return at;
}

uint32_t range_value_defined(const Function *function, const Range *range, const Instruction *at) {
    Slot slot = slot_at(at, SLOT_REGISTER);
    uint32_t value = range_value_at(function, range, slot);
    bool here =
        value != NO_VALUE && slot_entry_id(range->values.items[value]) == slot_entry_id(slot);
    return here ? value : NO_VALUE;
}

bool live_at_slot(Function *function, Register reg, Slot slot) {
    return range_value_at(function, range_of(function, reg), slot) != NO_VALUE;
}

bool live_into(Function *function, Register reg, const Block *block) {
    return live_at_slot(function, reg, block_start(block));
}

Instruction *def_reaching(Function *function, Register reg, const Instruction *instruction) {
    const Range *range = range_of(function, reg);
    uint32_t value = range_value_at(function, range, slot_at(instruction, SLOT_BLOCK));
    bool defined = value != NO_VALUE && !is_phi_def(range->values.items[value]);
    return defined ? slot_entry(function, range->values.items[value]) : NULL;
}

bool live_out_of(Function *function, Register reg, const Block *block) {
    return range_value_before(function, range_of(function, reg), block_end(block)) != NO_VALUE;
}

bool dies_at(Function *function, Register reg, const Instruction *instruction) {
    Slot slot = slot_at(instruction, SLOT_BLOCK);
    const Segment *segment = range_find(function, range_of(function, reg), slot);
    return segment && slot_before(function, segment->start, slot) &&
           slot_entry_id(segment->end) == slot_entry_id(slot);
}

static void print_range(Text *text, Function *function, const Range *range) {
    if (!range->segments.count)
        text_add(text, "EMPTY");
    vector_each (Segment, segment, &range->segments) {
        text_add_character(text, '[');
        print_slot(text, function, segment->start);
        text_add_character(text, ',');
        print_slot(text, function, segment->end);
        text_add_character(text, ':');
        text_add_number(text, segment->value);
        text_add_character(text, ')');
    }
    for (uint32_t value = 0; value < range->values.count; value++) {
        text_format(text, " %u@", value);
        print_slot(text, function, range->values.items[value]);
        if (is_phi_def(range->values.items[value]))
            text_add(text, "-phi");
    }
}

void print_interval(Text *text, Function *function, const Interval *interval) {
    print_range(text, function, &interval->main);
    vector_each (Range, subrange, &interval->subranges) {
        text_format(text, " L%016" PRIX64 " ", subrange->lanes);
        print_range(text, function, subrange);
    }
}
