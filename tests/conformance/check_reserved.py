"""Compares the registers that passwalk hands out with those that llc does.

Each function has more values live than there are registers, so llc uses every register that it
may. passwalk must use no other, and llc's verifier must accept the result, which it does only if
nothing is kept in a register that a call's mask clobbers.
"""

import re
import sys
import tempfile
import unittest
from dataclasses import dataclass, replace
from pathlib import Path

import corpus

QUICK = "--quick" in sys.argv
LIVE_VALUES = 34
KINDS = ("i64", "double")


def crowd(name: str, middle: str) -> list[str]:
    """Code in which many values are live around `middle`."""
    values = [(kind, f"%{name}.{kind}.{n}") for kind in KINDS for n in range(LIVE_VALUES)]
    loads = [f"{value} = load volatile {kind}, {kind}* %at.{kind}" for kind, value in values]
    stores = [f"store volatile {kind} {value}, {kind}* %at.{kind}" for kind, value in values]
    return [*loads, middle, *stores]


@dataclass(frozen=True)
class Shape:
    """One function. `spare` is how many registers passwalk may hold back that llc uses."""

    name: str
    attributes: str = ""
    convention: str = ""
    callee: str = "none"  # the convention of a call in the middle
    frame: str = ""
    arguments: int = 0
    spare: int = 0
    since: int = 14

    def text(self) -> str:
        lines = [f"%p = load volatile i8*, i8** @cell\n{self.frame}"]
        lines += [f"%at.{kind} = bitcast i8* %p to {kind}*" for kind in KINDS]
        lines += crowd("plain", "")
        if self.callee != "none":
            types = ", ".join(["i64"] * self.arguments)
            lines.append(f"%callee = bitcast i8* %p to void ({types})*")
            arguments = types.replace("i64", "i64 0")
            lines += crowd("across", f"call {self.callee} void %callee({arguments})")
        head = f"define {self.convention} void @{self.name}() nounwind {self.attributes} {{"
        return "\n".join([head, *lines, "ret void", "}"])


def local(name: str, size: str) -> str:
    return f"%{name} = alloca i8, {size}\nstore volatile i8* %{name}, i8** @cell\n"


SIZED = "%size = ptrtoint i8* %p to i64\n" + local("sized", "i64 %size")
ALIGNED = local("aligned", "align 128")
ADDRESS = "%frame = call i8* @llvm.frameaddress.p0i8(i32 0)\nstore volatile i8* %frame, i8** @cell"
PLAIN = (Shape("plain"), Shape("calls", callee=""))
COMMON = (
    *PLAIN,
    Shape("all", '"frame-pointer"="all"'),
    Shape("non_leaf", '"frame-pointer"="non-leaf"', callee=""),
    Shape("kept", '"frame-pointer"="reserved"', since=19, spare=1),
    Shape("leaf", '"frame-pointer"="non-leaf-no-reserve"', since=22),
    Shape("realign", '"stackrealign"'),
    Shape("alignstack", "alignstack(64)"),
    Shape("sized", frame=SIZED, spare=1),
    Shape("aligned", frame=ALIGNED),
    Shape("sized_aligned", frame=SIZED + ALIGNED),
    Shape("sized_large", frame=SIZED + local("large", "i64 4000"), spare=1),
    Shape("address", frame=ADDRESS),
    Shape("many_arguments", callee="", arguments=50),
    Shape("hardened", "speculative_load_hardening"),
    Shape("graal", convention="graalcc", since=19),
    Shape("graal_by_number", convention="cc 107", since=19),
    Shape("ghc", convention="ghccc"),
)


def callers(*conventions: str, since: int = 14) -> tuple[Shape, ...]:
    return tuple(Shape(name, "", name, name, since=since) for name in conventions)


def features(names: str, since: int = 14, frame: str = "") -> Shape:
    name = re.sub(r"\W", "_", names)
    return Shape(f"with{name}", f'"target-features"="{names}"', frame=frame, since=since)


SHARED = (
    *callers("preserve_mostcc", "preserve_allcc", "swiftcc", "swifttailcc", "win64cc"),
    *callers("preserve_nonecc", since=19),
)
X86 = (
    *COMMON,
    *SHARED,
    *callers("coldcc", "x86_64_sysvcc", "x86_regcallcc", "intel_ocl_bicc"),
    features("+avx512f,+avx512vl"),
    features("+avx512vl,-avx2"),
    features("-sse,+soft-float"),
    Shape("processor", '"target-cpu"="skylake-avx512"'),
    Shape("apx", '"target-features"="+egpr"', since=19, spare=16),
)
AARCH64 = (
    *COMMON,
    *SHARED,
    *callers("aarch64_vector_pcs"),
    features("+reserve-x1,+reserve-x9,+reserve-x18,+reserve-x28"),
    features("+reserve-x20,-reserve-x20"),
    features("+reserve-lr-for-ra", since=19),
)
SHADOW = Shape("shadow", 'shadowcallstack "target-features"="+reserve-x18"', callee="")
RISCV = (
    *COMMON,
    *callers("preserve_mostcc", since=22),
    features("+reserve-x1,+reserve-x9,+reserve-x31"),
    features("+v", since=19, frame=ALIGNED),
)
LP64D = ("-mattr=+m,+f,+d", "-target-abi=lp64d")
# ARM has few conventions, and 32-bit x86 keeps no register across some.
SMALL = tuple(shape for shape in COMMON if not re.search("graal|ghc|hardened", shape.name))
I386 = (
    *SMALL,
    *callers("x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc", "x86_regcallcc", "fastcc"),
    features("+avx512f,+avx512vl"),
)
ARM = (
    *SMALL,
    Shape("large_call", callee="", arguments=700, spare=2),
    Shape("large_call_aligned", callee="", arguments=700, frame=ALIGNED),
    features("+reserve-r9"),
    features("-d32"),
    features("+vfp3d16,-neon"),
)
FRAMED = (*PLAIN, *COMMON[2:4])
CHAINED = Shape("chain", '"frame-pointer"="all" "target-features"="+aapcs-frame-chain"', spare=1)
LOW_STACK = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"override-stack-alignment", i32 8}'


@dataclass(frozen=True)
class Machine:
    triple: str
    shapes: tuple[Shape, ...] = PLAIN
    flags: tuple[str, ...] = ()
    since: int = 14
    until: int = 22
    module: str = ""

    @property
    def word(self) -> str:
        return "i64" if "64" in self.triple else "i32"


def sparing(spare: int) -> tuple[Shape, ...]:
    return tuple(replace(shape, spare=spare) for shape in FRAMED)


SYSTEMS = "linux-android29 fuchsia apple-ios17 apple-watchos none-elf freebsd w64-mingw32"
MACHINES = (
    Machine("x86_64-linux-gnu", X86),
    Machine("x86_64-pc-windows-msvc", PLAIN if QUICK else X86),
    Machine("x86_64-apple-macos"),
    Machine("x86_64-linux-gnu", flags=("-frame-pointer=all", "-mcpu=skx", "-mattr=-avx512f")),
    Machine("x86_64-linux-gnu", flags=("-stackrealign",)),
    Machine("x86_64-linux-gnu", (Shape("low", frame=local("a", "align 16")),), module=LOW_STACK),
    Machine("aarch64-linux-gnu", (*AARCH64, SHADOW)),
    Machine("arm64-apple-macos", PLAIN if QUICK else AARCH64),
    Machine("aarch64-pc-windows-msvc"),
    Machine("arm64ec-pc-windows-msvc", PLAIN[:1], since=19),
    Machine("aarch64-linux-ohos", since=19),
    *(Machine(f"aarch64-{system}", PLAIN[:1]) for system in SYSTEMS.split()),
    Machine("aarch64-linux-gnu", flags=("-mattr=+reserve-x30",), until=14),
    Machine("aarch64-linux-gnu", flags=("-reserve-regs-for-regalloc=X8,X29,LR",), since=19),
    Machine("riscv64-linux-gnu", RISCV, LP64D),
    Machine("riscv64-linux-android", flags=LP64D),
    Machine("riscv64-unknown-elf", flags=("-mattr=+f,+d", "-target-abi=lp64")),
    Machine("riscv64-unknown-elf", flags=("-target-abi=lp64e",), since=19),
    Machine(
        "riscv64-unknown-elf",
        (*PLAIN, Shape("aligned", frame=local("a", "align 16"))),
        ("-mattr=+e", "-target-abi=lp64e"),
        since=19,
    ),
    Machine("i686-linux-gnu", PLAIN if QUICK else I386, ("-mattr=+sse2",)),
    Machine("i686-pc-windows-msvc", sparing(1), ("-mattr=+sse2",)),
    Machine("armv7-linux-gnueabihf", FRAMED if QUICK else (*ARM, features("+thumb-mode"))),
    Machine("thumbv7-linux-gnueabihf", FRAMED if QUICK else (*ARM, features("-thumb-mode"))),
    Machine("thumbv6m-none-eabi", FRAMED if QUICK else ARM[:-3]),
    Machine("thumbv7-linux-gnueabihf", (CHAINED,), since=19),
    Machine("thumbv7-pc-windows-msvc", sparing(1)),
    Machine("armv7-apple-ios", sparing(3)),
    Machine("thumbv7-none-eabi", flags=("-mcpu=cortex-m0",)),
    Machine("thumbv7em-none-eabihf", flags=("-mcpu=cortex-m7",)),
    Machine("armv6-linux-gnueabihf", flags=("-mattr=+vfp2",)),
    Machine("armv7-none-eabihf", flags=("-relocation-model=rwpi",), since=19),
    Machine("riscv32-linux-gnu", PLAIN if QUICK else RISCV, (LP64D[0], "-target-abi=ilp32d")),
    Machine("riscv32-unknown-elf", PLAIN, ("-mattr=+e", "-target-abi=ilp32e"), since=19),
)


# llc marks as renamable what its allocator chose.
CHOSEN = r"renamable \$(\w+)"
LOADED = r"\$(\w+) = .*volatile load \(s(?:32|64)\) from %ir.(?:at|p\b)"
MENTIONED = r"\$(\w+)"


def bodies_of(mir: bytes) -> dict[str, str]:
    # Arm64EC puts a # before a function's name.
    pieces = re.split(r"(?m)^name: *'?#?([\w$]+)", mir.decode())
    return dict(zip(pieces[1::2], pieces[2::2]))


def compare(job: tuple[Machine, int]) -> list[str]:
    """What is wrong, a line each."""
    machine, version = job
    shapes = [shape for shape in machine.shapes if shape.since <= version]
    lines = [f"; RUN: llc -mtriple={machine.triple} {' '.join(machine.flags)} < %s"]
    lines += ["@cell = dso_local global i8* null", "declare i8* @llvm.frameaddress.p0i8(i32)"]
    llc = [f"llc-{version}", *corpus.LLC_FLAGS, f"-mtriple={machine.triple}", *machine.flags]
    passwalk = ["env", f"PASSWALK_LLC={llc[0]}", corpus.PASSWALK, "f.ll", "--emit", "mir"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = "\n".join([*lines, *map(Shape.text, shapes), machine.module])
        (folder / "f.ll").write_text(source.replace("i64", machine.word))
        try:
            theirs = corpus.run([*llc, "-stop-before=prologepilog", "f.ll", "-o", "-"], folder)
            ours = corpus.run(passwalk, folder)
            (folder / "f.mir").write_bytes(ours.stdout)
            corpus.run([*llc, "-run-pass=none", "-verify-machineinstrs", "f.mir"], folder)
        except corpus.CommandFailed as failure:
            return [str(failure)]
    llvms, mine = bodies_of(theirs.stdout), bodies_of(ours.stdout)
    faults = ours.stderr.decode().splitlines()
    for shape in shapes:
        reference, result = llvms[shape.name], mine[shape.name]
        loaded = set(re.findall(LOADED, result))
        extra = loaded - set(re.findall(CHOSEN, reference))
        unused = set(re.findall(LOADED, reference)) - set(re.findall(MENTIONED, result))
        if extra or not loaded:
            faults.append(f"{shape.name}: passwalk alone uses {sorted(extra)}")
        if version == 22 and len(unused) > shape.spare:
            faults.append(f"{shape.name}: passwalk leaves out {sorted(unused)}")
    return [f"LLVM {version}, {machine.triple} {machine.flags}: {fault}" for fault in faults]


class Reserved(unittest.TestCase):
    def test_only_what_llc_uses_is_handed_out(self) -> None:
        versions = (22,) if QUICK else (14, 19, 22)
        jobs = [(one, v) for one in MACHINES for v in versions if one.since <= v <= one.until]
        faults = [fault for found in corpus.in_parallel(compare, jobs) for fault in found]
        self.assertEqual(len(faults), 0, "\n" + "\n".join(faults))

    def test_what_clang_is_told_reaches_the_allocator(self) -> None:
        loads = "".join(f"long a{n} = p[{n}];" for n in range(LIVE_VALUES))
        stores = "".join(f"p[{n}] = a{n};" for n in range(LIVE_VALUES))
        crowded = f"void f(volatile long *p) {{ {loads} if (*p < 0) p[1] = 0; {stores} }}"
        fixed = 'register long counter asm("x20"); void g(void) { counter = 1000; }'
        embedded = ["--target=riscv64-unknown-elf", "-march=rv64e", "-mabi=lp64e"]
        for target, flags, more, used, withheld in (
            ("arm64-apple-macos", ["-O2"], "", 17, [18]),
            ("aarch64", ["-mspeculative-load-hardening"], "", 18, [16]),
            ("aarch64", ["-ffixed-x20"], fixed, 19, [20]),
            ("riscv64", embedded, "", 15, list(range(16, 32))),
        ):
            with self.subTest(flags), tempfile.TemporaryDirectory() as folder:
                (Path(folder) / "f.c").write_text(crowded + more)
                command = [corpus.PASSWALK, "f.c", "--target", target, "--emit", "code"]
                command += [f"--clang-flag={flag}" for flag in flags]
                code = corpus.run(command, Path(folder)).stdout.decode()
                chosen = set(re.findall(CHOSEN, code))
                self.assertIn(f"x{used}", chosen)
                self.assertFalse(chosen & {f"x{number}" for number in withheld})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
