"""Measures passwalk beside llc-22 and prints each ratio with its target.

    bench.py MEASURE_PROGRAM [NAME ...]    those of BENCHES; all unless some are named

Times are CPU seconds, and each is the best of several rounds.
"""

import itertools
import json
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Callable, Optional, Sequence

import check_quality
import execution
import shapes
from corpus import CACHE, LLC_FLAGS, PASSWALK, PROGRAMS, Build, csmith_source, run
from courses import dimacs

ROUNDS = 5
CSMITH_SEEDS = range(1, 21)
LARGE_CASES = 400
SHAPE_SIZE = 1000
MOST_GROWTH = 20
LARGE_MODULE_BYTES = 50_000_000

# By the name that -print-after takes, what -time-passes calls each.
LLVM_PASSES = {
    "livevars": "Live Variable Analysis",
    "phi-node-elimination": "Eliminate PHI nodes for register allocation",
    "twoaddressinstruction": "Two-Address instruction pass",
    "slotindexes": "Slot index numbering",
    "liveintervals": "Live Interval Analysis",
    "register-coalescer": "Register Coalescer",
    "greedy": "Greedy Register Allocator",
    "virtregrewriter": "Virtual Register Rewriter",
}

Figures = dict[str, float]


def report(what: str, ours: str, theirs: str, ratio: float, target: Optional[float]) -> None:
    verdict = f"{target:>7g}x{'' if ratio <= target else '  MISSED'}" if target else ""
    print(f"{what:<64}{ours:>12}{theirs:>12}{ratio:>8.3f}x{verdict}", flush=True)


def report_times(what: str, ours: float, theirs: float, target: Optional[float] = None) -> None:
    report(what, f"{ours * 1e3:.2f} ms", f"{theirs * 1e3:.2f} ms", ours / theirs, target)


def report_sizes(what: str, ours: float, theirs: float, target: float) -> None:
    report(what, f"{ours / 1e6:.1f} MB", f"{theirs / 1e6:.1f} MB", ours / theirs, target)


def measure(job: str, *arguments: str, rounds: int = 3) -> Figures:
    runs = [json.loads(run([sys.argv[1], job, *arguments]).stdout) for _ in range(rounds)]
    return {name: min(figures[name] for figures in runs) for name in runs[0]}


def command_time(command: Sequence[str], rounds: int = 3) -> float:
    return measure("command", *command, rounds=rounds)["seconds"]


def llc(build: Build, *flags: str) -> list[str]:
    return ["llc-22", *LLC_FLAGS, *flags, str(build.llvm_ir()), "-o", "-"]


def llvm_pass_time(build: Build) -> float:
    """The last time on a line is the wall clock's, and the one before it user plus system."""
    table = run(llc(build, "-time-passes")).stderr.decode()
    rows = re.findall(r"([\d.]+) \([ \d.]+%\) +[\d.]+ \([ \d.]+%\) +([A-Z].*?)(?: #\d+)?\n", table)
    missing = set(LLVM_PASSES.values()) - {name for _, name in rows}
    if missing:
        sys.exit(f"llc's -time-passes has no line for {missing}")
    return sum(float(seconds) for seconds, name in rows if name in LLVM_PASSES.values())


def written(name: str, text: str) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / name).write_text(text)
    return CACHE / name


def interpreter(cases: int) -> Build:
    return Build(written(f"interpreter{cases}.c", shapes.interpreter(cases)), "x86-64")


def programs() -> dict[str, list[Build]]:
    return {
        **{name: [Build(execution.source_named(name), "x86-64")]
           for name in check_quality.EVERY_PROGRAM},
        "csmith": [Build(csmith_source(seed), "x86-64") for seed in CSMITH_SEEDS],
        "the large function": [interpreter(LARGE_CASES)],
    }


def bench_passes() -> None:
    """The two take turns, so that other work on the machine slows both alike."""
    for name, builds in programs().items():
        ours = theirs = 0.0
        for build in builds:
            turns = [(measure("passes", str(build.mir()), "greedy", rounds=1)["seconds"],
                      llvm_pass_time(build)) for _ in range(ROUNDS)]
            ours += min(turn[0] for turn in turns)
            theirs += min(turn[1] for turn in turns)
        report_times(f"passes on {name}, to LLVM's", ours, theirs, 0.5)


def bench_quality() -> None:
    for name in check_quality.EVERY_PROGRAM:
        executed_target = 0.986 if name in execution.BRANCHY_PROGRAMS else 1
        targets = {"executed instructions": executed_target, "spill stores": 1, "reloads": 0.95}
        for (what, target), ours, theirs in zip(targets.items(), *check_quality.measure(name)):
            report(f"{what} of {name}, to LLVM's", f"{ours:,}", f"{theirs:,}", ours / theirs,
                   target)


def bench_recording() -> None:
    build = interpreter(LARGE_CASES)
    large = measure("travel", str(build.mir()), "greedy")
    small = measure("travel", str(interpreter(LARGE_CASES // 10).mir()), "greedy")
    printing = command_time(llc(build, "-print-after=" + ",".join(LLVM_PASSES)))
    report_times("recording, to llc -print-after", large["seconds"], printing, 1)
    report_times("a step, to one at a tenth of the size", large["step"], small["step"], 2)
    report_times("the mean jump, to recording", large["mean_jump"], large["seconds"], 0.05)
    report_times("the longest jump, to recording", large["worst_jump"], large["seconds"], 0.05)
    report_sizes("memory while recording, to the limit", large["memory"], 200e6, 1)


def shape_file(shape: str, size: int) -> str:
    return str(written("shape.tac", shapes.textbook(shape, size)))


def bench_growth() -> None:
    for shape, allocator in itertools.product(shapes.SHAPES, ("greedy", "linear-scan")):
        small, large = (measure("record", shape_file(shape, size), allocator)
                        for size in (SHAPE_SIZE, SHAPE_SIZE * 10))
        what = f"{shape} x10, {allocator}"
        report_times(f"{what}: time", large["seconds"], small["seconds"], MOST_GROWTH)
        for figure in "memory", "size":
            report_sizes(f"{what}: {figure}", large[figure], small[figure], MOST_GROWTH)


def bench_batch_growth() -> None:
    """With ten times as many registers live at once, a graph has a hundred times the edges."""
    usual = SHAPE_SIZE * 3 // 2
    for shape, options, size, target in (
        *((shape, "", usual, MOST_GROWTH) for shape in shapes.SHAPES),
        ("one wide PHI", "--phi late", usual, MOST_GROWTH),
        ("many exits", "--passes ssa,unify-exits", SHAPE_SIZE, MOST_GROWTH),
        ("exits past a register", "--passes ssa,unify-exits", SHAPE_SIZE, MOST_GROWTH),
        ("long blocks", "-c 'goto coalesce' -c 'show graph'", usual, MOST_GROWTH),
        ("many live", "-c 'show graph'", SHAPE_SIZE // 5, 100),
        ("many PHIs", "-a irc", SHAPE_SIZE // 2, 100),
    ):
        arguments = shlex.split(options if "-c" in options else f"{options} --emit stats")
        small, large = (measure("command", PASSWALK, shape_file(shape, count), *arguments)
                        for count in (size, size * 10))
        what = f"{shape} x10 {options}".strip()
        report_times(f"{what}: time", large["seconds"], small["seconds"], target)
        report_sizes(f"{what}: memory", large["memory"], small["memory"], target)


def bench_emitting() -> None:
    """Both read the same MIR and write it after rewriting. llc has no checker, and one thread."""
    for name, builds in programs().items():
        files = [str(build.mir()) for build in builds]
        theirs = [measure("command", "llc-22", *LLC_FLAGS, "-enable-misched=false",
                          "-start-before=phi-node-elimination", "-stop-after=virtregrewriter",
                          file, "-o", "-") for file in files]
        for options in list[str](), ["--no-check"]:
            ours = [measure("command", PASSWALK, file, "--emit", "mir", *options) for file in files]
            what = " ".join(["--emit mir on", name, *options])
            for clock, figure in ("CPU", "seconds"), ("wall", "wall"):
                report_times(f"{what}: {clock}", sum(each[figure] for each in ours),
                             sum(each[figure] for each in theirs), 0.35)


def bench_picking() -> None:
    """The module is one function's MIR under many names."""
    body = interpreter(LARGE_CASES // 10).mir().read_text().partition("\n...\n")[2]
    copies = range(LARGE_MODULE_BYTES // len(body) + 1)
    path = written("module.mir", "".join(body.replace("interp", f"f{copy}") for copy in copies))
    command = [PASSWALK, str(path), "--target", "x86-64"]
    one = command_time([*command, "-f", f"f{copies[-1]}", "-c", "show step"])
    every = command_time([*command, "--emit", "stats"], rounds=1)
    report_times(f"one of {len(copies)} functions in 50 MB, to all", one, every)


def bench_watching() -> None:
    """Each time includes that of the llc which passwalk runs."""
    os.environ["PASSWALK_LLC"] = "llc-22"
    large = str(interpreter(LARGE_CASES).llvm_ir())
    module = str(Build(PROGRAMS / "stb_truetype.c", "x86-64").llvm_ir())
    for what, path, options, target in (
        ("--llvm on the large function", large, ["-c", "goto end"], 12),
        ("the same with --passes regalloc", large, ["--passes", "regalloc", "-c", "goto end"], 5),
        ("--llvm --emit stats on stb_truetype", module, ["--emit", "stats"], 5),
    ):
        plain = command_time(["llc-22", "-O2", "-relocation-model=pic", path, "-o", "-"])
        report_times(what, command_time([PASSWALK, "--llvm", path, *options]), plain, target)


def bench_checking() -> None:
    """Both read the same MIR, and passwalk llc's result too."""
    build = interpreter(LARGE_CASES)
    before, after = (str(build.mir(f"-stop-after={name}"))
                     for name in ("machine-scheduler", "virtregrewriter"))
    allocating = ["llc-22", *LLC_FLAGS, "-start-after=machine-scheduler",
                  "-stop-after=virtregrewriter", before, "-o", "-"]
    report_times("--check on the large function, to llc",
                 command_time([PASSWALK, before, "--check", after], ROUNDS),
                 command_time(allocating, ROUNDS), 1)


def bench_project() -> None:
    """Against the project's own commands. Both sides count the time of all their processes."""
    os.environ.update(PASSWALK_CLANG="clang-22", PASSWALK_LLC="llc-22")
    with tempfile.TemporaryDirectory() as folder:
        run(["cmake", "-S", "/usr/src/googletest", "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
             "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22", "-DBUILD_GMOCK=OFF",
             "-Dgtest_build_samples=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"])
        entries = json.loads((Path(folder) / "compile_commands.json").read_text())
        commands = {entry["file"]: entry["command"] for entry in reversed(entries)}
        plain = sum(command_time([*shlex.split(command), "-o", f"{folder}/plain.o"], rounds=1)
                    for command in commands.values())
        for way in "--llvm", "":
            listing = command_time([PASSWALK, "-p", folder, *way.split(), "-c", "show functions"],
                                   rounds=1)
            report_times(f"googletest's list {way}, to compiling it", listing, plain, 2)


def bench_courses() -> None:
    """Each is opened with every step recorded, and held against a second."""
    large = str(written("large.col", dimacs(900, 19_000, 1)))
    for allocator in "chaitin", "briggs", "dsatur", "chordal":
        command = [PASSWALK, large, "-k", "16", "-a", allocator, "-c", "goto end"]
        report_times(f"900 nodes, 19,000 edges, {allocator}", command_time(command), 1, 1)
    times = []
    for edges, colours, dearest in itertools.product((130, 220, 300, 390), range(2, 11), (1, 20)):
        path = written("small.col", dimacs(30, edges, colours, dearest))
        command = [PASSWALK, str(path), "-k", str(colours), "-a", "optimal", "-c", "show steps"]
        if b"is proved" not in run(command).stdout:
            sys.exit(f"optimal does not prove {edges} edges with {colours} colours")
        times.append(command_time(command, rounds=1))
    report_times(f"optimal, the slowest of {len(times)} with 30 nodes", max(times), 1, 1)


BENCHES: dict[str, Callable[[], None]] = {
    "passes": bench_passes,
    "quality": bench_quality,
    "recording": bench_recording,
    "growth": bench_growth,
    "batch-growth": bench_batch_growth,
    "emitting": bench_emitting,
    "picking": bench_picking,
    "courses": bench_courses,
    "watching": bench_watching,
    "checking": bench_checking,
    "project": bench_project,
}

if __name__ == "__main__":
    print(f"{'':<64}{'measured':>12}{'against':>12}{'ratio':>9}{'target':>8}")
    for chosen in sys.argv[2:] or BENCHES:
        BENCHES[chosen]()
