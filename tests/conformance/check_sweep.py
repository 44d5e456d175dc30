"""Runs --llvm for many back ends, modes and versions of LLVM. No function that llc's verifier
accepts may be called broken, and a fault that is planted in its log must be."""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

import corpus
import planting

SWEEP = Path(__file__).resolve().parent / "sweep"
FOLDER = corpus.CACHE / "sweep"
VERSIONS = (22, 14, 19)
MODES = ("-O0", "-O2", "GlobalISel")
PROGRAMS = ("stb", "csmith", "c++")
SOURCES = {"stb": "stb.c", "c++": "exceptions.cpp", "conventions": "conventions.c"}
NEVER = 99


@dataclass(frozen=True)
class BackEnd:
    triple: str
    flags: tuple[str, ...] = ()
    global_isel: int = NEVER  # the first of VERSIONS to have it
    first_version: int = 14


BACK_ENDS = (
    BackEnd("x86_64-linux-gnu", global_isel=14),
    BackEnd("aarch64-linux-gnu", global_isel=14),
    BackEnd("riscv64-linux-gnu", global_isel=14),
    BackEnd("armv7-linux-gnueabihf", global_isel=14),
    BackEnd("mipsel-linux-gnu", global_isel=14),
    BackEnd("powerpc64le-linux-gnu", global_isel=14),
    BackEnd("amdgcn-amd-amdhsa", ("-nogpulib", "-mcpu=gfx900"), 14),
    BackEnd("m68k-linux-gnu", global_isel=14),
    BackEnd("s390x-linux-gnu"),
    BackEnd("hexagon"),
    BackEnd("wasm32", ("-fwasm-exceptions", "-llc-wasm-enable-eh", "-llc-exception-model=wasm")),
    BackEnd("sparcv9-linux-gnu"),
    BackEnd("loongarch64-linux-gnu", first_version=19),
    BackEnd("avr", ("-mmcu=atmega2560",)),
    BackEnd("msp430"),
    BackEnd("nvptx64"),
    BackEnd("xcore"),
    # The same back ends with other ABIs, and with features that reserve registers.
    BackEnd("i686-linux-gnu", global_isel=14),
    BackEnd("thumbv7m-none-eabi"),
    BackEnd("x86_64-windows-msvc", global_isel=14),
    BackEnd("x86_64-linux-gnux32"),
    BackEnd("x86_64-freebsd", ("-march=skylake-avx512", "-mcmodel=large", "-fstack-protector-all",
                               "-fstack-clash-protection")),
    BackEnd("arm64-apple-macos", global_isel=14),
    BackEnd("aarch64-windows-msvc", global_isel=14),
    BackEnd("aarch64-linux-android", ("-ffixed-x18", "-ffixed-x20", "-fsanitize=shadow-call-stack",
                                      "-mspeculative-load-hardening"), 14),
    BackEnd("riscv64-unknown-elf", ("-march=rv64gcv", "-msave-restore", "-ffixed-x9")),
)
# Their turns follow all the others', whose programs and kept logs therefore stay the same.
LATER_BACK_ENDS = (BackEnd("thumbv6m-none-eabi"), BackEnd("riscv32-unknown-elf"))
# One of these that passwalk found no description for would pass with little checked.
DESCRIBED = "x86_64-linux-gnu |i686-|aarch64-linux|armv|thumbv|riscv"
# Only a description lets passwalk follow physical registers, so the described targets also get
# conventions.c, once with each of these.
ANY_TARGET = ("-Oz", "-O1 -fstack-protector-all -pg", "-O2 -fsanitize=kcfi -fno-omit-frame-pointer",
              "-O2 -llc-regalloc=basic", "-O2 -llc-regalloc=pbqp", "-O2 -llc-enable-ipra",
              "-O2 -llc-regalloc=fast -llc-optimize-regalloc=0", "-O0")
CONVENTIONS = {
    "x86_64-linux-gnu": (
        *ANY_TARGET, "-O2 -fzero-call-used-regs=all", "-O2 -mspeculative-load-hardening",
        "-O2 -mretpoline", "-O2 -mlvi-hardening -fxray-instrument",
        "-O2 -mapxf -march=skylake-avx512 -fstack-clash-protection", "-O2 -march=atom",
    ),
    "aarch64-linux-gnu": (
        *ANY_TARGET, "-O2 -fzero-call-used-regs=all", "-O2 -mbranch-protection=standard",
        "-O2 -fcall-saved-x9", "-O2 -fcall-saved-x9 -fcall-saved-x10", "-O2 -ffixed-x9",
        "-O2 -mspeculative-load-hardening -mharden-sls=all", "-O2 -fsanitize=hwaddress",
        "-O3 -mcpu=cortex-a57 -fstack-clash-protection", "-Oz -llc-enable-machine-outliner",
    ),
    "riscv64-linux-gnu": (
        *ANY_TARGET, "-Oz -llc-enable-machine-outliner -msave-restore",
        "-O2 -march=rv64imac_zcmp -mabi=lp64", "-O2 -march=rv64e -mabi=lp64e",
        "-O2 -fsanitize=shadow-call-stack -ffixed-x18 -fstack-clash-protection",
    ),
    **dict.fromkeys(("x86_64-windows-msvc", "x86_64-apple-macos11", "aarch64-windows-msvc",
                     "arm64ec-windows-msvc", "arm64e-apple-ios14"), ("-O2", "-O0")),
}
STB_FUNCTIONS = (
    "stbrp__skyline_find_best_pos", "stbtt__tesselate_cubic", "stbsp__clamp_callback",
    "stbtt__dict_get", "stbrp_init_target", "stbtt__h_prefilter", "stbsp__raise_to_power10",
    "stbtt__handle_clipped_edge", "stbtt__sort_edges_quicksort", "stbtt__solve_cubic",
    "stbtt__csctx_v", "stbtt_FindGlyphIndex", "stbtt__ray_intersect_bezier",
)
CSMITH = ("csmith", "--nomain", "--no-safe-math", "--max-funcs", "2", "--max-block-depth", "3",
          "--max-block-size", "3", "--max-expr-complexity", "5", "--max-array-dim", "1")
CSMITH_LINES = 170
HEADERS = {"csmith.h": "#include <stdint.h>\n#define static\n",
           **dict.fromkeys(("assert.h", "math.h", "stdlib.h", "string.h"), "")}


@dataclass(frozen=True)
class Case:
    back_end: BackEnd
    mode: str
    version: int
    program: str
    turn: int  # chooses the program of that sort, PIC or not, and the level under GlobalISel

    @property
    def name(self) -> str:
        return f"{self.back_end.triple} {self.mode} {self.version} {self.program}"


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def write_headers() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, text in HEADERS.items():
        (FOLDER / name).write_text(text)


def prepare() -> None:
    write_headers()
    for name in "clang", "llc":
        shutil.copy(SWEEP / "remember.sh", FOLDER / name)
    corpus.run(["cc", "-O2", "-shared", "-fPIC", "-o", "buffer.so", f"{SWEEP}/buffer.c"], FOLDER)


def small_csmith(turn: int) -> Path:
    """Of a few seeds, the one whose program is nearest the size wanted."""
    sources = (corpus.cached(f"small{seed}.c", [*CSMITH, "--seed", str(seed)])
               for seed in range(turn * 4, turn * 4 + 8))
    return min(sources, key=lambda path: abs(path.read_text().count("\n") - CSMITH_LINES))


def source_and_flags(case: Case) -> tuple[Path, list[str]]:
    """A flag of a mode that starts with -llc is llc's."""
    triple, mode = case.back_end.triple, case.mode
    if mode == "GlobalISel":
        mode = f"{MODES[case.turn // 2 % 2]} -llc-global-isel -llc-global-isel-abort=0"
    is_pic = "linux" in triple and (case.turn + (case.program == "csmith")) % 2
    flags = [f"--target={triple}", "-fPIC" if is_pic else "-fno-pic", *case.back_end.flags]
    flags += [*mode.split(), "-w", "-nostdlibinc", f"-I{FOLDER}", "-I/usr/include/stb"]
    if case.program == "stb":
        flags.append(f"-DFUNCTION={STB_FUNCTIONS[case.turn % len(STB_FUNCTIONS)]}")
    source = small_csmith(case.turn) if case.program == "csmith" else SWEEP / SOURCES[case.program]
    return source, [f"--llc-flag={flag[4:]}" if flag.startswith("-llc") else f"--clang-flag={flag}"
                    for flag in flags]


def plant_faults(case: Case, kept: Path, described: bool, outcome: Outcome) -> None:
    log = (kept / "llc.log").read_text(errors="replace")
    for fault in planting.faults(log, case.back_end.triple, described, random.Random(case.name)):
        path = kept / "planted.log"
        path.write_text(fault.log)
        said = subprocess.run([corpus.PASSWALK, path, "--emit", "stats"], capture_output=True)
        caught = said.returncode == 1 and fault.is_traced(said.stderr.decode())
        outcome.counts.update({f"planted: {fault.kind}": 1, f"caught: {fault.kind}": caught})
        if not caught:
            path = path.rename(kept / f"{fault.kind.replace(' ', '-')}.log")
            outcome.problems.append(f"{path}:{fault.line}: {fault.kind} after {fault.after} "
                                    f"is missed: {said.stderr.decode()[-300:]}")
        (kept / "planted.log").unlink(missing_ok=True)


def judge(case: Case, plants: bool) -> Outcome:
    source, flags = source_and_flags(case)
    key = hashlib.sha256(corpus.version_of(f"llc-{case.version}") + source.read_bytes())
    key.update(" ".join(flags).encode())
    kept = FOLDER / f"{case.name.replace(' ', '_')}.{key.hexdigest()[:8]}"
    kept.mkdir(exist_ok=True)
    tools = {"PASSWALK_CLANG": "clang", "PASSWALK_LLC": "llc", "BUFFER": "buffer.so"}
    environment = {**os.environ, "KEPT": str(kept), "VERSION": str(case.version),
                   **{name: str(FOLDER / file) for name, file in tools.items()}}
    # Any flag for llc has it run, where clang would otherwise do everything.
    flags.append("--llc-flag=-asm-verbose")
    result = subprocess.run([corpus.PASSWALK, "--llvm", str(source), *flags, "--emit", "stats"],
                            env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                            text=True, errors="replace")
    outcome = Outcome()
    if not (kept / "llc.status").exists() and not result.returncode:
        outcome.problems.append(f"{kept}: llc was not run, so nothing was verified")
    if not (kept / "accepted").exists():
        outcome.counts["programs that LLVM refuses"] += 1
        return outcome
    log = (kept / "llc.log").read_bytes()
    functions = set(re.findall(rb"\n# End machine code for function (.*)\.", log))
    cleared = {json.loads(line)["function"] for line in result.stdout.splitlines()}
    outcome.counts.update({"programs": 1, "functions judged": len(functions),
                           "functions accused": len(functions) - len(cleared)})
    if result.returncode or len(cleared) != len(functions):
        outcome.problems.append(f"{kept}/llc.log: {''.join(result.stderr.splitlines()[-1:])}")
    elif "no description" in result.stderr and re.match(DESCRIBED, case.name):
        outcome.problems.append(f"{kept}/llc.log: it was judged without a description")
    elif plants:
        # AMDGPU's description is an outline, with registers but no instructions.
        described = "no description" not in result.stderr and "amdgcn" not in case.name
        plant_faults(case, kept, described, outcome)
    return outcome


def cases(quick: bool) -> Iterator[Case]:
    cells = [
        (back_end, mode, version)
        for group in (BACK_ENDS, LATER_BACK_ENDS)
        for version in VERSIONS for back_end in group for mode in MODES
        if version >= (back_end.global_isel if mode == "GlobalISel" else back_end.first_version)
    ]
    for turn, cell in enumerate(cells):
        for program in PROGRAMS:
            if not quick or (turn % 7 == 0 and program == PROGRAMS[turn // 7 % 3]):
                yield Case(*cell, program, turn)
    modes = [(triple, mode) for triple in CONVENTIONS for mode in CONVENTIONS[triple]]
    for turn, (triple, mode) in enumerate(() if quick else modes):
        for version in 22, VERSIONS[1 + turn % 2]:
            yield Case(BackEnd(triple), mode, version, "conventions", turn)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part")
    parser.add_argument("--only", default="", help="the cases whose names match this pattern")
    parser.add_argument("--no-planting", action="store_true", help="only look for false alarms")
    arguments = parser.parse_args()
    prepare()
    chosen = [case for case in cases(arguments.quick) if re.search(arguments.only, case.name)]
    outcomes = corpus.in_parallel(lambda case: judge(case, not arguments.no_planting), chosen)
    counts: Counter[str] = Counter()
    uncovered = {case.name.rpartition(" ")[0] for case in chosen if case.program in PROGRAMS}
    failed = 0
    for case, outcome in zip(chosen, outcomes):
        counts.update(outcome.counts)
        failed += bool(outcome.problems)
        if outcome.counts["functions judged"]:
            uncovered.discard(case.name.rpartition(" ")[0])
        for problem in outcome.problems:
            print(f"{case.name}: {problem.strip()}", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{count:6} {name}")
    if uncovered and not arguments.quick:
        print("LLVM refuses every program for:", ", ".join(sorted(uncovered)))
    print(f"sweep: {counts['programs'] - failed} passed, {failed} failed")
    return bool(failed or (uncovered and not arguments.quick) or not counts["functions judged"])


if __name__ == "__main__":
    sys.exit(main())
