"""What LLVM says of its own failures, and logs as terminals and build servers leave them."""

import re
import unittest

from program import run
from test_logs import PRESSURE, LogTest, dump_after

OUT_OF_REGISTERS = "error: inline assembly requires more registers than available at line 85\n"
CLOBBERS = "".join(f", implicit-def dead early-clobber ${name}" for name in
                   "rax rbx rcx rdx rsi rbp r8 r9 r10 r11 r12 r13 r14 r15".split())
STACK = ("PLEASE submit a bug report\nStack dump:\n0.\tProgram arguments: llc f.ll\n"
         "1.\tRunning pass 'Function Pass Manager' on module 'f.ll'.\n"
         "2.\tRunning pass 'Odd Pass' on function '@{}'\n #0 0x00007f PrintStackTrace\n")


def dump(name, function, code, properties="TracksLiveness"):
    banner = f"# *** IR Dump After The {name} ({name}) ***:\n" if name else ""
    lines = "".join(f"  {line}\n" for line in code)
    return (f"{banner}# Machine code for function {function}: {properties}\n\n"
            f"bb.0:\n  liveins: $rdi, $rsi\n{lines}\n"
            f"# End machine code for function {function}.\n\n")


def compiled(function, first="$rdi", second="$rsi", error="", mark="", clobbers=""):
    """Two statements of assembly, of which the second reads two values."""
    def code(one, other, third):
        return [f"{one} = COPY $rdi", f"{other} = COPY $rsi", f"{third} = MOV64ri 1",
                f'INLINEASM &"nop" [sideeffect], $0:[reguse:GR64], {one}',
                f'INLINEASM &"frob $0" [sideeffect], $0:[reguse:GR64], {one}, '
                f"$1:[reguse:GR64], {other}{clobbers}", f"$rax = COPY {third}", "RET 0, $rax"]

    return (dump("machine-scheduler", function, code("%0:gr64", "%1:gr64", "%2:gr64")) + error +
            dump("regallocfast", function, code(first, second, "$rcx"),
                 "TracksLiveness, NoVRegs" + mark))


def starved(error=OUT_OF_REGISTERS, mark=""):
    return compiled("bad", second="$rax", error=error, mark=mark, clobbers=CLOBBERS)


class Messages(LogTest):
    def last_step(self, log, function="bad", *more):
        result = run(self.write(log), "-f", function, *more, "--width", 300,
                     "-c", "goto end", "-c", "show step")
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("failure · llvm", result.stdout)
        return result.stdout

    def line_blamed(self, log, function="bad"):
        heading, steps = self.export(log, "-f", function)
        lines = {entry["id"]: entry["line"] for entry in heading["entries"]}
        return log.splitlines()[lines[steps[-1]["entries"][0]] - 1]

    def assert_unaccused(self, log, *functions):
        for function in functions:
            result = run(self.write(log), "-f", function, "--emit", "stats")
            self.assertEqual(result.returncode, 0, result.stderr)

    def test_running_out_of_registers(self):
        log = compiled("early") + starved() + compiled("late")
        said = self.last_step(log)
        for words in ("regallocfast", OUT_OF_REGISTERS, "$rax $rbp $rbx",
                      "at most 1 register of class gr64: $rdi"):
            self.assertIn(words, said)
        self.assertRegex(said, r"%0 +gr64 +read\n%1 +gr64 +read\n%2 +gr64 +live across")
        self.assertIn("frob", self.line_blamed(log))
        self.assert_unaccused(log, "early", "late")
        self.assert_fails(1, "LLVM fails on bad", self.write(log), "--emit", "stats")
        self.assert_fails(1, "LLVM fails on bad", self.write(log), "-c", "goto end")

    def test_the_mark_of_a_failed_allocation_is_enough(self):
        log = starved("", ", FailedRegAlloc")
        self.assertIn("FailedRegAlloc", self.last_step(log))
        self.assertIn("frob", self.line_blamed(log))

    def test_stopping_short_and_going_past(self):
        log = starved() + dump("late-pass", "bad", ["RET 0"], "TracksLiveness, NoVRegs")
        result = run(self.write(log), "--stop-after", "machine-scheduler", "-f", "bad",
                     "--emit", "code")
        self.assertEqual(result.returncode, 0)
        self.assertIn(OUT_OF_REGISTERS, result.stderr)
        self.assertIn(OUT_OF_REGISTERS, self.last_step(log, "bad", "--no-check"))
        self.assertIn("late-pass", dict(self.texts(log, "--no-check")))

    def test_an_error_of_the_assembler(self):
        error = "<inline asm>:1:2: error: invalid instruction mnemonic 'frob'\n\tfrob %rdi\n\t^\n"
        log = compiled("bad") + error + compiled("late")
        self.assertIn("invalid instruction mnemonic", self.last_step(log))
        self.assertIn("frob", self.line_blamed(log))
        self.assert_unaccused(log, "late")

    def test_an_error_of_a_function_that_the_log_leaves_out_accuses_none(self):
        for error in (OUT_OF_REGISTERS, "error: couldn't allocate input reg\n",
                      "<inline asm>:1:2: error: invalid instruction mnemonic 'twirl'\n\ttwirl\n"):
            for log in compiled("good") + error, error + compiled("good"):
                self.assert_unaccused(log, "good")
                self.assert_fails(1, error.splitlines()[0], self.write(log), "--emit", "stats")

    def test_an_error_that_names_its_function(self):
        log = compiled("bad") + compiled("good") + "error: f.c:1:0: too large in function 'bad'\n"
        self.assertIn("too large", self.last_step(log))
        self.assert_unaccused(log, "good")

    def test_the_verifiers_report(self):
        code = ["%0:gr64 = COPY $rdi", "%1:gr32 = MOV32rr %0:gr64", "$eax = COPY %1:gr32", "RET 0"]
        report = dump("", "bad", code) + (
            "*** Bad machine code: Illegal virtual register for instruction ***\n"
            f"- function:    bad\n- basic block: %bb.0  (0x5638)\n- instruction: {code[1]}\n"
            "Expected a GR32 register, but got a GR64 register\n"
            "LLVM ERROR: Found 1 machine code errors.\n") + STACK.format("bad")
        earlier = compiled("good") + dump("first", "bad", ["RET 0"]) + dump("odd", "bad", code)
        for log in report, earlier + "# After The odd\n" + report:
            said = self.last_step(log)
            self.assertIn("Bad machine code: Illegal virtual register", said)
            self.assertIn("Expected a GR32 register", said)
            self.assertIn("MOV32rr", self.line_blamed(log))
        self.assertEqual(self.texts(log, "-f", "bad")[-1][0], "odd")
        self.assert_unaccused(log, "good")

    def test_crashes_and_fatal_errors(self):
        start = compiled("good") + dump("first", "bad", ["RET 0"])
        for cause in ("", "LLVM ERROR: no way\n", "fatal error: error in backend: no way\n",
                      "llc: X.cpp:1: void f(): Assertion `no way' failed.\n"):
            log = start + cause + STACK.format("bad")
            said = self.last_step(log)
            self.assertIn(cause or "LLVM crashes on bad", said)
            self.assertIn("Running pass 'Odd Pass'", said)
            self.assert_unaccused(log, "good")

    def test_a_fatal_error_with_no_stack_dump(self):
        others = "".join(f"*** IR Dump After Pass {n} (pass{n}) ***\n" for n in range(16))
        log = compiled("bad") + compiled("good")
        log += "LLVM ERROR: cannot select: $rcx = MOV64ri 1 (in function: bad)\n"
        self.assertIn("at `$rcx = MOV64ri 1` in bb.0: LLVM ERROR: cannot", self.last_step(log))
        self.assertIn("no way", self.last_step(others + compiled("bad") + "LLVM ERROR: no way\n"))
        finished = others + compiled("good") + dump("livedebugvalues", "good", ["RET 0"])
        self.assert_unaccused(finished + "LLVM ERROR: no way\n", "good")

    def test_a_function_that_fails_before_it_has_machine_code(self):
        failure = "LLVM ERROR: Cannot select: t1\n" + STACK.format("bad")
        for log in failure, compiled("good") + failure:
            self.assert_fails(1, "LLVM fails on bad: LLVM ERROR: Cannot select", self.write(log),
                              "-f", "bad", "-c", "goto end")
        self.assert_unaccused(log, "good")

    def test_an_earlier_fault_does_not_hide_llvms_words(self):
        first = dump_after("peephole-opt")
        log = PRESSURE.replace(first, first.replace("XOR64rr %21", "XOR64rr %99"))
        log += "LLVM ERROR: no way\n" + STACK.format("pressure")
        self.assertIn("no way", self.last_step(log, "pressure"))
        self.assertIn("%99 is read here", " ".join(text for _, text in self.texts(log)))

    def test_quoted_errors_are_none(self):
        quotes = ('error:          ; preds = %0\n@s = constant [9 x i8] c"f: error: LLVM ERROR: "\n'
                  '@t = constant [9 x i8] c"# Machine code for function f"\n'
                  "f.c:1:1: warning: odd: error: x\n    1 | error: return;\n")
        self.assertEqual(self.export(quotes + PRESSURE + quotes)[0]["notices"], "")


class Decorations(LogTest):
    PREFIXES = (
        lambda n: f"2026-03-01T10:00:{n % 60:02}.1234567Z ",
        lambda n: f"build (x86)\tRun tests\t2026-03-01T10:00:00.{n:07}Z ",
        lambda n: f"#12 {n / 7:.3f} ",
        lambda n: f"[{n / 9:8.2f}] ",
        lambda n: f"{'Dec 31' if n < 300 else 'Jan  1'} 23:59:59 host make[7]: ",
        lambda n: f"\x1b_bk;t={1700000000 + n}\x07",
        lambda n: "\x1b[36mcompiler-1  |\x1b[0m ",
        lambda n: "> ",
        lambda n: "1>",
        lambda n: f"{n + 1:6}\t",
        lambda n: "" if n else "[3/10] Building f.o ",
    )

    def decorated(self, log, prefix):
        return "".join(prefix(n) + line for n, line in enumerate(log.splitlines(True)))

    def test_prefixes_make_no_difference(self):
        whole = self.texts(PRESSURE)
        for prefix in self.PREFIXES:
            self.assertEqual(self.texts(self.decorated(PRESSURE, prefix)), whole, prefix(0))

    def test_messages_have_prefixes_too(self):
        for prefix in self.PREFIXES:
            self.assertEqual(self.texts(self.decorated(starved(), prefix)), self.texts(starved()))

    def test_colours_make_no_difference(self):
        coloured = re.sub(r"IR Dump|[$%]\w+", "\x1b[1;31m\\g<0>\x1b(B\x1b[m\x1b[K", PRESSURE)
        self.assertEqual(self.texts(coloured), self.texts(PRESSURE))

    def test_no_break_spaces_make_no_difference(self):
        self.assertEqual(self.texts(PRESSURE.replace(" ", "\u00a0")), self.texts(PRESSURE))

    def test_a_pass_that_changed_nothing_cuts_nothing_off(self):
        banner = "*** IR Dump After Last (last) on pressure omitted because no change ***\n"
        self.assertEqual(self.texts(PRESSURE + banner), self.texts(PRESSURE))

    def test_a_dump_whose_only_label_is_damaged(self):
        log = compiled("f").replace("bb.0", "12 bb.0", 1)
        self.assert_fails(1, "this dump has no block", self.write(log), "--emit", "stats")

    def test_carriage_returns_alone_are_named(self):
        self.assert_fails(1, "carriage return", self.write(PRESSURE.replace("\n", "\r")),
                          "-c", "step")

    def test_a_diff_names_the_flag_to_use(self):
        log = ("*** IR Dump After Selection (isel) on f ***\n"
               " # Machine code for function f: IsSSA\n"
               "+bb.0:\n+  RET 0\n \n # End machine code for function f.\n")
        coloured = re.sub(r"(?m)^\+.*", "\x1b[32m\\g<0>\x1b[0m", log)
        for each in log, coloured, self.decorated(log, self.PREFIXES[0]):
            self.assert_fails(1, "make the log with -print-after-all", self.write(each),
                              "-c", "step")


del LogTest


if __name__ == "__main__":
    unittest.main()
