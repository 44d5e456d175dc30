// Each of the coalescer's rules on the smallest code that shows it. The checker judges the result.
#include <stdio.h>

#include "tests/unit/fixture.h"

#define ALLOCATED "coalesce,allocate,rewrite,check"

static void check_rule(const char *target, const char *body, const char *steps, const char *lines) {
    Fixture fixture = fixture_read(target, "", body);
    fixture_run(&fixture, "coalesce", steps);
    fixture_has(&fixture, lines);
    fixture_free(&fixture);
    fixture = fixture_read(target, "", body);
    fixture_run(&fixture, ALLOCATED, steps);
    fixture_free(&fixture);
}

static void overlapping_registers_with_one_value_are_joined(void **state) {
    (void)state;
    check_rule("x86-64",
               "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32 = COPY %0\n"
               "CMP32rr %0, %1, implicit-def $eflags\nRET 0\n",
               "join/values-agree merge/joined ", "CMP32rr %1, %1");
}

static void a_copy_whose_source_outlives_a_redefinition_stays(void **state) {
    (void)state;
    check_rule("x86-64",
               "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32 = COPY %0\n%1 = NOT32r %1\n"
               "CMP32rr %0, %1, implicit-def $eflags\nRET 0\n",
               "refuse-join/overwrites ", "%1 = COPY %0");
}

static void two_copies_of_one_value_are_the_same_value(void **state) {
    (void)state;
    // %0 stays apart, since it changes while the others are live.
    check_rule("x86-64",
               "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32 = COPY %0\n%2:gr32 = COPY %0\n%0 = NOT32r %0\n"
               "CMP32rr %1, %2, implicit-def $eflags\nCMP32rr %0, %1, implicit-def $eflags\n"
               "%2 = COPY %1\n$eax = COPY %2\nRET 0, $eax\n",
               "join/values-agree merge/joined ", "%2 = COPY %0\n%0 = NOT32r %0\nCMP32rr %2, %2");
}

static void a_cheap_def_is_repeated_when_the_join_fails(void **state) {
    (void)state;
    check_rule("x86-64",
               "bb.0:\n%0:gr32 = MOV32ri 7\n%1:gr32 = COPY %0\n%1 = NOT32r %1\n"
               "CMP32rr %0, %1, implicit-def $eflags\nRET 0\n",
               "refuse-join/overwrites rematerialise/join-refused ", "%1 = MOV32ri 7");
}

#define SUM_IN_A_LOOP(after)                                                                       \
    "bb.0:\n%0:gr32 = COPY $edi\nbb.1:\n%1:gr32 = MOV32rm $rsp, 1, $noreg, 0, $noreg\n"            \
    "%1 = ADD32rr %1, %0, implicit-def $eflags\n%0 = COPY %1\n" after                              \
    "JCC_1 %bb.1, 4, implicit $eflags\nbb.2:\n$eax = COPY %0\nRET 0, $eax\n"

static void commuting_the_def_removes_a_refused_copy(void **state) {
    (void)state;
    check_rule("x86-64", SUM_IN_A_LOOP(""), "commute/join-refused ", "%0 = ADD32rr %0, %1");
    check_rule("x86-64", SUM_IN_A_LOOP("TEST32rr %1, %1, implicit-def $eflags\n"), "refuse-join/",
               "%1 = ADD32rr %1, %0\n%0 = COPY %1");
}

#define COPIED_BACK(after)                                                                         \
    "bb.0:\n%0:gr32 = COPY $edi\nbb.1:\n%1:gr32 = COPY %0\n%1 = NOT32r %1\n"                       \
    "CMP32rr %0, %1, implicit-def $eflags\n%0 = COPY %1\n" after                                   \
    "JCC_1 %bb.1, 4, implicit $eflags\nbb.2:\n$eax = COPY %1\nRET 0, $eax\n"

static void a_copy_leaves_the_loop_that_ends_with_its_opposite(void **state) {
    (void)state;
    check_rule("x86-64", COPIED_BACK(""), "remove-copy/partly-redundant ", "bb.1:\n%1 = NOT32r %1");
    check_rule("x86-64", COPIED_BACK("%1 = NOT32r %1\n"), "refuse-join/", "bb.1:\n%1 = COPY %0");
}

#define COPIED_UNDER_LIVE_FLAGS(opcode)                                                            \
    "bb.0:\n%0:gr32 = " opcode " implicit-def dead $eflags\n"                                      \
    "TEST32rr $edi, $edi, implicit-def $eflags\n$eax = COPY %0\n"                                  \
    "$cl = SETCCr 4, implicit $eflags\nRET 0, $eax, $cl\n"

static void a_def_is_not_repeated_so_as_to_clobber_live_flags(void **state) {
    (void)state;
    check_rule("x86-64", COPIED_UNDER_LIVE_FLAGS("MOV32r1"), "refuse-join/physical-register ",
               "$eax = COPY %0");
    check_rule("x86-64", COPIED_UNDER_LIVE_FLAGS("MOV32r0"), "rematerialise/physical-register ",
               "$eax = MOV32ri 0");
}

static void a_narrow_register_becomes_a_part_of_a_wide_one(void **state) {
    (void)state;
    check_rule("x86-64",
               "bb.0:\n%0:gr32 = MOV32rr $edi\n%1:gr64 = SUBREG_TO_REG 0, %0, %subreg.sub_32bit\n"
               "$rax = COPY %1\nRET 0, $rax\n",
               "join/part merge/joined ", "undef %1.sub_32bit = MOV32rr $edi");
}

static void classes_narrow_or_forbid_the_join(void **state) {
    (void)state;
    check_rule("x86-64",
               "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32_abcd = COPY %0\n%2:fr32 = COPY %1\n"
               "$xmm0 = COPY %2\nRET 0, $xmm0\n",
               "join/cross-class merge/joined refuse-join/no-common-class ", "%2 = COPY %1");
}

static void defs_of_different_lanes_keep_each_other(void **state) {
    (void)state;
    check_rule("aarch64",
               "bb.0:\n%0:fpr128 = LDRQui $x0, 0\n%1:fpr128 = LDRQui $x0, 1\n"
               "undef %2.qsub1:qq = COPY %1\n%2.qsub0 = COPY %0\nST2Twov4s %2, $x0\nRET_ReallyLR\n",
               "join/part merge/joined join/part merge/joined ",
               "undef %2.qsub0 = LDRQui $x0, 0\n%2.qsub1 = LDRQui $x0, 1");
}

static void spoiled_lanes_matter_only_if_they_are_read(void **state) {
    (void)state;
    const char *format =
        "bb.0:\n%%0:qq = LD2Twov4s $x0\n%%1:fpr128 = LDRQui $x0, 4\n"
        "STRQui %%0.%s, $x0, 0\n%%0.qsub1 = COPY %%1\nST2Twov4s %%0, $x0\nRET_ReallyLR\n";
    char body[256];
    snprintf(body, sizeof body, format, "qsub0");
    check_rule("aarch64", body, "join/part ", "%0.qsub1 = LDRQui $x0, 4");
    snprintf(body, sizeof body, format, "qsub1");
    check_rule("aarch64", body, "refuse-join/taint-read ", "%0.qsub1 = COPY %1");
}

static void an_early_clobber_cannot_share_with_its_input(void **state) {
    (void)state;
    check_rule("aarch64",
               "bb.0:\n%0:gpr32 = LDRWui $x0, 0\nearly-clobber %1:gpr32 = STXRW %0, $x0\n"
               "%0 = COPY %1\nSTRWui %0, $x0, 0\nRET_ReallyLR\n",
               "refuse-join/early-clobber ", "%0 = COPY %1");
}

static void a_copy_of_the_zero_register_is_that_register(void **state) {
    (void)state;
    check_rule("riscv64", "bb.0:\n%0:gpr = COPY $x0\nSD %0, $x10, 0\nPseudoRET\n",
               "join/constant-register ", "SD $x0, $x10, 0");
}

static void registers_that_are_placed_are_not_joined(void **state) {
    (void)state;
    Fixture fixture = fixture_read(
        "x86-64", "",
        "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32 = COPY %0\n$eax = COPY %1\nRET 0, $eax\n");
    fixture_run(&fixture, "allocate", "assign/hint ");
    fixture_refused(&fixture, "coalesce", "must come before allocate");
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_registers_with_one_value_are_joined),
        cmocka_unit_test(a_copy_whose_source_outlives_a_redefinition_stays),
        cmocka_unit_test(two_copies_of_one_value_are_the_same_value),
        cmocka_unit_test(a_cheap_def_is_repeated_when_the_join_fails),
        cmocka_unit_test(commuting_the_def_removes_a_refused_copy),
        cmocka_unit_test(a_copy_leaves_the_loop_that_ends_with_its_opposite),
        cmocka_unit_test(a_def_is_not_repeated_so_as_to_clobber_live_flags),
        cmocka_unit_test(a_narrow_register_becomes_a_part_of_a_wide_one),
        cmocka_unit_test(classes_narrow_or_forbid_the_join),
        cmocka_unit_test(defs_of_different_lanes_keep_each_other),
        cmocka_unit_test(spoiled_lanes_matter_only_if_they_are_read),
        cmocka_unit_test(an_early_clobber_cannot_share_with_its_input),
        cmocka_unit_test(a_copy_of_the_zero_register_is_that_register),
        cmocka_unit_test(registers_that_are_placed_are_not_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
