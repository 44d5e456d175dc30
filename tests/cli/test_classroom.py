"""What a teacher puts before a class stands alone, and a refusal says what to do instead."""

import re
import unittest

from program import ProgramTest, commands, run

SCALE = """\
    func scale(a, n, lim):
        i = 0
        sum = 0
        M[a] = 5
    loop:
        if i >= n goto done
        p = a + i
        x = M[p]
        q = i + a
        y = x * 2
        if y > lim goto big
        M[q] = y
        sum = sum + y
        i = i + 1
        goto loop
    big:
        print y
        return i
    done:
        z = M[a]
        r = sum + z
        return r
    """
GVN = ["--passes", "ssa,gvn"]


def rows_of(step):
    return [detail["text"].split("\t") for detail in step["details"] if detail["kind"] == "row"]


def plain(tex):
    tex = tex.replace("\\\\{}", " ")
    return re.sub(r"\\textcolor\{\w+\}|\\texttt|\\pwnote|[{}$]|\\(?=#)", "", tex)


class ClassroomTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.scale = self.write(SCALE)

    def export(self, extension, *arguments):
        path = self.folder / f"out{extension}"
        self.output(self.scale, *arguments, "-o", path)
        return path.read_text(encoding="utf-8")

    def frames(self, *arguments):
        return self.export(".tex", *arguments).split("\\begin{frame}")[1:]

    def said(self, *lines):
        result = run(self.scale, *commands(*lines))
        return " ".join((result.stdout + result.stderr).split())


class Exports(ClassroomTest):
    def test_a_slide_has_its_steps_table(self):
        checked = 0
        for step, frame in zip(self.trace(self.scale, *GVN)[1], self.frames(*GVN)):
            if step["kind"] in ("dominators", "new-value", "redundant", "leave-scope"):
                cells = [plain(cell) for cell in re.findall(r"(?m)\\pwcell(.*)(?: &|\\\\)$", frame)]
                wanted = [cell for row in rows_of(step) for cell in row]
                self.assertEqual(cells[len(rows_of(step)[0]):], wanted)
                checked += 1
        self.assertGreater(checked, 15)

    def test_a_table_too_long_for_a_slide_is_cut_and_says_so(self):
        self.scale = self.write("x = 0\n" + "".join(f"L{n}: x = x + 1\n" for n in range(30)))
        frame = next(frame for frame in self.frames("--at", "ssa") if ": dominators" in frame)
        self.assertIn("\\pwcell{L3}", frame)
        self.assertNotIn("\\pwcell{L14}", frame)
        self.assertIn("no room for the rest", frame)

    def test_each_state_that_a_memory_step_names_is_shown(self):
        arguments = ["--edits", "insert-store:loop.2+1:a:7", "--at", "memory-ssa"]
        steps = self.trace(self.scale, *arguments)[1]
        slides = [plain(frame.partition("\\end{tikzpicture}")[0])
                  for frame in self.frames(*arguments)]
        sections = self.export(".md", *arguments).split("### Step")[1:]
        named = [re.findall(r"\bM[1-9]\d*", step["text"]) for step in steps]
        self.assertIn(["M2"], named)
        for pages in (slides, sections):
            self.assertEqual(len(pages), len(steps))
            for states, page in zip(named, pages):
                self.assertLessEqual(set(states), set(re.findall(r"(M\d+) = ", page)))

    def test_a_merged_node_is_short_and_a_note_spells_it_out(self):
        arguments = ["-k", 3, "-a", "irc", "--ssa", "pruned", "--view", "graph", "--at", "allocate"]
        cut_short = 0
        for frame in self.frames(*arguments):
            picture, _, notes = frame.replace("\\allowbreak{}", "").partition("\\end{tikzpicture}")
            merged = "".join(re.findall(r"\\pwnote\{Merged: (.*)", notes))
            for name in re.findall(r"\{([\w.']+\\&[\w.'\\&]*)\$\\ldots", picture):
                self.assertIn("{" + name, merged)
                cut_short += 1
        self.assertTrue(cut_short)

    def test_a_dropped_view_is_told_of(self):
        for extension, words in {".tex": "has no phis view", ".md": "`view phis`"}.items():
            self.assertIn(words, self.said("show phis", f"export {self.folder}/out{extension}"))

    def test_an_empty_picture_is_refused(self):
        for name, view, words in [("z.svg", "dominates", "Try `dominates A B`"),
                                  ("z.svg", "graph", "nothing to draw"),
                                  ("z.tex", "graph", "nothing to draw")]:
            path = self.folder / name
            self.assert_fails(2, words, self.scale, "-o", path, "--view", view, "--at", "end")
            self.assertFalse(path.exists())

    def test_a_format_to_convert_to_says_from_what(self):
        for name in ("talk.pdf", "talk.PNG"):
            self.assert_fails(2, ".svg and convert", self.scale, "-o", self.folder / name)

    def test_a_still_picture_makes_room_for_every_register(self):
        self.assertRegex(self.said("goto phi-elim", "show code"), r"\d+ registers not drawn")
        for extension in (".svg", ".md"):
            text = self.export(extension, "--at", "phi-elim", "--view", "code")
            self.assertNotRegex(text, "drawn|›")
        definitions = re.findall(r"(?m)^\W+\d+ +[\w.']+ = .*", text)
        self.assertGreater(len(definitions), 15)
        for line in definitions:
            self.assertRegex(line, "[●◆]")


class Explanations(ClassroomTest):
    def test_gvn_lists_the_dropped_rows_first(self):
        steps = [s for s in self.trace(self.scale, *GVN)[1] if s["kind"] == "leave-scope"]
        dropped = [["i.3", "sum.3"], ["y", "x", "p"]]
        self.assertEqual(len(steps), len(dropped))
        for step, names in zip(steps, dropped):
            rows = rows_of(step)
            self.assertEqual([row[2] for row in rows if row[4] == "dropped"], names)
            self.assertEqual([row[2] for row in rows[:len(names)]], names)

    def test_a_trail_has_the_slot_indexes_of_the_code_beside_it(self):
        shown = self.output("sample:float-bits", *commands("goto 3", "show step", "show code"))
        rows = re.findall(r"(?m)^(%\d+) +\w+ +(\w+) at (\d+)", shown)
        self.assertEqual(len(rows), 5)
        for register, opcode, index in rows:
            self.assertRegex(shown, rf"\b{index} +{register} = {opcode}")

    def test_the_advice_for_a_pass_that_did_not_run_runs_it(self):
        for line in ("goto gvn", "try gvn", f"export {self.folder}/out.md at gvn"):
            self.assertIn("`try passes ssa,gvn`", self.said(line))
        for before, name in [("passes none", "gvn"), ("passes ssa,gvn", "rewrite"),
                             ("stop-after ssa", "coalesce"), ("k 3", "liveness")]:
            advice = re.search("`(try .*?)`", self.said(f"try {before}", f"goto {name}"))[1]
            result = run(self.scale, *commands(f"try {before}", advice, f"goto {name}"))
            self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_renamed_variable_says_what_it_is_called(self):
        for line in ("origin sum", "dominates sum"):
            self.assertIn("is called sum.1, sum.2, sum.3", self.said("goto ssa", line))

    def test_a_bare_modify_lists_the_edits(self):
        edits = re.search("the edits are (.*)", self.said("modify x"))[1].split(", ")
        self.assertEqual(re.findall(r"[a-z]+-[-a-z]+", self.said("modify")), edits)


class Comparisons(ClassroomTest):
    def test_costs_are_compared_only_once_both_are_allocated(self):
        self.assertRegex(self.said("try k 3"), r"costs \S+ against")
        self.assertNotIn("costs", self.said("try passes ssa,gvn"))

    def test_a_canonical_comparison_starts_with_its_verdict(self):
        first = self.write("func f(a, b):\nx = a + 1\ny = b * 2\nz = x - y\nreturn z", "1.tac")
        for factor, verdict in {2: "They are the same", 3: "They differ"}.items():
            other = self.write(f"func f(a, b):\nv = b * {factor}\nu = a + 1\nw = u - v\nreturn w")
            shown = self.output(first, "-c", f"compare canonical {other}")
            self.assertIn(f"{verdict} in canonical form", shown.splitlines()[0])
            self.assertNotRegex(shown, "Every step|from the start")

    def test_compare_takes_another_function_of_the_file(self):
        shown = self.output("sample:canonical", "-c", "compare canonical twin")
        self.assertRegex(shown, r"^ *They are the same.*\n *run 3 +area.*\n *run 4 +twin")
        saved = self.folder / "both.pwdb"
        self.assertIn("~", self.output("sample:canonical", "-c", "compare twin", "-o", saved))
        self.assertRegex(self.output(saved, "-c", "runs"), r"area.*\n.*twin")
        self.assert_fails(1, "it has area, twin", "sample:canonical", "-c", "compare twine")


if __name__ == "__main__":
    unittest.main()
