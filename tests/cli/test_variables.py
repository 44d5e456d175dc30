"""Overrides and questions name a variable as its author did, whatever ssa calls it."""

import itertools
import re
import unittest

from program import SourceTest, commands, run

ALLOCATORS = ("greedy", "irc", "linear-scan")
GCD = """\
func gcd(a, b):
loop:
    if b == 0 goto done
    t = a % b
    a = b
    b = t
    goto loop
done:
    return a
"""
TWO = """\
.arguments 5
func first(v):
    w = second(v)
    u = w + v
    return w
func second(z):
    return z
"""


class Renamed(SourceTest):
    def code(self, source, *options):
        return self.output(self.write(source), "--verify", "--emit", "code", *options)

    def test_every_version_gets_the_register(self):
        for allocator, phi in itertools.product(ALLOCATORS, ("early", "late")):
            options = ["-a", allocator, "--phi", phi]
            with self.subTest(options=options):
                code = self.code(
                    "x = M[0]\nx = x + 1\nreturn x", *options, "--override", "assign x $r2"
                )
                self.assertEqual(re.findall(r"\$r\d", code), ["$r2"] * 4)
                options += ["--override", "assign a $r3", "--override", "assign b r4"]
                code = self.code(GCD, *options)
                for line in ("$r3 = param 1", "= $r3 % $r4", "$r3 = $r4", "return $r3"):
                    self.assertIn(line, code)
                result = run(self.write(GCD), *options, "--run", "--", "1071", "462")
                self.assertEqual(result.stdout, "21\n")

    def test_spill_and_refuse(self):
        for allocator in ALLOCATORS:
            with self.subTest(allocator):
                self.assertNotIn("$stack", self.code(GCD, "-a", allocator))
                self.assertIn("$stack", self.code(GCD, "-a", allocator, "--override", "spill a"))
                options = "-a", allocator, "--ssa", "pruned", "--override", "refuse b t"
                _, steps = self.trace(self.write(GCD), *options)
                self.assertIn(("refuse-join", "override"), [(s["kind"], s["rule"]) for s in steps])

    def test_the_users_own_dotted_name_is_no_version(self):
        source = "x.1 = M[1]\nx = M[0]\nx = x + x.1\nreturn x, x.1"
        self.assertRegex(self.code(source, "--override", "assign x $r2"), r"return \$r2, \$r[^2]")

    def test_a_later_override_of_one_version_wins(self):
        overrides = ["--override", "assign x $r2", "--override", "assign x.2 $r3"]
        self.assertIn("$r3 = $r2 + 1", self.code("x = M[0]\nx = x + 1\nreturn x", *overrides))

    def test_questions(self):
        path = self.write("x = M[0]\ny = M[1]\nx = x + y\nreturn x")
        shown = run(path, *commands("try assign x $r3", "why x")).stdout
        self.assertIn("x.1 ends in $r3; x.2 ends in $r3.", shown)
        self.assertIn("Its other names: x.1, x.2.", self.output(path, "-c", "history x"))
        shown = self.output(path, *commands("break assign x", "continue 2", "show step"))
        self.assertRegex(shown, r"x\.[12]")
        self.assertIn("assign", shown)


class SeveralFunctions(SourceTest):
    def test_an_override_is_for_those_that_have_its_register(self):
        path = self.write(TWO)
        result = run(path, "--override", "spill w", "--run")
        self.assertEqual((result.returncode, result.stdout), (0, "5\n"))
        self.assertIn("1 spill", result.stderr)
        self.assertIn("return $r3", self.output(path, "--override", "assign z $r3", "--emit=code"))

    def test_one_that_fits_none_is_refused(self):
        for mode in ("--run", "--emit=code"):
            words = "cannot spill q: no function has what it names"
            self.assert_fails(2, words, self.write(TWO), "--override", "spill q", mode)


if __name__ == "__main__":
    unittest.main()
