// Each of the checker's rules, on the smallest code that calls for it, allocated by hand.
#include "engine/alloc/code/forms.h"
#include "engine/check/checker.h"
#include "engine/ir/edit.h"

#include "tests/unit/fixture.h"

#define TWO "bb.0:\n %a:gr32 = MOV32ri 1\n %b:gr32 = MOV32ri 2\n"
#define FLAGS ", implicit-def dead $eflags\n"
#define CALL " CALL64pcrel32 &g, csr_64\n"
#define STORE(reg) " MOV32mr $rsp, 1, $noreg, 0, $noreg, " reg "\n"

typedef struct Trial {
    Fixture fixture;
    Function *function;
    Witness *witness;
} Trial;

static Register physical(const Trial *trial, const char *name) {
    return target_register(trial->function->target, name, strcspn(name, " "));
}

// `registers` has a name for each virtual register, in order of first mention, or is empty.
static Trial begin_on(const char *target, const char *body, const char *registers) {
    Trial trial = {.fixture = fixture_read(target, "", body)};
    trial.function = trial.fixture.function;
    trial.witness = witness_new(trial.function);
    for (Register reg = VIRTUAL_BIT; *registers; reg++) {
        edit_placement(trial.function, reg)->assigned = physical(&trial, registers);
        registers += strcspn(registers, " ");
        registers += strspn(registers, " ");
    }
    return trial;
}

static Trial begin(const char *body, const char *registers) {
    return begin_on("x86-64", body, registers);
}

// `cause` is a piece of the message, or NULL if the code is right.
static void end(Trial trial, const char *cause) {
    Error error = {0};
    bool proved = check_against(trial.function, trial.witness, &error);
    if (proved != !cause)
        fail_msg("expected %s, got %s", cause ? cause : "a proof", proved ? "one" : error.message);
    if (cause)
        fixture_check_contains(error.message, cause);
    witness_free(trial.witness);
    fixture_free(&trial.fixture);
}

// The input's instructions are counted from 0.
static Instruction *at(const Trial *trial, uint32_t number) {
    return trial->function->entries.items[trial->witness->code.items[number].id];
}

static void a_failure_says_what_is_there_instead(void **state) {
    (void)state;
    end(begin(TWO STORE("%a") STORE("%b"), "eax ecx"), NULL);
    end(begin(TWO STORE("%a") STORE("%b"), "eax eax"),
        "in bb.0: $eax should hold the input's %a, but it holds %b");
    Trial trial = begin(TWO STORE("%a"), "eax ecx");
    edit_operand(trial.function, at(&trial, 2), 5, use_of(physical(&trial, "edx"), 0));
    end(trial, "; the value is in $eax");
}

static void copies_share_a_value_until_one_changes(void **state) {
    (void)state;
    end(begin(TWO " %b = COPY %a\n" STORE("%a") STORE("%b"), "eax ecx"), NULL);
    end(begin("bb.0:\n %a:gr32 = MOV32ri 1\n %b:gr32 = COPY %a\n" STORE("%a") STORE("%b"),
              "eax eax"),
        NULL);
    end(begin("bb.0:\n %a:gr32 = MOV32ri 1\n %b:gr32 = COPY %a\n %a = NOT32r %a\n" STORE("%b"),
              "eax eax"),
        "should hold the input's %b, but it holds %a");
}

#define SWAP_LOOP                                                                                  \
    TWO "bb.1:\n %x:gr32 = PHI %a, %bb.0, %y, %bb.1\n %y:gr32 = PHI %b, %bb.0, %x, %bb.1\n" STORE( \
        "%x") " JMP_1 %bb.1"

static void phis_act_together_on_their_edge(void **state) {
    (void)state;
    end(begin(SWAP_LOOP, "eax ecx eax ecx"), NULL);
    for (int with_spare = 0; with_spare <= 1; with_spare++) {
        Trial trial = begin(SWAP_LOOP, "eax ecx eax ecx");
        Instruction *jump = at(&trial, 4)->next;
        const char *const moves[][2] = {{"edx", "eax"}, {"eax", "ecx"}, {"ecx", "edx"}};
        edit_remove(trial.function, at(&trial, 2));
        edit_remove(trial.function, at(&trial, 3));
        for (int index = !with_spare; index < 3; index++)
            edit_insert_copy(trial.function, jump, def_of(physical(&trial, moves[index][0]), 0),
                             use_of(physical(&trial, moves[index][1]), 0), ROLE_SPLIT, NULL);
        end(trial, with_spare ? NULL : "it does not on every path into bb.1");
    }
}

static void an_undefined_value_may_be_anything(void **state) {
    (void)state;
    const char *body = "bb.0:\n %a:gr32 = IMPLICIT_DEF\n %b:gr32 = MOV32ri 2\n"
                       " JCC_1 %bb.2, 4, implicit undef $eflags\n"
                       "bb.1:\n %a = MOV32ri 1\nbb.2:\n" STORE("%a");
    end(begin(body, "eax eax"), NULL);
    Trial trial = begin(body, "eax eax");
    edit_operand(trial.function, at(&trial, 3), 0, def_of(physical(&trial, "ecx"), 0));
    end(trial, "$eax should hold the input's %a");
    trial = begin(TWO STORE("%a"), "eax ecx");
    at(&trial, 2)->operands[5].flags |= IS_UNDEF;
    end(trial, "the read is marked undef");
}

static void parts_of_registers(void **state) {
    (void)state;
    const char *bytes = "bb.0:\n %a:gr8 = MOV8ri 1\n %b:gr8 = MOV8ri 2\n RET 0, %a, %b";
    end(begin(bytes, "al ah"), NULL);
    const char *halves = "bb.0:\n %a:gr64 = MOV64ri 1\n %b:gr32 = COPY %a.sub_32bit\n"
                         " %c:gr32 = COPY %b\n RET 0, %a, %c";
    end(begin(halves, "rax eax eax"), NULL);
    end(begin(halves, "rax ecx eax"), "$rax should hold all of the input's %a, but in its upper");
    // As LLVM's coalescer writes a 32-bit result that is then used as 64 bits.
    end(begin("bb.0:\n %a:gr64 = MOV64ri 1\n %a.sub_32bit = NOT32r %a.sub_32bit\n RET 0, %a",
              "rax"),
        NULL);
    const char *tuple = "bb.0:\n %a:fpr128 = MOVIv2d_ns 1\n %b:fpr128 = MOVIv2d_ns 2\n"
                        " %t:qq = REG_SEQUENCE %a, %subreg.qsub0, %b, %subreg.qsub1\n"
                        " ST2Twov4s %t, $sp";
    const char *const choices[] = {"q31 q0 q31_q0", "q0 q31 q31_q0"};
    for (int swapped = 0; swapped <= 1; swapped++) {
        Trial trial = begin_on("aarch64", tuple, choices[swapped]);
        edit_remove(trial.function, at(&trial, 2));
        end(trial, swapped ? "should hold the input's %t" : NULL);
    }
}

static void calls_clobber_what_their_masks_say(void **state) {
    (void)state;
    end(begin(TWO CALL STORE("%a"), "ebx ecx"), NULL);
    end(begin(TWO CALL STORE("%a"), "esi ecx"), "the call at 48 has clobbered it");
    end(begin_on("aarch64",
                 "bb.0:\n %a:fpr64 = MOVID 1\n BL &g, csr_aarch64_aapcs\n $d0 = COPY %a\n"
                 " RET_ReallyLR implicit $d0",
                 "d8"),
        NULL);
    end(begin_on("aarch64",
                 "bb.0:\n %a:fpr128 = MOVIv2d_ns 1\n BL &g, csr_aarch64_aapcs\n"
                 " $q0 = COPY %a\n RET_ReallyLR implicit $q0",
                 "q8"),
        "should hold all of");
}

static void ties_and_early_clobbers(void **state) {
    (void)state;
    end(begin(TWO " %c:gr32 = SUB32rr %a, %b" FLAGS, "eax ecx eax"), NULL);
    end(begin(TWO " %c:gr32 = SUB32rr %a, %b" FLAGS, "eax ecx edx"), "are tied");
    const char *early = TWO " INLINEASM &\"\", 0, 11, def early-clobber %c:gr32, 9, %b";
    end(begin(early, "eax ecx eax"), NULL);
    end(begin(early, "eax ecx ecx"), "before it reads %b");
    end(begin("bb.0:\n INLINEASM &\"\", 0, 10, def %a:gr32, 10, def %b:gr32", "eax eax"),
        "two results go to $eax");
}

static void reserved_registers_and_classes(void **state) {
    (void)state;
    end(begin(TWO, "esp ecx"), "$esp is reserved");
    end(begin(TWO " %c:gr32 = COPY %a", "eax ecx esp"), "$esp is reserved");
    end(begin(TWO, "xmm0 ecx"), "$xmm0 is not in class gr32");
}

// The register is restored after the instruction at which control leaves, which is too late.
static void check_early_exit(const char *body) {
    end(begin(body, "ebx ecx"), NULL);
    Trial trial = begin(body, "ebx ecx");
    Register held = physical(&trial, "ebx"), spare = physical(&trial, "ebp");
    edit_operand(trial.function, at(&trial, 0), 0, def_of(spare, 0));
    edit_insert_copy(trial.function, at(&trial, 2)->next, def_of(held, 0), use_of(spare, 0),
                     ROLE_SPLIT, NULL);
    end(trial, "in bb.2: $ebx should hold the input's %a");
}

static void control_leaves_in_the_middle_of_a_block(void **state) {
    (void)state;
#define BRANCHING "bb.0:\n successors: %bb.1, %bb.2\n %a:gr32 = MOV32ri 1\n %b:gr32 = MOV32ri 2\n"
    check_early_exit(BRANCHING CALL "bb.1:\n RET 0, %a\nbb.2 (landing-pad):\n RET 0, %a");
    check_early_exit(BRANCHING " INLINEASM_BR &\"\", 1, 13, %bb.2\nbb.1:\n RET 0, %a\n"
                               "bb.2 (inlineasm-br-indirect-target):\n RET 0, %a");
    end(begin_on("aarch64",
                 "bb.0:\n successors: %bb.1, %bb.2\n %a:gpr64 = MOVi64imm 1\n"
                 " BL &g, csr_aarch64_aapcs\nbb.1:\n RET_ReallyLR\n"
                 "bb.2 (landing-pad):\n liveins: $x19\n RET_ReallyLR implicit %a",
                 "x19"),
        "$x19 should hold the input's %a");
}

static void the_input_keeps_its_effects_and_their_order(void **state) {
    (void)state;
    const char *body = TWO STORE("%a") STORE("%a");
    Trial trial = begin(body, "");
    edit_remove(trial.function, at(&trial, 1));
    end(trial, NULL);
    trial = begin(body, "");
    edit_remove(trial.function, at(&trial, 0));
    end(trial, "should hold the input's %a");
    trial = begin(body, "");
    edit_remove(trial.function, at(&trial, 2));
    end(trial, "it has an effect, yet it is gone");
    trial = begin(body, "");
    edit_insert(trial.function, at(&trial, 3), at(&trial, 2));
    end(trial, "it is not in the input");
    trial = begin(body, "");
    at(&trial, 0)->operands[1].immediate = 7;
    end(trial, "no rewrite in the description makes this of `%a = MOV32ri 1`");

    // No edit moves an instruction, so these two trade identities.
    trial = begin(body, "");
    Instruction *first = at(&trial, 2), *second = at(&trial, 3);
    first->id++;
    second->id--;
    end(trial, "no longer where the input had it");
}

static void branches_keep_their_targets(void **state) {
    (void)state;
    const char *body = "bb.0:\n JCC_1 %bb.2, 4, implicit undef $eflags\n JMP_1 %bb.1\n"
                       "bb.1:\n RET 0\nbb.2:\n RET 0";
    Trial trial = begin(body, "");
    at(&trial, 0)->next->operands[0] = at(&trial, 0)->operands[0];
    end(trial, "it does not lead where it did");
    trial = begin(body, "");
    edit_remove(trial.function, at(&trial, 0)->next);
    end(trial, NULL);
}

static void only_described_rewrites_pass(void **state) {
    (void)state;
    const char *body = TWO " %c:gr32 = CMOV32rr %a, %b, 4, implicit undef $eflags";
    for (int inverted = 0; inverted <= 1; inverted++) {
        Trial trial = begin(body, "");
        Instruction *move = at(&trial, 2);
        apply_rewrite(trial.function, move, find_rewrite(trial.function, move, REWRITE_COMMUTE, 0),
                      0);
        move->operands[3].immediate = 4 + inverted;
        end(trial, inverted ? NULL : "should hold the input's %a");
    }
    // LEA sets no flags.
    Trial trial =
        begin(TWO " %c:gr32 = ADD32rr %a, %b, implicit-def $eflags\n RET 0, implicit $eflags", "");
    Instruction *sum = at(&trial, 2);
    sum->operands[3].flags |= IS_DEAD;
    apply_rewrite(trial.function, sum, find_rewrite(trial.function, sum, REWRITE_THREE_ADDRESS, 0),
                  0);
    end(trial, "$eflags should hold the input's $eflags");
}

static Trial repeat_the_first(const char *body) {
    Trial trial = begin(body, "");
    Instruction clone = *at(&trial, 0);
    clone.role = ROLE_REMATERIALISED;
    clone.origin = at(&trial, 0);
    edit_insert(trial.function, at(&trial, 2), &clone);
    edit_remove(trial.function, at(&trial, 0));
    return trial;
}

static void only_constants_are_repeated(void **state) {
    (void)state;
#define LOAD "bb.0:\n %a:gr32 = MOV32rm $rip, 1, $noreg, @x, $noreg :: "
    end(repeat_the_first(TWO "bb.1:\n" STORE("%a")), NULL);
    end(repeat_the_first(LOAD "(invariant load (s32))\n" CALL STORE("%a")), NULL);
    end(repeat_the_first(LOAD "(load (s32))\n" CALL STORE("%a")), "may not do the same twice");
    end(repeat_the_first("bb.0:\n %a:gr32 = MOV32r0 implicit-def dead $eflags\n"
                         " CMP32ri undef $ecx, 1, implicit-def $eflags\n"
                         " RET 0, %a, implicit $eflags"),
        "$eflags should hold the input's $eflags");
}

// Stores and reloads $rax, or as much of it as the named register is.
static Trial through_a_slot(const char *name, const char *class_name, uint32_t size) {
    Trial trial = begin("bb.0:\n %a:gr64 = MOV64ri 1\n" CALL " RET 0, %a", "rax");
    Function *function = trial.function;
    const ClassVariant *forms =
        &function->variant->classes.items[target_class(function->target, class_name, 4)];
    uint32_t slot = edit_new_spill_slot(function, size, size);
    Operand operands[MOST_FORM_OPERANDS];
    Register reg = physical(&trial, name);
    Instruction model = spill_instruction(forms, use_of(reg, 0), slot, 0, operands);
    edit_insert(function, at(&trial, 1), &model);
    model = spill_instruction(forms, def_of(reg, 0), slot, 0, operands);
    edit_insert(function, at(&trial, 2), &model);
    return trial;
}

static void a_slot_keeps_only_what_fits(void **state) {
    (void)state;
    end(through_a_slot("rax", "gr64", 8), NULL);
    end(through_a_slot("rax", "gr64", 4), "it needs 8 bytes");
    end(through_a_slot("eax", "gr32", 8), "$rax should hold all of the input's %a");
}

static void the_pass_reports_each_block(void **state) {
    (void)state;
    Fixture fixture = fixture_read("x86-64", "", SWAP_LOOP);
    fixture_run(&fixture, "phi-elim,coalesce,allocate,rewrite,check",
                "check-block/reads-agree checked/all-reads-agree");
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_says_what_is_there_instead),
        cmocka_unit_test(copies_share_a_value_until_one_changes),
        cmocka_unit_test(phis_act_together_on_their_edge),
        cmocka_unit_test(an_undefined_value_may_be_anything),
        cmocka_unit_test(parts_of_registers),
        cmocka_unit_test(calls_clobber_what_their_masks_say),
        cmocka_unit_test(ties_and_early_clobbers),
        cmocka_unit_test(reserved_registers_and_classes),
        cmocka_unit_test(control_leaves_in_the_middle_of_a_block),
        cmocka_unit_test(the_input_keeps_its_effects_and_their_order),
        cmocka_unit_test(branches_keep_their_targets),
        cmocka_unit_test(only_described_rewrites_pass),
        cmocka_unit_test(only_constants_are_repeated),
        cmocka_unit_test(a_slot_keeps_only_what_fits),
        cmocka_unit_test(the_pass_reports_each_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
