"""Code as it comes out of a bug report: fragments, and attachments whose names tell nothing."""

import json
import re
import textwrap
import unittest

from program import ROOT, ProgramTest, run

BLOCK = """\
bb.0:
  liveins: $x3
  %5:gpr64 = COPY $x3
  $x0 = COPY %5:gpr64
  RET_ReallyLR implicit $x0
"""
BLOCK_INTERVALS = "%5 [16r,32r:0) 0@16r\n"

LOOP = """\
144B\tbb.3.loop:
\t; predecessors: %bb.1, %bb.4
\t  successors: %bb.4(0x7c000000), %bb.9(0x04000000); %bb.4(96.88%), %bb.9(3.12%)

160B\t  %2:gr32 = PHI %1:gr32, %bb.1, %3:gr32, %bb.4
176B\t  %3:gr32 = ADD32rr %2:gr32(tied-def 0), %7:gr32, implicit-def $eflags
192B\t  JCC_1 %bb.9, 4, implicit $eflags
208B\t  JMP_1 %bb.4
"""
DUMP = "# Machine code for function f: NoPHIs, TracksLiveness\n\n" + BLOCK
DOCUMENT = "---\nname: f\nbody: |\n" + textwrap.indent(BLOCK, "  ") + "...\n"
IR = "define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n"


def quoted(text, mark="> "):
    return "".join(mark + line for line in text.splitlines(keepends=True))


def reported(text, language=""):
    return f"It crashes with LLVM 19:\n\n```{language}\n{text}```\n\nSee bb.0 above. Thanks!\n"


class Pasted(ProgramTest):
    NAME = "report.txt"

    def emit(self, what, text, *options, name=None):
        path = self.folder / (name or self.NAME)
        path.write_text(text, encoding="utf-8")
        result = run(path.name, "--emit", what, *options, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result


class Fragments(Pasted):
    def test_however_it_is_pasted(self):
        for text in (
            BLOCK, textwrap.indent(BLOCK, "    "), re.sub("(?m)^ +", "", BLOCK),
            BLOCK.replace("  ", "\t"), BLOCK.replace(" ", "\u00a0"), BLOCK.replace("\n", "\r\n"),
            "body: |\n" + textwrap.indent(BLOCK, "  "), DUMP, BLOCK.split("\n", 2)[2],
            reported(BLOCK), reported(BLOCK, "mir"), quoted(BLOCK), quoted(reported(DUMP), "> > "),
            f"You wrote:\n{quoted(BLOCK)}\nWhy is that?\n", f"Before RA:\n\n{BLOCK}\nIs it a bug?",
            f"# *** IR Dump After Greedy ***:\n{DUMP}...\n# End machine code for function f.\n",
        ):
            with self.subTest(text):
                result = self.emit("intervals", text)
                self.assertEqual(result.stdout.split("\n", 1)[1], BLOCK_INTERVALS)
                self.assertIn("is read as a fragment", result.stderr)
                self.assertIn("assuming aarch64", result.stderr)

    def test_under_any_name(self):
        for name, options in (("f.mir", ()), ("f.log", ()), ("f.mir.txt", ()), ("f", ()),
                              *(("f.txt", ("--format", it)) for it in ("mir", "log", "fragment"))):
            for text in (BLOCK, quoted(BLOCK)):
                with self.subTest(name, options=options, text=text):
                    self.assertEqual(self.emit("intervals", text, *options, name=name).stdout,
                                     "function fragment\n" + BLOCK_INTERVALS)

    def test_what_lies_outside_is_shown_as_assumed(self):
        result = self.emit("code", LOOP, "--passes", "none", "--verify")
        self.assertRegex(result.stdout, r"(?s)^function fragment\nbefore:\n"
                         r"    %1:gr32 = DEFINED_OUTSIDE\n    %7:gr32 = DEFINED_OUTSIDE\n"
                         r"bb.3.loop:\n.*\nbb.1.outside:\nbb.4.outside:\nbb.9.outside:\n$")
        self.assertIn("it reads but does not define %1, %7;", result.stderr)
        self.assertIn("tells of: bb.1, bb.4, bb.9\n", result.stderr)
        # %7 is needed on the next round, which comes by way of bb.4.
        self.assertIn("%7 [32r,160B:0)", self.emit("intervals", LOOP, "--passes", "none").stdout)
        allocated = self.emit("code", LOOP, "--verify").stdout
        self.assertNotRegex(allocated, r"%\d")

    def test_a_read_before_its_def_is_pointed_out(self):
        result = self.emit("code", "$eax = COPY %1:gr32\n%1:gr32 = MOV32ri 1\n")
        self.assertIn("some path reads %1 before the fragment's own def", result.stderr)

    def test_a_last_branch_may_fall_through(self):
        result = self.emit("code", "JCC_1 %bb.2, 4, implicit $eflags\n")
        self.assertEqual(re.findall(r"(?m)^\S+:$", result.stdout),
                         ["unlabelled:", "after:", "bb.2.outside:"])

    def test_a_call_clobbers_in_either_syntax(self):
        for mask in ("csr_64", "<regmask $bl $bh $bx $hbx $ebx $rbx>"):
            text = f"%0:gr64 = COPY $rdi\nCALL64pcrel32 @g, {mask}, implicit $rsp\n$rax = COPY %0\n"
            self.assertIn("$rbx = COPY $rdi", self.emit("code", text).stdout)

    def test_each_snippet_is_a_function(self):
        for text in (reported(BLOCK) * 2, BLOCK * 2, f"{BLOCK}\nwhich becomes\n\n{BLOCK}",
                     reported(BLOCK.split("\n", 2)[2]) * 2):
            with self.subTest(text):
                self.assertRegex(self.emit("intervals", text).stdout,
                                 r"^function fragment\n%5 .*\nfunction fragment@\d+\n%5 .*\n$")

    def test_a_command_line_names_the_target(self):
        text = reported("llc -mtriple=riscv64 f.ll\n") + reported("%0:gpr = COPY $x10\n")
        self.assertNotIn("names no target", self.emit("code", text).stderr)

    def test_a_function_with_blocks_cut_out(self):
        result = self.emit("code", DOCUMENT.replace("RET_ReallyLR implicit $x0", "B %bb.7"))
        self.assertIn("function f\n", result.stdout)
        self.assertIn("bb.7.outside:", result.stdout)

    def test_left_out_lines_are_noted(self):
        text = BLOCK.replace("  $x0 =", "  [...]\n  $x0 =")
        self.assertIn("report.txt:4: code is left out", self.emit("code", text).stderr)

    def test_a_mistake_is_reported_at_its_line(self):
        for line in ("$x0 = COPY %5 %5", "$x0 COPY %5", "what?"):
            path = self.write(reported(BLOCK.replace("$x0 = COPY %5:gpr64", line)))
            self.assert_fails(1, "report.txt:7:", path, "--emit", "code")

    def test_it_is_not_written_as_a_program(self):
        self.assert_fails(2, "cannot be written as MIR", self.write(BLOCK), "--emit", "mir")

    def test_a_saved_trace_can_be_run_again(self):
        saved = self.folder / "f.pwdb"
        self.assertEqual(run(self.write(quoted(LOOP)), "-o", saved).returncode, 0)
        result = run(saved, "-c", "try irc", "-c", "goto end", "-c", "show step")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("all-reads-agree", result.stdout)


class Attachments(Pasted):
    def test_the_content_tells_the_format(self):
        paths = [*(ROOT / "samples").glob("*.*"), *(ROOT / "tests/cli/logs").glob("*.log")]
        for path in paths:
            with self.subTest(path.name):
                options = ("--emit", "code") + ("--passes", "none") * (path.suffix != ".log")
                expected, text = run(path, *options).stdout, path.read_text(encoding="utf-8")
                self.assertTrue(expected)
                self.assertEqual(self.emit("code", text, *options[2:]).stdout, expected)
                self.assertEqual(run("-", *options, input=reported(text)).stdout, expected)

    def test_bril(self):
        program = {"functions": [{"name": "main", "instrs": [
            {"op": "const", "dest": "x", "type": "int", "value": 7},
            {"op": "print", "args": ["x"]}]}]}
        for text in (json.dumps(program), json.dumps(program, indent=2),
                     "@main {\n  x: int = const 7;\n  print x;\n}\n",
                     "@main()\n{\n  x: int = const 7;\n  print x;\n}\n",
                     "@main { x: int = const 7; print x; }"):
            self.assertEqual(run(self.write(text), "--run").stdout, "7\n", text)

    def test_a_whole_function_is_no_fragment(self):
        test = "# CHECK: *** Bad machine code: x ***\n" + DOCUMENT
        for text in (DOCUMENT, test, quoted(DOCUMENT), reported(DOCUMENT, "yaml"),
                     textwrap.indent(DOCUMENT, "    "), reported(IR) + reported(DOCUMENT)):
            for name in ("f.txt", "f.mir", "f.mir.txt"):
                with self.subTest(text, name=name):
                    self.assertIn("name: f\n", self.emit("mir", text, name=name).stdout)

    def test_source_goes_to_its_compiler(self):
        tool = self.write("#!/bin/sh\necho \"given $*\" >&2\nexit 1\n", "tool")
        tool.chmod(0o755)
        tools = {"PASSWALK_CLANG": str(tool), "PASSWALK_LLC": str(tool)}
        for text, name, words in (
            ("int f(int a) { return a; }\n", "f.txt", "-x c "),
            ("#include <stdio.h>\nmain()\n{\n}\n", "f", "-x c "),
            (reported("long f(long a) {\n  return a;\n}\n", "c"), "f.md", "-x c "),
            ("#include <vector>\nint f() { return 1; }\n", "f.txt", "-x c++ "),
            ("int f(int &a) { return a; }\n", "f.cpp.txt", "-x c++ "),
            (IR, "f.txt", "-stop-before"), (quoted(IR), "f.txt", "-stop-before"),
        ):
            with self.subTest(text):
                self.assert_fails(1, words, self.write(text, name), "--emit", "code",
                                  environment=tools)

    def test_what_is_unclear_asks_for_the_format(self):
        for text in ("", "Hello.\nLLVM 19\nIt fails when x = 1, I think.\nThanks\n", '{"a": 1}'):
            self.assert_fails(2, "give --format with one of mir,", self.write(text), "-c", "show")
        both = reported(IR) + reported(BLOCK)
        self.assert_fails(2, "--format with one of fragment, ll", self.write(both), "-c", "show")
        self.assertIn(BLOCK_INTERVALS, self.emit("intervals", both, "--format", "fragment").stdout)


if __name__ == "__main__":
    unittest.main()
