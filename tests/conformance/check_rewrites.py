"""Runs each rewrite of the x86-64 description beside its original, on this processor.

Both get the same seeded inputs and must give the same results. A folded slot lies against a page
that cannot be touched, and has no more alignment than a real slot.
"""

import ctypes
import platform
import random
import signal
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import corpus

# The cells of execute.c. Operands take their registers from the two pools.
CELLS = "rax rcx rdx rsi r8 r9 r10 zmm0 zmm1 zmm2 zmm3 zmm4 flags slot".split()
POOLS = {"general": CELLS[3:7], "vector": CELLS[8:12]}
CELL_SIZE = 32
STATUS_FLAGS = 0x8D5
TRIALS = 24

# A description does not list implicit uses, and llc accepts more than an opcode has.
IMPLICIT_USES = "eflags mxcsr al ax eax rax cl dx edx rdx xmm0".split()

Fields = dict[str, str]


class Description:
    def __init__(self, path: Path) -> None:
        self.lines: dict[str, dict[str, Fields]] = {"unit": {}, "register": {}, "class": {}}
        self.opcodes: dict[str, Fields] = {}
        self.rewrites: list[tuple[str, str, Fields, list[str]]] = []
        for line in path.read_text().splitlines():
            head, _, tail = line.partition(" -> ")
            kind, *words = head.split(" ")
            fields = dict(word.partition("=")[::2] for word in words)
            if kind in self.lines:
                self.lines[kind][words[0]] = fields
            elif kind == "alias":
                self.lines["class"][words[0]] = self.lines["class"][words[1]]
            elif kind == "opcodes":
                self.opcodes.update(dict.fromkeys(tail.split(), fields))
            elif kind in ("commute", "three-address", "fold"):
                self.rewrites.append((kind, words[0], fields, tail.split()))

    def registers(self, text: str) -> list[str]:
        order = list(self.lines["register"])
        found = []
        for run in filter(None, text.split(",")):
            first, _, last = run.partition("..")
            found += order[order.index(first):order.index(last or first) + 1]
        return found

    def member(self, register_class: str, family: str) -> Optional[str]:
        for name in self.registers(self.lines["class"][register_class]["members"]):
            unit = self.lines["register"][name]["units"].split(",")[0].partition(":")[0]
            if self.lines["unit"][unit]["family"] == family:
                return name
        return None

    def rules(self, opcode: str) -> list[list[str]]:
        return [rule.split(":") for rule in self.opcodes[opcode]["operands"].split(",")]

    def def_count(self, opcode: str) -> int:
        return int(self.opcodes[opcode].get("defs", 0))

    def instruction(self, opcode: str, operands: list[str]) -> Optional[str]:
        """An operand that names a cell becomes the register of the right class in that cell."""
        words = []
        for rule, operand in zip(self.rules(opcode), operands):
            name = self.member(rule[0], operand) if operand in CELLS else operand
            if name is None:
                return None
            words.append(f"${name}" if operand in CELLS else name)
        clobbers = self.registers(self.opcodes[opcode].get("clobbers", ""))
        words += [f"implicit-def ${name}" for name in clobbers]
        words += [f"implicit ${name}" for name in IMPLICIT_USES]
        count = self.def_count(opcode)
        return f"{', '.join(words[:count])}{' = ' * bool(count)}{opcode} {', '.join(words[count:])}"


@dataclass
class Case:
    name: str
    original: str
    rewritten: str
    operands: list[str]  # the original's: a cell or an immediate
    results: list[tuple[str, str, int]]  # the cell in the original, that in the rewrite, the size
    folded: Optional[str]
    slot_size: int


def form_operand(word: str, operands: list[str]) -> str:
    if word.startswith("-%"):
        return str(-int(operands[int(word[2:])]))
    if word.startswith("%"):
        return operands[int(word[1:].partition(":")[0])]
    return "$rdi" if word == "slot" else word


def make_case(
    target: Description, kind: str, opcode: str, fields: Fields, form: list[str]
) -> Optional[Case]:
    """None if the instruction uses registers that execute.c does not set."""
    rules = target.rules(opcode)
    classes = [target.lines["class"].get(rule[0]) for rule in rules]
    operands: list[str] = []
    for index, (rule, members) in enumerate(zip(rules, classes)):
        if not members:
            operands.append(fields.get("when", ":5").partition(":")[2])
        elif members["bank"] not in POOLS:
            return None
        else:
            operands.append(operands[int(rule[1])] if rule[1:] else POOLS[members["bank"]][index])
    folded = [int(index) for index in fields["operands"].split(",")] if kind == "fold" else []
    for index in folded:
        operands[index] = operands[folded[0]]

    after = [form_operand(word, operands) for word in form[1:]]
    for index, rule in enumerate(target.rules(form[0])):
        if rule[1:] and kind == "commute":
            after[int(rule[1])] = after[index]
    results = [(cell, cell, 8) for cell in CELLS[:3] + ["flags"] * (kind != "three-address")]
    for index in range(target.def_count(opcode)):
        place = "slot" if index in folded else after[form.index(f"%{index}") - 1]
        size = int(target.lines["class"][rules[index][0]]["size"])
        results.append((operands[index], place, size))

    original, rewritten = target.instruction(opcode, operands), target.instruction(form[0], after)
    if not original or not rewritten:
        return None
    name = f"{kind} {opcode} -> {' '.join(form)}"
    held = operands[folded[0]] if folded else None
    return Case(name, original, rewritten, operands, results, held, int(fields.get("size", 0)))


def build(cases: list[Case], folder: Path) -> ctypes.CDLL:
    functions = [
        f"---\nname: {side}{number}\nbody: |\n  bb.0:\n    {getattr(case, side)}\n    RET64\n...\n"
        for number, case in enumerate(cases)
        for side in ("original", "rewritten")
    ]
    (folder / "cases.mir").write_text("".join(functions))
    llc = ["llc-22", "-mtriple=x86_64-linux-gnu", "-O0", "-start-before=postrapseudos"]
    corpus.run([*llc, "-filetype=obj", "cases.mir", "-o", "cases.o"], folder)
    source = str(Path(__file__).resolve().with_name("execute.c"))
    flags = ["-shared", "-fPIC", "-mno-red-zone"]
    corpus.run(["cc", *flags, source, "cases.o", "-o", "cases.so"], folder)
    return ctypes.CDLL(str(folder / "cases.so"))


def inputs(case: Case, chance: random.Random) -> dict[str, int]:
    state = {cell: chance.getrandbits(chance.choice([2, 256, 256])) for cell in CELLS}
    for cell in CELLS[7:12]:
        state[cell] &= int("bfffffff" * 8, 16)  # no NaNs, whose payloads depend on operand order
    state["flags"] = chance.getrandbits(12) & STATUS_FLAGS
    if "_DB " in case.name:  # these promise that their inputs share no bit
        other = case.operands[2]
        state[case.operands[1]] &= ~(state[other] if other in CELLS else int(other))
    return state


def execute(
    library: ctypes.CDLL, function: str, state: dict[str, int], size: int, gap: int
) -> tuple[int, dict[str, int]]:
    packed = b"".join(state[cell].to_bytes(CELL_SIZE, "little") for cell in CELLS)
    cells = ((ctypes.c_char * CELL_SIZE) * len(CELLS)).from_buffer_copy(packed)
    raised = library.execute(library[function], cells, size, gap)
    return raised, {name: int.from_bytes(cell.raw, "little") for name, cell in zip(CELLS, cells)}


def check(library: ctypes.CDLL, number: int, case: Case) -> str:
    chance = random.Random(number)
    verdict = "skipped"
    for trial in range(TRIALS):
        state = inputs(case, chance)
        raised, expected = execute(library, f"original{number}", state, 0, 0)
        if raised:
            continue  # a division overflowed, or this processor or mode lacks the instruction
        if case.folded:
            state["slot"], state[case.folded] = state[case.folded], chance.getrandbits(256)
        gap = trial % 2 * min(case.slot_size, 16)
        raised, actual = execute(library, f"rewritten{number}", state, case.slot_size, gap)
        if raised:
            print(f"{case.name}: {signal.Signals(raised).name}")
            return "failed"
        for before, after, size in case.results:
            if (expected[before] ^ actual[after]) % 256**size:
                print(f"{case.name}: {before} is {actual[after]:#x}, not {expected[before]:#x}")
                return "failed"
        verdict = "passed"
    return verdict


def main() -> int:
    if platform.machine() != "x86_64" or "avx" not in Path("/proc/cpuinfo").read_text().split():
        print("rewrites: not checked, since that needs an x86-64 processor with AVX")
        return 0
    target = Description(corpus.ROOT / "engine/target/x86-64.target")
    cases = [case for rewrite in target.rewrites if (case := make_case(target, *rewrite))]
    with tempfile.TemporaryDirectory() as folder:
        library = build(cases, Path(folder))
        counts = Counter(check(library, number, case) for number, case in enumerate(cases))
    skipped = len(target.rewrites) - counts["passed"] - counts["failed"]
    print(f"rewrites: {counts['passed']} passed, {counts['failed']} failed, {skipped} skipped")
    return bool(counts["failed"] or not counts["passed"])


if __name__ == "__main__":
    sys.exit(main())
