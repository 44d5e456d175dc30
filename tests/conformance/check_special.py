"""Code that cannot be run: landing pads must pass the checker, and what passwalk cannot allocate
must be refused by name."""

import argparse
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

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
REFUSED = (
    (Build(SPECIAL / "x87.c", "x86-64"), "x87 registers"),
    (Build(SPECIAL / "scalable.c", "aarch64", ("-O2", "-march=armv8-a+sve")), "scalable vector"),
    (Build(SPECIAL / "scalable.c", "riscv64", ("-O2", "-march=rv64gcv")), "scalable vector"),
)


def check_landing_pads(build: Build, flags: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        allocated = execution.allocate(build, flags, Path(scratch))
        body = allocated.read_text().split("\nbody:")[1]
        if "landing-pad" not in body or re.search(r"%\d", body):
            raise CommandFailed("there is no landing pad, or a virtual register is left")
        # llc cannot finish such a function, but it can verify it.
        verify = ["llc-22", "-run-pass=none", "-verify-machineinstrs", "-o", "/dev/null"]
        corpus.run([*verify, str(allocated)])


def check_refusal(build: Build, name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            execution.allocate(build, [], Path(scratch))
        except CommandFailed as failure:
            said = str(failure).partition("\n")[2]
            if re.search(f"unsupported: .*{name}", said):
                return
            raise
    raise CommandFailed(f"passwalk allocated {name} registers")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="makes no difference")
    parser.parse_args()
    checks = [
        partial(check_landing_pads, Build(SPECIAL / "landing_pads.cpp", target, (level,)), flags)
        for target in corpus.TRIPLES
        for level, flags in LANDING_PAD_RUNS
    ]
    checks += [partial(check_refusal, build, name) for build, name in REFUSED]
    failed = 0
    for check in checks:
        try:
            check()
        except CommandFailed as failure:
            print(f"FAIL {check.args[0].name}: {failure}")
            failed += 1
    print(f"special: {len(checks) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
