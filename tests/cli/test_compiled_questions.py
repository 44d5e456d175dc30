"""Questions about C that the real clang and llc compile."""

import json
import re
import shutil
import unittest

from program import ProgramTest, commands, run

HAS_LLVM = all(shutil.which(tool) for tool in ("clang-22", "llc-22"))
FILTER = """\
    long clip(long); void trace(const char *, long);
    long biquad(const long *in, long *out, long n, long b0, long b1, long b2, long a1, long a2)
    {
        long x1 = 0, x2 = 0, y1 = 0, y2 = 0, peak = 0;
        for (long i = 0; i < n; i++) {
            long x = in[i];
            long y = b0*x + b1*x1 + b2*x2 - a1*y1 - a2*y2;
            y = clip(y);
            if (y > peak) peak = y;
            out[i] = y;
            x2 = x1; x1 = x;
            y2 = y1; y1 = y;
        }
        trace("t", peak);
        return peak;
    }
    """


@unittest.skipUnless(HAS_LLVM, "needs LLVM 22")
class Compiled(ProgramTest):
    NAME = "filter.c"

    def llvm(self, *arguments, source=FILTER):
        result = run("--llvm", self.write(source), "--width", 400, *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def why_line(self, target, pattern):
        assembly = self.llvm("--target", target, "-c", "show asm")
        slot = re.search(rf"(?m)^ +(\d+) \W+{pattern}", assembly)[1]
        return self.llvm("--target", target, *commands("goto end", f"why {slot}"))

    def test_a_commuted_instruction_is_no_fault(self):
        self.llvm("--target", "thumb1", "--emit", "stats",
                  source="int m2(int a, int b) { return a * b + b; }\n")

    def test_a_comparison_counts_spill_code_for_every_variable_of_a_register(self):
        source = """\
            void call(void), use(long);
            void f(long *p) {
                long a = p[0], b = a, c = a, d = a, e = a;
                call();
                use(a); use(b); use(c); use(d); use(e);
            }
            """
        said = run(self.write(source), *commands("try k 2", "compare")).stdout
        rows = re.findall(r"(?m)^ +(\w) +not spilled +1 spill, 5 reloads", said)
        self.assertEqual(rows, list("abcde"), said)
        self.assertEqual(re.findall(r"(?m)^ +(\w) .* shared with a$", said), list("bcde"), said)

    def test_assembly_has_the_relocation_model_of_the_run_line(self):
        mir = ("# RUN: llc -mtriple=thumbv7m-none-eabi -relocation-model=rwpi %s\n---\nname: f\n"
               "tracksRegLiveness: true\nbody: |\n  bb.0:\n    tBX_RET 14, $noreg\n...\n")
        self.assertRegex(self.output(self.write(mir, "f.mir"), "--emit", "asm"),
                         r"14, 1\s+@ Tag_ABI_PCS_R9_use")

    def test_a_merged_reload_is_that_of_each_variable(self):
        shown = self.llvm("--target", "aarch64", *commands("show asm", "show spills"))
        self.assertRegex(shown, r"ldp .* reload a2 \+ in\b")
        self.assertRegex(shown, r"20  reload  a2 \+ in ")
        why = self.why_line("aarch64", r"ldp .* reload")
        for name in "a2", "in":
            self.assertRegex(why, rf"reload was made when {name} \(%\d+\) was spilled")

    def test_every_pair_of_slots_has_two_variables(self):
        names = list(enumerate("abcdefghijklmnop"))
        loads = "".join(f"long {name} = from[{n}];\n" for n, name in names)
        stores = "".join(f"from[{30 - 2 * n}] = {name};\n" for n, name in reversed(names))
        # To pair these stores, LLVM renames their registers.
        renamed = f"void call(long);\nvoid f0(long *from, long x) {{\n{loads}call(x);\n{stores}}}\n"
        doubled = """\
            void f0(volatile int *p) {
                int a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5];
                asm volatile("" ::: "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10",
                             "r11", "r12", "lr");
                asm volatile("" :: "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f));
            }
            """
        for target, source, opcode in ("aarch64", renamed, "stp"), ("thumb2", doubled, "ldrd"):
            shown = self.llvm("--target", target, "-c", "show asm", source=source)
            marks = re.findall(rf"{opcode} .*  (?:spill|reload) (.{{1,5}})", shown)
            self.assertGreater(len(marks), 2, shown)
            for mark in marks:
                self.assertRegex(mark, r"^[a-p] \+ [a-p]$")

    def test_a_saved_register_leads_to_its_holders_and_their_calls(self):
        for target, line, words in (
            ("x86-64", "pushq +%rbx", "$rbx is"), ("x86-64", "popq +%r12", "$r12 is"),
            ("aarch64", "stp +x20, x19", "$x20, $x19 are"), ("riscv64", "sd\\s+s1,", "$x9 is"),
            ("thumb2", "push", "$r4, $r5"),
        ):
            why = self.why_line(target, line)
            self.assertRegex(why, re.escape(words) + ".* callee-saved")
            self.assertRegex(why, r"\w \(%\d+\) got \$")
            self.assertIn("live across the call at filter.c:8", why)
            self.assertNotIn("filter.c:5", why)
        self.assertNotIn("callee-saved", self.why_line("x86-64", "subq +\\$\\d+, %rsp"))

    def test_instructions_are_those_of_the_assembly(self):
        wanted = len(re.findall(r"(?m)^\t[a-z]", self.llvm("--emit", "asm")))
        self.assertEqual(json.loads(self.llvm("--emit", "stats"))["instructions"], wanted)
        self.assertRegex(self.llvm("-c", "show functions"), rf" {wanted}  biquad")

    def test_a_bad_flag_gets_llcs_own_words(self):
        source = self.write(FILTER)
        for arguments in (["--llc-flag=-regalloc=bsic", "--emit", "stats"],
                          commands("try -regalloc=bsic")):
            self.assert_fails(1, "Cannot find option named 'bsic'", "--llvm", source, *arguments)
        self.assert_fails(2, "`try llvm -regalloc=basic`", "--llvm", source, "-c", "try basic")

    def test_a_variable_in_several_registers_or_none(self):
        why = self.llvm("-c", "why x1")
        self.assertIn("x1 is also in", why)
        self.assertEqual(len(set(re.findall(r"x1[^(\n]*\((%\d+)\) went to %stack", why))), 2)
        source = self.write(FILTER)
        self.assert_fails(1, "puts it in no register", "--llvm", source, "-c", "why a1")
        self.assert_fails(1, "there is no register", "--llvm", source, "-c", "why a9")

    def test_steps_and_copies_name_their_variables(self):
        shown = self.llvm(*commands("show steps", "show spills"))
        self.assertRegex(shown, r"x2 \(%\d+, weight [\d.]+\) had \$\w+\. b1 \(%\d+, ")
        copies = re.findall(r"(?m)^ +[\d.]+  copy +(\S+)", shown)
        self.assertLessEqual({"b0", "b2", "out", "peak"}, set(copies))

    def test_a_function_is_found_without_its_namespace(self):
        source = self.write("namespace a { int f() { return 1; } int g() { return 2; } }\n"
                            "int g() { return 3; }\n", "f.cpp")
        for typed, symbol in ("f", "_ZN1a1fEv"), ("g", "_Z1gv"):
            stats = run("--llvm", source, "-f", typed, "--emit", "stats").stdout
            self.assertEqual(json.loads(stats)["function"], symbol)


if __name__ == "__main__":
    unittest.main()
