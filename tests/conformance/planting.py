"""Plants faults in a pass log, as a broken pass would leave them."""

import random
import re
import sys
from dataclasses import dataclass
from typing import Callable, Iterator, Optional

import corpus

sys.path.append(str(corpus.ROOT / "tests/cli"))
from dumps import dumps_in  # type: ignore[import]  # noqa: E402

# The dump with the fault, and the offset in it of the instruction to blame.
Planted = Optional[tuple[str, int]]

WHOLE_DEF = r"(?m)^(?:\d+B)?\s+(%\d+):\w+(?:\(\w+\))? = (?!PHI|G_PHI|IMPLICIT_DEF|BUNDLE)"


@dataclass(frozen=True)
class Fault:
    kind: str
    after: str  # the pass
    log: str
    line: int

    def is_traced(self, message: str) -> bool:
        """The checker blames the read that follows, and names what overwrote its register."""
        lines = [self.line, self.line + 1] if "= IMPLICIT_DEF` left" in message else [self.line]
        at_line = any(f".log:{line}:" in message for line in lines)
        return at_line and f"broken after {self.after}," in message


def outside_bundles(pattern: str, dump: str) -> list[re.Match[str]]:
    return [] if "{\n" in dump else list(re.finditer(pattern, dump))


def read_with_no_def(dump: str, before: str, chance: random.Random) -> Planted:
    reads = list(re.finditer(r"(?m)^[^;\n]* = [A-Za-z]\w* (?:killed )?(%\d+):", dump))
    if not reads:
        return None
    read = chance.choice(reads)
    return dump[:read.start(1)] + "%99999" + dump[read.end(1):], read.start(1)


def second_def(dump: str, before: str, chance: random.Random) -> Planted:
    defs = outside_bundles(WHOLE_DEF + r".*\n", dump) if "IsSSA" in dump else []
    if not defs:
        return None
    line = chance.choice(defs)
    return dump[:line.end()] + line[0].lstrip("\n") + dump[line.end():], line.end()


def stray_jump(dump: str, before: str, chance: random.Random) -> Planted:
    """A jump goes to the entry block, which is no successor of its own block."""
    jumps = outside_bundles(r"(?m)^(?:\d+B)?\s+(?:JMP_1|B|PseudoBR) (%bb\.\d+)", dump)
    entry = re.search(r"(?m)^(?:\d+B\t)?(bb\.\d+)", dump)
    if not jumps or not entry or re.search(rf"%{entry[1]}\b.*\(0x", dump):
        return None
    jump = chance.choice(jumps)
    return dump[:jump.start(1)] + f"%{entry[1]}" + dump[jump.end(1):], jump.start(1)


def overwritten(dump: str, before: str, chance: random.Random) -> Planted:
    """A register that the pass hands out gets a new def just before it is read."""
    pattern = r"(?m)^(?:\d+B)?\s+renamable \$\w+ = \w+ (?:killed )?renamable (\$\w+),.*\n"
    reads = [read for read in outside_bundles(pattern, dump)
             if f"renamable {read[1]}" not in before]
    if not reads:
        return None
    read = chance.choice(reads)
    intruder = f"\t  {read[1]} = IMPLICIT_DEF\n"
    return dump[:read.start()] + intruder + dump[read.start():], read.start()


# Each kind, the passes that it is planted after, and how.
KINDS: dict[str, tuple[str, Callable[[str, str, random.Random], Planted]]] = {
    "read with no def": (".*", read_with_no_def),
    "second def": (".*", second_def),
    "stray jump": (".*", stray_jump),
    "overwritten": ("virtregrewriter", overwritten),
}


def faults(log: str, triple: str, described: bool, chance: random.Random) -> Iterator[Fault]:
    """One of each kind that fits, each in a log of one function."""
    dumps = list(dumps_in(log))
    function = chance.choice(dumps).function
    dumps = [dump for dump in dumps if dump.function == function]
    # The banners show that the log is one of every pass.
    banners = dict.fromkeys(re.findall(r"\*\*\* IR Dump After .*\n", log))
    heading = f'{"".join(banners)}target triple = "{triple}"\n'
    for kind, (passes, plant) in KINDS.items():
        if plant is stray_jump and not described:
            continue  # only a description tells which instructions are branches
        for place in chance.sample(range(len(dumps)), len(dumps)):
            dump = dumps[place]
            properties = dump.text.split("\n", 2)[1]
            judged = "TracksLiveness" in properties and "FailedISel" not in properties
            if not judged or not re.fullmatch(passes, dump.name):
                continue
            planted = plant(dump.text, dumps[place - 1].text if place else "", chance)
            if planted:
                before = heading + "".join(earlier.text for earlier in dumps[:place])
                line = before.count("\n") + planted[0].count("\n", 0, planted[1]) + 1
                after = "".join(later.text for later in dumps[place + 1:])
                yield Fault(kind, dump.name, before + planted[0] + after, line)
                break
