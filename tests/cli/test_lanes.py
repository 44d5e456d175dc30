"""copy-source, dead-lanes and rename-subregs on compiler output, and lanes in the chart."""

import re
import unittest

from program import ROOT, ProgramTest, commands


class LanesTest(ProgramTest):
    def code(self, sample, *options):
        return self.output(f"sample:{sample}", "--verify", *options, "--emit", "code")

    def test_copy_source_saves_a_move_between_register_files(self):
        rest = "phi-elim,two-address,coalesce,allocate,rewrite,check"
        self.assertIn("MOVSS2DIrr", self.code("float-bits", "--passes", rest))
        self.assertNotIn("MOVSS2DIrr", self.code("float-bits"))

    def test_dead_lanes_flags_the_bases_that_hold_nothing(self):
        self.assertNotIn("undef", self.code("dead-lanes", "--passes", "none"))
        flagged = self.code("dead-lanes", "--stop-after", "dead-lanes")
        self.assertEqual(flagged.count("INSERT_SUBREG undef"), 2)

    def test_rename_subregs_parts_the_halves(self):
        def holders(last):
            code = self.code("halves", "--stop-after", last)
            return [set(re.findall(rf"%(\d+)\.sub_vrm1_{half}", code)) for half in (0, 1)]

        low, high = holders("coalesce")
        self.assertEqual(low, high)
        low, high = holders("check")
        self.assertEqual((len(low), len(high), low & high), (1, 1, set()))

    def test_the_default_pipeline_has_them_where_lanes_are_tracked(self):
        def passes(*options):
            return {row["name"] for row in self.trace(*options)[0]["passes"]}

        added = passes("sample:pixels", "--lanes", "on") - passes("sample:pixels")
        self.assertEqual(added, {"dead-lanes", "rename-subregs"})
        self.assertIn("dead-lanes", passes("sample:dead-lanes"))
        self.assertNotIn("dead-lanes", passes("sample:dead-lanes", "--lanes", "off"))

    def test_written_mir_keeps_only_the_dead_flags_that_are_true(self):
        path = self.folder / "flags.mir"
        body = "dead %0:gr32 = MOV32ri 1\n    dead %1:gr32 = MOV32ri 2\n    RET 0, %1"
        path.write_text(f"---\nname: f\nbody: |\n  bb.0:\n    {body}\n...\n")
        written = self.output(path, "--target", "x86-64", "--passes", "none", "--emit", "mir")
        self.assertEqual(re.findall(r"dead (%\d)", written), ["%0"])

    def test_a_bad_directive_is_placed(self):
        path = self.folder / "bad.mir"
        code = (ROOT / "samples/24-pixels.mir").read_text()
        for line, words in ((".lanes maybe", ".lanes takes on"), (".passes x", "there is no pass")):
            path.write_text(f"# A title\n# {line}\n{code}")
            self.assert_fails(1, f"bad.mir:2:1: {words}", path, "--emit", "code")

    def test_the_chart_has_a_column_for_each_lane_lowest_first(self):
        path = self.folder / "four.mir"
        reads = "".join(f"    HINT 0, implicit %0.qsub{lane}\n" for lane in (3, 0, 2, 1, 2))
        body = f"  bb.0:\n    %0:qqqq = LD4Fourv4s $sp\n{reads}    RET_ReallyLR\n"
        path.write_text(f"---\nname: f\nbody: |\n{body}...\n")
        options = ["--target", "aarch64", "--lanes", "on", "--passes", "none"]
        rows = self.output(path, *options, *commands("select %0", "show code")).splitlines()
        self.assertIn("%0 ┊qsub0 ┊qsub1 ┊qsub2 ┊qsub3", rows[0])
        x = rows[2].index("•")
        self.assertEqual(
            [row[x:][:4] for row in rows[2:8]], ["••••", "┊┊┊┴", "┴┊┊ ", " ┊┼ ", " ┴┊ ", "  ┴ "]
        )


if __name__ == "__main__":
    unittest.main()
