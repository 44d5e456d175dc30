"""Reads MIR as llc writes it, at many stops and for many machines, and gives it back to llc."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

import corpus
from corpus import Build

FORMS = Path(__file__).resolve().parent / "forms"
VERSIONS = (22,) if "--quick" in sys.argv else (14, 19, 22)
OTHER_MACHINES = ("armv7a-linux-gnueabihf", "thumbv7m-none-eabi", "amdgcn-amd-amdhsa", "hexagon",
                  "wasm32", "powerpc64le-linux-gnu", "mips-linux-gnu", "i686-linux-gnu")


def instructions(mir: str) -> list[str]:
    """The lines of the bodies, less what passwalk drops or may spell in another place."""
    lines = "".join(re.findall(r"^body: +\|.*\n((?: .*\n|\n)*)", mir, re.MULTILINE))
    lines = re.sub(r"\b(killed|dead) |^ *(;|successors:|liveins:).*", "", lines, flags=re.M)
    lines = re.sub(r"(%\d+(\.\w+)?):\w+|(%bb\.\d+)[-.\w$]*", r"\1\3", lines)
    return [line.strip() for line in lines.splitlines() if line.strip()]


class Input(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.written = Path(folder.name) / "written.mir"

    def write(self, mir: Path, *options: str) -> str:
        command = [corpus.PASSWALK, str(mir), "--verify", "--emit", "mir", *options]
        text = corpus.run(command).stdout.decode()
        self.written.write_text(text)
        return text

    def assert_read_whole(self, mir: Path) -> None:
        first = self.write(mir, "--passes", "none")
        self.assertTrue(instructions(first))
        self.assertEqual(instructions(first), instructions(mir.read_text()))
        self.assertEqual(self.write(self.written, "--passes", "none"), first)
        corpus.run([corpus.PASSWALK, str(mir), "--passes", "intervals", "--emit", "intervals"])

    def test_llc_goes_on_from_two_address(self) -> None:
        for version in VERSIONS:
            for target in corpus.TRIPLES:
                for flags in (("-O2",), ("-O2", "-g"), ("-O0",)):
                    with self.subTest(version=version, target=target, flags=flags):
                        mir = Build(FORMS / "forms.c", target, flags, llvm=version).mir()
                        self.assert_read_whole(mir)
                        self.write(mir, "--passes", "phi-elim,two-address")
                        corpus.run([f"llc-{version}", *corpus.LLC_FLAGS, "-verify-machineinstrs",
                                    "-start-after=twoaddressinstruction", str(self.written),
                                    "-o", "-"])

    def test_other_stops(self) -> None:
        for target in corpus.TRIPLES:
            for stop in ("finalize-isel", "register-coalescer", "greedy", "livedebugvalues"):
                with self.subTest(target=target, stop=stop):
                    build = Build(FORMS / "forms.c", target, ("-O2", "-g"))
                    self.assert_read_whole(build.mir(f"-stop-after={stop}"))

    def test_global_instruction_selection(self) -> None:
        for version in VERSIONS:
            for stop in ("irtranslator", "regbankselect", "instruction-select"):
                with self.subTest(version=version, stop=stop):
                    flags = ("-global-isel", "-global-isel-abort=0")
                    build = Build(FORMS / "forms.c", "aarch64", ("-O2", "-DPLAIN"), flags, version)
                    self.assert_read_whole(build.mir(f"-stop-after={stop}"))

    def test_odd_names_and_landing_pads(self) -> None:
        for version in VERSIONS:
            with self.subTest(version=version):
                command = [f"llc-{version}", "-mtriple=x86_64-linux-gnu", "-o", "-"]
                command.append(corpus.BEFORE_PHI_ELIMINATION)
                mir = corpus.cached("names.mir", command, FORMS / "names.ll")
                self.assert_read_whole(mir)
                code = corpus.run([corpus.PASSWALK, str(mir), "--verify", "--emit", "code"]).stdout
                self.assertNotIn(b"PHI ", code)

    def test_other_machines(self) -> None:
        for triple in OTHER_MACHINES:
            command = ["clang-22", f"--target={triple}", "-nogpulib", "-w", "-O2", "-S"]
            ir = corpus.cached("forms.ll", [*command, "-emit-llvm", "-o", "-"], FORMS / "forms.c")
            # The late stop has bundles.
            for stop in (corpus.BEFORE_PHI_ELIMINATION, "-stop-after=funclet-layout"):
                with self.subTest(triple=triple, stop=stop):
                    mir = corpus.cached("forms.mir", ["llc-22", stop, "-o", "-"], ir)
                    self.assert_read_whole(mir)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
