"""What-ifs in the interface."""

from terminal import TerminalTest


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
