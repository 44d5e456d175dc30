"""Resizing, signals, and leaving the terminal in order."""

import os
import shlex
import signal
import unittest
from pathlib import Path

from terminal import COUNT, PROGRAM, TerminalTest


class Terminal(TerminalTest):
    def slow_compiler(self):
        """A source file, and the environment in which compiling it never ends."""
        tool = self.folder / "slow"
        tool.write_text("#!/bin/sh\nexec sleep 600\n")
        tool.chmod(0o755)
        (self.folder / "f.c").write_text("int f(void) { return 1; }\n")
        return "PASSWALK_CLANG=./slow PASSWALK_LLC=./slow"

    def test_resizing(self):
        self.open_count()
        self.press(":", "Enter", "Right")
        self.expect("^─ why")
        self.resize(160, 48)
        self.expect("┬ why")
        self.resize(20, 4)
        self.expect(r"too\ssmall")
        self.resize(1, 1)
        self.press("Right")
        self.resize(80, 24)
        self.expect("^─ why")
        self.expect("step 2 of")

    @unittest.skipIf(b"__asan_init" in Path(PROGRAM).read_bytes(), "the sanitizer needs more room")
    def test_running_out_of_memory(self):
        (self.folder / "endless.mir").symlink_to("/dev/zero")
        self.open_count(before="prlimit --as=200000000")
        self.enter(":open endless.mir")
        self.expect("^passwalk: out of memory$")
        self.expect_shell(1)

    def test_ctrl_c_pauses_and_does_not_quit(self):
        self.open_count()
        self.enter(":play 1")
        self.expect("p pause")
        self.press("C-c")
        self.expect("Paused")
        self.press("C-c")
        self.expect("Press q to quit")

    def test_ctrl_c_cancels_long_work(self):
        self.open_count(before=self.slow_compiler())
        self.enter(":open f.c")
        self.expect("ctrl-c cancel")
        self.press("C-c")
        self.expect("cancelled")
        self.press("Right")
        self.expect("count .* step 1 of")

    def test_ctrl_c_cancels_the_first_file(self):
        self.start("f.c", before=self.slow_compiler())
        self.expect("ctrl-c cancel")
        self.press("C-c")
        self.expect("passwalk: cancelled")
        self.expect_shell(1)

    def test_ctrl_z_and_back(self):
        self.open_count()
        self.press("C-z")
        self.expect("Stopped")
        self.expect_shell(128 + signal.SIGTSTP)
        self.resize(130, 30)
        self.enter("clear; fg")
        self.expect("┬ about")
        self.press("Right")
        self.expect("step 1 of")
        self.paste("q")
        self.expect("^:q$")
        self.press("Enter")
        self.expect_shell(0)

    def test_termination(self):
        self.open_count(before="""sh -c 'echo $$ > pid; exec "$@"' sh""")
        os.kill(int((self.folder / "pid").read_text()), signal.SIGTERM)
        self.expect_shell(128 + signal.SIGTERM)

    def test_malformed_input_is_reported_in_the_shell(self):
        (self.folder / "bad.mir").write_text("---\nname: f\nbody: |\n  bb.0:\n    %0 = = 1\n")
        self.start("bad.mir")
        self.expect(r"^bad.mir:5:10: ")
        self.expect_shell(1)

    def test_piped_input_leaves_the_keys_working(self):
        self.start("-", "--format", "mir", "-f", "count", before=f"cat {shlex.quote(COUNT)} |")
        self.expect("step 0 of")
        self.press("Right")
        self.expect("step 1 of")

    def test_a_terminal_that_cannot_be_drawn_on(self):
        for before, cause in (
            ("TERM=dumb", "draw on terminal type 'dumb'"),
            ("TERM=unheard-of", "unknown terminal type 'unheard-of'"),
            ("env -u TERM", "TERM is not set"),
        ):
            self.start(COUNT, before=before)
            self.expect(cause)
            self.assertIn("set TERM=xterm-256color", self.screen("-J"))
            self.expect_shell(2)


if __name__ == "__main__":
    unittest.main()
