"""Watches llc's allocator on stb and csmith, and judges the trace against a plain llc.

Every register must end where the rewriter's dump has it, every instruction must have LLVM's slot
index, `why` must lead from every spill and reload to a watched decision, and the assembly must be
the same. Then llc-19 is watched on the inputs of three real -debug-only=regalloc logs.
"""

import argparse
import itertools
import lzma
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

import chains
import check_sweep
import corpus

VERSIONS = (14, 19, 22)
TARGETS = {
    "x86-64": ("--target=x86_64-linux-gnu",),
    "aarch64": ("--target=aarch64-linux-gnu",),
    "riscv64": ("--target=riscv64-linux-gnu",),
    "thumb": ("--target=thumbv7m-none-eabi",),
    "amdgpu": ("--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx900"),
}
STB_FUNCTIONS = (
    "stbtt__ray_intersect_bezier", "stbtt__tesselate_cubic", "stbrp_pack_rects",
    "stbtt__h_prefilter", "stbtt__GetGlyphShapeTT",
)
CSMITH = ("csmith", "--nomain", "--no-safe-math", "--max-funcs", "2", "--max-block-depth", "4")
CSMITH_SEEDS = (1, 2)
DEBUG_LOGS = corpus.ROOT / "tests/cli/logs/debug"
WATCHER = Path(corpus.PASSWALK).parent / "watcher.so"
LLC_FLAGS = ("-O2", "-relocation-model=pic")
# A virtual register with any part, or a physical one.
REGISTER = re.compile(r"(%\d+)(?:\.(\w+))?|(\$\w+)")

Code = dict[int, str]  # by slot index


@dataclass(frozen=True)
class Case:
    version: int
    target: str
    program: str  # a function of stb, or a seed of csmith
    llc_flags: tuple[str, ...] = ()

    def llvm_ir(self) -> Path:
        command = [f"clang-{self.version}", *TARGETS[self.target], "-O2", "-fPIC", "-w"]
        command += ["-ffreestanding", "-nostdlibinc", f"-I{check_sweep.FOLDER}"]
        command += ["-idirafter", "/usr/include/stb", "-S", "-emit-llvm", "-o", "-"]
        if self.program.isdigit():
            source = corpus.cached("watched.c", [*CSMITH, "--seed", self.program])
        else:
            source = check_sweep.SWEEP / "stb.c"
            command.append(f"-DFUNCTION={self.program}")
        return corpus.cached(f"watched-{self.target}.ll", command, source)


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def run_with(settings: dict[str, str], *command: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, env={**os.environ, **settings}, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")


def watch(version: int, llvm_ir: Path, saved: Path, *options: str) -> None:
    result = run_with({"PASSWALK_LLC": f"llc-{version}"}, corpus.PASSWALK, "--llvm", str(llvm_ir),
                      *options, "-c", "goto end", "-o", str(saved))
    assert not result.returncode and "watched" not in result.stderr, result.stderr


class Allocation(NamedTuple):
    allocated: Code
    before: Code  # the rewriter; on AMDGPU other passes come between
    after: Code


def allocations(log: str) -> dict[str, list[Allocation]]:
    found: dict[str, list[Allocation]] = defaultdict(list)
    allocated: Code = {}
    before: Code = {}
    for dump in log.split("# *** IR Dump ")[1:]:
        name = re.findall(r"# Machine code for function (\S+):", dump)[0]
        code = {int(index): line for index, line in re.findall(r"(?m)^(\d+)B\t  (.*)", dump)}
        if dump.startswith("After Virtual Register Rewriter"):
            found[name].append(Allocation(allocated, before, code))
        elif dump.startswith("After"):
            allocated = code
        before = code
    return found


def registers_in(line: str) -> list[tuple[str, str, str]]:
    return REGISTER.findall(re.sub(r"<regmask.*?>| :: .*", "", line))


def virtuals_in(code: Code) -> set[str]:
    return {virtual for line in code.values() for virtual, _, _ in registers_in(line) if virtual}


def compare_assignments(before: Code, after: Code, assigned: dict[str, str]) -> set[str]:
    """Returns the registers that the rewriter's dump bears out."""
    seen: set[str] = set()
    parts: dict[tuple[str, str], str] = {}
    for index, line in before.items():
        operands = registers_in(line)
        if index not in after and "COPY" in line:
            # The rewriter removes a copy only if both sides have one register.
            sides = [assigned.get(virtual) or physical for virtual, _, physical in operands[:2]]
            partial = any(part for _, part, _ in operands[:2])
            assert partial or sides[0] == sides[1], f"{index}B goes, but copies {sides}"
            seen.update(virtual for virtual, _, _ in operands[:2] if virtual)
        rewritten = registers_in(after.get(index, ""))
        for (virtual, part, _), (_, _, physical) in zip(operands, rewritten):
            if not virtual or not physical:
                continue
            assert virtual in assigned, f"{virtual} has no watched assignment"
            # No table names the parts, so a part of one register need only always be the same.
            whole = assigned[virtual]
            wanted = parts.setdefault((whole, part), physical) if part else whole
            assert wanted == physical, f"{virtual} is in {whole}, but {index}B has {physical}"
            seen.add(virtual)
    return seen


def judge_chains(saved: Path, trace: sqlite3.Connection) -> int:
    slots = trace.execute(
        "SELECT DISTINCT slot FROM instructions WHERE role IN ('spill', 'reload') "
        "AND identity NOT IN (SELECT id FROM raw_entries WHERE kind = 'bundled')")
    questions = [word for (slot,) in slots for word in ("-c", f"why {slot}")]
    if not questions:
        return 0
    command = [corpus.PASSWALK, str(saved), "--width", "1000", *questions]
    answers = corpus.run(command).stdout.decode()
    steps = {row[0]: row[1:] for row in trace.execute("SELECT step, kind, rule FROM steps")}
    for answer in answers.split("  Why is ")[1:]:
        links = [steps[link.step] for link in chains.parse(answer)]
        assert links and links[-1][1] != "observed" and any(kind == "spill" for kind, _ in links), (
            "no watched decision in: " + re.sub(" {4,}", "  ", answer))
    assert answers.count("  Why is ") == len(questions) // 2
    return len(questions) // 2


def judge(saved: Path, runs: Sequence[Allocation], counts: Counter[str]) -> None:
    with closing(sqlite3.connect(saved)) as trace:
        counts["spills and reloads"] += judge_chains(saved, trace)
        assigned = dict(trace.execute(
            "SELECT s.register, h.assigned FROM steps AS s JOIN assignment_history AS h "
            "ON h.register = s.register AND h.since = s.step "
            "WHERE kind = 'assign' AND rule != 'observed' ORDER BY step"))
        seen = set().union(*(compare_assignments(*run[1:], assigned) for run in runs))
        last: Code = next((run.allocated for run in runs[::-1] if virtuals_in(run.before)), {})
        assert virtuals_in(last) <= seen, f"nothing shows where {virtuals_in(last) - seen} went"
        counts["registers"] += len(seen)
        counts.update(kind for (kind,) in trace.execute(
            "SELECT kind FROM steps WHERE rule != 'observed' AND kind IN ('evict', 'split')"))
        # The code at the allocator's last decision is the code that LLVM then printed.
        trace.execute("UPDATE stored_shown SET step = (SELECT max(step) FROM steps WHERE "
                      "rule != 'observed' AND kind IN ('assign', 'spill-code', 'move-stores'))")
        ours = dict(trace.execute("SELECT slot, text FROM instructions WHERE identity NOT IN "
                                  "(SELECT id FROM raw_entries WHERE kind != 'instruction')"))
        for index, line in last.items():
            assert registers_in(ours.get(index, "?$"))[:2] == registers_in(line)[:2], (
                f"{index}B is {ours.get(index)}, and not {line}")


def check(case: Case) -> Outcome:
    outcome = Outcome()
    refused = Outcome(Counter({"programs that LLVM refuses": 1}))
    try:
        llvm_ir = case.llvm_ir()
    except corpus.CommandFailed:  # as for variadic functions on AMDGPU, in 14
        return refused
    llc = [f"llc-{case.version}", *LLC_FLAGS, *case.llc_flags, str(llvm_ir), "-o", "-"]
    alone = run_with({}, *llc, "-print-before=virtregrewriter",
                     "-print-after=greedy,regallocbasic,virtregrewriter")
    if alone.returncode:
        return refused
    watched, again = (run_with({"PASSWALK_WATCHER": "decisions"}, *llc, f"-load={WATCHER}")
                      for _ in range(2))
    if watched.stderr != again.stderr:
        outcome.problems.append(f"{' '.join(llc)}: the watcher's log differs from run to run")
    if watched.stdout != alone.stdout or "watched: ready" not in watched.stderr:
        outcome.problems.append(f"{' '.join(llc)}: the watcher changes the assembly, or is absent")
    for name, runs in allocations(alone.stderr).items():
        if not case.program.isdigit() and name != case.program:
            continue
        options = ["-f", name, *(f"--llc-flag={flag}" for flag in case.llc_flags)]
        with tempfile.TemporaryDirectory() as folder:
            try:
                watch(case.version, llvm_ir, Path(folder) / "t.pwdb", *options)
                judge(Path(folder) / "t.pwdb", runs, outcome.counts)
                outcome.counts["functions"] += 1
            except (AssertionError, corpus.CommandFailed) as fault:
                outcome.problems.append(f"PASSWALK_LLC=llc-{case.version} passwalk --llvm "
                                        f"{llvm_ir} {' '.join(options)}: {str(fault)[:1500]}")
    return outcome


def check_debug_log(llvm_ir: Path) -> Outcome:
    """A build with assertions printed the log. The steps must be its lines, in its order."""
    log = lzma.decompress(llvm_ir.with_suffix(".log.xz").read_bytes()).decode()
    wanted = re.findall(r"(?m)^(?:(un))?assigning (%\d+) (?:to|from) (\$\w+)", log)
    with tempfile.TemporaryDirectory() as folder:
        watch(19, llvm_ir, Path(folder) / "t.pwdb", "--llc-flag=-relocation-model=static")
        with closing(sqlite3.connect(Path(folder) / "t.pwdb")) as trace:
            found = trace.execute(
                "SELECT iif(kind = 'evict', 'un', ''), s.register, assigned FROM steps AS s "
                "JOIN assignment_history AS h ON h.register = s.register "
                "AND step = iif(kind = 'evict', h.until, h.since) "
                "WHERE kind IN ('assign', 'evict') AND rule != 'observed' ORDER BY step").fetchall()
    same = found == wanted and bool(wanted)
    return Outcome(Counter({"assignments and evictions": len(wanted)}),
                   [] if same else [f"{llvm_ir}: watched {found}, but the log has {wanted}"])


def cases(quick: bool) -> Iterator[Case]:
    for turn, target in enumerate(TARGETS):
        if quick:
            yield Case(VERSIONS[turn % len(VERSIONS)], target, "stbtt__tesselate_cubic")
            continue
        for version in VERSIONS:
            for program in (*STB_FUNCTIONS, *map(str, CSMITH_SEEDS)):
                yield Case(version, target, program)
            yield Case(version, target, "stbtt__tesselate_cubic", (
                "-sgpr-regalloc=basic" if target == "amdgpu" else "-regalloc=basic",))


def describe(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", default="", help="a pattern for 'VERSION TARGET PROGRAM'")
    arguments = parser.parse_args()
    check_sweep.write_headers()
    chosen = [case for case in cases(arguments.quick)
              if re.search(arguments.only, f"{case.version} {case.target} {case.program}")]
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    labels = [f"LLVM {case.version} {case.target}" for case in chosen]
    inputs = sorted(DEBUG_LOGS.glob("*.ll"))
    outcomes = itertools.chain(corpus.in_parallel(check, chosen), map(check_debug_log, inputs))
    failed = 0
    for label, outcome in zip(labels + ["debug logs"] * len(inputs), outcomes):
        totals[label] += outcome.counts
        failed += len(outcome.problems)
        for problem in outcome.problems:
            print(problem, flush=True)
    for label, counts in sorted(totals.items()):
        print(f"  {label}: {describe(counts)}")
    total = sum(totals.values(), Counter[str]())
    print(f"watch: {failed} failed; {describe(total)}")
    return bool(failed) or not total["registers"] or not inputs


if __name__ == "__main__":
    sys.exit(main())
