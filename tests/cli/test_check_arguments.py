"""`--check` finds where an answer keeps its arguments and results, and does not guess."""

import itertools
import unittest

from program import run
from test_check_machines import PROVED, UNDECIDED, WRONG, Verdicts


class Arguments(Verdicts):
    def run_answer(self, before, after, arguments):
        result = run(self.write(before, "before.tac"), "--check", self.write(after, "after.tac"),
                     "-c", "runs 2", "-c", f"run {arguments}")
        self.assertEqual(result.stderr, "")
        return result.stdout.splitlines()[-1].strip()

    def test_a_heading_has_as_many_as_the_original(self):
        before, body = "func f(a, b):\nc = a - 1\nreturn c", "$r1 = $r1 - 1\nreturn $r1"
        self.judge(PROVED, before, "func f($r1, $r2):\n" + body)
        for heading, count in ("$r1", "1 parameter"), ("$r1, $r2, $r3", "3 parameters"):
            self.assertIn(f"its heading has {count}, but callers pass the original's 2",
                          self.judge(WRONG, before, f"func f({heading}):\n" + body))

    def test_with_no_heading_they_may_come_in_any_order(self):
        before = "x = a - b\ny = x / c\nprint y, d"
        for a, b, c, d in itertools.permutations(["$r1", "$r2", "$r3", "$r4"]):
            # The spills mention the registers in one order, whatever they bring.
            spills = "".join(f"$stack.{k} = $r{k}\n" for k in range(1, 5))
            said = self.judge(PROVED, before,
                              f"{spills}{a} = {a} - {b}\n{a} = {a} / {c}\nprint {a}, {d}")
            self.assertIn(f"start with `a` in {a}, `b` in {b}, `c` in {c}, `d` in {d}\n", said)

    def test_the_fault_is_shown_in_the_kindest_order(self):
        said = self.judge(WRONG, "c = a + b\nd = c * a\nprint d, b",
                          "$r2 = $r2 + $r1\n$r1 = $r2 * $r1\nprint $r1, $r2")
        self.assertIn("`a` in $r1, `b` in $r2\n    line 3 reads $r2 for `b`, but line 1", said)
        self.assertEqual(said.count(" reads "), 1)

    def test_some_may_go_unread(self):
        said = self.judge(PROVED, "func f(a, b, c, d, e, g, h, i, j):\nx = j - c\nreturn x",
                          "$r1 = $r1 - $r2\nreturn $r1")
        self.assertIn("start with `c` in $r2, `j` in $r1\n", said)

    def test_an_input_too_many_is_wrong(self):
        self.judge(WRONG, "x = a - b\nprint x, a", "$r1 = $r1 - $r2\nprint $r1, $r3")

    def test_beside_a_prescribed_register(self):
        self.judge(PROVED, "x = $r1 + a\nprint x", "$r2 = $r2 + $r1\nprint $r2")

    def test_saving_a_callee_saved_register_unasked_does_no_harm(self):
        self.judge(PROVED, "x = a - 1\nprint x",
                   "$stack.0 = $r3\n$r3 = $r1 - 1\nprint $r3\n$r3 = $stack.0")

    def test_a_phi_may_mention_one_first(self):
        self.judge(PROVED, ".passes ssa\nL: x = b - a\na = a + 1\nif a < x goto L\nprint a",
                   "L: a1 = phi(a0: entry, a2: L)\nx = b0 - a1\na2 = a1 + 1\n"
                   "if a2 < x goto L\nprint a2")

    def test_a_version_of_a_name_is_that_argument(self):
        before = ".passes ssa\nx = a - b\nx = x * c\nreturn x"
        self.judge(PROVED, before, "x1 = a0 - b_0\nx2 = x1 * c.1\nreturn x2")
        for a, b in ("a0", "b0"), ("a", "b"):
            self.assertIn(f"line 1 reads {b} for `a`, but that is `b` as it came in",
                          self.judge(WRONG, before, f"x1 = {b} - {a}\nx2 = x1 * c0\nreturn x2"))

    def test_one_may_start_in_a_slot(self):
        before = ".registers 2\nlive-in: a b c\nd = a - c\nd = d / b\nreturn d"
        body = "$r1 = $r1 - $r2\n$r2 = {}\n$r1 = $r1 / $r2\nreturn $r1"
        for start in "", "live-in: $r1 $r2\n":
            for slot in "M[b_loc]", "$stack.0":
                self.assertIn(f"`a` in $r1, `b` in {slot}, `c` in $r2\n",
                              self.judge(PROVED, before, start + body.format(slot)))
        self.judge(WRONG, before, body.format("M[c_loc]"))
        self.assertEqual(self.run_answer(before, body.format("M[b_loc]"), "20 3 2"), "6")

    def test_a_lost_spill_does_not_pass_for_an_argument(self):
        for slot in "$stack.1", "M[a_loc]":
            for heading in "", "func f(a, b):\n":
                self.assertIn("start with `a` in $r1\n", self.judge(
                    WRONG, heading + "x = a + 1\nprint x",
                    f"$stack.0 = $r1\n$r1 = {slot}\n$r1 = $r1 + 1\nprint $r1"))
        for start in "", "live-in: a b c\n":
            self.judge(WRONG, start + "x = a + b\ny = x * c\nprint y",
                       "live-in: $r1 $r2 $r3\n$r1 = $r1 + $r2\n$r2 = $stack.0\n$r1 = $r1 * $r2\n"
                       "print $r1")

    def test_a_register_that_live_in_leaves_out_takes_no_listed_ones_place(self):
        self.judge(WRONG, "x = a + b\ny = x * c\nprint y",
                   "live-in: $r1 $r2 $r3\n$r1 = $r1 + $r2\n$r1 = $r1 * $r4\nprint $r1")

    def test_a_version_of_one_name_brings_no_other(self):
        for other in "a1", "x0":
            self.assertIn(f"reads {other} for `b`, but nothing has given that a value", self.judge(
                WRONG, ".passes ssa\nx = a - b\nreturn x", f"x1 = a0 - {other}\nreturn x1"))
        self.judge(WRONG, "x = a - b\nreturn x", "$r2 = M[x_loc]\n$r1 = $r1 - $r2\nreturn $r1")

    def test_a_slot_of_the_problem_brings_none(self):
        self.judge(PROVED, "x = M[b_loc]\nprint x, b", "$r1 = M[b_loc]\nprint $r1, $r2")

    def test_an_exported_answer_is_right_again(self):
        before = self.write("func main(a, b, c):\nx = a - c\nprint x", "before.tac")
        for index, load in enumerate(["", "$r2 = M[c_loc]\n"]):
            after = self.write(load + "$r1 = $r1 - $r2\nprint $r1", "after.tac")
            exported = f"{after}.{index}.tac"
            run(before, "--check", after, "-c", "runs 2", "-c", f"export {exported}")
            result = run(before, "--check", exported)
            self.assertEqual(result.returncode, PROVED, result.stdout + result.stderr)

    def test_a_slot_that_one_path_leaves_unwritten_brings_no_result(self):
        self.judge(WRONG, "x = a + 1\nif a < 0 goto L\nprint a\nL: print x",
                   "$r2 = $r1 + 1\nif $r1 < 0 goto L\n$stack.0 = $r2\nprint $r1\n"
                   "L: $r2 = $stack.0\nprint $r2")

    def test_one_may_start_in_a_callee_saved_register_unless_it_is_called(self):
        before = "func f(x, y):\na = x + y\nb = {}(a, x)\nc = b * y\nreturn c"
        after = "$r2 = $r1 + $r3\n$r1 = {}($r2, $r1)\n$r1 = $r1 * $r3\nreturn $r1"
        self.judge(PROVED, before.format("g"), after.format("g"))
        self.judge(WRONG, before.format("f"), after.format("f"))

    def test_a_register_that_is_only_saved_takes_no_input(self):
        after = ("$stack.0 = $r3\nread $r3\n$r3 = $r3 + 5\n$r1 = $r1 + $r3\nprint $r1\n"
                 "$r3 = $stack.0")
        before = "read x\nt = a + x\nu = t + 5\nprint u"
        self.judge(UNDECIDED, before, after)
        self.assertEqual(self.run_answer(before, after, "10 2"), "17")

    def test_a_register_saved_by_hand_is_not_counted_in_a_list(self):
        self.judge(PROVED, ".registers 4\n.callee-saved $r4\nlive-in: $r4 a\n"
                   "s = $r4\nx = a - 1\nprint x\n$r4 = s",
                   "live-in: $r4 $r1\n$r1 = $r1 - 1\nprint $r1")

    def test_live_out_in_another_order_is_undecided(self):
        before = "live-in: a b\nc = a + b\nd = a - b\nlive-out: c d"
        after = "live-in: $r1 $r2\n$r3 = $r1 + $r2\n$r1 = $r1 - $r2\n"
        self.judge(PROVED, before, after + "live-out: $r3 $r1")
        self.assertIn("use the same order",
                      self.judge(UNDECIDED, before, after + "live-out: $r1 $r3"))
        self.judge(WRONG, before, after + "live-out: $r2 $r3")
        self.assertIn("`live-out:` that says where it leaves c, d",
                      self.judge(UNDECIDED, before, after))

    def test_live_in_in_another_order_is_undecided(self):
        body = "\n$r1 = $r2 - $r1\nprint $r1"
        self.judge(PROVED, "live-in: a b\nc = b - a\nprint c", "live-in: $r1 $r2" + body)
        for start in "live-in: a b", "func main(a, b):":
            self.assertIn("use the same order", self.judge(
                UNDECIDED, start + "\nc = b - a\nprint c", "live-in: $r2 $r1" + body))
        self.judge(PROVED, "c = b - a\nprint c", "live-in: $r1 $r2" + body)

    def test_too_many_orders_leave_it_undecided(self):
        names = "abcdefghi"
        before = ".registers 9\nprint " + ", ".join(names)
        registers = [f"$r{k + 1}" for k in range(len(names))]
        after = "".join(f"$stack.{k} = {name}\n" for k, name in enumerate(registers[::-1]))
        after += "print " + ", ".join(registers)
        self.assertIn("give it a heading that says where a, b, c, d, e, f, g, h, i arrive",
                      self.judge(UNDECIDED, before, after))
        self.judge(PROVED, before, f"func main({', '.join(registers)}):\n" + after)

    def test_the_trace_runs_in_the_order_that_was_proved(self):
        after = "$stack.0 = $r2\n$r1 = $r1 - $r2\nprint $r1"
        self.assertEqual(self.run_answer("c = a - b\nprint c", after, "9 2"), "7")


if __name__ == "__main__":
    unittest.main()
