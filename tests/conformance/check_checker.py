"""Puts LLVM's own allocations to `--check`, and a known miscompile, and spoiled allocations.

Of what llc makes of real programs, none may be called wrong and nearly all must be proved.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpus
from corpus import Build

LEAST_PROVED = 0.98
MUTANTS, QUICK_MUTANTS = 10_000, 1_000
CSMITH_SEEDS = range(1, 21)
QUICK_LIBRARY, QUICK_SEED = "stb_sprintf", 2
SMALL_TARGETS = {"i386": (), "arm": (), "thumb2": ("-mthumb",)}
SMALL_LIBRARIES = "stb_truetype", "stb_image_write"
MISCOMPILED = corpus.ROOT / "tests/conformance/coalescer-wrong-code.mir"
SCHEDULED, REWRITTEN = "-stop-after=machine-scheduler", "-stop-after=virtregrewriter"


def stages(target: str) -> dict[str, tuple[str, str]]:
    """RISC-V allocates its vector registers first, so there the second rewriter is the last."""
    return {
        "greedy": (SCHEDULED, REWRITTEN + (",1" if target == "riscv64" else "")),
        "PHIs, ties and coalescing": (corpus.BEFORE_PHI_ELIMINATION, corpus.AFTER_COALESCER),
    }


def builds(quick: bool) -> list[Build]:
    sources = sorted(corpus.PROGRAMS.glob(f"{QUICK_LIBRARY if quick else 'stb_*'}.c"))
    sources += [corpus.csmith_source(seed) for seed in ([QUICK_SEED] if quick else CSMITH_SEEDS)]
    return [Build(source, target) for target in corpus.TRIPLES for source in sources] + [
        Build(corpus.PROGRAMS / f"{library}.c", target, ("-O2", *flags))
        for target, flags in SMALL_TARGETS.items() for library in SMALL_LIBRARIES if not quick]


def passwalk(*arguments: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([corpus.PASSWALK, *map(str, arguments)], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True)


def judge(build: Build) -> Counter[tuple[str, str, str]]:
    counts: Counter[tuple[str, str, str]] = Counter()
    for stage, (before, after) in stages(build.target).items():
        result = passwalk(build.mir(before), "--check", build.mir(after))
        found = re.findall(r"(?m)^(\S+): (proved|wrong|undecided)\n(    .*)", result.stdout)
        if len(found) != len(re.findall(r"(?m)^name: ", build.mir(before).read_text())):
            raise corpus.CommandFailed(f"{build.mir(after)}: {result.stderr}")
        for name, verdict, reason in found:
            counts[stage, build.target, verdict] += 1
            if verdict != "proved":
                print(f"{build.mir(after)}: {name}: {verdict}\n{reason}", flush=True)
    return counts


def check_corpus(quick: bool) -> bool:
    counts = sum(corpus.in_parallel(judge, builds(quick)), Counter[tuple[str, str, str]]())
    good = True
    for stage, target in sorted({key[:2] for key in counts}):
        proved, undecided, wrong = (counts[stage, target, verdict]
                                    for verdict in ("proved", "undecided", "wrong"))
        print(f"{stage}, {target}: {proved} proved, {undecided} undecided, {wrong} wrong")
        good &= not wrong and proved >= LEAST_PROVED * (proved + undecided)
    return good


def check_miscompile(version: int, is_wrong: bool, folder: Path) -> bool:
    """Both from two files and from a log."""
    after, log = folder / "after.mir", folder / "llc.log"
    log.write_bytes(corpus.run([
        f"llc-{version}", "-mtriple=x86_64", "-run-pass=register-coalescer", "-print-before-all",
        "-print-after-all", str(MISCOMPILED), "-o", str(after)]).stderr)
    files = passwalk(MISCOMPILED, "--check", after)
    steps = passwalk(log, "--target", "x86-64", "-c", "show steps", "--width", "300")
    wanted = ((1, ": wrong\n", "is broken after register-coalescer") if is_wrong
              else (0, ": proved\n", "after register-coalescer is proved"))
    good = (files.returncode == steps.returncode == wanted[0] and wanted[1] in files.stdout
            and wanted[2] in steps.stdout + steps.stderr)
    print(f"llc-{version}'s coalescer: {files.stdout.strip()}{'' if good else ' (FAILED)'}")
    return good


def check_mutants(count: int) -> bool:
    build = Path(corpus.PASSWALK).parent
    program = os.path.relpath(build / "tests/unit/test_mutants", corpus.ROOT)
    corpus.run(["make", "-s", f"BUILD={os.path.relpath(build, corpus.ROOT)}", program])
    environment = {**os.environ, "PASSWALK_MUTANTS": str(count)}
    return not subprocess.run([corpus.ROOT / program], env=environment).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        results = [check_miscompile(version, version == 19, Path(folder)) for version in (19, 22)]
    results += [check_corpus(quick), check_mutants(QUICK_MUTANTS if quick else MUTANTS)]
    print(f"checker: {sum(results)} passed, {len(results) - sum(results)} failed")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
