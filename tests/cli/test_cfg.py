"""Reads the cfg view's picture back, line by line, and compares it with the program's own graph."""

import random
import re
import unittest

from program import ProgramTest, commands


def random_graph(seed):
    chance = random.Random(seed)
    count = chance.randint(2, 9)
    graph = {at: {at + 1, chance.randrange(1, count)} for at in range(count - 1)}
    for at in chance.sample(range(count - 1), count // 3):
        graph[at] = {at + 1}
    return {**graph, count - 1: set()}


def source(graph):
    lines = ["func main($r1):"]
    for at, successors in graph.items():
        lines.append(f"B{at}: print $r1")
        lines += [f"if $r1 goto B{to}" for to in successors - {at + 1}]
    return "\n".join([*lines, "return", ""])


def reached_without(graph, removed):
    reached, pending = set(), [0]
    while pending:
        at = pending.pop()
        if at != removed and at not in reached:
            reached.add(at)
            pending += graph[at]
    return reached


def dominators(graph, block):
    return {other for other in graph if block not in reached_without(graph, other)}


class Picture:
    def __init__(self, text):
        self.rows = [row.ljust(200) for row in text.splitlines()]
        self.tree = self.rows[0].index("dominator tree")
        boxes = [(y, re.search(r"╭─[─▼]─ B(\d+) ─+╮", row)) for y, row in enumerate(self.rows)]
        self.blocks = {y: int(box[1]) for y, box in boxes if box}
        self.left, self.right = boxes[1][1].start(), boxes[1][1].end() - 1

    def follow(self, x, y, down):
        """The block that the lane at this junction leads to."""
        arrow = self.right + 1 if down > 0 else self.left - 1
        while not (self.rows[y][x] in "╭╯┬┴" and self.rows[y][arrow] in "►◄"):
            y += down
        return self.blocks[y]

    def edges(self, top):
        """Each edge's target, and whether it is marked as critical."""
        if (stem := self.rows[top + 2][self.left + 2]) in "┬◆":
            yield self.blocks[top + 3], stem == "◆"
        row = self.rows[top + 1]
        for x, way in ((self.left, -1), (self.right, 1)):
            while row[x] not in " │":
                x += way
                if row[x] not in " │─":
                    yield self.follow(x, top + 1 + way, way), row[x] == "◆"

    def ancestors(self):
        path = []
        for top, block in self.blocks.items():
            depth = (self.rows[top].index("B", self.tree) - self.tree) // 2
            path[depth:] = [block]
            yield block, set(path)


class CfgTest(ProgramTest):
    def show(self, text, columns):
        path = self.folder / "program.tac"
        path.write_text(text)
        script = commands("show cfg")
        return self.output(path, "--passes", "none", "--width", columns, *script)

    def check(self, graph, picture):
        self.assertEqual(set(picture.blocks.values()), set(graph))
        entering = {to: [at for at in graph if to in graph[at]] for to in graph}
        for top, block in picture.blocks.items():
            edges = {to: len(graph[block]) > 1 and len(entering[to]) > 1 for to in graph[block]}
            self.assertEqual(dict(picture.edges(top)), edges)
            is_header = any(block in dominators(graph, at) for at in entering[block])
            self.assertEqual("loop header" in picture.rows[top], is_header)
        for block, above in picture.ancestors():
            self.assertEqual(above, dominators(graph, block))

    def test_lines_lead_where_the_edges_do(self):
        shown = []
        for seed in range(40):
            with self.subTest(seed=seed):
                graph = random_graph(seed)
                shown.append(self.show(source(graph), "140"))
                self.check(graph, Picture(shown[-1]))
        for word in ("irreducible", "loop header", "◆"):
            self.assertIn(word, "".join(shown))

    def test_a_huge_function_keeps_every_block_and_names_dominators(self):
        chance = random.Random(1)
        graph = {at: {at + 1, chance.randint(at + 1, 2000)} for at in range(2000)}
        shown = self.show(source({**graph, 2000: set()}), "80")
        self.assertEqual(len(re.findall(r"╭─[─▼]─ B\d+ ", shown)), 2001)
        self.assertEqual(shown.count("dominator B"), 2000)
        self.assertIn("┅", shown)


if __name__ == "__main__":
    unittest.main()
