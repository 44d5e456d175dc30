"""Whole programs, and how to take one from MIR to what it prints."""

import itertools
import re
import shlex
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterator, Optional, Sequence

import corpus
from corpus import Build

RUNNABLE = corpus.PROGRAMS / "runnable"
LIBRARY_PROGRAMS = ("image", "font", "printf", "hash")
# Two interpreters, a compressor and a pattern matcher, with more branches and calls; too slow for
# quick runs. The last two are held out: measure the allocator on them, but do not tune it on them.
BRANCHY_PROGRAMS = ("script", "lua", "compress", "regex")
CSMITH_OPTIONS = ("--max-funcs", "4", "--max-array-dim", "2", "--max-array-len-per-dim", "5")
# Smaller programs are mostly folded to a constant, and larger ones are mostly the same again.
CSMITH_BYTES = range(12_000, 60_000)
AFTER_REWRITER = "-stop-after=virtregrewriter"
CSMITH_SECONDS = 1
UNLINKED = ("riscv32",)
# llc's own build of these fails its verifier, after if-conversion. They must still run right.
FAILS_LLVMS_VERIFIER = ("csmith117-thumb2",)
SECONDS_BEFORE_HUNG = 30


@dataclass(frozen=True)
class Variant:
    """One way to compile and allocate."""

    target: str = "x86-64"
    clang_flags: tuple[str, ...] = ("-O2",)
    llvm: int = 22
    passwalk_flags: tuple[str, ...] = ()
    llc_flags: tuple[str, ...] = ()

    def build(self, source: Path) -> Build:
        return Build(source, self.target, self.clang_flags, self.llc_flags, self.llvm)


VARIANTS = {
    "x86-64": Variant(),
    "aarch64": Variant("aarch64"),
    "riscv64": Variant("riscv64"),
    # On the x87 stack, a result depends on whether a value was spilled and so rounded.
    "i386": Variant("i386", ("-O2", "-march=pentium4")),
    "arm": Variant("arm"),
    "thumb2": Variant("thumb2", ("-O2", "-mthumb")),
    "thumb1": Variant("thumb1", ("-O2", "-mthumb")),
    # Debian has no C library for it. ARM's headers suit, but its programs cannot be linked.
    "riscv32": Variant("riscv32", ("-O2", "-isystem/usr/arm-linux-gnueabi/include")),
    "llvm14": Variant(llvm=14),
    "llvm19": Variant(llvm=19),
    "O0": Variant(clang_flags=("-O0",)),
    "Os": Variant(clang_flags=("-Os",)),
    "avx2": Variant(clang_flags=("-O3", "-mavx2")),
    "debug": Variant(clang_flags=("-O2", "-g")),
    "k6": Variant(passwalk_flags=("-k", "6")),
}
# The other allocators and PHI modes, each as a variant such as `irc-late-aarch64`.
OTHER_WAYS = {
    f"{allocator}-{phi}-{name}": replace(
        base, passwalk_flags=(*base.passwalk_flags, "-a", allocator, "--phi", phi)
    )
    for allocator in ("greedy", "irc", "linear-scan")
    for phi in ("early", "late")
    for name, base in VARIANTS.items()
    if (allocator, phi) != ("greedy", "early") and name in (*corpus.TRIPLES, "k6")
}
DEF_USE_PASSES = (
    "--passes",
    "copy-source,dead-lanes,canonicalize,phi-elim,two-address,intervals,coalesce,"
    "rename-subregs,allocate,rewrite,check",
)
DEF_USE = {
    f"def-use-{target}": Variant(target, passwalk_flags=DEF_USE_PASSES) for target in corpus.TRIPLES
}
# The same with more to do: lanes are tracked, and LLVM has not traced the copies already.
LANES = {
    f"lanes-{target}": Variant(
        target, passwalk_flags=(*DEF_USE_PASSES, "--lanes", "on"), llc_flags=("-disable-peephole",)
    )
    for target in corpus.TRIPLES
}
VARIANTS.update({**OTHER_WAYS, **DEF_USE, **LANES})


def csmith_source(seed: int) -> Path:
    return corpus.csmith_source(seed, CSMITH_OPTIONS)


def source_named(name: str) -> Path:
    """A program in programs/runnable, or `csmith` and a seed."""
    seed = name.removeprefix("csmith")
    return csmith_source(int(seed)) if seed.isdigit() else RUNNABLE / f"{name}.c"


def system_of(build: Build) -> str:
    """Debian's name for the machine and its C library."""
    return re.sub(r"^(arm|thumb)v\d", "arm", build.triple)


def link(build: Build, object_file: Path, program: Path) -> Path:
    command = ["clang-22", f"--target={system_of(build)}", str(object_file), "-lm"]
    corpus.run([*command, "-o", str(program)])
    return program


def run_command(build: Build, program: Path, seconds: int = SECONDS_BEFORE_HUNG) -> list[str]:
    """The limit is on processor time, so that a busy machine changes nothing."""
    machine = "arm" if build.target.startswith("thumb") else build.target
    emulator = [f"qemu-{machine}", "-L", f"/usr/{system_of(build)}"]
    limits = ["prlimit", f"--cpu={seconds}", "--core=0"]
    return [*limits, *(emulator if build.target != "x86-64" else []), str(program)]


def llc_object(build: Build, *flags: str) -> Path:
    command = [f"llc-{build.llvm}", *corpus.LLC_FLAGS, *flags, "-filetype=obj", "-o", "-"]
    return corpus.cached(f"{build.name}.o", command, build.llvm_ir())


def expected_output(build: Build) -> Optional[bytes]:
    """What llc's own build prints. None for a csmith program that hangs or crashes."""
    object_file = llc_object(build)
    output, failed = object_file.with_suffix(".output"), object_file.with_suffix(".failed")
    if not output.exists() and not failed.exists():
        generated = build.name.startswith("csmith")
        with tempfile.TemporaryDirectory(dir=corpus.CACHE) as folder:
            program, draft = link(build, object_file, Path(folder) / "llc"), Path(folder) / "draft"
            seconds = CSMITH_SECONDS if generated else SECONDS_BEFORE_HUNG
            try:
                draft.write_bytes(corpus.run(run_command(build, program, seconds)).stdout)
                draft.replace(output)
            except corpus.CommandFailed as failure:
                # From 125 to 127, it is prlimit that could not start the program.
                if not generated or failure.status in range(125, 128):
                    raise
                failed.touch()
    return output.read_bytes() if output.exists() else None


def csmith_programs(variant: Variant, first_seed: int = 1) -> Iterator[str]:
    """Those of a useful size that finish, in order of their seeds."""
    for seed in itertools.count(first_seed):
        source = csmith_source(seed)
        if source.stat().st_size not in CSMITH_BYTES:
            continue
        # Asking the native build first spares two more waits for a program that never ends.
        runnable = (Variant(),) if variant.target in UNLINKED else (Variant(), variant)
        if all(expected_output(each.build(source)) for each in runnable):
            yield f"csmith{seed}"


def allocate(build: Build, flags: Sequence[str], folder: Path) -> Path:
    """A function that passwalk leaves unallocated is a failure here, not a notice."""
    command = [corpus.PASSWALK, str(build.mir()), *flags, "--verify", "--emit", "mir"]
    result = corpus.run(command)
    if result.stderr:
        raise corpus.CommandFailed(f"{shlex.join(command)}\n{result.stderr.decode()[:2000]}")
    allocated = folder / "allocated.mir"
    allocated.write_bytes(result.stdout)
    return allocated


def finish(build: Build, allocated: Path) -> Path:
    """The program, beside the MIR; or only its object file, if it cannot be linked."""
    flags = ["-start-after=virtregrewriter"]
    flags += [] if build.name in FAILS_LLVMS_VERIFIER else ["-verify-machineinstrs"]
    # Older versions take code with no virtual registers for SSA, and may then make new ones.
    flags += ["-disable-postra-machine-licm"] if build.llvm < 22 else []
    output = allocated.with_suffix(".o")
    flags += ["-filetype=obj"]
    corpus.run([f"llc-{build.llvm}", *corpus.LLC_FLAGS, *flags, str(allocated), "-o", str(output)])
    return output if build.target in UNLINKED else link(build, output, allocated.with_suffix(""))
