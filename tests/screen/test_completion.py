"""The completions in real shells, and the manual page, against what the program says it takes."""

import re
import subprocess
import unittest
from pathlib import Path

from terminal import PROGRAM, TerminalTest

BUILD = Path(PROGRAM).parent


def printed(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def options():
    return re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", printed(PROGRAM, "--help"), re.MULTILINE)


class Completion(TerminalTest):
    CASES = [
        ("--allo\t", "--allocator"),
        ("-a lin\t", "-a linear-scan"),
        ("--allocator=ir\t", "--allocator=irc"),
        ("--phi l\t", "--phi late"),
        ("--passes ssa,phi-e\t", "--passes ssa,phi-elim"),
        ("--target aa\t", "--target aarch64"),
        ("--target note\t", "--target notes.txt"),
        ("-o note\t", "-o notes.txt"),
        ("--view pass-d\t", "--view pass-diff"),
        ("-c histo\t", "-c history"),
        ("sample:gc\t", "sample:gcd"),
        ("--verify my\t", r"--verify my\ code.tac"),
        ("-k 3 fo\ti\t", "-k 3 folder/inner.c++"),
        ("-f my\t", "-f my"),
    ]

    def check_shell(self):
        (self.folder / "folder").mkdir()
        for name in ("notes.txt", "my code.tac", "my code.o", "folder/inner.c++"):
            (self.folder / name).touch()
        self.resize(200, 60)
        for number, (typed, completed) in enumerate(self.CASES):
            with self.subTest(typed):
                self.type(f"passwalk {typed} end{number}")
                found = self.expect(rf"passwalk (.*?)[ ,=]+end{number}$")[1]
                self.press("C-u")
                self.assertEqual(found, completed)
        self.type("passwalk --\t\t")
        for option in options():
            self.expect(option + r"\b")

    def test_bash(self):
        self.enter(f"source {BUILD}/passwalk.bash")
        self.check_shell()

    def test_zsh(self):
        self.enter("PS1='zsh> ' exec zsh -f")
        self.expect("^zsh>")
        self.enter(f"bindkey -e; fpath+={BUILD}; autoload compinit; compinit -u -D; echo $[6*7]")
        self.expect("^42")
        self.check_shell()


class Manual(unittest.TestCase):
    def test_it_is_sound_and_has_every_option_and_command(self):
        command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "passwalk.1"]
        page = subprocess.run(command, check=True, capture_output=True, encoding="utf-8")
        self.assertEqual(page.stderr, "")
        self.assertNotRegex(page.stdout, "@[A-Z]")
        self.assertIn(printed(PROGRAM, "--version").strip(), page.stdout)
        listed = printed(PROGRAM, "-c", "help typed after")
        commands = re.findall(r"^   ([a-z]+)\b", listed, re.MULTILINE)
        self.assertIn("goto", commands)
        for name in options() + commands:
            self.assertRegex(page.stdout, rf"(?m)^ +(-\w, )?{name}\b")


if __name__ == "__main__":
    unittest.main()
