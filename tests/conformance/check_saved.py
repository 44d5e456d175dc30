"""Saved traces: sqlite3 accepts them and answers as `sql` does, and those of real programs reopen
unchanged with no LLVM and no source file."""

import argparse
import csv
import io
import json
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable

import corpus
from corpus import PASSWALK, Build, CommandFailed

MANUAL = (corpus.ROOT / "docs/reference/sql.md").read_text()
QUERIES = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
WITHOUT_LLVM = ["env", "-u", "PASSWALK_CLANG", "-u", "PASSWALK_LLC", "PATH=/nonexistent", PASSWALK]
VARIANTS: list[list[str]] = [
    [],
    ["-a", "irc", "-k", "8"],
    ["-a", "linear-scan", "--phi", "late", "-k", "8"],
]
LARGEST_FUNCTION = 600
SOURCE = "int sum(int *a, int n) { int s = 0; while (n--) s += a[n] * a[s & 7]; return s; }\n"

Check = Callable[[Path], None]


def require_same(what: str, left: object, right: object) -> None:
    if left != right:
        raise CommandFailed(f"{what} differ: {str(left)[:300]} and {str(right)[:300]}")


def rows_of(text: bytes) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text.decode(), newline="")))


def check_client(folder: Path) -> None:
    start = [PASSWALK, "sample:pressure", "-k", "4", "-c", "goto allocate"]
    corpus.run([*start, "-o", "a.pwdb"], folder)
    client = ["sqlite3", "-init", "/dev/null", "-bail", "-readonly", "-csv", "a.pwdb"]
    pragmas = "PRAGMA integrity_check; PRAGMA application_id; PRAGMA user_version"
    said = corpus.run([*client, pragmas], folder).stdout.split()
    require_same("the pragmas", said, [b"ok", b"%d" % 0x70776462, b"1"])
    corpus.run([*start, "-c", "sql", "-o", "views.csv"], folder)
    views = [row[0] for row in rows_of((folder / "views.csv").read_bytes())[1:]]
    for query in [*QUERIES, *(f"SELECT * FROM {view}" for view in views)]:
        corpus.run([*start, "-c", f"sql {query}", "-o", "a.csv"], folder)
        theirs = rows_of(corpus.run([*client, query], folder).stdout)
        ours = rows_of((folder / "a.csv").read_bytes().replace(b"\"'-", b'"-'))[1:]
        require_same(query, sorted(ours), sorted(theirs))


def check_reopening(options: list[str], folder: Path) -> None:
    corpus.run([PASSWALK, *options, "-o", "a.pwdb", "-o", "a.jsonl"], folder)
    said = corpus.run([*WITHOUT_LLVM, "a.pwdb", "-o", "b.jsonl"], folder).stderr
    require_same("the warnings", re.findall(b"changed after|cannot be read", said), [])
    require_same("the traces", (folder / "a.jsonl").read_bytes(), (folder / "b.jsonl").read_bytes())


def check_from_c(folder: Path) -> None:
    (folder / "source").mkdir()
    (folder / "source/sum.c").write_text(SOURCE)
    again = ["-c", "try -a irc -k 5", "-c", "goto end", "-c", "show code"]
    expected = corpus.run([PASSWALK, "source/sum.c", *again], folder).stdout
    corpus.run([PASSWALK, "source/sum.c", "-o", "a.pwdb"], folder)
    shutil.rmtree(folder / "source")
    require_same("the runs", corpus.run([*WITHOUT_LLVM, "a.pwdb", *again], folder).stdout, expected)


def function_checks(build: Build, most: int) -> list[tuple[str, Check]]:
    mir = str(build.mir())
    listed = corpus.run([PASSWALK, mir, "--passes", "none", "--emit", "stats"]).stdout
    sizes = {row["function"]: row["instructions"] for row in map(json.loads, listed.splitlines())}
    names = [name for name, size in sizes.items() if size <= LARGEST_FUNCTION][:most]
    runs = [[mir, "-f", name, *VARIANTS[index % 3]] for index, name in enumerate(names)]
    if build.source.suffix == ".c":
        runs += [[str(build.llvm_ir()), "--llvm", "-f", name] for name in names[: most // 2]]
    return [(" ".join(options), partial(check_reopening, options)) for options in runs]


def failure_of(named: tuple[str, Check]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            named[1](Path(folder))
        except CommandFailed as failure:
            return f"FAIL {named[0]}: {failure}\n"
    return ""


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few functions of one program")
    quick = parser.parse_args().quick
    builds = [
        Build(corpus.PROGRAMS / "special/landing_pads.cpp", "x86-64", ("-O2", "-g")),
        Build(corpus.PROGRAMS / "tuples.aarch64.c", "aarch64"),
    ]
    if not quick:
        builds += [Build(corpus.PROGRAMS / "stb_image.c", target) for target in corpus.TRIPLES]
    checks: list[tuple[str, Check]] = [("sqlite3", check_client), ("from C", check_from_c)]
    for build in builds:
        checks += function_checks(build, 3 if quick else 12)
    failures = [failure for failure in corpus.in_parallel(failure_of, checks) if failure]
    print(f"{''.join(failures)}saved: {len(checks) - len(failures)} passed, {len(failures)} failed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
