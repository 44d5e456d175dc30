#!/usr/bin/env python3
"""Prints the code and the intervals at every step, from a .jsonl export alone.

usage: replay.py FILE.jsonl
"""

import json
import sys
from itertools import accumulate

KEYS = {
    "instructions": ["entry"],
    "blocks": ["block"],
    "frequencies": ["block"],
    "gaps": ["entry"],
    "virtuals": ["register"],
    "segments": ["register", "lanes", "start_slot"],
}


class Replay:
    """The snapshot after the steps that it has taken."""

    def __init__(self, heading):
        self.heading = heading
        self.rows = {table: {} for table in KEYS}

    def take(self, step):
        for table, columns in KEYS.items():
            for row in step["ended"][table]:
                del self.rows[table][tuple(row[column] for column in columns)]
            for row in step["began"][table]:
                self.rows[table][tuple(row[column] for column in columns)] = row

    def entries(self):
        return [e for e in self.heading["entries"] if (e["id"],) in self.rows["instructions"]]

    def code(self):
        return [self.rows["instructions"][entry["id"],]["text"] for entry in self.entries()[:-1]]

    def intervals(self, in_full=False):
        """Each virtual register's segments in LLVM's notation; in full, values and subranges."""
        numbered = [e["id"] for e in self.entries() if e["kind"] not in ("debug", "bundled")]
        distances = [self.rows["gaps"].get((entry,), {"distance": 16}) for entry in numbered]
        numbers = dict(zip(numbered, accumulate((row["distance"] for row in distances), initial=0)))

        def order(slot):
            return numbers[slot // 4], slot % 4

        def name(slot):
            return f"{numbers[slot // 4]}{'Berd'[slot % 4]}"

        def spell(lanes, rows):
            rows = sorted(rows, key=lambda row: order(row["start_slot"]))
            defs = sorted({row["def_slot"] for row in rows}, key=order)
            segments = "".join(
                f"[{name(r['start_slot'])},{name(r['end_slot'])}:{defs.index(r['def_slot'])})"
                for r in rows
            )
            values = [f"{n}@{name(d)}{'' if d % 4 else '-phi'}" for n, d in enumerate(defs)]
            return " ".join([f"L{lanes:016X}"] * bool(lanes) + [segments] + values * in_full)

        ranges = {}
        for row in self.rows["segments"].values():
            ranges.setdefault(row["register"], {}).setdefault(row["lanes"] % 2**64, []).append(row)
        for register in self.heading["registers"]:
            if register["kind"] == "virtual" and register["id"] in ranges:
                parts = sorted(ranges[register["id"]].items())[:None if in_full else 1]
                yield " ".join([register["name"]] + [spell(*part) for part in parts])


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as lines:
        replay = Replay(json.loads(next(lines)))
        for step in map(json.loads, lines):
            replay.take(step)
            print(f"step {step['step']}", *replay.code(), sep="\n")
            print("", *replay.intervals(in_full=True), "", sep="\n")
