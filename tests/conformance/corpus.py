"""Real programs, and what LLVM makes of them.

LLVM is slow, so each product is kept under $PASSWALK_CORPUS (build/corpus by default), named by
a hash of all that went into it. Several runs may share the folder.
"""

import functools
import hashlib
import os
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Iterator, Sequence, TypeVar

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"
CACHE = Path(os.environ.get("PASSWALK_CORPUS", ROOT / "build/corpus")).resolve()
PASSWALK = str(Path(os.environ.get("PASSWALK", ROOT / "build/passwalk")).resolve())
JOBS = int(os.environ.get("PASSWALK_JOBS", "2"))

TRIPLES = {
    "x86-64": "x86_64-linux-gnu",
    "aarch64": "aarch64-linux-gnu",
    "riscv64": "riscv64-linux-gnu",
}
# Only the checks of whole programs and of reserved registers cover these.
SMALL_TRIPLES = {
    "i386": "i686-linux-gnu",
    "arm": "armv7-linux-gnueabihf",
    "thumb2": "thumbv7-linux-gnueabihf",
    "thumb1": "thumbv6-linux-gnueabi",
    "riscv32": "riscv32-linux-gnu",
}
LLC_FLAGS = ("-O2", "-relocation-model=pic", "-no-x86-call-frame-opt")
BEFORE_PHI_ELIMINATION = "-stop-before=phi-node-elimination"
AFTER_COALESCER = "-stop-after=register-coalescer"

Item = TypeVar("Item")
Result = TypeVar("Result")


class CommandFailed(Exception):
    """A program ended with a status other than 0, or did not do what it should."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def run(command: Sequence[str], folder: Path = ROOT) -> "subprocess.CompletedProcess[bytes]":
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        said = result.stderr.decode(errors="replace").partition("PLEASE submit a bug")[0]
        cause = said[-2000:]
        message = f"{shlex.join(command)}: status {result.returncode}\n{cause}"
        raise CommandFailed(message, result.returncode)
    return result


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    with ThreadPoolExecutor(JOBS) as pool:
        yield from pool.map(work, items)


@functools.lru_cache(maxsize=None)
def version_of(tool: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return run([tool, "--version"], Path(folder)).stdout


def cached(name: str, command: Sequence[str], *inputs: Path, stream: str = "stdout") -> Path:
    """A file that holds what the command prints when the inputs follow it."""
    key = hashlib.sha256(version_of(command[0]) + shlex.join(command).encode())
    for path in inputs:
        key.update(path.read_bytes())
    stem, _, suffix = name.partition(".")
    product = CACHE / f"{stem}.{key.hexdigest()[:12]}.{suffix}"
    if not product.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            draft = Path(folder) / "draft"
            result = run([*command, *map(str, inputs)], Path(folder))
            draft.write_bytes(getattr(result, stream))
            draft.replace(product)
    return product


def csmith_source(seed: int, options: Sequence[str] = ()) -> Path:
    return cached(f"csmith{seed}.c", ["csmith", *options, "--seed", str(seed)])


def library_sources(target: str) -> list[Path]:
    """The files in programs/. One named NAME.TARGET.c is for that target only."""
    return [
        path
        for path in sorted(PROGRAMS.glob("*.c"))
        if path.suffixes[:-1] in ([], [f".{target}"])
    ]


@dataclass(frozen=True)
class Build:
    """One way to compile one C file."""

    source: Path
    target: str
    clang_flags: tuple[str, ...] = ("-O2",)
    llc_flags: tuple[str, ...] = ()
    llvm: int = 22

    @property
    def name(self) -> str:
        return f"{self.source.name.partition('.')[0]}-{self.target}"

    @property
    def triple(self) -> str:
        return {**TRIPLES, **SMALL_TRIPLES}[self.target]

    def llvm_ir(self) -> Path:
        command = [f"clang-{self.llvm}", f"--target={self.triple}", "-fPIC", "-w"]
        headers = self.source.with_suffix("")
        command += [f"-I{headers}"] if headers.is_dir() else []
        command += ["-I/usr/include/csmith", *self.clang_flags, "-S", "-emit-llvm", "-o", "-"]
        return cached(f"{self.name}.ll", command, self.source)

    def mir(self, stop: str = BEFORE_PHI_ELIMINATION) -> Path:
        command = [f"llc-{self.llvm}", *LLC_FLAGS, *self.llc_flags, stop, "-o", "-"]
        return cached(f"{self.name}.{stop.partition('=')[2]}.mir", command, self.llvm_ir())
