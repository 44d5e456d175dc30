"""Has passwalk allocate whole programs, which must then print what llc's own builds print."""

import argparse
import itertools
import re
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

import corpus
import execution
from corpus import Build, CommandFailed
from execution import VARIANTS

CSMITH_PER_TARGET = 200
CSMITH_PER_SMALL_TARGET = 100
CSMITH_PER_VARIANT = 24
QUICK_CSMITH = 3
SEEDS_PER_VARIANT = 10_000
DOCUMENT = re.compile(r"^(?=---)", re.MULTILINE)
FUNCTION_NAME = re.compile(r"---\nname: +(.*)")


class Case(NamedTuple):
    variant: str
    program: str

    @property
    def build(self) -> Build:
        return VARIANTS[self.variant].build(execution.source_named(self.program))


def cases(variant: str, quick: bool) -> Iterator[Case]:
    is_target = variant in corpus.TRIPLES
    programs = ["features", *execution.LIBRARY_PROGRAMS]
    in_full = is_target or variant in execution.DEF_USE
    count = CSMITH_PER_TARGET if in_full else CSMITH_PER_VARIANT
    if quick:
        programs = ["features", "printf", "hash"] if is_target else ["features"]
        count = QUICK_CSMITH
    if variant in corpus.SMALL_TRIPLES:
        count = 1 if quick else CSMITH_PER_SMALL_TARGET
    if variant.startswith(("arm", "thumb")) and not quick:
        programs = ["features", "font", "hash"]  # the others take variable arguments
    if quick and variant in execution.OTHER_WAYS:
        programs, count = ["features", "printf"], 1
    if quick and variant in (*execution.DEF_USE, *execution.LANES):
        programs, count = ["features"] if variant in execution.LANES else [], 1
    if VARIANTS[variant].target == "aarch64" and (not quick or variant in execution.LANES):
        programs.append("tuples")
    generated = itertools.islice(execution.csmith_programs(VARIANTS[variant]), count)
    return (Case(variant, program) for program in itertools.chain(programs, generated))


def fresh_cases(variant: str, first_seed: int, count: int) -> Iterator[Case]:
    """Each variant has seeds of its own."""
    first_seed += list(VARIANTS).index(variant) * SEEDS_PER_VARIANT
    programs = execution.csmith_programs(VARIANTS[variant], first_seed)
    return (Case(variant, program) for program in itertools.islice(programs, count))


def compare_output(build: Build, allocated: Path) -> None:
    program = execution.finish(build, allocated)
    if build.target in execution.UNLINKED:
        return
    command = execution.run_command(build, program)
    expected = (execution.expected_output(build) or b"").splitlines()
    for theirs, ours in itertools.zip_longest(expected, corpus.run(command).stdout.splitlines()):
        if theirs != ours:
            raise CommandFailed(f"{shlex.join(command)} printed {ours!r} for {theirs!r}")


def bisect(build: Build, allocated: Path) -> str:
    """The first function that spoils the program when those after it are allocated by llc."""
    ours = DOCUMENT.split(allocated.read_text())
    reference = build.mir(execution.AFTER_REWRITER).read_text()
    theirs = {name[1]: text for text in DOCUMENT.split(reference) if (name := named(text))}
    mixed = allocated.with_name("mixed.mir")
    good, bad = 0, len(ours)
    while bad - good > 1:
        middle = (good + bad) // 2
        rest = [theirs[name[1]] if (name := named(text)) else text for text in ours[middle:]]
        mixed.write_text("".join(ours[:middle] + rest))
        try:
            compare_output(build, mixed)
            good = middle
        except CommandFailed:
            bad = middle
    culprit = named(ours[good])
    return f"the first function at fault is {culprit[1]}" if culprit else "llc's own fails too"


def named(document: str) -> Optional["re.Match[str]"]:
    return FUNCTION_NAME.match(document)


def check(case: Case, folder: Path, arguments: argparse.Namespace) -> str:
    """What went wrong, or nothing."""
    flags = [*VARIANTS[case.variant].passwalk_flags, *shlex.split(arguments.flags)]
    allocated = None
    try:
        allocated = execution.allocate(case.build, flags, folder)
        compare_output(case.build, allocated)
        return ""
    except CommandFailed as failure:
        again = f"{sys.argv[0]} --variant {case.variant} --program {case.program}"
        again += f" --flags={shlex.quote(arguments.flags)}" if arguments.flags else ""
        found = f"{bisect(case.build, allocated)}\n" if allocated and arguments.bisect else ""
        return f"FAIL {again}\n{str(failure).rstrip()}\n{found}"


def check_in_folder(case: Case, arguments: argparse.Namespace) -> str:
    if not arguments.keep:
        with tempfile.TemporaryDirectory() as scratch:
            return check(case, Path(scratch), arguments)
    folder = arguments.keep.resolve() / f"{case.program}-{case.variant}"
    folder.mkdir(parents=True, exist_ok=True)
    return check(case, folder, arguments)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part")
    parser.add_argument("--variant", choices=VARIANTS, action="append", metavar="NAME")
    parser.add_argument("--program", action="append", help="such as image or csmith12")
    parser.add_argument("--fresh", type=int, nargs=2, metavar=("SEED", "COUNT"),
                        help="only so many csmith programs for each variant, from that seed on")
    parser.add_argument("--flags", default="", help="more for passwalk, as --flags='-k 8'")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the MIR and programs")
    parser.add_argument("--bisect", action="store_true", help="find the function that is wrong")
    arguments = parser.parse_args()

    total: Counter[bool] = Counter()
    for variant in arguments.variant or VARIANTS:
        chosen = (
            (Case(variant, program) for program in arguments.program) if arguments.program
            else fresh_cases(variant, *arguments.fresh) if arguments.fresh
            else cases(variant, arguments.quick)
        )
        failed: Counter[bool] = Counter()
        for problem in corpus.in_parallel(lambda case: check_in_folder(case, arguments), chosen):
            print(problem, end="", flush=True)
            failed[bool(problem)] += 1
        unlinked = VARIANTS[variant].target in execution.UNLINKED
        outcome = "passed llc's verifier" if unlinked else "ran right"
        print(f"{variant}: {failed[False]} of {failed.total()} programs {outcome}", flush=True)
        total.update(failed)
    print(f"programs: {total[False]} passed, {total[True]} failed")
    return bool(total[True])


if __name__ == "__main__":
    sys.exit(main())
