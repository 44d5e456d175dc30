"""Opens the logs of real compilers. Each pass must end as its dump, clean logs must raise no alarm,
a planted fault must be traced, and intervals must be those that llc computes."""

import argparse
import functools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

import check_intervals
import corpus
from corpus import Build

sys.path.append(str(corpus.ROOT / "tests/cli"))
from dumps import dumps_in, replay_faults  # type: ignore[import]  # noqa: E402

SOURCES = corpus.ROOT / "samples/source"
BACK_ENDS = {
    "x86_64-linux-gnu": (),
    "aarch64-linux-gnu": (),
    "riscv64-linux-gnu": (),
    "armv7-linux-gnueabihf": (),
    "amdgcn-amd-amdhsa": ("-nogpulib", "-mcpu=gfx900"),
    "wasm32": (),
    "hexagon": (),
}
RUST = """pub fn hash(items: &[u64], factor: u64) -> u64 {
    items.iter().fold(0, |sum, item| sum.wrapping_mul(factor) ^ item)
}"""
# Right code that looks wrong: a file's name, its text, and clang's flags.
TRY = "void g(); int eh() { try { g(); } catch (...) { return 1; } return 0; } void ok() {}"
DECEPTIVE = (
    ("frame.c", "void use(void *); void big(void) { char b[8192]; use(b); }", "--target=riscv64"),
    ("global.c", "extern int g; int f(void) { return g; }", "--target=i686-linux-gnu -fPIC"),
    ("invoke.cpp", TRY, "--target=aarch64-linux-gnu -O0"),
    ("funclet.cpp", TRY, "--target=x86_64-windows-msvc"),
)
INTERVAL_POINTS = {
    "livevars": corpus.BEFORE_PHI_ELIMINATION,
    "register-coalescer": corpus.AFTER_COALESCER,
}

Problems = list[str]
Check = tuple[str, Callable[[], Problems]]


def export(log: Path, function: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace.jsonl"
        subprocess.run([corpus.PASSWALK, log, "-f", function, "-o", path], capture_output=True)
        heading, *steps = map(json.loads, path.read_text().splitlines())
    return heading, steps


def check_log(log: Path) -> Problems:
    dumps = list(dumps_in(log.read_text()))
    problems = [] if dumps else ["there is no dump"]
    for function in dict.fromkeys(dump.function for dump in dumps):
        heading, steps = export(log, function)
        own = [dump for dump in dumps if dump.function == function]
        failure = heading["failure"]
        problems += [failure] if failure else replay_faults(own, heading, steps)
    if b"r:0)" not in corpus.run([corpus.PASSWALK, str(log), "--emit", "intervals"]).stdout:
        problems.append("it shows no interval")
    return problems


def clang_log(source: str, triple: str, version: int, *flags: str) -> Path:
    command = [f"clang-{version}", f"--target={triple}", *BACK_ENDS[triple], "-O2", *flags]
    command += ["-S", "-o", os.devnull, "-mllvm", "-print-after-all"]
    return corpus.cached(f"{source[3:8]}-{triple}.log", command, SOURCES / source, stream="stderr")


def check_clang(source: str, triple: str, version: int, *flags: str) -> Problems:
    return check_log(clang_log(source, triple, version, *flags))


def check_rustc() -> Problems:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "hash.rs"
        source.write_text(RUST)
        command = ["rustc", "-O", "--crate-type=lib", "--emit=obj", "-Ccodegen-units=1"]
        command += ["-Clink-dead-code", "-Cllvm-args=-print-after-all"]
        return check_log(corpus.cached("rustc.log", command, source, stream="stderr"))


def check_llvm_option() -> Problems:
    """--llvm gives the same steps for a function alone, and from the dumps before each pass."""
    command = [corpus.PASSWALK, "--llvm", str(SOURCES / "20-gcd.c"), "-c", "show steps"]
    variants: list[list[str]] = [[], ["-f", "gcd"], ["--llc-flag=-print-before-all"]]
    after, alone, before = (
        re.findall(r"LLVM (?:joins|turns) .*", corpus.run([*command, *more]).stdout.decode())
        for more in variants
    )
    problems = [] if any("joins" in step for step in after) else ["no register is joined"]
    return problems + [f"{other} is not {after}" for other in (alone, before) if other != after]


def check_deceptive(index: int) -> Problems:
    name, text, flags = DECEPTIVE[index]
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / name).write_text(text)
        command = [corpus.PASSWALK, "--llvm", name, "--emit", "stats"]
        command += [f"--clang-flag={flag}" for flag in flags.split()]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    listed = len(result.stdout.splitlines()) == (2 if text == TRY else 1)
    return [] if listed and not result.returncode else [f"{name}: {result.stderr}"]


def check_planted(triple: str) -> Problems:
    """In each dump that has virtual registers, one read is given a register with no def."""
    log = clang_log("25-pressure.c", triple, 22).read_text()
    chance, problems, planted = random.Random(1), [], 0
    for dump in dumps_in(log):
        reads = list(re.finditer(r"(?m)^.* = [A-Z]\w* (?:killed )?(%\d+):", dump.text))
        if not reads or "TracksLiveness" not in dump.text or chance.random() < 0.8:
            continue
        place = log.index(dump.text) + chance.choice(reads).start(1)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "f.log"
            path.write_text(log[:place] + "%9999" + log[place + 1:].lstrip("0123456789"))
            failure = export(path, dump.function)[0]["failure"] or ""
        line = log.count("\n", 0, place) + 1
        planted += 1
        if f"f.log:{line}:" not in failure or f"after {dump.name}," not in failure:
            problems.append(f"line {line}, after {dump.name}: {failure or 'nothing is found'}")
    return problems if planted else ["nothing was planted"]


def check_clean(build: Build) -> Problems:
    """These logs run to hundreds of megabytes, so they are piped and not kept."""
    command = [f"llc-{build.llvm}", "-O2", "-relocation-model=pic", *build.llc_flags]
    command += ["-print-after-all", "-o", os.devnull, str(build.llvm_ir())]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as llc:
        reader = [corpus.PASSWALK, "-", "--format", "log", "--emit", "stats"]
        result = subprocess.run(reader, stdin=llc.stderr, capture_output=True, text=True)
    return [result.stderr or "llc failed"] if result.returncode or llc.returncode else []


def check_log_intervals(build: Build) -> Problems:
    passes = "finalize-isel,machine-sink,livevars,phi-node-elimination,register-coalescer"
    command = ["llc-22", *corpus.LLC_FLAGS, f"-print-after={passes}", "-o", os.devnull]
    log = corpus.cached(f"{build.name}.log", command, build.llvm_ir(), stream="stderr")
    problems = []
    for name, stop in INTERVAL_POINTS.items():
        theirs = check_intervals.llc_listing(build, build.mir(stop)).read_text()
        ours = corpus.run([corpus.PASSWALK, str(log), "--target", build.target, "--stop-after",
                           name, "--emit", "intervals"]).stdout.decode()
        outcome = check_intervals.compare(*map(check_intervals.parse_listing, (theirs, ours)))
        problems += outcome.problems[:2] if outcome.counts["registers"] else ["no register"]
    return problems


def checks(quick: bool) -> Iterator[Check]:
    def check(function: Callable[..., Problems], *arguments: Any) -> Check:
        words = (item.name if isinstance(item, Build) else str(item) for item in arguments)
        name = " ".join([function.__name__.removeprefix("check_"), *words])
        return name, functools.partial(function, *arguments)

    for triple in BACK_ENDS:
        yield check(check_clang, "20-gcd.c", triple, 22)
        for version in () if quick else (14, 19, 22):
            yield check(check_clang, "23-machine.c", triple, version, "-g")
            yield check(check_clang, "25-pressure.c", triple, version, "-O0")
        if not quick or triple.startswith("x86"):
            yield check(check_planted, triple)
    yield check(check_llvm_option)
    yield from (check(check_deceptive, index) for index in range(len(DECEPTIVE)))
    if shutil.which("rustc"):
        yield check(check_rustc)
    else:
        print("rustc is not installed, so its log is not checked")
    for target in corpus.TRIPLES:
        small: Sequence[Path] = [SOURCES / "22-search.c"]
        for source in small if quick else corpus.library_sources(target):
            yield check(check_log_intervals, Build(source, target))
            if source.name.startswith("stb"):
                yield check(check_clean, Build(source, target))
        if not quick:
            yield check(check_clean, Build(corpus.PROGRAMS / "runnable/features.c", target))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part")
    parser.add_argument("--only", default="", help="the checks whose names have these words")
    arguments = parser.parse_args()
    chosen = [check for check in checks(arguments.quick) if arguments.only in check[0]]
    failed = 0
    for (name, _), problems in zip(chosen, corpus.in_parallel(lambda check: check[1](), chosen)):
        failed += bool(problems)
        for problem in problems[:3]:
            print(f"{name}: {problem}", flush=True)
    print(f"logs: {len(chosen) - failed} passed, {failed} failed")
    return bool(failed) or not chosen


if __name__ == "__main__":
    sys.exit(main())
