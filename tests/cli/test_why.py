"""why, history, pressure and breakpoints."""

import re
import sys
import unittest

from program import ROOT, ProgramTest, commands, lesson_files, run, sample_names

sys.path.append(str(ROOT / "tests/conformance"))
from chains import Export, Judge, check_chains, parse  # noqa: E402

ALLOCATORS = ("greedy", "irc", "linear-scan")
PRESSED = ("sample:pressure", "-k", 6)


class WhyTest(ProgramTest):
    def ask(self, arguments, *lines):
        return self.output(*arguments, "--width", 1000, *commands(*lines))

    def export(self, *arguments):
        self.output(*arguments, "-o", self.folder / "trace.jsonl")
        return Export(self.folder / "trace.jsonl")

    def chains(self, *arguments):
        with self.subTest(arguments):
            return check_chains(
                lambda more: run(*arguments, *more, check=True).stdout, self.folder / "trace.jsonl"
            )
        return []

    def test_a_slot_index_has_no_sign(self):
        for line in ("why +17", "why -0", "line +16", "dominates +16 32"):
            with self.subTest(line):
                self.assert_fails(1, "block or slot index", "sample:gcd", "-c", line)

    def test_every_spill_reload_and_copy_of_the_samples_has_a_true_chain(self):
        inputs = [(name, "-k", 6) for name in sample_names("*.mir")]
        for lesson in lesson_files()[8:]:  # those that spill, without their choice of passes
            path = self.folder / lesson.name
            path.write_text(re.sub(r"(?m)^\.(passes|phi|allocator).*", "", lesson.read_text()))
            inputs.append((path,))
        chains = [chain for name in sample_names() for chain in self.chains(name)]
        chains += [
            chain
            for arguments in inputs
            for allocator in ALLOCATORS
            for mode in ("early", "late")
            for chain in self.chains(*arguments, "-a", allocator, "--phi", mode)
        ]
        claims = "\n".join(link.claim for chain in chains for link in chain)
        for words in ("evicted", "was split", "no colour", "refused", "for a PHI", "was blocked"):
            self.assertIn(words, claims)
        self.assertLessEqual(max(map(len, chains)), 12)

    def test_the_judge_rejects_another_instructions_chain_and_a_wrong_step(self):
        export = self.export(*PRESSED)
        reloads = [pair for pair in export.costly() if export.final[pair[1]]["role"] == "reload"]
        (number, entry), (_, other) = reloads[:2]
        links = parse(self.ask(PRESSED, "goto end", f"why {number}"))
        Judge(export, entry).judge(links)
        self.assertRaises(AssertionError, Judge(export, other).judge, links)
        self.assertRaises(AssertionError, Judge(export, entry).judge, links[:1])
        links[1] = links[1]._replace(step=links[1].step + 1)
        self.assertRaises(AssertionError, Judge(export, entry).judge, links)

    def test_every_register_is_said_to_end_where_the_tables_put_it(self):
        for allocator in ALLOCATORS:
            arguments = (*PRESSED, "-a", allocator)
            export = self.export(*arguments)
            names = {number: name for name, number in export.ids.items()}
            registers = list(export.virtuals)
            answers = self.ask(arguments, *(f"why {names[register]}" for register in registers))
            for register, answer in zip(registers, answers.split("  Why does ")[1:], strict=True):
                *_, survivor = export.follow(register, "merged_into")
                row = export.virtual(survivor, len(export.steps))
                place = names.get(row["assigned"] or row["spill_slot"])
                self.assertEqual(re.findall(r"in (\S+)\?", answer), [place] if place else [])
                self.assertTrue(parse(answer), answer)

    def test_a_slot_a_physical_register_and_a_value(self):
        lesson = ("sample:splitting",)
        self.assertIn("m was chosen to be spilled", self.ask(lesson, "why $stack.1"))
        holders = re.findall(r"(\S+) got \$r2", self.ask(lesson, "why r2"))
        self.assertEqual(holders, ["k'", "k''", "m''"])
        here = self.ask(lesson, "goto end", "line 16", "select r2", "why")
        self.assertIn("$r2 stands for k'.", here)
        value = self.ask(lesson, "why i:1")
        self.assertIn("Different values meet", value)
        self.assertEqual(re.findall(r"the def of value (\d)", value), ["0", "2"])

    def test_a_removed_copy_leads_to_its_removal(self):
        export = self.export("sample:gcd")
        number = self.ask(("sample:gcd",), "goto phi-elim", "show code")
        number = re.search(r"(\d+) +%\d+ = COPY %\d+ +φ copy", number)[1]
        links = parse(self.ask(("sample:gcd",), "goto phi-elim", f"why {number}"))
        self.assertEqual([export.steps[link.step]["kind"] for link in links], ["merge", "phi-copy"])

    def test_a_trace_with_no_causes_gives_the_history_and_can_be_recorded_again(self):
        old = (ROOT / "tests/cli/version-1.pwdb",)
        name = self.ask(old, "sql SELECT min(register) FROM steps WHERE kind = 'spill-code'")
        name = name.split()[-1]
        answer = self.ask(old, f"why {name}")
        self.assertIn("`try plain`", answer)
        self.assertEqual(parse(answer), parse(self.ask(old, f"history {name}")))
        again = run(*old, "--width", 200, *commands("try plain", f"why {name}")).stdout
        self.assertIn("└", again)

    def test_a_variable_is_explained_by_its_versions(self):
        path = self.write("x = 1\nprint x\nx = 2\nprint x\n")
        answer = self.ask((path, "--passes", "ssa"), "why x")
        self.assertEqual(re.findall(r"(x\.\d) ends", answer), ["x.1", "x.2"])

    def test_a_link_leads_to_its_step_and_back(self):
        shown = self.ask(("sample:splitting",), "why k", "down", "choose", "show step")
        self.assertIn("step 8 of", shown)
        shown = self.ask(("sample:splitting",), "why k", "choose", "close", "down 2", "choose",
                         "close", "down", "choose", "show step")
        self.assertRegex(shown, r"step [27] of")

    def test_what_is_not_there_is_refused(self):
        for name, words in (
            ("%999", "no register, block or slot index"),
            ("7", "a register is written %7"),
            ("99984", "no register, block or slot index"),
            ("%0:9", "%0 has no value 9"),
            (":", "is no value"),
        ):
            for command in ("why", "history"):
                self.assert_fails(1, words, "sample:gcd", "-c", f"{command} {name}")
        self.assert_fails(1, "give one of", "sample:gcd", "-c", "pressure vast")
        self.assert_fails(1, "its kinds are input, ", "sample:gcd", "-c", "break sneeze")
        self.assert_fails(1, "no breakpoint 1", "sample:gcd", "-c", "delete 1")

    def test_history_follows_a_value_through_joins_and_splits(self):
        for allocator in ALLOCATORS:
            arguments = (*PRESSED, "-a", allocator)
            export = self.export(*arguments)
            names = {number: name for name, number in export.ids.items()}
            began = export.steps[0]["began"]["instructions"]
            for result in (row["writes"][0] for row in began if row["incoming"]):
                answer = self.ask(arguments, f"history {names[result]}")
                listed = [link.step for link in parse(answer)]
                self.assertEqual(listed, sorted(set(listed)))
                self.assertIn("= PHI", answer)
                *_, survivor = export.follow(result, "merged_into")
                wanted = {step["step"] for step in export.steps if result in step["registers"]}
                for register, rows in list(export.virtuals.items()):
                    last = rows[-1][1] if rows else {}
                    if survivor in export.follow(register, "parent") and last.get("assigned"):
                        self.assertIn(f"{names[register]} gets {names[last['assigned']]}", answer)
                self.assertLessEqual(wanted, set(listed))

    def test_pressure_is_the_most_that_the_code_view_counts(self):
        for name in sample_names():
            # The code view counts nothing until liveness is solved.
            for place in ("end",) if name == "sample:liveness" else ("start", "end"):
                shown = run(name, "--width", 95, *commands(f"goto {place}", "show code")).stdout
                most = max(map(int, re.findall(r" (\d+)!?$", shown, re.MULTILINE)))
                listed = run(name, "--width", 200, *commands(f"goto {place}", "pressure")).stdout
                self.assertIn(f": {most} live", listed, name)
                widths = [re.search(r" ×(\d+)|$", row)[1] or 1 for row in listed.splitlines()[4:]]
                self.assertEqual(sum(map(int, widths)), most, name)

    def stops(self, *words):
        lines = [f"break {word}" for word in words]
        count = sum(map(int, re.findall(r"  (\d+) steps?:", self.ask(PRESSED, *lines, "break"))))
        shown = run(*PRESSED, *commands(*lines, *["continue", "show step"] * count,
                                        "goto end", *["reverse", "show step"] * count)).stdout
        steps = list(map(int, re.findall(r"^step (\d+) of", shown, re.MULTILINE)))
        self.assertEqual(steps[:count], steps[count:][::-1])
        return steps[:count]

    def test_breakpoints_stop_where_the_export_says(self):
        export = self.export(*PRESSED)

        def steps(test):
            return [step["step"] for step in export.steps[1:] if test(step)]

        spills = steps(lambda step: step["kind"] == "spill")
        self.assertEqual(self.stops("spill"), spills)
        first = steps(lambda step: step["pass"] == "coalesce")[:1]
        self.assertEqual(self.stops("spill", "coalesce"), first + spills)
        register = export.steps[spills[0]]["registers"][0]
        name = next(name for name, number in export.ids.items() if number == register)
        named = steps(lambda step: register in step["registers"])
        self.assertEqual(self.stops(name), named)
        self.assertEqual(self.stops(f"kind spill {name}"), [n for n in named if n in spills])
        block = export.steps[0]["began"]["blocks"][1]

        def touches(step):
            rows = step["began"]["instructions"] + step["ended"]["instructions"]
            entries = step["entries"] + [row["entry"] for row in rows]
            return any(export.entries[entry]["block"] == block["block"] for entry in entries)

        self.assertEqual(self.stops(block["name"]), steps(touches))

    def test_breakpoints_are_listed_and_deleted(self):
        lines = ("break spill", "break split", "break spill", "line bb.1", "break here")
        listed = self.ask(PRESSED, *lines, "delete 2", "break")
        rows = re.findall(r"(\d)  (\w+ \S+)", listed)
        self.assertEqual(rows, [("1", "kind spill"), ("3", "block bb.1")])
        self.assertIn("no breakpoint", self.ask(PRESSED, *lines, "delete all", "break"))
        self.assertNotIn("bb.1", self.ask(PRESSED, *lines, "break here", "break"))

    def test_older_abbreviations_keep_their_meaning(self):
        self.assertIn("step 2 of", self.ask(PRESSED, "goto 3", "b", "show step"))


if __name__ == "__main__":
    unittest.main()
