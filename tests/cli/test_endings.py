"""Batch runs that are cut short end cleanly: no child, no temporary file, no half of a file."""

import os
import resource
import shutil
import signal
import subprocess
import unittest

import mishaps
from mishaps import FAILS, HANGS
from program import COUNT, PROGRAM, ROOT, ProgramTest, run

MODES = (["--emit", "code"], ["-c", "show code"], ["--llvm", "-o", "out.jsonl"])


def mode_for(tool, mode):
    """Under --llvm, llc runs only if there are flags for it."""
    return [*mode, "--llc-flag=-O2"] if tool == "llc" else mode


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


class Endings(ProgramTest):
    def start(self, mode, ignored=None, **tools):
        def set_signals():
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

        process = subprocess.Popen(
            [PROGRAM, "f.c", *mode],
            cwd=self.folder,
            env={**os.environ, **mishaps.mock_tools(self.folder, **tools)},
            preexec_fn=set_signals,
        )
        self.addCleanup(process.kill)
        return process, mishaps.hanging_processes(self.folder)

    def test_a_signal_ends_a_compiler_that_hangs(self):
        for mode, number in zip(MODES, (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)):
            for tool in ("clang", "llc"):
                with self.subTest(mode=mode, tool=tool):
                    process, family = self.start(mode_for(tool, mode), **{tool: HANGS})
                    process.send_signal(number)
                    mishaps.assert_nothing_left(self, family)
                    self.assertEqual(process.wait(), -number)
                    self.assertFalse((self.folder / "out.jsonl").exists())

    def test_a_person_is_told_of_a_compiler_that_hangs(self):
        (self.folder / "f.ll").write_text("define void @f() { ret void }\n")
        (self.folder / "answers").mkdir()
        tools = mishaps.mock_tools(self.folder, clang="exec sleep 20", llc="exec sleep 20")
        waiting = []
        for tool, *words in (
            ("clang", "f.c", "--emit", "code"), ("llc", "f.ll", "-c", "show code"),
            ("clang", "f.c", "--run"), ("clang", "f.c", "--check", COUNT),
            ("clang", "f.c", "--check", "answers"), ("llc", COUNT, "--check", "f.ll"),
        ):
            ours, theirs = os.openpty()
            process = subprocess.Popen([PROGRAM, *words], cwd=self.folder, stderr=theirs,
                                       env={**os.environ, **tools})
            os.close(theirs)
            waiting.append((tool, process, ours))
        for tool, process, ours in waiting:
            with self.subTest(process.args), process, open(ours) as terminal:
                said = terminal.readline()
                process.terminate()
                self.assertRegex(said, rf"running .*{tool} for \d+ s; Ctrl-C cancels")

    def test_a_compiler_fails_though_children_are_ignored(self):
        tools = mishaps.mock_tools(self.folder, clang=FAILS)
        results = [
            subprocess.run([PROGRAM, "f.c", "--emit", "code"], cwd=self.folder, text=True,
                           env={**os.environ, **tools}, capture_output=True,
                           preexec_fn=lambda: signal.signal(signal.SIGCHLD, action))
            for action in (signal.SIG_DFL, signal.SIG_IGN)]
        self.assertIn("out of luck", results[1].stderr)
        self.assertEqual(results[0].stderr, results[1].stderr)

    def test_embedding_fails_with_its_tools(self):
        for tool in "od", "sed":
            (self.folder / tool).mkdir()
            (self.folder / tool / tool).symlink_to(shutil.which("false"))
            path = f"{self.folder / tool}:{os.environ['PATH']}"
            result = subprocess.run(["sh", ROOT / "engine/base/embed.sh", COUNT],
                                    env={"PATH": path}, capture_output=True)
            self.assertEqual(result.returncode, 1, tool)

    def test_nohup_is_obeyed(self):
        process, family = self.start(MODES[0], ignored=signal.SIGHUP, clang=HANGS)
        process.send_signal(signal.SIGHUP)
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.terminate()
        mishaps.assert_nothing_left(self, family)
        self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_a_compiler_that_fails(self):
        for mode in MODES:
            for tool in ("clang", "llc"):
                for body, words in ((FAILS, "out of luck"), ("kill -KILL $$", "crashed")):
                    with self.subTest(mode=mode, tool=tool, words=words):
                        tools = mishaps.mock_tools(self.folder, **{tool: body})
                        more = {"environment": tools, "cwd": self.folder}
                        self.assert_fails(1, words, "f.c", *mode_for(tool, mode), **more)
                        mishaps.assert_nothing_left(self, [])

    def test_a_closed_pipe(self):
        (self.folder / "f.tac").write_text("loop: print 1\ngoto loop\n")
        for mode in (*MODES[:2], ["--run"]):
            reading, writing = os.pipe()
            os.close(reading)
            with self.subTest(mode), open(writing) as pipe:
                result = run(self.folder / "f.tac", *mode, stdout=pipe)
                self.assertEqual((result.returncode, result.stderr), (-signal.SIGPIPE, ""))
                # Python itself ignores the signal, and this passes that on.
                more = {"stdout": pipe, "restore_signals": False}
                self.assert_fails(1, "cannot write", self.folder / "f.tac", *mode, **more)

    def test_a_full_disk(self):
        more = {"cwd": self.folder, "preexec_fn": full_disk, "environment": {"EDITOR": "true"}}
        for arguments in (["-o", "t.pwdb"], ["-o", "t.html"], ["-c", "edit mine.mir"]):
            with self.subTest(arguments):
                self.assert_fails(1, "too large", "sample:gcd", *arguments, **more)
                self.assertEqual(list(self.folder.iterdir()), [])
        with open(self.folder / "out", "w") as out:
            self.assert_fails(1, "cannot write", COUNT, "--emit", "code", stdout=out, **more)

    def test_a_full_disk_under_a_piped_log(self):
        log = (ROOT / "tests/cli/logs/pressure.log").read_text()
        arguments = ["-", "--format", "log", "-c", "step"]
        self.assert_fails(1, "temporary file", *arguments, input=log, preexec_fn=full_disk)


if __name__ == "__main__":
    unittest.main()
