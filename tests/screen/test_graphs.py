"""The graph and cfg views on a real terminal."""

import unittest

from terminal import TerminalTest

PROGRAM = """\
.registers 2
.allocator irc
.passes allocate, rewrite
a = M[0]
b = M[1]
again: c = a + b
if c goto again
return b
"""


class GraphsTest(TerminalTest):
    def open_view(self, view, before=""):
        (self.folder / "loop.tac").write_text(PROGRAM)
        self.start("loop.tac", before=before)
        self.expect("step 0 of")
        self.enter(f":show {view}")

    def test_the_graph_follows_the_steps_and_the_cursor(self):
        self.open_view("graph")
        self.press("Right")
        self.expect(r"spill +a +2")
        self.expect("a interferes with b c")
        self.press("Down")
        self.expect("b interferes with a c")
        self.press("Right")
        self.expect(r"stack +\w +spill\?")

    def test_the_worklists_do_not_give_away_a_quiz_answer(self):
        self.open_view("graph")
        self.press("Right", "Right")
        self.expect(r"simplify +\w +1")
        self.enter(":quiz")
        self.expect("Which node can be simplified")
        self.expect(r"in graph +\w +1")

    def test_ascii_lasts_after_the_prompt_has_been_open(self):
        self.open_view("cfg", before="LC_ALL=C")
        self.expect("3 blocks . 1 loop . 3 edges, 1 critical")
        self.assertTrue(self.screen().isascii())
        self.assertNotIn("??", self.screen())


if __name__ == "__main__":
    unittest.main()
