"""Right code is never called broken on a guess, and a verdict claims only what was checked.
tests/conformance/check_sweep.py does the same with real compilers."""

import json
import unittest

from program import run
from test_logs import PRESSURE, LogTest, dump_after

EVERY_PASS = "".join(f"*** IR Dump After Pass {n} (pass{n}) ***\n" for n in range(16))
ALLOCATED = "NoPHIs, TracksLiveness, NoVRegs"


def dump(name, code, properties="IsSSA, TracksLiveness", function="f"):
    """Its lines are parted by `|`."""
    lines = (line.strip() for line in code.split("|"))
    body = "".join(f"{'' if line.startswith('bb.') else '  '}{line}\n" for line in lines)
    return (f"# *** IR Dump After Pass ({name}) ***:\n"
            f"# Machine code for function {function}: {properties}\n"
            f"{body}# End machine code for function {function}.\n")


def log_of(triple, *dumps):
    return f'{EVERY_PASS}target triple = "{triple}"\n' + "".join(dumps)


class VerdictTest(LogTest):
    def verdicts(self, log):
        heading, steps = self.export(log)
        self.assertIsNone(heading["failure"])
        return "\n".join(step["text"] for step in steps if step["kind"] == "verdict")

    def assert_broken(self, log, pattern):
        self.assertRegex(self.export(log)[0]["failure"] or "", pattern)


class Guesses(VerdictTest):
    def frame_lowering(self, before, after):
        code = "bb.0: | {} | PseudoRET implicit $x10"
        return log_of("riscv64", dump("shrink-wrap", code.format(before), ALLOCATED),
                      dump("prologepilog", code.format(after), ALLOCATED))

    def test_a_def_that_could_be_paired_otherwise(self):
        log = self.frame_lowering(
            "$x10 = ADDI %stack.0, 0",
            "$x10 = LUI 2 | $x10 = ADDI $x10, 16 | $x2 = SUB $x2, $x10 | $x10 = ADDI $x2, 8")
        self.assertRegex(self.verdicts(log), r"Undecided after prologepilog, at `\$x10 = ADDI")

    def test_a_register_that_is_borrowed_and_computed_again(self):
        self.verdicts(self.frame_lowering(
            "$x10 = LUI 7", "$x10 = LUI 7 | $x10 = LUI 2 | $x2 = SUB $x2, $x10 | $x10 = LUI 7"))

    def test_the_only_new_def_is_no_guess(self):
        log = self.frame_lowering("$x10 = LUI 7", "$x10 = LUI 7 | $x10 = ADDI $x2, 8")
        self.assert_broken(log, r"broken after prologepilog.*it overwrites \$x10")

    def test_a_pic_base_that_a_later_pass_defines(self):
        code = "bb.0: | {} %1:gr32 = MOV32rm %0:gr32_nosp, 1, $noreg, @g, $noreg | RET 0"
        early, late = code.format(""), code.format("%0:gr32_nosp = MOVPC32r 0 |")
        first = dump("x86-isel", early)
        for triple in "i386-linux-gnu", "x86_64-linux-gnu":
            for rest in "", dump("finalize-isel", late):
                verdicts = self.verdicts(log_of(triple, first, rest))
                self.assertIn("Undecided after x86-isel", verdicts)
            self.assert_broken(log_of(triple, first, dump("finalize-isel", early)),
                               "after x86-isel.*%0 is read")
            other = dump("x86-isel", early.replace("RET 0", "RET 0, %7:gr32"))
            self.assert_broken(log_of(triple, other, dump("finalize-isel", late)), "%7 is read")

    def test_the_start_of_an_invoke_ends_no_block(self):
        code = "bb.0: | {} | EH_LABEL <mcsymbol .Ltmp0> | RET_ReallyLR"
        self.verdicts(log_of("aarch64", dump("irtranslator", code.format("G_INVOKE_REGION_START"))))
        self.assert_broken(log_of("aarch64", dump("irtranslator", code.format("RET_ReallyLR"))),
                           "only branches may follow")

    def test_a_block_that_a_terminator_only_names(self):
        code = ("bb.0: | successors: %bb.1 | bb.1: | successors: %bb.2 | {} | bb.2: | RET 0").format
        self.verdicts(log_of("x86_64-win32", dump("x86-isel", code("CATCHRET %bb.2, %bb.0"))))
        self.assert_broken(log_of("x86_64", dump("x86-isel", code("JMP_1 %bb.0"))),
                           "this branches to bb.0")

    def test_code_that_global_isel_abandons(self):
        code = "bb.0: | successors: %bb.1 | bb.1: | %0:_(s32) = G_PHI"
        log = log_of("aarch64", dump("irtranslator", code, "IsSSA, TracksLiveness, FailedISel"),
                     dump("aarch64-isel", "bb.0: | RET_ReallyLR"))
        self.assertRegex(self.verdicts(log), "no fault in 1 dump\\b.*\n.*leaves out 1 dump")
        self.assert_broken(log.replace(", FailedISel", ""), "no source for the edge")

    def test_a_reserved_register_is_learnt_when_selection_starts_again(self):
        empty = "bb.0: | RET_ReallyLR"
        self.verdicts(log_of(
            "aarch64", dump("irtranslator", empty),
            dump("legalizer", empty, "IsSSA, TracksLiveness, FailedISel"),
            dump("aarch64-isel", "bb.0: | %0:gpr64 = COPY $x9 | RET_ReallyLR")))

    def test_a_register_that_the_function_may_reserve(self):
        code = "bb.0: | successors: %bb.1 | {} | bb.1: | $x0 = ORRXrs $xzr, {}, 0 | RET undef $lr"

        def hardening(first, reg):
            return log_of("aarch64", dump("early", code.format(first, "$xzr"), ALLOCATED),
                          dump("harden", code.format(f"{reg} = MOVZXi 1, 0", reg), ALLOCATED))

        for reg in "$x16", "$x20":
            self.assertIn("if the register is reserved", self.verdicts(hardening("HINT 0", reg)))
            self.assert_broken(hardening(f"renamable {reg} = MOVZXi 1, 0", reg), "is read here")

    def test_a_lowered_copy_that_writes_more_of_an_empty_register(self):
        code = "bb.0: | liveins: $w1 | $x0 = IMPLICIT_DEF | {} | RET undef $lr, implicit $x0".format
        self.verdicts(log_of(
            "aarch64", dump("machine-cp", code("$w0 = COPY $w1"), ALLOCATED),
            dump("postrapseudos", code("$x0 = ORRXrr $xzr, undef $x1, implicit $w1"), ALLOCATED)))

    def rewriting(self, triple, code, homes, allocator="greedy"):
        """`homes` gives the physical register for each virtual one."""
        lines = ["0B\tbb.0:", "liveins: $rdi"]
        lines += [f"{16 * n}B\t {line}" for n, line in enumerate(code.split("|"), 1)]
        before = after = "|".join(lines)
        for virtual, physical in homes.items():
            after = after.replace(virtual, f"renamable {physical}")
        return log_of(triple, dump(allocator, before, "NoPHIs, TracksLiveness"),
                      dump("virtregrewriter", after, ALLOCATED))

    def test_an_operand_class_of_another_abi(self):
        code = "%0:gr32 = COPY $edi | $eax = MOV32rm %0:gr32, 1, $noreg, 0, $noreg | RET 0, $eax"
        log = self.rewriting("x86_64-linux-gnux32", code, {"%0:gr32": "$ecx"})
        self.assertIn("the description may be for another ABI", self.verdicts(log))

    def test_a_register_that_a_feature_adds(self):
        log = self.rewriting("x86_64", "%0:vr128x = AVX512_128_SET0 | RET 0, %0:vr128x",
                             {"%0:vr128x": "$xmm16"})
        self.assertIn("proves that after virtregrewriter", self.verdicts(log))

    def test_code_that_the_checker_rejects_against_itself(self):
        code = ("ADJCALLSTACKDOWN32 0, 0, 0, implicit-def $esp, implicit $esp |"
                "%0:gr64 = MOV64rm $rsp, 1, $noreg, 0, $noreg | RET 0, %0:gr64")
        log = self.rewriting("x86_64-linux-gnux32", code, {"%0:gr64": "$rax"})
        self.assertIn("The checker proves", self.verdicts(log))
        code = "%0:gr64 = MOV64ri 1 | $ecx = MOV32ri 2 | $edx = NOT32r $ecx | RET 0, %0:gr64"
        log = self.rewriting("x86_64", code, {"%0:gr64": "$rax"})
        self.assertIn("cannot follow the dump before it either", self.verdicts(log))

    def test_a_mask_that_only_looks_like_a_described_one(self):
        code = "%0:vr128 = V_SET0 | CALL64pcrel32 @f, {} | RET 0, %0:vr128".format
        # The first is preserve_all's less the result, and as long as one with no vector register.
        log = self.rewriting("x86_64", code("<regmask $bh $bl $ch $cl and 90 more...>"),
                             {"%0:vr128": "$xmm0"})
        self.assertIn("the log lists only part of what a call preserves", self.verdicts(log))
        log = self.rewriting("x86_64", code("<regmask $bh $bl and 34 more...>"),
                             {"%0:vr128": "$xmm0"})
        self.assert_broken(log, r"after virtregrewriter.*\$xmm0")

    def test_an_allocator_that_has_no_dump(self):
        code = "%0:gr64 = MOV64ri 1 | %1:gr64 = MOV64ri 2 | RET 0, %0:gr64"
        log = self.rewriting("x86_64", code, {"%0:gr64": "$rax", "%1:gr64": "$rax"})
        self.assert_broken(log, "where %0 is still live")
        slot = "%stack.0, 1, $noreg, 0, $noreg"
        head, _, tail = log.replace("(greedy)", "(machine-scheduler)").rpartition("NoVRegs\n")
        tail = tail.replace("32B", f"24B\t MOV64mr {slot}, $rax\n  32B")
        tail = tail.replace("48B", f"40B\t $rax = MOV64rm {slot}\n  48B")
        self.verdicts(f"{head}NoVRegs\n  fi#0: size=8, align=8\n{tail}")

    def test_a_part_that_is_overwritten_with_no_description(self):
        code = "%0:pair = LOAD | %1:word = LOAD | USE %0.low:pair | USE %1:word"
        homes = {"%0:pair": "$r0_r1", "%0.low:pair": "$r0", "%1:word": "$r2"}
        self.verdicts(self.rewriting("lanai", code, homes))
        self.assert_broken(self.rewriting("lanai", code, {**homes, "%1:word": "$r0"}),
                           r"it overwrites \$r0, where %0 is still live")


class Edges(VerdictTest):
    def opened(self, code):
        lines = "".join(f"  {line.strip()}\n" for line in code.split("|"))
        text = ("# RUN: llc -mtriple=amdgcn -run-pass=none %s -o -\n---\nname: f\n"
                f"tracksRegLiveness: true\nbody: |\n{lines}...\n")
        return run(self.write(text, "f.mir"), "--passes", "none", "--emit", "intervals")

    def test_a_phi_tells_which_blocks_fall_into_its_own(self):
        code = ("bb.0: | %0:sreg_32 = S_MOV_B32 9 | S_CBRANCH_SCC1 %bb.2, implicit undef $scc |"
                "bb.1: | {} | bb.2: | %1:sreg_32 = PHI %0, %bb.0{} | S_ENDPGM 0, implicit %1")
        for last, source in ("S_ENDPGM 0", ""), ("S_INTERRET 0", ", %0, %bb.1"):
            result = self.opened(code.format(last, source))
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertNotIn("guess that bb.1", result.stderr)

    def test_no_edge_is_guessed_that_would_leave_a_read_without_a_def(self):
        code = ("bb.0: | S_CBRANCH_SCC1 %bb.2, implicit undef $scc |"
                "bb.1: | %0:sreg_32 = S_MOV_B32 9 | S_BRANCH %bb.3 | bb.2: | S_ENDPGM 0 |"
                "bb.3: | S_NOP 0 | bb.4: | S_ENDPGM 0, implicit %0")
        result = self.opened(code)
        self.assertEqual(result.returncode, 0, result.stderr)
        for guess in "bb.0 falls through", "bb.2 does not fall through", "bb.3 falls through":
            self.assertIn(guess, result.stderr)
        result = self.opened(code.replace("S_CBRANCH_SCC1 %bb.2", "S_CBRANCH_SCC1 %bb.4"))
        self.assertIn("some path from the entry does not define it", result.stderr)


class Claims(VerdictTest):
    def test_a_proof_says_what_was_compared(self):
        self.assertIn("after virtregrewriter every read gets the value that it got in the dump "
                      "after greedy.", self.verdicts(PRESSURE))

    def test_the_last_step_names_the_passes_that_nothing_checked(self):
        last = self.verdicts(PRESSURE).splitlines()[-1]
        self.assertRegex(last, "^Undecided: .*machine-sink.*livevars, prologepilog")
        self.assertNotRegex(last, "opt-phis|greedy|virtregrewriter")

    def test_dumps_that_were_not_verified_are_not_counted(self):
        log = dump_after("postrapseudos").replace("TracksLiveness, ", "")
        self.assertNotIn("no fault", self.verdicts(log))

    def test_a_broken_function_hides_no_later_one(self):
        log = log_of("x86_64", *(
            dump("machine-sink", f"bb.0: | RET 0{read}", function=name)
            for name, read in (("a", ", %1:gr32"), ("b", ""), ("c", ", %2:gr32"), ("d", ""))))
        result = run(self.write(log), "--emit", "stats")
        self.assertEqual([json.loads(line)["function"] for line in result.stdout.splitlines()],
                         ["b", "d"])
        self.assertRegex(result.stderr, "a is broken.*\n.*c is broken")
        self.assertEqual(result.returncode, 1)


if __name__ == "__main__":
    unittest.main()
