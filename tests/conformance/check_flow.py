"""Compares the dominator tree and the loops that the cfg view shows with those that llc prints."""

import argparse
import re
import sys
from collections import Counter
from dataclasses import dataclass, field

import corpus
from check_intervals import Outcome, builds
from corpus import Build

PRINTERS = "-passes=print<machine-dom-tree>,print<machine-loops>"
WIDTH = "1000"


@dataclass
class Facts:
    """By block number: the immediate dominator; the innermost loop's header and its depth."""

    dominators: dict[str, str] = field(default_factory=dict)
    loops: dict[str, tuple[str, int]] = field(default_factory=dict)
    path: list[str] = field(default_factory=list, compare=False)

    def add_tree_row(self, block: str, depth: int) -> None:
        self.path[depth:] = [block]
        self.dominators[block] = self.path[-2] if depth else ""


def llc_facts(text: str) -> dict[str, Facts]:
    functions: dict[str, Facts] = {}
    for line in text.splitlines():
        if heading := re.fullmatch(r"MachineDominatorTree for machine function: (.*)", line):
            facts = functions[heading[1]] = Facts()
        elif row := re.match(r" +\[(\d+)\] %bb\.(\d+)", line):
            facts.add_tree_row(row[2], int(row[1]) - 1)
        elif loop := re.match(r" *Loop at depth (\d+) containing: (.*)", line):
            # An inner loop follows the one around it.
            (header,) = re.findall(r"%bb\.(\d+)<header>", loop[2])
            for block in re.findall(r"%bb\.(\d+)", loop[2]):
                facts.loops[block] = header, int(loop[1])
    return functions


def shown_facts(view: str) -> Facts:
    facts = Facts()
    tree = view.partition("\n")[0].index("dominator tree")
    for row in view.splitlines():
        box = re.search(r"╭─[─▼]─ bb\.(\d+) ", row)
        if not box or "never reached" in row:
            continue
        facts.add_tree_row(box[1], (row.index("bb.", tree) - tree) // 2)
        if loop := re.search(r"(?:loop header|in loop bb\.(\d+))(?:, depth (\d+))?", row):
            facts.loops[box[1]] = loop[1] or box[1], int(loop[2] or 1)
    return facts


def check(build: Build) -> Outcome:
    mir = build.mir()
    llc = ["llc-22", PRINTERS, "-o", "/dev/null"]
    expected = llc_facts(corpus.cached(f"{build.name}.flow", llc, mir, stream="stderr").read_text())
    command = [corpus.PASSWALK, str(mir), "--passes", "none", "--width", WIDTH]
    for name in expected:
        command += ["-c", f"function {name}", "-c", "help no-such-word", "-c", "show cfg"]
    printed = corpus.run(["env", "LC_ALL=C.UTF-8", *command]).stdout.decode()
    views = re.split(r"Nothing matches.*\n", printed)[1:]
    outcome = Outcome()
    if not expected or len(views) != len(expected):
        outcome.problems.append(f"{mir}: {len(views)} views of llc's {len(expected)} functions")
    for (name, theirs), view in zip(expected.items(), views):
        outcome.counts["functions"] += 1
        outcome.counts["blocks"] += len(theirs.dominators)
        outcome.counts["loops"] += len(set(theirs.loops.values()))
        if shown_facts(view) != theirs:
            outcome.counts["different"] += 1
            outcome.problems.append(f"passwalk {mir} -f {name} -c 'show cfg' differs from llc")
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part of the corpus")
    parser.add_argument("--target", choices=corpus.TRIPLES, action="append")
    arguments = parser.parse_args()

    total: Counter[str] = Counter()
    for target in arguments.target or (["x86-64"] if arguments.quick else corpus.TRIPLES):
        counts: Counter[str] = Counter()
        for outcome in corpus.in_parallel(check, builds(target, (), arguments.quick)):
            counts.update(outcome.counts)
            total["failed" if outcome.problems else "passed"] += 1
            for problem in outcome.problems:
                print(problem)
        if not counts["loops"]:
            print("no loop was compared")
            total["failed"] += 1
        figures = ("functions", "blocks", "loops", "different")
        print(f"{target}:", ", ".join(f"{counts[name]} {name}" for name in figures), flush=True)
    print(f"flow: {total['passed']} passed, {total['failed']} failed")
    return bool(total["failed"])


if __name__ == "__main__":
    sys.exit(main())
