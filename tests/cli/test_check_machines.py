"""`--check` calls no right code wrong and proves no wrong code, where that is hard to tell."""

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
