// `--phi late`, case by case. The verifier and the checker judge every result.
#include "engine/analysis/statistics.h"

#include "tests/unit/fixture.h"

#define LATE "allocate,rewrite,phi-elim,check"
#define LOAD(n) "%" #n ":gr64 = MOV64rm $rsp, 1, $noreg, " #n ", $noreg\n"
#define STORE(n) "MOV64mr $rsp, 1, $noreg, " #n ", $noreg, %" #n "\n"
#define TEST "TEST64rr $rsp, $rsp, implicit-def $eflags\n"
#define BRANCH(to) "JCC_1 %bb." #to ", 4, implicit $eflags\n"
#define SWAP "%2:gr64 = PHI %0, %bb.0, %3, %bb.1\n%3:gr64 = PHI %1, %bb.0, %2, %bb.1\n"
#define SWAP_LOOP(more)                                                                            \
    "bb.0:\n" LOAD(0) LOAD(1) "bb.1:\n" more SWAP STORE(2) STORE(3) TEST BRANCH(1) "bb.2:\nRET "   \
                                                                                   "0\n"

static Fixture lower(const char *body, uint32_t registers, const char *steps) {
    Fixture fixture = fixture_read("x86-64", "", body);
    fixture.options =
        (PassOptions){.late_phis = true, .allocator = "linear-scan", .register_limit = registers};
    fixture_run(&fixture, LATE, steps);
    return fixture;
}

static void a_swap_goes_through_a_free_register_on_a_split_edge(void **state) {
    (void)state;
    Fixture fixture = lower(SWAP_LOOP(""), 3,
                            "split-edge/needs-moves parallel-move/in-place parallel-move/moves "
                            "break-cycle/free-register move/ready move/ready remove-phis/");
    fixture_has(&fixture, "$rdx = COPY $rcx\n$rcx = COPY $rax\n$rax = COPY $rdx");
    fixture_free(&fixture);
}

static void with_no_free_register_a_swap_goes_through_the_stack(void **state) {
    (void)state;
    Fixture fixture = lower(SWAP_LOOP(""), 2, "break-cycle/stack move/ready move/ready ");
    Statistics totals = function_statistics(fixture.function);
    assert_true(totals.spills == 1 && totals.reloads == 1 && totals.copies == 1);
    fixture_free(&fixture);
}

// %4 is heavy enough to keep the only register, and the 32-bit values must not cut it short.
static void a_borrowed_register_is_saved_whole(void **state) {
    (void)state;
    Fixture fixture =
        lower("bb.0:\n%0:gr32 = MOV32ri 1\n%1:gr32 = MOV32ri 2\n" LOAD(
                  4) "bb.1:\n%2:gr32 = PHI %0, %bb.0, %3, %bb.1\n"
                     "%3:gr32 = PHI %1, %bb.0, %2, %bb.1\n" STORE(4) STORE(4) STORE(4) STORE(4)
                         STORE(4) TEST BRANCH(1) "bb.2:\n$eax = COPY %2\nRET 0, $eax\n",
              1, "move/borrowed-register ");
    fixture_free(&fixture);
}

// irc joins %2 with %4 in a class of 16 bytes, while the slot of %0 has 8.
static void a_result_joined_with_a_wider_register_is_moved_at_its_own_size(void **state) {
    (void)state;
    Fixture fixture =
        fixture_read("x86-64", "",
                     "bb.0:\n%0:fr64 = MOVSDrm_alt $rsp, 1, $noreg, 0, $noreg\n"
                     "CALL64pcrel32 &f, csr_64, implicit $rsp\nbb.1:\n%2:fr64 = PHI %0, %bb.0\n"
                     "%4:vr128 = COPY %2\nMOVAPSmr $rsp, 1, $noreg, 0, $noreg, %4\nRET 0\n");
    fixture.options = (PassOptions){.late_phis = true, .allocator = "irc"};
    fixture_run(&fixture, LATE, "move/ready ");
    fixture_has(&fixture, "$xmm0 = MOVSDrm_alt %stack.0, 1, _, 0, _");
    fixture_free(&fixture);
}

static void an_unread_result_gets_no_move(void **state) {
    (void)state;
    Fixture fixture = lower(SWAP_LOOP("%4:gr64 = PHI %1, %bb.0, %2, %bb.1\n"), 3, "remove-phis/");
    each_entry (entry, fixture.function)
        assert_false(entry->origin &&
                     !strcmp(virtual_of(fixture.function, entry->origin->subject)->name, "%4"));
    fixture_free(&fixture);
}

static void an_undef_source_gets_no_move(void **state) {
    (void)state;
    Fixture fixture =
        lower("bb.0:\n" TEST BRANCH(2) "bb.1:\n" LOAD(
                  0) "bb.2:\n"
                     "%2:gr64 = PHI undef %1:gr64, %bb.0, %0, %bb.1\n" STORE(2) "RET 0\n",
              3, "undefined-source/");
    assert_int_equal(function_statistics(fixture.function).copies, 0);
    fixture_free(&fixture);
}

// Computing the zero again on the edge would destroy the flags.
static void a_spilled_constant_leaves_live_flags_alone(void **state) {
    (void)state;
    Fixture fixture =
        lower("bb.0:\n%0:gr32 = MOV32r0 implicit-def dead $eflags\n" LOAD(1) STORE(1) TEST
              "bb.1:\nliveins: $eflags\n%2:gr32 = PHI %0, %bb.0, %2, %bb.1\n"
              "MOV32mr $rsp, 1, $noreg, 0, $noreg, %2\n" BRANCH(1) "bb.2:\nRET 0\n",
              1, "spill-code/stack ");
    fixture_free(&fixture);
}

static void a_landing_pad_is_lowered_early(void **state) {
    (void)state;
    Fixture fixture =
        lower("bb.0:\nsuccessors: %bb.1, %bb.2\n" LOAD(
                  0) "CALL64pcrel32 &f, csr_64, implicit $rsp\nbb.1:\nRET 0\n"
                     "bb.2 (landing-pad):\n%1:gr64 = PHI %0, %bb.0\n" STORE(1) "RET 0\n",
              0, "lower-early/cannot-split lower-phi/incoming-register phi-copy/before-call ");
    fixture_free(&fixture);
}

static void a_source_that_is_a_part_is_lowered_early(void **state) {
    (void)state;
    Fixture fixture = lower("bb.0:\n" LOAD(0) "bb.1:\n%1:gr32 = PHI %0.sub_32bit, %bb.0\n"
                                              "$eax = COPY %1\nRET 0, $eax\n",
                            0, "lower-early/source-does-not-fit ");
    fixture_free(&fixture);
}

static void passes_in_the_wrong_order_are_refused(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "", SWAP_LOOP(""));
    fixture_refused(&fixture, "allocate", "still has PHIs");
    fixture.options.late_phis = true;
    fixture_refused(&fixture, "coalesce", "still has PHIs");
    fixture_refused(&fixture, "allocate,phi-elim", "rewrite must come first");
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swap_goes_through_a_free_register_on_a_split_edge),
        cmocka_unit_test(with_no_free_register_a_swap_goes_through_the_stack),
        cmocka_unit_test(a_borrowed_register_is_saved_whole),
        cmocka_unit_test(a_result_joined_with_a_wider_register_is_moved_at_its_own_size),
        cmocka_unit_test(an_unread_result_gets_no_move),
        cmocka_unit_test(an_undef_source_gets_no_move),
        cmocka_unit_test(a_spilled_constant_leaves_live_flags_alone),
        cmocka_unit_test(a_landing_pad_is_lowered_early),
        cmocka_unit_test(a_source_that_is_a_part_is_lowered_early),
        cmocka_unit_test(passes_in_the_wrong_order_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
