"""`FILE --check ANSWER` for allocated code: what it prints, and how it ends."""

import re
import unittest

from program import ROOT, ProgramTest, run

PROBLEM = "p = M[0]\nq = M[1]\ns = p + q\nt = s * p\nu = t + q\nreturn u\n"
ANSWER = """\
    .registers 3
    $r1 = M[0]
    $r2 = M[1]
    {0} = $r1 + $r2
    $r1 = {0} * $r1
    $r1 = $r1 + $r2
    return $r1
    """
ALLOCATING = "phi-elim,two-address,coalesce,allocate,rewrite"
MIR = """\
    # RUN: llc -mtriple=x86_64 %s
    ---
    name: sub
    body: |
      bb.0:
        liveins: $edi, $esi
        {}
        RET 0, $eax
    ...
    """
SUBTRACTION = ("%0:gr32 = COPY $edi", "%1:gr32 = COPY $esi",
               "%0:gr32 = SUB32rr %0, %1, implicit-def dead $eflags", "$eax = COPY %0")
BRIL = """\
    @main(a: int, b: int) {
      c: int = add a b;
      d: bool = lt c a;
      br d .yes .no;
    .yes:
      print a;
    .no:
      print b c;
    }
    """
ALLOCATED_BRIL = """\
    # .registers 2
    @main(a: int, b: int) {
      $r1: int = param 1;
      $r2: int = param 2;
      $r2: int = add $r2 $r1;
      spill $r2 $stack.0;
      $r2: bool = lt $r2 $r1;
      br $r2 .then .after;
    .then:
      print $r1;
    .after:
      $r1: int = param 2;
      $r2: int = reload $stack.0;
      print $r1 $r2;
    }
    """


class Check(ProgramTest):
    def check(self, problem, answer, status, *options, suffix="tac"):
        result = run(self.write(problem, f"problem.{suffix}"), *options,
                     "--check", self.write(answer, f"answer.{suffix}"))
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def check_mir(self, lines, status):
        before, after = (MIR.format("\n        ".join(code)) for code in (SUBTRACTION, lines))
        return self.check(before, after, status, suffix="mir")

    def test_a_right_answer(self):
        self.assertRegex(self.check(PROBLEM, ANSWER.format("$r3"), 0),
                         r"^main: proved\n    each read in \S+answer.tac gets .*problem.tac.*\n"
                         r"    the answer costs 0: .*\n    passwalk's own costs 0: .*\n$")

    def test_a_wrong_answer(self):
        self.assertEqual(self.check(PROBLEM, ANSWER.format("$r1"), 1), "main: wrong\n"
                         "    line 5 reads $r1 for `p`, but line 4 overwrote it with `s`\n")

    def test_another_program_is_undecided(self):
        said = self.check(PROBLEM, ANSWER.format("$r3").replace("*", "-"), 3)
        self.assertRegex(said, r"^main: undecided\n")
        self.assertIn("`$r1 = $r3 - $r1` on line 5 is nothing that the original does", said)
        self.assertIn("    perhaps: line 6 reads $r1 for `t`", said)

    def test_the_problem_is_no_answer(self):
        self.assertIn("line 1 has `p`, which is no register", self.check(PROBLEM, PROBLEM, 1))

    def test_the_problem_limits_the_registers(self):
        answer = ANSWER.format("$r6").replace(".registers 3", "")
        self.check(PROBLEM, answer, 0)
        for problem, options in (".registers 3\n" + PROBLEM, ()), (PROBLEM, ("-k", "3")):
            self.assertRegex(self.check(problem, answer, 1, *options),
                             r"answer.tac:4:1: there is no \$r6: .* 3 registers")

    def test_the_problem_says_what_a_call_destroys(self):
        problem = ".registers 4\na = M[0]\nf()\nreturn a\n"
        self.check(problem, "$r4 = M[0]\nf()\nreturn $r4\n", 0)
        self.assertIn("the call on line 3 destroyed it",
                      self.check(problem, ".callee-saved $r1\n$r1 = M[0]\nf()\nreturn $r1\n", 1))

    def test_the_worst_verdict_gives_the_status(self):
        problem = "".join(f"func {name}(a):\nreturn a\n" for name in "fgh")
        right, doubtful = "func f($r1):\nreturn $r1\n", "func g($r1):\nM[0] = 1\nreturn $r1\n"
        said = self.check(problem, doubtful + right, 1)
        self.assertEqual(re.findall(r"(?m)^\w.*", said), ["f: proved", "g: undecided", "h: wrong"])
        self.check(problem, doubtful + right, 3, "-f", "g")
        self.check(problem, doubtful + right, 0, "-f", "f")

    def test_bril(self):
        self.check(BRIL, ALLOCATED_BRIL, 0, suffix="bril")
        wrong = ALLOCATED_BRIL.replace("reload $stack.0", "reload $stack.1")
        self.assertIn("line 14 reads $r2 for `c`, but line 13 copied that from $stack.1",
                      self.check(BRIL, wrong, 1, suffix="bril"))
        result = run(self.folder / "problem.bril", "--run", "--", "3", "-5")
        again = run(self.write(ALLOCATED_BRIL, "a.bril"), "--passes", "none",
                    "--run", "--", "3", "-5")
        self.assertEqual((again.stdout, result.stdout), ("3\n-5 -2\n",) * 2)

    def test_allocated_bril_that_is_malformed(self):
        for right, wrong, words in (("param 1", "param 3", "no such parameter"),
                                    ("spill $r2 $stack.0", "spill $r2 $r1", "a slot"),
                                    ("print $r1;", "print $stack.0;", "a slot"),
                                    ("print $r1;", "print $x;", "there is no $x")):
            answer = ALLOCATED_BRIL.replace(right, wrong)
            self.assertIn(words, self.check(BRIL, answer, 1, suffix="bril"))

    def test_a_slot_that_nothing_writes(self):
        problem = "a = 0\nb = M[0]\nreturn a, b\n"
        answer = "$r1 = 0\n$r2 = M[0]\n$r3 = $stack.0\nreturn $r3, $r2\n"
        self.assertIn("copied that from $stack.0, and nothing writes $stack.0\n",
                      self.check(problem, answer, 1))

    def test_exchanged_inputs_are_wrong_only_if_the_opcode_cannot_commute_so(self):
        code = MIR.replace("$edi, $esi", "$xmm0, $xmm1").replace("$eax", "$xmm0")
        for opcode, inputs, status in (("VPMULLDrr", "$xmm1, $xmm0", 3),
                                       ("VPMULLDrr", "$xmm1, $xmm1", 1),
                                       ("VPSUBDrr", "$xmm1, $xmm0", 1)):
            before = ("%0:vr128 = COPY $xmm0", "%1:vr128 = COPY $xmm1",
                      f"%2:vr128 = {opcode} %0, %1", "$xmm0 = COPY %2")
            self.check(code.format("\n        ".join(before)),
                       code.format(f"$xmm0 = {opcode} {inputs}"), status, suffix="mir")

    def test_mir(self):
        subtract = "$eax = SUB32rr $eax, $esi, implicit-def dead $eflags"
        self.check_mir(["$eax = COPY $edi", subtract], 0)
        self.assertIn("line 8 reads $eax for `%0`, but line 7 copied that from $esi",
                      self.check_mir(["$eax = COPY $esi", subtract], 1))
        self.assertIn("not fully allocated", self.check_mir(SUBTRACTION, 0))

    def test_what_passwalk_allocates_is_proved_from_its_files(self):
        for sample in sorted((ROOT / "samples").glob("*.*")):
            # Scalable vectors are not allocated, and MIR with landing pads is not written.
            if sample.suffix == ".bril" or re.search("vscale|landing-pad", sample.read_text()):
                continue
            with self.subTest(sample.name):
                answer = self.folder / f"answer{sample.suffix}"
                passes = ("ssa," if sample.suffix == ".tac" else "") + ALLOCATING
                self.output(sample, "-k", "4", "--passes", passes, "-o", answer)
                self.assertIn(": proved", self.output(sample, "-k", "4", "--check", answer))

    def test_bad_usage_and_input(self):
        problem = self.write(PROBLEM)
        mir, log = self.write(MIR.format(""), "f.mir"), ROOT / "tests/cli/logs/pressure.log"
        self.assert_fails(2, "give a file", "--check", problem)
        self.assert_fails(2, "--check cannot go with", problem, "--check", problem, "--run")
        self.assert_fails(2, "is a log", log, "--check", mir)
        self.assert_fails(1, "none.tac", problem, "--check", self.folder / "none.tac")
        self.assert_fails(1, "no .tac or Bril", problem, "--check", mir)
        self.assert_fails(1, "for the teaching machine", mir, "--check", problem)


if __name__ == "__main__":
    unittest.main()
