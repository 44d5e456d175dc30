"""`--check` for written answers, JITs and folders, its evidence, and the trace that it opens."""

import csv
import itertools
import json
import os
import random
import re
import unittest

from program import ROOT, ProgramTest, allocation_from_manual, commands, run

PROBLEM = ".registers 3\nfunc f(p, q):\ns = p + q\nt = s * p\nu = t + q\nreturn u\n"
CODE = ("func f($r1, $r2):\n{0} = $r1 + $r2\n$r1 = {0} * $r1\n$r1 = $r1 + $r2\nreturn $r1\n")
PLACES = "p = $r1\nq = r2\ns = {}\nt = 1\nu = 1\n"
LOOP = "1) a = 0\n2) b = a + 1\n3) c = c + b\n4) a = b * 2\n5) if a < 9 goto (2)\n6) return c\n"
GRAPH = ".registers 3\na - b - c - a\nc - d\ncost d 5\nb = $r2\n"
X86 = "movq $1, a\nmovq $2, b\naddq $7, a\naddq a, b\nmovq b, %rax\njmp conclusion\n"


class AnswerTest(ProgramTest):
    def check(self, problem, answer, status, *options, kinds=("tac", "txt")):
        result = run(self.write(problem, f"problem.{kinds[0]}"), *options,
                     "--check", self.write(answer, f"answer.{kinds[1]}"))
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr


class Written(AnswerTest):
    def test_a_colouring_of_code(self):
        self.assertIn("the answer costs 0", self.check(PROBLEM, PLACES.format(3), 0))
        self.assertIn("the answer costs 2: 0 copies, 1 spill, 1 reload\n    passwalk's own costs 0",
                      self.check(PROBLEM, PLACES.format("spill"), 0))
        self.assertIn("line 4 reads $r1 for `p`, but line 3 overwrote it with `s`",
                      self.check(PROBLEM, PLACES.format(1), 1))

    def test_the_step_says_where_the_cited_lines_are(self):
        arguments = self.write(PROBLEM), "--check", self.write(PLACES.format(1), "answer.txt")
        shown = run(*arguments, "--width", 400, *commands("goto end", "show code", "show step"))
        read, write = (re.search(rf"(\d+) +{code}", shown.stdout)[1] for code in ("t = ", "s = "))
        self.assertIn(f"line 4 is at {read}, line 3 is at {write}.", shown.stdout)

    def test_every_slip_in_a_colouring_is_named(self):
        said = self.check(PROBLEM, "p = 1\nq = 4\nz = 1\np = 2\nt = 1\nu = 1\n", 1)
        for words in ("`4`, but the registers", "`z`", "`p` a place again", "`s` has no place"):
            self.assertIn(words, said)
        self.assertIn("answer.txt:3:5: expected a register",
                      self.check(PROBLEM, PLACES.format("?"), 1))
        self.assertIn("no answer in it", self.check(PROBLEM, "# later\n", 1))

    def test_places_as_students_type_them(self):
        kinds = ("graph", "txt")
        for sign, between in itertools.product(["=", " -> ", ": ", " → "], ["\n", ",\n", ", "]):
            with self.subTest(sign=sign, between=between):
                answer = between.join(f"A{sign}r1|c{sign}3|d{sign}".split("|"))
                self.assertIn("costs 5", self.check(GRAPH, answer + "spill,", 0, kinds=kinds))
                self.assertIn("both in $r3", self.check(GRAPH, answer + "R3", 1, kinds=kinds))
                self.assertRegex(self.check(GRAPH, answer, 1, kinds=kinds),
                                 r": wrong\n.* leaves `d` unanswered\n$")

    def test_the_problems_own_names_come_first(self):
        self.check("a - r1\n", "a: r1", 0, kinds=("graph", "txt"))
        self.assertIn("`AB`, which", self.check("ab - Ab\n", "AB = 1", 1, kinds=("graph", "txt")))
        self.check("One: x = 1\nTwo: return x\n", "in(one) = None, in(TWO) = {X},", 0)
        self.check("One: return none\n", "in(One) = none", 0)

    def test_a_set_problem_needs_all_its_parts(self):
        problem = self.write(self.output("--problem", "liveness", "--seed", "7"), "problem.txt")
        self.output(problem, "--view", "key", "-o", self.folder / "key.md")
        key = (self.folder / "key.md").read_text(encoding="utf-8")
        (self.folder / "answers").mkdir()
        self.write(key, "answers/all.md")
        self.write("\n".join(re.findall(r"(?m)^in\(.*", key)), "answers/part.txt")
        table = run(problem, "--check", self.folder / "answers").stdout
        self.assertRegex(table, r"all.md +in out edges +proved +0\npart.txt +in +wrong +2 +unans")
        run(problem, "--check", self.folder / "answers", "-o", self.folder / "grades.csv")
        with open(self.folder / "grades.csv", newline="") as file:
            self.assertEqual([row["answered"] for row in csv.DictReader(file)],
                             ["in out edges", "in"])

    def test_a_clash_opens_on_the_graph(self):
        files = self.write(GRAPH, "a.graph"), "--check", self.write("a=1\nc=3\nd=3", "a.txt")
        for name, more in ("opened.svg", []), ("graph.svg", ["show graph"]):
            self.output(*files, *commands(*more, f"export {self.folder / name} size 80x24"))
        self.assertEqual((self.folder / "opened.svg").read_bytes(),
                         (self.folder / "graph.svg").read_bytes())

    def test_it_opens_on_the_first_of_several_faults(self):
        said = self.output(self.write(".registers 2\na - b\nc - d\n", "a.graph"), "--check",
                           self.write("a=1\nb=1\nc=2\nd=2\n", "a.txt"), "-c",
                           "sql SELECT count(*), min(s.step) = shown.step "
                           "FROM steps AS s, shown WHERE kind = 'fault'")
        self.assertEqual(said.split()[-2:], ["2", "1"])

    def test_a_name_with_several_registers(self):
        self.check(PROBLEM, PLACES.format("1, 3"), 0)
        self.assertIn("none of the registers of `s`", self.check(PROBLEM, PLACES.format("1, 2"), 1))

    def test_names_of_one_value_may_share(self):
        problem = ".registers 2\na = M[0]\nb = a\nc = M[1]\nprint a, c\nprint b, c\n"
        self.check(problem, "a = 1\nb = 1, 2\nc = 2", 0)

    def test_names_share_a_slot_only_if_they_do_not_interfere(self):
        def sharing(*names):
            return "".join(f"{name} = {'$stack.0' if name in names else 'spill'}\n"
                           for name in "pqstu")
        self.check(PROBLEM, sharing("s", "t", "u"), 0)
        self.assertIn("`s` and `p` share a slot, but at line 3 they interfere\n",
                      self.check(PROBLEM, sharing("p", "s"), 1))
        self.check("p = M[0]\nq = p\ns = q\nt = s\nu = t\nreturn p, q, u\n", sharing(*"pqstu"), 0)
        self.check("p - q - s\nt - u\n", sharing("p", "s", "t"), 0, kinds=("graph", "txt"))
        self.check("p - q - s\nt - u\n", sharing("t", "u"), 1, kinds=("graph", "txt"))

    def test_an_error_counts_after_more_doubts_than_are_listed(self):
        def many(lines):
            return "".join(lines.replace("#", str(number)) for number in range(1001))
        problem = ".registers 2\n" + many("a# = M[0]\nb# = M[1]\nc# = M[2]\nd# = c#\n"
                                          "print a#, b#\nprint c#, d#\n")
        answer = many("a# = 1\nb# = 2\nc# = 1, 2\nd# = spill\n")
        self.check(problem, answer, 3)
        self.check(problem, answer + "in(entry) = {a0}\n", 1)

    def test_a_def_that_passwalk_removes_takes_no_register(self):
        problem = "func f(a, b):\ne = a\na = b\nc = 3\nd = c\ng()\nb = d\nreturn e, b\n"
        for allocator in "greedy", "linear-scan", "irc":
            answer = self.output(self.write(problem), "-a", allocator, "--emit", "assignment")
            self.check(problem, answer, 0)

    def test_a_call_destroys_a_place(self):
        problem = ".registers 4\na = M[0]\nf()\nreturn a\n"
        self.check(problem, "a = $r4", 0)
        for places in ("1", "1, 2"):
            self.check(problem, f"a = {places}", 1)

    def test_a_graph(self):
        kinds = ("graph", "txt")
        self.assertIn("the answer costs 5", self.check(GRAPH, "a=1\nc=3\nd=spill", 0, kinds=kinds))
        self.assertIn("both in $r3", self.check(GRAPH, "a=1\nc=3\nd=3", 1, kinds=kinds))
        self.assertIn("several places", self.check(GRAPH, "a=1,3\nc=1,3\nd=2", 1, kinds=kinds))
        self.assertIn("must be in $r2", self.check(GRAPH, "a=2\nb=1\nc=3\nd=1", 1, kinds=kinds))

    def test_random_intervals_against_their_overlaps(self):
        chance, verdicts = random.Random(1), set()
        for _ in range(40):
            spans = {name: sorted(chance.choices(range(12), k=2)) for name in "abcd"}
            places = {name: chance.choice(["1", "2", "3", "spill"]) for name in spans}
            edges = [(x, y) for x, y in itertools.combinations(spans, 2)
                     if spans[x][0] <= spans[y][1] and spans[y][0] <= spans[x][1]]
            clashes = sum(places[x] == places[y] != "spill" for x, y in edges)
            said = self.check("".join(f"{name} {a} {b}\n" for name, (a, b) in spans.items()),
                              "".join([*(f"{name} = {at}\n" for name, at in places.items()),
                                       *(f"{x} - {y}\n" for x, y in edges)]),
                              int(clashes > 0), kinds=("intervals", "txt"))
            self.assertEqual(said.count("overlap"), clashes, said)
            verdicts.add(clashes > 0)
        self.assertEqual(verdicts, {False, True})

    def test_what_passwalk_assigns_is_proved(self):
        problems = [self.write(GRAPH, "a.graph"),
                    self.write("A 1 4\nB 2 6\nC 3 9\n", "a.intervals")]
        for problem in [*problems, *sorted((ROOT / "samples").glob("*.tac"))]:
            with self.subTest(problem.name):
                options = ["-k", "3"] + ([] if problem in problems else [
                    "--phi", "early", "--passes", "ssa,phi-elim,coalesce,allocate"])
                answer = self.write(self.output(problem, *options, "--emit", "assignment"), "a.txt")
                self.assertIn(": proved", self.output(problem, "-k", "3", "--check", answer))

    def test_live_sets_by_statement(self):
        sets = zip(["c", "a c", "b c", "b, c", "a c", "c"], ["a c", "b c", "b c", "a c", "a c", ""])
        answer = "".join(f"in({n}) = {{{before}}}\nout({n}) = {{{after}}}\n"
                         for n, (before, after) in enumerate(sets, 1))
        self.check(LOOP, answer, 0)
        self.check(LOOP.replace(") ", ": "), answer, 0)
        self.check(LOOP.replace(") ", ": ").replace("2: b", "2: L: b").replace("(2)", "L"),
                   answer, 0)
        self.check(re.sub(r"\d\) ", "", LOOP.replace("2) b", "L: b").replace("(2)", "L")),
                   answer, 0)
        said = self.check(LOOP, answer.replace("in(3) = {b c}", "in(3) = {a c}")
                          .replace("out(4) = {a c}\n", ""), 1)
        for words in ("has `a` in in(3)", "lacks `b` in in(3)", "out(4) is missing"):
            self.assertIn(words, said)

    def test_live_sets_by_label(self):
        problem = "One: y = x + 1\nTwo: return y\n"
        self.check(problem, "in(One) = {x}\nin(Two) = {y}\nout[One] = y\nout(Two) = ∅\n", 0)
        self.assertIn("in(Two) is missing", self.check(problem, "in(One) = {x}", 1))
        self.assertIn("no such label", self.check(problem, "in(Three) = {x}", 1))

    def test_edges(self):
        self.check(LOOP, "a - c - b\n", 0)
        self.check(LOOP, "c: a b\n", 0)
        said = self.check(LOOP, "a - c, a - b\n", 1)
        self.assertIn("has the edge a - b, but neither", said)
        self.assertRegex(said, "the edge . - . is missing: line 2 writes `b` while `c` is live")


class Allocated(AnswerTest):
    def test_a_run_shows_the_fault(self):
        said = self.check(PROBLEM, CODE.format("$r1"), 1, kinds=("tac", "tac"))
        p, q, right, wrong = map(int, re.search(
            r"arguments (\S+) (\S+), the original prints (\S+) and the answer prints (\S+)",
            said).groups())
        self.assertEqual((right, wrong), ((p + q) * p + q, (p + q) ** 2 + q))

    def test_a_long_line_of_output_is_cut_between_characters(self):
        problem = "@main { a = const 'é'; b = const 'x'; print " + "a " * 19 + "b a a a; }"
        self.assertIn("é x ... and", self.check(problem, "a=1\nb=1", 1, kinds=("bril", "txt")))

    def test_an_allocation_has_no_phi(self):
        problem = "func f(a):\nA: if a goto C\nB: b = 1\nC: c = phi(a: A, b: B)\nreturn c\n"
        self.assertEqual(
            self.check(problem, re.sub(r"\b[abc]\b", "$r1", problem), 1, kinds=("tac", "tac")),
            "f: wrong\n    line 4 is still a PHI\n")

    def test_slots_as_books_write_them(self):
        problem, kinds = "func f(a, b):\nc = a + b\nd = a * c\nreturn d, b\n", ("tac", "tac")
        answer = ("func f($r1, $r2):\nM[{}] = $r2\n$r2 = $r1 + $r2\n$r1 = $r1 * $r2\n"
                  "$r2 = M[{}]\nreturn $r1, $r2\n")
        for slot in "b_loc", "fp-4", "sp + 8", "sp":
            with self.subTest(slot):
                self.assertIn("1 spill, 1 reload", self.check(
                    problem, answer.format(slot, slot), 0, "-k", "2", kinds=kinds))
                self.assertIn("nothing writes M[fp-8]", self.check(
                    problem, answer.format(slot, "fp-8"), 1, "-k", "2", kinds=kinds))
        self.assertIn("`a`, which is no register", self.check(
            problem, answer.format("a-4", "a-4"), 1, "-k", "2", kinds=kinds))
        self.assertIn("'$r2 = param 2'", self.check(
            problem, "func f($r1, $r2):\ng()\n", 1, "-k", "2", kinds=kinds))

    def test_a_swap_in_a_loop_is_blamed_on_its_copies(self):
        problem = (".passes phi-elim\nA: a = M[0]\nb = M[1]\n"
                   "B: x = phi(a: A, y: B)\ny = phi(b: A, x: B)\nif ? goto B\nreturn x, y\n")
        answer = ("a = M[0]\nb = M[1]\nx = a\ny = b\nB: if ? goto C\nreturn x, y\n"
                  "C: x = y\ny = x\ngoto B\n")
        said = self.check(problem, answer, 1, kinds=("tac", "tac"))
        self.assertEqual(said.count("line 8 copied that from x, and line 7 overwrote it"), 2, said)
        said = self.check(problem, answer, 0, *commands("why y"), kinds=("tac", "tac"))
        self.assertRegex(said, "(?s)What goes wrong with y.*line 7")

    def test_the_passes_that_ask_for_ssa_are_read_as_any_others(self):
        files = "x = M[0]\nx = x + 1\nreturn x\n", "x = M[0]\ny = x + 1\nreturn y\n"
        for passes, status in ("liveness ssa", 0), ("SSA,", 0), ("Allocate,ssa", 1):
            with self.subTest(passes):
                self.check(*files, status, "--passes", passes, kinds=("tac", "tac"))

    def test_a_problem_without_code_is_no_answer_to_code(self):
        for kind, answer in ("dot", "graph { p -- q }"), ("intervals", "p: [1, 4]"):
            with self.subTest(kind):
                self.assertIn("this is no .tac or Bril",
                              self.check(PROBLEM, answer, 1, kinds=("tac", kind)))

    def test_an_endless_answer_is_not_waited_for(self):
        said = self.check(PROBLEM, "func f($r1, $r2):\nL: goto L\n", 3, kinds=("tac", "tac"))
        self.assertNotIn("prints", said)

    def test_x86_may_compute_on_a_slot(self):
        answer, kinds = X86.replace(" a", " -8(%rbp)").replace(" b", " %rcx"), ("x86", "x86")
        self.assertIn("2 spills, 2 reloads", self.check(X86, answer, 0, kinds=kinds))
        self.check(X86, X86.replace(" a", " -8(%rbp)").replace(" b", " -16(%rbp)"), 0, kinds=kinds)
        self.assertIn("prints 10",
                      self.check(X86, answer.replace("%rcx", "-8(%rbp)"), 1, kinds=kinds))
        self.assertIn("`t1`, which is no register",
                      self.check(X86, answer.replace("%rcx", "t1"), 1, kinds=kinds))

    def test_iloc(self):
        problem = "read => r1\naddI r1, 1 => r2\nmult r2, r1 => r3\nwrite r3\n"
        answer, kinds = "// .registers r1, r2\n" + problem.replace("r3", "r1"), ("iloc", "iloc")
        self.check(problem, answer, 0, "-k", "2", kinds=kinds)
        self.assertIn("overwrote it with `r2`", self.check(
            problem, answer.replace("=> r2", "=> r1").replace("mult r2", "mult r1"),
            1, kinds=kinds))

    def test_the_fault_is_a_trace(self):
        files = (self.write(PROBLEM), "--check", self.write(CODE.format("$r1"), "answer.tac"))
        self.output(*files, "-o", self.folder / "fault.pwdb")
        for source in files, [self.folder / "fault.pwdb"]:
            said = self.output(*source, *commands("show compare", "why p"))
            self.assertIn("p was evicted from $r1 by s", said)
            self.assertRegex(said, r"! +4 ┴ +t = s \* p +! +3 +\$r1 = \$r1 \* \$r1")

    def test_a_folder(self):
        answers = self.folder / "answers"
        answers.mkdir()
        for name, text in {"a.tac": CODE.format("$r3"), "b.tac": CODE.format("$r1"),
                           "c.txt": PLACES.format("spill"), "=d.tac": "$r1 = = 1"}.items():
            self.write(text, f"answers/{name}")
        os.mkfifo(answers / "e.tac")
        for _ in range(2):
            result = run(self.write(PROBLEM), "--check", answers, "-o", answers / "grades.csv")
            self.assertEqual(result.returncode, 1, result.stderr)
        with open(answers / "grades.csv", newline="") as file:
            self.assertCountEqual([row[:5] for row in csv.reader(file)][1:], [
                ["'=d.tac", "unreadable", "", "", ""], ["a.tac", "proved", "0", "0", "0"],
                ["b.tac", "wrong", "1", "", ""], ["c.txt", "proved", "0", "2", "0"],
                ["e.tac", "unreadable", "", "", ""]])
        self.assertRegex(run(self.write(PROBLEM), "--check", answers).stdout,
                         r"b.tac +code +wrong +1 +line 3 reads")
        self.assert_fails(1, "not replaced", self.write(PROBLEM), "--check", answers,
                          "-o", self.write("my marks", "marks.csv"))


def operand(value, at, **rules):
    return {"value": value, "at": at, **rules}


class Jit(ProgramTest):
    def judge(self, allocation, status):
        path = self.write(json.dumps(allocation, indent=1), "f.json")
        result = run(path, "--check", path)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def test_the_allocator_in_the_manual(self):
        printed = allocation_from_manual()
        path = self.write(printed, "f.json")
        self.assertRegex(self.output(path, "--check", path), "(?s)^f: proved.*passwalk's own costs")
        self.assertIn("= reload", self.output(path, "--verify", "--emit", "code"))
        allocation = json.loads(printed)
        code = allocation["functions"][0]["blocks"][0]["instructions"]
        moves = [index for index, instruction in enumerate(code) if "move" in instruction]
        self.assertGreater(len(moves), 3)
        for index in moves:
            move = code.pop(index)
            self.assertRegex(self.judge(allocation, 1), r"^f: wrong\n    line \d+ reads \$r. for `")
            code.insert(index, move)

    def test_early_is_true_or_false(self):
        def adding(early):
            return {"classes": {"int": ["r0", "r1"]}, "functions": [{"name": "f", "blocks": [
                {"name": "entry", "instructions": [
                    {"op": "args", "defs": [operand("a", "r0")]},
                    {"op": "inc", "defs": [operand("b", "r0", early=early)],
                     "uses": [operand("a", "r0")]},
                    {"op": "return", "uses": [operand("b", "r0")]}]}]}]}
        for early in True, False, 1, 0:
            self.assertIn("wrong" if early else "proved", self.judge(adding(early), int(early)))
        self.assertIn("expected true or false", self.judge(adding("no"), 1))

    def test_a_loop_with_rules(self):
        def loop(first="r0", added="r1", back=({"move": "r1", "to": 0}, {"move": 0, "to": "r0"}),
                 real="f0"):
            return {"classes": {"int": ["r0", "r1", "r2"], "real": ["f0"]}, "functions": [{
                "name": "f", "blocks": [
                    {"name": "entry", "successors": ["loop"], "instructions": [
                        {"op": "args", "defs": [operand("a", first, fixed="r0"),
                                                operand("x", real, **{"class": "real"})]}]},
                    {"name": "loop", "successors": ["again", "done"], "instructions": [
                        {"op": "phi", "defs": [{"value": "i"}], "uses": [
                            {"value": "a", "from": "entry"}, {"value": "j", "from": "again"}]},
                        {"move": "r0", "to": "r1"},
                        {"op": "inc", "defs": [operand("j", "r1")],
                         "uses": [operand("i", added, tied=0)]},
                        {"op": "test", "uses": [operand("j", "r1")]}]},
                    {"name": "again", "successors": ["loop"], "instructions": list(back)},
                    {"name": "done", "instructions": [
                        {"move": "r0", "to": 3},
                        {"op": "return", "uses": [operand("i", 3), operand("x", real)]}]}]}]}
        self.judge(loop(), 0)
        self.assertIn("tied", self.judge(loop(added="r0"), 1))
        self.assertIn("again -> loop", self.judge(loop(back=()), 1))
        self.assertIn("not in class real", self.judge(loop(real="r2"), 1))
        self.judge(loop(first="r2"), 1)
        self.assertIn("no class has the register r9", self.judge(loop(first="r9"), 1))
        self.assertIn("the keys here are", self.judge(loop(back=[{"op": "x", "clobers": []}]), 1))


if __name__ == "__main__":
    unittest.main()
