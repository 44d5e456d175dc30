"""Long series of like decisions share steps, and lose nothing by it."""

import re
import unittest

from program import SourceTest

EXITS = 150


class Series(SourceTest):
    NAME = "wide.tac"
    SOURCE = (
        "x = 0\n"
        + "".join(f"x = x + {number}\nif n == {number} goto done\n" for number in range(EXITS))
        + "done: return x\n"
    )

    def test_every_decision_is_a_sentence_or_a_row(self):
        _, steps = self.trace(self.write(self.SOURCE))
        for pattern, count in [
            (r"The x assigned at \d+ becomes (x\.\d+)", EXITS + 2),
            (r"(?:Split|Keep) the edge from (\S+) to done", EXITS),
            (r"registers into \d+ instructions? of ([^\s,]+)|^(\S+) names no virtual", None),
        ]:
            found, used = [], 0
            for step in steps:
                texts = [step["text"], *(detail["text"] for detail in step["details"])]
                here = [match[0] for text in texts if (match := re.search(pattern, text))]
                found += here
                used += bool(here)
            with self.subTest(pattern):
                self.assertEqual(len(set(found)), count or len(found))
                self.assertGreaterEqual(len(found), EXITS)
                self.assertLessEqual(used, 24)

    def test_the_program_still_runs(self):
        self.assertEqual(self.printed(self.SOURCE, 100), f"{sum(range(101))}\n")


if __name__ == "__main__":
    unittest.main()
