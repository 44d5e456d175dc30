"""What the allocators, the checker and the statistics claim is so, and no more."""

import csv
import json
import re
import unittest

from program import ROOT, ProgramTest, commands, run

WAYS = [
    ("-a", allocator, "--phi", phi)
    for allocator in ("greedy", "irc", "linear-scan")
    for phi in ("early", "late")
]
SPILL_FIGURES = ("spills", "reloads", "spill_cost", "reload_cost")
CALL = "CALL64pcrel32 &g, csr_64, implicit $rsp, implicit-def $rsp"
LOG = ROOT / "tests/cli/logs/pressure.log"


def function(body, name="f", triple="x86_64"):
    lines = "".join(f"  {line}\n" for line in body.strip().splitlines())
    return f"# RUN: llc -mtriple={triple} %s\n---\nname: {name}\nbody: |\n{lines}...\n"


def loads(count):
    return "".join(f"%{n}:gr64 = MOV64rm $rsp, 1, $noreg, {8 * n}, $noreg\n" for n in range(count))


def assembly_reading(numbers):
    return 'INLINEASM &"", 1' + "".join(f", 9, %{n}" for n in numbers)


def asm_goto(then):
    return function(f"""
bb.0:
  successors: %bb.1, %bb.2
  INLINEASM_BR &"", 0, 10, def %0:fr64, 13, %bb.2
  JMP_1 %bb.1
bb.1:
  {CALL}
  {then}
bb.2 (inlineasm-br-indirect-target):
  {CALL}
  $xmm0 = COPY %0
  RET 0, $xmm0
""")


class Allocation(ProgramTest):
    NAME = "f.mir"

    def test_an_output_of_asm_goto_is_stored_on_both_edges(self):
        path = self.write(asm_goto("$xmm0 = COPY %0\n  RET 0, $xmm0"))
        for way in WAYS:
            with self.subTest(way):
                code = self.output(path, *way, "--verify", "--emit", "code")
                self.assertRegex(code, r"(INLINEASM_BR.*|bb\.1:)\n +MOVSDmr %stack")
                self.assertRegex(code, r"indirect-target\):\n +MOVSDmr %stack")

    def test_what_passwalk_cannot_spill_is_not_called_impossible(self):
        path = self.write(asm_goto("JMP_1 %bb.2"))
        for way in WAYS:
            with self.subTest(way):
                said = self.assert_fails(1, "another way in", path, *way, "--emit", "code").stderr
                self.assertIn(f"passwalk's {way[1]} allocator found no allocation", said)

    def test_too_many_operands_are_impossible(self):
        path = self.write(function(f"bb.0:\n{loads(16)}{assembly_reading(range(16))}\nRET 0"))
        for way in WAYS:
            with self.subTest(way):
                said = self.assert_fails(1, "no allocation exists", path, *way, "--emit", "code")
                self.assertIn("needs 16 registers at once and can have only 15", said.stderr)

    def test_clobbers_count_against_the_operands(self):
        clobbers = "".join(f", 12, implicit-def early-clobber ${r}" for r in ("rax", "rbx"))
        body = f"bb.0:\n{loads(14)}{assembly_reading(range(14))}{clobbers}\nRET 0"
        words = "needs 14 registers at once and can have only 13"
        self.assert_fails(1, words, self.write(function(body)), "--emit", "code")

    def test_a_constraint_narrows_the_choice(self):
        reads = "".join(f", 9 /* reguse:GR64_ABCD */, %{n}" for n in range(5))
        body = f'bb.0:\n{loads(5).replace("gr64", "gr64_abcd")}INLINEASM &"", 1{reads}\nRET 0'
        words = "needs 5 registers at once and can have only 4"
        self.assert_fails(1, words, self.write(function(body)), "--emit", "code")

    def test_operands_that_could_share_or_stay_on_the_stack_prove_nothing(self):
        copies = "".join(f"%{n}:gr64 = COPY %0\n" for n in range(1, 17))
        recorded = ", ".join(f"%{n}" for n in range(17))
        for body in (
            f"{loads(1)}{copies}{assembly_reading(range(1, 17))}",
            f"{loads(17)}STACKMAP 1, 0, {recorded}",
        ):
            for way in WAYS:
                with self.subTest(body=body[-40:], way=way):
                    path = self.write(function(f"bb.0:\n{body}\nRET 0"))
                    said = run(path, *way, "--emit", "code")
                    self.assertRegex(said.stderr, r"^$|though there may be one")


class Checker(ProgramTest):
    NAME = "f.mir"
    ALLOCATED = function("""
bb.0:
  liveins: $edi, $esi
  $eax = COPY $esi
  $eax = SUB32rr $eax, $esi, implicit-def dead $eflags
  RET 0, $eax
""")

    def last_step(self, *arguments):
        return self.trace(*arguments)[1][-1]

    def test_with_no_pass_before_it_there_is_nothing_to_compare(self):
        for source, passes in (
            (self.write(self.ALLOCATED), "check"),
            ("sample:gcd", "liveness,check"),
            ("sample:gvn", "ssa,gvn,check"),
        ):
            with self.subTest(passes):
                words = "nothing to compare it with"
                self.assert_fails(1, words, source, "--passes", passes, "--emit", "code")

    def test_passes_that_change_nothing_prove_nothing(self):
        step = self.last_step(self.write(self.ALLOCATED), "--passes", "phi-elim,check")
        self.assertEqual(step["rule"], "nothing-to-compare")

    def test_a_proof_names_both_sides(self):
        step = self.last_step("sample:gcd", "--passes", "phi-elim,two-address,intervals,check")
        self.assertIn("The code after phi-elim, two-address does what the input did", step["text"])
        step = self.last_step("sample:gvn", "--passes", "ssa,gvn,phi-elim,allocate,check")
        self.assertIn("after phi-elim, allocate does what the code after gvn did", step["text"])


class Figures(ProgramTest):
    def output(self, *arguments):
        """There may be notices of passes that are left out."""
        result = run(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def emitted(self, *arguments):
        return json.loads(self.output(*arguments, "--emit", "stats"))

    def rows(self, query, *arguments):
        path = self.folder / "rows.csv"
        self.output(*arguments, "-c", f"sql {query}", "-c", f"export {path} view sql")
        return list(csv.reader(path.read_text().splitlines()))[1:]

    def assert_no_spill_figures(self, *arguments):
        for figures in self.emitted(*arguments), self.trace(*arguments)[0]["passes"][-1]:
            self.assertEqual([figures[key] for key in SPILL_FIGURES], [None] * 4)
            self.assertIsInstance(figures["copies"], int)
        query = f"SELECT {', '.join(SPILL_FIGURES)} FROM runs"
        self.assertEqual(self.rows(query, *arguments), [[""] * 4])
        self.assertRegex(self.output(*arguments, "-c", "show runs"), r"\*1 +\d+ +– +– +–")

    def test_code_that_cannot_be_allocated_has_no_spill_figures(self):
        source = function("bb.0:\n%0:gr32 = MOV32ri 1\n$eax = COPY %0\nRET 0, $eax", triple="m68k")
        self.assert_no_spill_figures(self.write(source, "f.mir"))

    def test_nor_has_a_run_that_stops_early(self):
        self.assert_no_spill_figures("sample:pressure", "--stop-after", "coalesce")
        stopped = [self.emitted("sample:gcd", "--stop-after", p) for p in ("phi-elim", "coalesce")]
        self.assertEqual([type(each["rematerialised"]) for each in stopped], [type(None), int])

    def test_none_spilled_is_still_a_figure(self):
        self.assertEqual([self.emitted("sample:gcd")[key] for key in SPILL_FIGURES], [0] * 4)

    def test_nor_has_a_log_that_does_not_show_the_allocator(self):
        dumps = re.split(r"(?m)^(?=# \*\*\* IR Dump)", LOG.read_text())
        place = next(n for n, dump in enumerate(dumps) if "(greedy)" in dump.partition("\n")[0])
        for kept in dumps[1:place], dumps[place:], dumps[place + 1:]:
            with self.subTest(kept[0].partition("\n")[0]):
                self.assert_no_spill_figures(self.write(dumps[0] + "".join(kept), "part.log"))
        self.assertGreater(self.emitted(LOG)["spills"], 0)

    def test_saved_traces_agree(self):
        saved = self.folder / "saved.pwdb"
        self.output("sample:pressure", "-o", saved)
        query = "SELECT pass FROM passes WHERE spills IS NOT NULL"
        for source in "sample:pressure", saved, ROOT / "tests/cli/version-1.pwdb":
            with self.subTest(source):
                self.assertEqual(self.rows(query, source)[0], ["allocate"])

    def test_a_run_with_no_cost_is_not_compared_by_cost(self):
        said = run("sample:pressure", *commands("try passes phi-elim", "compare"))
        self.assertNotIn("costs", said.stderr)
        self.assertRegex(said.stdout, r"change +\S+ +\S+ +– +– +– +–")


class Mir(ProgramTest):
    NAME = "f.mir"
    PUSHES = """
bb.0:
  %0:gr64 = MOV64ri 1
  ADJCALLSTACKDOWN64 16, 0, 16, implicit-def $rsp, implicit $rsp
  PUSH64r %0, implicit-def $rsp, implicit $rsp
  PUSH64r %0, implicit-def $rsp, implicit $rsp
  ADJCALLSTACKUP64 16, 0, implicit-def $rsp, implicit $rsp
  RET 0
"""

    def test_a_refusal_writes_no_part_of_the_file(self):
        path = self.write(function("bb.0:\nRET 0", "first") + function(self.PUSHES))
        result = self.assert_fails(1, "-no-x86-call-frame-opt", path, "--emit", "mir")
        self.assertEqual(result.stdout, "")
        self.assert_fails(1, "-no-x86-call-frame-opt", path, "-o", self.folder / "out.mir")
        self.assertFalse((self.folder / "out.mir").exists())
        self.assertIn("PUSH64r renamable $r", self.output(path, "--emit", "code"))
        self.assertIn("PUSH64r %0", self.output(path, "--passes", "none", "--emit", "mir"))

    def test_landing_pads_are_refused(self):
        self.assert_fails(1, "-fno-exceptions", "sample:cleanup", "--emit", "mir")
        path = self.folder / "out.mir"
        self.assert_fails(1, "-fno-exceptions", "sample:cleanup", "-o", path, "--at", "coalesce")
        self.output("sample:cleanup", "-o", path, "--at", "input")
        self.assertNotIn("Go on with llc", path.read_text())


if __name__ == "__main__":
    unittest.main()
