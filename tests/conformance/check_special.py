"""Code that MIR or the allocators find hard. It must run right, or be refused by its cause."""

import argparse
import re
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Sequence

import corpus
import execution
from corpus import Build, CommandFailed

SPECIAL = corpus.PROGRAMS / "special"
LANDING_PAD_RUNS = (
    ("-O0", ()),
    ("-O2", ()),
    ("-O2", ("-k", "5")),
    ("-O2", ("-k", "5", "--phi", "late")),
    ("-O2", ("-k", "5", "--phi", "late", "-a", "irc")),
    ("-O2", ("-k", "5", "--phi", "late", "-a", "linear-scan")),
)
WAYS = [
    ("-a", allocator, "--phi", phi)
    for allocator in ("greedy", "irc", "linear-scan")
    for phi in ("early", "late")
]


def special(name: str, target: str, *flags: str) -> Build:
    return Build(SPECIAL / name, target, ("-O2", *flags))


HARDENED = ("-mspeculative-load-hardening", "-mretpoline-external-thunk")
# Each with a store that must be among its spills.
SPILLED = (
    (special("pairs.c", "aarch64", "-march=armv8.1-a"), "STRXui"),
    (special("pairs.c", "riscv64"), "SD"),
    (special("x87.c", "x86-64"), "ST_FpP80m"),
    (special("x87.c", "i386"), "ST_FpP80m"),
    (replace(special("x87.c", "x86-64"), llvm=14), "ST_FpP80m"),
)
SPILL_RUNS = ((), ("-a", "irc", "--lanes", "on"), ("-a", "linear-scan", "--phi", "late"))
REFUSED = (
    (special("scalable.c", "aarch64", "-march=armv8-a+sve"), "scalable vector"),
    (special("scalable.c", "riscv64", "-march=rv64gcv"), "scalable vector"),
    (special("read_flags.c", "x86-64"), "-mno-red-zone"),
    (replace(special("read_flags.c", "x86-64"), llvm=14), "-mno-red-zone"),
    (special("far_locals.c", "x86-64", "-fsplit-stack"), "-fsplit-stack"),
    (special("far_locals.c", "x86-64", *HARDENED), "-save-temp-labels"),
    (special("far_locals.c", "x86-64", "-mretpoline"), "-mretpoline-external-thunk"),
    (special("far_locals.c", "x86-64", "-mlvi-cfi"), "thunks"),
    (special("unrecorded.c", "x86-64", "-DCLOBBERED_BASE"), "saved stack pointer"),
    (special("unrecorded.c", "x86-64", "-DJUMP_WITH_BASE"), "__builtin_setjmp"),
    (special("unrecorded.c", "x86-64", "-DCALL_LOSES_BASE"), "destroys the frame pointer"),
    (special("tail_calls.ll", "x86-64"), "tail call"),
    (special("tail_calls.ll", "aarch64"), "tail call"),
    (special("unrecorded.c", "aarch64", "-DTABLE_AND_ASSEMBLY"), "-fno-jump-tables"),
    (special("saved_arguments.c", "arm", "-DVARIABLE"), "variable or by-value arguments"),
    (special("saved_arguments.c", "thumb1", "-mthumb", "-DBY_VALUE"), "by-value arguments"),
    (special("saved_arguments.c", "thumb2", "-mthumb"), "thread-local"),
    *((special("landing_pads.cpp", target), "-fno-exceptions") for target in corpus.TRIPLES),
)
# llc's own builds of builtin_setjmp.c and asm_goto_outputs.c are wrong. These are what gcc's print.
FAR_LOCALS = "5 10 7 9\n41\n"
ASM_GOTO = (
    "43 0 0 1\n42 54 9 5\n42 108 18 23\n45 32 4 59\n44 21 143 455\n44 30 242 779\n"
    "47 64 8 6449\n46 33 187 9365\n46 42 286 79349\n"
)
RUN = (
    (special("builtin_setjmp.c", "x86-64"), "42\n"),
    (special("stack_arguments.c", "x86-64"), "1 2 3 4 5 6 7\n"),
    (special("read_flags.c", "x86-64", "-mno-red-zone"), "17\n"),
    (special("unrecorded.c", "aarch64", "-DTABLE_AND_ASSEMBLY", "-fno-jump-tables"), "245\n"),
    (special("far_locals.c", "aarch64"), FAR_LOCALS),
    (special("far_locals.c", "aarch64", "-fstack-protector-all"), FAR_LOCALS),
    (special("far_locals.c", "riscv64"), FAR_LOCALS),
    (special("far_locals.c", "arm"), FAR_LOCALS),
    (special("far_locals.c", "thumb1", "-mthumb"), FAR_LOCALS),
    (special("far_locals.c", "thumb2", "-mthumb", "-fstack-protector-all"), FAR_LOCALS),
    (
        replace(special("far_locals.c", "x86-64", *HARDENED), llc_flags=("-save-temp-labels",)),
        FAR_LOCALS,
    ),
    (replace(special("asm_goto_outputs.c", "x86-64"), llvm=19), ASM_GOTO),
    (special("asm_goto_outputs.c", "x86-64", "-fno-discard-value-names"), ASM_GOTO),
)


def check_landing_pads(build: Build, flags: Sequence[str]) -> None:
    """llc cannot finish such a function, but it can verify it. To get the MIR past passwalk's
    refusal, the labels are given names and the personality is hidden."""
    with tempfile.TemporaryDirectory() as scratch:
        mir = Path(scratch) / "pads.mir"
        hidden = build.mir().read_text().replace(" personality ", " PERSONALITY ")
        mir.write_text(hidden.replace("<mcsymbol >", "<mcsymbol .Ltmp>"))
        command = [corpus.PASSWALK, str(mir), *flags, "--verify", "--emit", "mir"]
        allocated = corpus.run(command).stdout.decode()
        body = allocated.split("\nbody:")[1]
        if "landing-pad" not in body or re.search(r"%\d", body):
            raise CommandFailed("there is no landing pad, or a virtual register is left")
        mir.write_text(allocated.replace(" PERSONALITY ", " personality "))
        verify = ["llc-22", "-run-pass=none", "-verify-machineinstrs", "-o", "/dev/null"]
        corpus.run([*verify, str(mir)])


def expect_refusal(mir: Path, cause: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for way in (["--emit", "mir"], ["-o", "out.mir"]):
            try:
                corpus.run([corpus.PASSWALK, str(mir), *way], Path(scratch))
            except CommandFailed as failure:
                said = str(failure).partition("\n")[2]
                if failure.status != 1 or cause not in said or any(Path(scratch).iterdir()):
                    raise
            else:
                raise CommandFailed(f"{' '.join(way)} does not refuse for '{cause}'")


def check_spills(build: Build, store: str, flags: tuple[str, ...]) -> None:
    # For RISC-V llc's own build is wrong, so the program has a way that needs no pairs.
    plain = replace(build, clang_flags=("-O2", "-DPLAIN"))
    with tempfile.TemporaryDirectory() as scratch:
        allocated = execution.allocate(build, flags, Path(scratch))
        if not re.search(rf"{store} .*into %stack", allocated.read_text()):
            raise CommandFailed(f"nothing is spilled with {store}")
        program = execution.finish(build, allocated)
        printed = corpus.run(execution.run_command(build, program)).stdout
    if printed != execution.expected_output(plain):
        raise CommandFailed(f"with {flags} it prints {printed!r}")


def check_refusal(build: Build, cause: str) -> None:
    expect_refusal(build.mir(), cause)


def check_pushed_arguments(build: Build) -> None:
    plain = [f"llc-{build.llvm}", corpus.BEFORE_PHI_ELIMINATION, "-o", "-"]
    expect_refusal(corpus.cached("pushes.mir", plain, build.llvm_ir()), "-no-x86-call-frame-opt")


def expect_output(build: Build, program: Path, expected: str) -> None:
    printed = corpus.run(execution.run_command(build, program)).stdout.decode()
    if printed != expected:
        raise CommandFailed(f"it prints {printed!r}, not {expected!r}")


def check_run(build: Build, expected: str, flags: Sequence[str] = ()) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        allocated = execution.allocate(build, flags, Path(scratch))
        expect_output(build, execution.finish(build, allocated), expected)


def check_one_function(build: Build, missing: str) -> None:
    """With -f the other functions must be missing at link time, and not there but empty."""
    with tempfile.TemporaryDirectory() as scratch:
        allocated = execution.allocate(build, ["-f", "main"], Path(scratch))
        try:
            execution.finish(build, allocated)
        except CommandFailed as failure:
            if f"undefined reference to `{missing}'" not in str(failure):
                raise
        else:
            raise CommandFailed("main links without the function that it calls")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run fewer ways off x86-64")
    quick = parser.parse_args().quick
    checks = [
        partial(check_landing_pads, Build(SPECIAL / "landing_pads.cpp", target, (level,)), flags)
        for target in corpus.TRIPLES
        for level, flags in LANDING_PAD_RUNS
    ]
    checks += [partial(check_spills, *case, flags) for case in SPILLED for flags in SPILL_RUNS]
    checks += [partial(check_refusal, build, cause) for build, cause in REFUSED]
    checks += [
        partial(check_pushed_arguments, Build(SPECIAL / "stack_arguments.c", "x86-64", llvm=llvm))
        for llvm in (14, 19, 22)
    ]
    checks += [partial(check_run, build, expected) for build, expected in RUN]
    checks += [
        partial(check_run, special("asm_goto_outputs.c", target), ASM_GOTO, flags)
        for target in corpus.TRIPLES
        for flags in (WAYS[:1] if quick and target != "x86-64" else WAYS)
    ]
    checks += [
        partial(check_one_function, Build(SPECIAL / "aliases.c", "aarch64", llvm=llvm), missing)
        for llvm in (14, 22)
        for missing in ("hidden", "other_name")
    ]
    failed = 0
    for check in checks:
        try:
            check()
        except CommandFailed as failure:
            print(f"FAIL {check.args[0].name} {check.args[0].clang_flags}: {failure}")
            failed += 1
    print(f"special: {len(checks) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
