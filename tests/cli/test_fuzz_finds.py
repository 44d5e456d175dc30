"""One case for each kind of fault that the fuzzers have found. `make sanitize` sees the most."""

import textwrap
import unittest

from program import ROOT, SourceTest, commands, run

ALLOCATORS = "greedy", "irc", "linear-scan"
SPOILING_FREED_MEMORY = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=1"}


class Mir(SourceTest):
    NAME = "f.mir"

    def function(self, body):
        return self.write("name: f\nbody: |\n" + textwrap.indent(textwrap.dedent(body), "  "))

    def assert_allocates(self, body, *options, target="x86-64"):
        """Each allocator's result passes the verifier and the checker."""
        path = self.function(body)
        for allocator in ALLOCATORS:
            for phis in "early", "late":
                choices = "--target", target, "-a", allocator, "--phi", phis, *options
                code = self.output(path, *choices, "--verify", "--emit", "mir")
                self.assertNotRegex(code, r"%\d")

    def assert_refused(self, cause, body, *options, target="x86-64"):
        path = self.function(body)
        self.assert_fails(1, cause, path, "--target", target, *options, "--emit", "mir")

    def test_a_jump_table_beside_a_body_with_a_comment(self):
        path = self.write("name: f\n"
                          "jumpTable: {kind: block-address, entries: [{blocks: ['%bb.1']}]}\n"
                          "body: |\n  bb.0:\n    successors: %bb.1\n    JMP64r undef $rax /* a */\n"
                          "  bb.1:\n    RET 0\n")
        code = self.output(path, "--target", "x86-64", "--emit", "mir",
                           environment=SPOILING_FREED_MEMORY)
        self.assertIn("'%bb.1'", code)

    def test_a_physical_input_that_is_tied_to_a_virtual_result(self):
        self.assert_allocates("""
            bb.0:
              liveins: $eax, $ecx
              %0:gr32 = SUB32rr $eax, $ecx, implicit-def dead $eflags
              RET 0, %0, $eax
        """)

    def test_a_file_with_no_ir_is_recorded(self):
        path = self.function("bb.0:\n  %0:gr32 = MOV32ri 7")
        self.assertIn("MOV32ri 7", self.output(path, "--target", "x86-64", "-c", "show code"))

    def test_two_phis_of_one_register(self):
        self.assert_refused("f.mir:10: an earlier PHI of this block also defines %1", """
            bb.0:
              successors: %bb.1
              %0:gr32 = MOV32ri 1
            bb.1:
              successors: %bb.1
              %1:gr32 = PHI %0, %bb.0, %2, %bb.1
              %1:gr32 = PHI %0, %bb.0, %1, %bb.1
              %2:gr32 = NOT32r %1
              JMP_1 %bb.1
        """)

    def test_the_checker_does_not_guess_a_width(self):
        path = self.function("bb.0:\n  %0:gr32 = MOV32ri 7\n  %1 = NOT32r %0")
        result = run(path, "--target", "x86-64", "--emit", "code")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("check is left out: %1 has no class", result.stderr)

    def test_inserting_a_part_that_has_all_the_lanes(self):
        self.assert_allocates("""
            bb.0:
              liveins: $rdi
              %0:gr64 = COPY $rdi
              %1:gr32 = MOV32ri 1
              %2:gr64 = INSERT_SUBREG %0, %1, %subreg.sub_32bit
              RET 0, %2
        """)

    def test_dead_lanes_keeps_out_of_bundles(self):
        path = self.function("""
            bb.0:
              %0:gr32 = MOV32ri 1
              BUNDLE {
                %1:gr32 = COPY %0
                %2:gr32 = COPY internal %1
              }
              RET 0, %2
        """)
        result = run(path, "--target", "x86-64", "--lanes", "on", "--emit", "code")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotRegex(result.stdout, "undef|dead")

    def test_a_copy_may_follow_a_branch_in_its_bundle(self):
        path = self.function("bb.0:\n BUNDLE {\n RET 0\n %0:gr32 = COPY $eax\n }")
        result = run(path, "--target", "x86-64", "--emit", "code")
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_tie_whose_copy_would_follow_a_branch(self):
        start = "bb.0:\n successors: %bb.1\n %0:gr32 = MOV32ri 1\n %1:gr32 = MOV32ri 2\n "
        end = "\nbb.1:\n RET 0, %0, %1"
        tied = "%1:gr32 = JMP_1 %0(tied-def 0), "
        self.assert_allocates(start + tied + "%bb.1" + end)
        for branches in f"JMP_1 %bb.1\n {tied}%bb.1", f"{tied}%1, %bb.1":
            self.assert_refused("would need a copy after a branch", start + branches + end)

    def test_a_tie_that_contradicts_the_opcode(self):
        start = "bb.0:\n %0:gr32 = MOV32ri 1\n %1:gr32"
        self.assert_allocates(start + " = ADD32rr %0(tied-def 0), %0, implicit-def $eflags")
        for rest in ("%0, %0(tied-def 0), implicit-def $eflags",
                     "%0(tied-def 3), %0, implicit-def $eflags"):
            self.assert_refused("ties other operands than its opcode", f"{start} = ADD32rr {rest}")

    def test_a_pass_on_lanes_between_allocation_and_rewriting(self):
        body = "bb.0:\n %0:gr32 = MOV32ri 1\n %1:gr32 = COPY %0\n RET 0, %0"
        for name in "dead-lanes", "rename-subregs":
            self.assert_refused("so it must come before allocate", body, "--lanes", "on",
                                "--passes", f"allocate,{name},rewrite")

    def test_something_undescribed_that_a_pass_drops(self):
        for read, cause in ("%1", "%1 has no class"), ("%1.sub_new:gr64", "how wide sub_new is"):
            path = self.function(f"bb.0:\n %0:gr32 = NOT32r undef {read}\n RET 0, %0")
            result = run(path, "--target", "x86-64", "--emit", "code")
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertRegex(result.stderr, f"check is left out: .*{cause}")

    def test_flags_where_they_mean_nothing(self):
        start = "bb.0:\n %0:gr32 = MOV32ri 1\n %1:gr32 = NOT32r %0\n "
        for flag in "internal", "debug-use":
            self.assert_allocates(start + f"RET 0, {flag} %0, %1")

    def test_flags_that_are_false(self):
        self.assert_refused("$eflags is marked dead here, but `$cl = SETCCr 4` reads it", """
            bb.0:
              %0:gr32 = MOV32r0 implicit-def dead $eflags
              $cl = SETCCr 4, implicit $eflags
        """)
        self.assert_refused("%0 is early-clobber, but is read here too", """
            bb.0:
              %0:gr32 = MOV32ri 1
              early-clobber %0 = MOV32rr %0
        """)

    def test_an_implicit_operand_in_the_place_of_an_explicit_one(self):
        self.assert_allocates("bb.0:\n implicit-def %0:gr64 = MOV32ri 1\n RET 0, %0")

    def test_a_result_that_lacks_the_part(self):
        self.assert_refused("not every register in class gr32 has the sub_32bit", """
            bb.0:
              %0:gr32 = MOV32ri 1
              %1:gr32 = SUBREG_TO_REG 0, %0, %subreg.sub_32bit
        """)

    def test_a_loop_that_nothing_enters_can_be_saved(self):
        path = self.function("""
            bb.0:
              RET 0
            bb.1:
              %0:gr32 = NOT32r %0
              JMP_1 %bb.1
        """)
        self.output(path, "--target", "x86-64", "-o", self.folder / "f.pwdb")
        self.output(self.folder / "f.pwdb", "-c", "goto end")

    def test_a_fragment_with_more_unused_blocks_than_instructions_can_be_saved(self):
        path = self.write("bb.0:\n  successors: %bb.1\n", "f.txt")
        saved = self.folder / "f.pwdb"
        self.assertEqual(run(path, "--target", "x86-64", "-o", saved).returncode, 0)
        reopened = run(saved, "-c", "show steps")
        self.assertIn("0 instructions in 2 blocks", reopened.stdout, reopened.stderr)


class Log(SourceTest):
    NAME = "f.log"

    def from_the_allocator(self):
        whole = (ROOT / "tests/cli/logs/pressure.log").read_text()
        return self.write(whole[whole.rindex("# *** IR Dump After Greedy"):])

    def test_one_that_begins_with_the_allocator_can_be_saved(self):
        log = self.from_the_allocator()
        saved = self.folder / "f.pwdb"
        steps = self.output(log, "-c", "show steps", "-o", saved)
        self.assertEqual(self.output(saved, "-c", "show steps"), steps)

    def test_an_export_from_within_its_first_pass_names_no_pass_before(self):
        log = self.from_the_allocator()
        self.assert_fails(2, "choose `at greedy`\n", log, "--at", 1, "-o", self.folder / "f.mir")


class Textbook(SourceTest):
    NAME = "f.tac"

    def assert_prints(self, wanted, source, *options):
        result = run(self.write(source), "--verify", *options, "--run", "--", 12, 18)
        self.assertEqual((result.returncode, result.stdout), (0, wanted), result.stderr)

    def test_ssa_may_follow_phi_elimination(self):
        source = "func f(a, b):\nif b == 0 goto done\na = b\ndone: return a"
        self.assert_prints("18\n", source, "--passes", "ssa,phi-elim,ssa")

    def test_a_dead_phi_does_not_count_as_read_by_the_next(self):
        source = """
            func f(p, q):
            if p < q goto Less
            More: v = 1
            goto Exit
            Less: v = q - p
            Exit: x = phi(p: More, q: Less)
            return v
        """
        for allocator in ALLOCATORS:
            self.assert_prints("6\n", source, "-a", allocator, "--phi", "late")

    def test_ssa_may_not_rename_what_is_allocated(self):
        path = self.write("func f(a):\nL: a = a - 1\nif a > 0 goto L\nreturn a")
        self.assert_fails(1, "so it must come before allocate", path, "--phi", "late",
                          "--passes", "allocate,ssa,allocate,rewrite", "--emit", "code")

    def test_rewritten_code_does_not_pass_for_ssa(self):
        for name in "gvn", "unify-exits":
            options = "--passes", f"allocate,rewrite,{name}", "--emit", "code"
            self.assert_fails(1, "it needs SSA form", "sample:loop-exits", *options)


class Answers(SourceTest):
    def test_a_fault_of_form_is_about_nothing_in_the_original(self):
        for wanted, second in ("ssa", "c0 = c0"), ("phi-elim", "L: c1 = phi(c0)"):
            problem = self.write(f".passes {wanted}\nc = 1\nd = 2\ne = c + d\nprint e", "f.tac")
            answer = self.write(f"c0 = 1\n{second}\nd0 = 2\ne0 = c0 + d0\nprint e0", "answer.tac")
            said = self.output(problem, "--check", answer, *commands("runs 1", "goto end", "why"))
            self.assertIn("Why is `entry:`", said)


class Views(SourceTest):
    def test_an_edit_at_a_step_that_is_about_no_line(self):
        for edit in "remove-store", "insert-store here p p":
            self.assert_fails(2, "the cursor is on no line", "sample:memory",
                              *commands("goto end", f"modify {edit}"))

    def test_each_is_the_same_after_leaving_its_step_and_coming_back(self):
        views = run("sample:gcd", "-c", "show ?").stderr.split(" are ")[1].strip().split(", ")
        shows = [f"show {view}" for view in views if view not in ("samples", "help")]
        start = "why w", "history w", "pressure", "reaching $r1", "goto 2"
        again = "goto start", "goto end", "goto 2"
        once, twice = [
            self.output("sample:colouring", *commands(*start, *shows, *between, *shows),
                        environment=SPOILING_FREED_MEMORY)
            for between in ((), again)
        ]
        self.assertEqual(once, twice)


if __name__ == "__main__":
    unittest.main()
