"""Input that llc never writes: MIR spelled oddly, pieces cut from real code, and attachments."""

import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import corpus
from corpus import Build

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
import odd_mir  # type: ignore[import]  # noqa: E402

FORMS = Path(__file__).resolve().parent / "forms"
VERSIONS = (22,) if "--quick" in sys.argv else (14, 19, 22)


def passwalk(text: str, *options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([corpus.PASSWALK, "-", *options], input=text, text=True,
                          capture_output=True)


def reprint(text: str, version: int) -> str | None:
    """The function as llc writes it after reading it; None if llc refuses it."""
    command = [f"llc-{version}", "-mtriple=x86_64--", "-run-pass=none", "-x", "mir", "-o", "-"]
    result = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60)
    written = re.sub(r"\b(killed|dead) ", "", result.stdout).partition("\nname:")[2]
    return None if result.returncode else written


class OddSpellings(unittest.TestCase):
    """tests/cli/test_odd_mir.py takes on trust what llc makes of these."""

    def first_reprint(self, text: str) -> tuple[int, str]:
        for version in (22, 19, 14):
            written = reprint(text, version)
            if written is not None:
                return version, written
        self.fail("no llc reads it")

    def test_they_mean_what_they_do_to_llc(self) -> None:
        for plain, *others in odd_mir.SPELLINGS:
            for text in (plain, *others):
                if 14 not in VERSIONS and "body: >" in text:
                    continue  # LLVM 14 does not fold such lines together
                with self.subTest(text):
                    version, expected = self.first_reprint(text)
                    self.assertEqual(reprint(plain, version), expected)
                    result = passwalk(text, "--format", "mir", "--passes", "none", "--emit", "mir")
                    self.assertEqual(reprint(result.stdout, version), expected)

    def test_llc_draws_the_same_line(self) -> None:
        for version in VERSIONS:
            for text in (*(text for text, _, _ in odd_mir.FLAWED), *odd_mir.EMPTY):
                self.assertIsNotNone(reprint(text, version), text)
            for text in odd_mir.REFUSED:
                self.assertIsNone(reprint(text, version), text)


class Pasted(unittest.TestCase):
    def assert_cuts_open(self, lines: list[str], target: str) -> None:
        """Any run of lines from sound code opens whole, is not accused, and can be allocated."""
        generator = random.Random(1)
        for _ in range(8 if len(VERSIONS) == 1 else 150):
            start = generator.randrange(len(lines))
            cut = lines[start:start + generator.choice((3, 10, 40, 120))]
            opcodes = re.findall(r"(?m)^[^;\n]* = (?:[a-z-]+ )*(\w+)", "".join(cut))
            if not opcodes:
                continue
            with self.subTest(target=target, text="".join(cut)):
                options = ("--target", target, "--verify", "--emit", "code")
                shown = passwalk("".join(cut), *options, "--passes", "none")
                self.assertEqual(shown.returncode, 0, shown.stderr)
                self.assertNotIn("are left out", shown.stderr)
                found = re.findall(r" = (?:[a-z-]+ )*(\w+)", shown.stdout)
                self.assertEqual([name for name in found if name != "DEFINED_OUTSIDE"], opcodes)
                walked = passwalk("".join(cut), *options)
                self.assertEqual(walked.returncode, 0, walked.stderr)

    def test_cuts_of_real_code(self) -> None:
        for target in corpus.TRIPLES:
            mir = Build(FORMS / "forms.c", target, ("-O2",)).mir()
            command = ["llc-22", "-run-pass=phi-node-elimination", "-print-before-all", "-o", "-"]
            log = corpus.run([*command, str(mir)]).stderr.decode()
            for text, pattern in ((mir.read_text(), r"(?m)^body: +\|.*\n((?: .*\n|\n)*)"),
                                  (log, r"(?sm)^(bb\.0.*?)^# End")):
                bodies = sorted(re.findall(pattern, text), key=len)
                for body in bodies[-2:]:
                    self.assert_cuts_open(body.splitlines(keepends=True), target)

    def test_attachments_are_compiled(self) -> None:
        source = FORMS / "forms.c"
        command = ["clang-22", "-w", "-O2", "-emit-llvm", "-o", "-"]
        with tempfile.TemporaryDirectory() as folder:
            attachment = Path(folder) / "attachment.txt"
            for path in (source, corpus.cached("forms.ll", [*command, "-S"], source),
                         corpus.cached("forms.bc", [*command, "-c"], source)):
                attachment.write_bytes(path.read_bytes())
                expected, found = (
                    corpus.run([corpus.PASSWALK, str(name), "--emit", "stats"]).stdout
                    for name in (path, attachment))
                self.assertEqual(found, expected)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
