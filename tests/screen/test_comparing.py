"""What-ifs in the interface."""

import shutil
import unittest

from terminal import TerminalTest

HAS_LLVM = any(shutil.which(f"clang-{n}") and shutil.which(f"llc-{n}") for n in range(14, 23))


class Comparing(TerminalTest):
    def test_try_compare_and_follow_a_link(self):
        self.start("sample:splitting")
        self.expect("step 0 of")
        self.enter(":try spill i")
        self.expect(r"run 2 of 2(.*\n)+.*Override: spill i")
        self.press("C")
        self.expect("They part at step")
        self.press("Up", "Enter")
        self.expect(r"run 1 of 2(.*\n)+ +Assign i to")
        self.press("Escape")
        self.expect(r"▶ run 1 +allocate")
        self.press("R")
        self.expect("run 2 of 2")

    def test_a_refused_override_adds_no_run(self):
        self.start("sample:splitting")
        self.expect("step 0 of")
        self.enter(":try assign k $r1")
        self.expect("live across the call")
        self.enter(":try irc")
        self.expect("run 2 of 2")

    @unittest.skipUnless(HAS_LLVM, "needs clang and llc")
    def test_each_function_of_a_list_from_llvm_opens_with_all_its_passes(self):
        source = "int one(int a) { return a + 1; } int two(int a) { return a * a; }\n"
        (self.folder / "f.c").write_text(source)
        self.start("f.c", "--llvm")
        self.expect("2 functions, by cost")
        for name in "two", "one":
            self.enter(f":function {name}")
            self.expect(f"{name}.*step 0 of")
            self.enter(":show passes")
            self.expect("machine-cse|machine-sink|peephole-opt")
        self.enter(":compare two")
        self.expect(r"run 1 +one\n +run 2 +two")
        self.enter(":show functions")
        self.expect("2 functions, by cost")


if __name__ == "__main__":
    unittest.main()
