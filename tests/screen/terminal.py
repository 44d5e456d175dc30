"""Drives the real program in tmux, started from a shell as a user would."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PASSWALK", ROOT / "build/passwalk"))
COUNT = str(ROOT / "tests/cli/count.mir")
SECONDS_BEFORE_HUNG = 30


class TerminalTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.addCleanup(self.assert_no_sanitizer_report)
        # On the screen a report would be drawn over. With 2, passwalk's handlers cannot hide one.
        report = f"log_path={self.folder}/sanitizer:handle_segv=2:handle_abort=2"
        options = [f"{name}={os.environ.get(name, '')}:{report}"
                   for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")]
        shell = ["env", "PS1=ready$ ", "HISTFILE=", f"HOME={self.folder}", *options]
        shell += ["bash", "--norc"]
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", self.folder, *shell)
        self.addCleanup(self.tmux, "kill-server")
        self.addCleanup(self.end_programs, int(self.tmux("display", "-p", "#{pane_pid}")))
        self.expect(r"ready\$")

    def assert_no_sanitizer_report(self):
        for report in self.folder.glob("sanitizer.*"):
            self.fail(report.read_text(errors="replace"))

    def end_programs(self, shell):
        """Ends what the test's shell started: a sanitized build can outlive a hang-up, spinning."""
        for entry in Path("/proc").glob("[0-9]*"):
            process = int(entry.name)
            with contextlib.suppress(ProcessLookupError):
                if process != shell and os.getsid(process) == shell:
                    os.kill(process, signal.SIGKILL)

    def tmux(self, *arguments):
        unwanted = ("NO_COLOR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "INPUTRC", "TMUX")
        environment = {key: value for key, value in os.environ.items() if key not in unwanted}
        return subprocess.run(
            ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *arguments],
            env={**environment, "LC_ALL": "C.UTF-8"},
            check=True,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ).stdout

    def start(self, *arguments, before=""):
        self.enter(f"clear; {before} {shlex.join([PROGRAM, *map(str, arguments)])}")

    def open_count(self, before=""):
        self.start(COUNT, "-f", "count", before=before)
        self.expect("step 0 of")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def enter(self, text):
        self.type(text + "\r")

    def paste(self, text):
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", "-p")

    def click(self, word):
        row, line = next(pair for pair in enumerate(self.screen().splitlines()) if word in pair[1])
        self.mouse(0, line.index(word), row)

    def mouse(self, button, column, row):
        place = f"\x1b[<{button};{column + 1};{row + 1}"
        self.type(f"{place}M" + (f"{place}m" if button < 64 else ""))

    def resize(self, width, height):
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait(self, condition, wanted):
        deadline = time.monotonic() + SECONDS_BEFORE_HUNG
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.fail(f"the screen never showed {wanted}:\n{self.screen()}")
            time.sleep(0.01)
        return result

    def expect(self, pattern):
        return self.wait(lambda: re.search(pattern, self.screen(), re.MULTILINE), repr(pattern))

    def expect_gone(self, pattern):
        self.wait(lambda: not re.search(pattern, self.screen(), re.MULTILINE), f"no {pattern!r}")

    def expect_shell(self, status):
        """The program has left the terminal as it found it."""
        self.expect(r"^ready\$$")
        flags = self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}")
        self.assertEqual(flags.strip(), "001")
        self.enter("echo status $? $(stty -a | grep -ow -e -echo -e -icanon -e -icrnl) end")
        self.assertEqual(self.expect(r"^status (\d.*) end")[1], str(status))
