"""Judges what `why` prints against the .jsonl export, with none of its logic.

Each link's claim must be true of the rows at its step, and must be about the instruction or about
a register that the links above it have tied to the instruction.
"""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, Optional, Sequence

Row = dict[str, Any]
LINK = re.compile(r"^ +(\d+)  +(?:└ )?(.*?) {2,}\S+(?: · \S+)?$", re.MULTILINE)
NOUN = r"the (?:spill|reload|copy)"
# These two sets hold kinds of step and rules alike.
CHOICES = {"spill", "evict", "actual-spill", "only-carries"}
REFUSALS = {"refuse-join", "freeze", "potential-spill", "unsafe", "constrained"}
ENDINGS = CHOICES | set(
    "input split defer none-free potential-spill spill-code assign select coalesce reassign "
    "phi-copy lower-phi tie reg-sequence insert-subreg extract-subreg part-copy move "
    "break-cycle three-address rematerialise remove-copy".split()
)
SETBACKS = {
    "was chosen to be spilled": "spill",
    "was split": "split",
    "was spilled": "spill-code",
    "found no register free, and could evict nobody": "defer",
    "found no register free": "none-free",
    "was picked as a potential spill": "potential-spill",
    "found no colour": "actual-spill",
}


class Link(NamedTuple):
    step: int
    claim: str


class Export:
    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8") as lines:
            self.heading, *self.steps = map(json.loads, lines)
        self.ids: dict[str, int] = {row["name"]: row["id"] for row in self.heading["registers"]}
        self.entries = {row["id"]: row for row in self.heading["entries"]}
        self.instructions: dict[int, list[tuple[int, Row]]] = defaultdict(list)
        self.virtuals: dict[int, list[tuple[int, Row]]] = defaultdict(list)
        self.allocated = any(row["name"] == "allocate" for row in self.heading["passes"])
        self.final: dict[int, Row] = {}
        for step in self.steps:
            for row in step["ended"]["instructions"]:
                del self.final[row["entry"]]
            for row in step["began"]["instructions"]:
                self.instructions[row["entry"]].append((step["step"], row))
                self.final[row["entry"]] = row
            for row in step["began"]["virtuals"]:
                self.virtuals[row["register"]].append((step["step"], row))

    def virtual(self, register: int, step: int) -> Row:
        rows = [row for since, row in self.virtuals[register] if since <= step]
        return rows[-1] if rows else defaultdict(int)

    def becomes(self, register: int, step: int, column: str, value: int) -> bool:
        before, after = self.virtual(register, step - 1), self.virtual(register, step)
        return bool(before[column] != after[column] == value)

    def follow(self, register: int, column: str) -> Iterator[int]:
        while register:
            yield register
            register = self.virtual(register, len(self.steps))[column]

    def costly(self) -> list[tuple[int, int]]:
        """The slot index and the entry of each spill, reload and copy that is left."""
        numbered = [
            entry
            for entry, row in self.entries.items()
            if entry in self.final and row["kind"] not in ("debug", "bundled")
        ]
        return [
            (16 * rank, entry)
            for rank, entry in enumerate(numbered)
            if self.final[entry]["role"] in ("spill", "reload")
            or self.final[entry]["opcode"] == "COPY"
        ]


class Judge:
    """Follows one chain, and keeps the registers that it has shown to matter."""

    def __init__(self, export: Export, entry: int) -> None:
        self.export, self.entry = export, entry
        self.versions = export.instructions[entry]
        self.last = export.final[entry]
        self.relevant: set[int] = set()
        self.trusts_pieces_of = 0
        for _, row in self.versions + export.instructions[export.entries[entry]["origin"]]:
            for register in row["writes"] + row["reads"]:
                self.relevant.update(export.follow(register, "merged_into"))

    def matters(self, name: str) -> int:
        register = self.export.ids[name]
        pieces = self.trusts_pieces_of in self.export.follow(register, "parent")
        assert register in self.relevant or pieces, f"{name} has nothing to do with it"
        return register

    def is_made_at(self, step: int) -> bool:
        def nature(row: Row) -> tuple[str, bool]:
            return row["role"], row["opcode"] == "COPY"

        final = nature(self.last)
        # A copy may become a reload, and then a copy again.
        other = max((since for since, row in self.versions if nature(row) != final), default=-1)
        return step == min(since for since, _ in self.versions if since > other)

    def about_instruction(self, step: Row, claim: str) -> Optional[bool]:
        number = step["step"]
        if match := re.fullmatch(NOUN + r" was made when (\S+) was spilled", claim):
            spilled = self.export.ids[match[1]]
            self.relevant.add(spilled)
            own = self.last["subject"] in self.export.follow(spilled, "parent")
            return own and self.is_made_at(number) and step["registers"][0] == spilled
        if re.fullmatch(NOUN + r" (is in the input|was made( out of .*| for a PHI.*)?)", claim):
            if step["kind"] == "move-stores":
                self.trusts_pieces_of = self.last["subject"]
            if step["kind"] == "split":
                self.relevant.add(step["registers"][0])
            return self.is_made_at(number) and ("input" in claim) == (number == 0)
        if claim == "joining its two sides was refused":
            return bool(REFUSALS & {step["kind"], step["rule"]}) and self.entry in step["entries"]
        return None

    def about_register(self, step: Row, claim: str) -> bool:
        export, number = self.export, step["step"]
        if match := re.fullmatch(r"(\S+) was joined into (\S+)", claim):
            joined = export.ids[match[1]]
            self.relevant.add(joined)
            renamed = export.virtual(joined, number)["merged_into"]
            return self.matters(match[2]) in export.follow(renamed, "merged_into")
        name, _, words = claim.partition(" ")
        register = self.matters(name)
        if match := re.fullmatch(r"(got \S+) in place of (\S+)", words):
            if export.virtual(register, step["step"] - 1)["assigned"] != export.ids[match[2]]:
                return False
            words = match[1]
        if match := re.fullmatch(r"(got|went to) ([^ ;]+)(?:; \S+ was blocked: (.*))?", words):
            column = "assigned" if match[1] == "got" else "spill_slot"
            quoted = not match[3] or any(match[3] in row["text"] for row in step["details"])
            place, last = export.ids[match[2]], export.virtual(register, len(export.steps))
            stays = column != "assigned" or last[column] == place
            return quoted and stays and export.becomes(register, number, column, place)
        if match := re.fullmatch(r"was evicted from (\S+) by (\S+)", words):
            self.relevant.add(evictor := export.ids[match[2]])
            held = export.virtual(register, number - 1)["assigned"] == export.ids[match[1]]
            took = export.virtual(evictor, number)["assigned"] and step["registers"][0] == evictor
            return held and took and export.becomes(register, number, "assigned", 0)
        if match := re.fullmatch(r"is a (piece split off|temporary for) ([^ ,]+).*", words):
            self.relevant.add(elder := export.ids[match[2]])
            return (
                export.virtuals[register][0][0] == number
                and elder in export.follow(register, "parent")
                and step["kind"] == ("split" if "piece" in match[1] else "spill-code")
            )
        if words == "was spilled to make room for a neighbour":
            return step["rule"] == "neighbour" and f"neighbour {name}" in step["text"]
        return bool(SETBACKS[words] == step["kind"] and step["registers"][0] == register)

    def judge(self, links: Sequence[Link]) -> None:
        assert links, "the chain is empty"
        for link in links:
            step = self.export.steps[link.step]
            verdict = self.about_instruction(step, link.claim)
            verdict = self.about_register(step, link.claim) if verdict is None else verdict
            assert verdict, f"step {link.step} does not bear out: {link.claim}"
        kinds = [self.export.steps[link.step]["kind"] for link in links]
        assert kinds[-1] in ENDINGS, f"it ends at a step of kind {kinds[-1]}"
        assert any(self.is_made_at(link.step) for link in links), "nothing says who made it"
        borrowed = kinds[0] == "move" and not self.export.entries[self.entry]["origin"]
        if self.last["opcode"] == "COPY":
            self.judge_copy(links, kinds)
        elif not borrowed and kinds[0] != "break-cycle":
            rules = {self.export.steps[link.step]["rule"] for link in links}
            assert CHOICES & {*kinds, *rules}, "no step in it chose to spill"

    def judge_copy(self, links: Sequence[Link], kinds: Sequence[str]) -> None:
        virtuals = [
            set(filter(self.export.virtuals.get, row["writes"] + row["reads"]))
            for _, row in self.versions
        ]
        placed = {self.export.ids.get(link.claim.split()[0]) for link in links}
        for side in next((found for found in reversed(virtuals) if found), set()):
            assert side in placed or not self.export.allocated, "one of its sides is not placed"
        coalescer = [row for row in self.export.heading["passes"] if row["name"] == "coalesce"]
        if coalescer and any(virtuals) and self.versions[0][0] < coalescer[0]["first_step"]:
            plain = all(row["opcode"] != "SUBREG_TO_REG" for _, row in self.versions)
            refused = "refuse-join" in kinds or "coalesce" in kinds  # irc may have the last word
            assert refused or not plain, "nothing says why it was not joined"


def parse(answer: str) -> list[Link]:
    return [Link(int(step), claim) for step, claim in LINK.findall(answer)]


def check_chains(run: Callable[[list[str]], str], path: Path) -> list[list[Link]]:
    """`run` runs passwalk on one function, with more arguments. Returns the chains."""
    run(["-o", str(path)])
    export = Export(path)
    costly = export.costly()
    questions = [word for number, _ in costly for word in ("-c", f"why {number}")]
    answers = run(["--width", "1000", "-c", "goto end", *questions]).split("  Why is ")[1:]
    assert len(answers) == len(costly)
    for (_, entry), answer in zip(costly, answers):
        try:
            Judge(export, entry).judge(parse(answer))
        except (AssertionError, KeyError) as fault:
            raise AssertionError(f"{fault!r}\nWhy is {re.sub(' {6,}', '   ', answer)}") from None
    return [parse(answer) for answer in answers]
