"""Gives passwalk C, C++ and LLVM IR to compile with each version of LLVM."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import corpus
from check_intervals import parse_listing

VERSIONS = (14, 22) if "--quick" in sys.argv else (14, 19, 22)
RETURNS = {"x86-64": "RET ", "aarch64": "RET_ReallyLR", "riscv64": "PseudoRET"}
SOURCE = """
static const char letters[] = "abcdefg";
static int calls;
__attribute__((noinline)) static int letter(int at) { calls++; return letters[at % 7]; }
int total(int count) {
    int sum = calls;
    for (int at = 0; at < count; at++) sum = sum * 31 + letter(at);
    return sum;
}
"""


class Toolchain(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name in ("f.c", "f.cpp", "@f.c"):
            (self.folder / name).write_text(SOURCE)

    def passwalk(self, version: int, *arguments: str, status: int = 0) -> str:
        tools = {"PASSWALK_CLANG": f"clang-{version}", "PASSWALK_LLC": f"llc-{version}"}
        result = subprocess.run(
            [corpus.PASSWALK, *arguments],
            cwd=self.folder,
            env={**os.environ, **tools},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, status, f"LLVM {version}: {result.stderr}")
        return result.stderr if status else result.stdout

    def intervals(self, version: int, *arguments: str) -> dict[tuple[str, str], str]:
        listing = self.passwalk(version, *arguments, "--passes", "phi-elim", "--emit", "intervals")
        self.assertIn("-phi", listing)
        return parse_listing(listing)

    def test_source_gives_what_its_mir_gives(self) -> None:
        for version in VERSIONS:
            clang = [f"clang-{version}", "-O2", "-fPIC", "-emit-llvm", "f.c"]
            corpus.run([*clang, "-S"], self.folder)
            corpus.run([*clang, "-c"], self.folder)
            llc = [f"llc-{version}", *corpus.LLC_FLAGS, corpus.BEFORE_PHI_ELIMINATION]
            corpus.run([*llc, "f.ll", "-o", "f.mir"], self.folder)
            expected = self.intervals(version, "f.mir")
            for name in ("f.c", "@f.c", "f.ll", "f.bc"):
                self.assertEqual(self.intervals(version, name), expected, (version, name))
            alone = {key: text for key, text in expected.items() if key[0] == "total"}
            self.assertEqual(self.intervals(version, "f.c", "-f", "total"), alone)

    def test_the_passes_run_on_every_target(self) -> None:
        for version in VERSIONS:
            for target, opcode in RETURNS.items():
                code = self.passwalk(version, "f.cpp", "--target", target, "--emit", "code")
                self.assertIn(opcode, code)
                self.assertIsNone(re.search(r"= PHI ", code))

    def test_the_system_that_was_named_is_compiled_for(self) -> None:
        version = VERSIONS[-1]
        for name, arguments, triple in (
            ("f.c", ["--target", "arm64-apple-macos"], "arm64-apple-macos"),
            ("f.c", ["--target", "x86_64-windows-msvc"], "x86_64-unknown-windows-msvc"),
            ("f.c", ["--clang-flag=--target=x86_64-pc-windows-msvc"], "x86_64-pc-windows-msvc"),
            ("f.ll", ["--target", "aarch64"], "arm64-apple-ios"),
            ("f.bc", ["--target", "aarch64"], "arm64-apple-ios"),
            ("f.bc", ["--target", "aarch64-linux-android"], "aarch64-unknown-linux-android"),
        ):
            if name != "f.c":
                clang = [f"clang-{version}", "--target=arm64-apple-ios", "-O2", "-emit-llvm"]
                corpus.run([*clang, "-S" if name == "f.ll" else "-c", "f.c"], self.folder)
            code = self.passwalk(version, name, *arguments, "--emit", "mir")
            self.assertIn(f'target triple = "{triple}', code)

    def test_a_back_end_may_refuse_position_independent_code(self) -> None:
        for way in (["--passes", "none"], ["--llvm"]):
            arguments = ["f.c", "--clang-flag=--target=xtensa", *way, "--emit", "stats"]
            self.assertEqual(self.passwalk(22, *arguments).count('"function"'), 2)

    def test_a_trace_can_be_walked(self) -> None:
        for version in VERSIONS:
            commands = ["-c", "goto end", "-c", "back", "-c", "goto start", "-c", "show code"]
            self.assertIn("PHI", self.passwalk(version, "f.c", "-f", "total", *commands))

    def test_a_compile_error_is_placed(self) -> None:
        (self.folder / "bad.c").write_text("int f(void) {\n    return y;\n}\n")
        for version in VERSIONS:
            message = self.passwalk(version, "bad.c", "--emit", "code", status=1)
            self.assertIn("bad.c:2:12: use of undeclared identifier 'y'", message)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
