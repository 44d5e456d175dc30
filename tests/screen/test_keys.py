"""Walking through a function with the keys and the mouse."""

import re
import unittest

from terminal import COUNT, TerminalTest


class Keys(TerminalTest):
    def test_a_newcomer_follows_the_hints_to_the_end_and_back(self):
        self.start()
        self.expect("enter open")
        self.press("Enter")
        last = int(self.expect(r"step 0 of (\d+)")[1])
        self.expect("←/→ step.*q quit")
        self.press(*["Right"] * last)
        self.expect(f"step {last} of")
        self.expect("home rewind")
        self.press("Left")
        self.expect(f"step {last - 1} of")
        self.press("Home")
        self.expect("step 0 of")
        self.press("q")
        self.expect_shell(0)

    def test_going_back_shows_the_code_that_was_there(self):
        def listing():
            return [line[:44] for line in self.screen().splitlines()]

        self.open_count()
        self.expect("q quit")
        before = listing()
        self.press("]")
        self.expect(r"phi-elim (\d+)/\1")
        self.expect("%3 = COPY %0 +φ copy")
        self.press("[")
        self.wait(lambda: listing() == before, "the first listing again")

    def test_tab_goes_through_the_views(self):
        self.open_count()
        for words in ["live from 0 to", "no copy yet", "queue is empty", "node +degree",
                      "dominator tree", "touches memory", "This step changed", "This pass changed",
                      "The function as it was read", "remats", "▶.*bb.0"]:
            self.press("Tab")
            self.expect(words)
        self.press("BTab")
        self.expect("remats")

    def test_a_selected_register_leads_to_its_defs_and_uses(self):
        self.open_count()
        self.press("Down", "Down", "Down", "Down", "Enter")
        self.expect("%2 gr32")
        self.press("u")
        self.expect(r"^▶ +112 +\$eax = COPY %2")
        self.press("n")
        self.expect("^▶ +48 +%1 = PHI")
        self.press("d")
        self.expect("^▶ +64 +%2 = DEC32r")
        self.press("Escape")
        self.expect_gone("next mention")

    def test_search(self):
        self.open_count()
        self.enter("/copy")
        self.expect("^▶ +16 ")
        self.press("n")
        self.expect("^▶ +112 ")
        self.enter("/absent")
        self.expect("no 'absent'")

    def test_playing_runs_to_the_end(self):
        self.open_count()
        self.enter(":play 64")
        self.expect(r"step (\d+) of \1\b")
        self.expect_gone("a second")

    def test_the_function_picker_narrows_as_one_types(self):
        self.start(COUNT)
        self.expect("2 functions")
        self.type("/sam")
        self.expect_gone(r"\d  count")
        self.press("Enter")
        self.expect("same has 3 instructions")

    def test_help_explains_terms(self):
        self.open_count()
        self.enter("?/slot letters")
        self.expect("Each index has four slots")
        self.press("Escape", "Escape")
        self.expect("%1 = PHI")

    def test_the_mouse(self):
        self.open_count(before="TERM=xterm-256color")
        self.click("phi-elim")
        self.expect(r"phi-elim (\d+)/\1")
        self.click("JCC_1")
        self.expect("^▶.*JCC_1")
        self.mouse(64, 10, 10)
        self.expect("^▶.*%1 = COPY")
        self.click("%2 =")
        self.expect("%2 gr32")
        self.click("values")
        self.expect("PHI-def: paths meet")

    def test_colour_and_its_absence(self):
        colour = re.compile(r"\x1b\[(\d+;)*[34][0-8]")
        self.open_count()
        self.assertRegex(self.screen("-e"), colour)
        self.press("q")
        self.expect_shell(0)
        self.open_count(before="NO_COLOR=1")
        self.expect("q quit")
        self.assertNotRegex(self.screen("-e"), colour)

    def test_ascii_outside_utf_8(self):
        self.open_count(before="LC_ALL=C")
        self.press("]")
        self.expect("phi copy")
        self.assertTrue(self.screen().isascii())


if __name__ == "__main__":
    unittest.main()
