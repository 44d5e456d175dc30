""".tac as teachers write it, good and bad, and what it prints when it runs."""

import itertools
import json
import operator
import unittest

from program import COUNT, SourceTest, commands, run

GCD = """\
# Greatest common divisor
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

# A precoloured example: $r3 is the caller's, and there is no room to keep it in a register.
BY_HAND = """\
.registers 3
.callee-saved $r3
enter: c = $r3; a = $r1; b = $r2; d = 0; e = a
loop:  d = d + b; e = e - 1
       if e > 0 goto loop
       $r1 = d; $r3 = c
       return $r1, $r3
"""


def wrap(number):
    return (number + 2**63) % 2**64 - 2**63


def divide(left, right):
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "%": lambda left, right: left - divide(left, right) * right,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << right % 64,
    ">>": lambda left, right: left >> right % 64,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class TacTest(SourceTest):
    NAME = "example.tac"

    def code(self, source, *options):
        return self.output(self.write(source), "--emit", "code", "--verify", *options)


class Reading(TacTest):
    def test_code_is_shown_as_written(self):
        lines = ["x = 5", "y = -x", "z = 0x1F & y", "M[y - 8] = -3", "w = M[y]", "$r1 = f(w, 2)"]
        lines += ["g()", "print x, $r1", "print", "if x goto L", "L:", "return x, y"]
        shown = self.code("\n".join(lines), "--passes", "none").splitlines()
        self.assertEqual([line.strip() for line in shown], ["function main", "entry:", *lines])

    def test_every_way_of_writing_it(self):
        board = (
            "\ufeffFUNC gcd(a,b)\r\n\r\n\tloop: IF (b = 0) GoTo done; // all done\r\n"
            "t:=a%b; a <- b\r\nb\u00a0← t;\r\n goto loop # again\r\ndone: Return(a)"
        )
        self.assertEqual(self.code(board, "--passes", "none"), self.code(GCD, "--passes", "none"))

    def test_keywords_may_be_names(self):
        source = "print = 2; M = 3; func = print * M; phi = func − 1; x′ = phi; print x′"
        self.assertEqual(self.printed(source), "5\n")

    def test_less_than_a_negative_number(self):
        self.assertEqual(self.printed("x = a <-1\nif a<-1 goto 9\nx = 7\n9: print x", "-2"), "1\n")

    def test_parameters_are_what_is_read_first(self):
        source = "c = 1\nd = z - c\nif d goto L\ny = 4\nL: return d, y, a"
        self.assertEqual(self.printed(source, "10", "20", "30"), "9 20 30\n")
        self.assert_fails(2, "main(z, y, a) takes 3 arguments, not 0", self.write(source), "--run")

    def test_what_passes_make_has_a_readable_name(self):
        source = """\
            top: x = 1; x' = 2
                if a goto join
                x = x + x'
                print x
                if b goto out
            join: y = phi(x: top)
                return y
            out: return x
        """
        code = self.code(source, "--stop-after", "phi-elim")
        for words in ("x.1 = 1", "x.2 = x.1 + x'", "top.2:", "top.2.join:", "y = y'"):
            self.assertIn(words, code)
        self.assertIn("x'' =", self.code(source.replace("y", "x"), "--passes", "phi-elim"))

    def test_unreachable_code_gets_a_notice(self):
        result = run(self.write("return 1\nprint 2"), "--run")
        self.assertEqual(result.stdout, "1\n")
        self.assertEqual(result.stderr.count("example.tac:2: no path leads to this code"), 1)

    def test_then_is_allowed_and_other_books_words_are_still_names(self):
        source = """\
            func main(load):
                while = load + 1
                if while > 2 then goto else
                print 0
            else:
                store(while)
            func store(then):
                if then then goto do
            do: print then
            """
        self.assertEqual([self.printed(source, n) for n in (1, 2)], ["0\n2\n", "3\n"])

    def test_errors(self):
        for source, message in {
            "x = 1 +": "1:8: expected a name or a number, but the line ends",
            "é ← 1.5": "1:5: 1.5 is not a whole number",
            "x = 9223372036854775808": "1:5: 9223372036854775808 does not fit",
            "n = param 1": "1:5: passwalk adds the 'param' lines itself",
            ".registers 3 4\nx = 1": "1:12: 3 cannot name a register",
            ".registers r1, r2\nx = r3": "2:5: there is no r3: .registers gives the machine 2",
            "if a then x = 1": "1:11: an 'if' only jumps",
            "else goto M": "1:1: this 'else' follows no 'if'",
            "while x < 3": "1:1: write a loop with labels",
            "while (x < 3)": "1:1: write a loop with labels",
            "x = load p": "1:5: to read memory, write 'x = M[p]'",
            "store p, x": "1:1: to write memory, write 'M[p] = x'",
            "x = &y": "1:5: a variable has no address",
            "x = 1\n  goto L": "2:8: there is no label L in main",
            "L: x = 1\nL: x = 2": "2:1: there is already a label L, on line 1",
            ".registers 2\nx = $r3": "2:5: there is no $r3: .registers gives the machine 2",
            ".registers 1\nx = 1": "1:12: the machine has from 2 to 1000 registers",
            ".colour 3": "1:1: there is no directive .colour",
            ".passes ssa, fold": "1:9: there is no pass 'fold'",
            ".allocator best": "1:12: there is no allocator 'best'",
            "x = 1\nfunc f():": "1:1: this stands before the first 'func' line",
            "func f(a, a):": "1:11: there is already a parameter a",
            "func f():\nfunc f():": "2:1: there is already a function f, on line 1",
            "func f(a):\n f()": "2:2: f takes 1 argument, not 0",
            ".callee-saved $r1\nfunc f($r1):": "2:8: $r1 is callee-saved",
            "A: x = phi(1: A)": "1:4: a phi chooses between edges, and none leads here",
            "A: x = 1\nB: x = phi(1: B)": "2:15: B does not lead straight to B",
            "A: x = 1\nB: y = 2\nz = phi(x: A)": "3:1: a phi must come before",
            "A: x = 1\nB: z = phi(x: A)\ngoto B": "2:4: this phi has no value for the edge from B",
            "A: x = 1\nB: z = phi(x: A, 2: A)": "2:21: this phi already has a value for A",
            "A: x = 1\nB: z = phi(x: A)\nz = phi(2: A)": "3:1: this block already has a phi for z",
            "# nothing": "1:1: this file defines no function",
        }.items():
            with self.subTest(source):
                self.assert_fails(1, "example.tac:" + message, self.write(source), "--emit", "code")

    def test_options_that_do_not_apply(self):
        self.assert_fails(2, "at least 2", self.write(GCD), "-k", "1", "--emit", "code")
        self.assert_fails(2, "teaching machine", self.write(GCD), "--target", "x86-64", "--run")
        self.assert_fails(2, "only .tac and Bril can be run", COUNT, "--run")
        self.assert_fails(1, "ssa cannot run", COUNT, "--passes", "ssa", "--emit", "code")

    def test_directives_yield_to_the_command_line(self):
        source = ".passes ssa\n.registers 2\n.arguments 12, 18\n" + GCD
        self.assertIn("a.2 = phi(", self.code(source))
        self.assertNotIn("phi", self.code(source, "--passes", "none"))
        self.assertEqual(self.printed(source), "6\n")
        self.assertEqual(self.printed(source, "35", "21"), "7\n")
        source = ".registers 2\n" + GCD
        self.assertIn("$stack.0 = $r", self.code(source))
        self.assertNotIn("$stack", self.code(source, "-k", "3"))

    def test_a_file_may_choose_the_allocator(self):
        trace = self.folder / "trace.jsonl"
        path = self.write(".allocator linear-scan\n.phi late\n" + GCD)
        self.assertIn("phi(", self.output(path, "--stop-after", "allocate", "--emit", "code"))
        early = self.output(path, "--phi", "early", "--stop-after", "allocate", "--emit", "code")
        self.assertNotIn("phi(", early)
        self.output(path, "-o", trace)
        self.assertIn("-a linear-scan -k 4 --phi late", trace.read_text().splitlines()[0])

    def test_every_view_draws_every_step(self):
        views = "code values phis registers diff pass-diff stats intervals step".split()
        for source in (".registers 2\n" + GCD, BY_HAND):
            path, trace = self.write(source), self.folder / "trace.jsonl"
            self.output(path, "-o", trace)
            last = json.loads(trace.read_text().splitlines()[-1])["step"]
            shows = [f"show {view}" for view in views] + ["step"]
            self.assertIn("$stack.0", self.output(path, *commands(*shows) * last))


class Names(TacTest):
    def as_read(self, source):
        return self.code(source, "--passes", "none")

    def test_an_array_is_memory_from_its_name_on(self):
        for name in ("m", "mem", "v"):
            source = f"{name} = 8; i = 3; {name}[i] = 7; {name}[1] = i; x = M[11]; y = {name}[1]"
            self.assertEqual(self.printed(source + "; return x, y"), "7 3\n")
        self.assertIn("x = M[m + i]", self.as_read("m = base()\ni = 3\nx = m[i]\nreturn x"))
        self.assertIn("x = M[m + i]", self.as_read("func f(m, i):\nx = m[i]"))
        self.assertIn("v = param 1", self.as_read("x = v[0]"))

    def test_memory_goes_by_several_names(self):
        source = "m[4] = 1; Mem[5] = 2; x = MEM[4]; y = mem[3 + 2]; return x, y"
        self.assertEqual(self.printed(source), "1 2\n")
        result = run(self.write("M = 3; M[0] = 5; x = M[0]; return x, M"), "--run")
        self.assertEqual(result.stdout, "5 3\n")
        self.assertEqual(result.stderr.count("M[...] is memory, not the variable M"), 1)

    def test_a_variable_that_looks_like_a_register(self):
        body = "v = r2\nr3 = v + r1\nreturn r3\n"
        result = run(self.write(".registers 3\n" + body), "--emit", "code")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"^[^\n]*:2: r2 is a variable,.* write \$r2.*\n$")
        marked = body.replace(" r", " $r").replace("r3 =", "$r3 =")
        wanted = self.code(".registers 3\n" + marked)
        self.assertEqual(self.code(".registers r1, r2, r3\n" + body), wanted)
        self.assertEqual(self.code(BY_HAND.replace("$", "")), self.code(BY_HAND))

    def test_a_run_from_a_named_function_takes_the_arguments_that_fit(self):
        path = self.write(".arguments 5\nfunc f(v):\nw = g(v)\nreturn w\nfunc g(z):\nreturn z\n"
                          "func h():\nreturn 1")
        printed = [run(path, "-f", name, "--run").stdout for name in "fgh"]
        self.assertEqual(printed, ["5\n", "5\n", "1\n"])


class Pasted(TacTest):
    def test_it_reads_as_if_typed(self):
        for pasted, typed in {
            "ﬂag = a + b\nreturn flag": "flag = a + b\nreturn flag",
            "c = a – b; d = —c; e = d ‑ ‐1; f = M[e − 8]": "c=a-b; d=-c; e=d- -1; f=M[e-8]",
            "𝑥 ⟵ 𝑎 ∗ 𝟐; y ≔ x ÷ 3; z <– y · y": "x = a * 2; y = x / 3; z = y * y",
            "ｘ＝ａ＋１；ｐｒｉｎｔ　ｘ": "x = a + 1; print x",
            "x’ = a ≪ 1; x″ = x′ » 2; y = x'' ˆ x´": "x' = a << 1; x'' = x' >> 2; y = x'' ^ x'",
            "x = a ∧ b; y = x ∨ a; z = y ⊕ b": "x = a & b; y = x | a; z = y ^ b",
            "x = a ⩽ b; y = a ≧ b; z = a =\u0338 b": "x = a <= b; y = a >= b; z = a != b",
            "L∶ if a\u0338= b goto L": "L: if a != b goto L",
            "• x\u2009=\u202f1 # one\v• y = x\u2028\freturn y": "x = 1; y = x; return y",
            "L₁: x₂ = 𝜙(1: entry, x₂: L₁); goto L₁": "L1: x2 = phi(1: entry, x2: L1); goto L1",
            "e\u0301 = 1; return é": "é = 1; return é",
            ".callee‐saved\u00a0none\nx = 1": "x = 1",
        }.items():
            with self.subTest(pasted):
                self.assertEqual(*(self.code(text, "--passes", "none") for text in (pasted, typed)))

    def test_what_would_be_misread_is_refused(self):
        for source, message in {
            "y = x²": "1:6: expected the end of the statement, not '²'; type plain",
            "y = 2⁴": "1:6: expected the end of the statement, not '⁴'",
            "y = 1½": "1:6: expected the end of the statement, not '½'",
            "① y = 1": "1:1: expected a statement, not '①'",
            "y = ㎡": "1:5: expected a name or a number, not '㎡'",
            "y = 101₂": "1:5: 101₂ is not a whole number",
            "t1₂ = 1\nt12 = 2": "2:1: this t12 and the t1₂ on line 1 would both be read as t12",
            "y = \u00ad5": "1:5: expected a name or a number, not '<U+00AD>', which does not show",
            "y \uf0df 5": "1:3: expected '=', not '<U+F0DF>'",
            "y\ufeff = 5": "1:2: expected '=', not '<U+FEFF>'",
            "\ufffdag = 5": "1:1: expected a statement, not '\ufffd'",
        }.items():
            with self.subTest(source):
                self.assert_fails(1, "example.tac:" + message, self.write(source), "--emit", "code")

    def test_a_subscript_and_a_digit_are_one_name(self):
        result = run(self.write("x₁ = 4\nreturn x1"), "--run")
        self.assertEqual(result.stdout, "4\n")
        self.assertIn("example.tac:2: x₁ and x1 are read as one name", result.stderr)

    def test_every_reader_shows_what_is_invisible(self):
        with open(COUNT, encoding="utf-8") as file:
            mir = file.read().replace(" = COPY", " \u200b= COPY", 1)
        for name, source in {
            "a.tac": "x = a \u200b+ b",
            "a.bril": "@main { x: int = \u200bconst 1; }",
            "a.json": '{"functions": \u200b[]}',
            "a.mir": mir,
        }.items():
            with self.subTest(name):
                result = self.assert_fails(1, "<U+200B>", self.write(source, name), "--emit=code")
                excerpt, caret = result.stderr.splitlines()[-2:]
                self.assertEqual(excerpt.index("<U+200B>"), caret.index("^"))


class Running(TacTest):
    def test_operators(self):
        numbers = [0, 1, -1, 7, -7, 2, 65, 2**63 - 1, -(2**63)]
        lines, wanted = [], []
        for sign, left, right in itertools.product(OPERATORS, numbers, numbers):
            if right or sign not in "/%":
                lines.append(f"a = {left}; x = a {sign} {right}; print x")
                wanted.append(f"{wrap(OPERATORS[sign](left, right))}\n")
        self.assertEqual(self.printed("\n".join(lines)), "".join(wanted))

    def test_known_values(self):
        self.assertEqual(self.printed(GCD, "1071", "462"), "21\n")
        self.assertEqual(self.printed(BY_HAND, "6", "7"), "42\n")
        fibonacci = """\
            func fib(n):
                if n < 2 goto small
                m = n - 1; a = fib(m); m = n - 2; b = fib(m); n = a + b
            small: return n
            func main():
                x = fib(20); M[-1] = x; y = M[0 - 1]; z = M[x]
                return y, z
        """
        self.assertEqual(self.printed(fibonacci), "6765 0\n")
        result = run(self.write(fibonacci), "-f", "fib", "--run", "--", "10")
        self.assertEqual(result.stdout, "55\n")

    def test_phis_read_before_they_write(self):
        swap = """\
            L: a = phi(1: entry, b: L); b = phi(2: entry, a: L); n = phi(3: entry, m: L)
               print a, b
               m = n - 1
               if m goto L
        """
        self.assertEqual(self.printed(swap), "1 2\n2 1\n1 2\n")

    def test_more_operands_than_registers(self):
        names = ", ".join(f"v{number}" for number in range(40))
        backwards = ", ".join(f"v{number}" for number in reversed(range(40)))
        source = f"func main({names}):\nf({backwards})\nreturn {names}\n"
        source += f"func f({names}):\nprint {names}"
        numbers = [str(number) for number in range(40)]
        wanted = f"{' '.join(reversed(numbers))}\n{' '.join(numbers)}\n"
        self.assertEqual(self.printed(source, *numbers), wanted)
        self.assertEqual(run(self.write(source), "-k2", "--run", "--", *numbers).stdout, wanted)

    def test_counts(self):
        # 2 parameters, 3 rounds of 5, and the last test and return.
        result = run(self.write(GCD), "--passes", "none", "--run", "--", "12", "18")
        self.assertEqual(
            result.stderr, "passwalk: executed 19 instructions: 6 copies, 0 spills, 0 reloads\n"
        )
        self.assertIn("1 spill, 1 reload", run(self.write(BY_HAND), "--run", "--", "3", "4").stderr)

    def test_a_call_costs_a_spill_or_a_save(self):
        source = "func main(a):\nf()\nreturn a\nfunc f():"
        saved = run(self.write(source), "--run", "--", "1").stderr
        self.assertIn("0 spills, 0 reloads; also 1 callee-saved register saved", saved)
        spilled = run(self.write(".callee-saved none\n" + source), "--run", "--", "1").stderr
        self.assertTrue(spilled.endswith("1 spill, 1 reload\n"), spilled)

    def test_faults_before_and_after_allocation(self):
        for source, line, message in [
            ("z = 0\nx = 1 % z", 2, "division by zero"),
            ("func f():\nif 1 goto L\nx = 1\nL: y = x\nprint y", 5, "no value has been assigned"),
            ("func f():\nx = g()\nreturn x\nfunc g():", 3, "the call returned no value"),
            ("func f():\n$r1 = 1\ng()\nprint $r1\nfunc g():", 4, "a call has destroyed it"),
            ("func f():\nf()", 2, "the stack is full after 100000 nested calls"),
            ("x = 1\ng(x)", 2, "the file has no function g"),
            (".callee-saved $r3\nc = $r3\n$r3 = 1\nreturn", 4, "has not been put back"),
        ]:
            for options in (["--passes", "none"], []):
                with self.subTest(source, options=options):
                    result = self.assert_fails(1, message, self.write(source), *options, "--run")
                    self.assertIn(f"example.tac:{line}:", result.stderr)

    def test_bad_arguments(self):
        path = self.write(GCD)
        self.assert_fails(2, "for b must be of type int, not 'x'", path, "--run", "--", "1", "x")
        self.assert_fails(2, "arguments follow --", path, "--run", "1", "2")

    def test_run_follows_the_pass(self):
        lines = commands("run 12 18", "goto ssa", "run 12, 18", "goto end", "run 12 18")
        shown = self.output(self.write(GCD), "-k2", *lines)
        self.assertEqual(shown.count("It printed:\n6\n"), 3)
        self.assertRegex(shown, r"(?s)as it was read.*after ssa.*8 PHIs.*3 spills, 3 reloads")


class Editing(TacTest):
    def test_reloads(self):
        path = self.write(GCD).rename(self.folder / "a $(b) 'c'.tac")
        editor = {"EDITOR": "sed -i s/gcd/euclid/"}
        shown = self.output(path, *commands("edit", "show step"), environment=editor)
        self.assertIn("euclid has", shown)

    def test_a_sample_is_copied(self):
        self.assert_fails(2, "`edit mine.mir`", "sample:gcd", "-c", "edit")
        copy = self.folder / "mine.mir"
        self.output("sample:gcd", "-c", f"edit {copy}", environment={"EDITOR": "true"})
        self.assertIn("gcd", copy.read_text())

    def test_a_failing_editor(self):
        editor = {"EDITOR": "false"}
        self.assert_fails(1, "$EDITOR", self.write(GCD), "-c", "edit", environment=editor)


if __name__ == "__main__":
    unittest.main()
