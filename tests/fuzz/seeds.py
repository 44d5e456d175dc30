"""Gathers each reader's first inputs, and words for its dictionary, from the samples and tests."""

import ast
import hashlib
import json
import lzma
import os
import random
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Iterator

ROOT = Path(__file__).resolve().parents[2]
C_STRINGS = r'(?:"(?:[^"\\\n]|\\.)*"\s*)+'
X86_MIR = """name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    %0:gr32 = COPY $edi
    CALL64pcrel32 &g, csr_noregs, implicit $rsp
    %1:gr32 = ADD32rr %0, %0, implicit-def dead $eflags
    $eax = COPY %1
    RET 0, $eax
"""


def files(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        paths = sorted(ROOT.glob(pattern))
        assert paths, f"no file is named {pattern}"
        yield from (path.read_text(encoding="utf-8") for path in paths)


def packed(*named: tuple[str, str]) -> str:
    """Several files as one input: see fuzzers.c."""
    return "".join(f"==> {name}\n{text.rstrip()}\n" for name, text in named)


def output(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, encoding="utf-8",
                          check=True, cwd=ROOT).stdout


def sample(name: str) -> str:
    return re.sub(r"(?m)^#.*\n", "", next(files(f"samples/*-{name}")))


def c_strings(*patterns: str) -> Iterator[str]:
    for source in files(*patterns):
        code = re.sub(r"""'(?:[^'\\]|\\.)'|^\s*(//|#include).*""", "", source, flags=re.MULTILINE)
        for run in re.findall(C_STRINGS, code):
            joined = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', run))
            yield joined.replace("\\n", "\n").replace('\\"', '"')


def constants(tree: ast.AST) -> list[str]:
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    return [node.value for node in nodes if isinstance(node.value, str)]


def strings_of(*patterns: str) -> Iterator[str]:
    for source in files(*patterns):
        yield from map(textwrap.dedent, constants(ast.parse(source)))


def test_strings() -> Iterator[str]:
    yield from c_strings("tests/unit/*.c")
    yield from strings_of("tests/cli/test_*.py")


def mir() -> Iterator[str]:
    yield from files("samples/*.mir", "tests/cli/*.mir")
    for body in test_strings():
        if body.lstrip().startswith("bb.0") and body.count("\n") > 2:
            yield "---\nname: f\ntracksRegLiveness: true\nbody: |\n" + textwrap.indent(body, "  ")


def log() -> Iterator[str]:
    for whole in files("tests/cli/logs/*.log"):
        dumps = re.split(r"(?m)^(?=# \*\*\* IR Dump)", whole)[1:]
        yield from map(str.__add__, dumps, dumps[1:])
    for title, body in ("SROAPass on f", "%a = add i32 1, 2"), ("DCEPass on [module]", "ret void"):
        yield f"; *** IR Dump After {title} ***\ndefine void @f() #0 {{\n  {body}\n}}\n" * 2
    yield from files("tests/fuzz/seeds/*.log")


def decisions(passwalk: Path) -> Iterator[str]:
    """What the watcher prints, and what llc's -debug does."""
    for name, target in ("20-gcd", "x86_64"), ("25-pressure", "x86_64"), ("22-search", "aarch64"):
        code = output("clang-22", f"--target={target}-linux", "-O2", "-S", "-emit-llvm", "-o", "-",
                      f"samples/source/{name}.c")
        for allocator in "greedy", "basic":
            yield subprocess.run(
                ["llc-22", f"-load={passwalk.with_name('watcher.so')}", f"-regalloc={allocator}",
                 "-print-after=machine-scheduler,greedy,regallocbasic,virtregrewriter"],
                input=code, capture_output=True, text=True, check=True,
                env={**os.environ, "PASSWALK_WATCHER": "decisions"}).stderr
    whole = next(files("tests/cli/logs/watched.log"))
    start, end = whole.index("# *** IR Dump After Greedy"), whole.index("# *** IR Dump After Stack")
    yield "watched: ready\n" + re.sub(r"(?m)^.*DBG_.*\n|, debug-location.*", "", whole[start:end])
    debug = ROOT / "tests/cli/logs/debug/evict.x86-64.log.xz"
    whole = lzma.decompress(debug.read_bytes()).decode()
    cuts = [whole.index(f"********** {title}") for title in ("REGISTER COALESCER", "GREEDY")]
    yield from (whole, whole[:cuts[0]], whole[:cuts[1]], whole[cuts[1]:])


def pasted() -> Iterator[str]:
    """Each kind of code under a name that tells nothing: bare, quoted, and in a report."""
    texts = [text for text in strings_of("tests/cli/test_pasted.py") if text.count("\n") > 1]
    texts += [next(seeds) for seeds in (tac(), bril(), bril_json(), iloc(), x86(), log())]
    for text in texts:
        yield from (text, textwrap.indent(text, "> "), f"It fails:\n```\n{text}```\nWhy?\n")


def tac() -> Iterator[str]:
    yield from (re.sub(r"(?m)^#.*\n", "", sample) for sample in files("samples/*.tac"))
    yield from (text for text in test_strings() if re.search(r"(?m)^\s*(return|goto)\b", text))


def iloc() -> Iterator[str]:
    yield from (text for text in test_strings() if re.search(r"(=>|⇒) r", text))


def x86() -> Iterator[str]:
    yield from (text for text in test_strings() if re.search(r"(?m)^\s*(movq|cmpq) ", text))


def answer(passwalk: Path) -> Iterator[str]:
    """Right answers of each sort, which are a small change away from wrong ones."""
    with tempfile.TemporaryDirectory() as folder:
        for kind in "liveness", "colouring", "linear-scan", "ssa", "phis":
            problem, key = Path(folder, "problem.txt"), Path(folder, f"{kind}.md")
            problem.write_text(output(passwalk, "--problem", kind, "--seed", "1"))
            output(passwalk, problem, "--view", "key", "-o", key)
            yield packed(("f.txt", problem.read_text()), ("key.md", key.read_text()))
    # With no heading, each order of the arguments is tried.
    for before, after in (
        ("live-in: a b c\nd = a - c\ne = d / b\nlive-out: d e\n",
         "live-in: $r1 $r3\n$r1 = $r3 - $r1\n$r2 = M[b_loc]\n$r2 = $r1 / $r2\nlive-out: $r2 $r1\n"),
        (".passes ssa\nL: x = b - a\na = a + 1\nif a < x goto L\n",
         "L: a1 = phi(a0: entry, a2: L)\nx = b0 - a1\na2 = a1 + 1\nif a2 < x goto L\n"),
    ):
        yield packed(("f.tac", before), ("answer.tac", after))
    problems = [(name, sample(name)) for name in ("colouring.tac", "calls.tac", "splitting.tac")]
    problems += [("f.bril", next(bril())), ("f.mir", X86_MIR)]
    problems += [("f.x86", "movq $1, a\nmovq $2, b\naddq a, b\nmovq b, %rax\njmp conclusion\n")]
    for name, text in problems:
        form = name.partition(".")[2]
        for what in ("mir",) if form == "mir" else ("code", "assignment"):
            solved = output(passwalk, "-", "--format", form, "--emit", what,
                            *["--target", "x86-64"] * (form == "mir"), given=text)
            yield packed((name, text), (f"answer.{form}", solved))
    yield packed(("f.tac", "1) a = 0\nL: 2) b = a + 1\n3) c = f(c, b)\n4) if b < 9 goto L"),
                 ("a.txt", "in(L) = {a, c}\nout(3) = {b c}\na - b - c, a - c\nc: a b"))
    for name, text in ("f.graph", "a - b - c\nb = $r2"), ("f.intervals", "a 1 4\nb [2, 6]\nc 3 3"):
        yield packed((name, text), ("a.txt", "a = $r1\nb = 2, r3\nc = spill"))


def jit() -> Iterator[str]:
    """With a line for each instruction, which suits the mutations."""
    example = re.findall(r"(?s)```python\n(.*?)```", next(files("docs/reference/jit.md")))[0]
    yield re.sub(r'(?={"(op|move|name)")', "\n", output("python3", "-c", example))
    use = {"value": "a", "at": "r1"}
    blocks = [
        {"name": "top", "successors": ["end"], "instructions": [
            {"op": "arg", "defs": [{"value": "a", "at": "r0", "fixed": "r0"}]},
            {"move": "r0", "to": 0}, {"op": "call", "clobbers": ["r0"]}, {"move": 0, "to": "r1"}]},
        {"name": "end", "successors": ["end", "out"], "instructions": [
            {"op": "phi", "defs": [{"value": "b", "at": "r1", "class": "int"}],
             "uses": [{**use, "from": "top"}, {"value": "c", "at": "r1", "from": "end"}]},
            {"op": "neg", "defs": [{"value": "c", "at": "r1"}],
             "uses": [{"value": "b", "at": "r1", "tied": 0}]},
            {"op": "get", "defs": [{"value": "d", "at": "r0", "early": True}]},
            {"op": "copy", "defs": [{"value": "e", "at": "r0"}],
             "uses": [{"value": "d", "at": "r0"}]},
            {"op": "branch", "uses": [{"value": "e", "at": "r0"}]}]},
        {"name": "out", "instructions": [{"op": "return", "uses": [{"value": "c", "at": "r1"}]}]}]
    whole = {"classes": {"int": ["r0", "r1"]}, "functions": [{"name": "f", "blocks": blocks}]}
    yield re.sub(r'(?={"(op|move|name)")', "\n", json.dumps(whole))


def bril() -> Iterator[str]:
    yield from files("tests/fuzz/seeds/*.bril")
    yield from (text for text in test_strings() if re.match(r"\s*@\w+.*{", text))


def bril_instruction(statement: str) -> dict[str, object]:
    if statement.endswith(":"):
        return {"label": statement[1:-1]}
    head, _, tail = statement.rstrip(";").rpartition(" = ")
    op, *words = tail.split()
    fields: dict[str, object] = dict(zip(("dest", "type"), head.split(": "))) if head else {}
    if fields.get("type") == "ptr<int>":
        fields["type"] = {"ptr": "int"}
    if op == "const":
        return {"op": op, **fields, "value": json.loads(words[0].replace("'", '"'))}
    for key, mark in ("labels", "."), ("funcs", "@"), ("args", ""):
        if found := [word.lstrip(".@") for word in words if re.sub(r"\w.*", "", word) == mark]:
            fields[key] = found
    return {"op": op, **fields}


def bril_json() -> Iterator[str]:
    """With a line for each instruction, which suits the mutations."""
    yield from files("tests/cli/*.json")
    for source in files("tests/fuzz/seeds/*.bril"):
        lines = [line.strip() for line in source.splitlines()[1:-1]]
        code = ",\n".join(json.dumps(bril_instruction(line)) for line in lines)
        heading = '"name": "main", "args": [{"name": "n", "type": "int"}]'
        yield f'{{"functions": [{{{heading}, "instrs": [\n{code}\n]}}]}}\n'


def target() -> Iterator[str]:
    description, code = next(files("tests/fuzz/seeds/*.target")).split("\n---")
    for text in [description, *test_strings()]:
        if text.startswith("passwalk-target"):
            yield packed(("f.mir", "---" + code), ("f.target", text))


def problem() -> Iterator[str]:
    for text in strings_of("tests/cli/test_problems.py"):
        if "\n" in text:
            for kind in "graph", "intervals", "col", "dot":
                yield packed((f"f.{kind}", text))


def project() -> Iterator[str]:
    for text in files("tests/fuzz/seeds/*.json"):
        yield packed(("compile_commands.json", text.replace('"/build"', '"."')),
                     ("more", "-DA='b c' -I \"d\" @more"))


def tools() -> Iterator[str]:
    yield from files("tests/fuzz/seeds/*.s")
    yield "x\nllc: error: llc: <stdin>:1:5: error: expected é\n"
    yield "a.c:2:1: fatal error: no\nLLVM ERROR: out of registers\nf.rs:1:2: error[E0425]: no\n"


def pwdb(passwalk: Path) -> Iterator[bytes]:
    """Between them, they have rows in every table."""
    yield from (path.read_bytes() for path in sorted(ROOT.glob("tests/cli/*.pwdb")))
    for options in (
        ["sample:swap", "-c", "note Here."],
        ["sample:splitting", "-c", "break kind spill", "-c", "try -a irc -k 4"],
        *([f"sample:{name}"] for name in ("liveness", "ssa", "colouring", "memory", "poletto")),
        ["sample:halves", "-k", "4"], ["tests/cli/logs/gcd-arm.log"],
        ["samples/source/20-gcd.c", "--llvm", "--passes", "regalloc"],
        ["samples/source/25-pressure.c", "--llvm", "--passes", "regalloc"],
    ):
        with tempfile.TemporaryDirectory() as folder:
            output(passwalk, *options, "-o", Path(folder, "f.pwdb"))
            yield Path(folder, "f.pwdb").read_bytes()


def recovery() -> Iterator[str]:
    """With a line for each field: see recovery_file.c."""
    start = "passwalk recovery 1|sample:swap||0|0|0|sort|||"
    for items in ("1|0|3|here|A note.|A step.|2|0|0||kind spill||",
                  "0|1|0|sort|-a irc -k 3||0|2|1|gcd||sample:gcd|1|1|2||Why?||"):
        yield (start + items).replace("|", "\n")


def command_lines() -> Iterator[list[str]]:
    """For each test, the sample that it opens and then the commands that it names."""
    names = re.findall(r'(?m)^    {"(\w+)", (?:"|NULL)', "".join(files("tui/commands/**/*.c")))
    assert "goto" in names
    for source in files("tests/cli/test_*.py", "tests/screen/test_*.py"):
        for test in ast.walk(ast.parse(source)):
            if isinstance(test, ast.FunctionDef):
                strings = [text.lstrip(":") for text in constants(test) if "\n" not in text]
                samples = [text for text in strings if re.fullmatch(r"sample:[\w-]+", text)]
                yield [f"open {[*samples, 'sample:swap'][0]}",
                       *(text for text in strings if text.split(" ")[0] in names)]


def prompt() -> Iterator[str]:
    for opening, *lines in command_lines():
        for start in range(0, len(lines), 3):
            yield "\n".join([opening, *lines[start:start + 3], ""])
    yield from "".join(files("tests/fuzz/seeds/*.commands")).split("\n\n")


def keys() -> Iterator[str]:
    """See keys.c."""
    words = """: : : : / z enter enter escape escape up up down left right home end tab tab delete
        backspace space ^C ^A ^D ^G ^K ^O ^R ^T ^U ^V ^W ^X ^Y ^_ alt-b alt-d alt-3 alt-p alt-.
        alt-< alt-r alt-y paste:why click:9,5 size:130,35 size:2,2 wait p w m M $ ] step show
        é k d c alt-[1;5C alt-OP alt-[200~ alt-[<0;9 alt-[M""".split()
    history = "passwalk/history", "goto 3\ntry irc\nshow graph"
    settings = "passwalk/settings", "background dark\nmouse off\n# J\nbind J step 5\nunbind q"
    for seed in range(100):
        chance = random.Random(seed)
        script = "\n".join(" ".join(chance.choices(words, k=4)) for _ in range(6))
        yield packed(("keys", script), history, *[settings] * (seed % 10 == 0))


@dataclass
class Reader:
    seeds: Callable[[Path], Iterable[str | bytes]]  # is given passwalk
    sources: str  # whose short strings are the words that it looks for
    longest: int = 1000


TEXTBOOK = "engine/formats/textbook/**/"
READERS = {
    "mir": Reader(lambda _: mir(), "engine/formats/mir/**/*.c engine/target/target.c", 6000),
    "log": Reader(lambda _: log(), "engine/llvm/log/**/*.c engine/formats/mir/instruction.c",
                  14000),
    "decisions": Reader(decisions, "engine/llvm/decisions/*.c", 66000),
    "pasted": Reader(lambda _: pasted(), "engine/**/recognise.c engine/**/fragment*.c", 2000),
    "tac": Reader(lambda _: tac(), f"{TEXTBOOK}tac*.c {TEXTBOOK}directives.c"),
    "iloc": Reader(lambda _: iloc(), f"{TEXTBOOK}iloc*.c {TEXTBOOK}directives.c"),
    "x86": Reader(lambda _: x86(), f"{TEXTBOOK}x86*.c {TEXTBOOK}directives.c"),
    "bril": Reader(lambda _: bril(), f"{TEXTBOOK}bril*.c engine/target/teaching.c"),
    "json": Reader(lambda _: bril_json(), f"{TEXTBOOK}bril*.c engine/target/teaching.c", 2500),
    "problem": Reader(lambda _: problem(), "engine/formats/problems/*.c"),
    "target": Reader(lambda _: target(), "engine/target/*.c", 4000),
    "answer": Reader(answer, "engine/driver/answers/*.c", 4000),
    "jit": Reader(lambda _: jit(), "engine/formats/jit/*.c", 3000),
    "project": Reader(lambda _: project(), "engine/llvm/project/*.c"),
    "baseline": Reader(lambda _: files("tests/fuzz/seeds/*.jsonl"), "engine/driver/figures.c"),
    "tools": Reader(lambda _: tools(), "engine/llvm/assembly/*.c engine/llvm/*diagnostics.c"),
    "pwdb": Reader(pwdb, "db/saved/*.c", 300_000),
    "recovery": Reader(lambda _: recovery(), "tui/session/*options.c db/query/breakpoints.c", 400),
    "prompt": Reader(lambda _: prompt(), "tui/commands/**/*.c tui/session/*options.c "
                     "tui/export/*.c db/query/breakpoints.c", 300),
    "keys": Reader(lambda _: keys(), "tests/fuzz/keys.c tui/terminal/*.c", 400),
}
EDGES = ["0", "-1", "255", "65536", "999999999", "4294967295", "-9223372036854775808", "é", "字"]


def write_seeds(name: str, corpus: Path, passwalk: Path) -> None:
    """Each is named by its hash, as libFuzzer names those that it adds."""
    reader = READERS[name]
    seeds = list(reader.seeds(passwalk))
    assert seeds, f"{name} has no seeds"
    for seed in seeds:
        content = seed.encode(errors="replace") if isinstance(seed, str) else seed
        whole = (f"{name}\n".encode() + content)[:reader.longest]
        (corpus / hashlib.sha1(whole).hexdigest()).write_bytes(whole)


def dictionary(name: str) -> str:
    strings = c_strings(*READERS[name].sources.split())
    words = {text for text in strings if 1 < len(text) < 28 and text.count(" ") < 3}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in [*words, *EDGES])
    return "".join(f'"{word}"\n' for word in sorted(escaped))
