"""Counts the instructions that programs execute on x86-64 under passwalk's and LLVM's allocators.

The static counts are made from each allocator's MIR by the same patterns. A spill or a reload is
an instruction that stores to or loads from a spill slot, folded ones too; a copy is a COPY.
"""

import argparse
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import corpus
import execution
from corpus import Build, CommandFailed

MOST_OF_GREEDY = 1.05
ALLOCATORS = ("passwalk", "greedy", "basic")
QUICK_PROGRAMS = ("printf", "hash")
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
    profile = program.with_suffix(".cachegrind")
    command = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    command += [f"--cachegrind-out-file={profile}", str(program)]
    if corpus.run(command).stdout != execution.expected_output(build):
        raise CommandFailed(f"{shlex.join(command)} printed the wrong thing")
    return int(profile.read_text().rpartition("summary:")[2])


def measure(program: str, allocator: str, flags: list[str]) -> Counts:
    build = execution.Variant().build(execution.source_named(program))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if allocator == "passwalk":
            mir = execution.allocate(build, flags, folder)
            built = execution.finish(build, mir)
        else:
            chosen = (f"-regalloc={allocator}", "-enable-misched=false")
            mir = Build(build.source, build.target, llc_flags=chosen).mir(execution.AFTER_REWRITER)
            built = execution.link(build, execution.llc_object(build, *chosen), folder / allocator)
        return Counts(count_executed(build, built), *count_in_mir(mir.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the two smallest programs")
    parser.add_argument("--program", action="append", help="one in programs/runnable")
    parser.add_argument("--flags", default="", help="more for passwalk, as --flags='-k 8'")
    arguments = parser.parse_args()
    usual = QUICK_PROGRAMS if arguments.quick else execution.LIBRARY_PROGRAMS
    programs, flags = arguments.program or usual, shlex.split(arguments.flags)

    failed = 0
    print("| Program | Allocator | Executed | Of greedy | Spills | Reloads | Copies |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for program in programs:
        try:
            found = corpus.in_parallel(lambda name: measure(program, name, flags), ALLOCATORS)
            counts = dict(zip(ALLOCATORS, found))
        except CommandFailed as failure:
            print(failure)
            failed += 1
            continue
        greedy = counts["greedy"].executed
        for allocator, (executed, *static) in counts.items():
            cells = [program, allocator, f"{executed:,}", f"{executed / greedy:.3f}", *static]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
        failed += counts["passwalk"].executed > MOST_OF_GREEDY * greedy
    print(f"quality: {len(programs) - failed} passed, {failed} failed (limit {MOST_OF_GREEDY})")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
