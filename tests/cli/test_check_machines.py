"""`--check` calls no right code wrong and proves no wrong code, where that is hard to tell."""

import itertools
import unittest

from program import ProgramTest, run

PROVED, WRONG, UNDECIDED = 0, 1, 3
ARM, I386 = "armv7-linux-gnueabihf", "i686-linux-gnu"
ALWAYS = "14, $noreg"


class Verdicts(ProgramTest):
    def judge(self, status, before, after, suffix="tac"):
        result = run(self.write(before, f"before.{suffix}"),
                     "--check", self.write(after, f"after.{suffix}"))
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def judge_mir(self, status, triple, before, after):
        head = f"# RUN: llc -mtriple={triple} %s\n---\nname: f\nbody: |\n  bb.0:\n"
        return self.judge(status, *(head + "".join(f"    {line}\n" for line in lines) + "...\n"
                                    for lines in (before, after)), "mir")


class Regrouped(Verdicts):
    def compare(self, status, before, after):
        return self.judge(status, ".registers 8\nfunc f(a, b, c):\n" + before.replace("; ", "\n"),
                          "func f($r1, $r2, $r3):\n" + after.replace("; ", "\n"))

    def test_a_sum(self):
        said = self.compare(UNDECIDED, "t = a + b; u = t + c; return u",
                            "$r2 = $r2 + $r3; $r1 = $r1 + $r2; return $r1")
        self.assertIn("combined in another order", said)

    def test_two_operations_change_places(self):
        self.compare(UNDECIDED, "a = a + b; a = a - c; return a",
                     "$r1 = $r1 - $r3; $r1 = $r1 + $r2; return $r1")

    def test_across_blocks(self):
        self.compare(UNDECIDED, "t = a * b; if a < 0 goto L; print a; L: u = t * c; return u",
                     "$r4 = $r1 * $r3; if $r1 < 0 goto L; print $r1; "
                     "L: $r1 = $r4 * $r2; return $r1")

    def test_a_lost_value_is_still_wrong(self):
        self.compare(WRONG, "t = a + b; u = t + c; return u",
                     "$r3 = $r1 + $r2; $r1 = $r3 + $r3; return $r1")

    def test_values_exchanged_between_two_results_are_still_wrong(self):
        self.compare(WRONG, "t = a + c; u = b * c; print t; print u; return",
                     "$r2 = $r2 + $r3; $r1 = $r1 * $r3; print $r2; print $r1; return")

    def test_a_run_shows_that_a_regrouping_is_wrong(self):
        self.assertIn("with the arguments",
                      self.compare(WRONG, "t = a - b; u = t - c; return u",
                                   "$r2 = $r2 - $r3; $r1 = $r1 - $r2; return $r1"))

    def test_prints_out_of_turn_are_still_wrong(self):
        self.compare(WRONG, "print a; print b; return", "print $r2; print $r1; return")

    def test_stores_out_of_turn(self):
        said = self.compare(UNDECIDED, "M[a] = c; M[b] = c; return",
                            "M[$r2] = $r3; M[$r1] = $r3; return")
        self.assertIn("out of turn", said)


class Precoloured(Verdicts):
    def test_arguments_stay_in_their_registers(self):
        before, body = "func f($r1, $r2):\nt = $r1 - $r2\nreturn t", "$r1 = $r1 - $r2\nreturn $r1"
        self.judge(PROVED, before, "func f($r1, $r2):\n" + body)
        for heading in "$r2, $r1", "$r1, b", "$r1":
            self.assertIn("argument 2 must arrive in $r2",
                          self.judge(WRONG, before, f"func f({heading}):\n" + body))

    def test_with_no_heading_they_have_no_order(self):
        self.judge(PROVED, "t = $r1 + $r2\nreturn t", "$r2 = $r2 + $r1\nreturn $r2")


class Arguments(Verdicts):
    def test_a_heading_has_as_many_as_the_original(self):
        before, body = "func f(a, b):\nc = a - 1\nreturn c", "$r1 = $r1 - 1\nreturn $r1"
        self.judge(PROVED, before, "func f($r1, $r2):\n" + body)
        for heading, count in ("$r1", "1 parameter"), ("$r1, $r2, $r3", "3 parameters"):
            self.assertIn(f"its heading has {count}, but callers pass the original's 2",
                          self.judge(WRONG, before, f"func f({heading}):\n" + body))

    def test_with_no_heading_they_may_come_in_any_order(self):
        before = "x = a - b\ny = x / c\nprint y, d"
        for a, b, c, d in itertools.permutations(["$r1", "$r2", "$r3", "$r4"]):
            # The spills mention the registers in one order, whatever they bring.
            spills = "".join(f"$stack.{k} = $r{k}\n" for k in range(1, 5))
            said = self.judge(PROVED, before,
                              f"{spills}{a} = {a} - {b}\n{a} = {a} / {c}\nprint {a}, {d}")
            self.assertIn(f"start with `a` in {a}, `b` in {b}, `c` in {c}, `d` in {d}\n", said)

    def test_the_fault_is_shown_in_the_kindest_order(self):
        said = self.judge(WRONG, "c = a + b\nd = c * a\nprint d, b",
                          "$r2 = $r2 + $r1\n$r1 = $r2 * $r1\nprint $r1, $r2")
        self.assertIn("`a` in $r1, `b` in $r2\n    line 3 reads $r2 for `b`, but line 1", said)
        self.assertEqual(said.count(" reads "), 1)

    def test_some_may_go_unread(self):
        said = self.judge(PROVED, "func f(a, b, c, d, e, g, h, i, j):\nx = j - c\nreturn x",
                          "$r1 = $r1 - $r2\nreturn $r1")
        self.assertIn("start with `c` in $r2, `j` in $r1\n", said)

    def test_an_input_too_many_is_wrong(self):
        self.judge(WRONG, "x = a - b\nprint x, a", "$r1 = $r1 - $r2\nprint $r1, $r3")

    def test_beside_a_prescribed_register(self):
        self.judge(PROVED, "x = $r1 + a\nprint x", "$r2 = $r2 + $r1\nprint $r2")

    def test_saving_a_callee_saved_register_unasked_does_no_harm(self):
        self.judge(PROVED, "x = a - 1\nprint x",
                   "$stack.0 = $r3\n$r3 = $r1 - 1\nprint $r3\n$r3 = $stack.0")

    def test_a_phi_may_mention_one_first(self):
        self.judge(PROVED, ".passes ssa\nL: x = b - a\na = a + 1\nif a < x goto L\nprint a",
                   "L: a1 = phi(a0: entry, a2: L)\nx = b0 - a1\na2 = a1 + 1\n"
                   "if a2 < x goto L\nprint a2")

    def test_two_live_in_lines_give_the_order(self):
        body = "\n$r1 = $r2 - $r1\nprint $r1"
        self.judge(PROVED, "live-in: a b\nc = b - a\nprint c", "live-in: $r1 $r2" + body)
        self.judge(WRONG, "live-in: a b\nc = b - a\nprint c", "live-in: $r2 $r1" + body)
        self.judge(PROVED, "c = b - a\nprint c", "live-in: $r1 $r2" + body)

    def test_too_many_orders_leave_it_undecided(self):
        names = "abcdefghi"
        before = ".registers 9\nprint " + ", ".join(names)
        registers = [f"$r{k + 1}" for k in range(len(names))]
        after = "".join(f"$stack.{k} = {name}\n" for k, name in enumerate(registers[::-1]))
        after += "print " + ", ".join(registers)
        self.assertIn("give it a heading that says where a, b, c, d, e, f, g, h, i arrive",
                      self.judge(UNDECIDED, before, after))
        self.judge(PROVED, before, f"func main({', '.join(registers)}):\n" + after)

    def test_the_trace_runs_in_the_order_that_was_proved(self):
        result = run(self.write("c = a - b\nprint c", "before.tac"), "--check",
                     self.write("$stack.0 = $r2\n$r1 = $r1 - $r2\nprint $r1", "after.tac"),
                     "-c", "runs 2", "-c", "run 9 2")
        self.assertEqual(result.stdout.splitlines()[-1].strip(), "7", result.stdout + result.stderr)


class Arm(Verdicts):
    def through(self, status, whole, kind, written, read):
        """The argument passes through other registers on its way back."""
        returning = f"BX_RET {ALWAYS}, implicit {whole}"
        self.judge_mir(status, ARM,
                       [f"liveins: {whole}", f"%0:{kind} = COPY {whole}", f"{whole} = COPY %0",
                        returning],
                       [f"liveins: {whole}", *written, f"{whole} = COPY {read}", returning])

    def test_registers_that_lie_side_by_side(self):
        for written, read, status in (("$s1", "$s1", PROVED), ("$s3", "$s3", PROVED),
                                      ("$r0", "$r0", PROVED), ("$s2", "$s3", WRONG)):
            self.through(status, "$s0", "spr", [f"{written} = COPY $s0"], read)

    def test_a_neighbour_is_left_alone(self):
        self.through(PROVED, "$s0", "spr", ["$s2 = COPY $s0", "$s3 = COPY $s4"], "$s2")
        self.through(WRONG, "$s0", "spr", ["$s3 = COPY $s0", "$d1 = COPY $d2"], "$s3")

    def test_one_with_no_halves(self):
        self.through(PROVED, "$d0", "dpr", ["$d17 = COPY $d0"], "$d17")
        self.through(WRONG, "$d0", "dpr", ["$d17 = COPY $d0"], "$d16")
        self.through(PROVED, "$q0", "qpr", ["$d16 = COPY $d0", "$d17 = COPY $d1"], "$q8")
        self.through(WRONG, "$q0", "qpr", ["$d17 = COPY $d0", "$d16 = COPY $d1"], "$q8")

    def test_a_commuted_selection(self):
        def code(*lines):
            return ["liveins: $r0, $r1, $cpsr", *lines, f"BX_RET {ALWAYS}, implicit $r0"]
        before = code("%0:gpr = COPY $r0", "%1:gpr = COPY $r1",
                      "%2:gpr = MOVCCr %1, %0, 2, $cpsr", "$r0 = COPY %2")
        self.judge_mir(PROVED, ARM, before, code("$r0 = MOVCCr $r0, $r1, 3, $cpsr"))
        self.judge_mir(WRONG, ARM, before, code("$r0 = MOVCCr $r0, $r1, 2, $cpsr"))

    def test_exchanged_inputs_of_an_opcode_that_may_commute(self):
        def code(*lines):
            return ["liveins: $d0, $d1", *lines, f"BX_RET {ALWAYS}, implicit $d0"]
        before = code("%0:dpr = COPY $d0", "%1:dpr = COPY $d1",
                      f"%2:dpr = VADDv2i32 %0, %1, {ALWAYS}", "$d0 = COPY %2")
        self.judge_mir(UNDECIDED, ARM, before, code(f"$d0 = VADDv2i32 $d1, $d0, {ALWAYS}"))
        self.judge_mir(WRONG, ARM, before, code(f"$d0 = VADDv2i32 $d1, $d1, {ALWAYS}"))


class X86(Verdicts):
    def test_exchanged_inputs_of_a_subtraction(self):
        flags = "implicit-def dead $eflags"
        self.judge_mir(WRONG, I386,
                       ["liveins: $eax, $edx", "%0:gr32 = COPY $eax", "%1:gr32 = COPY $edx",
                        f"%2:gr32 = SUB32rr %1, %0, {flags}", "$eax = COPY %2", "RET 0, $eax"],
                       ["liveins: $eax, $edx", f"$eax = SUB32rr $eax, $edx, {flags}",
                        "RET 0, $eax"])

    def test_a_push_from_a_slot(self):
        stack, slot = "implicit-def $esp, implicit $esp", "%stack.{}, 1, $noreg, 0, $noreg"
        before = ["liveins: $eax", "%0:gr32 = COPY $eax", f"PUSH32r %0, {stack}", "RET 0"]
        for number, status in (0, PROVED), (1, WRONG):
            self.judge_mir(status, I386, before,
                           ["liveins: $eax", f"MOV32mr {slot.format(0)}, $eax",
                            f"PUSH32rmm {slot.format(number)}, {stack}", "RET 0"])

    def test_a_commuted_double_shift(self):
        flags = "implicit-def dead $eflags"
        before = ["liveins: $eax, $edx", "%0:gr32 = COPY $eax", "%1:gr32 = COPY $edx",
                  f"%2:gr32 = SHLD32rri8 %1, %0, 31, {flags}", "$eax = COPY %2", "RET 0, $eax"]
        for bits, status in (1, PROVED), (31, UNDECIDED):
            self.judge_mir(status, I386, before,
                           ["liveins: $eax, $edx",
                            f"$eax = SHRD32rri8 $eax, $edx, {bits}, {flags}", "RET 0, $eax"])

    def test_a_copy_on_one_path_does_not_stand_for_its_source(self):
        branch = ["TEST32rr $esi, $esi, implicit-def $eflags", "JCC_1 %bb.2, 4, implicit $eflags"]
        count = "POPCNT32rr {}, implicit-def dead $eflags".format
        before = ["liveins: $edi, $esi", "%0:gr32 = COPY $edi", "%1:gr32 = IMPLICIT_DEF", *branch,
                  "bb.1:", "%1 = COPY %0", "bb.2:", f"%2:gr32 = {count('%1')}",
                  f"%3:gr32 = {count('%0')}", "$eax = COPY %3", "RET 0, $eax"]
        for read, status in ("$edi", PROVED), ("$ecx", WRONG):
            self.judge_mir(status, I386, before,
                           ["liveins: $edi, $esi", *branch, "bb.1:", "$ecx = COPY $edi", "bb.2:",
                            f"$edx = {count('$ecx')}", f"$eax = {count(read)}", "RET 0, $eax"])

    def test_added_code_destroys_flags_that_it_does_not_name(self):
        test = "TEST32rr $edi, $edi, implicit-def $eflags"
        end = ["$al = SETCCr 4, implicit $eflags", "RET 0, $al"]
        for lines, status in (["$ecx = MOV32r0", test], PROVED), ([test, "$ecx = MOV32r0"], WRONG):
            self.judge_mir(status, I386,
                           ["liveins: $edi", "%0:gr32 = MOV32r0 implicit-def dead $eflags", test,
                            *end],
                           ["liveins: $edi", *lines, *end])

    def test_a_load_keeps_its_place_by_the_words_of_its_memory_operand(self):
        address = "1, $noreg, 0, $noreg"
        load, store = f"$ecx = MOV32rm $edi, {address}", f"MOV32mr $edi, {address}, $edi"
        for memory, other, status in (("load (s32)", load, PROVED),
                                      ("load acquire (s32)", load, UNDECIDED),
                                      ("invariant load (s32)", store, PROVED),
                                      ("load (s32) from %ir.loop_invariant + 4", store, UNDECIDED)):
            lines = [f"$eax = MOV32rm $esi, {address} :: ({memory})", other]
            with self.subTest(memory):
                self.judge_mir(status, I386,
                               *(["liveins: $ecx, $edi, $esi", *order, "RET 0, $eax, $ecx"]
                                 for order in (lines, lines[::-1])))


if __name__ == "__main__":
    unittest.main()
