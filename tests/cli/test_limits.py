"""What docs/reference/limits.md promises, under caps on memory, CPU time and the stack."""

import json
import resource
import unittest
from pathlib import Path

from program import PROGRAM, ROOT, ProgramTest, commands, run

SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()
MEGABYTE = 1 << 20
X86 = ("--target", "x86-64")


def capped(megabytes=600, seconds=20):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_STACK, (MEGABYTE // 4,) * 2)

    return {"preexec_fn": cap}


def mir(lines):
    return "name: f\nbody: |\n " + "\n ".join(lines) + "\n"


def log(*dumps):
    return "".join(
        f"# *** IR Dump After Pass (pass{number}) ***:\n# Machine code for function f: IsSSA\n"
        + "\n".join(lines) + "\n# End machine code for function f.\n"
        for number, lines in enumerate(dumps)
    )


@unittest.skipIf(SANITIZED, "the sanitizers need more room and time")
class CappedTest(ProgramTest):
    def write(self, name, text):
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path


class PastALimit(CappedTest):
    def assert_refused(self, name, text, cause, *options):
        with self.subTest(cause):
            path = self.write(name, text)
            self.assert_fails(1, cause, path, "--emit", "stats", *options, **capped())

    def test_sizes(self):
        path = self.write("large.mir", "")
        with path.open("wb") as file:
            file.truncate(1025 * MEGABYTE)
        self.assert_fails(1, "limit of 1024 MB", path, "--emit", "code", **capped(100))
        endless = "/dev/zero", "--format", "log", "--emit", "code"
        self.assert_fails(1, ":1:1: this line is past the limit of 64 MB", *endless, **capped(200))
        for name in "f.tac", "f.iloc", "f.x86", "f.bril", "f.json":
            self.assert_refused(name, "a:\n" * 6_000_000, "limit of 16 MB")

    def test_counts(self):
        past = 1_000_001
        self.assert_refused("f.mir", mir(["bb.0:", *["KILL"] * past]), "1000000 instructions", *X86)
        self.assert_refused("f.mir", mir(f"bb.{n}:" for n in range(past)), "1000000 blocks", *X86)
        self.assert_refused("f.tac", "return\n" * 2 * past, "limit of 1000000 instructions")
        wide = ["bb.0:", "KILL " + "1, " * 60_000 + "1"]
        self.assert_refused("f.mir", mir(wide), "at most 60000 operands", *X86)
        self.assert_refused("f.log", log(wide), "at most 60000 operands", *X86)
        self.assert_refused("f.tac", "print " + "1, " * 60_000 + "1", "limit of 60000 operands")
        self.assert_refused("f.tac", "x = " + "1+" * 2 * past + "1", "1000000 instructions")
        self.assert_refused("f.tac", "x = " + "-(a[f(" * past, "nest more than 64 deep")
        names = " ".join(f"v{number}" for number in range(1001))
        self.assert_refused("f.tac", f"live-out: {names}\n" + "return\n" * 1000, "of 1000000")
        self.assert_refused("f.bril", "@f { print" + " x" * 60_001 + "; }", "60000 operands")

    def test_edges(self):
        ways = "".join(f"if x goto done\nx = {n}\n" for n in range(25_000))
        self.assert_refused("f.tac", ways + "done: return x", "more than 10000 edges enter")
        blocks = [f"bb.{n}" for n in range(1, 25_000)]
        switch = ["bb.0:", "successors: %" + ", %".join(blocks), *(f"{b}:\n RET 0" for b in blocks)]
        self.assert_refused("f.mir", mir(switch), "10000 edges enter or leave bb.0", *X86)

    def test_nesting(self):
        deep = 1_000_000
        self.assert_refused("f.mir", "name: f\nx: " + "[" * deep, "YAML nests more than 32")
        brackets = ["bb.0:", "KILL f" + "(" * deep]
        self.assert_refused("f.mir", mir(brackets), "brackets nest more than 64", *X86)
        self.assert_refused("f.log", log(brackets), "brackets nest more than 64", *X86)
        self.assert_refused("f.json", "[" * deep, "nested more deeply")
        self.assert_refused("f.bril", "@f(x: " + "ptr<" * deep, "types nest more than 32")
        loops = [f"l{n}: print x" for n in range(25_000)]
        loops += [f"if x goto l{n}" for n in reversed(range(25_000))]
        self.assert_refused("f.tac", "\n".join(loops), "loops nest more than 2000 deep")

    def test_a_description(self):
        parts = "".join(f"part p{number} lanes=1\n" for number in range(100_000))
        target = self.write("f.target", f"passwalk-target 1\ntarget toy\n{parts}end\n")
        self.assert_refused("f.mir", mir(["bb.0:"]), "past the limit of 1023", "--target", target)

    def test_the_size_of_each_other_file(self):
        stats = "--emit", "stats"
        for name, *before in (
            ["f.txt", *stats], ["f.graph", *stats], ["compile_commands.json", *stats],
            ["f.target", *stats, "sample:gcd", "--target"], ["f.pwdb", "-c", "step"],
            ["old.jsonl", *stats, "sample:gcd", "--baseline"],
            ["answer.tac", "sample:swap", "--check"],
        ):
            start = (ROOT / "tests/cli/version-2.pwdb").read_bytes() if name == "f.pwdb" else b""
            with self.subTest(name), (self.folder / name).open("wb") as file:
                file.write(start)
                file.truncate(1025 * MEGABYTE)
                self.assert_fails(1, "limit of 1024 MB", *before, file.name, **capped(100))

    def test_bare_problems(self):
        for name in "f.graph", "f.intervals", "f.col", "f.dot":
            self.assert_refused(name, "a:\n" * 6_000_000, "limit of 16 MB")
        self.assert_refused("f.graph", "".join(f"v{n}:\n" for n in range(50_001)), "50000 names")
        fixed = "".join(f"v{n} = $r1\n" for n in range(2001))
        self.assert_refused("f.graph", fixed, "2000 precoloured names")
        edges = "".join(f"e {one} {other}\n" for one in range(1, 900) for other in range(1, one))
        self.assert_refused("f.col", "p edge 900 1\n" + edges, "400000 edges")
        ranges = "".join(f"v{n} [1, 2] [4, 5] [7, 8] [10, 11] [13, 14]\n" for n in range(40_001))
        self.assert_refused("f.intervals", ranges, "400000 starts and ends")
        self.assert_refused("f.dot", "graph " + "{" * 1_000_000, "nest more than 64 deep")

    def test_a_jit(self):
        def jit(classes, *code):
            blocks = [{"name": "b", "instructions": [*code, {"op": "return"}]}]
            return json.dumps({"classes": classes, "functions": [{"name": "f", "blocks": blocks}]})

        names = [f"r{number}" for number in range(1001)]
        wide = {"op": "f", "defs": [{"value": name} for name in names]}
        pairs = [[one, other] for one in names[:50] for other in names[50:131]]
        shapes = [{"op": "call", "clobbers": pair} for pair in pairs]
        for text, cause in (
            (jit({"int": names}), "1000 registers"),
            (jit({f"c{name}": [name] for name in names}), "64 classes"),
            (jit({"int": names[:2]}, wide), "100 operands"),
            (jit({"int": names[:131]}, *shapes), "4000 shapes"),
            (jit({"int": names[:2]}) + " " * 64 * MEGABYTE, "limit of 64 MB"),
            ("[" * 1_000_000, "nested more deeply"),
        ):
            self.assert_refused("f.json", text, cause, "--format", "jit")

    def test_an_answer_a_baseline_and_a_project(self):
        answer = self.write("answer.tac", "a:\n" * 6_000_000)
        self.assert_fails(1, "limit of 16 MB", "sample:swap", "--check", answer, **capped())
        deep = "[" * 1_000_000
        baseline = "--emit", "stats", "--baseline", self.write("old.jsonl", deep)
        self.assert_fails(1, ":1:1: this is not a line", "sample:gcd", *baseline, **capped())
        self.assert_refused("compile_commands.json", deep, "nested more deeply")

    def test_a_file_of_flags_that_names_itself_as_often_as_it_can(self):
        self.write("a", "@a " * (MEGABYTE // 3))
        source = self.write("f.c", "int x;")
        command = {"directory": str(self.folder), "file": "f.c", "command": "cc @a f.c"}
        self.write("compile_commands.json", json.dumps([command]))
        # The flags are read before clang is looked for.
        self.assert_fails(1, "no-clang", "-p", self.folder, source, "--emit", "stats",
                          environment={"PASSWALK_CLANG": "no-clang"}, **capped())

    def test_running_out_of_memory(self):
        endless = "/dev/zero", "--format", "mir", "--emit", "code"
        self.assert_fails(1, "passwalk: out of memory", *endless, **capped(200))


class LongChain(CappedTest):
    """With a stack of 256 kB, anything that recurses on the blocks overflows."""

    BLOCKS = range(1, 100_000)
    EVERY_PASS = (
        "ssa,memory-ssa,gvn,unify-exits,copy-source,dead-lanes,liveness,canonicalize,phi-elim,"
        "two-address,intervals,coalesce,rename-subregs,allocate,rewrite,check"
    )

    def tac(self):
        labels = "".join(f"b{n}:\n" for n in self.BLOCKS)
        start = "func f(x):\ny = 0\ntop: M[0] = x\n"
        end = "z = M[0]\ny = y + z\nif y < 9 goto top\nreturn y\n"
        return self.write("f.tac", start + labels + end)

    def machine_code(self, value):
        blocks = [f"bb.{n}:\n successors: %bb.{n + 1}" for n in self.BLOCKS]
        start = "bb.0:", "successors: %bb.1", f"%0:gr32 = MOV32ri {value}"
        return [*start, *blocks, "bb.100000:", "$eax = COPY %0", "RET 0, $eax"]

    def assert_prints(self, wanted, *arguments):
        result = run(*arguments, **capped(seconds=120))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(wanted, result.stdout)

    def test_each_reader_and_allocator(self):
        labels = "".join(f".b{n}:\n" for n in self.BLOCKS)
        bril = self.write("f.bril", f"@main {{ x: int = const 42;\n{labels}print x; }}")
        self.assert_prints("42", bril, "-a", "irc", "--run")
        code = [dict(op="const", dest="x", type="int", value=42)]
        code += [*({"label": f"b{n}"} for n in self.BLOCKS), dict(op="print", args=["x"])]
        path = self.write("f.json", json.dumps({"functions": [{"name": "main", "instrs": code}]}))
        self.assert_prints("42", path, "-a", "linear-scan", "--phi", "late", "--run")
        path = self.write("f.mir", mir(self.machine_code(42)))
        self.assert_prints("$eax = MOV32ri 42", path, *X86, "--emit", "mir")
        path = self.write("f.log", log(self.machine_code(1), self.machine_code(42)))
        self.assert_prints("MOV32ri 42", path, *X86, "--emit", "code")

    def test_each_pass_and_view(self):
        listed = run("sample:gcd", "--passes", "?", "--emit", "code").stderr.split(" are ")[1]
        self.assertEqual(set(listed.strip().split(", ")), set(self.EVERY_PASS.split(",")))
        views = run("sample:gcd", "-c", "show ?").stderr.split(" are ")[1].strip().split(", ")
        asked = "goto ssa", "why x", "history x", "pressure", "reaching $r1", "dominates top b99999"
        lines = [*asked, *(f"show {view}" for view in views), "run 5"]
        self.assert_prints("10", self.tac(), "--passes", self.EVERY_PASS, *commands(*lines))


class Utf16(ProgramTest):
    def test_each_reader_names_it(self):
        for encoding in "utf-16", "utf-16-le", "utf-16-be":
            for extension in "mir", "log", "tac", "bril", "json", "target":
                path = self.folder / f"f.{extension}"
                path.write_text("\n# text\n", encoding=encoding)
                given = ("sample:gcd", "--target", path) if extension == "target" else (path,)
                with self.subTest(encoding=encoding, extension=extension):
                    self.assert_fails(1, "UTF-16", *given, "--emit", "code")


class Malformed(ProgramTest):
    def test_an_error_quotes_only_characters(self):
        path = self.folder / "f.tac"
        path.write_bytes(b"x = 1 \x9b\xff 2\n")
        self.assert_fails(1, "x = 1 ?? 2", path, "--emit", "code")

    def test_a_dump_with_a_damaged_heading_is_not_dropped_in_silence(self):
        path = self.folder / "f.log"
        text = log(["bb.0:", "RET 0"], ["bb.0:", "RET 1"])
        path.write_text(text.replace("# Machine", "# Mac$ hine", 1))
        self.assertIn("f.log:5: the dump that ends here", run(path, *X86, "--emit", "code").stderr)


class Recording(CappedTest):
    def test_irc_does_not_retell_each_refusal(self):
        """Each case has a move of x, and holds x's degree up until it is simplified."""
        cases = "".join(
            f"t = M[{n}]\nu = t + a\nif u goto s{n}\nx = u + b\nM[t] = x\ns{n}:\n"
            for n in range(150)
        )
        source = f"func f(a, b, x):\nloop:\n{cases}if x goto loop\nreturn x, a, b\n"
        steps = self.trace(self.write("f.tac", source), "-a", "irc", "-k", 4, "--ssa", "pruned")[1]
        refused = set()
        for step in steps:
            if step["kind"] == "build":
                refused.clear()
            if step["rule"] == "unsafe":
                self.assertNotIn(json.dumps(step["entries"]), refused)
                refused.add(json.dumps(step["entries"]))
        self.assertTrue(any(step["rule"] == "unsafe" for step in steps))


if __name__ == "__main__":
    unittest.main()
