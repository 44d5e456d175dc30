"""Plants faults in a pass log, as a broken pass would leave them."""

import random
import re
import sys
from dataclasses import dataclass
from typing import Callable, Iterator, NamedTuple, Optional

import corpus

sys.path.append(str(corpus.ROOT / "tests/cli"))
from dumps import dumps_in  # type: ignore[import]  # noqa: E402

# The dump with the fault, and the offset in it of the instruction to blame.
Planted = Optional[tuple[str, int]]

WHOLE_DEF = r"(?m)^(?:\d+B)?\s+(%\d+):\w+(?:\(\w+\))? = (?!PHI|G_PHI|IMPLICIT_DEF|BUNDLE)"
PHYSICAL_READ = r"(?m)^(?:\d+B)?\s+renamable \$\w+ = \w+ (?:killed )?renamable (\$\w+),.*\n"


@dataclass(frozen=True)
class Fault:
    kind: str
    after: str  # the pass
    log: str
    line: int

    def is_traced(self, message: str) -> bool:
        """The checker stops at a read that gets the wrong value, and names the def."""
        at_line = f".log:{self.line}:" in message or f" line {self.line} overwrote " in message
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


def overwrite(dump: str, reads: list[re.Match[str]], chance: random.Random) -> Planted:
    if not reads:
        return None
    read = chance.choice(reads)
    intruder = f"\t  {read[1]} = IMPLICIT_DEF\n"
    return dump[:read.start()] + intruder + dump[read.start():], read.start()


def overwritten_by_rewriter(dump: str, before: str, chance: random.Random) -> Planted:
    """A register that the pass hands out gets a new def just before it is read."""
    reads = outside_bundles(PHYSICAL_READ, dump)
    return overwrite(dump, [read for read in reads if f"renamable {read[1]}" not in before], chance)


def overwritten_later(dump: str, before: str, chance: random.Random) -> Planted:
    """The same after allocation, in a pass that changed nothing else."""
    if "NoVRegs" not in before or dump.partition("\nbb.")[2] != before.partition("\nbb.")[2]:
        return None
    reads = outside_bundles(PHYSICAL_READ, dump)
    return None if "IMPLICIT_DEF" in dump else overwrite(dump, reads, chance)


class Kind(NamedTuple):
    passes: str  # a pattern for those that it is planted after
    plant: Callable[[str, str, random.Random], Planted]
    needs_description: bool = False


KINDS = {
    "read with no def": Kind(".*", read_with_no_def),
    "second def": Kind(".*", second_def),
    "stray jump": Kind(".*", stray_jump, True),
    "overwritten by the rewriter": Kind("virtregrewriter", overwritten_by_rewriter),
    "overwritten later": Kind("(?!virtregrewriter|greedy).*", overwritten_later, True),
}


def faults(log: str, triple: str, described: bool, chance: random.Random) -> Iterator[Fault]:
    """One of each kind that fits, each in a log of one function."""
    dumps = list(dumps_in(log))
    function = chance.choice(dumps).function
    dumps = [dump for dump in dumps if dump.function == function]
    # The banners show that the log is one of every pass.
    banners = dict.fromkeys(re.findall(r"\*\*\* IR Dump After .*\n", log))
    heading = f'{"".join(banners)}target triple = "{triple}"\n'
    for kind, (passes, plant, needs_description) in KINDS.items():
        if needs_description and not described:
            continue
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
