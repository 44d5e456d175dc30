"""Bare graphs and intervals: how they are read, and that the rest of passwalk works on them."""

import json
import unittest


from program import ProgramTest, commands, run

GRAPH = ".registers 2\na - b\nc: a b d\nmove a d\ncost c 10\nb = $r2\n"
INTERVALS = ".registers 2\nA 1 4\nB: [2, 6]\nC [3, 10)\nD [1, 2] [10, 12]\ncost C 2.5\n"
COLOURERS = "chaitin", "briggs", "irc", "dsatur", "chordal", "optimal"


class Reading(ProgramTest):
    def neighbours(self, source, name):
        _, steps = self.trace(self.write(source, name), "-a", "briggs")
        (build,) = (step for step in steps if step["kind"] == "build")
        rows = [row["text"].split("\t") for row in build["details"] if row["kind"] == "row"]
        return {row[0]: row[3] for row in rows}

    def test_one_graph_in_every_spelling(self):
        expected = {"1": "2, 3", "2": "1, 3", "3": "1, 2, 4", "4": "3", "5": "none"}
        for name, source in (
            ("t.graph", "1 - 2\n3: 1 2 4\n5:"),
            ("t.graph", "\ufeff# a title\r\n1 – 2 -- 3 - 1, 3-4; 2 - 1\r\n\r\n\t5  # alone"),
            ("t.graph", "1: 2, 3\n2: 1, 3\n3: 1, 2, 4\n4: 3\nCOST 5 = 2"),
            ("t.col", "c a title\np edge 5 4\ne 1 2\ne 2 1\ne 1 3\n\nE 2 3\ne 3 4\nn 5 7"),
            ("t.dot", 'strict graph "g" { rankdir=LR; node [shape=box]\n1 -- "2" -- 3 [w=-1.5]\n'
                      '/* both */ 3:n -- {1 4}; subgraph s { edge [style=dashed] 4 -- 5 }\n'
                      '5 [label=<<b>x</b>>, cost=3] }'),
            ("t.intervals", "1 1 3\n2: [2, 3]\n3 = [3, 6)\n4 5..7\n5 8-9"),
        ):
            with self.subTest(source):
                self.assertEqual(self.neighbours(source, name), expected)

    def test_an_open_end_and_a_hole_meet_nothing(self):
        self.assertEqual(self.neighbours(INTERVALS, "t.intervals")["D"], "A, B")

    def test_a_keyword_may_be_a_name(self):
        expected = {"move": "cost", "cost": "move"}
        self.assertEqual(self.neighbours("move - cost\ncost: move", "t.graph"), expected)

    def test_faults_have_their_place_and_cause(self):
        for name, source, words in (
            ("t.graph", "# nothing", ":1:1: this file has no node"),
            ("t.graph", "a - b\nb c", ":2:3: expected '-' and a neighbour"),
            ("t.graph", "a - b\nb - b", ":2:1: b cannot be joined to itself"),
            ("t.graph", "cost a 0", ":1:8: a cost is a number above 0"),
            ("t.graph", "cost a 1\ncost a 2", ":2:8: a already has a cost, on line 1"),
            ("t.graph", ".registers 2\na = r3", ":2:5: there is no r3"),
            ("t.graph", "a = r1\nb = r1\na - b", ":3:1: a and b interfere"),
            ("t.intervals", "A 1 4\nB [3, 3)", ":2:3: this interval is empty"),
            ("t.intervals", "A 1 4.5", ":1:5: expected a whole number"),
            ("t.intervals", "A 1 4\nA 4 6", ":2:1: two ranges of A overlap"),
            ("t.intervals", "A 1 4\ncost B 2", ":2:6: B has no interval"),
            ("t.col", "e 1 2", ":1:3: a line such as 'p edge 5 7' must come first"),
            ("t.col", "p edge 2 1\ne 1 3", ":2:5: the nodes are numbered from 1 to 2"),
            ("t.col", "p edge 999999999999 0", "past the limit of 50000 names"),
            ("t.dot", "digraph { a -> b }", ":1:1: interference has no direction"),
            ("t.dot", "graph { a -- ", "but the file ends"),
            ("t.dot", "graph " + "{" * 100, "subgraphs nest more than 64 deep"),
        ):
            with self.subTest(source):
                self.assert_fails(1, words, self.write(source, name), "--emit", "assignment")

    def test_a_file_that_was_cut_short_is_told_of(self):
        result = run(self.write("p edge 3 3\ne 1 2", "t.col"), "--emit", "assignment")
        self.assertIn("says 3 edges, but there are 1", result.stderr)


class Using(ProgramTest):
    def setUp(self):
        super().setUp()
        self.graph = self.write(GRAPH, "t.graph")
        self.intervals = self.write(INTERVALS, "t.intervals")

    def test_what_is_given_is_obeyed(self):
        self.assertEqual(
            self.output(self.graph, "-a", "optimal", "--emit", "assignment"),
            "a = spill\nb = $r2\nc = $r1\nd = $r2\n",
        )
        for name in COLOURERS:
            self.assertIn("b = $r2", self.output(self.graph, "-a", name, "--emit", "assignment"))
        path = self.write("A 1 5\nB 2 3\nB = r1", "u.intervals")
        for name in "poletto", "linear-scan", "briggs":
            answer = self.output(path, "-a", name, "--emit", "assignment")
            self.assertEqual(answer, "A = $r2\nB = $r1\n")

    def test_figures_count_names_and_their_costs(self):
        path = self.write(".registers 2\nA 1 4\nB 2 6\nC 3 9\ncost C 2.5", "u.intervals")
        figures = json.loads(self.output(path, "--emit", "stats"))
        self.assertEqual((figures["spills"], figures["spill_cost"]), (1, 2.5))
        result = run(path, "-c", "try optimal")
        self.assertIn("costs 1.0 against 2.5", result.stderr)

    def test_compare_shows_where_each_name_ends(self):
        path = self.write(".registers 2\nA 1 4\nB 2 6\nC 3 9\ncost C 2.5", "u.intervals")
        shown = run(path, *commands("try optimal", "compare")).stdout
        self.assertRegex(shown, r"run 1 +0 +1 +2.5\n +run 2 +0 +1 +1\n +change +0 +0 +.1.5")
        self.assertRegex(shown, r"~ C +spilled, cost 2.5 +\$r\d\n")
        self.assertRegex(shown, r"~ [AB] +\$r\d +spilled, cost 1\n")
        self.assertNotRegex(shown, "instructions|No line differs|The code")

    def test_a_lone_winner_is_not_said_to_tie(self):
        path = self.write("f: a, b, c\na -- b", "u.graph")
        shown = self.output(path, "-a", "dsatur", *commands("quiz", "answer f"))
        self.assertIn("uncoloured neighbours 3, no node ranks higher", shown)
        self.assertNotIn("it ties", shown)

    def test_what_needs_more_is_refused(self):
        for words, *arguments in (
            ("this is a bare graph; choose from irc,", self.graph, "-a", "poletto"),
            ("needs code, and this is a bare graph", self.graph, "-a", "greedy"),
            ("needs code, and these are bare intervals", self.intervals, "-a", "belady"),
            ("liveness needs code", self.graph, "--passes", "liveness"),
        ):
            self.assert_fails(2, words, *arguments, "-c", "goto end")
        self.assert_fails(2, "no code to run", self.graph, "--run")
        for name in "out.tac", "out.mir":
            self.assert_fails(2, "has no code", self.graph, "-o", self.folder / name)

    def test_sentences_use_the_problems_own_points(self):
        steps = self.output(self.intervals, "-c", "show steps")
        self.assertIn("C: it ends at just before 10", steps)

    def test_every_view_export_and_save_works(self):
        views = "code graph registers intervals pressure cfg values diff stats steps step passes"
        shows = commands(*(f"show {view}" for view in views.split()))
        for path, name in (self.graph, "a"), (self.intervals, "C"):
            saved = self.folder / f"{name}.pwdb"
            lines = "goto 3", f"why {name}", "goto end"
            shown = self.output(path, *shows, *commands(*lines), *shows)
            self.assertEqual(run(path, "-c", f"save {saved}").returncode, 0)
            self.assertEqual(self.output(saved, *shows, *commands(*lines), *shows), shown)
            self.assertEqual(run(saved, "-c", "try dsatur k 3", "-c", "compare").returncode, 0)
            for extension in "jsonl md tex svg html txt csv cast".split():
                result = run(path, "-o", self.folder / f"{name}.{extension}")
                self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_node_may_be_asked_about_by_its_number(self):
        path = self.write("p edge 16 1\ne 1 16", "t.col")
        self.assertIn("Why does 16 end in $r", self.output(path, "-c", "why 16"))

    def test_neither_a_number_nor_an_article_is_coloured_as_a_name(self):
        page = self.folder / "step.svg"
        for source, name, words in (
            ("p edge 2 1\ne 1 2", "t.col", "its degree 1 is below"),
            ("a -- b", "u.graph", "leave it a"),
        ):
            path = self.write(source, name)
            self.output(path, "-a", "briggs", "--at", 2, "--size", "160x30", "-o", page)
            self.assertRegex(page.read_text(), f">[^<]*{words} [^<]")

    def test_an_exported_graph_reads_back(self):
        path = self.folder / "out.dot"
        self.output(self.graph, "--view", "graph", "--at", "start", "-o", path)
        shown = self.output(path, "-c", "show step")
        self.assertIn("4 nodes, 4 edges and 1 move", shown)


if __name__ == "__main__":
    unittest.main()
