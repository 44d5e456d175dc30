"""Running and editing textbook code in the interface."""

import unittest

from terminal import TerminalTest


class Textbook(TerminalTest):
    def open_source(self, source, before=""):
        (self.folder / "example.tac").write_text(source)
        self.start("example.tac", before=before)
        self.expect("step 0 of")

    def test_run(self):
        self.open_source("x = 84 / a\nprint x")
        self.enter(":run 2")
        self.expect(r"4 instructions(.*\n)+ +42$")
        self.enter(":run 0")
        self.expect("stopped on line 1.*division by zero")
        self.press("Escape")
        self.expect("x = 84 / a +.*$")
        self.expect_gone("stopped")

    def test_an_endless_loop_is_interrupted(self):
        self.open_source("L: print 7\ngoto L")
        self.enter(":run")
        self.expect("ctrl-c cancel +running")
        self.press("C-c")
        self.expect("It was interrupted")
        self.press("q")
        self.expect_shell(0)

    def test_edit(self):
        # This editor reads the file's new text from the terminal.
        (self.folder / "editor").write_text('echo editing; head -n 1 > "$1"')
        self.open_source("before = 1", before="EDITOR='sh editor'")
        self.enter(":edit")
        self.expect("^editing")
        self.enter("broken = ")
        self.expect("example.tac:1:10: expected a name")
        self.expect("before = 1")
        self.enter(":edit")
        self.expect_gone("before = 1")
        self.enter("after = 2")
        self.expect("16 +after = 2")
        self.press("q")
        self.expect_shell(0)


if __name__ == "__main__":
    unittest.main()
