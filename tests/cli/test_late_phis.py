"""`--phi late` as a user sees it."""

import json
import unittest

from program import SourceTest, commands, run

SWAP = """\
entry: a0 = 1; b0 = 2; i0 = 0
loop:  a = phi(a0: entry, b: loop)
       b = phi(b0: entry, a: loop)
       i = phi(i0: entry, j: loop)
       j = i + 1
       if j < 4 goto loop
       print a, b
"""


class LatePhiTest(SourceTest):
    NAME = "swap.tac"

    def passes(self, *options):
        trace = self.folder / "trace.jsonl"
        self.output(self.write(SWAP), *options, "-o", trace)
        steps = map(json.loads, trace.read_text(encoding="utf-8").splitlines()[1:])
        return list(dict.fromkeys(step["pass"] for step in steps))

    def test_phi_elim_moves_after_rewrite(self):
        late = self.passes("--phi", "late")
        self.assertEqual(late[-4:], ["allocate", "rewrite", "phi-elim", "check"])
        self.assertNotIn("coalesce", late)
        self.assertEqual(self.passes("--phi", "late", "--stop-after", "phi-elim"), late[:-1])
        self.assertEqual(self.passes("--phi", "early"), self.passes())

    def test_a_wrong_mode(self):
        self.assert_fails(2, "early or late", self.write(SWAP), "--phi", "soon")

    def test_the_swap_runs_before_and_after_lowering(self):
        for allocator in ("greedy", "irc", "linear-scan"):
            for stop in ("allocate", "rewrite", "check"):
                options = ["-a", allocator, "-k", 2, "--phi", "late", "--stop-after", stop]
                self.assertEqual(run(self.write(SWAP), *options, "--run").stdout, "2 1\n")

    def test_the_view_shows_each_edge_s_last_instruction(self):
        options = ["-a", "linear-scan", "-k", 3, "--phi", "late"]
        view = self.output(self.write(SWAP), *options, *commands("goto phi-elim", "show phis"))
        self.assertRegex(view, r"φ \$r1 for a in loop.*\n.*\n.*loop\.loop +\$r2 +\d+ \$r1 = .stack")
        self.assertRegex(view, r"φ \$r2 for b in loop.*\n.*\n.*loop\.loop +\$r1 +\d+ \$r2 = \$r1")


if __name__ == "__main__":
    unittest.main()
