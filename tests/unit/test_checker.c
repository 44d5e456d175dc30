// Each of the checker's rules, on the smallest code that calls for it, allocated by hand.
#include "engine/check/check.h"
#include "engine/driver/formats.h"

#include "tests/unit/fixture.h"

#define TWO "bb.0:\n %a:gr32 = MOV32ri 1\n %b:gr32 = MOV32ri 2\n"
#define TWO_IN(a, b) "bb.0:\n $" a " = MOV32ri 1\n $" b " = MOV32ri 2\n"
#define ARGUMENTS "bb.0:\n %a:gr32 = COPY $edi\n %b:gr32 = COPY $esi\n"
#define FLAGS ", implicit-def dead $eflags\n"
#define CALL " CALL64pcrel32 &g, csr_64\n"
#define STORE(reg) " MOV32mr $rsp, 1, $noreg, 0, $noreg, " reg "\n"
#define SLOT "%stack.0, 1, $noreg, 0, $noreg"
#define BRANCH(block, condition) " JCC_1 %bb." block ", " condition ", implicit $eflags\n"

typedef struct JudgedPair {
    Module *modules[2];
    Function *functions[2];
    Judgement judgement;
} JudgedPair;

// With no target, the two are .tac. In MIR with no `keys`, `bb.0:` is line 3.
static JudgedPair judge(const char *target, const char *before, const char *keys,
                        const char *after) {
    JudgedPair pair = {0};
    for (int side = 0; side < 2; side++) {
        OWNED Text text = {0};
        text_format(&text, target ? "name: f\n%sbody: |\n  " : "%s", side ? keys : "");
        for (const char *at = side ? after : before; *at; at++) {
            text_add_character(&text, *at);
            text_add(&text, target && *at == '\n' ? "  " : "");
        }
        Error error = {0};
        InputOptions options = {.target = side ? NULL : target,
                                .machine = side ? pair.modules[0]->target : NULL};
        pair.modules[side] = module_open_text(target ? "f.mir" : "f.tac", text.bytes, text.length,
                                              &options, NULL, &error);
        if (!pair.modules[side] ||
            !(pair.functions[side] = module_read_function(pair.modules[side], 0, &error)))
            fail_msg("line %u: %s: %s", error.line, error.message, error.excerpt);
    }
    pair.judgement = check(pair.functions[0], pair.functions[1]);
    return pair;
}

// `wanted` is the verdict, and then a piece of its findings.
static void conclude(JudgedPair pair, const char *wanted) {
    OWNED Text said = {0};
    vector_each (const Finding, finding, &pair.judgement.findings) {
        print_finding(&said, finding);
        text_add_character(&said, '\n');
    }
    const char *verdict = verdict_name(pair.judgement.verdict);
    if (!string_starts_with(wanted, verdict))
        fail_msg("expected %s, got %s: %s", wanted, verdict, text_string(&said));
    if (strchr(wanted, ':'))
        fixture_check_contains(text_string(&said), strchr(wanted, ':') + 2);
    judgement_free(&pair.judgement);
    for (int side = 1; side >= 0; side--) {
        function_free(pair.functions[side]);
        module_free(pair.modules[side]);
    }
}

static void x86(const char *before, const char *after, const char *wanted) {
    conclude(judge("x86-64", before, "", after), wanted);
}

static void arm(const char *before, const char *after, const char *wanted) {
    conclude(judge("aarch64", before, "", after), wanted);
}

static void tac(const char *before, const char *after, const char *wanted) {
    conclude(judge(NULL, before, "", after), wanted);
}

static void an_error_is_structure_and_a_sentence(void **state) {
    (void)state;
    JudgedPair pair =
        judge(NULL, "func f(n):\np = M[0]\nif n goto late\nq = M[1]\nprint q\nlate:\nreturn p", "",
              "func f($r2):\n$r1 = M[0]\n$stack.0 = $r1\nif $r2 goto done\nside:\n"
              "$r1 = M[1]\n$stack.0 = $r1\nprint $r1\ndone:\n$r2 = $stack.0\nreturn $r2");
    const Finding *finding = pair.judgement.findings.items;
    assert_int_equal(pair.judgement.findings.count, 1);
    assert_true(finding->kind == FINDING_READ && finding->certain);
    assert_int_equal(finding->at->line, 11);
    assert_int_equal(finding->original->line, 7);
    assert_string_equal(virtual_of(pair.functions[0], finding->wanted)->name, "p");
    assert_string_equal(virtual_of(pair.functions[0], finding->found)->name, "q");
    assert_string_equal(finding->place, "$r2");
    assert_int_equal(finding->culprit->line, 7);
    assert_int_equal(finding->moves.count, 1);
    assert_int_equal(finding->moves.items[0]->line, 10);
    conclude(pair,
             "wrong: line 11 reads $r2 for `p`, but line 10 copied that from $stack.0, and line "
             "7 overwrote it with `q`, on the path side -> done\n");
}

static void every_error_is_listed(void **state) {
    (void)state;
    tac("a = M[0]\nb = M[1]\nprint a\nc = M[2]\nprint b\nprint c",
        "$r1 = M[0]\n$r1 = M[1]\nprint $r1\n$r2 = M[2]\nprint $r1\nprint $r3",
        "wrong: line 3 reads $r1 for `a`, but line 2 overwrote it with `b`\n"
        "line 6 reads $r3 for `c`, but line 4 put the value in $r2 instead\n");
}

static void copies_share_a_value_until_one_changes(void **state) {
    (void)state;
    const char *copied = ARGUMENTS " %b = COPY %a\n %a = NOT32r %a\n" STORE("%b");
    x86(ARGUMENTS " %b = COPY %a\n" STORE("%a") STORE("%b"), "bb.0:\n" STORE("$edi") STORE("$edi"),
        "proved");
    x86(copied, "bb.0:\n $eax = COPY $edi\n $edi = NOT32r $edi\n" STORE("$eax"), "proved");
    x86(copied, "bb.0:\n $edi = NOT32r $edi\n" STORE("$edi"),
        "wrong: reads $edi for `%b`, but line 4 overwrote it with `%a`");
}

#define SWAP_LOOP                                                                                  \
    TWO "bb.1:\n %x:gr32 = PHI %a, %bb.0, %y, %bb.1\n %y:gr32 = PHI %b, %bb.0, %x, %bb.1\n" STORE( \
        "%x") " JMP_1 %bb.1"
#define SWAPPING(moves) TWO_IN("eax", "ecx") "bb.7:\n" STORE("$eax") moves " JMP_1 %bb.7"

static void phis_act_together_on_their_edge(void **state) {
    (void)state;
    x86(SWAP_LOOP, SWAPPING(" $edx = COPY $eax\n $eax = COPY $ecx\n $ecx = COPY $edx\n"), "proved");
    x86(SWAP_LOOP, SWAPPING(" $eax, $ecx = XCHG32rr $eax, $ecx\n"), "proved");
    x86(SWAP_LOOP,
        SWAPPING(" $eax = XOR32rr $eax, $ecx" FLAGS " $ecx = XOR32rr $ecx, $eax" FLAGS
                 " $eax = XOR32rr $eax, $ecx" FLAGS),
        "proved");
    x86(SWAP_LOOP, SWAPPING(" $eax = COPY $ecx\n $ecx = COPY $eax\n"),
        "wrong: reads $eax for `%x`");
}

static void an_undefined_value_may_be_anything(void **state) {
    (void)state;
    const char *body = "bb.0:\n %a:gr32 = IMPLICIT_DEF\n" BRANCH(
        "2", "4") "bb.1:\n %a = MOV32ri 1\nbb.2:\n" STORE("%a");
    x86(body, "bb.0:\n" BRANCH("2", "4") "bb.1:\n $eax = MOV32ri 1\nbb.2:\n" STORE("$eax"),
        "proved");
    x86(body, "bb.0:\n" BRANCH("2", "4") "bb.1:\n $ecx = MOV32ri 1\nbb.2:\n" STORE("$eax"),
        "wrong: reads $eax for `%a`");
    x86(TWO STORE("%a"), TWO_IN("eax", "ecx") STORE("undef $eax"),
        "wrong: the read is marked undef");
}

static void parts_of_registers(void **state) {
    (void)state;
    x86("bb.0:\n %a:gr8 = MOV8ri 1\n %b:gr8 = MOV8ri 2\n RET 0, %a, %b",
        "bb.0:\n $al = MOV8ri 1\n $ah = MOV8ri 2\n RET 0, $al, $ah", "proved");
    const char *halves =
        "bb.0:\n %a:gr64 = COPY $rdi\n %c:gr32 = COPY %a.sub_32bit\n RET 0, %a, %c";
    x86(halves, "bb.0:\n $edi = COPY $edi\n RET 0, $rdi, $edi", "proved");
    x86(halves, "bb.0:\n $ecx = COPY $edi\n $edi = COPY $ecx\n RET 0, $rdi, $edi",
        "wrong: overwrote its upper part");
    const char *tuple = "bb.0:\n %a:fpr128 = MOVIv2d_ns 1\n %b:fpr128 = MOVIv2d_ns 2\n"
                        " %t:qq = REG_SEQUENCE %a, %subreg.qsub0, %b, %subreg.qsub1\n"
                        " ST2Twov4s %t, $sp";
    arm(tuple, "bb.0:\n $q31 = MOVIv2d_ns 1\n $q0 = MOVIv2d_ns 2\n ST2Twov4s $q31_q0, $sp",
        "proved");
    arm(tuple, "bb.0:\n $q0 = MOVIv2d_ns 1\n $q31 = MOVIv2d_ns 2\n ST2Twov4s $q31_q0, $sp",
        "wrong: reads $q31_q0 for `%t`");
}

static void the_zeros_of_subreg_to_reg_are_checked(void **state) {
    (void)state;
    const char *widened = "bb.0:\n %a:gr32 = COPY $edi\n %b:gr32 = MOV32rr %a\n"
                          " %c:gr64 = SUBREG_TO_REG 0, %b, %subreg.sub_32bit\n RET 0, %c";
    x86(widened, "bb.0:\n $edi = MOV32rr $edi\n RET 0, $rdi", "proved");
    x86(widened, "bb.0:\n $eax = COPY $edi\n RET 0, $rax", "proved");
    x86(widened, "bb.0:\n $edi = COPY $edi\n RET 0, $rdi", "wrong: upper part");
    x86(widened, "bb.0:\n MOV32mr " SLOT ", $edi\n $rax = MOV64rm " SLOT "\n RET 0, $rax",
        "wrong: upper part");
    x86("bb.0:\n %a:gr32 = COPY $edi\n undef %c.sub_32bit:gr64 = NOT32r %a\n RET 0, %c",
        "bb.0:\n MOV64mr " SLOT ", $rdi\n NOT32m " SLOT "\n $rax = MOV64rm " SLOT "\n RET 0, $rax",
        "wrong: upper part");
}

static void calls_clobber_what_their_masks_say(void **state) {
    (void)state;
    x86(TWO CALL STORE("%a"), TWO_IN("ebx", "ecx") CALL STORE("$ebx"), "proved");
    x86(TWO CALL STORE("%a"), TWO_IN("esi", "ecx") CALL STORE("$esi"),
        "wrong: the call on line 6 destroyed it");
#define ACROSS(def, read) "bb.0:\n " def "\n BL &g, csr_aarch64_aapcs\n RET_ReallyLR implicit " read
    arm(ACROSS("%a:fpr64 = MOVID 1", "%a"), ACROSS("$d8 = MOVID 1", "$d8"), "proved");
    arm(ACROSS("%a:fpr128 = MOVIv2d_ns 1", "%a"), ACROSS("$q8 = MOVIv2d_ns 1", "$q8"),
        "wrong: destroyed its upper part");
}

static void ties_and_early_clobbers(void **state) {
    (void)state;
    const char *difference = TWO " %c:gr32 = SUB32rr %a, %b" FLAGS;
    x86(difference, TWO_IN("eax", "ecx") " $eax = SUB32rr $eax, $ecx" FLAGS, "proved");
    x86(difference, TWO_IN("eax", "ecx") " $edx = SUB32rr $eax, $ecx" FLAGS, "wrong: are tied");
#define EARLY(result, input) " INLINEASM &\"\", 0, 11, def early-clobber " result ", 9, " input
    x86(TWO EARLY("%c:gr32", "%b"), TWO_IN("eax", "ecx") EARLY("$eax", "$ecx"), "proved");
    x86(TWO EARLY("%c:gr32", "%b"), TWO_IN("eax", "ecx") EARLY("$ecx", "$ecx"),
        "wrong: before it reads `%b`");
    x86("bb.0:\n INLINEASM &\"\", 0, 10, def %a:gr32, 10, def %b:gr32",
        "bb.0:\n INLINEASM &\"\", 0, 10, def $eax, 10, def $eax", "wrong: two results in $eax");
}

static void reserved_prescribed_and_classed_registers(void **state) {
    (void)state;
    x86(TWO, TWO_IN("esp", "ecx"), "wrong: $esp, which is reserved");
    x86(TWO, TWO_IN("eax", "ecx") " $esp = COPY $eax", "wrong: $esp, which is reserved");
    x86(ARGUMENTS " %c:gr32 = LEA64_32r $rdi, 1, $noreg, 1, $noreg",
        "bb.0:\n $esp = LEA64_32r $rdi, 1, $noreg, 1, $noreg", "wrong: $esp, which is reserved");
    x86(TWO, TWO_IN("xmm0", "ecx"), "wrong: $xmm0, which is not in class gr32");
    x86(ARGUMENTS " $eax = COPY %a\n RET 0, $eax", "bb.0:\n RET 0, $edi",
        "wrong: has $edi where the original must have $eax");
    x86(ARGUMENTS " $edi = COPY %b\n CALL64pcrel32 &g, csr_64, implicit $edi", "bb.0:\n" CALL,
        "wrong: reads $edi for `$edi`");
}

#define BRANCHING "bb.0:\n successors: %bb.1, %bb.2\n"
#define LEAVING(how, kind, first, between, read)                                                   \
    BRANCHING " " first " = MOV32ri 1\n" how between "bb.1:\n RET 0, " read "\nbb.2 (" kind        \
              "):\n RET 0, " read
// The register is restored after the instruction at which control leaves, which is too late.
#define CHECK_EARLY_EXIT(how, kind)                                                                \
    x86(LEAVING(how, kind, "%a:gr32", "", "%a"), LEAVING(how, kind, "$ebx", "", "$ebx"),           \
        "proved");                                                                                 \
    x86(LEAVING(how, kind, "%a:gr32", "", "%a"),                                                   \
        LEAVING(how, kind, "$ebp", " $ebx = COPY $ebp\n", "$ebx"), "wrong: bb.0 -> bb.2")

static void control_leaves_in_the_middle_of_a_block(void **state) {
    (void)state;
    CHECK_EARLY_EXIT(CALL, "landing-pad");
    CHECK_EARLY_EXIT(" INLINEASM_BR &\"\", 1, 13, %bb.2\n", "inlineasm-br-indirect-target");
#define UNWINDING(def, read)                                                                       \
    BRANCHING " " def " = MOVi64imm 1\n BL &g, csr_aarch64_aapcs\nbb.1:\n RET_ReallyLR\n"          \
              "bb.2 (landing-pad):\n liveins: $x19\n RET_ReallyLR implicit " read
    arm(UNWINDING("%a:gpr64", "%a"), UNWINDING("$x19", "$x19"), "wrong: reads $x19 for `%a`");
}

static void effects_stay_and_keep_their_order(void **state) {
    (void)state;
    const char *body = "a = M[0]\nb = a + a\nM[1] = a\nprint a\nc = M[1]\nreturn c";
    tac(body, "$r1 = M[0]\nM[1] = $r1\nprint $r1\n$r1 = M[1]\nreturn $r1", "proved");
    tac(body, "$r1 = M[0]\nprint $r1\n$r1 = M[1]\nreturn $r1", "wrong: `M[1] = a` has an effect");
    tac(body, "$r1 = M[0]\nprint $r1\nM[1] = $r1\n$r1 = M[1]\nreturn $r1", "undecided");
    tac(body, "$r1 = M[0]\n$r2 = M[1]\nM[1] = $r1\nprint $r1\nreturn $r2", "undecided");
    tac(body, "$r1 = M[0]\nM[1] = $r1\nM[1] = $r1\nprint $r1\n$r1 = M[1]\nreturn $r1",
        "undecided: on line 3 is nothing that the original does there");
}

static void other_arithmetic_is_undecided_and_never_wrong(void **state) {
    (void)state;
    const char *body = "a = M[0]\nb = a * 2\nc = b + 1\nreturn c";
    tac(body, "$r1 = M[0]\n$r1 = $r1 + $r1\n$r1 = $r1 + 1\nreturn $r1", "undecided: `b = a * 2`");
    tac(body, "$r1 = M[0]\n$r1 = $r1 * 2\n$r1 = $r1 - -1\nreturn $r1", "undecided: `c = b + 1`");
    tac(body, "$r1 = M[0]\n$r1 = $r1 * 2\nreturn $r1", "undecided: `c = b + 1`");
    x86("bb.0:\n %a:gr64 = LEA64r $rip, 1, $noreg, @x, $noreg\n RET 0, %a",
        "bb.0:\n $rax = MOV64ri @x\n RET 0, $rax", "undecided: another way to make");
}

static void work_may_commute_and_change_its_order(void **state) {
    (void)state;
    const char *body = "a = M[0]\nb = M[1]\nc = a + b\nd = a - b\ne = b - a\nf = c < d\nprint f, e";
#define LOADED "$r1 = M[0]\n$r2 = M[1]\n"
    tac(body,
        LOADED "$r3 = $r2 - $r1\n$r4 = $r1 - $r2\n$r1 = $r2 + $r1\n$r1 = $r4 > $r1\nprint $r1, $r3",
        "proved");
    tac(body,
        LOADED "$r3 = $r1 + $r2\n$r4 = $r1 - $r2\n$r2 = $r2 - $r1\n$r1 = $r4 < $r3\nprint $r1, $r2",
        "wrong: line 6 reads $r4 for `c`");
    const char *select = ARGUMENTS " %c:gr32 = CMOV32rr %a, %b, 4, implicit $eflags\n RET 0, %c";
    x86(select, "bb.0:\n $esi = CMOV32rr $esi, $edi, 5, implicit $eflags\n RET 0, $esi", "proved");
    x86(select, "bb.0:\n $esi = CMOV32rr $esi, $edi, 4, implicit $eflags\n RET 0, $esi", "wrong");
}

#define BOTH_WAYS(opcode, rest)                                                                    \
    ARGUMENTS " %c:gr32 = " opcode " %a, %b" rest " %d:gr32 = " opcode " %b, %a" rest              \
              " RET 0, %c, %d"
#define ONE_WAY(opcode, rest) "bb.0:\n $edi = " opcode " $edi, $esi" rest " RET 0, $edi, $edi"

static void only_work_that_commutes_is_the_same_both_ways(void **state) {
    (void)state;
#define IF_EQUAL ", 4, implicit $eflags\n"
    x86(BOTH_WAYS("ADD32rr", FLAGS), ONE_WAY("ADD32rr", FLAGS), "proved");
    x86(BOTH_WAYS("SUB32rr", FLAGS), ONE_WAY("SUB32rr", FLAGS), "undecided");
    x86(BOTH_WAYS("CMOV32rr", IF_EQUAL), ONE_WAY("CMOV32rr", IF_EQUAL), "undecided");
    const char *once = "func f($r1, $r2):\n$r1 = $r1 < $r2\nprint $r1, $r1";
    tac("func f(a, b):\nc = a < b\nd = b < a\nprint c, d", once, "undecided");
}

// On the way into the loop, either sum could be the other.
static void sums_that_start_equal_may_change_their_order(void **state) {
    (void)state;
    tac("a = 1\nb = 1\nn = M[0]\nloop:\nc = a + n\nprint a\na = c\nb = n + b\nif b goto loop",
        "$r1 = 1\n$r2 = 1\n$r3 = M[0]\nloop:\nprint $r1\n$r1 = $r1 + $r3\n$r2 = $r2 + $r3\n"
        "if $r2 goto loop",
        "proved");
}

static void an_addition_may_become_a_lea(void **state) {
    (void)state;
#define LEA "bb.0:\n $eax = LEA64_32r $rdi, 1, $rsi, 0, $noreg\n RET 0, "
    x86(ARGUMENTS " %c:gr32 = ADD32rr %a, %b" FLAGS " RET 0, %c", LEA "$eax", "proved");
    x86("bb.0:\n %a:gr8 = COPY $dil\n %b:gr8 = COPY $sil\n %c:gr8 = ADD8rr %a, %b" FLAGS
        " RET 0, %c",
        LEA "$al", "proved");
    x86(ARGUMENTS " %c:gr32 = ADD32rr %a, %b, implicit-def $eflags\n RET 0, implicit $eflags",
        LEA "implicit $eflags", "wrong: reads $eflags for `$eflags`");
}

static void edges_may_be_split_renamed_and_inverted(void **state) {
    (void)state;
    const char *body = "func f(a, b):\nif a < b goto less\na = b\nless:\nreturn a";
#define HEAD "func f($r1, $r2):\n"
    tac(body, HEAD "if $r1 < $r2 goto edge\nend:\nreturn $r2\nedge:\n$r2 = $r1\ngoto end",
        "proved");
    tac(body, HEAD "if $r1 >= $r2 goto end\n$r2 = $r1\nend:\nreturn $r2", "proved");
    tac(body, HEAD "if $r2 > $r1 goto end\n$r1 = $r2\nend:\nreturn $r1", "proved");
    tac(body, HEAD "if $r1 >= $r2 goto end\n$r1 = $r2\nend:\nreturn $r1",
        "wrong: reads $r1 for `a`");
    tac(body, HEAD "return $r1", "undecided: does not lead on as");
    tac("stay:\ngoto stay", "print 1", "undecided");
    const char *two = "bb.0:\n" BRANCH("2", "4") BRANCH("2", "2") "bb.1:\n RET 0\nbb.2:\n RET 8";
    x86(two, "bb.0:\n" BRANCH("2", "4") BRANCH("1", "3") "bb.2:\n RET 8\nbb.1:\n RET 0", "proved");
    x86(two, "bb.0:\n" BRANCH("2", "5") BRANCH("2", "2") "bb.1:\n RET 0\nbb.2:\n RET 8",
        "undecided");
}

static void constants_may_be_made_again(void **state) {
    (void)state;
#define LOAD(result) " " result " = MOV32rm $rip, 1, $noreg, @x, $noreg :: "
#define INVARIANT "(invariant load (s32))\n"
    x86("bb.0:\n" LOAD("%a:gr32") INVARIANT CALL STORE("%a"),
        "bb.0:\n" CALL LOAD("$eax") INVARIANT STORE("$eax"), "proved");
    x86("bb.0:\n" LOAD("%a:gr32") "(load (s32))\n" CALL STORE("%a"),
        "bb.0:\n" CALL LOAD("$eax") INVARIANT STORE("$eax"), "undecided");
    x86(ARGUMENTS LOAD("%c:gr32") INVARIANT " CMP32rr %a, %c" FLAGS,
        "bb.0:\n CMP32rm $edi, $rip, 1, $noreg, @x, $noreg" FLAGS, "proved");
#define COMPARED " CMP32ri $edi, 1, implicit-def $eflags\n"
    const char *zero = "bb.0:\n %a:gr32 = MOV32r0 implicit-def dead $eflags\n" COMPARED
                       " RET 0, %a, implicit $eflags";
    x86(zero, "bb.0:\n" COMPARED " $eax = MOV32ri 0\n RET 0, $eax, implicit $eflags", "proved");
    x86(zero,
        "bb.0:\n" COMPARED " $eax = MOV32r0 implicit-def $eflags\n RET 0, $eax, implicit $eflags",
        "wrong: reads $eflags for `$eflags`, but line 5 overwrote it");
    tac("k = 5\na = M[0]\nb = a + k\nreturn b", "$r1 = M[0]\n$r1 = $r1 + 5\nreturn $r1", "proved");
}

static void other_work_may_be_repeated_while_its_inputs_last(void **state) {
    (void)state;
#define LOOP(step) "func f(a, n):\nt = a * 3\ntop:\nprint t\n" step "if n goto top\nreturn"
#define REPEATING(step) HEAD "top:\n$r3 = $r1 * 3\nprint $r3\n" step "if $r2 goto top\nreturn"
    tac(LOOP("n = n - 1\n"), REPEATING("$r2 = $r2 - 1\n"), "proved");
    tac(LOOP("a = a - 1\n"), REPEATING("$r1 = $r1 - 1\n"), "undecided");
}

static void a_repeat_may_be_needed_only_in_part(void **state) {
    (void)state;
#define FORK " TEST64rr $rsi, $rsi, implicit-def $eflags\n" BRANCH("2", "4") "bb.1:\n"
#define LOW_BYTE " = MOV8rm $rsp, 1, $noreg, 0, $noreg\n"
#define ENDING(reg) " MOV64mr $rsp, 1, $noreg, 0, $noreg, " reg "\nbb.2:\n RET 0"
#define FIELD(base, offset) " = LEA64r " base ", 1, $noreg, " offset ", $noreg\n"
    const char *before = "bb.0:\n %a:gr64 = COPY $rdi\n %b:gr64" FIELD("%a", "24") FORK
        " %b.sub_8bit" LOW_BYTE ENDING("%b");
    x86(before, "bb.0:\n" FORK " $rax" FIELD("$rdi", "24") " $al" LOW_BYTE ENDING("$rax"),
        "proved");
    x86(before, "bb.0:\n" FORK " $rax" FIELD("$rsi", "24") " $al" LOW_BYTE ENDING("$rax"),
        "undecided");
    x86("bb.0:\n %a:gr64 = COPY $rdi\n %b:gr64" FIELD("%a", "24") FORK
        " %b.sub_8bit" LOW_BYTE ENDING("%a"),
        "bb.0:\n" FORK " $rax" FIELD("$rdi", "24") " $al" LOW_BYTE ENDING("$rdi"), "proved");
    x86("bb.0:\n %a:gr64 = COPY $rdi\n %b:gr64" FIELD("%a", "24") FORK
        " %b.sub_8bit" LOW_BYTE ENDING("%a"),
        "bb.0:\n" FORK " $rdi" FIELD("$rdi", "24") " $al" LOW_BYTE ENDING("$rdi"), "undecided");
}

static void a_repeat_keeps_the_rules_of_the_machine(void **state) {
    (void)state;
#define SUM(base, index) " = LEA64r " base ", 1, " index ", 0, $noreg\n"
#define SUM_BEFORE(flag)                                                                           \
    "bb.0:\n %a:gr64 = COPY $rdi\n %b:gr64_nosp = COPY $rsp\n " flag "%c:gr64" SUM("%a", "%b")     \
        FORK ENDING("%c")
#define SUM_AFTER(result, index)                                                                   \
    "bb.0:\n $rcx = COPY $rsp\n" FORK " " result SUM("$rdi", index) ENDING(result)
    x86(SUM_BEFORE(""), SUM_AFTER("$rdi", "$rcx"), "proved");
    x86(SUM_BEFORE(""), SUM_AFTER("$rax", "$rsp"), "wrong: uses $rsp, which is not in class");
    x86(SUM_BEFORE("early-clobber "), SUM_AFTER("$rax", "$rcx"), "proved");
    x86(SUM_BEFORE("early-clobber "), SUM_AFTER("$rdi", "$rcx"), "wrong: may write $rdi before");
}

// The repeat of `t` looks like the original's `u`, which the same block computes.
static void a_repeat_may_look_like_other_work(void **state) {
    (void)state;
    tac("func f(a, n):\nt = a * 3\nif n goto end\nprint t\nu = a * 3\nprint u\nend:\nreturn",
        HEAD "if $r2 goto end\n$r3 = $r1 * 3\nprint $r3\n$r3 = $r1 * 3\nprint $r3\nend:\nreturn",
        "proved");
}

static void a_slot_keeps_only_what_fits(void **state) {
    (void)state;
    const char *body = "bb.0:\n %a:gr64 = COPY $rdi\n" CALL " RET 0, %a";
    const char *whole =
        "bb.0:\n MOV64mr " SLOT ", $rdi\n" CALL " $rax = MOV64rm " SLOT "\n RET 0, $rax";
#define STACK(size) "stack:\n- { id: 0, type: spill-slot, size: " size ", alignment: 8 }\n"
    conclude(judge("x86-64", body, STACK("8"), whole), "proved");
    conclude(judge("x86-64", body, STACK("4"), whole), "wrong: needs 8 bytes, but %stack.0 has 4");
    x86(body, "bb.0:\n MOV32mr " SLOT ", $edi\n" CALL " $eax = MOV32rm " SLOT "\n RET 0, $rax",
        "wrong: upper part");
}

static void memory_operands_fold_and_unfold(void **state) {
    (void)state;
    const char *sum = ARGUMENTS " %a = ADD32rr %a, %b" FLAGS " RET 0, %a";
    x86(sum, "bb.0:\n MOV32mr " SLOT ", $edi\n $esi = ADD32rm $esi, " SLOT FLAGS " RET 0, $esi",
        "proved");
    x86(sum, "bb.0:\n MOV32mr " SLOT ", $esi\n $esi = ADD32rm $esi, " SLOT FLAGS " RET 0, $esi",
        "wrong");
    x86("bb.0:\n %f:gr64 = COPY $rdi\n" CALL " CALL64r %f, csr_64",
        "bb.0:\n MOV64mr " SLOT ", $rdi\n" CALL " CALL64m " SLOT ", csr_64", "proved");
#define EXTENDING(added) "bb.0:\n %a:gpr = ADDIW $x10, " added "\n PseudoRET implicit %a"
    const char *load =
        "bb.0:\n SD $x10, %stack.0, 0\n $x11 = LW %stack.0, 0\n PseudoRET implicit $x11";
    conclude(judge("riscv64", EXTENDING("0"), "", load), "proved");
    conclude(judge("riscv64", EXTENDING("1"), "", load), "undecided");
    const char *folded =
        ARGUMENTS " %c:gr32 = ADD32rm %a, $rsp, 1, $noreg, 8, $noreg" FLAGS " RET 0, %c";
#define UNFOLDED "bb.0:\n $eax = MOV32rm $rsp, 1, $noreg, 8, $noreg\n $eax = ADD32rr $eax, "
    x86(folded, UNFOLDED "$edi" FLAGS " RET 0, $eax", "proved");
    x86(folded, UNFOLDED "$esi" FLAGS " RET 0, $eax", "wrong: reads $esi for `%a`");
}

static void a_register_that_is_saved_by_hand_is_put_back(void **state) {
    (void)state;
    const char *body = "a = M[0]\nreturn a";
#define SAVING "func f():\n$stack.0 = $r4\n$r4 = M[0]\n$r1 = $r4\n"
    tac(body, SAVING "$r4 = $stack.0\nreturn $r1", "proved");
    tac(body, SAVING "return $r1", "wrong: reads $r4 for `$r4`");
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
        cmocka_unit_test(an_error_is_structure_and_a_sentence),
        cmocka_unit_test(every_error_is_listed),
        cmocka_unit_test(copies_share_a_value_until_one_changes),
        cmocka_unit_test(phis_act_together_on_their_edge),
        cmocka_unit_test(an_undefined_value_may_be_anything),
        cmocka_unit_test(parts_of_registers),
        cmocka_unit_test(the_zeros_of_subreg_to_reg_are_checked),
        cmocka_unit_test(calls_clobber_what_their_masks_say),
        cmocka_unit_test(ties_and_early_clobbers),
        cmocka_unit_test(reserved_prescribed_and_classed_registers),
        cmocka_unit_test(control_leaves_in_the_middle_of_a_block),
        cmocka_unit_test(effects_stay_and_keep_their_order),
        cmocka_unit_test(other_arithmetic_is_undecided_and_never_wrong),
        cmocka_unit_test(work_may_commute_and_change_its_order),
        cmocka_unit_test(only_work_that_commutes_is_the_same_both_ways),
        cmocka_unit_test(sums_that_start_equal_may_change_their_order),
        cmocka_unit_test(an_addition_may_become_a_lea),
        cmocka_unit_test(edges_may_be_split_renamed_and_inverted),
        cmocka_unit_test(constants_may_be_made_again),
        cmocka_unit_test(other_work_may_be_repeated_while_its_inputs_last),
        cmocka_unit_test(a_repeat_may_be_needed_only_in_part),
        cmocka_unit_test(a_repeat_keeps_the_rules_of_the_machine),
        cmocka_unit_test(a_repeat_may_look_like_other_work),
        cmocka_unit_test(a_slot_keeps_only_what_fits),
        cmocka_unit_test(memory_operands_fold_and_unfold),
        cmocka_unit_test(a_register_that_is_saved_by_hand_is_put_back),
        cmocka_unit_test(the_pass_reports_each_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
