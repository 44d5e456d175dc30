"""Reads the dumps of a pass log as plain text, to hold passwalk's replay of them against."""

import re
from typing import Any, Iterator, NamedTuple

from replay import Replay

DUMP = re.compile(
    r"^# \*\*\* IR Dump After [^\n]*\(([^()\n]*)\) \*\*\*:\n"
    r"# Machine code for function ([^\n]*): .*?^# End machine code[^\n]*\n",
    re.M | re.S,
)
# What passwalk spells its own way: masks, ties, classes and the places of commas.
SPELLING = re.compile(
    r"<regmask[^>]*>|\b(csr_\w+|noregs)\b|\(tied-def \d+\)|(?<=\w):(?!:)[a-z_]\w*|\(s\d+\)|[\s,]"
)


class Dump(NamedTuple):
    name: str
    function: str
    text: str


def dumps_in(log: str) -> Iterator[Dump]:
    return (Dump(match[1], match[2], match[0]) for match in DUMP.finditer(log))


def plain(line: str) -> str:
    return SPELLING.sub("", line)


def code_of(dump: Dump) -> list[str]:
    """Its labels and instructions."""
    lines = []
    for line in dump.text[re.search(r"(?m)^(\d+B\t)?bb\.", dump.text).start():].splitlines():
        line = re.match(r'(?:\d+B)?\s*((?:[^;"]|"[^"]*")*)', line)[1].removesuffix(" {")
        if line and not line.startswith(("successors:", "liveins:", "}", "# End")):
            lines.append(plain(line))
    return lines


def without_numbers(code: list[str]) -> list[str]:
    """The same with its blocks numbered in layout order."""
    labels = (re.match(r"bb\.(\d+)", line) for line in code)
    order = {label[1]: place for place, label in enumerate(filter(None, labels))}
    return [re.sub(r"\bbb\.(\d+)", lambda m: f"bb.{order.get(m[1])}", line) for line in code]


def replay_faults(
    dumps: list[Dump], heading: dict[str, Any], steps: list[dict[str, Any]]
) -> Iterator[str]:
    """Where an exported trace is not the dumps: each pass must end as its own, and one that is
    folded away must have the same code but for its blocks' numbers."""
    replay, remaining = Replay(heading), iter(dumps)
    for row in heading["passes"]:
        for step in steps[row["first_step"]:row["last_step"] + 1]:
            replay.take(step)
        if row["name"] == "check":
            break
        shown, dump = [plain(line) for line in replay.code()], next(remaining)
        if (re.sub(r"(\.debug)?(\.\d+)?$", "", row["name"]), shown) != (dump.name, code_of(dump)):
            wrong = [pair for pair in zip(shown, code_of(dump)) if pair[0] != pair[1]]
            yield f"{row['name']} does not end as the dump after {dump.name}: {wrong[:1]}"
        for name in (row["unchanged"] or "").split():
            dump = next(remaining)
            if (name, without_numbers(shown)) != (dump.name, without_numbers(code_of(dump))):
                yield f"{name} is folded away, but the dump after {dump.name} differs"
    yield from (f"{dump.name} is not on the timeline" for dump in remaining)
