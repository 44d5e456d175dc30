"""Code in the notations that books and slides print: .tac's many spellings, ILOC and x86."""

import random
import unittest

from program import SourceTest, commands, run
from test_tac import divide, wrap

ALLOCATORS = "greedy", "irc", "linear-scan"


class PrintedTest(SourceTest):
    def as_read(self, source, *options):
        """The lines of the code, but for those that passwalk adds at its start."""
        result = run(self.write(source), "--passes", "none", "--verify", "--emit=code", *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        lines = [line.strip() for line in result.stdout.splitlines()[1:]]
        kept = "; ".join(line for line in lines if " = param " not in line and line != "entry:")
        return kept.removeprefix("entry.2:; ")

    def assert_read_as(self, cases):
        for source, shown in cases.items():
            with self.subTest(source):
                self.assertEqual(self.as_read(source), shown)

    def assert_refused(self, cases):
        for source, message in cases.items():
            with self.subTest(source):
                self.assert_fails(1, f"{self.NAME}:{message}", self.write(source), "--emit=code")

    def ran(self, path, arguments, *options):
        result = run(path, "--verify", *options, "--run", "--", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_runs(self, source, arguments, wanted, *options):
        """As read, as allocated, and as written after some passes. Returns the last writing."""
        path, written = self.write(source), self.folder / ("written." + self.NAME.split(".")[1])
        self.assertEqual(self.ran(path, arguments, "--passes", "none"), wanted)
        self.assertEqual(self.ran(path, arguments, *options), wanted)
        for passes in ["--passes", "none"], ["--passes", "ssa,gvn"], []:
            result = run(path, *options, *passes, "-o", written)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(self.ran(written, arguments, "--passes", "none"), wanted)
        return written.read_text()

    def assert_recognised(self, source):
        wanted = run(self.write(source), "--emit=code").stdout
        self.assertIn("function main", wanted)
        self.assertEqual(run(self.write(source, "pasted.txt"), "--emit=code").stdout, wanted)
        report = f"Why is this spilled?\n```\n{self.write(source).read_text()}\n```\n"
        self.assertEqual(run("-", "--emit=code", input=report).stdout, wanted)


class Books(PrintedTest):
    def test_parameters_are_live_into_a_first_block_with_no_label(self):
        shown = run(self.write("c = a + b\nreturn c\n"), "--passes", "none", "--emit=code").stdout
        self.assertEqual(" ".join(shown.split()[2:]),
                         "entry: a = param 1 b = param 2 entry.2: c = a + b return c")
        self.assert_runs("if a > 0 goto L\nb = 2\ngoto M\nL: c = 1\nM: print a", [7], "7\n")

    def test_expressions(self):
        self.assert_read_as({
            "x = p + q + s": "t1 = p + q; x = t1 + s; return",
            "t1 = 1; x = p - q * (s + t1)": "t1 = 1; t2 = s + t1; t3 = q * t2; x = p - t3; return",
            "return p + q": "t1 = p + q; return t1",
            "return (p + q) * 2": "t1 = p + q; t2 = t1 * 2; return t2",
            "x = p mod q; y = minus x; z = !y": "x = p % q; y = -x; z = y == 0; return",
            "x += p * 2; x++; x <<= 1": "t1 = p * 2; x = x + t1; x = x + 1; x = x << 1; return",
            "x = f(p + 1, g(q))": "t1 = p + 1; t2 = g(q); x = f(t1, t2); return",
            "x = ...; y = ?; ... = x + y": "x = ...; y = ...; print x, y; return",
        })

    def test_memory(self):
        self.assert_read_as({
            "x := mem[p+4]; mem[p-4] := x + 1": "x = M[p + 4]; t1 = x + 1; M[p - 4] = t1; return",
            "x = v[i + 1]": "t1 = i + 1; x = M[v + t1]; return",
            "v[v[i]] = 0": "t1 = M[v + i]; M[v + t1] = 0; return",
            "x = *p; *q = x; [p+8] ← x": "x = M[p]; M[q] = x; M[p + 8] = x; return",
            "x = M[p - q]": "t1 = p - q; x = M[t1]; return",
        })

    def test_appels_spill_locations_are_no_variables(self):
        for name in "a_loc", "aloc":
            self.assert_runs(f"M[{name}] ← a1\na2 ← M[{name}]\nreturn a2", [7], "7\n")
        self.assert_runs("M[alloc] = 3; x = M[8]; return x", [8], "3\n")

    def test_jumps(self):
        self.assert_read_as({
            "LABEL top; GOTO (top)": "top:; goto top",
            "ifFalse x goto L; print x; L:": "if x == 0 goto L; entry.3:; print x; L:; return",
            "L: ifFalse x < 3 goto L; M:": "L:; if x >= 3 goto L; M:; return",
            "L: if x goto L else goto M; M:": "L:; if x goto L; goto M; M:; return",
            "L: IF x = y THEN L ELSE M; M:": "L:; if x == y goto L; goto M; M:; return",
            "L: if x + 1 < y goto L; M:": "L:; t1 = x + 1; if t1 < y goto L; M:; return",
            "param x; param y; z = call f, 2": "push x; push y; z = f(...); return",
        })

    def test_numbers_split_blocks_only_where_control_does(self):
        lines = ["s = 0", "i = 1", "s = s + i", "i = i + 1", "if i > 4 goto (7)", "goto 3"]
        shown = "1:; s = 0; i = 1; 3:; s = s + i; i = i + 1; if i > 4 goto 7; 6:; goto 3; 7:; "
        for form in "{}) ", "({}) ", "{}. ", "{}  ":
            source = "".join(f"{form.format(n)}{line}\n" for n, line in enumerate(lines, 1))
            self.assertEqual(self.as_read(source), shown + "return")
            self.assert_runs(source + "live-out: s", [], "10\n")

    def test_what_is_live_at_the_ends(self):
        body = "w := mem[q+12]\nu := p - q\nq := u * w + p\n"
        for first, last in [("live-in: p q\n", "live-out: u q"),
                            ("Live In: {p, q}\nLIVE_OUT = {u, q}\n", ""),
                            ("receive p (val)\nreceive q (val)\n", "live out: u, q\nreturn u")]:
            self.assert_runs(first + body + last, [5, 2], "3 5\n")
        self.assert_recognised("live-in: {p, q}\n" + body + "live-out: {u, q}\n")

    def test_a_return_that_says_which_registers_are_live(self):
        source = """\
            enter: s ← r3
                   n ← r1
                   f ← 1
            again: f ← f * n
                   n ← n − 1
                   if n > 1 goto again
                   r1 ← f
                   r3 ← s
                   return      (r1, r3 live out)
        """
        self.assertIn("s = $r3; n = $r1", self.as_read(source))
        self.assert_runs(source, [9, 5], "120 9\n", "-k", 3, "-a", "irc")

    def test_a_phi_without_labels_follows_the_text(self):
        source = "a = 1\nL: b = φ(a, c)\nc = b * 2\nif c < 9 goto L\nreturn b"
        self.assertIn("b = phi(a: entry, c: L)", self.as_read(source))
        self.assert_runs(source, [], "8\n")
        # Alone, it is reached by either of two unknown branches.
        for choice, wanted in (0, "4\n"), (1, "5\n"):
            self.assert_runs("live-in: p q\nx = φ(p, q)\nreturn x", [4, 5, choice], wanted)

    def test_what_is_unknown_comes_from_the_arguments(self):
        source = "s = 0\nL: read x\ns += x\nif ? goto L\nreturn s"
        self.assert_runs(source, [3, 1, 4, 0], "7\n")
        self.assert_fails(1, "program.tac:4:1: in main, at `if ? goto L`: this takes the run's",
                          self.write(source), "--run", "--", 3)

    def test_registers_have_any_names(self):
        body = "$eax = x + 1\ny = $EAX * x\n$r0 = y\nreturn $r0, $eax\n"
        self.assertIn(".registers $eax, $r0, $r1\n", self.assert_runs(body, [3], "12 4\n", "-k3"))
        listed = ".registers r0, eax, ebx\n" + body.replace("$", "")
        self.assertIn("$ebx", self.assert_runs(listed, [3], "12 4\n"))

    def test_random_expressions_equal_a_direct_evaluation(self):
        levels = [["||"], ["&&"], ["|"], ["^"], ["&"], ["==", "!="], ["<", ">="], ["+", "-"],
                  ["*", "/"]]
        chance, names = random.Random(1), {"p": 7, "q": -3, "s": 0, "2": 2}

        def make(depth):
            """Its text with no needless parentheses, how tightly that binds, and its value."""
            if not depth:
                name = chance.choice(list(names))
                return chance.choice([(name, 9, names[name]), (f"!{name}", 9, not names[name]),
                                      (f"~{name}", 9, ~names[name])])
            level = chance.randrange(len(levels))
            sign = chance.choice(levels[level])
            (left, low, a), (right, high, b) = (make(chance.randrange(depth)) for _ in "ab")
            sign = "*" if sign == "/" and not b else sign
            value = {"||": lambda: bool(a or b), "&&": lambda: bool(a and b),
                     "/": lambda: divide(a, b)}.get(sign, lambda: eval(f"({a}) {sign} ({b})"))()
            left = left if low >= level else f"({left})"
            right = right if high > level else f"({right})"
            return f"{left} {sign} {right}", level, wrap(value)

        made = [make(5) for _ in range(200)]
        source = "live-in: p q s\n" + "".join(f"print {text}\n" for text, _, _ in made)
        self.assert_runs(source, [7, -3, 0], "".join(f"{value}\n" for _, _, value in made), "-k3")

    def test_errors(self):
        self.assert_refused({
            "x = " + "(" * 70 + "1": "1:70: expressions nest more than 64 deep",
            "x = a[i][j]": "1:9: an array has a name and one index",
            "f(x) + 1": "1:1: nothing takes this value",
            "param x\ncall f, 2": "2:9: a call takes every 'param' since the last call",
            "x = 1\nL: y = φ(x, x)": "2:4: a phi has a value for each edge, and L has 1",
            "x = 1\nL: y = φ(x: entry, x)": "2:21: expected ':' and the label",
            "x = 1\ny = 2\nlive-in: z": "3:1: what is live in is said before the code",
            "x = 1\ny = 2\nlive-out: x\nz = 3": "4:1: what is live out is said before all",
            "live-out: x\nx = 1\nlive-out: y": "3:1: line 1 already says what is live out",
            "func f(a):\nlive-in: b": "2:10: the 'func' line says what comes into",
            ".registers a, b\nx = $c": "2:5: there is no $c: .registers gives the machine 2",
            ".registers a, A\nx = 1": "1:15: A is already listed",
            "x = $1": "1:5: $1 cannot name a register",
        })


class Iloc(PrintedTest):
    NAME = "program.iloc"
    BLOCK = """\
        // x * x - 3 * y, with both in the activation record
            loadI   6         ⇒ r1
            storeAI r1        ⇒ rarp, @x
            loadI   1024      ⇒ r2
            rsubI   r1, 10    ⇒ r3
            storeAI r3        ⇒ rarp, @y
            loadAI  rarp, @x  ⇒ r4
            loadAI  rarp, @y  ⇒ r5
            mult    r4, r1    ⇒ r6
            multI   r5, 3     ⇒ r7
            sub     r6, r7    ⇒ r8
            store   r8        ⇒ r2
            output  1024
    """

    def test_every_form_prints_as_it_is_written(self):
        lines = [f"{name} ra, rb => rc" for name in """add sub mult div lshift rshift and or xor
                 loadAO cloadAO cmp_LT cmp_LE cmp_EQ cmp_GE cmp_GT cmp_NE""".split()]
        lines += [f"{name} ra, 4 => rc" for name in """addI subI rsubI multI divI rdivI lshiftI
                  rshiftI andI orI xorI loadAI cloadAI""".split()]
        lines += [f"{name} ra => rc" for name in "load cload store cstore i2i c2i not".split()]
        lines += ["loadI @a => rc", "i2i rarp => rc", "storeAI ra => rb, -4", "read => rc", "nop",
                  "loadAI ra, 0 => rc", "storeAO ra => rb, rc", "storeAI ra => rarp, @stack.2",
                  "loadAI rarp, @stack.2 => rc", "write rc", "output 8", "cbr rc -> A, B", "A:",
                  "comp ra, rb => cc; cbr_LE cc -> A", "jumpI -> B", "B:", "halt"]
        self.assertEqual(self.as_read("\n".join(lines)), "; ".join(lines))

    def test_an_allocated_block_is_plain_iloc(self):
        for allocator in ALLOCATORS:
            written = self.assert_runs(self.BLOCK, [], "24\n", "-k2", "-a", allocator)
            self.assertRegex(written, r"storeAI r[12] => rarp, @stack.0")
            self.assertNotRegex(written, r"[$#]|\br[3-9]| = ")

    def test_branches(self):
        source = """\
            live-in: rn
                loadI 0 => rs
            L1: comp rn, rs => cc1
                cbr_GT cc1 → L2, L3
            L2: addI rs, 3 => rs
                cmp_NE rs, rn => rt
                cbr rt -> L1, L3
            L3: nop
            live-out: rs
        """
        self.assert_runs(source, [7], "9\n", "-k3")
        self.assert_runs(source, [6], "6\n", "-k2", "--phi", "late")

    def test_it_is_known_by_its_content(self):
        self.assert_recognised(self.BLOCK)

    def test_errors(self):
        self.assert_refused({
            "add r1, 2 => r3": "1:9: expected a register, not '2'",
            "addI r1, r2 => r3": "1:10: expected a constant",
            "add r1, r2, r3": "1:11: expected '=>'",
            "mul r1, r2 => r3": "1:1: mul is not among the ILOC instructions",
            "jump -> r1": "1:1: a jump through a register is not read",
            "comp r1, r2 => cc\nnop": "1:1: the instruction that uses this comparison",
            "comp r1, r2 => a\nL: cbr_LT a -> L": "2:4: this must come straight after",
            "L: comp r1, r2 => a\ncbr_LT b -> L": "2:8: the comparison just before sets a",
            "L: comp r1, r2 => a\ncbr_LT a -> L\ncbr_GT b -> L": "3:8: the comparison just before",
        })
        self.assert_fails(2, "choose .iloc", self.write(self.BLOCK), "-o", self.folder / "a.tac")


class X86(PrintedTest):
    NAME = "program.x86"
    LOOP = """\
        block.1:
            imulq n, product
            callq read_int
            addq %rax, product
            decq n
        test:
            cmpq $0, n
            jg block.1
            jmp block.2
        start:
            callq read_int
            movq %rax, n
            movq n, first
            movq $1, product
            jmp test
        block.2:
            cmpq first, product
            setg %al
            movzbq %al, grew
            movq product, %rdi
            callq print_int
            movq grew, %rax
            addq first, %rax
            jmp conclusion
    """

    def test_ssa_may_follow_two_address(self):
        source = self.write("movq $1, a\naddq $2, a\nmovq a, %rdi\ncallq print_int\n")
        passes = "two-address,ssa,two-address,allocate,rewrite,check"
        self.assertEqual(self.ran(source, [], "--passes", passes), "3\n")

    def test_every_form_prints_as_it_is_written(self):
        lines = [f"{name} a, b" for name in "movq addq subq imulq andq orq xorq salq sarq".split()]
        lines += [f"{name} b" for name in "negq notq incq decq".split()]
        lines += ["movq $-5, %r9", "movq 8(a), b", "movq $1, -16(b)", "movq top(%rip), b",
                  "leaq f(%rip), b", "movq b, -24(%rbp)", "movq -24(%rbp), %rdi", "callq f, 1",
                  "cmpq $1, b; setle %sil", "movzbq %sil, b", "L:", "cmpq a, b; jne L", "jmp M",
                  "M:", "retq"]
        self.assertEqual(self.as_read("\n".join(lines)), "; ".join(lines))

    def test_a_loop_with_calls(self):
        for allocator in ALLOCATORS:
            for count in 2, 11:
                written = self.assert_runs(self.LOOP, [2, 10, 20], "32\n3\n", "-k", count, "-a",
                                           allocator)
                self.assertNotRegex(written, r"product| = ")
                self.assertEqual("-8(%rbp)" in written, count == 2)

    def test_a_whole_program_with_homes_on_the_stack(self):
        source = """\
                .globl main
            main:
                pushq %rbp
                movq %rsp, %rbp
                subq $16, %rsp
                movq $20, -8(%rbp)
                negq -8(%rbp)
                movq $62, -16(%rbp)
                addq -8(%rbp), -16(%rbp)
                movq -16(%rbp), %rdi
                callq print_int
                addq $16, %rsp
                popq %rbp
                retq
        """
        self.assert_runs(source, [], "42\n")
        notices = run(self.write(source), "--run").stderr
        self.assertEqual(notices.count("saves registers is left out"), 1)

    def test_random_blocks_equal_a_direct_evaluation(self):
        signs = {"movq": "* 0 +", "addq": "+", "subq": "-", "imulq": "*", "xorq": "^"}
        for seed, allocator in enumerate(ALLOCATORS * 2):
            chance = random.Random(seed)
            values = {name: chance.randrange(9) for name in [*"abcdef", "%rax", "-8(%rbp)"]}
            lines = [f"movq ${value}, {name}" for name, value in values.items()]
            for _ in range(40):
                name = chance.choice(list(signs))
                source, target = chance.choices(list(values), k=2)
                lines.append(f"{name} {source}, {target}")
                values[target] = wrap(eval(f"({values[target]}) {signs[name]} ({values[source]})"))
            lines += [f"addq {name}, %rax" for name in values if name != "%rax"]
            wanted = f"{wrap(sum(values.values()))}\n"
            options = "-k", 2 + seed, "-a", allocator
            self.assertNotIn(" = ", self.assert_runs("\n".join(lines), [], wanted, *options))

    def test_it_is_known_by_its_content(self):
        self.assert_recognised(self.LOOP)

    def test_a_trace_of_it_is_shown_and_saved(self):
        saved = self.folder / "loop.pwdb"
        self.output(self.write(self.LOOP), "-k2", "-a", "irc", "-o", saved)
        shown = run(saved, *commands("try greedy", "goto end", "show code")).stdout
        self.assertRegex(shown, r"imulq %r.x, %r.x")

    def test_errors(self):
        self.assert_refused({
            "movq 1, x": "1:6: a constant starts with $",
            "addq x, $1": "1:9: the last operand is written",
            "movl $1, x": "1:1: movl is not among the x86 instructions",
            "movq $1, %eax": "1:10: there is no %eax: the registers are rcx",
            "movq x, -4(%rbp)": "1:9: the stack slots are -8(%rbp)",
            "pushq x": "1:1: pushq and popq are read only where",
            "popq 8(%rbx)": "1:1: pushq and popq are read only where",
            "L: cmpq a, b\nmovq a, b\nje L": "3:1: this must come straight after its comparison",
            "cmpq a, b\nsete %rax": "2:6: expected a byte register",
            "callq f, 7": "1:1: a call has from 0 to 6 arguments",
        })
        self.assert_fails(2, "only 14 registers", self.write("negq x"), "-k15", "--emit=code")


if __name__ == "__main__":
    unittest.main()
