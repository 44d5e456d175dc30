"""The code at the end of every pass, as .tac and .mir, is read back and means the same."""

import random
import re
import unittest

from program import ProgramTest, SourceTest, commands, lesson_files, run, sample_names
from replay import Replay

VARIANTS = ([], ["-k", "3", "-a", "irc"], ["-k", "2", "--phi", "late"])


def random_program(seed):
    """Two loops with more values than registers, calls with many arguments, and a swap."""
    chance = random.Random(seed)
    names = "abcdef"
    lines = ["func main():", *(f"{name} = {chance.randint(-9, 9)}" for name in names)]
    for label in ("first", "second"):
        lines += ["n = 3", f"{label}:", "t = a; a = b; b = t"]
        for _ in range(4):
            x, y, z = chance.sample(names, 3)
            lines.append(chance.choice([
                f"{x} = {y} - {z}", f"M[{x} - 1] = {y}", f"{x} = M[{y} + 2]",
                f"{x} = mix({', '.join(chance.sample(names, 4))})",
                f"if {x} < {y} goto {label}.skip",
            ]))
        lines += ["maybe = a", f"{label}.skip: n = n - 1", f"if n goto {label}"]
    lines += ["unread = maybe", f"print {', '.join(names)}", "return a, b, c, d"]
    return "\n".join(lines + ["func mix(p, q, r, s):", "p = p * q", "r = r ^ s", "p = p + r",
                              "return p", ""])


class Exported(ProgramTest):
    def each_pass(self, arguments, extension):
        """The pass's name, its file, and the trace's own code at its end."""
        heading, steps = self.trace(*arguments)
        replay, ends = Replay(heading), {p["last_step"]: p["name"] for p in heading["passes"]}
        files = []
        for step in steps:
            replay.take(step)
            if step["step"] in ends:
                files.append((ends[step["step"]], self.folder / f"{step['step']}{extension}",
                              replay.code()))
        self.output(*arguments, *commands(*(f"export {f} at {f.stem}" for _, f, _ in files)))
        return files

    def code_of(self, path):
        text = self.output(path, "--passes", "none", "--verify", "--emit", "code")
        return [line.strip() for line in text.split("\n\n")[0].splitlines()[1:]]


class Textbook(Exported):
    def result(self, *arguments):
        result = run(*arguments, "--run")
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_round_trips(self, source, options):
        wanted = self.result(source, "--passes", "none")
        for name, path, code in self.each_pass([source, *options], ".tac"):
            with self.subTest(source=source.name, options=options, after=name):
                self.assertEqual(self.result(path, "--passes", "none"), wanted)
                # A PHI of machine registers is read as copies around a PHI of variables.
                if not any("phi(" in line and "$" in line for line in code):
                    self.assertEqual(self.code_of(path), code)
                    self.assertEqual(self.result(path, "--verify"), wanted)

    def test_the_lessons(self):
        for lesson in lesson_files():
            source = self.folder / lesson.name
            text = lesson.read_text(encoding="utf-8")
            count = len(re.findall(r"[^,\s]+", re.search(r"func \w+\((.*)\)", text)[1]))
            arguments = f".arguments {', '.join('753'[:count])}\n" if count else ""
            source.write_text(text + "\n" + arguments, encoding="utf-8")
            self.assert_round_trips(source, [])

    def test_random_programs(self):
        for seed in range(2):
            source = self.folder / f"random{seed}.tac"
            source.write_text(random_program(seed))
            for options in VARIANTS:
                self.assert_round_trips(source, options)

    def test_a_bare_output_is_the_result(self):
        path = self.folder / "out.tac"
        self.output("sample:colouring", "-o", path)
        self.assertIn("return $r2, $r1", path.read_text())


class Machine(Exported):
    def test_the_samples(self):
        def bare(line):
            return re.sub(r"\b(killed|dead) ", "", line)

        # MIR cannot hold all that llc needs of a landing pad.
        for sample in sorted({*sample_names("*.mir")} - {"sample:cleanup"}):
            for name, path, code in self.each_pass([sample], ".mir"):
                with self.subTest(sample=sample, after=name):
                    self.assertEqual([*map(bare, self.code_of(path))], [*map(bare, code)])
                    # Scalable vectors are not allocated.
                    stop = ["--stop-after", "coalesce"] if "vscale" in path.read_text() else []
                    self.output(path, "--verify", *stop, "--emit", "stats")

    def test_late_phis_are_written_while_they_are_virtual(self):
        path, late = self.folder / "out.mir", ["--phi", "late"]
        self.output("sample:gcd", *late, "-o", path, "--at", "allocate")
        self.assertIn(" PHI ", "".join(self.code_of(path)))
        self.output(path, *late, "--verify", "--emit", "stats")

    def test_phis_of_physical_registers_are_refused(self):
        self.assert_fails(2, "choose `at phi-elim`", "sample:gcd", "--phi", "late",
                          "-o", self.folder / "out.mir", "--at", "rewrite")


class WhatPassesAdd(SourceTest):
    NAME = "made.tac"

    def test_it_is_read(self):
        self.assertEqual(self.printed("""
            func f(a, b):
                x = param 2
                $stack.3 = x
                nothing = undef
                push a
                x = $stack.3
                print ..., x
            """, 4, 5), "4 5\n")

    def test_undef_may_be_a_variable(self):
        self.assertEqual(self.printed("func f(undef):\n x = undef\n return x", 4), "4\n")

    def test_its_misuse(self):
        for source, words in {
            "func f(a):\nx = param 2": "2:5: f has no such parameter",
            "push 1\nL: print ..., 2": "2:1: what was pushed must first be taken",
            "push 1\nprint 2": "2:1: what was pushed must first be taken",
            "print ..., 2": "1:1: '...' stands for what was pushed",
            "push 1": "1:1: the function ends before",
            "func f(a):\npush a\nf(..., a)": "f takes 1 argument, not 2",
            "x = 1 + $stack.0": "1:9: a slot is only copied",
            "$stack.x = y": "1:1: there is no $stack.x",
        }.items():
            with self.subTest(source):
                self.assert_fails(1, words, self.write(source), "--emit", "code")


if __name__ == "__main__":
    unittest.main()
