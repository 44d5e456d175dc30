"""Holds `--emit asm` and `show asm` to what clang prints, and opens projects and Rust.

    check_assembly.py [--quick] [NAME ...]      NAME picks among the stb programs
"""

import json
import os
import re
import shutil
import sys
import tempfile
import unittest
from itertools import product
from pathlib import Path
from typing import NamedTuple

import corpus

QUICK = "--quick" in sys.argv
CHOSEN = [word for word in sys.argv[1:] if word.startswith("stb")]
TRIPLES = (*corpus.TRIPLES.values(), "i686-linux-gnu")
FLAG_SETS = (
    "-O2", "-O0", "-O1 -fno-pic", "-O3 -fPIC -ffast-math", "-Os -g -fno-omit-frame-pointer",
    "-Oz -ffunction-sections", "-O2 -fglobal-isel", "-O2 -fPIC -femulated-tls",
    "-O2 -mllvm -regalloc=basic -mllvm -enable-misched=false",
    "-O2 -fstack-protector-strong -funroll-loops -fno-strict-aliasing",
)
WAYS: tuple[list[str], ...] = (["--llvm"], [])
PRESSURE = corpus.ROOT / "samples/source/25-pressure.c"
SMALL = """
_Thread_local int calls;
int report(int);
static int scale(int a, int b) { return a * b + calls++; }
int f(int *p, int n, int a, int b, int c, int d, int e, int g, int h, int j, int k, int m, int q) {
    int sum = n > 99 ? f(p, n - 1, b, c, d, e, g, h, j, k, m, q, a) : 0;
    for (int i = 0; i < n; i++) {
        sum += scale(p[i], a) + report(sum) * b;
        sum ^= report(c * i) + d * sum + (e ^ sum) * g;
        __asm__("nop\\n\\tnop");
        sum = report((sum * h + j) * k + m) * q;
    }
    return sum;
}
"""


class Shown(NamedTuple):
    slot: str
    text: str
    rest: str  # the mark and the source


def passwalk(*arguments: object) -> str:
    return corpus.run([corpus.PASSWALK, *map(str, arguments)]).stdout.decode(errors="replace")


def clang(*arguments: object) -> str:
    command = [os.environ["PASSWALK_CLANG"], *map(str, arguments), "-S", "-o", "-"]
    return corpus.run(command).stdout.decode(errors="replace")


def flags_for(triple: str, flags: str) -> list[str]:
    return [f"--target={triple}", *flags.split(), "-isystem", f"/usr/{triple}/include"]


def function_of(assembly: str, name: str) -> str:
    return assembly.partition(f"-- Begin function {name}\n")[2].partition("-- End function")[0]


def instructions(assembly: str) -> list[str]:
    """With no comments, and no numbers in the labels, which debug information shifts."""
    lines = re.findall(r"(?m)^\t([a-z].*?)(?:\s+(?:#|//) .*)?$", assembly)
    return [re.sub(r"(\.L(?:tmp|pcrel_hi))\d+", r"\1", " ".join(line.split())) for line in lines]


def shown_lines(view: str) -> list[Shown]:
    rows = re.findall(r"(?m)^ +(\d*) [█ ] ([a-z]\S*(?: +\S+(?: \S+)*?)??)(?:  +((?:folded |spill|"
                      r"reload|remat|\d+-byte|\S+\.[ch]:\d).*))?$", view)
    return [Shown(*row) for row in rows]


class Assembly(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.small = self.folder / "small.c"
        self.small.write_text(SMALL)
        os.environ["PASSWALK_CLANG"] = "clang-22"

    def show(self, source: Path, name: str, *more: str) -> list[Shown]:
        view = passwalk(source, "-f", name, "--width", "400", "-c", "show asm", *more)
        return shown_lines(view)

    def test_emitted_assembly_is_clangs(self) -> None:
        programs = [path for path in corpus.PROGRAMS.glob("stb*.c")
                    if not CHOSEN or path.stem in CHOSEN]
        cases = list(product([self.small] if QUICK else programs, TRIPLES, FLAG_SETS))

        def compare(case: tuple[Path, str, str]) -> int:
            source, triple, flags = case
            words = flags_for(triple, flags)
            expected = instructions(clang(source, *words))
            self.assertTrue(expected)
            made = instructions(passwalk("--llvm", source, "--emit", "asm", "--", *words))
            self.assertTrue(made == expected, case)
            return len(made)

        counts = list(corpus.in_parallel(compare, cases[::3] if QUICK else cases))
        print(f"{len(counts)} compilations equal clang's, in {sum(counts)} instructions")

    def compare_view(self, source: Path, name: str, *flags: str) -> tuple[int, int]:
        """Returns the number of lines, and of the spills and reloads that LLVM's comments mark."""
        shown = self.show(source, name, "--llvm", "--", *flags)
        plain = instructions(function_of(clang(source, *flags), name))
        self.assertEqual(instructions("".join(f"\t{line.text}\n" for line in shown)), plain)
        code = passwalk(source, "-f", name, "--llvm", "--width", "1000", "-c", "goto end",
                        "-c", "show source", "--", *flags)
        places, place = {}, ""
        for above, slot in re.findall(r"(?m)^ +(?:\S+\.[ch]:(\d+)  .*|\W*(\d+)   .*)$", code):
            place = places[slot] = above or place
        rows, at, own = [], "0", False
        with_lines = function_of(clang(source, "-g", *flags), name).partition("%bb.0:")[2]
        for number, row in re.findall(r"(?m)^\t(?:\.loc\t\d+ (\d+).*|([a-z].*))$", with_lines):
            rows += [(at, own, row)] if row else []
            at, own = number or at, bool(number)
        marked, place = 0, ""
        for line, (at, own, row) in zip(shown, rows):
            self.assertTrue(line.slot, line)
            place = (re.findall(r"\.[ch]:(\d+)", line.rest) or [place])[0]
            self.assertIn(at, (place, "0"), line)
            # A line with no .loc just above it may have no location of its own.
            if own:
                self.assertIn(at, (places[line.slot], "0"), line)
            for word in re.findall(r"^(?:folded )?(spill|reload) ", line.rest):
                self.assertIn(word.title(), row, line)
                marked += 1
        return len(shown), marked

    def test_the_view_has_the_code_that_ships(self) -> None:
        cases = [(self.small, "f", triple, "-O2") for triple in TRIPLES]
        if not QUICK:
            source = corpus.PROGRAMS / "stb_image_write.c"
            cases += [(source, "stbi_zlib_compress", triple, "-O2") for triple in TRIPLES]
            cases += [(self.small, "f", *case) for case in product(TRIPLES, FLAG_SETS[1:])]

        def compare(case: tuple[Path, str, str, str]) -> tuple[int, int]:
            source, name, triple, flags = case
            try:
                return self.compare_view(source, name, *flags_for(triple, flags))
            except AssertionError as failure:
                raise AssertionError(f"{case}: {failure}") from None

        lines, marked = map(sum, zip(*corpus.in_parallel(compare, cases)))
        self.assertGreater(marked, len(cases))
        print(f"{len(cases)} views equal clang's, in {lines} lines with {marked} marked")

    def test_why_leads_from_a_reload_to_its_decision(self) -> None:
        for version, way in product((14, 22) if QUICK else (14, 19, 22), WAYS):
            os.environ["PASSWALK_CLANG"] = f"clang-{version}"
            shown = self.show(self.small, "f", *way)
            reload = next(line for line in shown if line.rest.startswith("reload "))
            self.assertRegex(reload.text, r"^mov. +\d*\(%rsp\)")
            answer = passwalk(self.small, *way, "-c", "goto end", "-c", f"why {reload.slot}")
            self.assertIn(f"the reload was made when {reload.rest.split()[1]}", answer)
            self.assertIn("was chosen to be spilled", answer)

    def test_llc_finishes_passwalks_allocation(self) -> None:
        main = self.folder / "main.c"
        main.write_text('#include <stdio.h>\nint f();\nint report(int x) { return x % 101; }\n'
                        'int main() { printf("%d", f((int[]){5, 7}, 2, 1, 2, 3, 4, 5, 6, 7, 8, 9,'
                        " 10, 11)); }")
        made = self.folder / "made.s"
        made.write_text(passwalk(self.small, "-k", "6", "--emit", "asm"))
        printed = []
        for source in (made, self.small):
            corpus.run(["clang-22", "-w", str(main), str(source), "-o", "a.out"], self.folder)
            printed.append(corpus.run(["./a.out"], self.folder).stdout)
        self.assertEqual(*printed)
        for target in corpus.TRIPLES:
            mir = self.folder / "small.mir"
            mir.write_text(passwalk(self.small, "--target", target, "--passes", "none", "--emit",
                                    "mir"))
            emitted = instructions(passwalk(mir, "--emit", "asm"))
            shown = self.show(mir, "f")
            self.assertEqual(instructions("".join(f"\t{line.text}\n" for line in shown)), emitted)
            self.assertTrue(any(line.rest.startswith("reload %") for line in shown), target)

    def test_a_project_has_the_figures_of_its_files(self) -> None:
        (self.folder / "data.c").write_text("int data = 1;\n")
        flags = {self.small: "-O1 -g -fconserve-stack -fno-gcse", PRESSURE: "-O2 -flto -mtune=i9",
                 self.folder / "data.c": "-O2"}
        entries = [{"directory": str(self.folder), "file": str(path),
                    "command": f"gcc {flags[path]} -c {path}"} for path in flags]
        (self.folder / "compile_commands.json").write_text(json.dumps(entries))
        for way in WAYS:
            rows = passwalk("-p", self.folder, *way, "--emit", "stats").splitlines()
            alone = passwalk(self.small, *way, "--emit", "stats", "--", "-O1")
            alone += passwalk(PRESSURE, *way, "--emit", "stats")
            self.assertEqual([re.sub(r'"file":"[^"]*",', "", row) for row in rows],
                             alone.splitlines())
        self.assertRegex(passwalk("-p", self.folder, "--llvm", "-f", "f", "-c", "show asm"),
                         r"small\.c:\d+  sum \+= scale")

    @unittest.skipUnless(shutil.which("rustc"), "rustc is not installed")
    def test_rust(self) -> None:
        source = self.folder / "my-crate.rs"
        source.write_text("pub fn mix(left: u32, right: u32) -> u32 {\n    left ^ right >> 3\n}\n")
        for way in WAYS:
            view = passwalk(source, *way, "-f", "my_crate::mix", "-c", "show source",
                            "-c", "show asm")
            self.assertRegex(view, r"(?s) right\b.*shrl +\$3, .*my-crate\.rs:2  left \^ right")
            self.assertNotIn("DBG_", view)
        source.write_text("pub fn f() -> u32 {\n    missing\n}\n")
        with self.assertRaisesRegex(corpus.CommandFailed, r"my-crate\.rs:2:5: cannot find value"):
            passwalk(source, "--emit", "stats")


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--quick" and word not in CHOSEN])
