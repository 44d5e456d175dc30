"""Gives each export to the program that it is meant for: rsvg-convert, Graphviz, pdflatex, llc."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import corpus
import execution
from corpus import Build

QUICK = "--quick" in sys.argv
HOSTILE = str(corpus.ROOT / "tests/cli/hostile.json")
HOSTILE_NAME = "</script>\"\\N%d=cmd\ufffd[31m漢字"
SAMPLES = sorted(map(str, (corpus.ROOT / "samples").glob("*.*")))
# llc cannot go on with a function that has landing pads.
MACHINE_SAMPLES = [name for name in SAMPLES if name.endswith(".mir") and "cleanup" not in name]


def llvm_log() -> str:
    command = ["llc-22", "-O2", "-print-after-all", "-o", "/dev/null"]
    ir = Build(corpus.ROOT / "samples/source/20-gcd.c", "x86-64").llvm_ir()
    return str(corpus.cached("gcd.log", command, ir, stream="stderr"))


INPUTS = [HOSTILE, llvm_log(), *([] if QUICK else SAMPLES)]


class Exports(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def export(self, name: str, *arguments: str) -> str:
        corpus.run([corpus.PASSWALK, *arguments, "-o", name], self.folder)
        return name

    def accept(self, *command: str) -> str:
        """A warning is a failure too."""
        result = corpus.run(command, self.folder)
        self.assertEqual(result.stderr, b"")
        return result.stdout.decode(errors="replace")

    def lines(self, name: str, *arguments: str) -> list[str]:
        return (self.folder / self.export(name, *arguments)).read_text("utf-8").splitlines()

    def passes(self, *arguments: str) -> list[str]:
        return [p["name"] for p in json.loads(self.lines("a.jsonl", *arguments)[0])["passes"]]

    def test_json(self) -> None:
        for source in INPUTS:
            with self.subTest(source):
                heading, *steps = map(json.loads, self.lines("a.jsonl", source))
                self.assertEqual(len(steps), heading["last_step"] + 1)
                header, *events = map(json.loads, self.lines("a.cast", source))
                self.assertEqual(header["version"], 2)
                self.assertEqual([event[1] for event in events].count("o"), len(steps) + 1)

    def test_svg(self) -> None:
        refusal = subprocess.run([corpus.PASSWALK, "-c", "show x"], capture_output=True, text=True)
        views = refusal.stderr.partition("the views are ")[2].strip().split(", ")
        self.assertIn("code", views)
        for source in INPUTS[:1] if QUICK else INPUTS:
            step = self.passes(source)[1]
            for choice in [["--view", view] for view in views] + [["--size", "132x40"]]:
                with self.subTest(source=source, choice=choice):
                    svg = self.folder / "a.svg"
                    command = [corpus.PASSWALK, source, "--at", step, *choice, "-o", str(svg)]
                    result = subprocess.run(command, capture_output=True, text=True)
                    if "nothing to draw" in result.stderr and choice[1] not in ("code", "132x40"):
                        continue
                    self.assertEqual(result.returncode, 0, result.stderr)
                    self.accept("rsvg-convert", "--zoom", "0.5", str(svg), "-o", "a.png")

    def test_dot(self) -> None:
        for source in INPUTS:
            for view in ("cfg", "dominators", "graph"):
                with self.subTest(source=source, view=view):
                    step = self.passes(source)[1]
                    dot = self.export("a.dot", source, "--at", step, "--view", view)
                    picture = ElementTree.fromstring(self.accept("dot", "-Tsvg", dot))
                    words = "".join(picture.itertext())
                    self.assertIn(HOSTILE_NAME if source == HOSTILE else " at step ", words)
                    if source == HOSTILE:
                        self.assertIn("\\end{frame}$&#" if view == "graph" else '.</script>\\N"',
                                      words)

    def test_tex(self) -> None:
        for source in INPUTS:
            for view in ("code", "graph", "memory"):
                with self.subTest(source=source, view=view):
                    options = ["-a", "irc"] * (view == "graph" and not source.endswith(".log"))
                    last = json.loads(self.lines("a.jsonl", source, *options)[0])["last_step"]
                    first, last = (last // 2, last // 2 + 2) if QUICK else (0, min(last, 99))
                    tex = self.export("a.tex", source, *options, "--view", view,
                                      "--at", f"{first}..{last}")
                    said = self.accept("pdflatex", "-interaction=nonstopmode", tex)
                    self.assertIn(f"a.pdf ({last - first + 1} page", said)
                    log = (self.folder / "a.log").read_text(errors="replace")
                    self.assertNotRegex(log, "Overfull|Missing character")
                    if source == HOSTILE:
                        text = re.sub(r"\s", "", self.accept("pdftotext", "a.pdf", "-"))
                        self.assertRegex(text, r"</script>\"\\N%d=cmd.*\[U\+6F22\]")

    def flag_for_llc(self, mir: str) -> str:
        found = re.search(r"(?m)^# Go on with llc (\S+)", (self.folder / mir).read_text())
        assert found, f"{mir} does not say where llc should start"
        return found[1]

    def test_llc_goes_on_from_every_pass(self) -> None:
        variants: list[list[str]] = [[], ["-k", "6"], ["-a", "irc"]]
        for source in MACHINE_SAMPLES[:3] if QUICK else MACHINE_SAMPLES:
            for options in variants[:1] if QUICK else variants:
                for name in self.passes(source, *options):
                    with self.subTest(source=source, options=options, after=name):
                        mir = self.export("a.mir", source, *options, "--at", name)
                        corpus.run(["llc-22", *corpus.LLC_FLAGS, "-verify-machineinstrs",
                                    self.flag_for_llc(mir), mir, "-o", "a.s"], self.folder)

    def test_the_program_is_the_same_from_every_pass(self) -> None:
        sources = [corpus.PROGRAMS / "runnable" / name for name in ("printf.c", "font.c")]
        for version in (22,) if QUICK else (14, 19, 22):
            for source in sources[:1] if QUICK else sources:
                build = Build(source, "x86-64", llvm=version)
                wanted = self.printed(build, str(build.mir()), "-start-before=phi-node-elimination")
                arguments = [str(build.mir()), "-k", "8"]
                for name in self.passes(*arguments):
                    with self.subTest(source=source.name, version=version, after=name):
                        mir = self.export("a.mir", *arguments, "--at", name)
                        self.assertEqual(self.printed(build, mir, self.flag_for_llc(mir)), wanted)

    def printed(self, build: Build, mir: str, start: str) -> bytes:
        flags = ["-disable-postra-machine-licm"] if build.llvm < 22 else []
        corpus.run([f"llc-{build.llvm}", *corpus.LLC_FLAGS, *flags, "-verify-machineinstrs", start,
                    mir, "-filetype=obj", "-o", "a.o"], self.folder)
        program = execution.link(build, self.folder / "a.o", self.folder / "program")
        return corpus.run([str(program)]).stdout


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--quick"])
