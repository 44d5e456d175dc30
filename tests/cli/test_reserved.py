"""No register that LLVM reserves is handed out, whatever in a MIR file reserves it."""

import re
import unittest

from program import ProgramTest

CODE = {
    "aarch64": ("x0", "gpr64 = LDRXui $x0, 0", "STRXui %{}, $x0, 0", "RET_ReallyLR"),
    "riscv64": ("x10", "gpr = LD $x10, 0", "SD %{}, $x10, 0", "PseudoRET"),
    "x86-64": (
        "rdi",
        "gr64 = MOV64rm $rdi, 1, $noreg, 0, $noreg",
        "MOV64mr $rdi, 1, $noreg, 0, $noreg, %{}",
        "RET 0",
    ),
}


def crowded(target, opening="", ir="", keys="", first=""):
    """A function with more values live than there are registers."""
    base, load, store, end = CODE[target]
    lines = [f"liveins: ${base}", first, *(f"%{n}:{load}" for n in range(40))]
    lines += [*(store.format(n) for n in range(40)), end]
    module = "--- |\n  " + ir.replace("\n", "\n  ") + "\n...\n" if ir else ""
    head = f"{opening}\n{module}---\nname: f\ntracksRegLiveness: true\n{keys}\nbody: |\n  bb.0:\n"
    return head + "".join(f"    {line}\n" for line in lines) + "...\n"


def defined(before="", after="", rest=""):
    return f"define {before} void @f() {after} {{\n  ret void\n}}\n{rest}"


class Reserved(ProgramTest):
    NAME = "f.mir"

    def used(self, *arguments):
        code = self.output(*arguments, "--emit", "code")
        return set(re.findall(r"\$(\w+) = ", code))

    def withheld(self, target, *arguments, **parts):
        """The registers that are handed out without these parts, and not with them."""
        usual = self.used(self.write(crowded(target)), "--target", target)
        arguments = arguments or ("--target", target)
        return " ".join(sorted(usual - self.used(self.write(crowded(target, **parts)), *arguments)))

    def test_the_system(self):
        for triple, expected in {
            "aarch64-linux-gnu": "",
            "arm64-apple-macos14": "fp x18",
            "aarch64-pc-windows-msvc": "fp x18",
            "aarch64-linux-android29": "x18",
            "aarch64-linux-ohos": "x18",
            "arm64ec-pc-windows-msvc": "fp x13 x14 x18 x23 x24 x28",
        }.items():
            with self.subTest(triple):
                self.assertEqual(self.withheld("aarch64", "--target", triple), expected)
                ir = f'target triple = "{triple}"\n{defined()}'
                self.assertEqual(self.withheld("aarch64", ir=ir), expected)

    def test_attributes_and_conventions(self):
        groups = 'attributes #0 = { nounwind }\nattributes #1 = {\n  "frame-pointer"="all" }'
        upper = " ".join(f"x{number}" for number in range(16, 32))
        low_stack = '!0 = !{i32 1, !"override-stack-alignment", i32 4}'
        for target, ir, expected in (
            ("aarch64", defined(after="speculative_load_hardening"), "x16"),
            ("aarch64", defined(after='"target-features"="+reserve-x30"'), "lr"),
            ("aarch64", defined(after='"target-features"="+reserve-x9,-reserve-x9"'), ""),
            ("aarch64", defined(after="\n#0 #1", rest=groups), "fp"),
            ("aarch64", defined(after='"aarch64_pstate_sm_body"'), "fp"),
            ("aarch64", defined("graalcc"), "x27 x28"),
            ("x86-64", defined("cc 107"), "r14 r15"),
            ("x86-64", defined("cc 10"), ""),
            ("x86-64", defined(rest=low_stack), "rbp"),
            ("riscv64", defined(after='"target-features"="+e"'), upper),
            ("riscv64", defined(after='"stackrealign"'), "x8"),
            ("riscv64", defined(after='"stackrealign" "target-features"="+v"'), "x8 x9"),
        ):
            with self.subTest(ir):
                self.assertEqual(self.withheld(target, ir=ir), expected)

    def test_run_lines(self):
        for opening, expected in {
            "# RUN: llc -mtriple=aarch64 -mattr=+reserve-x8 %s": "x8",
            "# RUN: llc --mattr '+reserve-x8' \\\n# RUN:  -frame-pointer all %s": "fp x8",
            "# RUN: llc -mattr=+reserve-x8 %s\n# RUN: llc -mtriple=arm64-apple-ios %s": "fp x18 x8",
            "# RUN: llc -mtriple=aarch64 %s\n# RUN: llc -mtriple=riscv64 -mattr=+reserve-x9": "",
            "# RUN: llc -reserve-regs-for-regalloc=X8,X29,LR %s | FileCheck %s": "fp lr x8",
            "# Do not RUN: llc -mattr=+reserve-x8": "",
        }.items():
            with self.subTest(opening):
                self.assertEqual(self.withheld("aarch64", opening=opening), expected)

    def test_flags_for_llc_last_through_an_export(self):
        flags = ("--target", "arm64-apple-ios", "--llc-flag=-mattr=+reserve-x8")
        self.assertEqual(self.withheld("aarch64", *flags), "fp x18 x8")
        mir = self.output(self.folder / self.NAME, *flags, "--passes", "none", "--emit", "mir")
        self.assertIn("# RUN: llc -mtriple=arm64-apple-ios -mattr=+reserve-x8 %s\n", mir)
        self.assertFalse(self.used(self.write(mir)) & {"fp", "x18", "x8"})

    def test_the_frame(self):
        call = "ADJCALLSTACKDOWN {0}, 0, implicit-def $sp, implicit $sp"
        self.assertEqual(self.withheld("aarch64", first=call.format(240)), "")
        self.assertEqual(self.withheld("aarch64", first=call.format(256)), "fp")
        self.assertEqual(self.withheld("aarch64", keys="hasEHFunclets: true"), "fp x19")

    def test_a_constant_goes_into_a_reserved_register(self):
        path = self.write(
            """\
            # RUN: llc -mtriple=aarch64 -mattr=+reserve-x20 %s
            ---
            name: f
            body: |
              bb.0:
                %0:gpr32 = MOVi32imm 1000
                %1:gpr64all = SUBREG_TO_REG 0, %0, %subreg.sub_32
                $x20 = COPY %1
                RET_ReallyLR
            """
        )
        self.assertIn("$x20 = COPY", self.output(path, "--emit", "code"))

    def test_a_pair_is_spilled_a_half_at_a_time(self):
        clobbers = ", ".join(f"12, implicit-def dead early-clobber $x{n}" for n in range(29))
        path = self.write(
            f"""\
            # RUN: llc -mtriple=aarch64 %s
            ---
            name: f
            tracksRegLiveness: true
            body: |
              bb.0:
                liveins: $x0, $x2, $x3
                %0:gpr64common = COPY $x0
                %1:xseqpairsclass = REG_SEQUENCE $x2, %subreg.sube64, $x3, %subreg.subo64
                %2:xseqpairsclass = CASPALX %1, %1, %0
                INLINEASM &"", 1, {clobbers}
                %3:xseqpairsclass = CASPALX %2, %2, %0
                $x0 = COPY %3.subo64
                RET_ReallyLR implicit $x0
            """
        )
        for allocator in ("greedy", "irc", "linear-scan"):
            code = self.output(path, "-a", allocator, "--verify", "--emit", "code")
            before, after = code.split("INLINEASM")
            self.assertGreaterEqual(len(re.findall(r"STRXui .*%stack", before)), 2)
            self.assertGreaterEqual(len(re.findall(r"LDRXui %stack", after)), 2)

    def test_what_the_description_does_not_cover_is_refused(self):
        path = self.write(crowded("x86-64", "# RUN: llc -mtriple=i686-linux %s"))
        self.assert_fails(1, "is for i686-linux", path, "--target", "x86-64", "--emit", "code")
        self.write(crowded("x86-64", "# RUN: llc -mtriple=x86_64-linux-gnux32 %s"))
        self.assert_fails(1, "does not cover gnux32", path, "--emit", "mir")
        low_stack = '!0 = !{i32 1, !"override-stack-alignment", i32 4}'
        path = self.write(crowded("x86-64", ir=defined("", '"no-realign-stack"', low_stack)))
        self.assert_fails(1, "no-realign-stack", path, "--target", "x86-64", "--emit", "mir")


if __name__ == "__main__":
    unittest.main()
