"""why, history, pressure and breakpoints on a real terminal."""

import unittest

from terminal import TerminalTest


class DebuggingTest(TerminalTest):
    def setUp(self):
        super().setUp()
        self.start("sample:splitting", before="TERM=xterm-256color")
        self.expect("step 0 of")

    def test_a_chain_leads_to_its_steps_and_back(self):
        self.press("G")
        self.expect("w why")
        self.enter("/reload k")
        self.expect("next match")
        self.press("Escape")
        self.expect_gone("next match")
        self.press("w")
        self.expect("▶ +9 +the reload was made when k was spilled")
        self.press("Down", "Enter")
        self.expect("step 8 of")
        self.press("Escape")
        self.expect("▶ +8 +└ k was chosen")
        self.click("7    └")
        self.expect("step 7 of")
        self.press("Escape")
        self.expect("▶ +7 +└ k was split")
        self.press("W")
        self.expect("The history of k")

    def test_the_peak_is_listed_and_its_registers_can_be_asked_about(self):
        self.press("P")
        self.expect("Highest pressure in general")
        self.press("Down", "w")
        self.expect("Why does m end on the stack")

    def test_keys_set_a_breakpoint_and_run_to_it(self):
        self.enter(":select m")
        self.press("b")
        self.expect("Breakpoint 1, on register m")
        self.press("c", "c")
        self.expect("step 10 of")
        self.press("r")
        self.expect("step 3 of")
        self.press("B")
        self.expect("1 +register m")
        self.press("b")
        self.expect("There is no breakpoint")


if __name__ == "__main__":
    unittest.main()
