"""Replays irc's first round on a graph built here from the program's text, as a student would."""

import json
import random
import re
import unittest
from collections import Counter, defaultdict
from itertools import takewhile

from program import ProgramTest, commands

NAMES = "abcdefgh"
AS_WRITTEN = ["-a", "irc", "--passes", "allocate,rewrite,check"]
NODE = r"(\$?\w+)[\w&]*(?:&\.\.\.)?"

# With -k 4 the two classes have no register in common, and the call spills both.
DISJOINT_CLASSES = """\
---
name: apart
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x0
    %0:gpr64common = COPY $x0
    %1:gpr64all = COPY %0
    %0:gpr64common = ADDXri %0, 1, 0
    BL &other, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp
    $x0 = COPY %0
    $x1 = COPY %1
    RET_ReallyLR implicit $x0, implicit $x1
...
"""


class Program:
    """Each statement is its text, its defs, its uses and where it may jump."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.k = chance.randint(3, 5)
        self.colours = [f"$r{number}" for number in range(1, self.k + 1)]
        names = NAMES[: chance.randint(4, len(NAMES))]
        self.statements = [(f"{names[0]} = $r1", {names[0]}, {"$r1"}, None)]
        self.statements += [(f"{name} = M[0]", {name}, set(), None) for name in names[1:]]
        first, count = len(names), chance.randint(6, 16)
        for _ in range(count):
            x, y, z = chance.sample(names, 3)
            to = first + chance.randrange(count)
            choices = [
                (f"{x} = {y} + {z}", {x}, {y, z}, None),
                (f"{x} = {y}", {x}, {y}, None),
                (f"if {x} goto L{to}", set(), {x}, to),
                ("other()", set(self.colours[:-2]), set(), None),
            ]
            self.statements += chance.choices(choices, [6, 5, 2, 1])
        self.statements.append((f"print {names[1]}, {names[2]}", set(), set(names[1:3]), None))

    def text(self):
        lines = [f"L{at}: {statement[0]}" for at, statement in enumerate(self.statements)]
        head = [f".registers {self.k}", ".callee-saved " + ", ".join(self.colours[-2:])]
        return "\n".join([*head, "func main():", *lines, "return", "func other():", "return", ""])

    def graph(self):
        live_in, neighbours = defaultdict(set), defaultdict(set)
        for _ in self.statements:
            for at, (text, defs, uses, to) in reversed(list(enumerate(self.statements))):
                live_out = live_in[at + 1] | live_in[to]
                live_in[at] = uses | (live_out - defs)
                source = uses if re.fullmatch(r"\w = \S+", text) else set()
                for node in defs:
                    neighbours[node] |= live_out - source - {node}
                    for other in live_out - source - {node}:
                        neighbours[other].add(node)
        return neighbours


class Replay:
    def __init__(self, test, program):
        self.test, self.k, self.palette = test, program.k, set(program.colours)
        self.neighbours = program.graph()
        self.colours = {colour: colour for colour in program.colours}
        self.aliases, self.stack = {}, []

    def adjacent(self, node):
        return self.neighbours[node] - set(self.stack) - set(self.aliases)

    def significant(self, node, fewer=0):
        return node in self.palette or len(self.adjacent(node)) - fewer >= self.k

    def briggs(self, one, other):
        first, second = self.adjacent(one), self.adjacent(other)
        count = sum(self.significant(node, node in first & second) for node in first | second)
        return count < self.k and other not in self.palette

    def george(self, one, other):
        harmless = self.neighbours[other] | (self.palette if other in self.palette else set())
        return one not in self.palette and not any(
            map(self.significant, self.adjacent(one) - harmless)
        )

    def coalesce(self, step):
        if step["rule"] in ("already-one", "both-spilled"):
            return
        pattern = rf"oalesce {NODE} (?:and|with the precoloured|with) {NODE}"
        one, other = re.search(pattern, step["text"]).groups()
        if other in self.neighbours[one] or {one, other} <= self.palette:
            rule = "constrained"
        elif self.briggs(one, other):
            rule = "briggs"
        else:
            rule = "george" if self.george(one, other) or self.george(other, one) else "unsafe"
        self.test.assertEqual(step["rule"], rule, step["text"])
        if rule in ("briggs", "george"):
            kept, gone = (other, one) if other in self.palette else (one, other)
            for node in self.adjacent(gone):
                self.neighbours[node].add(kept)
                self.neighbours[kept].add(node)
            self.aliases[gone] = kept

    def leader(self, node):
        return self.leader(self.aliases[node]) if node in self.aliases else node

    def free_colours(self, node):
        return self.palette - {self.colours.get(self.leader(end)) for end in self.neighbours[node]}

    def take(self, step):
        kind, text = step["kind"], step["text"]
        if kind == "coalesce":
            self.coalesce(step)
        elif kind in ("simplify", "freeze"):
            node, degree = re.match(rf"\w+ {NODE}:.* degree (\d+)", text).groups()
            self.test.assertEqual(int(degree), len(self.adjacent(node)), text)
            self.test.assertLess(int(degree), self.k)
            self.stack += [node] if kind == "simplify" else []
        elif kind == "potential-spill":
            for node in set(self.neighbours) - set(self.stack) - set(self.aliases):
                self.test.assertTrue(self.significant(node), node)
            self.stack.append(re.match(rf"Potential spill {NODE}", text)[1])
        elif kind == "select":
            colour, node = re.match(rf"Select (\S+) for {NODE}", text).groups()
            self.test.assertEqual(node, self.stack.pop())
            self.test.assertIn(colour, self.free_colours(node), text)
            self.colours[node] = colour
        elif kind == "actual-spill":
            self.test.assertFalse(self.free_colours(self.stack.pop()), text)
            if step["rule"] == "neighbour":
                victim = re.search(rf"neighbour {NODE}", text)[1]
                self.colours.pop(victim, None)
                self.aliases.pop(victim, None)


class IrcTest(ProgramTest):
    def first_round(self, path):
        trace = self.folder / "trace.jsonl"
        self.output(path, *AS_WRITTEN, "-o", trace)
        steps = [json.loads(line) for line in trace.read_text().splitlines()[1:]]
        return list(takewhile(lambda step: step["kind"] != "round", steps[1:]))

    def shown_graph(self, path, step, environment=None):
        script = commands(f"goto {step}", "show graph")
        return self.output(path, *AS_WRITTEN, "--width", 200, *script, environment=environment)

    def check_view(self, path, step, replay):
        rows = re.findall(
            r"^.{12}(\w)\S* .*?(?:interferes with|has no neighbour|stacked[^·\n]*)([^·\n]*)",
            self.shown_graph(path, step),
            re.MULTILINE,
        )
        shown = {node: {name.split("&")[0] for name in names.split()} for node, names in rows}
        for node in set(replay.neighbours) - replay.palette - set(replay.aliases):
            if node not in replay.stack:
                self.assertEqual(shown[node], replay.adjacent(node), f"{node} at step {step}")

    def test_each_decision_follows_the_textbook_and_the_view_shows_its_graph(self):
        seen = Counter()
        for seed in range(40, 100):
            with self.subTest(seed=seed):
                program = Program(seed)
                path = self.write(program.text())
                replay = Replay(self, program)
                steps = self.first_round(path)
                selects = [step["kind"] in ("select", "actual-spill") for step in steps]
                watched = 1 + seed % selects.index(True)
                for step in steps:
                    replay.take(step)
                    seen.update([step["kind"], step["rule"]])
                    if step["step"] == watched:
                        self.check_view(path, watched, replay)
                self.assertEqual(replay.stack, [])
        wanted = "briggs george unsafe constrained freeze optimistic no-colour"
        self.assertEqual([word for word in wanted.split() if not seen[word]], [])

    def test_the_view_gives_each_node_the_degree_that_the_steps_do(self):
        checked = 0
        for sample in "pixels", "machine", "pressure", "colouring":
            run = [f"sample:{sample}", "-a", "irc", "--width", 200]
            trace = self.folder / f"{sample}.jsonl"
            self.output(*run, "-o", trace)
            steps = [json.loads(line) for line in trace.read_text().splitlines()[1:]]
            claims = [
                (step["step"] - 1, *claim.groups())
                for step in steps
                if (claim := re.match(r"Simplify ([%\w.]+)\S*: its degree (\d+)", step["text"]))
            ]
            script = [each for step, _, _ in claims for each in (f"goto {step}", "show graph")]
            shown = self.output(*run, *commands(*script))
            rows = iter(shown.split("  simplify  ")[1:])
            for step, node, degree in claims:
                pattern = rf"(?m)^(?:.{{12}})?{re.escape(node)}(?:&\S*)? +(\d+) "
                row = re.search(pattern, next(rows))
                self.assertEqual(row[1], degree, f"{node} at step {step} of {sample}")
                checked += 1
        self.assertGreater(checked, 30)

    def test_a_move_between_spilled_nodes_costs_nothing(self):
        # Every node has significant degree, and each of a and b has a neighbour of its own.
        busy = "{0} = M[1]\n{1} = M[2]\n{2}: print {0}, {1}\nif {0} < {1} goto {2}\n"
        first, second = busy.format("p", "q", "one"), busy.format("r", "s", "two")
        path = self.write(f".registers 2\na = M[0]\n{first}b = a\n{second}print b\n")
        self.assertIn("both-spilled", [step["rule"] for step in self.first_round(path)])
        counts = json.loads(self.output(path, *AS_WRITTEN, "--emit", "stats"))
        self.assertEqual([counts[key] for key in ("copies", "spills", "reloads")], [0, 1, 1])

    def test_spills_that_interfere_stay_apart_whatever_their_classes(self):
        path = self.folder / "apart.mir"
        path.write_text(DISJOINT_CLASSES)
        code = self.output(path, "--target", "aarch64", "-k", 4, *AS_WRITTEN, "--emit", "code")
        self.assertEqual(len(set(re.findall(r"%stack\.\d+", code))), 2)

    def test_the_picture_has_every_node_in_either_character_set(self):
        path = self.write("a = M[0]\nb = M[1]\nc = a\nprint b, c\n")
        self.assertEqual(self.shown_graph(path, 1).count("○"), 3)
        plain = self.shown_graph(path, 1, {"LC_ALL": "C"})
        self.assertTrue(plain.isascii())
        self.assertIn("~", plain)
        self.assertNotIn("?", plain)

    def test_a_large_graph_is_drawn_as_a_neighbourhood(self):
        lines = [f"v{number} = M[{number}]" for number in range(50)]
        lines += [f"print v{number}" for number in range(50)]
        shown = self.shown_graph(self.write("\n".join(lines)), 1)
        more = int(re.search(r"one node of a large graph; (\d+) more neighbours", shown)[1])
        self.assertEqual(shown.count("○") + more, 49)

    def test_an_instruction_that_cannot_be_coloured_is_named(self):
        text = ".registers 2\n$r1 = 1\na = M[0]\nb = M[1]\nc = a + b\nprint c, $r1\n"
        path = self.write(text)
        self.assert_fails(1, "no allocation exists", path, *AS_WRITTEN, "--emit", "code")


if __name__ == "__main__":
    unittest.main()
