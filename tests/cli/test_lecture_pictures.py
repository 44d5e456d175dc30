"""Reads the lectures' pictures back, and compares them with what is worked out here."""

import itertools
import math
import random
import re
import unittest
from xml.etree import ElementTree

from program import ProgramTest, commands
from test_cfg import dominators, random_graph, source

SVG = "{http://www.w3.org/2000/svg}"

# Lesson 1: each block's use and def sets, and its successors.
SQUARES = {
    "Start": ("", "nsi", ["Loop"]),
    "Loop": ("ni", "", ["Body", "Exit"]),
    "Body": ("si", "sit", ["Loop"]),
    "Exit": ("s", "", []),
}


def liveness_turns():
    """The in and out sets of every block: at first, and then after each turn and each round."""
    sets = {block: [set(), set()] for block in SQUARES}
    yield list(sets.values())
    for _ in range(3):
        for block, (use, written, successors) in reversed(SQUARES.items()):
            out = set().union(*(sets[each][0] for each in successors))
            sets[block] = [set(use) | (out - set(written)), out]
            yield list(sets.values())
        yield list(sets.values())


def sets_in(text):
    found = [set(re.findall(r"\w+", each)) for each in re.findall(r"(?:in|out) \{(.*?)\}", text)]
    return [found[at:at + 2] for at in range(0, len(found), 2)]


def words_of(picture):
    return " ".join("".join(label.itertext()) for label in picture.iter(SVG + "text"))


def random_edges(nodes, edges, reach):
    pairs = [pair for pair in itertools.combinations(range(1, nodes + 1), 2)
             if pair[1] - pair[0] <= reach]
    return set(random.Random(nodes).sample(pairs, edges))


def distance_to_edge(spot, start, end):
    along = max(0, min(1, ((spot - start) / (end - start)).real))
    return abs(start + along * (end - start) - spot)


class LecturePictures(ProgramTest):
    def svg(self, *arguments):
        path = self.folder / "picture.svg"
        path.unlink(missing_ok=True)
        self.output(*arguments, "-o", path)
        return ElementTree.parse(path).find(f"{SVG}g[@class='shapes']")

    def graph_file(self, nodes, edges):
        path = self.folder / "graph.col"
        lines = [f"p edge {nodes} {len(edges)}"] + [f"e {a} {b}" for a, b in edges]
        path.write_text("\n".join(lines))
        return path

    def test_the_code_and_the_flow_graph_show_the_sets_so_far(self):
        for step, sets in enumerate(liveness_turns(), 1):
            for view in ("code", "cfg"):
                shown = self.output("sample:liveness", *commands(f"goto {step}", f"show {view}"))
                self.assertEqual(sets_in(shown), sets, f"{view} at step {step}")
                self.assertNotIn("●", shown)

    def test_the_first_lessons_chart_comes_last_and_has_no_value_numbers(self):
        self.assertNotIn("●", self.output("sample:liveness", *commands("show code")))
        shown = self.output("sample:liveness", *commands("goto end", "show code"))
        self.assertEqual((shown.count("●"), shown.count("◆")), (4, 2))
        self.assertNotRegex(shown, r"φ|[●◆┬]\d")

    def test_the_flow_graph_has_the_final_sets_whichever_pass_runs(self):
        for passes in (["liveness"], ["intervals"], ["liveness", "--liveness", "statements"]):
            picture = self.svg("sample:liveness", "--passes", *passes, "--view", "cfg",
                               "--at", "end")
            self.assertEqual(sets_in(words_of(picture)), list(liveness_turns())[-1])

    def test_the_rounds_stand_side_by_side(self):
        shown = self.output("sample:liveness", *commands("goto end", "show rounds"))
        rows = [row.split("│")[1:] for row in shown.splitlines()[2:]]
        for turn, sets in enumerate(list(liveness_turns())[5::5]):
            cells = [re.split(r"  +", row[turn].strip()) for row in rows]
            found = [[set(re.findall(r"\w", each)) for each in row] for row in cells]
            self.assertEqual(found, sets)

    def test_the_frontiers_are_those_of_the_definition(self):
        for seed in range(8):
            graph = random_graph(seed)
            above = {block: dominators(graph, block) for block in graph}
            picture = self.svg(self.write(source(graph)), "--view", "dominators", "--at", 0)
            shown = re.findall(r"(\d+)\s+DF \{(.*?)\}", words_of(picture))
            self.assertEqual(
                {int(block): set(map(int, re.findall(r"\d+", names))) for block, names in shown},
                {block: {to for at in graph for to in graph[at]
                         if block in above[at] and block not in above[to] - {to}}
                 for block in graph})

    def test_a_frontier_shows_only_once_its_step_has_found_it(self):
        shown = [self.output("sample:ssa", *commands(f"goto {step}", "show dominators"))
                 for step in (2, 3)]
        self.assertEqual(["DF {Exit}" in each for each in shown], [False, True])

    def test_thirty_nodes_stand_clear_of_other_edges_and_stay_put(self):
        edges = random_edges(30, 55, 6)
        arguments = [self.graph_file(30, edges), "-k", 6, "-a", "briggs", "--view", "graph", "--at"]
        drawings = [{tuple(map(int, re.findall(r"-?\d+", line.get("d"))))
                     for line in self.svg(*arguments, step).iter(SVG + "path")}
                    for step in (1, 20, 45)]
        self.assertEqual(drawings[1:], drawings[:1] * 2)
        lines = [(complex(*line[:2]), complex(*line[2:])) for line in drawings[0]]
        self.assertEqual(len(lines), len(edges))
        for spot in set(itertools.chain(*lines)):
            gaps = [distance_to_edge(spot, *line) for line in lines if spot not in line]
            self.assertGreater(min(gaps, default=math.inf), 17)  # a node's radius

    def test_a_dense_graph_is_a_matrix_that_keeps_the_edges_of_the_stack(self):
        edges = random_edges(9, 28, 9)
        arguments = [self.graph_file(9, edges), "-k", 3, "-a", "briggs"]
        shown = self.output(*arguments, *commands("goto 2", "show graph"))
        rows = re.findall(r"(?m)^│ \d (.*?)((?: [●○·\\]){9})", shown)
        cells = {(row, column): sign for row, (_, signs) in enumerate(rows, 1)
                 for column, sign in enumerate(signs.split(), 1) if sign in "●○" and row < column}
        top, = [row for row, (note, _) in enumerate(rows, 1) if note.strip() == "top spill?"]
        self.assertEqual(cells, {edge: "○" if top in edge else "●" for edge in edges})


if __name__ == "__main__":
    unittest.main()
