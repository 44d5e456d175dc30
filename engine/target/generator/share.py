"""Shortens a description to what differs from another: share.py OTHER.target < NEW > SHORT"""

import sys
from collections import defaultdict
from pathlib import Path

NAMED = ("part", "unit", "register", "class", "alias", "mask")
REWRITES = ("commute", "three-address", "fold")


def opcodes_of(lines: list[str]) -> dict[str, list[str]]:
    """Each opcode's signature, and then its rewrites."""
    facts: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        kind, _, rest = line.partition(" ")
        if kind == "opcodes":
            signature, _, names = line.partition(" -> ")
            for name in names.split():
                facts[name].append(signature)
        elif kind in REWRITES:
            facts[rest.split()[0]].append(line)
    return facts


def main() -> None:
    other = Path(sys.argv[1])
    theirs, ours = other.read_text().splitlines(), sys.stdin.read().splitlines()
    known, their_opcodes = set(theirs), opcodes_of(theirs)
    changed = {name for name, facts in opcodes_of(ours).items() if facts != their_opcodes[name]}
    for line in filter(None, ours):
        kind, _, rest = line.partition(" ")
        if kind == "opcodes":
            signature, _, names = line.partition(" -> ")
            if kept := [name for name in names.split() if name in changed]:
                print(signature, "->", *kept)
        elif kind in REWRITES:
            if rest.split()[0] in changed:
                print(line)
        elif kind not in NAMED or line not in known:
            print(line)
        if kind == "target":
            print("like", other.stem)


if __name__ == "__main__":
    main()
