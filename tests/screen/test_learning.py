"""A student goes through the lessons and takes the quiz, at 80 by 24."""

import re
import unittest

from terminal import ROOT, TerminalTest


def squeezed(text):
    return re.sub(r"[\s#┃]", "", text)


class Learning(TerminalTest):
    def test_the_lessons_follow_each_other_and_no_word_of_theirs_is_cut_off(self):
        self.start()
        self.expect("enter open")
        self.press("Enter")
        for number, path in enumerate(sorted((ROOT / "samples").glob("*.tac")), 1):
            if not path.read_bytes().startswith(b"# Lesson "):
                break
            self.expect(f"(?s)step 0 of.*Lesson {number}: .*q quit")
            seen = self.screen()
            last = int(self.expect(r"step 0 of (\d+)")[1])
            for step in range(1, last + 1):
                self.press("Right")
                self.expect(f"step {step} of")
                seen += self.screen()
            comment = re.match(r"(#.*\n)+", path.read_text(encoding="utf-8"))[0]
            for passage in re.split(r"@[a-z/-]+:", comment):
                self.assertIn(squeezed(passage), squeezed(seen))
            self.expect("x (next lesson|real code)")
            self.type("x")
        self.expect("That was the last lesson")

    def test_the_picker_leads_to_the_compiled_functions(self):
        self.start()
        self.expect("> real code")
        self.type(">")
        self.expect(r"\((x86-64|AArch64|RISC-V)")

    def test_answering_skipping_and_leaving(self):
        self.start("sample:liveness")
        self.expect("z quiz")
        self.type("z")
        self.expect("out set of Exit(.|\n)*your answer:")
        self.assertNotRegex(self.screen(), "[●┴┼φ]")
        self.press("Tab")
        self.enter("nonsense")
        self.expect("There is no 'nonsense' here")
        self.assertIn("the chart is hidden", self.screen())
        self.enter("s")
        self.expect("1 of 1 right(.|\n)*✓ Right")
        self.press("Right")
        self.expect("out set of Body")
        self.press("Enter")
        self.expect("Skipped. The answer is s i")
        self.press("Right")
        self.expect("out set of Loop")
        self.press("Escape")
        self.expect("The quiz is off: 1 of 1 right, 1 skipped")
        self.press("Right")
        self.expect("Round 1, Loop: its in set gains")
        self.enter(":q")
        self.expect_shell(0)


if __name__ == "__main__":
    unittest.main()
