"""Compares every live interval that passwalk computes with the one that llc computes."""

import argparse
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

import corpus
from corpus import Build

FORCE_LANES = "-enable-subreg-liveness"
STOPS = (corpus.BEFORE_PHI_ELIMINATION, corpus.AFTER_COALESCER)
QUICK_LIBRARIES = ("segments", "stb_sprintf", "tuples", "xxhash")

HEADING = re.compile(r"function (.*)|Live intervals for machine function: (.*):")
REGISTER = re.compile(r"(%\S+) (\[.*|EMPTY.*)")
SUBRANGE = re.compile(r" L([0-9A-F]{16}) ")
SEGMENT = re.compile(r"\[(\w+),(\w+):(\d+)\)")
VALUE = re.compile(r"(\d+)@([\w-]+)")

# A value's number depends on the order of LLVM's use lists, so it is known by where it is defined.
Range = tuple[list[tuple[str, str, str]], list[str]]  # segments, definitions
Interval = list[tuple[str, Range]]  # the main range, then the subranges in order of their masks
Listing = dict[tuple[str, str], str]  # the text for each function and register


def parse_range(text: str) -> Range:
    defined_at = dict(VALUE.findall(text))
    segments = [(start, end, defined_at[value]) for start, end, value in SEGMENT.findall(text)]
    return segments, sorted(place for place in defined_at.values() if place != "x")


def parse_interval(text: str) -> Interval:
    main, *rest = SUBRANGE.split(text)
    return [("", parse_range(main)), *sorted(zip(rest[::2], map(parse_range, rest[1::2])))]


def parse_listing(text: str) -> Listing:
    listing = {}
    function = ""
    for line in text.splitlines():
        if heading := HEADING.fullmatch(line):
            function = heading[1] or heading[2]
        elif register := REGISTER.fullmatch(line):
            listing[function, register[1]] = register[2].partition("  weight:")[0]
    return listing


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def compare(expected: Listing, actual: Listing) -> Outcome:
    """A register with no operand may be missing from either side."""
    outcome = Outcome()
    outcome.counts["functions"] = len({function for function, _ in expected})
    for key in {**expected, **actual}:
        theirs, ours = expected.get(key, "EMPTY"), actual.get(key, "EMPTY")
        interval = parse_interval(theirs)
        outcome.counts["registers"] += key in expected
        outcome.counts["subranges"] += len(interval) - 1
        if interval != parse_interval(ours):
            outcome.counts["different"] += 1
            outcome.problems.append(f"{' '.join(key)}\n  llc:      {theirs}\n  passwalk: {ours}")
    return outcome


def llc_listing(build: Build, mir: Path) -> Path:
    command = ["llc-22", *build.llc_flags, "-passes=print<live-intervals>", "-filetype=null"]
    return corpus.cached(f"{build.name}.intervals", command, mir, stream="stderr")


def check(build: Build) -> Outcome:
    total = Outcome()
    lanes = ["--lanes", "on"] if FORCE_LANES in build.llc_flags else []
    for stop in STOPS:
        mir = build.mir(stop)
        expected = parse_listing(llc_listing(build, mir).read_text())
        command = [corpus.PASSWALK, str(mir), *lanes, "--passes", "none", "--emit", "intervals"]
        try:
            outcome = compare(expected, parse_listing(corpus.run(command).stdout.decode()))
        except corpus.CommandFailed as failure:
            outcome = Outcome(problems=[str(failure)])
        if not expected:
            outcome.problems.append("llc printed no intervals")
        total.counts.update(outcome.counts)
        total.counts["failed" if outcome.problems else "passed"] += 1
        total.problems += [f"{' '.join(command[1:-4])}: {text}" for text in outcome.problems[:2]]
    return total


def builds(target: str, llc_flags: tuple[str, ...], quick: bool) -> Iterator[Build]:
    for source in corpus.library_sources(target):
        if not quick or source.name.startswith(QUICK_LIBRARIES):
            yield Build(source, target, llc_flags=llc_flags)
    for seed in range(1, 4 if quick else 51):
        yield Build(corpus.csmith_source(seed), target, llc_flags=llc_flags)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part of the corpus")
    parser.add_argument("--target", choices=corpus.TRIPLES, action="append")
    arguments = parser.parse_args()

    total: Counter[str] = Counter()
    for target in arguments.target or corpus.TRIPLES:
        # LLVM tracks lanes on RISC-V without being told to.
        for lanes in [False] if target == "riscv64" else [False, True]:
            flags = (FORCE_LANES,) if lanes else ()
            counts: Counter[str] = Counter()
            for outcome in corpus.in_parallel(check, builds(target, flags, arguments.quick)):
                counts.update(outcome.counts)
                for problem in outcome.problems:
                    print(problem)
            if (flags or target == "riscv64") and not counts["subranges"]:
                print("no subrange was compared")
                counts["failed"] += 1
            figures = ("functions", "registers", "subranges", "different")
            print(f"{target}{', lanes on' if flags else ''}:", end=" ")
            print(", ".join(f"{counts[name]} {name}" for name in figures), flush=True)
            total.update(counts)
    print(f"intervals: {total['passed']} passed, {total['failed']} failed")
    return bool(total["failed"])


if __name__ == "__main__":
    sys.exit(main())
