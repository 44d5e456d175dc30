// Each rule of PHI elimination, on the smallest code that calls for it.
#include "tests/unit/fixture.h"

#define START "bb.0:\n %a:gr32 = MOV32ri 1\n %b:gr32 = MOV32ri 2\n"
#define BRANCH(number) " JCC_1 %bb." #number ", 4, implicit undef $eflags\n"
#define CALL " CALL64pcrel32 &g, csr_64\n"
// The edge from bb.0 to bb.2 is critical.
#define TRIANGLE(side, end)                                                                        \
    START BRANCH(2) "bb.1:\n" side "bb.2:\n %x:gr32 = PHI %a, %bb.0, %b, %bb.1\n" end

static void check(const char *body, const char *steps, const char *lines) {
    Fixture fixture = fixture_read("x86-64", "", body);
    fixture_run(&fixture, "phi-elim", steps);
    fixture_has(&fixture, lines);
    fixture_free(&fixture);
}

static void edges_are_kept(void **state) {
    (void)state;
    check(TRIANGLE("", " RET 0, %x"),
          "keep-edge/sources-die keep-edge/one-successor lower-phi/incoming-register "
          "phi-copy/block-end phi-copy/before-terminator ",
          "%0 = COPY %a\nJCC_1 bb.2, 4\nbb.1:\n%0 = COPY %b\nbb.2:\n%x = COPY %0\nRET 0, %x");
    check(TRIANGLE("", " RET 0, %x, %a"), "keep-edge/live-anyway", "%0 = COPY %a\nJCC_1 bb.2, 4");
    check(START "bb.1:\n %x:gr32 = PHI %a, %bb.0, %y, %bb.2\n"
                "bb.2:\n %y:gr32 = NOT32r %x\n" BRANCH(1) "bb.3:\n RET 0, %x, %y",
          "keep-edge/back-edge", "%0 = COPY %y\nJCC_1 bb.1, 4");
}

static void edges_are_split(void **state) {
    (void)state;
    check(TRIANGLE(" $eax = COPY %a\n", " RET 0, %x"), "split-edge/live-elsewhere",
          "JCC_1 bb.3, 4\nJMP_1 bb.1\nbb.3:\n%0 = COPY %a\nJMP_1 bb.2\nbb.1:");
    check(START "bb.1:\n" BRANCH(1) "bb.2:\n %x:gr32 = PHI %a, %bb.1\n RET 0, %x, %a",
          "split-edge/loop-exit", "JCC_1 bb.1, 4\nbb.3:\n%0 = COPY %a\nbb.2:");
}

static void identical_arms_are_not_split(void **state) {
    (void)state;
    check(START BRANCH(2) BRANCH(2) "bb.1:\n RET 0, %a\n"
                                    "bb.2:\n %x:gr32 = PHI %a, %bb.0, %a, %bb.0\n RET 0, %x",
          "keep-edge/cannot-split lower-phi/incoming-register phi-copy/before-terminator "
          "skip-copy/repeated-predecessor ",
          "%b = MOV32ri 2\n%0 = COPY %a\nJCC_1 bb.2, 4");
}

static void undefined_sources(void **state) {
    (void)state;
    check("bb.0:\n %a:gr32 = IMPLICIT_DEF\n" BRANCH(2) "bb.1:\n %b:gr32 = MOV32ri 2\n"
                                                       "bb.2:\n %x:gr32 = PHI %a, %bb.0, %b, %bb.1",
          "undefined-source/undefined-source remove-def/unread-implicit-def ",
          "bb.0:\n%0 = IMPLICIT_DEF\nJCC_1 bb.2, 4");
    check(START "bb.1:\n %x:gr32 = PHI undef %a, %bb.0\n RET 0, %x", "lower-phi/all-undefined",
          "%b = MOV32ri 2\nbb.1:\n%x = IMPLICIT_DEF");
    check(START "bb.1:\n %x:gr32 = PHI %a, %bb.0, undef %b, %bb.0", "skip-copy", "%0 = COPY %a");
    // Outside SSA, an undefined PHI's result may get a value later.
    check(START "bb.1:\n %x:gr32 = PHI undef %a, %bb.0\n %x = MOV32ri 3\n"
                "bb.2:\n %y:gr32 = PHI %x, %bb.1",
          "phi-copy/block-end", "%x = MOV32ri 3\n%0 = COPY %x");
}

static void identical_phis_share_their_copies(void **state) {
    (void)state;
    check(TRIANGLE("", " %y:gr32 = PHI %a, %bb.0, %b, %bb.1\n %z:gr32 = PHI %b, %bb.0, %a, %bb.1"),
          "lower-phi/identical-phi lower-phi/incoming-register",
          "bb.2:\n%z = COPY %1\n%y = COPY %0\n%x = COPY %0");
}

static void parts_and_debug_numbers_are_kept(void **state) {
    (void)state;
    check(START "bb.1:\n %x:gr16 = PHI %a.sub_16bit, %bb.0, debug-instr-number 7", "phi-copy",
          "%0 = COPY %a.sub_16bit\nbb.1:\n%x = COPY %0\nDBG_PHI %x, 7");
}

#define THROWS(code)                                                                               \
    START " successors: %bb.1, %bb.2\n" code "bb.1:\n RET 0, %a\n"                                 \
          "bb.2 (landing-pad):\n %x:gr32 = PHI %a, %bb.0\n EH_LABEL <mcsymbol .L>\n RET 0, %x"

static void landing_pads(void **state) {
    (void)state;
    check(THROWS(CALL " NOOP\n"),
          "keep-edge/landing-pad lower-phi/incoming-register phi-copy/before-call",
          "%0 = COPY %a\nCALL64pcrel32 &g\nNOOP");
    check(THROWS(CALL), "before-call", "bb.2:\nEH_LABEL <mcsymbol .L>\n%x = COPY %0");
    check(THROWS(" NOOP\n"), "phi-copy/after-def", "%a = MOV32ri 1\n%0 = COPY %a");
}

static void asm_goto(void **state) {
    (void)state;
    check(START " successors: %bb.1, %bb.2\n INLINEASM_BR &\"\", 1, 13, %bb.2\n JMP_1 %bb.1\n"
                "bb.1:\n RET 0, %a\n"
                "bb.2 (inlineasm-br-indirect-target):\n %x:gr32 = PHI %a, %bb.0\n RET 0, %x",
          "keep-edge/cannot-split lower-phi/incoming-register phi-copy/before-asm-goto",
          "%0 = COPY %a\nINLINEASM_BR &\"\", 1, 13, bb.2");
}

#define TABLE                                                                                      \
    "jumpTable: {kind: block-address, entries: [{id: 0, blocks: ['%bb.2', '%bb.1', '%bb.2']}]}\n"
#define DISPATCH " successors: %bb.1, %bb.2\n JMP64m $noreg, 8, $rdi, %jump-table.0, $noreg\n"
#define CASES(side)                                                                                \
    START DISPATCH "bb.1:\n $eax = COPY %a\n" side "bb.2:\n %x:gr32 = PHI %a, %bb.0, %b, %bb.1"

static void jump_tables(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", TABLE, CASES(""));
    fixture_run(&fixture, "phi-elim", "split-edge/live-elsewhere");
    fixture_has(&fixture, "bb.3:\n%0 = COPY %a\nJMP_1 bb.2");
    vector_each (Block *, entry, &fixture.function->jump_tables.items[0].blocks)
        text_add(&fixture.steps, (*entry)->name);
    fixture_check_contains(fixture.steps.bytes, "bb.3bb.1bb.3");
    fixture_free(&fixture);

    fixture = fixture_read("x86-64", TABLE, CASES(DISPATCH));
    fixture_run(&fixture, "phi-elim", "keep-edge/cannot-split");
    assert_int_equal(fixture.function->blocks.count, 3);
    fixture_free(&fixture);
}

#define DEFINING_BRANCH "bb.0:\n JMP_1 %bb.1, implicit-def %a:gr32\n"

static void a_branch_that_defines_the_source(void **state) {
    (void)state;
    check(DEFINING_BRANCH "bb.1:\n %x:gr32 = PHI %a, %bb.0", "retarget/defined-by-terminator",
          "JMP_1 bb.1, implicit-def %0\nbb.1:\n%x = COPY %0");
    const char *const read_again[] = {
        DEFINING_BRANCH "bb.1:\n %x:gr32 = PHI %a, %bb.0\n RET 0, %a",
        DEFINING_BRANCH "bb.1:\n %x:gr32 = PHI %a, %bb.1, %a, %bb.0\n JMP_1 %bb.1",
    };
    for (size_t index = 0; index < COUNT_OF(read_again); index++) {
        Fixture fixture = fixture_read("x86-64", "", read_again[index]);
        fixture_refused(&fixture, "phi-elim", "no copy can follow a branch");
        fixture_free(&fixture);
    }
}

static void many_sources_take_one_step(void **state) {
    (void)state;
    Text body = {0};
    text_add(&body, START);
    for (int number = 1; number <= 30; number++)
        text_format(&body, "bb.%d:\n%s", number, BRANCH(31));
    text_add(&body, "bb.31:\n %x:gr32 = PHI %b, %bb.30");
    for (int number = 1; number < 30; number++)
        text_format(&body, ", undef %%a, %%bb.%d", number);
    check(body.bytes, "lower-phi/incoming-register phi-copy/many-sources ",
          "bb.29:\n%0 = IMPLICIT_DEF\nJCC_1 bb.31, 4\nbb.30:\n%0 = COPY %b");
    text_free(&body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_are_kept),
        cmocka_unit_test(edges_are_split),
        cmocka_unit_test(identical_arms_are_not_split),
        cmocka_unit_test(undefined_sources),
        cmocka_unit_test(identical_phis_share_their_copies),
        cmocka_unit_test(parts_and_debug_numbers_are_kept),
        cmocka_unit_test(landing_pads),
        cmocka_unit_test(asm_goto),
        cmocka_unit_test(jump_tables),
        cmocka_unit_test(a_branch_that_defines_the_source),
        cmocka_unit_test(many_sources_take_one_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
