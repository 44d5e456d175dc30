"""Compares dead-lanes and rename-subregs with LLVM's passes, run on the same machine IR."""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

import corpus
import random_lanes
from check_intervals import FORCE_LANES
from corpus import Build

COMPILED = "compiled code"
QUICK_LIBRARIES = ("segments", "tuples")
BODY = re.compile(r"^name: +(.*?)$.*?^body: +\|\n(.*?)^\.\.\.$", re.MULTILINE | re.DOTALL)
OPERAND = re.compile(r"((?:(?:dead|undef|killed|early-clobber) )*)%(\d+)(\.\w+)?")


class Operand(NamedTuple):
    register: str
    part: str
    dead: bool
    undef: bool


Lines = list[tuple[str, list[Operand]]]
Listing = dict[str, Lines]  # by function


def parse_listing(mir: str) -> Listing:
    """Only the lines that name a virtual register."""
    return {
        name: [
            (line.strip(), [Operand(n, part, "dead" in f, "undef" in f) for f, n, part in found])
            for line in body.splitlines()
            if (found := OPERAND.findall(line.partition(" :: ")[0]))
        ]
        for name, body in BODY.findall(mir)
    }


def flags_added(before: Listing, after: Listing) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, lines in before.items():
        for (_, old), (_, new) in zip(lines, after[name], strict=True):
            counts["dead"] += sum(one.dead for one in new) - sum(one.dead for one in old)
            counts["undef"] += sum(one.undef for one in new) - sum(one.undef for one in old)
    return counts


def registers_added(before: Listing, after: Listing) -> Counter[str]:
    def count(listing: Listing) -> int:
        return len({(n, o.register) for n in listing for _, line in listing[n] for o in line})

    return Counter(registers=count(after) - count(before))


def without_numbers(listing: Listing) -> Listing:
    """llc renumbers the registers of a function that does not list them."""
    return {
        name: [(text, [one._replace(register="") for one in operands]) for text, operands in lines]
        for name, lines in listing.items()
    }


def by_component(listing: Listing) -> Listing:
    """Numbers the registers as they appear. An undef read may name any of them."""
    renumbered: Listing = {}
    for name, lines in listing.items():
        numbers: dict[str, str] = {}
        renumbered[name] = []
        for text, operands in lines:
            defs = len(OPERAND.findall(text.rpartition(" = ")[0]))
            named = [
                one._replace(
                    register=numbers.setdefault(one.register, str(len(numbers))), dead=False
                )
                for index, one in enumerate(operands)
                if index < defs or not one.undef
            ]
            renumbered[name].append((text, named))
    return renumbered


class Comparison(NamedTuple):
    ours: str
    theirs: str
    stop: str
    normalise: Callable[[Listing], Listing]
    added: Callable[[Listing, Listing], Counter[str]]
    must_add: tuple[str, ...]
    generate: Callable[[random.Random, int], str]


COMPARISONS = (
    Comparison(
        "dead-lanes",
        "detect-dead-lanes",
        "-stop-before=detect-dead-lanes",
        without_numbers,
        flags_added,
        ("dead", "undef"),
        random_lanes.copies,
    ),
    Comparison(
        "rename-subregs",
        "rename-independent-subregs",
        corpus.AFTER_COALESCER,
        by_component,
        registers_added,
        ("registers",),
        random_lanes.partial_defs,
    ),
)


def differences(theirs: Listing, ours: Listing) -> Iterator[str]:
    for name, lines in theirs.items():
        for expected, actual in zip([*lines, ("", [])], [*ours.get(name, []), ("", [])]):
            if expected[1] != actual[1]:
                yield f"{name}\n  llc:      {expected[0]}\n  passwalk: {actual[0]}"
                break


def has_more_flags(theirs: Lines, ours: Lines) -> bool:
    """Whether passwalk has every flag that LLVM has, and others."""
    expected, actual = ([one for _, line in lines for one in line] for lines in (theirs, ours))
    return (
        expected != actual
        and len(expected) == len(actual)
        and all(
            one[:2] == other[:2] and one.dead <= other.dead and one.undef <= other.undef
            for one, other in zip(expected, actual)
        )
    )


def compare(comparison: Comparison, mir: Path, exact: bool) -> Counter[str]:
    """Unless it must be exact, passwalk may add flags of its own, which the checker judges."""
    llc = ["llc-22", FORCE_LANES, f"-run-pass={comparison.theirs}", "-o", "-"]
    theirs = parse_listing(corpus.cached(f"{mir.stem}.{comparison.ours}.mir", llc, mir).read_text())
    command = [corpus.PASSWALK, str(mir), "--lanes", "on", "--passes", f"{comparison.ours},check"]
    ours = parse_listing(corpus.run([*command, "--emit", "mir"]).stdout.decode())
    expected, actual = comparison.normalise(theirs), comparison.normalise(ours)
    sharper = [name for name in expected if has_more_flags(expected[name], actual.get(name, []))]
    sharper = sharper if not exact and comparison.ours == "dead-lanes" else []
    problems = list(differences({n: expected[n] for n in expected if n not in sharper}, actual))
    for problem in problems[:3]:
        print(f"{' '.join(command[1:])} -f {problem}")
    counts = comparison.added(parse_listing(mir.read_text()), theirs)
    counts.update(functions=len(theirs), different=len(problems), sharper=len(sharper))
    return counts


def builds(quick: bool) -> Iterator[Build]:
    for target in corpus.TRIPLES:
        sources = corpus.library_sources(target)
        if quick:
            sources = [source for source in sources if source.name.startswith(QUICK_LIBRARIES)]
        for source in [*sources, *map(corpus.csmith_source, range(1, 1 if quick else 11))]:
            yield Build(source, target, llc_flags=(FORCE_LANES,))


def passes(comparison: Comparison, what: str, files: list[Path]) -> bool:
    counts: Counter[str] = Counter()
    for more in corpus.in_parallel(lambda mir: compare(comparison, mir, what == COMPILED), files):
        counts.update(more)
    added = ", ".join(f"{counts[name]} {name}" for name in comparison.must_add)
    print(f"{comparison.ours}, {what}: {counts['functions']} functions, adding {added}; ", end="")
    print(f"{counts['different']} different, {counts['sharper']} with more flags", flush=True)
    agree = not counts["different"] and counts["sharper"] <= counts["functions"] // 100
    return agree and all(counts[name] for name in comparison.must_add)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small, fixed part of the corpus")
    quick = parser.parse_args().quick
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for comparison in COMPARISONS:
            compiled = corpus.in_parallel(lambda build: build.mir(comparison.stop), builds(quick))
            results.append(passes(comparison, COMPILED, list(compiled)))
            generated = Path(folder) / "random.mir"
            generated.write_text(comparison.generate(random.Random(1), 150 if quick else 1000))
            results.append(passes(comparison, "random code", [generated]))
    print(f"lanes: {sum(results)} passed, {len(results) - sum(results)} failed")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
