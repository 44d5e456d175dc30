"""A lesson keeps its remarks under any options that leave its steps as they are."""

import unittest

from program import ProgramTest, commands


class Remarks(ProgramTest):
    def remarks(self, lesson, *options):
        _, steps = self.trace("sample:" + lesson, *options)
        return [(step["step"], row["text"])
                for step in steps for row in step["details"] if row["kind"] == "remark"]

    def test_options_that_change_nothing(self):
        for lesson, *options in (
            ("colouring", "-a", "irc"),
            ("colouring", "-a", "IRC", "-k", "2", "--phi", "early"),
            ("colouring", "--passes", "allocate,rewrite", "--stop-after", "rewrite"),
            ("splitting", "-a", "greedy", "--no-check"),
            ("parallel-moves", "--phi", "late"),
            ("swap", "-a", "irc", "-k", "9"),
        ):
            with self.subTest(lesson=lesson, options=options):
                self.assertTrue(self.remarks(lesson))
                self.assertEqual(self.remarks(lesson, *options), self.remarks(lesson))

    def test_options_that_change_a_step(self):
        for options in (["-a", "greedy"], ["-k", "3"], ["--stop-after", "allocate"]):
            self.assertEqual(self.remarks("colouring", *options), [])

    def test_a_what_if_that_returns_to_the_lesson(self):
        query = "sql SELECT count(*) FROM step_details WHERE kind = 'remark'"
        result = self.assert_fails(0, "Run 3", "sample:colouring",
                                   *commands(query, "try k 3", query, "try k 2", query))
        own, changed, again = result.stdout.split()[1::2]
        self.assertEqual((changed, again), ("0", own))


if __name__ == "__main__":
    unittest.main()
