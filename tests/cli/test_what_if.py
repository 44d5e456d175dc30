"""try, runs and compare."""

import json
import re
import shlex
import unittest

from program import SourceTest, commands, run

ALLOCATORS = ["greedy", "irc", "linear-scan"]
PROGRAM = """\
    .registers 4
    .callee-saved $r3 $r4
    func main(n):
        kept = n + 1
        also = n + 2
        copy = also
        result = twice(n)
        print kept, copy, result
        return
    func twice(x):
        y = x + x
        return y
    """
LOG_DUMP = """\
# *** IR Dump After A pass ({name}) ***:
# Machine code for function f: IsSSA, TracksLiveness

bb.0:
  %{reg}:gr32 = MOV32ri {constant}
  $eax = COPY %{reg}:gr32
  RET 0, $eax

# End machine code for function f.

"""


class WhatIf(SourceTest):
    NAME = "what.tac"

    def setUp(self):
        super().setUp()
        self.program = self.write(PROGRAM)

    def said(self, path, *lines, options=(), **more):
        result = run(path, *options, "--width", 200, *commands(*lines), **more)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def steps_after(self, path, *lines):
        exported = self.folder / "steps.jsonl"
        self.said(path, *lines, "goto end", f"export {exported}")
        heading, *steps = map(json.loads, exported.read_text(encoding="utf-8").splitlines())
        return heading, steps

    def test_a_what_if_is_the_run_that_its_options_give(self):
        for path, lines in [
            ("sample:splitting", ["try irc", "try K=4", "try phi late"]),
            ("sample:gcd", ["try -a linear-scan -k 4", "try spill %0", "try assign %1 to esi"]),
            ("sample:swap", ["try passes phi-elim,allocate,rewrite", "try spill x'"]),
        ]:
            heading, steps = self.steps_after(path, *lines)
            _, expected = self.trace(path, *shlex.split(heading["options"]))
            self.assertEqual([step["text"] for step in steps], [step["text"] for step in expected])

    def test_what_ifs_build_on_the_run_shown(self):
        lines = "try k 5", "try irc", "runs 2", "try spill kept", "try assign kept r3", "try plain"
        rows = re.findall(r"(?m)^ +(\*?\d) .*  (-.*)$", self.said(self.program, *lines, "runs"))
        expected = [
            ("1", "-k 4"),
            ("2", "-k 5"),
            ("3", "-a irc -k 5"),
            ("4", "-k 5 --override 'spill kept'"),
            ("5", "-k 5 --override 'assign kept $r3'"),
            ("*6", "-k 5"),
        ]
        self.assertEqual(rows, expected)

    def test_another_k_needs_no_second_reading_of_standard_input(self):
        lines = "try k 6", "try assign n $r6", "goto end", "run 5"
        output = self.said("-", *lines, options=["--format", "tac"], input=self.program.read_text())
        self.assertIn("6 7 10", output)

    def test_each_override_is_a_step_and_is_where_the_runs_part(self):
        for allocator in ALLOCATORS:
            for override in ["assign kept $r4", "spill kept", "refuse also copy"]:
                with self.subTest(allocator=allocator, override=override):
                    lines = f"try {allocator}", f"try {override}"
                    _, before = self.steps_after(self.program, lines[0])
                    _, after = self.steps_after(self.program, *lines)
                    step = next(b for a, b in zip(before, after) if a["text"] != b["text"])
                    self.assertEqual(step["rule"], "override")
                    output = self.said(self.program, *lines, "compare", "goto end", "run 5")
                    self.assertIn(f"They part at step {step['step']}.", output)
                    self.assertIn(step["text"], output)
                    self.assertIn("6 7 10", output)

    def test_an_illegal_override_is_refused_with_the_conflict(self):
        for allocator in ALLOCATORS:
            for words, lines in {
                r"kept is live across the call at \d+, which destroys \$r2": ["assign kept $r2"],
                r"two overrides would give \$r3 to both \w+ and \w+, which are live at \d+r": [
                    "assign kept $r3",
                    "assign also $r3",
                ],
                r"no physical register \$r9; kept can have \$r1 \$r2 \$r3 \$r4": ["assign kept r9"],
                "this run has no register nobody": ["spill nobody"],
                "would not join the two anyway": ["refuse kept result"],
                "is a temporary that spilling made": ["spill kept", "spill kept'"],
            }.items():
                with self.subTest(allocator=allocator, lines=lines):
                    tries = (f"try {line}" for line in lines)
                    result = run(self.program, "-a", allocator, *commands(*tries))
                    self.assertEqual(result.returncode, 2)
                    self.assertRegex(result.stderr, words)

    def test_real_registers_conflict_too(self):
        for words, override in {
            "the code itself uses $edx from": "assign %1 $edx",
            "$esp is reserved": "assign %1 $esp",
            "$xmm0 is not in gr32": "assign %1 $xmm0",
        }.items():
            self.assert_fails(2, words, "sample:gcd", "-c", f"try {override}")

    def test_an_override_finds_a_piece_and_a_register_that_was_joined(self):
        _, steps = self.steps_after(self.program, "try spill also")
        self.assertIn("Override: spill copy", " ".join(step["text"] for step in steps))
        _, before = self.trace("sample:splitting")
        split = next(step["step"] for step in before if step["kind"] == "split")
        for line in "try spill k'", "try assign k' $r1":
            _, after = self.steps_after("sample:splitting", line)
            self.assertEqual(after[split]["text"], before[split]["text"])
            self.assertRegex(after[split + 1]["text"], "Override: (spill|assign) k'")

    def test_the_join_of_the_current_step_can_be_refused(self):
        _, before = self.trace("sample:coalescing")
        join = next(step["step"] for step in before if step["kind"] == "join")
        _, after = self.steps_after("sample:coalescing", f"goto {join}", "try refuse")
        self.assertEqual((after[join]["kind"], after[join]["rule"]), ("refuse-join", "override"))

    def test_compare_gives_the_change_in_what_stats_counts(self):
        names = "instructions", "copies", "spills", "reloads"
        first, second = (
            json.loads(self.output("sample:pressure", *options, "--emit", "stats"))
            for options in ([], ["-k", 5])
        )
        row = re.search(r"change(.*)", self.said("sample:pressure", "try k 5", "compare"))[1]
        self.assertEqual([*map(int, row.split()[:4])], [second[n] - first[n] for n in names])

    def test_compare_takes_another_file_whose_run_can_be_tried(self):
        renamed = self.write(PROGRAM.replace("kept", "held"), "renamed.tac")
        self.assertIn("Every step is the same", self.said(self.program, f"compare {renamed}"))
        other = self.write(PROGRAM.replace("n + 2", "n + 3"), "other.tac")
        output = self.said(self.program, f"compare {other}")
        self.assertIn("The code differs from the start", output)
        self.assertRegex(output, r"~ *\d+ +also = n \+ 2 +~ *\d+ +also = n \+ 3")
        self.assertEqual(output.count("~"), 2)
        lines = f"compare {other}", "runs 2", "try k 6", "goto end", "run 5"
        self.assertIn("6 8 10", self.said(self.program, *lines))

    def test_a_saved_trace_goes_on_from_its_overrides_without_its_source(self):
        saved, lines = self.folder / "saved.pwdb", ["try k 5", "try spill kept"]
        _, expected = self.steps_after(self.program, *lines, "try assign kept' $r5")
        self.said(self.program, *lines, f"save {saved}")
        self.assertIn("They part at step", self.said(self.program, f"compare {saved}"))
        self.program.unlink()
        self.assertEqual(self.steps_after(saved, "try assign kept' $r5")[1], expected)

    def test_a_saved_run_of_another_file_is_not_run_again_from_the_wrong_source(self):
        saved = self.folder / "saved.pwdb"
        self.said(self.program, f"compare {self.program}", f"save {saved}")
        self.assert_fails(2, "holds no source", saved, *commands("runs 2", "try irc"))

    def write_log(self, name, first_register, *constants):
        """A log whose passes leave these constants in the code."""
        dumps = (
            LOG_DUMP.format(name=name, reg=first_register, constant=constant)
            for name, constant in zip(["start", "early", "middle", "late"], constants)
        )
        return self.write("".join(dumps), name)

    def test_two_logs_part_at_the_first_pass_whose_results_differ(self):
        log = self.write_log("a.log", 0, 1, 1, 2, 3)
        for words, constants in {
            "The code is the same after every pass": (1, 1, 2, 3),
            "first differs after late.": (1, 1, 2, 4),
            "first differs after early, which changes nothing in run 1": (1, 5, 5, 3),
            "first differs after middle, which changes nothing in run 2": (1, 1, 1, 3),
        }.items():
            other = self.write_log("b.log", 7, *constants)
            self.assertIn(words, self.said(log, f"compare {other}"))

    def test_bad_words_are_explained(self):
        for words, line in {
            "cannot try 'harder'": "try harder",
            "k needs a value": "try k",
            "takes a number from 1": "try k 0",
            "there is no pass 'x'": "try passes x",
            "assign takes": "try assign kept",
            "name the two registers": "try refuse",
            "there is only one run": "compare",
            "there is no run '0'": "runs 0",
            "has steps 0 to": "runs 1 999",
            "has no pass 'x'": f"compare after x {self.program}",
        }.items():
            self.assert_fails(2, words, self.program, "-c", line)


if __name__ == "__main__":
    unittest.main()
