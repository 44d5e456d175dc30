"""Random AArch64 machine IR that moves parts of register tuples about."""

import random
from typing import Callable

HEADING = '--- |\n  target triple = "aarch64-unknown-linux-gnu"\n{}...\n'
FUNCTION = "---\nname: f{}\ntracksRegLiveness: true\nbody: |\n{}...\n"

# Each class's parts, with their classes. Those listed first make up the whole. Parts of
# several members are left out: through those, LLVM takes more lanes for live than are.
PARTS = {
    "fpr128": {"dsub": "fpr64"},
    "dd": {"dsub0": "fpr64", "dsub1": "fpr64"},
    "qq": {"qsub0": "fpr128", "qsub1": "fpr128", "dsub1": "fpr64"},
    "qqq": {"qsub0": "fpr128", "qsub1": "fpr128", "qsub2": "fpr128"},
    "qqqq": {f"qsub{index}": "fpr128" for index in range(4)},
    "gpr64": {"sub_32": "gpr32"},
    "fpr64": {"ssub": "fpr32"},
}
MEMBERS = {"dd": 2, "qq": 2, "qqq": 3, "qqqq": 4}
OTHER_FILE = {"gpr64": "fpr64", "fpr64": "gpr64", "gpr32": "fpr32", "fpr32": "gpr32"}
CLASSES = [*PARTS, "gpr32", "fpr32"]


def module(function: Callable[[], list[str]], count: int) -> str:
    definitions = "".join(f"  define void @f{n}() {{ ret void }}\n" for n in range(count))
    bodies = ("".join(f"  {line}\n" for line in function()) for _ in range(count))
    return HEADING.format(definitions) + "".join(FUNCTION.format(*one) for one in enumerate(bodies))


class Copier:
    """Makes SSA: a block of defs, a loop of copy-like instructions, and a few reads."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.classes: list[str] = []

    def define(self, name: str, right: str) -> str:
        self.classes.append(name)
        return f"  %{len(self.classes) - 1}:{name} = {right}"

    def source(self, wanted: str, below: int = 0, whole: bool = False) -> str:
        """A register of the class, or such a part of one. Mostly a recent one."""
        if self.chance.random() < 0.15:
            # LLVM also sees too many lanes live where a part is copied to another register file.
            wanted, whole = OTHER_FILE.get(wanted, wanted), True
        choices = []
        for number, name in enumerate(self.classes[: below or None]):
            parts = {} if whole else PARTS.get(name, {})
            choices += [f"%{number}.{part}" for part in parts if parts[part] == wanted]
            choices += [f"%{number}"] if name == wanted else []
        return self.chance.choice(choices[-self.chance.choice((2, 4, 99)):])

    def move(self) -> str:
        name = self.chance.choice(list(PARTS))
        part, inner = self.chance.choice(list(PARTS[name].items()))
        kind = self.chance.randrange(5)
        if kind == 0:
            return self.define(name, f"COPY {self.source(name)}")
        if kind == 1:
            whole = self.chance.choice([n for n, has in enumerate(self.classes) if has == name])
            return self.define(inner, f"EXTRACT_SUBREG %{whole}, %subreg.{part}")
        if kind == 2 or name not in MEMBERS:
            inputs = f"{self.source(name, whole=True)}, {self.source(inner)}"
            return self.define(name, f"INSERT_SUBREG {inputs}, %subreg.{part}")
        members = list(PARTS[name].items())[: MEMBERS[name]]
        inputs = ", ".join(f"{self.source(has)}, %subreg.{part}" for part, has in members)
        return self.define(name, f"REG_SEQUENCE {inputs}")

    def function(self) -> list[str]:
        lines = ["bb.0:"]
        for name in CLASSES:
            lines.append(self.define(name, "IMPLICIT_DEF"))
            lines.append(f"  HINT 0, implicit-def %{len(self.classes)}:{name}")
            self.classes.append(name)
        entering = len(self.classes)
        carried = self.chance.sample(CLASSES, 3)
        self.classes += carried
        loop = [self.move() for _ in range(self.chance.randrange(4, 20))]
        lines.append("bb.1:")
        for number, name in enumerate(carried, entering):
            first, again = self.source(name, entering), self.source(name)
            lines.append(f"  %{number}:{name} = PHI {first}, %bb.0, {again}, %bb.1")
        lines += [*loop, "  CBZW $wzr, %bb.1", "bb.2:"]
        reads = (self.source(self.chance.choice(CLASSES)) for _ in range(4))
        return [*lines, *(f"  HINT 0, implicit {read}" for read in reads), "  RET_ReallyLR"]


def copies(chance: random.Random, count: int) -> str:
    return module(lambda: Copier(chance).function(), count)


def partial_defs(chance: random.Random, count: int) -> str:
    """One tuple, written and read in parts, in blocks with random branches."""

    def function() -> list[str]:
        blocks = chance.randrange(1, 6)
        lines = ["bb.0:", "  undef %0.qsub0:qqqq = MOVIv2d_ns 0"]
        lines += [f"  %0.qsub{index} = MOVIv2d_ns 0" for index in range(1, 4)]
        for block in range(1, blocks + 1):
            lines.append(f"bb.{block}:")
            for _ in range(chance.randrange(5)):
                member = f"%0.qsub{chance.randrange(4)}"
                choices = [f"{member} = MOVIv2d_ns 0", f"HINT 0, implicit {member}"] * 3
                choices += [f"{member} = FNEGv4f32 {member}", "HINT 0, implicit %0.qsub1_qsub2"]
                lines.append("  " + chance.choice(choices))
            target = chance.choice([n for n in range(1, blocks + 2) if n != block + 1])
            lines.append(f"  CBZW $wzr, %bb.{target}")
        return [*lines, f"bb.{blocks + 1}:", "  RET_ReallyLR"]

    return module(function, count)
