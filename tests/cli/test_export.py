"""Choosing what to export, the .jsonl format, and how files are written."""

import json
import re
import resource
import shutil
import signal
import unittest
from pathlib import Path

from program import COUNT, ProgramTest, commands, sample_names, unsealed
from replay import Replay


class Export(ProgramTest):
    def test_the_lines(self):
        heading, steps = self.trace(COUNT, "-f", "same")
        self.assertEqual(
            [heading[key] for key in ("format", "version", "function", "target")],
            ["passwalk-trace", 1, "same", "x86-64"],
        )
        self.assertEqual([step["step"] for step in steps], list(range(heading["last_step"] + 1)))
        self.assertEqual(steps[0]["pass"], "input")
        self.assertTrue(all(step["pass"] and step["kind"] and step["text"] for step in steps))

    def test_a_script_rebuilds_every_step(self):
        for sample in sample_names():
            with self.subTest(sample):
                heading, steps = self.trace(sample)
                lines = commands("show code", "help no-such-topic", "close", "close",
                                 "show intervals", "help no-such-topic", "close", "step")
                script = (lines * len(steps))[:-2]
                text = self.output(sample, "--width", 1000, "-c", "full", *script)
                shown = text.split("Nothing matches 'no-such-topic'.")
                self.assertEqual(len(shown), 2 * len(steps) + 1)
                replay = Replay(heading)
                for step, code, intervals in zip(steps, shown[::2], shown[1::2]):
                    replay.take(step)
                    self.assert_listed(replay.code(), code)
                    virtuals = re.findall(r"(?m)^  ([^$ ]\S* \[.*)", intervals)
                    self.assertEqual(list(replay.intervals(in_full=True)), virtuals)

    def assert_listed(self, code, view):
        """Left of the chart, a row has a mark, a slot index, the code and perhaps a note."""
        rows = re.findall(r"(?m)^ [ +~] *\d+ +(.*)", "\n".join(r[:600] for r in view.splitlines()))
        self.assertEqual(len(rows), len(code))
        for line, row in zip(code, rows):
            self.assertRegex(row + "  ", f"^{re.escape(line)}(  | →)")

    def test_a_range_starts_with_all_that_holds_there(self):
        heading, whole = self.trace("sample:gcd")
        part_heading, part = self.trace("sample:gcd", "--at", "coalesce")
        wanted = [step for step in whole if step["pass"] == "coalesce"]
        self.assertEqual(part[1:], wanted[1:])
        first, last = wanted[0]["step"], wanted[-1]["step"]
        self.assertEqual(part_heading, {**heading, "from_step": first, "to_step": last})
        from_start, from_there = Replay(heading), Replay(part_heading)
        for step in whole[:first + 1]:
            from_start.take(step)
        from_there.take(part[0])
        self.assertEqual(from_there.rows, from_start.rows)

    def test_each_way_to_choose_steps(self):
        heading, _ = self.trace("sample:gcd")
        spans = {p["name"]: (p["first_step"], p["last_step"]) for p in heading["passes"]}
        end = heading["last_step"]
        path = self.folder / "a trace.jsonl at 3.jsonl"
        for at, span in {
            "7": (7, 7), "3..9": (3, 9), "..2": (0, 2), "here..": (5, end), "end": (end, end),
            "start..here": (0, 5), "intervals": spans["intervals"],
            "phi-elim..coalesce": (1, spans["coalesce"][1]),
        }.items():
            with self.subTest(at):
                self.output("sample:gcd", *commands("goto 5", f"export {path}  at {at}"))
                steps = [json.loads(line)["step"] for line in path.read_text().splitlines()[1:]]
                self.assertEqual(steps, list(range(span[0], span[1] + 1)))

    def test_a_choice_that_does_not_suit_says_what_does(self):
        for command, words in {
            "a.svg at 1..2": ".svg holds one step",
            "a.dot view code": "it has cfg, dominators, graph",
            "a.tex view values": "it has code, memory, graph, cfg",
            "a.jsonl view code": ".svg and .txt take any",
            "a.md size 80x24": ".svg and .cast do",
            "a.svg size 80": "from 40x10 to 400x200",
            "a.mir at 3": "choose `at input` or `at phi-elim`",
            "a.tac": ".mir does",
            "a.dot view graph at end": "choose an earlier step",
            "a.md at 9..3": "runs backwards",
            "a.md at 9999": "there is no step 9999",
            "a.md at nothing": "give input, phi-elim",
            "a.md at": "`at` needs a value",
            "a.md at 1 at 2": "give `at` once",
            "a.md coalesce": "`view VIEW`, `at STEPS`",
            "a.doc": "end it with .svg",
        }.items():
            with self.subTest(command):
                self.assert_fails(2, words, "sample:gcd", "-c", f"export {command}",
                                  cwd=self.folder)
        self.assert_fails(2, "give -o FILE", "sample:gcd", "--at", "3")
        self.assert_fails(2, ".tac holds it", "sample:swap", "-o", "a.mir", cwd=self.folder)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_what_would_be_absurd_is_refused(self):
        source = self.folder / "long.tac"
        source.write_text("".join(f"x{n + 1} = x{n} + 1\n" for n in range(1600)))
        start = [source, "--passes", "intervals", "-o"]
        self.assert_fails(2, "`at 0..499`", *start, self.folder / "a.tex")
        self.assert_fails(2, "`size 160x60`", *start, self.folder / "a.svg")
        self.assert_fails(2, "leave the view out", *start, self.folder / "a.md", "--view", "code")
        self.assertEqual(list(self.folder.iterdir()), [source])

    def test_the_user_stays_where_they_were(self):
        exports = [f"export {self.folder}/a.{end} view graph at 2" for end in ("svg", "cast", "md")]
        before, after = commands("goto 9", "show values"), commands("show next", "show step")
        self.assertEqual(self.output("sample:gcd", *before, *commands(*exports), *after),
                         self.output("sample:gcd", *before, *after))

    def test_an_answer_is_exported_at_another_step_and_stays_as_it_was(self):
        for question in ("why %3", "sql SELECT 1", "origin %3", "dominates %3", "pressure"):
            with self.subTest(question):
                show, path = f"show {question.split()[0]}", self.write("", "answer.txt")
                asked = self.output("sample:gcd", *commands(question))
                both = self.output("sample:gcd",
                                   *commands(question, f"export {path} view {show[5:]} at 9", show))
                self.assertEqual(both, 2 * asked)
                moved = self.output("sample:gcd", *commands(question, "goto 9", show))
                self.assertEqual(asked + unsealed(path), moved)

    def test_files_are_the_same_in_any_locale(self):
        for end in ("svg", "cast", "txt", "tex", "dot"):
            path, written = self.folder / f"a.{end}", set()
            for locale in ("C", "C.UTF-8"):
                self.output("sample:swap", "-o", path, environment={"LC_ALL": locale})
                written.add(path.read_bytes())
            self.assertEqual(len(written), 1, end)

    def test_the_input_is_never_overwritten(self):
        source = self.folder / "input.jsonl"
        shutil.copy(COUNT, source)
        (self.folder / "link.jsonl").symlink_to(source)
        for name in ("input.jsonl", "link.jsonl"):
            output = self.folder / name
            self.assert_fails(1, "is the input", source, "--format", "mir", "-o", output)
        self.assertEqual(source.read_text(), Path(COUNT).read_text())

    def test_a_missing_folder(self):
        self.assert_fails(1, "cannot write it", COUNT, "-o", self.folder / "absent/trace.jsonl")

    def test_a_failed_write_leaves_the_earlier_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        path = self.folder / "trace.jsonl"
        self.output("sample:gcd", "-o", path)
        earlier = path.read_text()
        self.assert_fails(1, "cannot write it", COUNT, "-o", path, preexec_fn=limit_files)
        self.assertEqual(path.read_text(), earlier)
        self.assertEqual(list(self.folder.iterdir()), [path])


if __name__ == "__main__":
    unittest.main()
