#include "engine/analysis/units.h"

#include "engine/analysis/analyses.h"
#include "engine/ir/edit.h"

// The operand's register, if it is a physical one whose liveness is followed.
static Register tracked(const Function *function, const Operand *operand) {
    Register reg = register_in(operand);
    return is_physical(reg) && !is_reserved(function, reg) ? reg : 0;
}

static bool stores_lanes(const RegisterUnit *unit, Lanes lanes) {
    return lanes == ALL_LANES || unit->lanes & lanes;
}

typedef struct UnitWalk {
    const Function *function;
    const Block *block;
    UnitSegments *segments;
    uint32_t *open; // by unit: 1 + the index of its latest segment
} UnitWalk;

static void begin(UnitWalk *walk, uint32_t unit, Register reg, Slot start) {
    if (walk->open[unit]) {
        UnitSegment *latest = &walk->segments->items[walk->open[unit] - 1];
        if (slot_entry_id(latest->start) == slot_entry_id(start)) {
            latest->start = MINIMUM(latest->start, start);
            return;
        }
        if (slot_before(walk->function, start, latest->end))
            latest->end = start;
    }
    vector_push(walk->segments, (UnitSegment){unit, reg, start, slot_with_kind(start, SLOT_DEAD)});
    walk->open[unit] = walk->segments->count;
}

static void read_units(UnitWalk *walk, LiveIn read, Slot slot) {
    vector_each (RegisterUnit, unit, &physical_of(walk->function, read.reg)->units) {
        // A unit that nothing has written holds nothing: the upper half of a wider read, say.
        if (!walk->open[unit->unit] || !stores_lanes(unit, read.lanes))
            continue;
        UnitSegment *latest = &walk->segments->items[walk->open[unit->unit] - 1];
        if (slot_before(walk->function, latest->end, slot))
            latest->end = slot;
    }
}

static void write_units(UnitWalk *walk, LiveIn written, Slot slot) {
    vector_each (RegisterUnit, unit, &physical_of(walk->function, written.reg)->units)
        if (stores_lanes(unit, written.lanes))
            begin(walk, unit->unit, written.reg, slot);
}

static void walk_instruction(UnitWalk *walk, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (tracked(walk->function, operand) && operand_reads(operand) && !is_phi(instruction))
            read_units(walk, (LiveIn){operand->reg, ALL_LANES}, read_slot(instruction, operand));
    each_operand (operand, instruction)
        if (tracked(walk->function, operand) && operand_writes(operand))
            write_units(walk, (LiveIn){operand->reg, ALL_LANES},
                        slot_at(instruction,
                                operand->flags & IS_EARLY_CLOBBER ? SLOT_EARLY : SLOT_REGISTER));
}

// Whether a register live into a landing pad comes from the unwinder, not from the block that
// threw.
static bool set_by_unwinder(const Function *function, const Block *thrower, Register reg) {
    for (const Instruction *at = thrower->end->previous; at != thrower->label; at = at->previous) {
        const Mask *mask = instruction_mask(function, at);
        if (mask)
            return !bits_has(&mask->preserved, reg);
    }
    return true;
}

// Between `rewrite` and late lowering, PHIs read physical registers.
static void read_for_phis(UnitWalk *walk, const Block *successor) {
    for (const Instruction *phi = successor->label->next; is_kept_phi(phi); phi = phi->next)
        each_source(source, phi) {
            if (tracked(walk->function, source) && operand_reads(source) &&
                source[1].block == walk->block)
                read_units(walk, (LiveIn){source->reg, ALL_LANES}, block_end(walk->block));
        }
}

void block_unit_segments(Function *function, const Block *block, UnitSegments *segments) {
    Numbers *open = &analyses_of(function)->open_segments;
    vector_extend(open, function->target->units.count);
    UnitWalk walk = {
        .function = function, .block = block, .segments = segments, .open = open->items};
    segments->count = 0;
    vector_each (LiveIn, live_in, &block->live_ins)
        if (!is_reserved(function, live_in->reg))
            write_units(&walk, *live_in, block_start(block));
    each_instruction (instruction, block)
        if (!instruction->debug)
            walk_instruction(&walk, instruction);
    vector_each (Edge, edge, &block->successors)
        vector_each (LiveIn, live_in, &edge->block->live_ins)
            if (!edge->block->landing_pad || !set_by_unwinder(function, block, live_in->reg))
                read_units(&walk, *live_in, block_end(block));
    vector_each (Edge, edge, &block->successors)
        read_for_phis(&walk, edge->block);
    vector_each (UnitSegment, segment, segments)
        walk.open[segment->unit] = 0;
}

static bool shares_unit(const Function *function, Register reg, const Bits *units) {
    vector_each (RegisterUnit, unit, &physical_of(function, reg)->units)
        if (bits_has(units, unit->unit))
            return true;
    return false;
}

static void add_units(const Function *function, Register reg, Bits *units) {
    vector_each (RegisterUnit, unit, &physical_of(function, reg)->units)
        bits_add(units, unit->unit);
}

// No pass adds a def of a reserved register, so one look at the code is enough.
bool is_unchanging(Function *function, Register reg) {
    Bits *written = &analyses_of(function)->written_units;
    if (!written->count) {
        bits_add(written, function->target->units.count);
        each_entry (entry, function)
            each_operand (operand, entry)
                if (operand_writes(operand) && is_physical(operand->reg))
                    add_units(function, operand->reg, written);
    }
    return physical_of(function, reg)->constant ||
           (is_reserved(function, reg) && !shares_unit(function, reg, written));
}

typedef struct Need {
    Block *block;
    Register reg;
} Need;

typedef struct Completion {
    Function *function;
    Bits *provided; // by block id: the units that are live in, or that it writes
    Blocks pending;
} Completion;

static void add_live_in(Function *function, Block *block, Register reg) {
    vector_push_in(&function->arena, &block->live_ins, (LiveIn){reg, ALL_LANES});
    edit_set_live_ins(function, block, block->live_ins.items, block->live_ins.count);
}

static void require_live_in(Completion *completion, Block *block, Register reg) {
    Function *function = completion->function;
    vector_push(&completion->pending, block);
    add_units(function, reg, &completion->provided[block->id]);
    while (completion->pending.count) {
        block = vector_pop(&completion->pending);
        add_live_in(function, block, reg);
        each_item (Block *, predecessor, &block->predecessors) {
            Bits *provided = &completion->provided[predecessor->id];
            if (block->landing_pad || shares_unit(function, reg, provided))
                continue;
            add_units(function, reg, provided);
            vector_push(&completion->pending, predecessor);
        }
    }
}

// llc does not ask where a listed register comes from, but an allocator must not overwrite it on
// its way there.
static void require_listed_live_ins(Completion *completion) {
    Function *function = completion->function;
    each_block (block, function)
        for (uint32_t index = 0;
             function->virtuals.count && !block->landing_pad && index < block->live_ins.count;
             index++) {
            Register reg = block->live_ins.items[index].reg;
            each_item (Block *, predecessor, &block->predecessors)
                if (!is_reserved(function, reg) &&
                    !shares_unit(function, reg, &completion->provided[predecessor->id]))
                    require_live_in(completion, predecessor, reg);
        }
}

void complete_live_ins(Function *function) {
    Completion completion = {.function = function,
                             .provided = memory_allocate(function->blocks.count, sizeof(Bits))};
    OWNED VECTOR(Need) missing = {0};
    each_block (block, function) {
        Bits *provided = &completion.provided[block->id];
        vector_each (LiveIn, live_in, &block->live_ins)
            add_units(function, live_in->reg, provided);
        each_instruction (instruction, block) {
            each_operand (operand, instruction) {
                if (instruction->debug || !tracked(function, operand) || !operand_reads(operand) ||
                    shares_unit(function, operand->reg, provided))
                    continue;
                add_units(function, operand->reg, provided);
                vector_push(&missing, (Need){block, operand->reg});
            }
            each_operand (operand, instruction)
                if (tracked(function, operand) && operand_writes(operand))
                    add_units(function, operand->reg, provided);
        }
    }
    vector_each (const Need, need, &missing)
        require_live_in(&completion, need->block, need->reg);
    require_listed_live_ins(&completion);
    for (uint32_t id = 0; id < function->blocks.count; id++)
        vector_free(&completion.provided[id]);
    free(completion.provided);
    vector_free(&completion.pending);
}

static bool provides(const Function *function, const Block *block, Register reg) {
    vector_each (const LiveIn, live_in, &block->live_ins)
        if (target_overlap(function->target, live_in->reg, reg))
            return true;
    each_instruction (instruction, block)
        each_operand (operand, instruction)
            if (tracked(function, operand) && operand_writes(operand) &&
                target_overlap(function->target, operand->reg, reg))
                return true;
    return false;
}

void provide_live_ins(Function *function, const Block *block) {
    OWNED VECTOR(const Block *) pending = {0};
    for (uint32_t index = 0; index < block->live_ins.count; index++) {
        Register reg = block->live_ins.items[index].reg;
        for (vector_push(&pending, block); pending.count;) {
            const Block *needy = vector_pop(&pending);
            each_item (Block *, predecessor, &needy->predecessors) {
                if (provides(function, predecessor, reg))
                    continue;
                add_live_in(function, predecessor, reg);
                vector_push(&pending, predecessor);
            }
        }
    }
}

static void offer_name(const Function *function, Register reg, Register *by_family) {
    const PhysicalRegister *physical = physical_of(function, reg);
    const Unit *units = function->target->units.items;
    if (!physical->units.count)
        return;
    uint32_t family = units[physical->units.items[0].unit].family;
    vector_each (RegisterUnit, unit, &physical->units)
        if (units[unit->unit].family != family)
            return;
    Register best = by_family[family];
    if (!best || physical->subregisters.count > physical_of(function, best)->subregisters.count)
        by_family[family] = reg;
}

void name_unit_families(Function *function, Numbers *names) {
    const Target *target = function->target;
    OWNED Bits classes = {0}, named = {0};
    each_virtual (reg, function)
        bits_add(&classes, class_number_of(function, reg));
    bits_each (register_class, &classes)
        bits_unite(&named, &target->classes.items[register_class].members);
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_physical(register_in(operand)))
                bits_add(&named, operand->reg);
    OWNED Register *by_family = memory_allocate(target->registers.count, sizeof *by_family);
    bits_each (reg, &named)
        offer_name(function, reg, by_family);
    names->count = 0;
    vector_each (Unit, unit, &target->units)
        vector_push(names, by_family[unit->family] ? by_family[unit->family] : unit->family);
}
