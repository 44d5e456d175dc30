"""The algorithms that courses teach give the answers of naive.py, on examples and at random."""

import itertools
import json
import random
import re
import sys
import unittest

import naive
from program import ROOT, ProgramTest, commands, run

sys.path.append(str(ROOT / "tests/conformance"))
from chains import check_chains  # noqa: E402

COLOURERS = "chaitin", "briggs", "dsatur", "chordal"
ALL = *COLOURERS, "irc", "optimal", "poletto", "belady"
# One block with loads, arithmetic and two moves, whose names are live in and out.
BLOCK = """
    p = M[v + 4]
    q = w - 2
    r = p * q
    s = M[v + 8]
    t = M[v + 12]
    u = M[r]
    x = s + 3
    y = x
    w = t + 5
    v = u
    return y, w, v
"""
# A loop with arguments in registers, and a callee-saved register that it keeps by hand.
PRECOLOURED = """
    .registers 3
    .callee-saved $r3
    func power($r1, $r2):
        keep = $r3
        n = $r1
        base = $r2
        total = 1
        left = n
    loop:
        total = total * base
        left = left - 1
        if left > 0 goto loop
        $r1 = total
        $r3 = keep
        return $r1
"""
SUM = """
    func sum(n):
        s = 0
    loop:
        t = n * n
        if t > 50 goto skip
        u = t + 1
        print t
    skip:
        s = s + t
        n = n - 1
        if n > 0 goto loop
        return s
"""


def random_graph(rng, size):
    graph = {f"n{number}": set() for number in range(size)}
    density = rng.uniform(0.2, 0.7)
    for one, other in itertools.combinations(graph, 2):
        if rng.random() < density:
            graph[one].add(other)
            graph[other].add(one)
    return graph


def graph_text(graph, costs):
    lines = [f"cost {node} {costs[node]}" for node in graph]
    return "\n".join(lines + [f"{node}: {' '.join(sorted(graph[node]))}" for node in graph])


def random_block(rng, size):
    """Every name is assigned once."""
    block = []
    for at in range(size):
        names = [written for written, _ in block if written][-9:]
        read = rng.sample(names, min(len(names), rng.choice([0, 1, 2, 2])))
        block.append((None if read and rng.random() < 0.15 else f"v{at}", read))
    return block


def block_text(block):
    return "\n".join(
        f"print {', '.join(read)}" if not written
        else f"{written} = {' + '.join(read * (3 - len(read))) if read else 'M[0]'}"
        for written, read in block
    )


class CourseTest(ProgramTest):
    def answer(self, path, *options):
        lines = self.output(path, "--verify", "--emit", "assignment", *options).splitlines()
        places = dict(line.split(" = ") for line in lines)
        return {name: None if at == "spill" else int(at[2:]) for name, at in places.items()}

    def figures(self, *arguments):
        return json.loads(self.output(*arguments, "--emit", "stats"))

    def said(self, kind, *arguments):
        return [step for step in self.trace(*arguments)[1] if step["kind"] == kind]


class Colouring(CourseTest):
    def test_random_graphs(self):
        for seed in range(25):
            rng = random.Random(seed)
            graph, k = random_graph(rng, rng.randint(4, 14)), rng.randint(2, 4)
            costs = {node: rng.randint(1, 1 + seed % 3 * 5) for node in graph}
            path = self.write(graph_text(graph, costs), "t.graph")
            for name in COLOURERS:
                with self.subTest(seed=seed, allocator=name):
                    expected = getattr(naive, name)(graph, costs, k)
                    self.assertEqual(self.answer(path, "-a", name, "-k", k), expected)
            (order,) = self.said("order", path, "-a", "chordal")
            self.assertEqual(order["rule"] == "simplicial", naive.is_chordal(graph), seed)

    def test_a_block_has_the_graph_that_is_worked_out_by_hand(self):
        lines = [re.findall(r"\b[p-y]\b", line) for line in BLOCK.strip().splitlines()]
        graph = {name: set() for names in lines for name in names[1:] + names[:1]}
        live = set(lines.pop())
        for written, *read in reversed(lines):
            moved = set(read if f"{written} = {read[0]}\n" in BLOCK else ())
            for other in live - {written} - moved:
                graph[written].add(other)
                graph[other].add(written)
            live = live - {written} | set(read)
        for name in COLOURERS:
            expected = getattr(naive, name)(graph, None, 4)
            self.assertEqual(self.answer(self.write(BLOCK), "-a", name, "-k", 4), expected)
        coalesced = self.answer(self.write(BLOCK), "-a", "irc", "-k", 4)
        self.assertEqual((coalesced["y"], coalesced["v"]), (coalesced["x"], coalesced["u"]))

    def test_a_spilled_node_adds_to_no_degree(self):
        shown = self.output("sample:chaitin", *commands("goto 2", "show graph"))
        self.assertRegex(shown, r"simplify +x +1\b")

    def test_costs_count_a_loop_ten_times(self):
        step = self.said("potential-spill", self.write(PRECOLOURED), "-a", "briggs")[0]
        rows = [row["text"].split("\t") for row in step["details"] if row["kind"] == "row"]
        costs = {"keep": "2", "n": "2", "base": "11", "total": "22", "left": "31"}
        self.assertEqual({row[0]: row[1] for row in rows}, costs)
        answer = self.answer(self.write(PRECOLOURED), "-a", "irc")
        self.assertEqual([name for name in answer if not answer[name]], ["keep"])

    def test_the_file_may_give_a_cost(self):
        source = ".registers 2\np = M[0]; q = M[1]; s = M[2]; print p, q; print s; print p, q\n"
        self.assertIsNone(self.answer(self.write(source), "-a", "optimal")["s"])
        answer = self.answer(self.write(source + ".cost s 4\n.cost q 0.5"), "-a", "optimal")
        self.assertIsNone(answer["q"])

    def test_a_chordal_graph_takes_as_many_colours_as_its_largest_clique(self):
        path = self.write("a: b c\nb: c d e\nc: d f\nd: e f\nf - g\nb - f\n", "t.graph")
        self.assertIn("clique has 4 nodes", self.said("order", path, "-a", "chordal")[0]["text"])
        self.assertEqual(set(self.answer(path, "-a", "chordal", "-k", 9).values()), {1, 2, 3, 4})

    def test_a_run_can_be_followed_choice_by_choice(self):
        path = self.write(".registers 2\na - b - c - d - a\nd - e\ne - f", "t.graph")
        choices = "simplify f, e", "order c d b a", "select a $r2", "select e r2"
        options = [word for choice in choices for word in ("--override", choice)]
        _, steps = self.trace(path, *options)
        pushed = [s["text"] for s in steps if s["kind"] in ("simplify", "potential-spill")]
        self.assertEqual([re.search(r" (\w):", text)[1] for text in pushed], list("fecdba"))
        self.assertEqual(self.answer(path, *options), dict(a=2, b=1, c=2, d=1, e=2, f=1))
        order = self.answer(path, "-a", "dsatur", "--override", "order e f a")
        self.assertEqual((order["e"], order["f"], order["a"], order["d"]), (1, 2, 1, 2))
        self.assertIsNone(self.answer(path, "-a", "chaitin", "--override", "order b")["b"])
        self.assertIsNone(self.answer(path, "--override", "spill f")["f"])
        for choice, words in (
            ("freeze a", "never has that choice"),
            ("simplify z", "has no register z"),
            ("select a $r3", "never has a turn"),
        ):
            self.assert_fails(2, words, path, "--override", choice, "--emit", "assignment")
        tried = run(path, *commands("try simplify f e select e r2", "show steps"))
        self.assertEqual(tried.stdout.count("Override:"), 3)

    def test_the_order_of_coalescing_can_be_chosen(self):
        path = self.write("a - b\nmove a c\nmove b c", "t.graph")
        for options, partner in ((), "a"), (("--override", "coalesce c b"), "b"):
            answer = self.answer(path, *options)
            self.assertEqual(answer["c"], answer[partner])


class Optimal(CourseTest):
    def test_no_whole_spill_of_variables_costs_less(self):
        spilling = 0
        for seed in range(12):
            block = random_block(random.Random(seed), 16)
            path, costs = self.write(block_text(block)), {}
            for name in "optimal", "briggs", "poletto":
                answer = self.answer(path, "-k", 2 + seed % 2, "-a", name)
                names = [name for written, read in block for name in (written, *read) if name]
                costs[name] = sum(answer[name] is None for name in names)
            self.assertEqual(costs["optimal"], min(costs.values()), seed)
            searches = self.said("search", path, "-k", 2 + seed % 2, "-a", "optimal")
            self.assertLessEqual({step["rule"] for step in searches}, {"proved", "fits"})
            spilling += costs["optimal"] < max(costs.values())
        self.assertGreater(spilling, 5)

    def test_what_is_too_large_is_not_called_proved(self):
        ring = " - ".join(f"n{number % 67}" for number in range(68))
        path = self.write(f".registers 2\n{ring}", "t.graph")
        self.assertEqual(self.said("search", path, "-a", "optimal")[0]["rule"], "best-found")
        self.assertEqual(self.figures(path, "-a", "optimal")["spills"], 1)


class Scanning(CourseTest):
    def test_five_intervals_in_two_registers(self):
        path = self.write(".registers 2\nP 1 5\nQ 2 7\nR 3 14\nS 6 10\nT 8 12", "t.intervals")
        self.assertEqual(self.answer(path), dict(P=1, Q=2, R=None, S=1, T=2))

    def test_random_intervals(self):
        for seed in range(40):
            rng = random.Random(seed)
            starts = [rng.randint(0, 12) for _ in range(rng.randint(3, 12))]
            intervals = {f"i{n}": (at, at + rng.randint(0, 7)) for n, at in enumerate(starts)}
            text = "\n".join(f"{name} {start} {end}" for name, (start, end) in intervals.items())
            path, k = self.write(text, "t.intervals"), 2 + seed % 3
            self.assertEqual(self.answer(path, "-k", k), naive.poletto(intervals, k), seed)

    def test_the_furthest_end_is_spilled_however_often_it_is_read(self):
        path = self.write("f = M[0]; a = M[1]; b = M[2]; print a; print b" + "; print f" * 3)
        self.assertEqual(self.answer(path, "-a", "poletto", "-k", 2), dict(f=None, a=1, b=2))

    def test_blocks_are_allocated_bottom_up(self):
        reloads = 0
        for seed in range(30):
            block, k = random_block(random.Random(seed), 24), 2 + seed % 3
            figures = self.figures(self.write(block_text(block)), "-a", "belady", "-k", k)
            self.assertEqual((figures["spills"], figures["reloads"]), naive.belady(block, k), seed)
            reloads += figures["reloads"]
        self.assertGreater(reloads, 60)

    def test_belady_computes_a_constant_again(self):
        source = "c = M[9]; print c; c = 7; a = M[0]; b = M[1]; print a; print b; print c"
        options = self.write(source), "-a", "belady", "-k", 2
        figures = self.figures(*options)
        counts = [figures[key] for key in ("spills", "reloads", "rematerialised")]
        self.assertEqual(counts, [0, 0, 1])
        self.assertEqual(run(*options, "--run").stdout.split()[-1], "7")

    def test_why_follows_a_value_that_belady_evicts(self):
        shown = self.output("sample:belady", "-c", "why a")
        self.assertIn("Why does a end in $r2 as a', after being evicted from $r1?", shown)
        self.assertRegex(shown, r"(?s)a got \$r1.*come back as a'.*furthest away.*a' got \$r2")

    def test_belady_refuses_branches(self):
        self.assert_fails(2, "for one block", self.write(SUM), "-a", "belady", "-c", "goto end")


class EveryAllocator(CourseTest):
    def test_it_keeps_the_users_variables(self):
        for name in ALL[:-1]:
            heading, _ = self.trace(self.write(SUM), "-a", name)
            passes = [row["name"] for row in heading["passes"]]
            self.assertEqual(passes, ["input", "intervals", "allocate", "rewrite", "check"])

    def test_why_and_the_quiz_follow_its_steps(self):
        path, trace = self.write(BLOCK), self.folder / "t.jsonl"
        for name in ALL:
            with self.subTest(name):
                options = path, "-a", name, "-k", 2
                self.assertTrue(check_chains(lambda more: self.output(*options, *more), trace))
                asked = [step for step in self.trace(*options)[1] if step["question"]]
                for step in [step for step in asked if step["pass"] == "allocate"][:3]:
                    answers = step["question"]["answers"]
                    wanted = "right" if step["question"]["form"] == "set" else "chosen"
                    reply = " ".join(row["text"] for row in answers if row["verdict"] == wanted)
                    lines = f"goto {step['step'] - 1}", "quiz", f"answer {reply}"
                    self.assertIn("✓", self.output(*options, *commands(*lines)))


class SsaAndLiveness(CourseTest):
    def test_each_form_has_its_own_phis(self):
        for form, expected in (
            ("pruned", ["n", "s"]),
            ("semi-pruned", ["n", "s", "t"]),
            ("minimal", ["n", "s", "t", "u", "u"]),
        ):
            options = self.write(SUM), "--ssa", form, "--verify"
            code = self.output(*options, "--passes", "ssa", "--emit", "code")
            self.assertEqual(sorted(re.findall(r"(\w)\.\d+ = phi", code)), expected)
            self.assertEqual(run(*options, "--run", "--", 2).stdout, "4\n1\n5\n")

    def test_a_parameter_is_live_into_the_first_block(self):
        path = self.write(".liveness blocks\n.passes liveness\nOne: y = x + 1\nTwo: return y")
        rows = [row["text"] for row in self.said("round", path)[-1]["details"]]
        self.assertEqual(rows[1:], ["entry\t-\tx", "One\tx\ty", "Two\ty\t-"])

    def test_statements_have_the_numbers_of_the_worksheet(self):
        options = "--liveness", "statements", "--passes", "liveness"
        for source, names in (
            ("10. a = n\n20. L: a = a * 2 + 1\n30. return a", "entry 10 20 20.2 30"),
            ("# two\n\na = 1\nL:\nreturn a", "1 2"),
        ):
            path = self.write(source)
            rows = self.said("round", path, *options)[0]["details"][1:]
            self.assertEqual([row["text"].split()[0] for row in rows], names.split())
            last = f"statement {names.split()[-1]}"
            self.assertIn(f"Round 1, {last}:", self.said("live-sets", path, *options)[0]["text"])
            self.assertIn(f"out set of {last}, ", self.output(path, *options, "-c", "quiz"))

    def test_the_rounds_by_statement(self):
        path = self.write("a=1; c=0; L: b=a+2; c=c+b; a=b*3; if a<9 goto L; return c")
        lines = ("", "a"), ("", "c"), ("a", "b"), ("bc", "c"), ("b", "a"), ("a", ""), ("c", "")
        following = [1], [2], [3], [4], [5], [6, 2], []
        statements = [(*map(set, line), after) for line, after in zip(lines, following)]
        for order in "forward", "backward":
            rounds = [
                [
                    tuple(set(re.findall(r"\w", cell)) for cell in row["text"].split("\t")[1:])
                    for row in step["details"] if row["kind"] == "row"
                ]
                for step in self.said(
                    "round", path, "--liveness", "statements", "--visit", order,
                    "--stop-after", "liveness",
                )
            ]
            self.assertEqual(rounds, naive.liveness(statements, order == "forward"))


if __name__ == "__main__":
    unittest.main()
