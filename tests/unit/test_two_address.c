// Each case of two-address lowering, on the smallest code that calls for it.
#include "tests/unit/fixture.h"

#define START "bb.0:\n %b:gr32 = MOV32ri 2\n %a:gr32 = MOV32ri 1\n"
#define FLAGS ", implicit-def dead $eflags\n"
#define VECTORS "bb.0:\n %a:fpr128 = COPY $q0\n %b:fpr128 = COPY $q1\n"

static void check_on(const char *target, const char *body, const char *steps, const char *lines) {
    Fixture fixture = fixture_read(target, "", body);
    fixture_run(&fixture, "two-address", steps);
    fixture_has(&fixture, lines);
    fixture_free(&fixture);
}

static void check(const char *body, const char *steps, const char *lines) {
    check_on("x86-64", body, steps, lines);
}

static void ties(void **state) {
    (void)state;
    check(START " %c:gr32 = SUB32rr %a, %b" FLAGS, "tie/source-dies",
          "%c = COPY %a\n%c = SUB32rr %c, %b");
    check(START " %c:gr32 = SUB32rr %a, %a" FLAGS " RET 0, %a", "tie/source-survives",
          "%c = COPY %a\n%c = SUB32rr %c, %c");
    check(START " %c:gr32 = NOT32r undef %a", "tie/undefined-input",
          "%a = MOV32ri 1\n%c = NOT32r undef %c");
    check(START " %c:gr32 = NOT32r $noreg", "tie/undefined-input", "%c = NOT32r undef %c");
    check(START " %c:gr16 = NOT16r %a.sub_16bit", "tie/", "%c = COPY %a.sub_16bit\n%c = NOT16r %c");
    check(START " %a = NOT32r %a", "nothing/", "%a = MOV32ri 1\n%a = NOT32r %a");
}

static void opcodes_of_older_versions(void **state) {
    (void)state;
    check(START " %c:gr32 = BSR32rr %a, %b" FLAGS, "tie/", "%c = COPY %a\n%c = BSR32rr %c, %b");
    check(START " %c:gr32 = BSR32rr %a" FLAGS, "nothing/", "%a = MOV32ri 1\n%c = BSR32rr %a");
    check(START " %c:gr32 = ADD32ri8_DB %a, 4" FLAGS, "tie/", "%c = ADD32ri8_DB %c, 4");
}

static void a_result_that_is_also_an_input(void **state) {
    (void)state;
    check(START " %b = SUB32rr %a, %b" FLAGS, "tie/",
          "%0 = COPY %a\n%0 = SUB32rr %0, %b\n%b = COPY %0");
    check(START " %b, %a = XCHG32rr %a, %b", "tie/tied-input tie/tied-input",
          "%0 = COPY %a\n%a = COPY %b\n%0, %a = XCHG32rr %0, %a\n%b = COPY %0");
}

static void inline_assembly(void **state) {
    (void)state;
    // The flag words: an output (10; 11 if early-clobber), an input tied to it, a plain input (9).
    check(START " INLINEASM &\"\", 0, 10, def %c:gr32, 2147483657, %a, 9, %b", "tie/tied-input",
          "%c = COPY %a\nINLINEASM &\"\", 0, 10, def %c, 2147483657, %c, 9, %b");
    check(START " INLINEASM &\"\", 0, 11, def early-clobber %c:gr32, 2147483657, %a, 9, %a", "tie/",
          "INLINEASM &\"\", 0, 11, def early-clobber %c, 2147483657, %c, 9, %a");
}

#define SUBTRACT START " %c:gr32 = SUB32rr %a, %b" FLAGS
#define KEEP(reg) " MOV32mr $rsp, 1, $noreg, 0, $noreg, " reg "\n"

static void sinking_below_the_last_read(void **state) {
    (void)state;
    check(SUBTRACT KEEP("%a") " RET 0, %c", "sink/below-last-read tie/source-dies",
          "MOV32mr $rsp, 1, _, 0, _, %a\n%c = COPY %a\n%c = SUB32rr %c, %b");
    const char *stays = "%a = MOV32ri 1\n%c = COPY %a\n%c = SUB32rr %c, %b";
    check(SUBTRACT KEEP("%c") KEEP("%a"), "tie/source-survives", stays);
    check(SUBTRACT " %b = MOV32ri 3\n" KEEP("%a") " RET 0, %c", "tie/source-survives", stays);
    check(SUBTRACT " TEST32rr %a, %a, implicit-def $eflags\n $al = SETCCr 4, implicit $eflags\n"
                   " RET 0, %c",
          "tie/source-survives", stays);
}

static void a_counter_sinks_below_its_test_in_a_form_that_keeps_the_flags(void **state) {
    (void)state;
    Fixture fixture =
        fixture_read("x86-64", "",
                     "bb.0:\n %a:gr64 = MOV64ri 9\nbb.1:\n %i:gr64 = PHI %a, %bb.0, %j, %bb.1\n"
                     " %j:gr64 = DEC64r %i" FLAGS " TEST64rr %i, %i, implicit-def $eflags\n"
                     " JCC_1 %bb.1, 5, implicit $eflags\nbb.2:\n RET 0\n");
    fixture_run(&fixture, "phi-elim,two-address,check", "sink/below-last-read");
    fixture_has(&fixture, "TEST64rr %i, %i\n%j = LEA64r %i, 1, _, -1, _");
    fixture_free(&fixture);
}

static void commuting(void **state) {
    (void)state;
    const char *swapped = "%c = COPY %b\n%c = AND32rr %c, %a";
    check(START " %c:gr32 = AND32rr %a, %b" FLAGS " RET 0, %a", "commute/other-dies", swapped);
    check(START " $ecx = COPY %a\n %c:gr32 = AND32rr %a, %b" FLAGS, "commute/tied-read", swapped);
    check("bb.0:\n %a:gr32 = MOV32ri 1\n %b:gr32 = MOV32ri 2\n %c:gr32 = AND32rr %a, %b" FLAGS,
          "commute/later-def", swapped);
    check("bb.0:\n %b:gr32 = COPY $eax\n %a:gr32 = COPY $ecx\n %c:gr32 = AND32rr %a, %b" FLAGS
          " $eax = COPY %c",
          "commute/physical-origin", swapped);
    check(START " %c:gr32 = AND32rr %a, %b" FLAGS " RET 0, %b", "tie/source-dies",
          "%c = COPY %a\n%c = AND32rr %c, %b");
}

static void commuting_follows_a_phi(void **state) {
    (void)state;
    Fixture fixture =
        fixture_read("x86-64", "",
                     START "bb.1:\n %x:gr32 = PHI %a, %bb.0, %c, %bb.1\n"
                           " %y:gr32 = MOV32ri 3\n %c:gr32 = AND32rr %y, %x" FLAGS " JMP_1 %bb.1");
    fixture_run(&fixture, "phi-elim,two-address", "commute/loop-carried");
    fixture_has(&fixture, "%c = COPY %x\n%c = AND32rr %c, %y");
    fixture_free(&fixture);
}

static void commuting_a_conditional_move_inverts_it(void **state) {
    (void)state;
    // 12 is "less", and 13 "greater or equal".
    check(START " %c:gr32 = CMOV32rr %a, %b, 12, implicit $eflags\n RET 0, %a", "commute/",
          "%c = COPY %b\n%c = CMOV32rr %c, %a, 13");
}

static void three_address_forms(void **state) {
    (void)state;
    check(START " %c:gr32 = ADD32rr %a, %b" FLAGS " RET 0, %a, %b", "three-address/source-survives",
          "undef %0.sub_32bit = COPY %a\nundef %1.sub_32bit = COPY %b\n"
          "%c = LEA64_32r %0, 1, %1, 0, _");
    check("bb.0:\n %a:gr64 = COPY $rdi\n %c:gr64 = ADD64ri32 %a, 5" FLAGS " $rax = COPY %c",
          "three-address/physical-conflict", "%c = LEA64r %a, 1, _, 5, _");
    // A LEA sets no flags.
    check(START " %c:gr32 = ADD32rr %a, %b, implicit-def $eflags\n RET 0, %a, %b",
          "tie/source-survives", "%c = COPY %a\n%c = ADD32rr %c, %b");
}

static void register_sequences(void **state) {
    (void)state;
    check_on("aarch64",
             VECTORS " %c:qqq = REG_SEQUENCE undef %a, %subreg.qsub0, %b, %subreg.qsub1, %a, "
                     "%subreg.qsub2",
             "reg-sequence/part-copies",
             "%b = COPY $q1\nundef %c.qsub1 = COPY %b\n%c.qsub2 = COPY %a");
    check_on("aarch64", VECTORS " %c:qq = REG_SEQUENCE undef %a, %subreg.qsub0",
             "reg-sequence/all-undefined", "%c = IMPLICIT_DEF");
}

static void inserting_and_extracting_subregisters(void **state) {
    (void)state;
    check(START " %w:gr64 = MOV64ri 1\n %c:gr64 = INSERT_SUBREG %w, %a, %subreg.sub_32bit",
          "insert-subreg/copy-base", "%c = COPY %w\n%c.sub_32bit = COPY %a");
    check(START " %w:gr64 = MOV64ri 1\n %w = INSERT_SUBREG %w, %a, %subreg.sub_32bit",
          "insert-subreg/own-base", "%w = MOV64ri 1\n%w.sub_32bit = COPY %a");
    check(START " %c:gr64 = INSERT_SUBREG undef %w:gr64, %a, %subreg.sub_32bit",
          "insert-subreg/undefined-base", "%a = MOV32ri 1\nundef %c.sub_32bit = COPY %a");
    check(START " %c:gr16 = EXTRACT_SUBREG %a, %subreg.sub_16bit", "extract-subreg/part-copy",
          "%c = COPY %a.sub_16bit");
}

static void refusals(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {START " %c:gr32 = FROB %a, %b", "opcode FROB (line 6) is not in the description"},
        {START " BUNDLE {\n %c:gr32 = NOT32r %a\n }", "is in a bundle"},
        {START " %c:gr16 = EXTRACT_SUBREG %a, 4", "index as a number"},
        {START " $eax = SUB32rr %a, $eax" FLAGS, "that another input needs"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Fixture fixture = fixture_read("x86-64", "", cases[index][0]);
        fixture_refused(&fixture, "two-address", cases[index][1]);
        fixture_free(&fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties),
        cmocka_unit_test(opcodes_of_older_versions),
        cmocka_unit_test(a_result_that_is_also_an_input),
        cmocka_unit_test(inline_assembly),
        cmocka_unit_test(sinking_below_the_last_read),
        cmocka_unit_test(a_counter_sinks_below_its_test_in_a_form_that_keeps_the_flags),
        cmocka_unit_test(commuting),
        cmocka_unit_test(commuting_follows_a_phi),
        cmocka_unit_test(commuting_a_conditional_move_inverts_it),
        cmocka_unit_test(three_address_forms),
        cmocka_unit_test(register_sequences),
        cmocka_unit_test(inserting_and_extracting_subregisters),
        cmocka_unit_test(refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
