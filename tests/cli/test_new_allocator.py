"""Builds the allocator that the architecture page shows, and uses it."""

import json
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from program import PROGRAM, ROOT, ProgramTest, commands

sys.path.append(str(ROOT / "tests/conformance"))
from chains import check_chains  # noqa: E402

SAMPLE = "sample:pressure"


class NewAllocator(ProgramTest):
    @classmethod
    def setUpClass(cls):
        """The linker takes the table from the copy with the new row, and not from the library."""
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        page = (ROOT / "docs/internals/architecture.md").read_text()
        section = page.split("## Adding an allocator")[1]
        (folder / "in_order.c").write_text(re.search(r"(?s)```c\n(.*?)```", section)[1])
        row = re.search(r"`(ROW\(\w+\))`", section)[1]
        table = (ROOT / "engine/passes/allocate/allocate.c").read_text()
        (folder / "table.c").write_text(re.sub(r"(?m)ROW\(\w+\)$", rf"\g<0> {row}", table))
        build = Path(PROGRAM).parent
        cls.program = folder / "passwalk"
        compiler, libraries = map(shlex.split, (build / "link-flags").read_text().splitlines())
        subprocess.run(
            [*compiler, "-Werror", "-o", cls.program, *folder.glob("*.c"),
             build / "tui/app/main.o", build / "libpasswalk.a", *libraries],
            cwd=ROOT,
            check=True,
        )

    def use(self, *arguments):
        return subprocess.run(
            [self.program, SAMPLE, "-a", "in-order", *arguments],
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    def steps(self, *lines):
        path = self.folder / "steps.jsonl"
        self.use(*commands(*lines, f"export {path}"))
        return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))[1:]

    def test_its_allocation_is_proved_and_why_is_true_of_it(self):
        self.assertEqual(self.steps()[-1]["kind"], "checked")
        for options, words in (((), "was evicted"), (("-k", "6"), "found no register free")):
            chains = check_chains(lambda more: self.use(*options, *more), self.folder / "t.jsonl")
            self.assertIn(words, "\n".join(link.claim for chain in chains for link in chain))

    def test_it_obeys_try(self):
        for change, kinds, words in (
            ("spill %0", {"spill"}, "Override: spill"),
            ("assign %0 $r14", {"assign", "evict"}, "to $r14"),
        ):
            (step,) = (step for step in self.steps(f"try {change}") if step["rule"] == "override")
            self.assertIn(step["kind"], kinds)
            self.assertIn(words, step["text"])

    def test_the_quiz_asks_about_both_of_its_choices(self):
        steps = self.steps()
        for words in ("Which register is free", "which of these is spilled"):
            step = next(s for s in steps if s["question"] and words in s["question"]["text"])
            replies = {row["verdict"]: row["text"] for row in step["question"]["answers"]}
            for verdict, mark in (("chosen", "✓"), ("wrong", "✗")):
                lines = f"goto {step['step'] - 1}", "quiz", f"answer {replies[verdict]}"
                self.assertIn(mark, self.use(*commands(*lines)))


if __name__ == "__main__":
    unittest.main()
