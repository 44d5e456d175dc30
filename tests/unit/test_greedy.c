// The greedy allocator's decisions, and the two structures under it against brute force.
#include "engine/alloc/interval_union.h"
#include "engine/analysis/statistics.h"
#include "engine/base/cut.h"
#include "engine/driver/pipeline.h"

#include <math.h>

#include "tests/unit/fixture.h"

#define ALLOCATED "allocate,rewrite,check"
#define CALL "CALL64pcrel32 &f, csr_64, implicit $rsp\n"
#define LOAD(n) "%" #n ":fr64 = MOVSDrm_alt $rsp, 1, $noreg, " #n ", $noreg\n"
#define STORE(n) "MOVSDmr $rsp, 1, $noreg, " #n ", $noreg, %" #n "\n"
#define BRANCH(to)                                                                                 \
    "TEST64rr $rsp, $rsp, implicit-def $eflags\nJCC_1 %bb." #to ", 4, implicit $eflags\n"

static Statistics allocate(const char *body, const char *steps) {
    Fixture fixture = fixture_read("x86-64", "", body);
    fixture_run(&fixture, ALLOCATED, steps);
    Statistics totals = function_statistics(fixture.function);
    fixture_free(&fixture);
    return totals;
}

static void a_rare_call_in_a_loop_pays_for_the_reload(void **state) {
    (void)state;
    Statistics totals =
        allocate("bb.0:\n" LOAD(0) "bb.1:\nsuccessors: %bb.2(1), %bb.3(99)\n" STORE(0)
                     BRANCH(3) "bb.2:\n" CALL "bb.3:\n" BRANCH(1) "bb.4:\nRET 0\n",
                 "split/around-calls ");
    assert_int_equal(totals.reloads, 1);
    assert_true(totals.reload_cost < 0.2 && totals.spill_cost < 0.2);
}

static void a_value_is_stored_once_however_many_calls_it_crosses(void **state) {
    (void)state;
    Statistics totals = allocate("bb.0:\n" LOAD(0) STORE(0) CALL STORE(0) STORE(0) STORE(0)
                                     CALL STORE(0) STORE(0) "RET 0\n",
                                 "split/within-block ");
    assert_int_equal(totals.spills, 1);
    assert_int_equal(totals.reloads, 2);
}

static void a_store_leaves_the_loop_for_the_def(void **state) {
    (void)state;
    Statistics totals = allocate("bb.0:\n" LOAD(0) "bb.1:\n" STORE(0) STORE(0) CALL STORE(0)
                                     STORE(0) BRANCH(1) "bb.2:\nRET 0\n",
                                 "spill/no-register ");
    assert_true(fabs(totals.spill_cost - 1) < 1e-9);
}

// Both arms of a rare branch call, so the def is too frequent a place and the arms are two.
static void one_store_serves_the_branches_below_it(void **state) {
    (void)state;
    Statistics totals =
        allocate("bb.0:\n" LOAD(0) "bb.1:\nsuccessors: %bb.2(1), %bb.5(999)\n" STORE(0)
                     BRANCH(5) "bb.2:\n" STORE(0) BRANCH(4) "bb.3:\n" STORE(0)
                         CALL STORE(0) "JMP_1 %bb.5\nbb.4:\n" STORE(0)
                             CALL STORE(0) "bb.5:\n" STORE(0) BRANCH(1) "bb.6:\nRET 0\n",
                 "move-stores/cheapest-cut ");
    assert_int_equal(totals.spills, 1);
    assert_true(totals.spill_cost < 0.1);
}

// Each arm of the first branch defines the value, so no def dominates the place for its store.
static void one_store_serves_the_defs_above_it(void **state) {
    (void)state;
    Statistics totals = allocate("bb.0:\n" BRANCH(2) "bb.1:\n" LOAD(0) "JMP_1 %bb.3\nbb.2:\n" LOAD(
                                     0) "bb.3:\n" STORE(0) CALL STORE(0) "RET 0\n",
                                 "spill/no-register ");
    assert_int_equal(totals.spills, 1);
    assert_int_equal(totals.reloads, 1);
}

static void check_code(const char *body, const char *steps, const char *wanted) {
    Fixture fixture = fixture_read("x86-64", "", body);
    fixture_run(&fixture, ALLOCATED, steps);
    fixture_has(&fixture, wanted);
    fixture_free(&fixture);
}

#define CALLS_WITH(odds)                                                                           \
    "bb.0:\nliveins: $rdi\nsuccessors: %bb.1(" #odds "), %bb.2(99)\n%0:gr64 = COPY $rdi\n" BRANCH( \
        2) "bb.1:\n" CALL                                                                          \
           "bb.2:\nMOV64mi32 %0, 1, $noreg, 0, $noreg, 7\n" BRANCH(                                \
               4) "bb.3:\nNOOP\nbb.4:\nRET 0\n"

static void an_argument_leaves_its_register_only_for_a_rare_call(void **state) {
    (void)state;
    assert_true(allocate(CALLS_WITH(1), "split/around-hint ").copy_cost < 0.05);
    assert_int_equal(allocate(CALLS_WITH(99), "assign/").copies, 1);
}

#define SHIFT_BY_0 "bb.0:\n%0:gr32 = MOV32rm $rsp, 1, $noreg, 0, $noreg\n$cl = COPY %0.sub_8bit\n"
#define SHIFT "SHR32mCL $rsp, 1, $noreg, 4, $noreg, implicit-def dead $eflags, implicit $cl\n"
#define KEEP_0 "MOV32mr $rsp, 1, $noreg, 8, $noreg, %0\nRET 0\n"

static void a_register_shares_with_a_copy_of_itself_while_neither_changes(void **state) {
    (void)state;
    assert_int_equal(allocate(SHIFT_BY_0 SHIFT KEEP_0, "assign/hint ").copies, 0);
    assert_int_equal(allocate(SHIFT_BY_0 "%0 = NOT32r %0\n" SHIFT KEEP_0, "assign/").copies, 1);
    assert_int_equal(allocate(SHIFT_BY_0 "$cl = NOT8r $cl\n" SHIFT KEEP_0, "assign/").copies, 1);
    assert_int_equal(allocate(SHIFT_BY_0 "$ch = MOV8ri 1\n" SHIFT KEEP_0, "assign/").copies, 1);
}

#define FROM_POOL                                                                                  \
    "%0:fr64 = MOVSDrm_alt $rip, 1, $noreg, %const.0, $noreg :: (load (s64) from constant-pool)\n"
#define CONSTANT "bb.0:\n" FROM_POOL

static void a_constant_is_read_from_its_pool(void **state) {
    (void)state;
    Statistics totals = allocate(CONSTANT CALL STORE(0) "RET 0\n", "spill-code/loaded-again ");
    assert_int_equal(totals.spills + totals.reloads, 0);
    check_code(CONSTANT CALL LOAD(1) "%1 = ADDSDrr %1, %0, implicit $mxcsr\n" STORE(1) "RET 0\n",
               "spill-code/loaded-again ", "$xmm0 = ADDSDrm $xmm0, $rip, 1, _, %const.0, _");
}

#define ADD_TO_0 LOAD(1) "%0 = ADDSDrr %0, %1, implicit $mxcsr\n"

static void a_reload_that_only_a_constant_reaches_repeats_it(void **state) {
    (void)state;
    Statistics totals =
        allocate(CONSTANT CALL ADD_TO_0 STORE(0) "RET 0\n", "rematerialise/instead-of-reload ");
    assert_int_equal(totals.spills + totals.reloads, 0);
    totals = allocate(CONSTANT "bb.1:\n" CALL ADD_TO_0 STORE(0) BRANCH(1) "bb.2:\nRET 0\n",
                      "spill-code/stack ");
    assert_int_equal(totals.reloads, 1);
}

#define MAY_THROW "successors: %bb.5, %bb.6\n"

// The loop makes it worth moving the stores.
static void a_repeat_after_a_call_that_throws_leaves_the_store_before_it(void **state) {
    (void)state;
    allocate("bb.0:\n" BRANCH(2) "bb.1:\n" MAY_THROW FROM_POOL CALL STORE(
                 0) "JMP_1 %bb.5\nbb.2:\n" LOAD(0) "bb.3:\n" STORE(0) STORE(0) CALL STORE(0)
                 BRANCH(3) "bb.4:\n" MAY_THROW CALL
                           "bb.5:\nRET 0\nbb.6 (landing-pad):\n" STORE(0) "RET 0\n",
             "rematerialise/instead-of-reload ");
}

static void a_zero_is_made_again_where_the_flags_are_live(void **state) {
    (void)state;
    check_code(
        "bb.0:\n%0:gr32 = MOV32r0 implicit-def dead $eflags\n"
        "CALL64pcrel32 &f, csr_noregs, implicit $rsp\nTEST64rr $rsp, $rsp, implicit-def $eflags\n"
        "MOV32mr $rsp, 1, $noreg, 8, $noreg, %0\n$al = SETCCr 4, implicit $eflags\nRET 0, $al\n",
        "spill-code/rematerialised ", "$eax = MOV32ri 0");
}

#define ARGUMENT                                                                                   \
    "bb.0:\n%0:fr64 = MOVSDrm_alt %fixed-stack.0, 1, $noreg, 0, $noreg :: (load (s64) from "       \
    "%fixed-stack.0)\n"

static void a_stack_argument_is_loaded_again_unless_it_may_change(void **state) {
    (void)state;
    assert_int_equal(allocate(ARGUMENT CALL STORE(0) "RET 0\n", "spill-code/loaded-again ").spills,
                     0);
    allocate(ARGUMENT "MOV64mi32 %fixed-stack.0, 1, $noreg, 0, $noreg, 7\n" CALL STORE(0) "RET 0\n",
             "spill-code/stack ");
    allocate(ARGUMENT
             "$rdi = LEA64r %fixed-stack.0, 1, $noreg, 0, $noreg\n" CALL STORE(0) "RET 0\n",
             "spill-code/stack ");
}

#define SPILLED_VARIABLE                                                                           \
    "bb.0:\n" LOAD(0) "DBG_VALUE %0, $noreg, !1, !DIExpression()\n" CALL STORE(0)

static void a_debug_value_names_a_slot_that_nothing_overwrites(void **state) {
    (void)state;
    check_code(SPILLED_VARIABLE "RET 0\n", "spill-code/stack ",
               "DBG_VALUE %stack.0, 0, !1, !DIExpression()");
    check_code(SPILLED_VARIABLE LOAD(1) CALL STORE(1) "RET 0\n", "spill-code/stack ",
               "DBG_VALUE _, _, !1, !DIExpression()");
}

static void values_that_are_never_spilled_together_share_a_slot(void **state) {
    (void)state;
    allocate("bb.0:\n" LOAD(0) CALL STORE(0) LOAD(1) CALL STORE(1) "RET 0\n",
             "share-slot/never-overlap ");
}

static void a_constant_is_computed_again_and_needs_no_slot(void **state) {
    (void)state;
    Statistics totals = allocate("bb.0:\n%0:fr64 = FsFLD0SD\n" CALL STORE(0) "RET 0\n",
                                 "spill-code/rematerialised ");
    assert_int_equal(totals.spills + totals.reloads, 0);
    assert_int_equal(totals.instructions, 4);
}

static void a_reload_folds_into_its_reader(void **state) {
    (void)state;
    Statistics totals = allocate(
        "bb.0:\n" LOAD(0) CALL LOAD(1) "%1 = ADDSDrr %1, %0, implicit $mxcsr\n" STORE(1) "RET 0\n",
        "spill-code/stack ");
    assert_int_equal(totals.reloads, 1);
    assert_int_equal(totals.instructions, 7);
}

static void too_few_registers_names_the_instruction_and_the_holders(void **state) {
    (void)state;
    Fixture fixture = fixture_read(
        "aarch64", "",
        "bb.0:\n%0:gpr64 = LDRXui $sp, 0\n%1:gpr64 = LDRXui $sp, 1\n%2:gpr64 = LDRXui $sp, 2\n"
        "%3:gpr64 = MADDXrrr %0, %1, %2\nSTRXui %3, $sp, 0\nRET_ReallyLR\n");
    Error error;
    assert_false(
        pipeline_run(fixture.function, &(PassOptions){.register_limit = 2}, NULL, NULL, &error));
    fixture_check_contains(error.message, "MADDXrrr");
    fixture_check_contains(error.message, "needs 3 registers at once");
    fixture_check_contains(error.message, "class gpr64, which has 2: $x8 is taken by %");
    fixture_free(&fixture);
}

enum { NODES = 8 };

static double cost_of_sides(uint32_t in, const double *surplus, double links[NODES][NODES]) {
    double cost = 0;
    for (uint32_t node = 0; node < NODES; node++) {
        cost += in >> node & 1 ? 0 : surplus[node];
        for (uint32_t other = 0; other < NODES; other++)
            cost += in >> node & ~in >> other & 1 ? links[node][other] : 0;
    }
    return cost;
}

static void the_cut_is_the_cheapest_of_all(void **state) {
    (void)state;
    Cut cut = {0};
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        double surplus[NODES], links[NODES][NODES] = {{0}}, least = INFINITY;
        cut_reset(&cut, NODES);
        for (uint32_t node = 0; node < NODES; node++) {
            cut.nodes.items[node].surplus = surplus[node] = fixture_random(&seed, 21) - 10.0;
            for (uint32_t other = 0; other < node; other++)
                if (!fixture_random(&seed, 3))
                    cut_link(&cut, node, other, links[node][other] = fixture_random(&seed, 8),
                             links[other][node] = fixture_random(&seed, 8));
        }
        for (uint32_t in = 0; in < 1U << NODES; in++)
            least = fmin(least, cost_of_sides(in, surplus, links));
        double wanted = fixture_random(&seed, 12);
        if (!cut_solve(&cut, wanted)) {
            assert_true(cost_of_sides(0, surplus, links) - least <= wanted);
            continue;
        }
        uint32_t found = 0;
        for (uint32_t node = 0; node < NODES; node++)
            found |= (uint32_t)cut_is_in(&cut, node) << node;
        assert_true(cost_of_sides(found, surplus, links) == least);
    }
    cut_free(&cut);
}

static void occupancy_agrees_with_a_plain_array(void **state) {
    (void)state;
    enum { LENGTH = 1500 };
    Text body = {0};
    text_add(&body, "bb.0:\n");
    for (uint32_t index = 0; index < LENGTH + 4; index++)
        text_add(&body, "NOOP\n");
    Fixture fixture = fixture_read("x86-64", "", body.bytes);
    const Function *function = fixture.function;
    Instruction *const *at = function->entries.items + 2;
    IntervalUnion occupancy = {0};
    uint32_t lengths[LENGTH] = {0};
    bool taken[LENGTH + 4] = {false};
    for (uint64_t round = 0, seed = 1; round < 20000; round++) {
        uint32_t start = fixture_random(&seed, LENGTH),
                 length = lengths[start] ? lengths[start] : 1 + fixture_random(&seed, 3);
        Segment segment = {slot_at(at[start], SLOT_REGISTER),
                           slot_at(at[start + length], SLOT_REGISTER), 0};
        Range range = {.segments = {&segment, 1, 1}};
        bool overlaps = memchr(taken + start, true, length);
        assert_int_equal(union_overlaps(function, &occupancy, &range), overlaps);
        if (lengths[start])
            union_remove_range(function, &occupancy, &range);
        else if (!overlaps && round < 10000)
            union_add_range(function, &occupancy, &range, 0);
        else
            continue;
        lengths[start] = overlaps ? 0 : length;
        memset(taken + start, !overlaps, length);
    }
    union_free(&occupancy);
    fixture_free(&fixture);
    text_free(&body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rare_call_in_a_loop_pays_for_the_reload),
        cmocka_unit_test(a_value_is_stored_once_however_many_calls_it_crosses),
        cmocka_unit_test(a_store_leaves_the_loop_for_the_def),
        cmocka_unit_test(one_store_serves_the_branches_below_it),
        cmocka_unit_test(one_store_serves_the_defs_above_it),
        cmocka_unit_test(an_argument_leaves_its_register_only_for_a_rare_call),
        cmocka_unit_test(a_register_shares_with_a_copy_of_itself_while_neither_changes),
        cmocka_unit_test(a_constant_is_read_from_its_pool),
        cmocka_unit_test(a_reload_that_only_a_constant_reaches_repeats_it),
        cmocka_unit_test(a_repeat_after_a_call_that_throws_leaves_the_store_before_it),
        cmocka_unit_test(a_zero_is_made_again_where_the_flags_are_live),
        cmocka_unit_test(a_stack_argument_is_loaded_again_unless_it_may_change),
        cmocka_unit_test(a_debug_value_names_a_slot_that_nothing_overwrites),
        cmocka_unit_test(values_that_are_never_spilled_together_share_a_slot),
        cmocka_unit_test(a_constant_is_computed_again_and_needs_no_slot),
        cmocka_unit_test(a_reload_folds_into_its_reader),
        cmocka_unit_test(too_few_registers_names_the_instruction_and_the_holders),
        cmocka_unit_test(the_cut_is_the_cheapest_of_all),
        cmocka_unit_test(occupancy_agrees_with_a_plain_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
