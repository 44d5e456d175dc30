// copy-source, dead-lanes and rename-subregs, a rule at a time. The checker judges each result.
#include "engine/check/check.h"
#include "engine/ir/copy.h"
#include "engine/ir/edit.h"
#include "tests/unit/fixture.h"

static void expect(const char *target, const char *passes, const char *body, const char *steps,
                   const char *lines) {
    Fixture fixture = fixture_read(target, "", body);
    fixture.function->tracks_lanes = true;
    each_virtual (reg, fixture.function)
        edit_forget_interval(fixture.function, reg);
    fixture_run(&fixture, passes, steps);
    fixture_has(&fixture, lines);
    fixture_free(&fixture);
}

#define COPY_SOURCE "copy-source,check"
#define TWO_WORDS "bb.0:\n%0:gpr64 = COPY $x0\n%1:gpr64 = COPY $x1\n"

static void a_round_trip_through_another_file_goes(void **state) {
    (void)state;
    expect("aarch64", COPY_SOURCE,
           TWO_WORDS "%2:fpr64 = COPY killed %0\n%3:fpr64 = COPY %1\n"
                     "%4:dd = REG_SEQUENCE %2, %subreg.dsub0, %3, %subreg.dsub1\n"
                     "%5:dd = INSERT_SUBREG %4, %2, %subreg.dsub1\n"
                     "%6:gpr64 = EXTRACT_SUBREG %5, %subreg.dsub0\nRET_ReallyLR implicit %6\n",
           "new-source/same-file remove-def/bypassed remove-def/bypassed remove-def/bypassed ",
           "%6 = COPY %0");
}

static void a_widened_value_is_found_in_its_subregister(void **state) {
    (void)state;
    expect("aarch64", COPY_SOURCE,
           TWO_WORDS "%2:fpr64 = COPY %1\n%3:fpr128 = SUBREG_TO_REG 0, %2, %subreg.dsub\n"
                     "%4:gpr64 = COPY %3.dsub\nRET_ReallyLR implicit %4, implicit %3\n",
           "new-source/same-file ", "%4 = COPY %1");
}

static void each_obstacle_ends_the_walk(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"%2:fpr64 = COPY $d0\n%9:gpr64 = COPY %2\n", "physical-register"},
        {"%2:fpr64 = COPY undef %0\n%9:gpr64 = COPY %2\n", "undefined"},
        {"%2:fpr64 = COPY %0\n%0 = COPY %1\n%9:gpr64 = COPY %2\n", "not-ssa"},
        {"%2:fpr64 = COPY %0\n%9:gpr32 = COPY %2.ssub\n", "no-such-part"},
        {"%2:fpr64 = COPY %0\n%3:dd = REG_SEQUENCE %2, %subreg.dsub0, %2, %subreg.dsub1\n"
         "%9:gpr32 = COPY %3.ssub\n",
         "part-of-part"},
        {"%2:fpr32 = COPY %0.sub_32\n%3:fpr64 = INSERT_SUBREG undef %4:fpr64, %2, %subreg.ssub\n"
         "%9:gpr64 = COPY %3\n",
         "several-parts"},
        {"%2:fpr32 = COPY %0.sub_32\n%3:gpr32 = COPY %2\n"
         "%9:gpr64 = SUBREG_TO_REG 0, %3, %subreg.sub_32\n",
         "upper-bits"},
        {"%2:fpr64 = COPY %0\nbb.1:\n%3:fpr64 = PHI %2, %bb.0\n%9:gpr64 = COPY %3\n", "phi"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Text body = {0}, step = {0};
        text_format(&body, "%s%sRET_ReallyLR implicit %%9\n", TWO_WORDS, cases[index][0]);
        text_format(&step, "keep-source/%s ", cases[index][1]);
        expect("aarch64", COPY_SOURCE, body.bytes, step.bytes, "RET_ReallyLR implicit %9");
        text_free(&body);
        text_free(&step);
    }
}

#define BITCAST_LOOP(again)                                                                        \
    "bb.0:\n%0:gr32 = COPY $edi\n%1:fr32 = MOVDI2SSrr %0\n"                                        \
    "bb.1:\n%2:fr32 = PHI %1, %bb.0, " again ", %bb.1\n%3:gr32 = MOVSS2DIrr %2\n"                  \
    "%4:gr32 = INC32r %3, implicit-def $eflags\n%5:fr32 = MOVDI2SSrr %4\n"                         \
    "JCC_1 %bb.1, 4, implicit $eflags\nbb.2:\nRET 0, %4\n"

static void a_bitcast_is_rewritten_through_a_phi_but_not_a_cycle(void **state) {
    (void)state;
    expect("x86-64", COPY_SOURCE, BITCAST_LOOP("%5"), "new-source/through-phis remove-def/",
           "%6 = PHI %0 bb.0, %4 bb.1\n%3 = COPY %6\n%4 = INC32r %3\nJCC_1 bb.1, 4");
    expect("x86-64", COPY_SOURCE, BITCAST_LOOP("%2"), "keep-source/cycle ", "%3 = MOVSS2DIrr %2");
}

static void the_checker_rejects_a_wrong_source_for_a_bitcast(void **state) {
    (void)state;
    for (uint32_t source = 0; source < 2; source++) {
        Fixture fixture = fixture_read("x86-64", "",
                                       "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32 = COPY $esi\n"
                                       "%2:fr32 = MOVDI2SSrr %0\n%3:gr32 = MOVSS2DIrr %2\n"
                                       "RET 0, %3\n");
        Function *function = fixture.function;
        Function *input = function_copy(function);
        Instruction *bitcast = function->end->previous->previous;
        edit_insert_copy(function, bitcast, bitcast->operands[0], use_of(VIRTUAL_BIT | source, 0),
                         ROLE_INPUT, bitcast);
        edit_remove(function, bitcast);
        Judgement judgement = check(input, function);
        assert_int_equal(judgement.verdict, source ? VERDICT_WRONG : VERDICT_PROVED);
        judgement_free(&judgement);
        function_free(input);
        fixture_free(&fixture);
    }
}

static void a_lane_that_only_goes_round_a_loop_is_dead(void **state) {
    (void)state;
    expect("aarch64", "dead-lanes,phi-elim,two-address,coalesce,allocate,rewrite,check",
           "bb.0:\n%0:fpr128 = MOVIv2d_ns 0\n%1:fpr128 = MOVIv2d_ns 1\n"
           "%2:qq = REG_SEQUENCE %0, %subreg.qsub0, %1, %subreg.qsub1\n"
           "bb.1:\n%3:qq = PHI %2, %bb.0, %5, %bb.1\n%4:fpr128 = FNEGv4f32 %3.qsub0\n"
           "%5:qq = INSERT_SUBREG %3, %4, %subreg.qsub0\nCBZW $wzr, %bb.1\nbb.2:\nRET_ReallyLR\n",
           "mark-dead/no-lane-used mark-undef/result-unused ",
           "bb.1:\n$q0 = FNEGv4f32 $q0\nCBZW $wzr, bb.1");
}

static void the_top_of_a_register_survives_an_undefined_insertion(void **state) {
    (void)state;
    expect("x86-64", "dead-lanes,check",
           "bb.0:\n%0:gr64 = COPY $rdi\n%1:gr32 = IMPLICIT_DEF\n"
           "%2:gr64 = INSERT_SUBREG %0, %1, %subreg.sub_32bit\nRET 0, %2\n",
           "mark-undef/not-defined ", "%2 = INSERT_SUBREG %0, undef %1, sub_32bit\nRET 0, %2");
}

static void a_component_is_defined_on_every_path(void **state) {
    (void)state;
    expect("aarch64", "rename-subregs,check",
           "bb.0:\nundef %0.qsub0:qq = MOVIv2d_ns 0\nCBZW $wzr, %bb.2\n"
           "bb.1:\n%0.qsub1 = MOVIv2d_ns 1\n"
           "bb.2:\nDBG_VALUE %0, $noreg\nRET_ReallyLR implicit %0.qsub0, implicit %0.qsub1\n",
           "separate/independent-lanes ", "%1 = IMPLICIT_DEF\nCBZW $wzr, bb.2");
}

static void tied_operands_stay_together(void **state) {
    (void)state;
    expect("aarch64", "rename-subregs,allocate,check",
           "bb.0:\nundef %0.qsub0:qq = MOVIv2d_ns 0\n"
           "%0.qsub1 = INSvi32gpr undef %0.qsub1, 0, $wzr\n"
           "RET_ReallyLR implicit %0.qsub0, implicit %0.qsub1\n",
           "separate/independent-lanes ", "undef %1.qsub1 = INSvi32gpr undef %1.qsub1, 0, $wzr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_trip_through_another_file_goes),
        cmocka_unit_test(a_widened_value_is_found_in_its_subregister),
        cmocka_unit_test(each_obstacle_ends_the_walk),
        cmocka_unit_test(a_bitcast_is_rewritten_through_a_phi_but_not_a_cycle),
        cmocka_unit_test(the_checker_rejects_a_wrong_source_for_a_bitcast),
        cmocka_unit_test(a_lane_that_only_goes_round_a_loop_is_dead),
        cmocka_unit_test(the_top_of_a_register_survives_an_undefined_insertion),
        cmocka_unit_test(a_component_is_defined_on_every_path),
        cmocka_unit_test(tied_operands_stay_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
