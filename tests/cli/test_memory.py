"""The memory view, and the edits that `modify` makes."""

import re
import shlex
import unittest

from program import ROOT, SourceTest, commands, run, sample_names

SAMPLE = "sample:memory"
ENDS = ["start", "end"]
MANUAL = (ROOT / "docs/reference/memory.md").read_text(encoding="utf-8")

MIR = """
    ---
    name: f
    tracksRegLiveness: true
    stack:
      - { id: 0, size: 4, alignment: 4 }
      - { id: 1, size: 4, alignment: 4 }
    body: |
      bb.0:
        MOV32mi %stack.0, 1, $noreg, 0, $noreg, 1 :: (store (s32) into %ir.x)
        MOV32mi %stack.1, 1, $noreg, 0, $noreg, 2 :: (store (s32) into %ir.y)
        %0:gr32 = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %ir.x)
        MFENCE
        %1:gr32 = MOV32rm $rip, 1, $noreg, %const.0, $noreg :: (load (s32) from constant-pool)
        %2:gr32 = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %ir.x)
        RET 0
    ...
    """

BRIL = """
    @main(n: int) {
      one: int = const 1;
      a: ptr<int> = alloc one;
      b: ptr<int> = alloc one;
      store a n;
      store b one;
    .read:
      x: int = load a;
      print x;
      free a;
      free b;
    }
    """


def squeezed(text):
    return re.sub(r" +", " ", text)


class Memory(SourceTest):
    NAME = "memory.tac"

    def shown(self, file, *lines, options=()):
        return squeezed(self.output(file, "--width", "150", *options, *commands(*lines)))

    def test_the_manual_is_true(self):
        lines = re.findall(r"(?m)^passwalk (.*)", MANUAL)
        outputs = [self.output("--width", "120", *shlex.split(line)) for line in lines]
        for line in MANUAL.split("```")[3].strip().splitlines():
            self.assertIn(squeezed(line).strip(), squeezed(outputs[0]))
        self.assertRegex(outputs[1], r"~ M5 = φ\(M4: big, M7: small\)")
        self.assertIn("with 0 phis added and 2 removed", outputs[2])
        self.assertNotIn("big", outputs[3])

    def test_the_manual_lists_every_edit(self):
        edits = run(SAMPLE, "-c", "modify what").stderr.strip().split("the edits are ")[1]
        for edit in edits.split(", "):
            self.assertIn(f"| `{edit}", MANUAL)
            self.assertIn(edit, self.output("--width", "1000", "-c", "help modify"))

    def test_machine_code(self):
        path = self.write(MIR, "slots.mir")
        shown = self.shown(path, "line 48", "show memory", "choose", "show memory",
                           options=["--target", "x86-64"])
        self.assertIn("use(M2) def 16 · must alias: same address", shown)
        self.assertIn("32 no alias: different stack slots", shown)
        self.assertIn("use(M3) non-local, the caller", shown)
        self.assertIn("use(M3) clobber 64 · may alias", shown)

    def test_bril(self):
        path = self.write(BRIL, "regions.bril")
        shown = self.shown(path, "line 128", "show memory", "choose", "show memory")
        self.assertIn("non-local, def 80 · must alias", shown)
        self.assertIn("96 no alias: different allocations", shown)
        self.assertIn("printed:\n1\n", self.shown(path, "modify insert-store read a one", "run 5"))
        self.assert_fails(2, "n has the type int", path, "-c", "modify insert-store read n n")

    def test_a_long_block_is_given_up(self):
        for filler, answer in [(99, "def 16"), (100, "unknown after 100 lines")]:
            path = self.write("M[0] = 1\n" + "print 1\n" * filler + "x = M[0]\nreturn x\n")
            self.assertIn("use(M1) " + answer, self.shown(path, "show memory"))

    def test_every_state_of_a_compiled_sample_is_made_somewhere(self):
        for sample in sample_names("*.mir"):
            before, after = (self.shown(sample, f"goto {at}", "show memory") for at in ENDS)
            for shown in before, after:
                made = set(re.findall(r"(M\d+) = ", shown)) | {"M0"}
                self.assertLessEqual(set(re.findall(r"\b(M\d+)[:)]", shown)), made)
            self.assertLessEqual(before.count("def("), after.count("def("))

    def test_the_view_shows_the_repair_half_done(self):
        edits = ["modify remove-store 176", "modify insert-store small M[p] = n.2"]
        shown = self.shown(SAMPLE, *edits, "show memory", *["step", "show memory"] * 11)
        for state in ["+ M7 = def(?)", "+ M8 = φ(?)", "+ M9 = φ(M8: big, M7: small)"]:
            self.assertIn(state, shown)
        self.assertIn("- M5 = φ", self.shown(SAMPLE, edits[0], "step", "show memory"))

    def test_a_saved_trace_shows_the_same(self):
        saved = self.folder / "edited.pwdb"
        edits = ["modify split-block 176", "modify merge-blocks big big.rest",
                 "modify remove-edge loop small", "modify remove-unreachable"]
        views = ["memory", "code", "cfg", "phis", "values", "diff", "pass-diff", "registers"]
        tour = ["goto ssa"] + ["step", *[f"show {view}" for view in views]] * 14
        options = ["--passes", "ssa,phi-elim,allocate,rewrite,check", "-k", "3", "--verify"]
        before = self.shown(SAMPLE, *edits, f"save {saved}", *tour, options=options)
        self.assertEqual(self.shown(saved, "runs 5", *tour).split("updater's", 1)[1],
                         before.split("updater's", 1)[1])

    def test_edits_stay_with_their_function_and_their_pass(self):
        path = self.write("func main():\nM[0] = 1\nf()\nx = M[0]\nprint x\nfunc f():\nreturn\n")
        lines = ["modify remove-store 16", "run", "goto start", "run"]
        lines += ["try k 3", "goto end", "run", "try edits default", "run"]
        shown = run(path, *commands(*lines)).stdout
        self.assertEqual(re.findall(r"printed:\n(\d)", shown), ["0", "1", "0", "1"])

    def test_no_edit_follows_allocation(self):
        """By then y has the register of x, so the new store would write 7."""
        path = self.write("x = M[0]\nM[1] = x\ny = 7\nM[2] = y\nz = M[3]\nprint z\n")
        for passes in "allocate,memory-ssa,rewrite", "allocate,rewrite,memory-ssa":
            self.assert_fails(1, "memory-ssa cannot run", path, "--passes", passes,
                              "--edits", "insert-store:80:3:x", "--run")

    def test_a_removed_block_is_not_numbered(self):
        path = self.write("x = M[0]\ngoto next\nnext:\nprint x\n")
        _, steps = self.trace(path, "--edits", "merge-blocks:entry:next")
        [numbering] = [step["text"] for step in steps if step["kind"] == "number"]
        self.assertIn(" and 1 block in steps of 16", numbering)

    def test_a_bad_edit_is_refused_with_the_cause(self):
        for edit, cause in [
            ("split-edge start", "split-edge takes FROM TO"),
            ("split-edge start nowhere", "has no block nowhere"),
            ("split-edge start done", "no edge leads from start to done"),
            ("remove-store 80", "`step = M[p]` is not a store"),
            ("remove-store 81", "no slot index 81"),
            ("remove-store big+9", "has no line big+9"),
            ("insert-store big M[p] = n", "in SSA form, use n.1 or n.2"),
            ("insert-store big M[more] = 1", "more has no value at that place in big"),
            ("insert-store big p+ 1", "p+ is no address"),
            ("insert-store big M[p - step] = 1", "p-step is no address"),
            ("split-block big+5", "comes after `goto next`"),
            ("remove-edge big next", "big would have nowhere to go"),
            ("remove-duplicate-edge loop big", "only one edge leads"),
            ("remove-unreachable", "every block can be reached"),
            ("merge-blocks big next", "next has another predecessor"),
            ("single-back-edge loop", "has only one back edge"),
            ("clone-block loop next", "split that edge first"),
            ("clone-loop big", "that of its loop is loop"),
            ("clone-loop done", "done is in no loop"),
        ]:
            self.assert_fails(2, cause, SAMPLE, "-c", f"modify {edit}")
        self.assert_fails(2, "only .tac and Bril", "sample:gcd", "-c", "modify split-block 16")
        self.assert_fails(1, "edits are for .tac and Bril", "sample:gcd", "--emit", "code",
                          "--edits", "split-block:16")


if __name__ == "__main__":
    unittest.main()
