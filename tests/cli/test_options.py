"""Options, exit statuses and errors."""

import json
import re
import unittest
from pathlib import Path

from program import COUNT, ROOT, ProgramTest, run


class Options(ProgramTest):
    def test_version(self):
        self.assertRegex(self.output("--version"), r"^passwalk \d+\.\d+\.\d+\n$")

    def test_the_manual_has_every_option(self):
        manual = (ROOT / "docs/reference/command-line.md").read_text()
        options = set(re.findall(r"--[a-z-]+", self.output("--help")))
        self.assertIn("--stop-after", options)
        self.assertEqual([option for option in options if option not in manual], [])

    def test_the_manual_has_every_pass(self):
        manual = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/*/*.md"))
        refusal = run(COUNT, "--passes", "?", "--emit", "code").stderr
        names = re.search("the passes are (.*)", refusal)[1].split(", ")
        self.assertIn("phi-elim", names)
        missing = [name for name in names if not re.search(f"(?m)`{name}`|^#+ {name}$", manual)]
        self.assertEqual(missing, [])

    def test_bad_usage_is_status_2(self):
        for words, *arguments in [
            ("no option --fast", COUNT, "--fast"),
            ("-f needs a value", COUNT, "-f"),
            ("-k takes a number", COUNT, "-k", "0"),
            ("-k takes a number", COUNT, "-k", "3x"),
            ("on or off", COUNT, "--lanes", "yes"),
            ("code, mir, asm, intervals, stats", COUNT, "--emit", "assembly"),
            ("phi-elim", COUNT, "--passes", "phi", "--emit", "code"),
            ("give one file", COUNT, COUNT),
            ("give a file", "--emit", "code"),
            ("cannot go with", COUNT, "--emit", "code", "-c", "step"),
            (".jsonl", COUNT, "-o", self.folder / "trace.doc"),
            ("needs a terminal", COUNT),
            ("no command 'jump'", COUNT, "-c", "jump"),
            ("could be", COUNT, "-c", "s"),
            ("not a whole number", COUNT, "-c", "step -1"),
            ("goto needs", COUNT, "-c", "goto"),
            ("no view 'cod'", COUNT, "-c", "show cod"),
            ("open a file", "-c", "step"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(2, words, *arguments)

    def test_bad_input_is_status_1(self):
        for words, *arguments in [
            ("absent.mir: cannot open it", self.folder / "absent.mir", "-c", "step"),
            ("no function 'cont'", COUNT, "-f", "cont", "-c", "step"),
            ("no function 'cont'", COUNT, "-f", "cont", "--emit", "code"),
            ("no sample 'nothing'", "sample:nothing", "-c", "step"),
            ("no step 9999", COUNT, "-c", "goto 9999"),
            ("no register '%77'", COUNT, "-c", "select %77"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(1, words, *arguments)

    def test_malformed_input_gets_its_line_and_column(self):
        bad = self.folder / "bad.mir"
        bad.write_text(Path(COUNT).read_text().replace("JCC_1 %bb.1", "JCC_1 %bb.9"))
        for mode in (["--emit", "code"], ["-c", "show code"], ["-o", self.folder / "t.jsonl"]):
            with self.subTest(mode):
                result = self.assert_fails(1, f"{bad}:21:11: ", bad, *mode)
                self.assertIn("bb.9", result.stderr.splitlines()[0])
                # --emit goes on to the file's other function.
                printed = re.findall(r"^\S+ \w+$", result.stdout, re.MULTILINE)
                self.assertEqual(printed, ["function same"] if mode[0] == "--emit" else [])
                self.assertEqual(bool(result.stdout), mode[0] == "--emit")
        self.assertEqual(list(self.folder.iterdir()), [bad])

    def test_emit_takes_every_function_or_one(self):
        def functions(*more):
            lines = self.output(COUNT, "--emit", "stats", *more).splitlines()
            return [json.loads(line)["function"] for line in lines]

        self.assertEqual(functions(), ["count", "same"])
        self.assertEqual(functions("-f", "same"), ["same"])

    def test_standard_input(self):
        piped = self.output("-", "--format", "mir", "--emit", "code", input=Path(COUNT).read_text())
        self.assertEqual(piped, self.output(COUNT, "--emit", "code"))

    def test_the_compiler_is_named_by_the_environment(self):
        source = self.folder / "f.c"
        source.write_text("int f(void) { return 1; }\n")
        absent = str(self.folder / "absent-clang")
        tools = {"PASSWALK_CLANG": absent, "PASSWALK_LLC": absent}
        self.assert_fails(1, "absent-clang", source, "--emit", "code", environment=tools)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assert_fails(1, "cannot write", COUNT, "-c", "show code", stdout=full)

    def test_notices_go_to_standard_error(self):
        other = self.folder / "other.mir"
        other.write_text(Path(COUNT).read_text().replace("x86_64", "sparc"))
        for mode in (["--emit", "intervals"], ["-c", "show intervals"]):
            result = run(other, *mode)
            self.assertEqual(result.returncode, 0)
            self.assertIn("sparc", result.stderr)
            self.assertIn("%0 [16r,", result.stdout)


if __name__ == "__main__":
    unittest.main()
