// Intervals against liveness and reaching defs, solved for every point of random code.
#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/analysis/units.h"
#include "engine/ir/edit.h"

#include "tests/unit/fixture.h"

enum { PROGRAMS = 3000, MOST_BLOCKS = 9, MOST_ENTRIES = 64 };

#define REGISTER VIRTUAL_BIT

// By entry id, just before and after it. A set of defs has a bit for each one's entry id.
typedef struct Facts {
    bool reads[MOST_ENTRIES], writes[MOST_ENTRIES], ends[MOST_ENTRIES];
    bool live_before[MOST_ENTRIES], live_after[MOST_ENTRIES];
    uint64_t defs_before[MOST_ENTRIES], defs_after[MOST_ENTRIES];
} Facts;

static void find_effects(const Function *function, Lanes lanes, Facts *facts) {
    each_entry (entry, function) {
        each_operand (operand, entry) {
            bool touches = operand_lanes(function, operand) & lanes;
            bool def = operand->flags & IS_DEF, undef = operand->flags & IS_UNDEF;
            bool keeps_rest = def && operand->subregister && lanes == ALL_LANES;
            facts->reads[entry->id] |= touches && !undef && (!def || keeps_rest);
            facts->writes[entry->id] |= def && touches;
            facts->ends[entry->id] |= def && (touches || undef);
        }
    }
}

static void flow_between(Facts *facts, const Instruction *from, const Instruction *to) {
    facts->live_after[from->id] |= facts->live_before[to->id];
    facts->defs_before[to->id] |= facts->defs_after[from->id];
}

static Facts solve(const Function *function, Lanes lanes) {
    Facts facts = {0}, before;
    find_effects(function, lanes, &facts);
    do {
        before = facts;
        for (const Instruction *entry = function->first; entry->next; entry = entry->next) {
            uint32_t id = entry->id;
            facts.live_before[id] = facts.reads[id] || (facts.live_after[id] && !facts.ends[id]);
            facts.defs_after[id] =
                facts.ends[id] ? (uint64_t)facts.writes[id] << id : facts.defs_before[id];
            if (entry->next->opcode != OP_NONE)
                flow_between(&facts, entry, entry->next);
            else
                vector_each (Edge, edge, &entry->block->successors)
                    flow_between(&facts, entry, edge->block->label);
        }
    } while (memcmp(&before, &facts, sizeof facts) != 0);
    return facts;
}

// The defs that a value stands for, through any PHI-defs.
static uint64_t defs_of(const Function *function, const Range *range, uint32_t value) {
    uint64_t defs = 0, values = value == NO_VALUE ? 0 : UINT64_C(1) << value;
    for (uint64_t before = 0; before != values;) {
        before = values;
        for (value = 0; value < range->values.count; value++) {
            const Instruction *at = slot_entry(function, range->values.items[value]);
            if (!(values >> value & 1))
                continue;
            if (at->opcode != OP_NONE) {
                defs |= UINT64_C(1) << at->id;
                continue;
            }
            vector_each (Block *, from, &at->block->predecessors) {
                uint32_t arriving = range_value_before(function, range, block_end(*from));
                values |= arriving == NO_VALUE ? 0 : UINT64_C(1) << arriving;
            }
        }
    }
    return defs;
}

static void check_point(const Function *function, const Range *range, Slot slot, uint64_t defs) {
    uint32_t value = range_value_at(function, range, slot);
    assert_int_equal(value != NO_VALUE, defs != 0);
    assert_int_equal(defs_of(function, range, value), defs);
}

// Without a PHI-def, each edge that brings a value brings the one that is live in.
static void check_edges(const Function *function, const Range *range, const Block *block) {
    uint32_t value = range_value_at(function, range, block_start(block));
    if (value == NO_VALUE || range->values.items[value] == block_start(block))
        return;
    vector_each (Block *, from, &block->predecessors) {
        uint32_t arriving = range_value_before(function, range, block_end(*from));
        assert_true(arriving == value || arriving == NO_VALUE);
    }
}

static void check_range(const Function *function, const Range *range) {
    Facts facts = solve(function, range->lanes);
    vector_each (Segment, segment, &range->segments) {
        assert_true(slot_before(function, segment->start, segment->end));
        if (segment != range->segments.items)
            assert_true(slot_before(function, segment[-1].end, segment->start) ||
                        (segment[-1].end == segment->start && segment[-1].value != segment->value));
    }
    each_block (block, function) {
        check_edges(function, range, block);
        each_instruction (at, block) {
            uint64_t own = (uint64_t)facts.writes[at->id] << at->id;
            uint64_t before = facts.live_before[at->id] ? facts.defs_before[at->id] : 0;
            uint64_t after = facts.live_after[at->id] ? facts.defs_after[at->id] : 0;
            bool early = own && at->operands[0].flags & IS_EARLY_CLOBBER;
            check_point(function, range, slot_at(at, SLOT_BLOCK), before);
            check_point(function, range, slot_at(at, SLOT_EARLY), early ? own : before);
            check_point(function, range, slot_at(at, SLOT_REGISTER), own ? own : after);
            check_point(function, range, slot_at(at, SLOT_DEAD), after);
        }
    }
}

static void check_interval(Function *function) {
    const Interval *interval = interval_of(function, REGISTER);
    check_range(function, &interval->main);
    assert_int_equal(interval->undefined_read != NULL,
                     solve(function, ALL_LANES).live_before[function->first->id]);
    Lanes covered = 0;
    vector_each (Range, subrange, &interval->subranges) {
        assert_false(covered & subrange->lanes);
        covered |= subrange->lanes;
        check_range(function, subrange);
    }
    bool has_subregisters = false;
    Lanes written = 0;
    uint32_t operands = 0;
    each_entry (entry, function) {
        each_operand (operand, entry) {
            operands += register_in(operand) == REGISTER;
            has_subregisters |=
                operand->subregister && (operand->flags & IS_DEF || !(operand->flags & IS_UNDEF));
            written |= operand->flags & IS_DEF ? operand_lanes(function, operand) : 0;
        }
    }
    assert_int_equal(covered, has_subregisters ? written : 0);
    assert_int_equal(register_operand_count(function, REGISTER), operands);
}

static Operand random_operand(Function *function, uint64_t *seed, bool subregisters,
                              uint16_t flags) {
    static const char *const names[] = {"qsub0", "qsub1", "qsub2", "qsub0_qsub1"};
    uint32_t choice = fixture_random(seed, COUNT_OF(names) + 2);
    Operand operand = use_of(REGISTER, 0);
    if (subregisters && choice < COUNT_OF(names))
        operand.subregister =
            (uint16_t)target_subregister(function->target, names[choice], strlen(names[choice]));
    bool may_be_undef = operand.subregister || !(flags & IS_DEF);
    operand.flags = flags | (may_be_undef && !fixture_random(seed, 4) ? IS_UNDEF : 0);
    return operand;
}

// A def, a read, or both; an early-clobber def has its read tied to it.
static void add_instruction(Function *function, uint64_t *seed, bool subregisters) {
    uint32_t choice = fixture_random(seed, 8);
    bool early = choice == 0 || choice == 3;
    Operand operands[] = {
        random_operand(function, seed, subregisters, IS_DEF | (early ? IS_EARLY_CLOBBER : 0)),
        random_operand(function, seed, subregisters, 0)};
    if (choice == 3) {
        operands[0].tie = 2;
        operands[1].tie = 1;
        operands[1].subregister = operands[0].subregister;
    }
    Block *block = function->blocks.items[fixture_random(seed, function->blocks.count)];
    edit_insert(function, fixture_random(seed, 2) ? block->end : block->label->next,
                &(Instruction){.opcode = OP_KILL,
                               .operands = operands + (choice > 4),
                               .operand_count = choice == 3 || choice == 4 ? 2 : 1});
}

// Intervals are asked for between the edits, so one that is wrongly kept shows too.
static void check_random_programs(bool subregisters) {
    Fixture fixture = fixture_read("aarch64", "", "bb.0:");
    for (uint64_t round = 0, seed = 4; round < PROGRAMS; round++) {
        Function *function = fixture_restart(&fixture);
        function->tracks_lanes = true;
        edit_new_register(function, NULL, target_class(function->target, "qqq", 3));
        fixture_random_graph(function, &seed, 1 + round % MOST_BLOCKS);
        each_block (block, function)
            if (flow_of(function)->order_position.items[block->id] == UNREACHED)
                edit_add_edge(function, block->label->previous->block, block, 0);
        for (int batch = 0; batch < 3; batch++) {
            for (uint32_t count = fixture_random(&seed, 6); count--;)
                add_instruction(function, &seed, subregisters);
            Instruction *any =
                function->entries.items[fixture_random(&seed, function->entries.count)];
            if (any->opcode != OP_NONE && !any->removed)
                edit_remove(function, any);
            check_interval(function);
        }
    }
    fixture_free(&fixture);
}

static void whole_registers(void **state) {
    (void)state;
    check_random_programs(false);
}

static void lanes(void **state) {
    (void)state;
    check_random_programs(true);
}

static void assert_intervals(const char *body, const char *expected) {
    Fixture fixture = fixture_read("x86-64", "", body);
    each_virtual (reg, fixture.function) {
        print_interval(&fixture.code, fixture.function, interval_of(fixture.function, reg));
        text_add_character(&fixture.code, '\n');
    }
    assert_string_equal(fixture.code.bytes, expected);
    fixture_free(&fixture);
}

static void a_phi_def_stands_only_where_values_meet(void **state) {
    (void)state;
    assert_intervals("bb.0:\n %0:gr32 = MOV32ri 1\n JCC_1 %bb.2, 4, implicit undef $eflags\n"
                     "bb.1:\n %0 = MOV32ri 2\n"
                     "bb.2:\n"
                     "bb.3:\n JCC_1 %bb.3, 4, implicit undef $eflags\n"
                     "bb.4:\n RET 0, %0",
                     "[16r,48B:0)[64r,80B:1)[80B,144r:2) 0@16r 1@64r 2@80B-phi\n");
}

static void a_phi_reads_at_the_end_of_its_predecessor(void **state) {
    (void)state;
    assert_intervals("bb.0:\n %0:gr32 = MOV32ri 1\n"
                     "bb.1:\n %1:gr32 = PHI %0, %bb.0\n RET 0, %1",
                     "[16r,32B:0) 0@16r\n[48r,64r:0) 0@48r\n");
}

static void debug_and_bundled_instructions_take_no_slot(void **state) {
    (void)state;
    assert_intervals("bb.0:\n %0:gr32 = MOV32ri 1\n DBG_VALUE %0, $noreg\n"
                     " BUNDLE {\n %1:gr32 = COPY %0\n %2:gr32 = COPY internal %1\n }\n"
                     " DBG_VALUE %0, $noreg\n RET 0, %2",
                     "[16r,32r:0) 0@16r\n[32r,32d:0) 0@32r\n[32r,48r:0) 0@32r\n");
}

static void physical_registers_are_followed_by_unit(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "",
                                   "bb.0:\n liveins: $ax\n $ah = MOV8ri 1\n $bl = MOV8ri 2\n"
                                   "bb.1:\n RET 0, $ax, implicit $rsp");
    Function *function = fixture.function;
    UnitSegments segments = {0};
    block_unit_segments(function, function->first->block, &segments);
    vector_each (UnitSegment, segment, &segments)
        text_format(&fixture.code, "%s %u-%u,", function->target->units.items[segment->unit].name,
                    slot_number(function, segment->start), slot_number(function, segment->end));
    assert_int_equal(segments.count, 4);
    const char *const expected[] = {"al 0-48,", "ah 0-0,", "ah 16-48,", "bl 32-32,"};
    for (size_t index = 0; index < COUNT_OF(expected); index++)
        fixture_check_contains(fixture.code.bytes, expected[index]);
    vector_free(&segments);
    fixture_free(&fixture);
}

static void the_pass_explains_each_kind_of_value(void **state) {
    (void)state;
    Fixture fixture =
        fixture_read("x86-64", "",
                     "bb.0:\n early-clobber %0:gr32 = MOV32ri 1\n %1:gr32 = MOV32ri 2\n"
                     "bb.1:\n %0 = NOT32r %0\n CALL64pcrel32 &g, csr_64\n"
                     " JCC_1 %bb.1, 4, implicit undef $eflags\n"
                     "bb.2:\n $eax = COPY %0\n RET 0, $eax");
    fixture_run(&fixture, "intervals",
                "number/slot-indexes interval/several-values early-clobber/written-before-reads "
                "phi-def/values-meet dead-def/never-read units/fixed-register clobber/call-mask ");
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_registers),
        cmocka_unit_test(lanes),
        cmocka_unit_test(a_phi_def_stands_only_where_values_meet),
        cmocka_unit_test(a_phi_reads_at_the_end_of_its_predecessor),
        cmocka_unit_test(debug_and_bundled_instructions_take_no_slot),
        cmocka_unit_test(physical_registers_are_followed_by_unit),
        cmocka_unit_test(the_pass_explains_each_kind_of_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
