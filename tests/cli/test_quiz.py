"""The quiz, driven with -c."""

import re

from program import ProgramTest, commands, lesson_files
from replay import Replay


def texts(question, *verdicts):
    return [answer["text"] for answer in question["answers"] if answer["verdict"] in verdicts]


def replies(question):
    """Pairs of a reply and whether it is right."""
    valid, wrong = texts(question, "chosen", "right"), texts(question, "wrong")
    if question["form"] == "set":
        yield " ".join(reversed(valid)) or "none", True
        yield from ((" ".join([*valid, extra]), False) for extra in wrong)
        if valid:
            yield " ".join(valid[1:]) or "none", False
        return
    if question["form"] == "whether":
        wrong = {"yes", "no"} - set(valid)
    yield from ((reply, True) for reply in valid)
    yield from ((reply, False) for reply in wrong)


class Quiz(ProgramTest):
    def quiz(self, name, *lines):
        return self.output(f"sample:{name}", "--width", "300", *commands(*lines))

    def test_every_lesson_takes_each_valid_answer_and_no_other(self):
        for path in lesson_files():
            _, steps = self.trace(f"sample:{path.stem[3:]}")
            lines, expected = [], []
            for step in (step for step in steps if step["question"]):
                for reply, right in replies(step["question"]):
                    lines += ["quiz again", f"goto {step['step'] - 1}", "quiz", f"answer {reply}"]
                    expected.append((str(step["step"]), "✓" if right else "✗"))
            with self.subTest(path.name):
                shown = self.quiz(path.stem[3:], *lines)
                self.assertEqual(re.findall(r"(?m)^step (\d+) .*\n([✓✗])", shown), expected)

    def test_the_valid_registers_are_those_that_the_intervals_leave_free(self):
        asked = 0
        for allocator in ("greedy", "linear-scan"):
            options = ["-a", allocator, "-k", "3", "--passes", "allocate"]
            heading, steps = self.trace("sample:liveness", *options)
            names = {register["id"]: register["name"] for register in heading["registers"]}
            replay = Replay(heading)
            for step in steps:
                if step["question"] and "is free" in step["question"]["text"]:
                    reg = re.search(r"of ([\w']+)", step["question"]["text"])[1]
                    spans = self.spans(replay)
                    taken = {
                        names[row["assigned"]]
                        for row in replay.rows["virtuals"].values()
                        if row["assigned"] and spans[names[row["register"]]] & spans[reg]
                    }
                    free = {"$r1", "$r2", "$r3"} - taken or {"none"}
                    self.assertEqual(set(texts(step["question"], "chosen", "right")), free)
                    asked += 1
                replay.take(step)
        self.assertGreater(asked, 8)

    def spans(self, replay):
        def point(slot):
            return int(slot[:-1]) // 4 + "Berd".index(slot[-1])

        return {
            line.split()[0]: {
                at
                for start, end in re.findall(r"\[(\w+),(\w+):", line)
                for at in range(point(start), point(end))
            }
            for line in replay.intervals()
        }

    def test_another_valid_answer_is_accepted_and_told_apart(self):
        shown = self.quiz("calls", "goto 4", "quiz", "answer R2")
        self.assertIn("✓ Right: it is free. passwalk chose $r1, which is as valid.", shown)

    def test_a_wrong_answer_is_explained(self):
        shown = self.quiz("calls", "goto 3", "quiz", "answer $r2")
        self.assertIn("Not $r2: the call at 64 destroys it while q is live.", shown)
        self.assertIn("The answer is $r3.", shown)
        shown = self.quiz("liveness", "goto 2", "quiz", "answer {t, s}")
        self.assertIn("Not t: the block writes it before any read. You left out i:", shown)

    def test_the_score_counts_each_question_once(self):
        lines = ["quiz", "answer s", "goto 0", "quiz", "answer none", "quiz", "answer", "quiz off"]
        self.assertIn("The quiz is off: 1 of 2 right, 1 skipped.", self.quiz("liveness", *lines))
        lines = ["quiz", "answer y", "quiz", "answer NO", "quiz"]
        self.assertIn("after this step: 2 of 2 right.", self.quiz("coalescing", *lines))

    def test_the_answer_is_not_shown_while_the_question_is_open(self):
        shown = self.quiz("ssa", "goto 4", "quiz", "show code", "show steps")
        self.assertIn("which blocks get a new PHI for x?", shown)
        self.assertNotRegex(shown, r"φ|phi\(|Place a PHI")

    def test_nor_do_the_views_of_allocation_show_it(self):
        for name, step, view, answer in [
            ("calls", 3, "registers", "✓"),
            ("colouring", 2, "graph", "simplify "),
            ("colouring", 2, "registers", "simplify "),
        ]:
            shown = self.quiz(name, f"goto {step}", f"show {view}", "quiz", f"show {view}")
            before, during = shown.split("Give one answer")
            self.assertIn(answer, before)
            self.assertNotIn(answer, during)

    def test_a_remark_that_the_quiz_passes_over_stands_above_the_question(self):
        self.assertRegex(self.quiz("ssa", "quiz"), r"dominance frontier is where .*\n+Edges meet")

    def test_leaving_brings_the_reason_back(self):
        shown = self.quiz("calls", "goto 3", "quiz", "quiz off", "show step")
        self.assertTrue(shown.endswith(self.quiz("calls", "goto 3", "show step")))

    def test_what_is_no_answer_is_refused(self):
        for words, name, *lines in [
            ("no question is open", "calls", "answer $r1"),
            ("There is no 'r9' here", "calls", "quiz", "answer r9"),
            ("just one answer", "calls", "quiz", "answer r1 r2"),
            ("Answer yes or no", "coalescing", "quiz", "answer maybe"),
            ("quiz takes off", "calls", "quiz now"),
            ("a number from 1 to", "calls", "lesson 99"),
        ]:
            self.assert_fails(2, words, f"sample:{name}", *commands(*lines))

    def test_a_large_function_has_no_questions(self):
        source = "x = 1\n" + "x = x + 1\n" * 300 + "return x\n"
        self.assert_fails(2, "more than 250", "-", "--format", "tac", "-c", "quiz", input=source)
