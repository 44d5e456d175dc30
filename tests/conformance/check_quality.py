"""Holds passwalk's allocation against LLVM's greedy, on x86-64 and with no scheduling.

Each cell is passwalk's count over LLVM's. Executed instructions are counted by cachegrind.
The static counts are made from each allocator's MIR by the same patterns. A spill or a reload is
an instruction that stores to or loads from a spill slot, folded ones too; a copy is a COPY.
"""

import argparse
import re
import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Sequence

import corpus
import execution
from corpus import Build, CommandFailed

# The most that passwalk may have of LLVM's counts.
LIMITS = {"executed": 1.0, "spills": 1.0, "reloads": 0.95}
LLVMS_GREEDY = ("-regalloc=greedy", "-enable-misched=false")
EVERY_PROGRAM = (*execution.LIBRARY_PROGRAMS, *execution.BRANCHY_PROGRAMS)
QUICK_PROGRAMS = ("printf", "hash")
VALGRINDS_LINE = re.compile(rb"^(==|--)\d+\1.*\n", re.MULTILINE)
EXECUTED = re.compile(rb"== I +refs: +([\d,]+)")
SPILL_SLOT = re.compile(r"id: (\d+),[^}]*type: spill-slot")
STACK_OPERAND = re.compile(r"%stack\.(\d+)")
# MIR need not say what an instruction does with memory, so ask the description.
OPCODES = re.compile(r"^opcodes (.*)-> (.*)", re.MULTILINE)
OPCODE = re.compile(r"^ +(?:.* = )?(?:[a-z][\w-]* )*([A-Z]\w*)")


class Counts(NamedTuple):
    executed: int
    spills: int
    reloads: int
    copies: int


def opcodes_that(verb: str) -> set[str]:
    description = (corpus.ROOT / "engine/target/x86-64.target").read_text()
    groups = OPCODES.findall(description)
    return {name for fields, names in groups if verb in fields.split() for name in names.split()}


def count_in_mir(mir: str) -> tuple[int, int, int]:
    stores, loads = opcodes_that("stores"), opcodes_that("loads")
    spills = reloads = copies = 0
    for function in mir.split("\n---\n")[1:]:
        heading, _, body = function.partition("\nbody:")
        slots = set(SPILL_SLOT.findall(heading.partition("\nstack:")[2]))
        for line in body.splitlines():
            if opcode := OPCODE.match(line):
                in_slot = not slots.isdisjoint(STACK_OPERAND.findall(line))
                spills += in_slot and opcode[1] in stores
                reloads += in_slot and opcode[1] in loads
                copies += opcode[1] == "COPY"
    return spills, reloads, copies


def count_executed(build: Build, program: Path) -> int:
    command = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--log-fd=1"]
    printed = corpus.cached(f"{build.name}.cachegrind", command, program).read_bytes()
    executed = EXECUTED.search(printed)
    if not executed or VALGRINDS_LINE.sub(b"", printed) != execution.expected_output(build):
        raise CommandFailed(f"{shlex.join(command)} {build.name} printed the wrong thing")
    return int(executed[1].replace(b",", b""))


def measure(program: str, flags: Sequence[str] = ()) -> tuple[Counts, Counts]:
    """passwalk's counts, and LLVM's."""
    build = execution.Variant().build(execution.source_named(program))
    llvms_mir = replace(build, llc_flags=LLVMS_GREEDY).mir(execution.AFTER_REWRITER)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        mir = execution.allocate(build, flags, folder)
        llvms = execution.link(build, execution.llc_object(build, *LLVMS_GREEDY), folder / "llc")
        return (Counts(count_executed(build, execution.finish(build, mir)),
                       *count_in_mir(mir.read_text())),
                Counts(count_executed(build, llvms), *count_in_mir(llvms_mir.read_text())))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the two smallest programs")
    parser.add_argument("--program", action="append", help="one in programs/runnable")
    parser.add_argument("--flags", default="", help="more for passwalk, as --flags='-k 8'")
    arguments = parser.parse_args()
    usual = QUICK_PROGRAMS if arguments.quick else EVERY_PROGRAM
    programs, flags = arguments.program or usual, shlex.split(arguments.flags)

    def judge(program: str) -> tuple[str, bool]:
        try:
            ours, theirs = measure(program, flags)
        except CommandFailed as failure:
            return str(failure), False
        cells = (f"{own:,} / {llvms:,}" + (f" = {own / llvms:.3f}" if llvms else "")
                 for own, llvms in zip(ours, theirs))
        over = [f" {what} over {limit}" for what, limit in LIMITS.items()
                if getattr(ours, what) > limit * getattr(theirs, what)]
        return f"| {program} | {' | '.join(cells)} |{','.join(over)}", not over

    failed = 0
    print("| Program | Executed | Spill stores | Reloads | Copies |\n|---|--:|--:|--:|--:|")
    for row, passed in corpus.in_parallel(judge, programs):
        print(row, flush=True)
        failed += not passed
    print(f"quality: {len(programs) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
