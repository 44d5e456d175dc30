"""MIR as llc and people write it, good and bad, given to the binary."""

import json
import re
import subprocess
import textwrap
import unittest

from program import PROGRAM, ROOT, ProgramTest

LOWER = ("--passes", "phi-elim,two-address")

BY_HAND = """\
# RUN: llc -mtriple=x86_64-- -o - %s | FileCheck %s
---
name: count
body: |
  ; Counts down.
  bb.0:
    liveins: $edi
    %start:gr32 = COPY $edi  ; the argument

  bb.7.empty:
  bb.3:
    %left:gr32 = PHI %start, %bb.7.empty, %next, %bb.3
    %next:gr32 = DEC32r %left, implicit-def $eflags
    JCC_1 %bb.3, 5, implicit $eflags
  bb.10:
    $eax = COPY %left
    RET 0, $eax
# CHECK: name: count
...
"""
BY_HAND_INTERVALS = """\
function count
%start [16r,48B:0) 0@16r
%left [64r,128r:0) 0@64r
%next [80r,112B:0) 0@80r
"""

# Each is printed just as it is written.
LLC_LINES = """\
%0:gr64 = COPY $rdi
%1:gr32 = nsw nuw some-later-flag ADD32ri %0.sub_32bit, -5, implicit-def dead $eflags
frame-setup CFI_INSTRUCTION offset $rbp, -16
DBG_VALUE %1, $noreg, !12, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value), debug-location !7
DBG_INSTR_REF !12, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(1, 0), debug-location !7
%2:gr32 = MOV32rm %0, 1, $noreg, 0, $noreg, debug-instr-number 1 :: (load (s32) from %ir."a, b;")
MOV32mr %stack.0.x, 1, $noreg, 0, $noreg, %2 :: (volatile store (s32) into %stack.0.x, !tbaa !3)
%3:gr64 = MOV64rm $rip, 1, $noreg, target-flags(x86-gotpcrel) @"g, h" + 8, $noreg
%4:gr64 = LEA64r $rip, 1, $noreg, blockaddress(@f, %ir-block.x), $noreg
INLINEASM &"a; b, \\22c\\22", 1 /* sideeffect attdialect */, 9 /* reguse:GR32 */, %2, !5
CALL64pcrel32 @g, CustomRegMask($rbx,$rbp), implicit $rsp, implicit-def $rsp
CALL64pcrel32 &memcpy, csr_64, implicit $rsp, pre-instr-symbol <mcsymbol .Lx>
early-clobber renamable $eax = MOV32ri 1
EH_LABEL <mcsymbol .Ltmp0>
%5:_(s64) = G_CONSTANT i64 -1
%6:gpr(<2 x s32>) = G_BITCAST %5(s64)
%7:_(s1) = G_ICMP intpred(eq), %5(s64), %5
%8:_(s32) = G_FCONSTANT float 1.000000e+00
"""


def function(body, keys=""):
    """A file whose body starts on line 5, unless there are keys."""
    head = f"# RUN: llc -mtriple=x86_64\n---\nname: f\n{keys}body: |\n"
    return head + textwrap.indent(body, "  ") + "\n"


class Input(ProgramTest):
    def run_on(self, text, *options, status=0):
        (self.folder / "f.mir").write_bytes(text if isinstance(text, bytes) else text.encode())
        result = subprocess.run([PROGRAM, "f.mir", *options], cwd=self.folder, text=True,
                                errors="replace", capture_output=True, stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def emit(self, what, text, *options):
        return self.run_on(text, "--passes", "none", "--emit", what, *options).stdout

    def test_written_by_hand(self):
        self.assertEqual(self.emit("intervals", BY_HAND), BY_HAND_INTERVALS)
        self.assertEqual(re.findall("successors: (.*)", self.emit("mir", BY_HAND)),
                         ["%bb.7", "%bb.3", "%bb.3, %bb.10"])

    def test_untidy_text_reads_like_clean_text(self):
        for name, text in {
            "CRLF": BY_HAND.replace("\n", "\r\n"),
            "byte-order mark": "\ufeff" + BY_HAND,
            "tabs": BY_HAND.replace("  ", "\t").replace(", ", ",\t").replace(" = ", "\t=\t"),
            "blank lines": BY_HAND.replace("\n", "  \n\n"),
            "no last newline": BY_HAND[:BY_HAND.index("\n# CHECK")],
            "wide characters": "# ∑ é\n" + BY_HAND.replace("Counts", "→ 数"),
            "leading zeros": BY_HAND.replace("bb.3:", "bb.03:").replace("%bb.7", "%bb.007"),
            "letter case": BY_HAND.replace("$edi", "$EDI").replace("DEC32r", "dec32r"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.emit("intervals", text), BY_HAND_INTERVALS)

    def test_a_number_has_one_meaning(self):
        text = function("bb.0:\n%007:gr32 = MOV32ri 1\nRET 0, %7")
        self.assertEqual(self.emit("intervals", text), "function f\n%7 [16r,32r:0) 0@16r\n")

    def test_what_llc_writes(self):
        text = function("bb.0:\n" + LLC_LINES)
        self.assertEqual(self.emit("code", text),
                         "function f\nbb.0:\n" + textwrap.indent(LLC_LINES, "    "))
        self.assertIn("%1 [32r,32d:0) 0@32r\n%2 [64r,128r:0) 0@64r\n", self.emit("intervals", text))

    def test_block_labels(self):
        labels = ["bb.0.for.body.i:", "bb.1.a,b (align 16):", 'bb.2 (%ir-block."x (y): z"):',
                  "bb.3.with space (and more).x (landing-pad):", "bb.4 (%ir-block.4, align 4):"]
        self.assertEqual(self.emit("code", function("\n".join(labels))).splitlines()[1:], labels)

    def test_bundles(self):
        bundle = "    BUNDLE implicit-def $eax {\n      $eax = MOV32ri 1\n      NOOP\n    }\n"
        text = function(f"bb.0:\n{bundle}RET 0")
        self.assertIn(bundle, self.emit("mir", text))
        self.assertEqual(json.loads(self.emit("stats", text))["instructions"], 2)

    def test_missing_live_ins_are_added(self):
        written = self.emit("mir", function("bb.0:\n$eax = COPY $esi\nbb.1:\nRET 0, $eax, $edi"))
        self.assertEqual(re.findall(r"liveins: (\$.*)", written), ["$esi, $edi", "$eax, $edi"])

    def test_written_mir_is_stable_and_means_the_same(self):
        texts = {path.name: path.read_text() for path in (ROOT / "samples").glob("*.mir")}
        texts["by hand"] = BY_HAND
        for name, text in texts.items():
            # Code with landing pads is written only as it was read.
            for passes in (("--passes", "none"), LOWER)[:1 if "landing-pad" in text else 2]:
                with self.subTest(name, passes=passes):
                    written = self.emit("mir", text, "--verify", *passes)
                    self.assertEqual(self.emit("mir", written, "--verify"), written)
                    self.assertCountEqual(self.emit("intervals", written).splitlines(),
                                          self.emit("intervals", text, *passes).splitlines())

    def test_variables_that_share_a_stack_object(self):
        keys = ("stack:\n  - { id: 0, debug-info-variable: '!7!9', debug-info-location: '!3',\n"
                "      debug-info-expression: '!DIExpression(DW_OP_deref)!DIExpression()' }\n")
        self.assertIn("{ id: 0, debug-info-variable: '!7', debug-info-location: '!3', "
                      "debug-info-expression: '!DIExpression(DW_OP_deref)' }",
                      self.emit("mir", function("bb.0:", keys)))

    def test_other_keys_pass_through(self):
        keys = "constants:\n  - id: 0\n    value: 'float 1.0'\n"
        written = self.emit("mir", function("bb.0:", keys + "isSSA: true\n"))
        self.assertIn(keys, written)
        self.assertNotIn("isSSA", written)

    def test_a_lowered_phi_leaves_nothing_that_llc_cannot_allocate(self):
        text = BY_HAND.replace("%next, %bb.3", "%next, %bb.3, debug-instr-number 1")
        self.assertIn("DBG_PHI", self.emit("code", text, *LOWER))
        self.assertNotIn("DBG_PHI", self.emit("mir", text, *LOWER))

    def test_functions_are_parsed_only_when_asked_for(self):
        text = BY_HAND + function("bb.0:\n= nonsense")
        self.assertEqual(self.emit("intervals", text, "-f", "count"), BY_HAND_INTERVALS)
        result = self.run_on(text, "--emit", "code", "-f", "g", status=1)
        self.assertIn("there is no function 'g'; it has count, f", result.stderr)

    def test_the_target_is_recognised(self):
        text = "name: any\nbody: |\n  bb.0:\n---\nname: f\nbody: |\n  bb.0:\n    RET_ReallyLR\n"
        self.assertIn("assuming aarch64", self.run_on(text, "--emit", "code").stderr)

    def test_an_opcode_of_another_version_is_allocated_where_its_tie_is_sure(self):
        result = self.run_on(BY_HAND.replace("DEC32r", "FROB"), "--verify", "--emit", "mir")
        self.assertIn("opcode FROB is not in the description of x86-64; assuming", result.stderr)
        self.assertRegex(result.stdout, r"(\$\w+) = FROB renamable \1,")

    def test_the_instruction_set_is_recognised(self):
        text = "name: f\nbody: |\n  bb.0:\n    $r0 = t2MOVi 1, 14, $noreg, $noreg\n"
        self.assertIn("assuming thumb2", self.run_on(text, "--emit", "code").stderr)

    def test_unknown_names_still_give_intervals(self):
        for text, message in (
            (BY_HAND.replace("x86_64--", "m68k"), "there is no description of m68k"),
            (BY_HAND.replace("JCC_1", "FROB"), "opcode FROB (line 14) is not in the description"),
        ):
            with self.subTest(message):
                self.assertEqual(self.emit("intervals", text), BY_HAND_INTERVALS)
                result = self.run_on(text, "--emit", "intervals")
                self.assertIn("%left [", result.stdout)
                self.assertIn("two-address is left out: " + message, result.stderr)
                result = self.run_on(text, "--emit", "code", "--passes", "two-address", status=1)
                self.assertIn(message, result.stderr)
                self.assertEqual(self.run_on(text, "--emit", "mir", status=1).stdout, "")

    def test_a_guessed_edge_is_said_to_be_one(self):
        # As llc -simplify-mir writes it: only the first block needs its list.
        text = function("bb.0:\nsuccessors: %bb.1(0x1), %bb.2(0x3)\nBRANCH %bb.2\n"
                        "bb.1:\n%0:gr32 = FROB\nBRANCH 4, %bb.1\nbb.2:")
        result = self.run_on(text, "--passes", "none", "--emit", "mir")
        self.assertIn("successors: %bb.1, %bb.2\n", result.stdout)
        self.assertIn("it is a guess that bb.1 falls through", result.stderr)

    def assert_refused(self, text, place, cause):
        with self.subTest(cause):
            result = self.run_on(text, "--emit", "code", status=1)
            self.assertRegex(result.stderr, f"^f.mir:{place}: .*{re.escape(cause)}")
            self.assertEqual(result.stdout, "")

    def test_malformed_lines(self):
        # The fault is at the ^.
        for body, cause in (
            ("%0:gr32 ^MOV32ri 1", "expected '='"),
            ("%0:gr32 =^", "expected an opcode"),
            ("%0:^= MOV32ri 1", "expected a register class"),
            ("%0:gr32 = MOV32ri 1\n%0:^gr64 = MOV64ri 1", "%0 already has class gr32"),
            ("^%1x:gr32 = MOV32ri 1", "a name that begins with a letter"),
            ("^%12345678901:gr32 = MOV32ri 1", "up to 9 digits"),
            ("$eax = NOT32r ^eax", "a register begins with $ or %"),
            ("$eax = ADD32rr $eax ^$ebx", "expected ','"),
            ("RET 0 ^$eax", "expected ',' before this register"),
            ("RET 0, $eax^$ebx", "expected ','"),
            ("RET 0,^\u00a0$eax", "no-break space"),
            ("RET 0, ^, $eax", "expected an operand"),
            ("RET 0, ^$eax.sub_8bit", "only a virtual register takes"),
            ("^RET 0, $eax(tied-def 9)", "a tie must join"),
            ("JMP_1 ^%bb.9", "there is no block bb.9"),
            ('INLINEASM &^"é, 1', "this string is not closed"),
            ('INLINEASM &"é", target-flags^(a', "this '(' is not closed"),
            ("^%0:gr32 = COPY", "a COPY has one result and one source"),
            ("^%0:gr32 = PHI %1", "a PHI has a result"),
            ("^bb.0:", "there is a block bb.0 already"),
            ("bb.1^", "label ends with ':'"),
            ("liveins: ^edi", "expected a physical register"),
            ("successors: %bb.0(^x)", "expected a number"),
            ("BUNDLE {\nBUNDLE ^{", "bundles do not nest"),
            ("^RET 0, %3", "%3 is read here, but nothing defines it"),
            ("JCC_1 %bb.2, 4\nbb.1:\n%0:gr32 = MOV32ri 1\nbb.2:\n^RET 0, %0", "some path"),
            ("bb.1:\n^%0:gr32 = PHI %0, %bb.1", "not a predecessor of bb.1"),
            ("RET 0\n^NOOP", "only branches may follow"),
        ):
            text = function("bb.0:\n" + body).replace("---", "tracksRegLiveness: true")
            before = text[:text.index("^")].split("\n")
            place = f"{len(before)}:{len(before[-1]) + 1}"
            self.assert_refused(text.replace("^", ""), place, cause)

    def test_verify_finds_a_part_that_the_class_lacks(self):
        for line in ("%1:gr32 = COPY %0.sub_xmm", "%1:gr64 = REG_SEQUENCE %0, %subreg.sub_xmm",
                     "%1:gr32 = EXTRACT_SUBREG %0, %subreg.sub_xmm"):
            text = function("bb.0:\n%0:gr64 = MOV64ri 1\n" + line)
            result = self.run_on(text, "--verify", "--emit", "code", status=1)
            self.assertRegex(result.stderr, "^f.mir:7:.* after reading: .* a part sub_xmm")

    def test_malformed_files(self):
        for text, place, cause in (
            ("", "1:1", "defines no function"),
            ("int main() {}\n", "1:1", "this is not MIR"),
            ("alignment: 4\n", "1:1", "no 'name:'"),
            ("name: f\nbody: []\n", "2:7", "write 'body: |'"),
            ("name: f\nstack: [a\nbody: |\n", "3:5", "bad YAML"),
            ("name: f\nx: " + "[" * 99, "2:35", "nests more than"),
            ("name: &a f\nx: *a\n", "2:4", "no YAML aliases"),
            (b"name: f\n# \xff\n", "2:3", "UTF-8"),
            (b"name: f\nab\0", "2:3", "zero byte"),
            (BY_HAND.encode("utf-16"), "1:1", "UTF-16"),
            (function("NOOP"), "5:3", "expected a block's label"),
            (function("bb.0:\nBUNDLE {"), "6:1", "bundle is not closed"),
            (function("bb.0:", "registers: [{id: x}]\n"), "4:13", "numeric 'id'"),
            (function("bb.0:", "jumpTable: {entries: [{blocks: [b]}]}\n"), "4:33", "jump table"),
        ):
            self.assert_refused(text, place, cause)

    def test_a_very_long_chain_of_blocks(self):
        count = 100_000
        blocks = "".join(f"bb.{n}:\n%{n}:gr32 = PHI %{n - 1}, %bb.{n - 1}\n"
                         for n in range(1, count))
        text = function(f"bb.0:\n%0:gr32 = MOV32ri 1\n{blocks}RET 0, %0, %{count - 1}")
        totals = json.loads(self.emit("stats", text, *LOWER, "--verify"))
        self.assertEqual((totals["phis"], totals["copies"]), (0, 2 * (count - 1)))


if __name__ == "__main__":
    unittest.main()
