"""The source view and demangled names, from MIR written by hand and a stand-in demangler."""

import os
import re
import unittest

from program import ProgramTest, commands, page_contents, run

SOURCE = "int twice(int n) {\n\tint doubled = n + n;\n    return half(doubled);\n}\n"
MIR = """\
--- |
  target triple = "x86_64-linux-gnu"
  !1 = !DIFile(filename: "tw\\69ce.c", directory: "FOLDER")
  !2 = distinct !DISubprogram(name: "a, line: 9", file: !1, line: 1)
  !3 = !DILocalVariable(name: "n", arg: 1, scope: !2)
  !4 = !DILocalVariable(name: "doubled", scope: !2)
  !5 = !DILocalVariable(name: "offset", scope: !2)
  !6 = !DILocation(line: 2, column: 3, scope: !2)
  !7 = !DILocation(line: 3, scope: !2)
  !8 = !DILocation(line: 0, scope: !2, inlinedAt: !8)
...
---
name: _Z5twicei
tracksRegLiveness: true
debugValueSubstitutions:
  - { srcinst: 2, srcop: 0, dstinst: 1, dstop: 0, subreg: 0 }
  - { srcinst: 3, srcop: 0, dstinst: 3, dstop: 0, subreg: 0 }
body: |
  bb.0:
    liveins: $edi
    DBG_VALUE $edi, $noreg, !3, !DIExpression(), debug-location !6
    %0:gr32 = COPY $edi, debug-location !8
    %1:gr32 = ADD32rr %0, %0, implicit-def dead $eflags, debug-instr-number 1, debug-location !6
    DBG_INSTR_REF !4, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(2, 0)
    DBG_INSTR_REF !5, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(3, 0)
    DBG_VALUE %1, $noreg, !5, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value)
    %2:gr64 = MOV64ri @_Z4halfi, debug-location !DILocation(line: 1, scope: !2, inlinedAt: !7)
    $eax = COPY %1, debug-location !7
    RET 0, $eax, implicit %2, debug-location !7
...
---
name: _Z5twiced
body: |
  bb.0:
    RET 0
...
"""
# The call makes %2 spill, so a second round of colouring undoes the first one's join.
TWO_ROUNDS = MIR.partition("debugValueSubstitutions")[0] + """\
body: |
  bb.0:
    %2:fr64 = MOVSDrm_alt $rsp, 1, $noreg, 0, $noreg
    CALL64pcrel32 &f, csr_64, implicit $rsp
    %0:gr32 = MOV32rm $rsp, 1, $noreg, 0, $noreg
    DBG_VALUE %0, $noreg, !3, !DIExpression(), debug-location !6
    %1:gr32 = COPY %0
    DBG_VALUE %1, $noreg, !4, !DIExpression(), debug-location !6
    MOV32mr $rsp, 1, $noreg, 0, $noreg, %1
    MOVSDmr $rsp, 1, $noreg, 0, $noreg, %2
    RET 0
"""
DEMANGLER = """\
#!/bin/sh
echo ran >> "$0.log"
while read -r name; do
    case $name in
    _Z5twicei) echo 'twice(int)' ;;
    _Z5twiced) echo 'twice(double)' ;;
    _Z4halfi) echo 'half(int)' ;;
    *) echo "$name" ;;
    esac
done
"""


class SourceTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.source, self.mir = self.folder / "twice.c", self.folder / "twice.mir"
        self.source.write_text(SOURCE)
        self.mir.write_text(MIR.replace("FOLDER", str(self.folder)))
        (self.folder / "c++filt").write_text(DEMANGLER)
        (self.folder / "c++filt").chmod(0o755)
        self.path = {"PATH": str(self.folder)}

    def shown(self, *lines, file=None, options=()):
        text = self.output(file or self.mir, *options, *commands(*lines), environment=self.path)
        return re.sub(r" +", " ", text)

    def test_lines_and_variables_stand_by_their_instructions(self):
        shown = self.shown("show source")
        self.assertIn(":2 int doubled = n + n;\n 32 %1 = ADD32rr %0, %0 %1 doubled %0 n", shown)
        self.assertIn("twice.c:1 int twice(int n) { inlined at twice.c:3", shown)
        self.assertIn("@_Z4halfi half(int)", shown)
        self.assertEqual(shown.count("return half(doubled);"), 1)
        self.assertNotIn("offset", shown)
        self.assertRegex(self.shown("goto end", "show source"), r"\$eax doubled")
        self.assertIn("doubled (%1) got $eax", self.shown("why %1"))

    def test_a_saved_trace_needs_neither_the_source_nor_the_demangler(self):
        lines = ("goto end", "show source", "why 32", "history %1", "pressure")
        saved = self.folder / "twice.pwdb"
        before = self.shown(*lines, f"save {saved}")
        self.source.unlink()
        self.path = {"PATH": "/nowhere"}
        self.assertEqual(self.shown(*lines, file=saved), before)

    def test_a_what_if_of_a_saved_trace_has_the_source_too(self):
        saved = self.folder / "twice.pwdb"
        self.shown(f"save {saved}")
        self.source.unlink()
        shown = run(saved, *commands("try irc", "show source")).stdout
        self.assertIn("int doubled = n + n;", shown)

    def test_a_web_page_has_names_that_come_and_go_while_the_line_stays(self):
        self.mir.write_text(TWO_ROUNDS)
        options, page = ("-a", "irc", "--passes", "allocate"), self.folder / "twice.html"
        self.shown(options=(*options, "-o", page))
        contents = page_contents(page.read_text())
        steps = range(contents["page"]["last"] + 1)
        lines = [line for step in steps for line in (f"goto {step}", "show source")]
        names = re.findall(r"(?m)^[ ~]*\d+ %1 = COPY %0 (.*)", self.shown(*lines, options=options))
        wanted = [(step, now) for step, now in enumerate(names) if names[step - 1:step] != [now]]
        self.assertGreater(len(wanted), 3)
        found = [[(step, " ".join(re.sub(r"\x7f(\d+ )?", " ", words).split()))
                  for step, words in changes]
                 for key, changes in contents.items() if key.startswith("names-")]
        self.assertIn(wanted, found)

    def test_why_takes_the_name_of_a_variable(self):
        self.assertEqual(self.shown("why doubled"), self.shown("why %1"))

    def test_a_source_that_has_changed_since_is_not_quoted(self):
        later = self.mir.stat().st_mtime + 60
        os.utime(self.source, (later, later))
        shown = self.shown("show source")
        self.assertIn("twice.c:2\n", shown)
        self.assertNotIn("n + n", shown)

    def test_only_what_is_named_like_source_is_quoted(self):
        self.source.rename(self.folder / "twice.txt")
        self.mir.write_text(self.mir.read_text().replace("ce.c", "ce.txt"))
        self.assertIn("twice.txt:2\n", self.shown("show source"))

    def test_one_demangler_serves_all_names(self):
        shown = self.shown("show functions", "function twice(int)")
        self.assertIn("twice(double) _Z5twiced", shown)
        self.assertEqual((self.folder / "c++filt.log").read_text(), "ran\n")

    def test_a_function_goes_by_either_name(self):
        for name in ("_Z5twiced", "twice(double)"):
            code = self.output(self.mir, "-f", name, "--emit", "code", environment=self.path)
            self.assertIn("function _Z5twiced", code)
            self.assertIn("_Z5twiced has", self.shown(f"function {name}", "show step"))
        words = "could be twice(int) or twice(double)"
        self.assert_fails(1, words, self.mir, "-f", "twice", "-c", "q", environment=self.path)

    def test_names_stay_as_they_are_without_a_demangler_that_works(self):
        (self.folder / "c++filt").write_text("#!/bin/sh\necho nonsense; exit 1\n")
        self.assertIn(" _Z5twiced\n", self.shown("show functions"))
        self.path = {"PATH": "/nowhere"}
        self.assertIn(" _Z5twiced\n", self.shown("show functions"))

    def test_debug_information_cut_anywhere_does_no_harm(self):
        lines = self.mir.read_text().splitlines()
        for index, line in enumerate(lines):
            for end in range(12, len(line), 17) if "!" in line else ():
                self.mir.write_text("\n".join([*lines[:index], line[:end], *lines[index + 1:]]))
                result = run(self.mir, "--no-check", "-c", "show source", environment=self.path)
                self.assertIn(result.returncode, (0, 1), line[:end])

    def test_code_without_debug_information_says_so(self):
        self.assertIn("no debug information", self.output("sample:gcd", "-c", "show source"))


if __name__ == "__main__":
    unittest.main()
