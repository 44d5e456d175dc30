"""The interface ends cleanly whatever happens to its terminal, its disk and its compilers."""

import os
import pty
import select
import shlex
import signal
import subprocess
import sys
import unittest

from terminal import COUNT, PROGRAM, ROOT, TerminalTest

sys.path.append(str(ROOT / "tests/cli"))
import mishaps  # noqa: E402


class Endings(TerminalTest):
    def tools(self, **bodies):
        environment = mishaps.mock_tools(self.folder, **bodies)
        return " ".join(f"{name}={shlex.quote(value)}" for name, value in environment.items())

    def test_sigterm_while_a_compiler_hangs(self):
        self.start("f.c", before=self.tools(llc=mishaps.HANGS))
        family = mishaps.hanging_processes(self.folder)
        os.kill(family[0], signal.SIGTERM)
        mishaps.assert_nothing_left(self, family)
        self.expect_shell(128 + signal.SIGTERM)

    def test_a_compiler_stops_goes_on_and_is_cancelled_with_us(self):
        self.open_count(before=self.tools(clang=mishaps.HANGS))
        self.enter(":open f.c")
        family = mishaps.hanging_processes(self.folder)
        self.press("C-z")
        self.wait(lambda: set(map(mishaps.state_of, family)) == {"T"}, "all stopped")
        self.enter("fg")
        self.wait(lambda: "T" not in map(mishaps.state_of, family), "all going on")
        self.expect("ctrl-c cancel")
        self.press("C-c")
        self.expect("cancelled")
        mishaps.assert_nothing_left(self, family[1:])

    def test_a_compiler_that_fails(self):
        self.open_count(before=self.tools())
        self.enter(":open f.c")
        self.expect("out of luck")
        self.press("Right")
        self.expect("count .* step 1 of")
        self.press("q")
        self.expect_shell(0)
        mishaps.assert_nothing_left(self, [])

    def test_a_stopped_job_can_be_killed(self):
        self.open_count(before="""sh -c 'echo $$ > pid; exec "$@"' sh""")
        self.press("C-z")
        self.expect("Stopped")
        self.enter("kill %1")
        process = int((self.folder / "pid").read_text())
        self.wait(lambda: mishaps.state_of(process) == "Z", "the end of the job")

    def lose_terminal(self, wrapper, keys):
        folders = {"XDG_CONFIG_HOME": str(self.folder), "XDG_STATE_HOME": str(self.folder)}
        tools = mishaps.mock_tools(self.folder, clang=mishaps.HANGS)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, theirs)
        process = subprocess.Popen(
            [*wrapper, PROGRAM, "sample:gcd"],
            cwd=self.folder,
            env={**os.environ, **tools, **folders, "TERM": "xterm"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        self.addCleanup(process.kill)
        self.assertTrue(mishaps.eventually(lambda: take_output(ours)))
        os.write(ours, keys)
        self.assertTrue(mishaps.eventually(lambda: not take_output(ours) and not readable(theirs)))
        family = []
        if b"f.c" in keys:
            mishaps.eventually(lambda: not take_output(ours) and (self.folder / "pids").exists())
            family = mishaps.hanging_processes(self.folder)
        os.close(ours)
        mishaps.assert_nothing_left(self, [process.pid, *family])
        self.assertIn(process.wait(), (0, 1, -signal.SIGHUP))

    def test_a_lost_terminal(self):
        """With SIGHUP, as a session's leader gets it, and with none."""
        for wrapper in (["setsid", "--ctty"], ["setsid"]):
            for keys in (b"", b"p", b":sho", b"\x1b[200~half a paste", b":open f.c\n"):
                with self.subTest(wrapper=wrapper, keys=keys):
                    self.lose_terminal(wrapper, keys)

    def test_a_full_disk(self):
        self.enter("ulimit -f 0")
        self.open_count()
        self.enter(":save t.pwdb")
        self.expect("t.pwdb: cannot write it")
        self.press("q")
        self.expect_shell(0)
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        self.assertEqual([path.name for path in files if path.name != "history"], [])

    def test_a_closed_pipe_for_a_screen(self):
        self.enter(f"{shlex.quote(PROGRAM)} sample:gcd | true; (exit ${{PIPESTATUS[0]}})")
        self.expect("needs a terminal")
        self.expect_shell(2)

    def test_a_resize_while_input_is_piped(self):
        feed = f"(until [ -e go ]; do sleep 0.05; done; cat {shlex.quote(COUNT)}) |"
        self.start("-", "--format", "mir", "-f", "count", before=feed)
        self.wait(lambda: "1" in self.tmux("display", "-p", "#{alternate_on}"), "its start")
        self.resize(130, 30)
        self.wait(lambda: self.pane_columns() == 130, "the new size")
        (self.folder / "go").touch()
        self.expect("┬ about")

    def pane_columns(self):
        with open(self.tmux("display", "-p", "#{pane_tty}").strip()) as tty:
            return os.get_terminal_size(tty.fileno()).columns

    def test_keys_that_the_libraries_misread(self):
        self.open_count(before="LC_ALL=C")
        # The start of a paste that never ends, split by a click so that only readline sees it.
        self.type(":\x1b[200\x1b[<0;1;1M~")
        self.press("C-u")
        self.type("\x1bOynote é")
        self.press("KPEnter")
        history = self.folder / ".local/state/passwalk/history"
        self.wait(lambda: history.exists() and history.read_text(), "the line entered")
        self.assertRegex(history.read_text(encoding="utf-8"), "note é\n$")


def readable(descriptor):
    return select.select([descriptor], [], [], 0)[0]


def take_output(descriptor):
    return readable(descriptor) and os.read(descriptor, 65536)


if __name__ == "__main__":
    unittest.main()
