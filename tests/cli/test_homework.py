"""Problems made to order, their worksheets and keys, and marking what comes back."""

import hashlib
import itertools
import os
import re
import shutil
import subprocess
import unittest

from program import PROGRAM, ROOT, ProgramTest, run, sample_names

KINDS = ["liveness", "colouring", "linear-scan", "ssa", "phis"]
ORDERS = [(2, 0), (2, 2), (3, 1), (4, 0), (4, 3)]

# Teachers keep seeds, not problems. These must never be changed.
DIGESTS = {
    "liveness": "8a82c86fa7f38ee5",
    "colouring": "e7db072d8da93994",
    "linear-scan": "505e3c89af293a56",
    "ssa": "87dea83dd576081e",
    "phis": "da9ad9117633a6c9",
}


def blocks(page):
    return "".join(re.findall(r"(?ms)^```answer\n(.*?)^```", page))


def neighbours(problem):
    if "# format: graph" in problem:
        return {name: set(rest.split()) for name, rest in re.findall(r"(?m)^(\w):(.*)", problem)}
    lines = re.findall(r"(\w): .(\d+), (\d+)", problem)
    spans = {name: set(range(int(start), int(end) + 1)) for name, start, end in lines}
    return {name: {n for n in spans if n != name and spans[n] & spans[name]} for name in spans}


def can_colour(graph, names, k, colours=None):
    colours = colours or {}
    return not names or any(
        can_colour(graph, names[1:], k, {**colours, names[0]: colour})
        for colour in range(min(k, len(colours) + 1))
        if all(colours.get(other) != colour for other in graph[names[0]])
    )


def fewest_spills(graph, k):
    for count in itertools.count():
        choices = itertools.combinations(graph, len(graph) - count)
        if any(can_colour(graph, kept, k) for kept in choices):
            return count


def liveness(problem):
    """Each statement with the name that it writes and the names live before and after it."""
    lines = re.findall(r"(?m)^(?:B\d:|    .*)", problem)
    written = [set(re.findall(r"^ +(\w) =", line)) for line in lines]
    before, after = [set() for _ in lines], [set() for _ in lines]
    for _, (at, line) in itertools.product(lines, enumerate(lines)):
        targets = [lines.index(label + ":") for label in re.findall(r"goto (\w+)", line)]
        targets += [] if line.split()[0] in ("goto", "return") else [at + 1]
        after[at] = set().union(*(before[target] for target in targets))
        before[at] = set(re.findall(r"\b[a-z]\b", line.split(" = ")[-1])) | after[at] - written[at]
    return list(zip(lines, written, before, after))


class Homework(ProgramTest):
    def problem(self, kind, seed, *options):
        return self.output("--problem", kind, "--seed", seed, *options)

    def sheet(self, file, view, *options, suffix="md"):
        path = self.folder / f"{view}.{suffix}"
        self.output(file, *options, "--view", view, "-o", path)
        return path

    def key(self, problem):
        return self.sheet(self.write(problem), "key").read_text(encoding="utf-8")

    def mark(self, answer):
        return run(self.folder / self.NAME, "--check", self.write(answer, "answer.md")).stdout

    def test_a_seed_gives_the_same_problem_for_ever_and_no_other_seed_does(self):
        for kind in KINDS:
            problems = [self.problem(kind, seed) for seed in (*range(12), 4294967294)]
            self.assertEqual(len({text.split("\n", 1)[1] for text in problems}), len(problems))
            for k, spills in itertools.product((2, 4, 8), range(4)) if kind in KINDS[1:3] else ():
                problems.append(self.problem(kind, 1, "-k", k, "--spills", spills))
            digest = hashlib.sha256("".join(problems).encode()).hexdigest()[:16]
            self.assertEqual(digest, DIGESTS[kind], kind)

    def test_the_spills_are_as_ordered_by_brute_force_and_by_the_allocator(self):
        for kind, (k, spills), seed in itertools.product(KINDS[1:3], ORDERS, range(2)):
            with self.subTest(kind=kind, k=k, spills=spills, seed=seed):
                problem = self.problem(kind, seed, "-k", k, "--spills", spills)
                self.assertEqual(fewest_spills(neighbours(problem), k), spills)
                self.assertGreater(fewest_spills(neighbours(problem), k - 1), 0)
                places = self.output(self.write(problem), "--emit", "assignment")
                self.assertEqual(places.count("spill"), spills)

    def test_a_program_has_no_dead_code_and_its_key_has_the_true_sets_and_edges(self):
        for seed in range(8):
            problem = self.problem("liveness", seed)
            rows, key = liveness(problem), blocks(self.key(problem))
            edges, expected = set(), {}
            for line, written, before, after in rows:
                self.assertLessEqual(written, after)
                edges |= {frozenset((a, b)) for a in written for b in after - written}
                if line.endswith(":"):
                    block = line[:-1]
                    expected[f"in({block})"] = before
                expected[f"out({block})"] = after
            self.assertEqual(expected["in(B1)"], set())
            sets = re.findall(r"(\S+) = {(.*)}", key)
            self.assertEqual({at: set(re.findall(r"\w", names)) for at, names in sets}, expected)
            listed = re.findall(r"(?m)^(\w):(.*)", key)
            self.assertEqual({frozenset((a, b)) for a, rest in listed for b in rest.split()}, edges)
            self.assertEqual(run(self.folder / self.NAME, "--run", timeout=20).returncode, 0)

    def test_every_key_passes_as_it_stands_and_no_blank_sheet_does(self):
        for kind, seed in itertools.product(KINDS, range(3)):
            with self.subTest(kind=kind, seed=seed):
                file = self.write(self.problem(kind, seed), "problem")
                for suffix in ("md", "tex"):
                    self.output(file, "--check", self.sheet(file, "key", suffix=suffix))
                self.assertEqual(run(file, "--check", self.sheet(file, "worksheet")).returncode, 1)

    def test_so_do_the_keys_of_the_lessons(self):
        for name in sample_names("[01][0-8]-*.tac"):
            with self.subTest(name):
                result = run(name, "--view", "key", "-o", self.folder / "key.md")
                if "has none of them" not in result.stderr:
                    self.assertEqual(result.returncode, 0, result.stderr)
                    only = ["-f", "twice"] if name == "sample:splitting" else []
                    self.output(name, *only, "--check", self.folder / "key.md")

    def test_a_sheet_on_ones_own_code_follows_the_options_and_hides_the_comments(self):
        source = "func f(a):\nx = (a + 1) * a # the secret\ny = g(x) // a secret\nreturn x, y\n"
        source += "func g(b):\nreturn b\n"
        file, options = self.write(source), ["-k", "3", "-a", "briggs", "-f", "f"]
        page = self.sheet(file, "worksheet", *options).read_text(encoding="utf-8")
        self.assertNotIn("secret", page)
        self.assertRegex(page, r"(?s)t1 = a \+ 1.*out\(3\) =\n.*\nt1:\n.*call destroys.*\nx =\n")
        for suffix in ("md", "tex"):
            self.output(file, *options, "--check", self.sheet(file, "key", *options, suffix=suffix))

    def test_the_key_has_the_dominators_and_frontiers(self):
        key = self.key(".passes ssa\nA: x = 1\nB: if x goto D\nC: x = 2\nD: if x goto B\nE:\n")
        self.assertEqual(
            re.findall(r"(\w): idom (\w+), frontier {(.*)}", key),
            [("A", "none", ""), ("B", "A", "B"), ("C", "B", "D"), ("D", "B", "B"), ("E", "D", "")],
        )

    def test_code_must_be_in_the_form_that_was_asked_for(self):
        problem = self.problem("ssa", 1)
        self.key(problem)
        self.assertRegex(self.mark(f"```answer\n{problem}```\n"), r"wrong\n.*did already")
        allocated = self.folder / "allocated.tac"
        self.output(self.write(problem), "--passes=allocate,rewrite", "-o", allocated, "--at=end")
        self.assertIn("and not a name", self.mark(f"```answer\n{allocated.read_text()}```\n"))
        problem = self.problem("phis", 1)
        key = self.key(problem)
        self.assertRegex(self.mark(f"```answer\n{problem}```\n"), r"wrong\n.*is still a PHI")
        self.assertIn("main: wrong", self.mark(key.replace("'", "")))

    def test_a_sheet_is_replaced_unless_it_has_been_filled_in(self):
        file = self.write(self.problem("colouring", 1))
        self.sheet(file, "worksheet")
        path = self.sheet(file, "worksheet")
        path.write_text(path.read_text(encoding="utf-8").replace("a =", "a = 1"), encoding="utf-8")
        self.assert_fails(1, "edited", file, "--view", "worksheet", "-o", path)

    def test_the_loops_of_the_manual(self):
        page = (ROOT / "docs/reference/teaching.md").read_text(encoding="utf-8")
        making, marking = re.findall(r"(?s)```sh\n(.*?)```", page.replace("seq 100", "seq 3"))
        (self.folder / "passwalk").symlink_to(PROGRAM)
        shell = {"cwd": self.folder, "env": {"PATH": f"{self.folder}:{os.environ['PATH']}"}}
        subprocess.run(["sh", "-ec", making], check=True, **shell)
        handed_in = self.folder / "handed-in"
        handed_in.mkdir()
        shutil.copy(self.folder / "key-1.md", handed_in / "sheet-1.md")
        sheet = (self.folder / "sheet-2.md").read_text(encoding="utf-8")
        (handed_in / "sheet-2.md").write_text(sheet.replace(" =\n", " = r1\r\n"), encoding="utf-8")
        subprocess.run(["sh", "-c", marking], check=False, **shell)
        self.assertRegex(
            (self.folder / "marks.txt").read_text(encoding="utf-8"),
            r"(?s)student 1\nmain: proved.*student 2\nmain: wrong.*interfere.*student 3\n.*sheet-3",
        )

    def test_refusals(self):
        for words, line in [
            ("takes one of liveness,", "--problem color --seed 1"),
            ("needs --seed", "--problem ssa"),
            ("--seed takes a number", "--problem ssa --seed 99999999999"),
            ("go with --problem", "sample:ssa --seed 1"),
            ("-k from 2 to 8", "--problem colouring --seed 1 -k 9"),
            ("from 0 to 3", "--problem colouring --seed 1 --spills 4"),
            ("not ssa", "--problem ssa --seed 1 --spills 1"),
            ("save that with >", "--problem ssa --seed 1 -o a.md"),
            ("as .md or .tex", "sample:ssa --view key -o a.svg"),
            ("takes no steps", "sample:ssa --view key -o a.md --at 2"),
            ("from textbook code", "sample:gcd --view key -o a.md"),
            ("has none of them", "sample:ssa --passes none --view key -o a.md"),
        ]:
            self.assert_fails(2, words, *line.split(), cwd=self.folder)


if __name__ == "__main__":
    unittest.main()
