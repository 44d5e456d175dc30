"""What each lesson teaches really happens in its trace."""

import json
import re
import unittest

from program import ROOT, ProgramTest, commands, lesson_files, run
from replay import Replay


class Lesson:
    def __init__(self, test, name, *options):
        self.sample = f"sample:{name}"
        self.source = next((ROOT / "samples").glob(f"??-{name}.tac")).read_text(encoding="utf-8")
        self.heading, self.steps = test.trace(self.sample, *options)

    def all(self, kind, rule=None):
        return [s for s in self.steps if s["kind"] == kind and rule in (None, s["rule"])]

    def after(self, step):
        replay = Replay(self.heading)
        for earlier in self.steps[: step["step"] + 1]:
            replay.take(earlier)
        return replay

    def blocks(self):
        """The last step's instructions, by their block's name."""
        blocks = {}
        for line in self.after(self.steps[-1]).code():
            if re.match(r"\S+:", line):
                block = blocks[line.split(":")[0]] = []
            else:
                block.append(line)
        return blocks

    def chief(self, step):
        return next(r["name"] for r in self.heading["registers"] if r["id"] == step["registers"][0])


def rows(step):
    return [row["text"].split("\t") for row in step["details"] if row["kind"] == "row"]


def remarked(step):
    return " ".join(row["text"] for row in step["details"] if row["kind"] == "remark")


class Lessons(ProgramTest):
    def result(self, source, *options):
        finished = run("-", "--format", "tac", "--run", *options, input=source)
        self.assertEqual(finished.returncode, 0, finished.stderr)
        return finished.stdout.strip()

    def test_each_has_its_number_and_every_remark_finds_its_step(self):
        for number, path in enumerate(lesson_files(), 1):
            with self.subTest(path.name):
                lesson = Lesson(self, path.stem[3:])
                self.assertTrue(lesson.heading["introduction"].startswith(f"Lesson {number}: "))
                kinds = [row["kind"] for step in lesson.steps for row in step["details"]]
                self.assertEqual(kinds.count("remark"), lesson.source.count("\n# @"))
                self.assertTrue(remarked(lesson.steps[-1]))
                self.assertTrue(any(step["question"] for step in lesson.steps))
                self.assertEqual(
                    self.result(lesson.source), self.result(lesson.source, "--passes", "none")
                )
                shown = self.output(*commands(f"lesson {number}", "show step"))
                self.assertIn(f"Lesson {number}: ", shown)

    def test_other_options_leave_the_remarks_out(self):
        self.assertFalse(any(map(remarked, Lesson(self, "calls", "-k", "4").steps)))

    def test_a_remark_that_fits_no_step_is_reported(self):
        source = "# Title\n# @no-such-kind: Look.\nx = 1\nreturn x\n"
        finished = run("-", "--format", "tac", "-c", "step", input=source)
        self.assertIn("no step fits the remark @no-such-kind,", finished.stderr)

    def test_liveness_needs_a_second_round(self):
        lesson = Lesson(self, "liveness")
        first, _, last = ({row[0]: row[1] for row in rows(step)} for step in lesson.all("round"))
        self.assertEqual((first["Body"], last["Body"]), ("s, i", "n, s, i"))
        step = next(step for step in lesson.steps if "There it is" in remarked(step))
        self.assertEqual(step["text"], "Round 2, Body: its in set gains n.")
        chart = self.output(lesson.sample, *commands("goto end", "show code"))
        counts = re.findall(r"(?m) (\d) ━", chart)
        self.assertEqual(max(counts), "4")

    def test_an_interval_has_a_hole_and_three_values(self):
        lesson = Lesson(self, "holes")
        intervals = list(lesson.after(lesson.steps[-1]).intervals())
        self.assertIn("x [32r,64B:0)[96r,128B:1)[128B,160B:0)[160B,176r:2)", intervals)
        self.assertIn("t [80r,96r:0)", intervals)
        self.assertEqual([lesson.chief(step) for step in lesson.all("phi-def")], ["x"])

    def test_ssa_gives_a_phi_only_to_the_name_that_is_read(self):
        lesson = Lesson(self, "ssa")
        self.assertEqual(lesson.blocks()["Exit"], ["x.3 = phi(x.1: Start, x.2: Big)", "return x.3"])
        self.assertEqual([lesson.chief(step) for step in lesson.all("skip-phi")], ["t"])

    def test_a_phi_becomes_three_copies(self):
        blocks = Lesson(self, "phi-copies").blocks()
        self.assertEqual(blocks["More"][1:], ["x' = u", "goto Exit"])
        self.assertEqual(blocks["Less"][1:], ["x' = v"])
        self.assertEqual(blocks["Exit"], ["x = x'", "return x"])

    def test_the_direct_copy_would_lose_a_value(self):
        lesson = Lesson(self, "lost-copy")
        self.assertEqual(lesson.blocks()["Loop"][::2], ["x = x'", "x' = y"])
        self.assertEqual(self.result(lesson.source, "--", "100"), "64")
        self.assertEqual(self.result(self.without_second_names(lesson), "--", "100"), "128")

    def test_direct_copies_would_not_swap(self):
        lesson = Lesson(self, "swap")
        self.assertEqual(lesson.blocks()["Again"], ["x' = y", "y' = x", "goto Test"])
        self.assertEqual(self.result(lesson.source, "--", "7", "2"), "2 7")
        self.assertEqual(self.result(self.without_second_names(lesson), "--", "7", "2"), "2 2")

    def without_second_names(self, lesson):
        code = "\n".join(lesson.after(lesson.steps[-1]).code()).replace("'", "")
        return re.search("func .*\n", lesson.source)[0] + re.sub(r".* = param \d", "", code)

    def test_the_critical_edge_alone_is_split(self):
        lesson = Lesson(self, "critical-edge")
        self.assertEqual(list(lesson.blocks()), ["Start", "Start.Exit", "Small", "Exit"])
        self.assertEqual(lesson.blocks()["Start.Exit"], ["x' = n", "goto Exit"])

    def test_one_join_succeeds_despite_an_overlap_and_one_fails(self):
        lesson = Lesson(self, "coalescing")
        before = list(lesson.after(lesson.steps[0]).intervals())
        self.assertEqual(before[:2], ["n [16r,48r:0)", "x [32r,80r:0)[80r,96r:1)"])
        self.assertEqual(lesson.blocks()["Start"][1:3], ["print x, x", "y = x"])
        self.assertEqual(len(lesson.all("refuse-join", "overwrites")), 1)

    def test_a_value_crosses_the_call_in_the_callee_saved_register(self):
        lesson = Lesson(self, "calls")
        self.assertEqual(
            lesson.blocks()["Start"][:-1],
            ["$r1 = param 1", "$r3 = param 2", "$r1 = square($r1)", "$r1 = $r1 + $r3"],
        )
        self.assertEqual(len(lesson.all("assign", "hint")), 2)
        self.assertIn("q is read after", remarked(lesson.all("assign", "first-free")[0]))
        self.assertEqual(lesson.chief(lesson.all("assign", "first-free")[0]), "q")

    def test_a_potential_spill_gets_a_colour(self):
        lesson = Lesson(self, "colouring")
        neighbours = {row[0]: row[-1] for row in rows(lesson.all("build")[0])}
        self.assertEqual(neighbours, {"w": "x, z", "x": "w, y", "y": "x, z", "z": "w, y"})
        self.assertEqual([lesson.chief(step) for step in lesson.all("potential-spill")], ["y"])
        self.assertIn(" for y:", lesson.all("select", "optimistic")[0]["text"])
        self.assertNotIn("stack", str(lesson.blocks()))

    def test_one_value_is_split_and_the_other_spilled(self):
        lesson = Lesson(self, "splitting")
        self.assertEqual([lesson.chief(step) for step in lesson.all("split")], ["k"])
        step = next(step for step in lesson.steps if "m is read once" in remarked(step))
        self.assertEqual((step["kind"], lesson.chief(step)), ("spill", "m"))
        blocks = lesson.blocks()
        self.assertNotIn("stack", str(blocks["Up"] + blocks["Down"]))
        for options, reloads in (([], 2), (["-a", "linear-scan"], 16)):
            report = run(lesson.sample, "--run", *options).stderr
            self.assertIn(f" {reloads} reloads", report)

    def test_linear_scan_uses_a_hole_and_spills_the_lightest(self):
        lesson = Lesson(self, "linear-scan")
        self.assertEqual([lesson.chief(step) for step in lesson.all("assign", "in-hole")], ["t"])
        self.assertEqual([lesson.chief(step) for step in lesson.all("spill-code")], ["m"])
        self.assertRegex(self.output(lesson.sample, "-c", "show code"), r"128 .* 3!")

    def test_a_cycle_of_three_takes_four_copies(self):
        lesson = Lesson(self, "parallel-moves")
        self.assertEqual(len(lesson.all("break-cycle", "free-register")), 1)
        self.assertEqual(len(lesson.blocks()["Start"]), 3)
        registers = {"$r1": "x", "$r2": "y", "$r3": "z"}
        *copies, _ = lesson.blocks()["Again"]
        for destination, source in (copy.split(" = ") for copy in copies):
            registers[destination] = registers[source]
        self.assertEqual((len(copies), list(registers.values())[:3]), (4, ["y", "z", "x"]))

    def costs(self, name, *allocators):
        stats = [self.output(f"sample:{name}", "-a", one, "--emit", "stats") for one in allocators]
        return [row["spill_cost"] + row["reload_cost"] for row in map(json.loads, stats)]

    def test_the_pessimist_spills_what_the_optimist_colours(self):
        (spill,) = Lesson(self, "chaitin").all("spill")
        self.assertIn(["y", "20", "2", "10"], rows(spill))
        self.assertEqual(self.costs("chaitin", "briggs"), [0])

    def test_a_good_order_needs_two_registers_and_the_alphabet_more(self):
        self.assertTrue(Lesson(self, "chordal").all("order", "simplicial"))
        self.assertEqual(self.costs("chordal", "chordal", "dsatur"), [0, 0])
        self.assertTrue(Lesson(self, "chordal", "--override", "order a b c d").all("actual-spill"))

    def test_the_furthest_end_is_spilled_alone(self):
        places = self.output("sample:poletto", "--emit", "assignment")
        self.assertEqual(re.findall(r"(\w+) = spill", places), ["far"])

    def test_one_reload_serves_two_reads(self):
        self.assertEqual(self.costs("belady", "belady", "optimal"), [2, 3])

    def test_the_comparison_quotes_the_true_costs(self):
        costs = self.costs("comparison", "poletto", "briggs", "optimal", "belady")
        quoted = re.findall(r"\d", remarked(Lesson(self, "comparison").steps[-1]))
        self.assertEqual(costs, list(map(int, quoted)))


if __name__ == "__main__":
    unittest.main()
