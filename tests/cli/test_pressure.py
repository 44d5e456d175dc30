"""Pressure counts each value at its width, within its own bank."""

import re
import unittest

from program import ProgramTest, commands


def dump(name, classes):
    """Values of these classes, all live at once."""
    defs = "".join(f"  %{n}:{each} = IMPLICIT_DEF\n" for n, each in enumerate(classes))
    uses = ", ".join(f"implicit %{n}:{each}" for n, each in enumerate(classes))
    return (f"# *** IR Dump After A pass ({name}) ***:\n"
            "# Machine code for function f: IsSSA, TracksLiveness\n"
            f"bb.0:\n{defs}  KILL {uses}\n# End machine code for function f.\n")


class Pressure(ProgramTest):
    def shown(self, triple, dumps, command):
        log = self.write(f'target triple = "{triple}"\n{dumps}', "f.log")
        return self.assert_fails(0, "", log, "--width", 120, *commands("goto end", command)).stdout

    def test_groups(self):
        log = dump("one", ["vrm8"] * 5 + ["gpr"])
        for command in "pressure vrm8", "pressure vector":
            self.assertIn("40 live, for 32 registers, in 5 values",
                          self.shown("riscv64", log, command))
        code = self.shown("riscv64", log, "show code")
        column = re.findall(r"IMPLICIT_DEF.* (\d+!?) ?[━╸]", code)
        self.assertEqual(column, ["8", "16", "24", "32", "40!", "40!"])

    def test_tuples_and_pairs_keep_to_their_banks(self):
        log = dump("one", ["qqqq", "ddd", "fpr32", "xseqpairsclass", "gpr32"])
        self.assertIn(": 8 live, for 32 registers", self.shown("aarch64", log, "pressure vector"))
        self.assertIn(": 3 live, for ", self.shown("aarch64", log, "pressure general"))

    def test_a_register_that_gets_its_class_late(self):
        log = dump("irtranslator", ["_"] * 3) + dump("select", ["gpr64", "gpr64", "qq"])
        self.assertIn(": 2 live, for ", self.shown("aarch64", log, "pressure general"))
        self.assertIn(": 2 live, for 32", self.shown("aarch64", log, "pressure vector"))

    def test_an_outline_has_banks_and_widths(self):
        log = dump("one", ["vreg_128", "vgpr_32", "vreg_64_with_sub0_in_x", "sreg_64", "sgpr_256"])
        log = log.replace("bb.0:\n", "bb.0:\n  $vgpr2_vgpr3 = IMPLICIT_DEF\n")
        log = log.replace("KILL ", "KILL implicit $vgpr2, implicit $vgpr3, ")
        self.assertIn("vgpr: 9 live registers", self.shown("amdgcn", log, "pressure vgpr"))
        self.assertIn("sgpr: 10 live registers, in 2", self.shown("amdgcn", log, "pressure sgpr"))

    def test_with_no_description_it_counts_values_and_says_so(self):
        said = self.shown("hexagon", dump("one", ["doubleregs", "intregs"]), "pressure")
        self.assertIn("2 live values", said)
        self.assertIn("no count of registers", said)


if __name__ == "__main__":
    unittest.main()
