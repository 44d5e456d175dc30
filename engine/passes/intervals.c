// Explains the live intervals, one register at a time. It changes nothing: analysis/intervals.c
// computes them for any pass that asks, so with no observer there is nothing to do here.
#include "engine/analysis/intervals.h"
#include "engine/analysis/units.h"
#include "engine/ir/question.h"
#include "engine/passes/lane_names.h"
#include "engine/passes/passes.h"

enum { MOST_BLOCKS_NAMED = 6, MOST_VALUE_STEPS = 16 };

static void explain_numbering(Function *function) {
    uint32_t blocks = 0, skipped = 0;
    explain_heading(function, "block\tfrom\tto");
    each_block (block, function) {
        explain_row(function, "{}\t{s}\t{s}", block, block_start(block), block_end(block));
        blocks++;
        each_instruction (instruction, block)
            skipped += !is_numbered(instruction);
    }
    explain_note(function,
                 "Each number has slots: B, the boundary before it; {}r, for reads and defs; d, "
                 "where an unread def ends.",
                 function->signature ? "" : "e, for early-clobber defs; ");
    if (skipped)
        explain_note(function,
                     "Debug and bundled instructions get no number of their own; there are {}.",
                     skipped);
    explain_about(function, function->first);
    explain(function, STEP_NUMBER, "slot-indexes",
            "Number the {n instruction} and {n block} in steps of 16, so that any two points can "
            "be compared.",
            function_instruction_count(function), blocks);
}

// The blocks that the search from a read crosses before it meets the value's def.
static const char *blocks_searched(Function *function, const Range *range, uint32_t value,
                                   const Block *start) {
    const Block *home = slot_entry(function, range->values.items[value])->block;
    const Block *found[MOST_BLOCKS_NAMED + 1] = {start};
    uint32_t count = 1;
    const char *names = start->name;
    for (uint32_t next = 0; next < count; next++) {
        vector_each (Block *, predecessor, &found[next]->predecessors) {
            bool seen = found[next] == home;
            for (uint32_t index = 0; index < count; index++)
                seen |= found[index] == *predecessor;
            if (seen)
                continue;
            if (count == MOST_BLOCKS_NAMED)
                return phrase(function, "{} ...", names);
            found[count++] = *predecessor;
            names = phrase(function, "{} {}", names, *predecessor);
        }
    }
    return names;
}

static void explain_reads(Function *function, Register reg, const Range *range) {
    bool headed = false;
    each_user (user, function, reg) {
        Slot previous = 0;
        each_use (operand, user, reg) {
            if (!operand_reads(operand) || user->debug)
                continue;
            Slot slot = read_slot(user, operand);
            uint32_t value = range_value_before(function, range, slot);
            if (value == NO_VALUE || slot == previous)
                continue;
            if (!headed)
                explain_heading(function, "read\tvalue@def\tblocks on the way back to the def");
            headed = true;
            previous = slot;
            explain_row(function, "{s}\t{}@{s}\t{}", slot, value, range->values.items[value],
                        blocks_searched(function, range, value,
                                        is_phi(user) ? operand[1].block : user->block));
        }
    }
}

static void explain_segments(Function *function, const Range *range) {
    explain_heading(function, "segment\tvalue");
    vector_each (Segment, segment, &range->segments)
        explain_row(function, "[{s},{s})\t{}", segment->start, segment->end, segment->value);
}

static void explain_phi_def(Function *function, Register reg, const Range *range, uint32_t value) {
    const Block *block = slot_entry(function, range->values.items[value])->block;
    explain_heading(function, "from\tvalue@def");
    vector_each (Block *, predecessor, &block->predecessors) {
        uint32_t arriving = range_value_before(function, range, block_end(*predecessor));
        if (arriving == NO_VALUE)
            explain_row(function, "{}\tnone", *predecessor);
        else
            explain_row(function, "{}\t{}@{s}", *predecessor, arriving,
                        range->values.items[arriving]);
    }
    explain(function, STEP_PHI_DEF, "values-meet",
            "{r} gets value {} at the top of {}, with no instruction: different values of it meet "
            "there, so this is a PHI-def.",
            reg, value, block);
}

// A step for each value that is more than an ordinary def.
static void explain_values(Function *function, Register reg, const Range *range) {
    uint32_t steps = 0;
    for (uint32_t value = 0; value < range->values.count && steps < MOST_VALUE_STEPS; value++) {
        Slot def = range->values.items[value];
        const Instruction *instruction = slot_entry(function, def);
        bool dead = range_find(function, range, def)->end == slot_with_kind(def, SLOT_DEAD);
        steps += dead || slot_kind(def) != SLOT_REGISTER;
        if (is_phi_def(def))
            explain_phi_def(function, reg, range, value);
        if (slot_kind(def) == SLOT_EARLY)
            explain(function, STEP_EARLY_CLOBBER, "written-before-reads",
                    "{r} starts at {s}, before the r slot: the instruction at {i} may write it "
                    "before it has read its inputs, so it overlaps them.",
                    reg, def, instruction);
        if (dead)
            explain(function, STEP_DEAD_DEF, "never-read",
                    "Nothing reads the value that {r} gets at {i}, so it ends at once, at {s}; it "
                    "still needs a register to be written to.",
                    reg, instruction, slot_with_kind(def, SLOT_DEAD));
    }
}

static void explain_lanes(Function *function, Register reg, const Interval *interval) {
    explain_heading(function, "lanes\tsegment\tvalue");
    vector_each (Range, subrange, &interval->subranges) {
        const char *name = lanes_phrase(function, reg, subrange->lanes);
        vector_each (Segment, segment, &subrange->segments)
            explain_row(function, "{}\t[{s},{s})\t{}", name, segment->start, segment->end,
                        segment->value);
    }
    explain(function, STEP_LANES, "parts-named",
            "{r} is written or read in parts, so its lanes are followed apart, in {n subrange}.",
            reg, interval->subranges.count);
}

static void ask_for_blocks(Function *function, Register reg) {
    ask_set(function, "At the top of which blocks is {r} live?", reg);
    each_block (block, function) {
        if (live_into(function, reg, block))
            answer_right(function, "{}\ta path from there reads {r} before any def of it", block,
                         reg);
        else
            answer_wrong(function, "{}\tno path from there reads {r} before a def of it", block,
                         reg);
    }
}

static void ask_about_interval(Function *function, Register reg, const Range *range) {
    const Segment *first = range->segments.items;
    const Instruction *def = slot_entry(function, first->start),
                      *end = slot_entry(function, first->end);
    if (!asking(function) || is_phi_def(first->start))
        return;
    if (range->segments.count > 1 || def->block != end->block) {
        ask_for_blocks(function, reg);
    } else if (def != end) {
        ask(function, "{r} is defined at {i}. At which line does its interval end?", reg, def);
        answer_chosen(function, "{i}", end);
    }
}

static void explain_register(Function *function, Register reg) {
    const Interval *interval = interval_of(function, reg);
    const Range *range = &interval->main;
    if (!range->segments.count) {
        explain_about(function, register_uses(function, reg)->items[0]);
        explain(function, STEP_INTERVAL, "never-defined",
                "{r} is live nowhere: it has no def, and its reads are marked undef.", reg);
        return;
    }
    const Segment *first = range->segments.items, *last = &vector_last(&range->segments);
    ask_about_interval(function, reg, range);
    explain_reads(function, reg, range);
    explain_about(function, slot_entry(function, range->values.items[0]));
    // A lone dead def has only the step of its value.
    if (first == last && slot_kind(last->end) != SLOT_DEAD) {
        bool to_end = slot_kind(last->end) == SLOT_BLOCK;
        explain(function, STEP_INTERVAL, to_end ? "live-out" : "def-to-last-read",
                "{r} is live from its def at {s} to {s}, {}.", reg, first->start, last->end,
                to_end ? phrase(function, "the end of {}, since a read can still follow",
                                slot_entry(function, last->end)->previous->block)
                       : "its last read");
    } else if (first != last) {
        explain_segments(function, range);
        explain(function, STEP_INTERVAL, range->values.count > 1 ? "several-values" : "holes",
                "{r} is live in {n segment} between {s} and {s}, {}.", reg, range->segments.count,
                first->start, last->end,
                range->values.count > 1
                    ? phrase(function, "and holds {} different values, each numbered by its def",
                             range->values.count)
                    : "with holes in the blocks that lie on no path from its def to a read");
    }
    explain_values(function, reg, range);
    if (interval->subranges.count)
        explain_lanes(function, reg, interval);
}

static void explain_family(Function *function, Register family, const UnitSegments *segments,
                           const uint64_t *first, const uint64_t *end) {
    const Unit *units = function->target->units.items;
    uint32_t rows = 0;
    explain_heading(function, function->signature ? "as\tsegment" : "as\tsegment\tunits");
    for (const uint64_t *key = first; key < end; rows++) {
        const UnitSegment *segment = &segments->items[(uint32_t)*key++];
        const char *names = units[segment->unit].name;
        for (; key < end && segments->items[(uint32_t)*key].start == segment->start &&
               segments->items[(uint32_t)*key].end == segment->end;
             key++)
            names = rows < MOST_ROWS ? phrase(function, "{} {}", names,
                                              units[segments->items[(uint32_t)*key].unit].name)
                                     : "";
        explain_row(function, function->signature ? "{r}\t[{s},{s})" : "{r}\t[{s},{s})\t{}",
                    segment->reg, segment->start, segment->end, names);
    }
    explain_about(function, slot_entry(function, segments->items[(uint32_t)*first].start));
    explain(function, STEP_UNITS, "fixed-register",
            "{r} is named by the code itself in {n segment}, where no virtual register can have "
            "{}.",
            family, rows, function->signature ? "it" : "those units of it");
}

static void explain_units(Function *function, const Numbers *families) {
    OWNED UnitSegments all = {0}, in_block = {0};
    OWNED Keys order = {0};
    each_block (block, function) {
        block_unit_segments(function, block, &in_block);
        vector_each (UnitSegment, segment, &in_block) {
            vector_push(&order, (uint64_t)families->items[segment->unit] << 32 | all.count);
            vector_push(&all, *segment);
        }
    }
    keys_sort(&order);
    for (uint32_t first = 0, end = 0; first < order.count; first = end) {
        Register family = (Register)(order.items[first] >> 32);
        while (end < order.count && order.items[end] >> 32 == family)
            end++;
        explain_family(function, family, &all, order.items + first, order.items + end);
    }
}

static void explain_clobber(Function *function, const Instruction *call, const Numbers *families) {
    const Mask *mask = instruction_mask(function, call);
    if (!mask->known) {
        explain(function, STEP_CLOBBER, "unknown-mask",
                "The call at {i} destroys the registers outside {}, which the target's description "
                "does not list.",
                call, mask->name);
        return;
    }
    OWNED Bits listed = {0};
    const char *kept = "";
    vector_each (Register, family, families) {
        if (bits_has(&listed, *family) || !bits_has(&mask->preserved, *family) ||
            is_reserved(function, *family) || !physical_of(function, *family)->allocatable)
            continue;
        bits_add(&listed, *family);
        kept = phrase(function, "{} {r}", kept, *family);
    }
    explain_note(function, "It preserves:{}", *kept ? kept : " nothing");
    explain(function, STEP_CLOBBER, "call-mask",
            "The call at {i} destroys every register that {} does not preserve, so a value live "
            "across {s} must be in one that it does, or on the stack.",
            call, function->signature ? "the calling convention" : mask->name,
            slot_at(call, SLOT_REGISTER));
}

static bool run(Run *run) {
    Function *function = run->function;
    if (!explaining(function))
        return true;
    explain_numbering(function);
    // In the order of the code, so that stepping reads down the page.
    OWNED Bits explained = {0};
    each_entry (entry, function) {
        each_operand (operand, entry) {
            Register reg = register_in(operand);
            if (!is_virtual(reg) || entry->debug || bits_has(&explained, virtual_index(reg)) ||
                !keep_going(function, "intervals", entry_key(function, entry),
                            entry_key(function, function->end)))
                continue;
            bits_add(&explained, virtual_index(reg));
            explain_register(function, reg);
        }
    }
    OWNED Numbers families = {0};
    name_unit_families(function, &families);
    explain_units(function, &families);
    each_entry (entry, function)
        if (instruction_mask(function, entry))
            explain_clobber(function, entry, &families);
    return true;
}

static bool wanted(const Function *function, const PassOptions *options) {
    (void)function;
    (void)options;
    return true;
}

const Pass intervals_pass = {
    .name = "intervals",
    .summary = "Numbers the code, and finds where each register is live and with which value.",
    .wanted = wanted,
    .run = run,
    .only_looks = true,
};
