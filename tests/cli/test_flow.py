"""reaching and dominates against a search of every path; gvn and unify-exits on written cases."""

import random
import re
import unittest
from collections import deque
from dataclasses import dataclass, field

from program import ROOT, ProgramTest, SourceTest, commands, run

UNITS = {"al": "l", "ah": "h", "ax": "lh", "eax": "lhx", "bl": "L", "bx": "LH", "ebx": "LHX"}
MOVES = {1: "MOV8ri", 2: "MOV16ri", 3: "MOV32ri"}


@dataclass
class Line:
    """A label or an instruction. Its index among all lines, times 16, is its slot index."""

    block: int
    text: str
    writes: str = ""
    sources: dict = field(default_factory=dict)  # a PHI's, by block

    @property
    def is_label(self):
        return self.text.startswith("bb.")


class Code:
    """Random blocks, some of them unreachable, as a graph of lines."""

    def __init__(self, chance, fill):
        count = chance.randint(2, 20)
        fans = [2, *chance.choices([0, 1, 2, 2, 3], k=count - 1)]
        self.edges = [sorted(set(chance.choices(range(1, count), k=fan))) for fan in fans]
        self.lines = []
        for block, targets in enumerate(self.edges):
            listed = ", ".join(f"%bb.{to}" for to in targets)
            self.lines.append(Line(block, f"bb.{block}:\n      successors: {listed}"))
            self.lines += fill(self, block)
        self.tops = [at for at, line in enumerate(self.lines) if line.is_label]
        self.ends = [top - 1 for top in self.tops[1:]] + [len(self.lines) - 1]

    def after(self, at):
        block = self.lines[at].block
        return [at + 1] if at < self.ends[block] else [self.tops[to] for to in self.edges[block]]

    def distances(self, starts, stops):
        """The fewest instructions on the way to each line, never going on from one in `stops`."""
        found, pending = {}, deque((start, 0) for start in starts)
        while pending:
            at, distance = pending.popleft()
            if distance < found.get(at, distance + 1):
                found[at] = distance
                onward = [] if at in stops else self.after(at)
                pending += [(to, distance + (not self.lines[at].is_label)) for to in onward]
        return found

    def mir(self):
        body = "".join(f"    {'' if line.is_label else '  '}{line.text}\n" for line in self.lines)
        return f"---\nname: f\nbody: |\n{body}...\n"


class Paths(ProgramTest):
    def answers(self, code, questions, heading):
        path = self.folder / "random.mir"
        path.write_text(code.mir())
        options = ("--target", "x86-64", "--passes", "none", "--width", 200)
        answers = re.split(heading, self.output(path, *options, *commands(*questions)))[1:]
        self.assertEqual(len(answers), len(questions))
        return answers

    def test_reaching_defs_are_those_with_a_clear_path(self):
        chance = random.Random(1)

        def fill(code, block):
            if not block:  # so that the trace names every register
                yield Line(block, "NOOP " + ", ".join(f"implicit undef ${name}" for name in UNITS))
            for name in chance.choices([*UNITS, "call"], k=chance.randrange(4)):
                if name == "call":
                    yield Line(block, "CALL64pcrel32 &g, csr_64", UNITS["eax"])
                else:
                    yield Line(block, f"${name} = {MOVES[len(UNITS[name])]} 1", UNITS[name])

        shown = ""
        for _ in range(25):
            code = Code(chance, fill)
            asked = [(chance.choice(list(UNITS)), at) for at in range(len(code.lines))]
            questions = [f"reaching {name} {16 * at}" for name, at in asked]
            answers = self.answers(code, questions, r"Defs of|No def reaches")
            for (name, at), answer in zip(asked, answers):
                rows = re.findall(r"(?m)^ +(\d+) +(\d+)  bb\.\d+ +([■·]*)", answer)
                found = [
                    (int(distance), int(slot) // 16)
                    for distance, slot, units in rows
                    for _ in range(max(units.count("■"), 1))
                ]
                self.assertEqual(found, self.reaching(code, name, at), (code.mir(), name, at))
            shown += "".join(answers)
        for words in ("clobbered by", "as the caller left it", "· $ah"):
            self.assertIn(words, shown)

    def reaching(self, code, name, at):
        found = []
        for unit in UNITS[name]:
            defs = {index for index, line in enumerate(code.lines) if unit in line.writes}
            for start in [0, *defs]:
                distances = code.distances(code.after(start) if start else [0], defs)
                found += [(distances[at] + 1, start)] if at in distances else []
        return sorted(found)

    def test_a_dominates_b_if_no_path_avoids_it(self):
        chance = random.Random(2)

        def fill(code, block):
            entering = [at for at, targets in enumerate(code.edges) if block in targets]
            for index in range(chance.randrange(3) if entering else 0):
                # Its own block's def comes first, so that each source has a def that serves.
                sources = {at: f"%{10 * chance.choice([0, at])}" for at in entering}
                listed = ", ".join(f"{reg}, %bb.{at}" for at, reg in sources.items())
                result = f"%{10 * block + 5 + index}"
                yield Line(block, f"{result}:gr32 = PHI {listed}", result, sources)
            for index in range(chance.randint(1, 2)):
                result = f"%{10 * block + index}"
                yield Line(block, f"{result}:gr32 = MOV32ri 1", result)

        shown = ""
        for _ in range(25):
            code = Code(chance, fill)
            lines = range(len(code.lines))
            asked = [(chance.choice(lines), chance.choice(lines)) for _ in range(30)]
            asked += [(a, b) for a in lines for b in lines if abs(a - b) < 2][:60]
            asked += [
                (a, b) for a in lines for b in lines
                if code.lines[a].writes in code.lines[b].sources.values()
            ]

            def name(at):
                line = code.lines[at]
                return chance.choice([str(16 * at), line.writes or f"bb.{line.block}"])

            questions = [f"dominates {name(a)} {name(b)}" for a, b in asked]
            answers = self.answers(code, questions, r"(?=Yes: |No: )")
            for (a, b), answer in zip(asked, answers):
                self.assertEqual(answer.startswith("Yes"), self.dominates(code, a, b), answer)
                for avoided, path in re.findall(r"avoids bb\.(\d+): ([^…\n]*)\n", answer):
                    blocks = list(map(int, re.findall(r"\d+", path)))
                    self.assertEqual((blocks[0], blocks[-1]), (0, code.lines[b].block))
                    self.assertNotIn(int(avoided), blocks)
                    self.assertTrue(all(y in code.edges[x] for x, y in zip(blocks, blocks[1:])))
            shown += "".join(answers)
        for words in ("anything dominates", "nothing that runs", "The PHI reads", "together",
                      "avoids", "comes later", "play no part"):
            self.assertIn(words, shown)

    def dominates(self, code, a, b):
        above, below = code.lines[a], code.lines[b]
        avoiding = code.distances([0], {a})
        ends = [code.ends[at] for at, reg in below.sources.items() if reg == above.writes]
        if ends:
            return all(end == a or end not in avoiding for end in ends)
        if above.sources and below.sources and above.block == below.block:
            return b not in code.distances([0], set())
        return b not in avoiding or (a == b and above.is_label)

    def test_a_saved_trace_and_a_log_answer_too(self):
        script = commands("goto end", "reaching eax bb.1", "dominates bb.0 bb.1")
        saved = self.folder / "saved.pwdb"
        for source in ("sample:checksum", ROOT / "tests/cli/logs/pressure.log"):
            self.output(source, "-o", saved)
            answer = self.output(source, *script)
            self.assertRegex(answer, r"(?s)Defs of \$eax.*Yes: A dominates B")
            self.assertEqual(self.output(saved, *script), answer)

    def test_the_defaults_are_the_selection_and_the_cursor(self):
        def ask(*lines):
            return self.output("sample:checksum", *commands("goto end", *lines))

        self.assertEqual(ask("select rax", "line 96", "reaching"), ask("reaching rax 96"))

    def test_what_cannot_be_answered_is_refused(self):
        for status, words, line in (
            (2, "name or select one", "reaching"),
            (1, "not a physical register", "reaching n"),
            (1, "there is no register, block or slot index 'x'", "dominates loop x"),
            (1, "i has 2 defs", "dominates i"),
            (2, "needs B", "dominates loop"),
            (2, "too many", "dominates loop body next"),
        ):
            self.assert_fails(status, words, "sample:loop-exits", "-c", line)


BRIL = """
    @main(n: int) {
      zero: int = const 0; one: int = const 1; i: int = id zero;
    .outer:
      j: int = id zero;
    .inner:
      big: bool = gt j i; br big .next .body;
    .body:
      sum: int = add i j; hit: bool = eq sum n; br hit .found .more;
    .more:
      again: int = add j i; half: float = const 0.5; six: int = const 6;
      over: bool = lt six again; br over .gave_up .step;
    .step:
      j: int = add j one; jmp .inner;
    .next:
      i: int = add i one; jmp .outer;
    .found:
      print sum i j; ret;
    .gave_up:
      print half again;
    }
"""
ALLOCATION = "phi-elim,coalesce,allocate,rewrite,check"


class Passes(SourceTest):
    NAME = "program.tac"

    def ran(self, path, passes, argument, *options):
        result = run(path, "--verify", *options, "--passes", passes, "--run", "--", argument)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def code(self, path, passes):
        return self.output(path, "--verify", "--passes", passes, "--emit", "code")

    def test_bril_leaves_two_loops_at_once(self):
        path = self.write(BRIL, "program.bril")
        code = self.code(path, "ssa,gvn,unify-exits")
        self.assertEqual((code.count("= add "), code.count(" = id ")), (3, 0))
        self.assertIn(".inner.exit.2:", code)
        for argument, printed in ((3, "3 2 1\n"), (50, "0.50000000000000000 7\n")):
            passes = f"ssa,gvn,unify-exits,{ALLOCATION}"
            self.assertEqual(self.ran(path, passes, argument, "-k", 3), printed)

    def test_gvn_matches_mirrors_and_named_constants_but_no_load_or_call(self):
        path = self.write("""
            func main(a, b):
                one = 1; p = a < b; q = b > a; r = b < a
                s = a + one; t = 1 + a; u = a - b; v = b - a
                w = M[a]; M[b] = 9; x = M[a]; y = g(); z = g()
                print p, q, r, s, t, u, v, w, x, y, z
            func g():
                return 0
        """.replace("; ", "\n"))
        code = self.output(path, "-k", 16, "--passes", "gvn", "--emit", "code")
        self.assertIn("print p, p, r, s, s, u, v, w, x, y, z", code)

    def test_a_physical_register_stays_live_through_a_new_block(self):
        path = self.write("""
            func main(n):
                i = 0
                $r1 = 7
            loop:
                if i > n goto first
                i = i + 1
                if i != 3 goto loop
                $r1 = i
            first:
                print $r1, i
        """)
        for edits in ([], ["--edits", "clone-loop:loop"]):
            passes = f"ssa,unify-exits,{ALLOCATION}"
            self.assertEqual(self.ran(path, passes, 1, "-k", 3, *edits), "7 2\n")

    def test_both_need_textbook_code_in_ssa_form(self):
        for name in ("gvn", "unify-exits"):
            options = ("--passes", name, "--emit", "code")
            self.assert_fails(1, "needs SSA form", "sample:gvn", *options)
            self.assert_fails(1, "for .tac and Bril", "sample:gcd", *options)


if __name__ == "__main__":
    unittest.main()
