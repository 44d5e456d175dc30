"""Gathers each fuzzer's first inputs, and words for its dictionary, from the samples and tests."""

import ast
import json
import lzma
import re
import sys
import textwrap
from pathlib import Path
from typing import Callable, Iterator

ROOT = Path(__file__).resolve().parents[2]
C_STRINGS = r'(?:"(?:[^"\\\n]|\\.)*"\s*)+'


def files(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            yield path.read_text(encoding="utf-8")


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


def test_strings() -> Iterator[str]:
    yield from c_strings("tests/unit/*.c")
    for source in files("tests/cli/test_*.py"):
        yield from map(textwrap.dedent, constants(ast.parse(source)))


def mir() -> Iterator[str]:
    yield from files("samples/*.mir", "tests/cli/*.mir", "tests/fuzz/seeds/*.mir")
    for body in test_strings():
        if body.lstrip().startswith("bb.0") and body.count("\n") > 2:
            yield "---\nname: f\ntracksRegLiveness: true\nbody: |\n" + textwrap.indent(body, "  ")


def log() -> Iterator[str]:
    for whole in files("tests/cli/logs/*.log"):
        dumps = re.split(r"(?m)^(?=# \*\*\* IR Dump)", whole)[1:]
        yield from map(str.__add__, dumps, dumps[1:])
    for whole in files("tests/cli/logs/watched.log"):
        yield from re.findall(r"(?s)watched: begin.*?\(virtregrewriter\).*?# End .*?\n", whole)
    for packed in sorted((ROOT / "tests/cli/logs/debug").glob("evict*.log.xz")):
        whole = lzma.decompress(packed.read_bytes()).decode()
        yield whole
        yield whole[:whole.index("********** REGISTER COALESCER")]
    for title, body in ("SROAPass on f", "%a = add i32 1, 2"), ("DCEPass on [module]", "ret void"):
        yield f"; *** IR Dump After {title} ***\ndefine void @f() #0 {{\n  {body}\n}}\n" * 2
    yield from files("tests/fuzz/seeds/*.log")


def tac() -> Iterator[str]:
    yield from (re.sub(r"(?m)^#.*\n", "", sample) for sample in files("samples/*.tac"))
    yield from (text for text in test_strings() if re.search(r"(?m)^\s*(return|goto)\b", text))


def iloc() -> Iterator[str]:
    yield from (text for text in test_strings() if re.search(r"(=>|⇒) r", text))


def x86() -> Iterator[str]:
    yield from (text for text in test_strings() if re.search(r"(?m)^\s*(movq|cmpq) ", text))


def answer() -> Iterator[str]:
    yield "a = $r1\nb = 2, r3\nc = spill\n"
    yield "in(L) = {a, c}\nout(3) = {b c}\na - b - c, a - c\nc: a b\n"
    use = {"value": "a", "at": "r1"}
    blocks = [
        {"name": "top", "successors": ["end"], "instructions": [
            {"op": "arg", "defs": [{"value": "a", "at": "r0", "fixed": "r0"}]},
            {"move": "r0", "to": 0}, {"op": "call", "clobbers": ["r0"]}, {"move": 0, "to": "r1"}]},
        {"name": "end", "instructions": [
            {"op": "neg", "defs": [use], "uses": [{"value": "a", "at": "r1", "tied": 0}]},
            {"op": "return", "uses": [use]}]}]
    yield json.dumps({"classes": {"int": ["r0", "r1"]},
                      "functions": [{"name": "f", "blocks": blocks}]}, indent=0)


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
    yield from files("tests/fuzz/seeds/*.target")
    yield from (text for text in test_strings() if text.startswith("passwalk-target"))


def prompt() -> Iterator[str]:
    """The commands that each test names, in its order, on a sample."""
    names = re.findall(r'\.name = "(\w+)"', "".join(files("tui/commands/*.c")))
    for source in files("tests/cli/test_*.py", "tests/screen/test_*.py"):
        for test in ast.walk(ast.parse(source)):
            if not isinstance(test, ast.FunctionDef):
                continue
            strings = [text for text in constants(test) if "\n" not in text]
            samples = [text for text in strings if re.fullmatch(r"sample:[\w-]+", text)]
            lines = [text for text in strings if text.split(" ")[0] in names]
            for start in range(0, len(lines), 6):
                opening = "open " + [*samples, "sample:swap"][0]
                yield "\n".join([opening, *lines[start:start + 6], ""])
    yield from "".join(files("tests/fuzz/seeds/*.commands")).split("\n\n")


def problem() -> Iterator[str]:
    """Each text is offered to all four readers, which its first byte chooses between."""
    for test in files("tests/cli/test_problems.py"):
        texts = [text for text in constants(ast.parse(test)) if "\n" in text]
        yield from (reader + text for text in texts for reader in "0123")


# Each fuzzer's seeds, and the source whose short strings are the words that it looks for.
FUZZERS: dict[str, tuple[Callable[[], Iterator[str]], list[str]]] = {
    "mir": (mir, ["engine/formats/mir/*.c", "engine/target/target.c"]),
    "log": (log, ["engine/llvm/log/[di]*.c", "engine/formats/mir/instruction.c"]),
    "tac": (tac, ["engine/formats/textbook/tac_*.c", "engine/formats/textbook/directives.c"]),
    "iloc": (iloc, ["engine/formats/textbook/iloc.c", "engine/formats/textbook/tac_read.c"]),
    "x86": (x86, ["engine/formats/textbook/x86_*.c", "engine/formats/textbook/tac_read.c"]),
    "bril": (bril, ["engine/formats/textbook/bril*.c", "engine/target/teaching.c"]),
    "json": (bril_json, ["engine/formats/textbook/bril*.c", "engine/target/teaching.c"]),
    "project": (lambda: files("tests/fuzz/seeds/*.json"), ["engine/llvm/project/*.c"]),
    "baseline": (lambda: files("tests/fuzz/seeds/*.jsonl"), ["engine/driver/figures.c"]),
    "assembly": (lambda: files("tests/fuzz/seeds/*.s"), ["engine/llvm/assembly/*.c"]),
    "problem": (problem, ["engine/formats/problems/*.c"]),
    "answer": (answer, ["engine/driver/answers/claims.c", "engine/formats/jit/read.c"]),
    "target": (target, ["engine/target/parse*.c"]),
    "prompt": (prompt, ["tui/commands/*.c", "tui/session/run_options.c",
                        "tui/export/*.c", "db/query/br*.c"]),
}
EDGES = ["0", "-1", "255", "65536", "999999999", "4294967295", "-9223372036854775808", "é", "字"]


def write_seeds(name: str, folder: Path, dictionary: Path) -> None:
    seeds, sources = FUZZERS[name]
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(dict.fromkeys(seeds())):
        (folder / str(number)).write_bytes(text.encode(errors="replace"))
    words = {text for text in c_strings(*sources) if 1 < len(text) < 28 and text.count(" ") < 3}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in [*words, *EDGES])
    dictionary.write_text("".join(f'"{word}"\n' for word in sorted(escaped)))


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
