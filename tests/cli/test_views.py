"""What `show` prints. The expected marks were worked out from count.mir's code."""

import json
import re
import unittest
from pathlib import Path

from program import COUNT, ROOT, ProgramTest, commands, run, sample_names


def marks_below(lines, name):
    """The marks under a register's name in the chart, by the slot index of their row."""
    row, match = next(
        (row, match)
        for row, line in enumerate(lines)
        for match in re.finditer(re.escape(name) + r"\b", line)
        if match.start() >= 44
    )
    marks = {}
    for line in lines[row + 1:]:
        mark = line[match.start():].split(" ")[0]
        if not mark or mark[0] in "%$":
            return marks
        marks[int(line[2:].split()[0])] = mark
    return marks


class Views(ProgramTest):
    def show(self, *lines, file=COUNT, options=()):
        return self.output(file, *options, *commands(*lines))

    def view_names(self):
        return re.search("the views are (.*)", run("-c", "show ?").stderr)[1].split(", ")

    def test_about_leads_from_a_copy_to_its_refusal_and_from_a_register_to_its_spill(self):
        code = self.show("goto allocate", "show code", file="sample:pressure", options=("-k", "5"))
        slot = re.search(r"(\d+) +%\d+ = COPY %\d+ +tie", code)[1]
        step = self.show("goto allocate", f"line {slot}", "about previous", "show step",
                         file="sample:pressure", options=("-k", "5"))
        self.assertIn("refuse-join", step)
        spilled = re.search(r"reload (%\d+)", code)[1]
        walk = ["about previous", "show step"] * 4
        steps = self.show("goto allocate", f"select {spilled}", *walk,
                          file="sample:pressure", options=("-k", "5"))
        self.assertIn(f"Spill {spilled}", steps)

    def test_emitted_intervals_are_those_before_allocation_unless_told(self):
        emitted = self.output(COUNT, "--emit", "intervals")
        self.assertIn("\n%2 [", emitted)
        self.assertEqual(emitted,
                         self.output(COUNT, "--emit", "intervals", "--stop-after", "intervals"))
        self.assertEqual(self.output(COUNT, "--emit", "intervals", "--stop-after", "rewrite"),
                         "function count\nfunction same\n")

    def test_the_chart_marks_defs_reads_and_pressure(self):
        lines = self.show("show code").splitlines()
        self.assertEqual(marks_below(lines, "%1"), {48: "●0", 64: "┴"})
        self.assertEqual(marks_below(lines, "%2"), {64: "●0", 80: "│", 96: "│", 112: "┴"})
        pressure = [int(re.search(r"(\d+)[ ━╸]*$", line)[1]) for line in lines[1:]]
        self.assertEqual(pressure, [1, 1, 0, 1, 1, 1, 1, 1, 0])

    def test_pressure_leaves_out_registers_that_cannot_be_allocated(self):
        lines = self.show("show code", options=["-k", "1", "--passes", "none"]).splitlines()
        self.assertRegex(lines[0], r"\$edi .* live of 1$")
        self.assertRegex(lines[1], r"bb\.0:.* 0$")

    def test_a_step_marks_what_it_changed(self):
        text = self.show("goto phi-elim", "show code")
        self.assertRegex(text, r"(?m)^ \+ *\d+ +%3 = COPY %0 +φ copy")
        self.assertRegex(text, r"(?m)^ - +%\d = PHI")
        self.assertRegex(text, r"bb\.1:.* φ1")

    def test_values(self):
        text = self.show("goto phi-elim", "show values")
        self.assertRegex(text, r"%3 gr32 · from %1\n +0 +32r +%3 = COPY %0.*\n +1 +48B +PHI-def")

    def test_phis_show_the_copy_on_each_edge(self):
        self.assertRegex(self.show("show phis"), r"from bb\.0 +%0 +no copy yet")
        text = self.show("goto phi-elim", "show phis")
        self.assertIn("φ %1 in bb.1", text)
        self.assertRegex(text, r"from bb\.0 +%0 +32 %3 = COPY %0")
        self.assertRegex(text, r"from bb\.1 +%2 +96 %3 = COPY %2")
        self.assertRegex(text, r"then +64 %1 = COPY %3")
        text = self.show("goto coalesce", "show phis")
        self.assertRegex(text, r"from bb\.1 +%2 +%3 = COPY %2 +removed by coalesce, step \d+")

    def test_the_diff_of_a_pass(self):
        text = self.show("step", "show pass-diff", options=["--width", "80"])
        code = re.findall(r"(?m)^ ([-+]) *\d+ +(%\d = \w+ %\d)", text)
        self.assertEqual(
            code,
            [("+", "%3 = COPY %0"), ("-", "%1 = PHI %0"), ("+", "%1 = COPY %3"),
             ("+", "%3 = COPY %2")],
        )
        self.assertIn("- %0 [16r,32B:0) 0@16r\n + %0 [16r,32r:0) 0@16r", text)

    def test_the_registers_view_shows_who_is_in_the_way(self):
        options = ["--passes", "phi-elim,two-address,allocate", "-k", "2"]
        text = self.show("goto allocate", "select %2", "show registers", options=options)
        _, verdicts, titles, *rows = text.splitlines()
        self.assertEqual(titles.split()[:3], ["%2", "eax", "ecx"])
        # %2 is live in the loop while %3 carries the next count, so they cannot share.
        own, other = sorted(("eax", "ecx"), key=lambda name: verdicts[titles.index(name)])
        self.assertEqual(verdicts[titles.index(own)] + verdicts[titles.index(other)], "✓✗")
        copy = next(row for row in rows if "%3 = COPY %2" in row)
        self.assertEqual(copy[titles.index(own)], "┃")
        self.assertTrue(copy[titles.index(other):].startswith("%3✗"), copy)

    def test_spill_code_leads_back_to_its_register(self):
        text = self.show("goto end", "show registers", file="sample:pressure", options=["-k", "6"])
        spilled = set(re.findall(r" spill (%\d+)", text))
        self.assertTrue(spilled)
        self.assertEqual(set(re.findall(r" reload (%\d+)", text)), spilled)
        self.assertRegex(text, r"\[\d+\]")

    def test_statistics_equal_those_of_unrecorded_runs(self):
        text = self.show("show stats", file="sample:pressure")
        for name in ("phi-elim", "coalesce", "rewrite"):
            emitted = self.output("sample:pressure", "--stop-after", name, "--emit", "stats")
            keys = ("instructions", "phis", "copies", "spills", "reloads", "rematerialised")
            row = re.search(f"(?m)^  {name} +\\d+ (.*)", text)[1]
            shown = [None if cell == "–" else int(cell) for cell in row.split()]
            self.assertEqual(shown, [json.loads(emitted)[key] for key in keys])

    def test_moving(self):
        def reached(*lines):
            return re.match(r"step (\d+) of (\d+) · (\S+)", self.show(*lines, "show step")).groups()

        self.assertEqual(reached("step 3", "back")[0], "2")
        self.assertEqual(reached("goto end", "goto start")[0], "0")
        self.assertEqual(reached("step 99999999999"), reached("goto end"))
        self.assertEqual(reached("pass next"), reached("goto phi-elim"))
        self.assertEqual(reached("goto phi-elim", "step")[2], "two-address")
        self.assertEqual(reached("goto two-address", "pass previous"), reached("goto phi-elim"))

    def test_opening_another_function(self):
        self.assertIn("same has 3 instructions in 1 block", self.show("function same", "show step"))

    def test_intervals_equal_those_of_an_unrecorded_run(self):
        for sample in sample_names("*.mir"):
            with self.subTest(sample):
                options = ["--stop-after", "intervals", "--lanes", "on", "--width", "1000"]
                shown = self.show("goto end", "show intervals", file=sample, options=options)
                emitted = self.output(sample, *options, "--emit", "intervals")
                first = emitted.split("function ")[1].splitlines()[1:]
                self.assertEqual(
                    sorted(re.findall(r"(?m)^  (%.*)", shown)),
                    sorted(line for line in first if not line.endswith("EMPTY")),
                )

    def test_every_view_fits_its_width_in_ascii(self):
        shows = [f"show {name}" for name in self.view_names()]
        for sample in sample_names():
            with self.subTest(sample):
                lines = commands(*shows, "pass next", *shows, "goto end", *shows)
                text = self.output(sample, "--width", "80", *lines, environment={"LC_ALL": "C"})
                self.assertTrue(text.isascii())
                self.assertEqual(max(map(len, text.splitlines())), 80)
                rich = self.output(sample, "--width", "80", *lines)
                self.assertEqual(text.count("?"), rich.count("?"), "a mark has no stand-in")

    def test_names_stay_text(self):
        odd = self.folder / "odd.mir"
        text = Path(COUNT).read_text().replace("name: count", r'name: "漢\e[2J%s"')
        odd.write_text(text.replace("@count", r'@"漢\1B[2J%s"'), encoding="utf-8")
        shown = self.show("show step", "show functions", file=odd)
        self.assertEqual(shown.count("漢�[2J%s"), 2)
        self.assertNotIn("\x1b", run(odd, "-f", "x", "-c", "step").stderr)

    def test_help_files_each_mark_under_its_view(self):
        for words, view in ("an actual spill", "graph"), ("edges that skip down", "cfg"):
            self.assertIn(f"Marks in the {view} view", self.output("-c", f"help {words}"))

    def test_an_exported_view_is_prepared_as_a_shown_one_is(self):
        path = self.folder / "functions.txt"
        self.output(COUNT, "--view", "functions", "--at", "end", "-o", path)
        self.assertIn(self.output(COUNT, "-c", "show functions"), path.read_text(encoding="utf-8"))

    def test_the_manual_has_every_command_and_view(self):
        manual = (ROOT / "docs/reference/interface.md").read_text()
        section = self.output("-c", "help Commands, typed")
        names = re.findall(r"(?m)^   (\S+)", section) + self.view_names()
        self.assertIn("goto", names)
        self.assertEqual([name for name in names if not re.search(f"`{name}[ `]", manual)], [])


if __name__ == "__main__":
    unittest.main()
