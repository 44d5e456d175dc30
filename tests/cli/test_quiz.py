"""The quiz, driven with -c."""

import random
import re
import unittest

from program import ProgramTest, commands, lesson_files
from replay import Replay


PAIR = ".registers 2\n.allocator irc\n.passes allocate, rewrite\np = M[0]\nq = M[1]\n"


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
        self.assertRegex(shown, r"goes on with yours\.\s+Override: assign \S+ to \$r2")

    def marks(self, source, *lines):
        shown = self.output(self.write(source), "--width", "300", *commands(*lines))
        return re.findall(r"(?m)^[✓✗].*", shown)

    def test_a_parameter_is_live_into_the_first_block(self):
        source = ".passes liveness\nOne: y = x + 1\nTwo: return y\n"
        marks = self.marks(source, "quiz", "answer y", "quiz", "answer x")
        self.assertEqual(marks, ["✓ Right."] * 2)

    def test_the_next_question_follows_from_the_students_own_choice(self):
        start = [PAIR + "return p, q\n", "goto 3", "quiz", "answer r2", "quiz"]
        self.assertEqual([mark[0] for mark in self.marks(*start, "answer r1")], ["✓", "✓"])
        self.assertIn("its neighbour q has $r2", self.marks(*start, "answer r2")[1])

    def test_the_graph_shows_the_edge_that_a_colour_is_marked_by(self):
        file = self.write(PAIR + "return p, q\n")
        shown = self.output(file, *commands("goto 4", "quiz", "show graph"))
        self.assertRegex(shown, r"p +interferes with q\n.* q +\$r1 +stacked neighbours: p\n")

    def test_any_series_of_valid_choices_is_followed_in_one_run_that_can_be_repeated(self):
        chance = random.Random(1)
        for allocator in ("chaitin", "irc", "dsatur", "poletto", "belady", "linear-scan", "greedy"):
            start = ["sample:comparison", "-k", "3", "-a", allocator]
            lines, chosen, at = [], [], 0
            while len(chosen) < 4:
                steps = self.trace(*start, *commands(*lines))[1]
                for step, reply in chosen:
                    self.assertEqual(texts(steps[step]["question"], "chosen"), [reply], allocator)
                open_choices = [
                    (step["step"], chance.choice(others))
                    for step in steps[at + 1:]
                    if step["question"] and step["kind"] in ("simplify", "select", "assign")
                    if (others := texts(step["question"], "right"))
                ]
                if not open_choices:
                    break
                at, reply = chance.choice(open_choices[:2])
                chosen.append((at, reply))
                lines += [f"goto {at - 1}", "quiz", f"answer {reply}"]
            self.assertTrue(chosen, allocator)
            code = self.folder / "followed.tac"
            more = commands(*lines, "quiz off", "runs", "goto end", "show code")
            shown = self.output(*start, *more, "-o", code)
            self.assertIn(f"{len(chosen)} of {len(chosen)} right", shown)
            self.assertRegex(shown, r"\*2 ")
            self.output("sample:comparison", "-k", "3", "--check", code)

    def test_a_spill_is_marked_by_the_rule_that_the_question_gives(self):
        source = PAIR + "s = M[2]\np = p + s\nprint p\nprint q\nprint q\nprint p\n"
        self.assertEqual(self.marks(source, "quiz", "answer s"), ["✓ Right: it has 2 / 2 = 1."])
        marks = self.marks(source, "quiz edges", "answer p-q p-s q-s", "quiz", "answer s")
        self.assertEqual(marks, ["✓ Right.", "✓ Right: it has 2 / 2 = 1."])

    def test_nodes_that_may_not_be_spilled_are_named_in_the_question(self):
        steps = self.trace("sample:pressure", "-a", "briggs", "-k", "4")[1]
        barred = [
            (answer["text"], step["question"]["text"].partition("Leave out")[2])
            for step in steps
            for answer in (step["question"] or {"answers": []})["answers"]
            if "too short" in answer["reason"] and answer["verdict"] == "wrong"
        ]
        self.assertTrue(barred)
        for name, named in barred:
            self.assertIn(name, re.findall(r"%\w+", named))

    def test_the_edges_are_asked_for_and_may_be_written_in_any_way(self):
        for reply, comment in [
            ("w-x, x - y, z--y  W-z", "✓ Right."),
            ("w-x x-y y-z", "You left out w-z"),
            ("w-x x-y y-z z-w y-w", "Not w-y: neither is written while the other is live"),
        ]:
            self.assertIn(comment, self.quiz("colouring", "quiz", f"answer {reply}"))
        self.assert_fails(2, "There is no 'w'", "sample:colouring", *commands("quiz", "answer w x"))
        source = PAIR + "a = M[2]\nb = M[3]\nc = M[4]\nd = M[5]\n"
        source += "print a, b\nprint c, d\nprint p, q\n"
        self.assertEqual(self.marks(source, "quiz edges", "answer q a b c d"), ["✓ Right."])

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


if __name__ == "__main__":
    unittest.main()
