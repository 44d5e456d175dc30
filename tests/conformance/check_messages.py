"""Has each version of LLVM fail, and holds passwalk's last step against what LLVM said."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import corpus

QUICK = "--quick" in sys.argv
VERSIONS = (14, 22) if QUICK else (14, 19, 22)
TRIPLES = ("x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf")
CASES = Path(__file__).resolve().parent / "failures"
SEVERAL = str(CASES / "several.c")
WORDS = {"bad_registers": "requires more registers", "bad_mnemonic": "instruction"}
UNSELECTABLE = """
define i32 @good(i32 %a) { ret i32 %a }
declare i32 @llvm.aarch64.crc32b(i32, i32)
define i32 @bad(i32 %a) {
  %r = call i32 @llvm.aarch64.crc32b(i32 %a, i32 %a)
  ret i32 %r
}
"""


class Messages(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def passwalk(self, version: int, status: int, *arguments: str) -> str:
        tools = {"PASSWALK_CLANG": f"clang-{version}", "PASSWALK_LLC": f"llc-{version}"}
        result = subprocess.run(
            [corpus.PASSWALK, *arguments],
            cwd=self.folder,
            env={**os.environ, **tools},
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, status, f"LLVM {version} {arguments}: {result.stderr}")
        return result.stdout or result.stderr

    def last_step(self, version: int, *arguments: str) -> str:
        return self.passwalk(
            version, 1, *arguments, "--width", "300", "-c", "goto end", "-c", "show step"
        )

    def make_log(self, *command: str) -> list[str]:
        log = self.folder / "f.log"
        with log.open("w") as file:
            result = subprocess.run([*command, "-o", "/dev/null"], cwd=self.folder, stderr=file)
        self.assertNotEqual(result.returncode, 0)
        return log.read_text().splitlines()

    def check_several(self, version: int, log: list[str]) -> None:
        for function, words in WORDS.items():
            self.passwalk(version, 1, "f.log", "-f", function, "-o", f"{function}.jsonl")
            lines = (self.folder / f"{function}.jsonl").read_text().splitlines()
            heading, step = json.loads(lines[0]), json.loads(lines[-1])
            self.assertEqual(step["rule"], "llvm")
            self.assertIn(words, step["text"])
            places = {entry["id"]: entry["line"] for entry in heading["entries"]}
            self.assertIn("this one", log[places[step["entries"][0]] - 1])
        for function in "first", "middle", "last":
            self.passwalk(version, 0, "f.log", "-f", function, "--emit", "stats")

    def test_only_the_functions_that_fail_are_accused(self) -> None:
        for version in VERSIONS:
            for triple in TRIPLES[::2] if QUICK else TRIPLES:
                for level in ("-O2",) if QUICK else ("-O2", "-O0"):
                    clang = [f"clang-{version}", f"--target={triple}", level, SEVERAL]
                    with self.subTest(clang):
                        log = self.make_log(
                            *clang, "-c", "-fcolor-diagnostics", "-mllvm", "-print-after-all"
                        )
                        self.check_several(version, log)
                        corpus.run([*clang, "-S", "-emit-llvm", "-o", "f.ll"], self.folder)
                        log = self.make_log(f"llc-{version}", level, "-print-after-all", "f.ll")
                        self.check_several(version, log)

    def test_a_log_of_one_function_is_not_blamed_for_the_rest(self) -> None:
        for version in VERSIONS:
            for triple in TRIPLES[:2]:
                given = ("--llvm", SEVERAL, f"--clang-flag=--target={triple}", "-f")
                for function in "first", "middle":
                    self.passwalk(version, 0, *given, function, "--emit", "stats")
                for function, words in WORDS.items():
                    self.assertIn(words, self.last_step(version, *given, function))

    def test_what_was_live_and_clobbered(self) -> None:
        for version in VERSIONS:
            for name, need in ("failed-output.c", "written"), ("no-registers-left.c", "read"):
                said = self.last_step(version, "--llvm", str(CASES / name))
                self.assertRegex(said, rf"INLINEASM in bb.0: \S*{name}:\d+:\d+: error: inline "
                                       "assembly requires more")
                self.assertEqual(said.count(f"  {need}\n"), 2, said)
                self.assertRegex(said, r"at most 1 register of class \w+: \$rdi")

    def test_the_verifiers_report(self) -> None:
        for version in VERSIONS:
            mir = str(CASES / "verifier-message.mir")
            self.make_log(f"llc-{version}", "-mtriple=x86_64", "-run-pass=none", mir)
            self.assertIn(
                "at `%1 = MOV32rr %0` in bb.0: *** Bad machine code: Illegal virtual register",
                self.last_step(version, "f.log"),
            )

    def test_a_function_that_cannot_be_selected(self) -> None:
        (self.folder / "f.ll").write_text(UNSELECTABLE)
        given = ("--llvm", "f.ll", "--target", "aarch64", "--emit", "stats")
        for version in VERSIONS:
            self.assertIn("Cannot select", self.passwalk(version, 1, *given, "-f", "bad"))
            self.passwalk(version, 0, *given, "-f", "good")

    def test_an_llc_that_is_killed(self) -> None:
        llc = self.folder / "llc"
        llc.write_text('#!/bin/sh\nllc-22 "$@"\nkill -KILL $$\n')
        llc.chmod(0o755)
        (self.folder / "f.ll").write_text("define void @f() { ret void }\n")
        result = subprocess.run(
            [corpus.PASSWALK, "--llvm", str(self.folder / "f.ll"), "--emit", "stats"],
            env={**os.environ, "PASSWALK_LLC": str(llc)},
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("crashed: Killed", result.stderr)

    def test_a_demangled_name(self) -> None:
        (self.folder / "f.cpp").write_text(
            "namespace n { int f(int a) { return a; } }\nint g(int a, int b) { return a + b; }\n"
        )
        for name, symbol in ("n::f", "_ZN1n1fEi"), ("g", "_Z1gii"), ("g(int, int)", "_Z1gii"):
            said = self.passwalk(22, 0, "--llvm", "f.cpp", "-f", name, "--emit", "stats")
            self.assertEqual(json.loads(said)["function"], symbol)

    def test_the_pressure_of_vector_groups(self) -> None:
        said = self.passwalk(
            22, 0, "--llvm", str(CASES / "rvv-groups.c"), "--target", "riscv64",
            "--clang-flag=-march=rv64gcv", "--clang-flag=-ffreestanding",
            "-c", "goto register-coalescer", "-c", "pressure vrm8",
        )
        self.assertIn("40 live, for 32 registers", said)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
