"""Saved traces: sqlite3 accepts them and answers as `sql` does, and those of real programs reopen
unchanged with no LLVM and no source file. So does each kind of run, in every view and export."""

import argparse
import csv
import difflib
import io
import json
import re
import shlex
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, NamedTuple

import corpus
from corpus import PASSWALK, Build, CommandFailed
from html_against_show import contents_of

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


class Kind(NamedTuple):
    arguments: str  # they make the runs, among the files of INPUTS
    register: str  # one to ask about
    more: tuple[str, ...] = ()  # commands that only some kinds take


INPUTS = {
    "sum.c": SOURCE.replace("; ", ";\n").replace("while", "#pragma nounroll\nwhile"),
    "compile_commands.json": json.dumps(
        [{"directory": "FOLDER", "file": "sum.c", "command": "cc -O2 sum.c"}]
    ),
    "a.graph": ".registers 2\na - b - c - a\nc - d\nmove a d\ncost c 10\n",
    "a.intervals": ".registers 2\nA 1 4\nB 2 6\nC 3 9\nD [1, 2] [7, 9]\n",
    "a.iloc": "loadI 4 => r1\nloadI 8 => r2\nadd r1, r2 => r3\nstore r3 => r1\noutput 4\n",
    "a.x86": "movq $1, v\nmovq $4, w\nmovq v, x\naddq w, x\nmovq x, %rax\nretq\n",
    "a.tac": "p = 1\nq = 2\nr = p + q\nreturn r\n",
    "pair.tac": ".registers 2\n.allocator irc\n.passes allocate\np = M[0]\nq = M[1]\nreturn p, q\n",
    "wrong.tac": "$r1 = 1\n$r1 = 2\n$r1 = $r1 + $r1\nreturn $r1\n",
    "wrong.txt": "a = 1\nb = 1\nc = 2\nd = 1\n",
}
LOGS = corpus.ROOT / "tests/cli/logs"
ASSEMBLY = ("show asm", "export asm.svg view asm")
BOTH_RUNS = ("compare", "runs 1", "goto end", "show code")
SHEETS = ("export sheet.md view worksheet", "export key.tex view key")
KINDS = {
    "watched": Kind(
        "sum.c --llvm -c 'try -regalloc=basic'", "%2", (*ASSEMBLY, *BOTH_RUNS, "show asm")
    ),
    "ours beside LLVM's": Kind("sum.c --llvm -c 'try passwalk'", "%2", (*BOTH_RUNS, *ASSEMBLY)),
    "LLVM's beside ours": Kind("sum.c -c 'try llvm'", "%2", (*ASSEMBLY, *BOTH_RUNS, "try -k 5")),
    "debug log": Kind(shlex.quote(str(LOGS / "gcd-debug.log")), "%2"),
    "all passes": Kind("sum.c --llvm --passes all", "%2", ASSEMBLY),
    "stopped": Kind("sum.c --llvm --stop-after greedy", "%2", ("show asm",)),
    "project": Kind("-p . -f sum", "%2", ("try -k 5",)),
    "watched project": Kind("-p . -f sum --llvm", "%2", ASSEMBLY),
    "graph": Kind("a.graph", "a", (*SHEETS, "try chaitin k 3")),
    "intervals": Kind("a.intervals", "A", (*SHEETS, "try -k 3")),
    "ILOC": Kind("a.iloc -k 3", "r3", ("export a.iloc", "run")),
    "x86": Kind("a.x86", "v", ("export a.x86", "run")),
    "generated": Kind("problem.txt", "a", SHEETS),
    "rounds": Kind("sample:liveness", "s", SHEETS),
    "quiz": Kind("pair.tac -c 'goto 3' -c quiz -c 'answer r2' -c 'quiz off'", "p", BOTH_RUNS),
    "checked code": Kind("a.tac --check wrong.tac", "p", ("compare", "runs 2", "show code")),
    "checked colouring": Kind("a.graph --check wrong.txt", "a"),
    "i386": Kind("sum.c --target i386", "%2", ("try -k 5",)),
    "arm": Kind("sum.c --target arm --llvm", "%2", ASSEMBLY),
    "riscv32": Kind("sum.c --target riscv32", "%2", ("try -k 5",)),
}
VIEWS = (
    "step code source values intervals phis registers graph cfg dominators rounds memory diff "
    "pass-diff steps passes stats spills runs"
).split()
EXPORTS = "a.html a.svg a.dot a.txt a.md a.csv a.jsonl".split()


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
    require_same("the pragmas", said, [b"ok", b"%d" % 0x70776462, b"2"])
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


def shown_by(command: list[str], kind: Kind, folder: Path) -> dict[str, str]:
    """What the runs that the command opens print and export."""
    views = [f"show {view}" for view in VIEWS]
    asked = [f"why {kind.register}", f"history {kind.register}"]
    exports = [f"export {name}" for name in EXPORTS]
    lines = ["sql SELECT 'opened'", *views, "goto end", *views, *asked, "show code", *exports]
    lines += [*kind.more, "show step"]
    lines = [line.replace("export ", "export out/") for line in lines]
    (folder / "out").mkdir()
    printed = corpus.run([*command, *(word for line in lines for word in ("-c", line))], folder)
    shown = {path.name: path.read_text() for path in (folder / "out").iterdir()}
    shown["a.html"] = contents_of(folder / "out/a.html")
    # LLVM's own assembly is saved. That of passwalk's passes takes llc, as `show asm` does.
    if "The assembly that LLVM printed" not in shown["a.html"]:
        shown["a.html"] = re.sub(r"(?m)^report-asm .*\n", "", shown["a.html"])
    shutil.rmtree(folder / "out")
    return {"the views": printed.stdout.decode().split("'opened'", 1)[1], **shown}


def check_kind(kind: Kind, folder: Path) -> None:
    for name, text in INPUTS.items():
        (folder / name).write_text(text.replace("FOLDER", str(folder)))
    if "problem.txt" in kind.arguments:
        problem = corpus.run([PASSWALK, "--problem", "colouring", "--seed", "1"]).stdout
        (folder / "problem.txt").write_bytes(problem)
    start = [PASSWALK, *shlex.split(kind.arguments), "-c", "save a.pwdb"]
    before = shown_by(start, kind, folder)
    for name in INPUTS:
        (folder / name).unlink()
    after = shown_by([*WITHOUT_LLVM, "a.pwdb"], kind, folder)
    changes = [
        line[:200]
        for name, text in before.items()
        for line in difflib.unified_diff(text.split("\n"), after[name].split("\n"), name, n=0)
    ]
    if "asm.svg" in after and "while (n--)" not in after["asm.svg"]:
        changes.append("the assembly quotes no source")
    if changes:
        raise CommandFailed("\n".join(["it reopens changed", *changes[:40]]))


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
    checks += [(name, partial(check_kind, kind)) for name, kind in KINDS.items()]
    for build in builds:
        checks += function_checks(build, 3 if quick else 12)
    failures = [failure for failure in corpus.in_parallel(failure_of, checks) if failure]
    print(f"{''.join(failures)}saved: {len(checks) - len(failures)} passed, {len(failures)} failed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
