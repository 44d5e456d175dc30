"""Functions that differ only by accident come out of canonicalize as the same text."""

import random
import re
import unittest

from program import ROOT, ProgramTest, commands

REAL = sorted((ROOT / "samples").glob("*.mir"))
LOOSE = re.compile(r" +(%\d+):\w+ = (?!PHI)(?!.*::)")


def permute(text, pattern, generator):
    """Shuffles the numbers that the pattern finds."""
    numbers = sorted(set(re.findall(pattern, text)))
    shuffled = dict(zip(numbers, generator.sample(numbers, len(numbers))))
    return re.sub(pattern, lambda found: shuffled[found[0]], text)


def renumber(text, seed):
    generator = random.Random(seed)
    head, name, rest = text.partition("\nname:")
    registers = r"(?<=%)\d+|(?<=  - \{ id: )\d+(?=, class)"
    rest = permute(permute(rest, registers, generator), r"(?<=bb\.)\d+", generator)
    return head + name + rest


def swap_neighbours(text):
    """Swaps independent arithmetic that stands side by side."""
    lines, index = text.split("\n"), 0
    while index + 1 < len(lines):
        pair = lines[index], lines[index + 1]
        first, second = map(LOOSE.match, pair)
        physical = re.search(r"\$(?!noreg)", "".join(pair).replace("dead $eflags", ""))
        if first and second and not physical and not re.search(first[1] + r"\b", pair[1]):
            lines[index + 1], lines[index] = pair
            index += 1
        index += 1
    return "\n".join(lines)


class Canonicalize(ProgramTest):
    NAME = "other.mir"

    def code(self, path, *more, passes="canonicalize"):
        return self.output(path, "--passes", passes, "--verify", "--emit", "code", *more)

    def test_numbering_makes_no_difference(self):
        for path in REAL:
            for seed in range(2):
                with self.subTest(path=path.name, seed=seed):
                    other = self.write(renumber(path.read_text(), seed))
                    self.assertNotEqual(*(self.code(p, passes="none") for p in (path, other)))
                    self.assertEqual(self.code(other), self.code(path))

    def test_the_order_of_independent_instructions_makes_no_difference(self):
        swapped = 0
        for path in REAL:
            text = swap_neighbours(path.read_text())
            swapped += text != path.read_text()
            self.assertEqual(self.code(self.write(text)), self.code(path), path.name)
        self.assertGreaterEqual(swapped, 2)

    def test_a_real_difference_remains(self):
        path = ROOT / "samples/21-checksum.mir"
        text = re.sub(r"(SHR32ri [^,]*), 3,", r"\1, 4,", path.read_text())
        self.assertNotEqual(self.code(self.write(text)), self.code(path))

    def test_what_it_writes_reads_back_and_is_canonical_already(self):
        for path in REAL:
            written = self.write(self.output(path, "--passes", "canonicalize", "--emit", "mir"))
            _, steps = self.trace(written, "--passes", "canonicalize")
            self.assertEqual([step["kind"] for step in steps], ["input", "nothing"], path.name)

    def test_the_checker_accepts_what_is_allocated_afterwards(self):
        passes = "canonicalize,phi-elim,two-address,intervals,coalesce,allocate,rewrite,check"
        for path in REAL:
            if "vscale" in path.read_text():  # scalable vectors are not allocated
                continue
            _, steps = self.trace(path, "--passes", passes, "--verify")
            self.assertEqual(steps[-1]["kind"], "checked")

    def test_the_samples_twins_become_one(self):
        first, second = (self.code("sample:canonical", "-f", name) for name in ("area", "twin"))
        self.assertEqual(first.replace("area", "twin"), second)

    def test_compare_sees_through_numbering_and_with_canonical_through_order(self):
        path = ROOT / "samples/21-checksum.mir"
        same = "The code is the same after every pass"
        renumbered = self.write(renumber(path.read_text(), 1))
        self.assertIn(same, self.output(path, "--passes", "none", "-c", f"compare {renumbered}"))
        swapped = self.write(renumber(swap_neighbours(path.read_text()), 1))
        plain, canonical = f"compare {swapped}", f"compare canonical {swapped}"
        self.assertNotIn("No line differs", self.output(path, *commands(plain)))
        self.assertIn("No line differs", self.output(path, *commands(canonical)))


if __name__ == "__main__":
    unittest.main()
