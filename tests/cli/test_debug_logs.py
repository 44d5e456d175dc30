"""-debug-only=regalloc. The logs are from a build of LLVM 19 with assertions."""

import lzma
import random
import re
import unittest

from program import ROOT, commands, run
from replay import Replay
from test_logs import LogTest

LOGS = {path.name[:-len(".log.xz")]: lzma.decompress(path.read_bytes()).decode()
        for path in sorted((ROOT / "tests/cli/logs/debug").glob("*.log.xz"))}
EVICT, MIXED = LOGS["evict.x86-64"], LOGS["poly.x86-64-with-dumps"]
PASTE = re.search(r"(?s)\*+ INTERVALS.*?# End machine code[^\n]*\n", EVICT)[0]


def decisions_in(log):
    found = re.findall(r"(?m)^(assigning|unassigning) (%\d+) ", log)
    return [("assign" if verb == "assigning" else "evict", name) for verb, name in found]


def coverage(segments):
    """Less value numbers, and the index of the function's end, which no dump gives."""
    joined = re.sub(r",(\w+)\)\[\1(?=,)", "", re.sub(r":\d+", "", segments))
    return re.sub(r"\d+B\)$", "B)", joined)


class DebugTest(LogTest):
    def rows(self, log, query, *before):
        result = run(self.write(log), "--width", 1000, *commands(*before, f"sql {query}"))
        self.assertEqual(result.returncode, 0, result.stderr)
        return [tuple(re.split(r" {2,}", line.strip())) for line in result.stdout.splitlines()[1:]]

    def decisions(self, log):
        return self.rows(log, "SELECT kind, register FROM steps "
                              "WHERE kind IN ('assign', 'evict') AND rule != 'observed'")

    def why(self, log, topic):
        return " ".join(self.shown(log, "goto end", f"why {topic}").split())


class Allocator(DebugTest):
    def test_assignments_and_evictions_come_in_llvms_order(self):
        self.assertEqual(len(LOGS), 3)
        for name, log in LOGS.items():
            with self.subTest(name):
                self.assertIn("evict", dict(decisions_in(log)))
                self.assertEqual(self.decisions(log), decisions_in(log))

    def test_the_result_is_the_register_map(self):
        for log in LOGS.values():
            found = self.rows(log, "SELECT register, assigned FROM assignments "
                                   "WHERE assigned IS NOT NULL", "goto greedy")
            self.assertCountEqual(found, re.findall(r"(?m)^\[(%\d+) -> (\$\w+)\]", log))

    def test_each_turn_finds_the_code_that_llvms_interval_implies(self):
        for name, log in LOGS.items():
            heading, steps = self.export(log)
            replay, checked = Replay(heading), 0
            turns = iter(re.findall(r"(?m)^selectOrSplit \w+:(%\d+) (\S+)", log))
            for step in steps:
                if any(detail["text"].startswith("Turn of") for detail in step["details"]):
                    register, printed = next(turns)
                    implied = dict(line.split() for line in replay.intervals())[register]
                    self.assertEqual(coverage(implied), coverage(printed), (name, register))
                    checked += 1
                replay.take(step)
            self.assertEqual(checked, log.count("selectOrSplit"))

    def test_only_the_hoisted_stores_are_left_to_the_dump(self):
        for log in LOGS.values():
            found = self.rows(log, "SELECT kind FROM steps WHERE pass = 'greedy' AND rule = "
                                   "'observed' AND kind NOT IN ('flags', 'renumber', 'reclass')")
            hoisted = re.findall(r"Finally inserted spills in BB: \d", log)
            self.assertEqual(found, [("store",)] * len(hoisted))

    def test_the_rewriters_section_gives_the_dumps_that_llc_would_print(self):
        alone = re.sub(r"(?s)# \*\*\* IR Dump.*?# End machine code[^\n]*\n", "", MIXED)
        for name in "greedy", "virtregrewriter":
            query = "SELECT slot, text FROM instructions WHERE slot AND opcode != ''"
            shown = [[(row[0], re.sub("killed ", "", row[1]))
                      for row in self.rows(log, query, f"goto {name}")] for log in (alone, MIXED)]
            self.assertGreater(len(shown[0]), 50)
            self.assertEqual(*shown)

    def test_a_reload_leads_to_the_eviction(self):
        (slot,), = self.rows(EVICT, "SELECT slot FROM instructions WHERE opcode = 'XOR64rm'",
                             "goto end")
        self.assertRegex(self.why(EVICT, slot), r"when %0 was spilled .* Derived: of the \d+ "
                                                r"registers .* had \$r12\. %3 \(weight")

    def test_a_log_that_stops_among_the_decisions_shows_those(self):
        cut = EVICT[:EVICT.index("Inline spilling")]
        self.assertEqual(self.decisions(cut), decisions_in(cut))
        self.assertEqual(self.export(cut)[1][-1]["kind"], "incomplete")
        crashed = cut + "llc: X.cpp:1: void f(): Assertion `x' failed.\nStack dump:\n"
        crashed += "2.\tRunning pass 'Greedy Register Allocator' on function '@mix'\n"
        kinds = [step["kind"] for step in self.export(crashed)[1]]
        self.assertEqual((kinds.count("evict"), kinds[-1]), (cut.count("unassigning"), "failure"))

    def test_other_lines_and_untidy_text_change_nothing(self):
        wanted = self.shown(EVICT, "show steps")
        noisy = re.sub(r"(?m)^(?=assigning|\tSuccess|> |\trewrite)", "A new remark 12\n", EVICT)
        for log in (noisy, "\ufeff" + EVICT.replace("\n", "\r\n"), EVICT.replace("\t", "    "),
                    EVICT.rstrip(), re.sub(r"(?m)^(?=.)", "[12:00:01] ", EVICT)):
            self.assertEqual(self.shown(log, "show steps"), wanted)
        self.assertEqual(wanted, self.output("-", "--width", 200, "-c", "show steps", input=EVICT))

    def test_decisions_that_the_rewriter_denies_are_not_shown(self):
        result = run(self.write(EVICT.replace("assigning %19 to $rax", "assigning %19 to $r9")),
                     "-c", "sql SELECT DISTINCT rule FROM steps WHERE pass = 'greedy'")
        self.assertEqual(result.stdout.split(), ["rule", "observed"])
        self.assertIn("%19 ends in $rax", result.stderr)

    def test_any_lines_may_be_lost(self):
        chance = random.Random(1)
        for log in [EVICT, LOGS["poly.thumb"]] * 4:
            lines = log.splitlines(keepends=True)
            kept = [line for line in lines if re.match(r"\d|#", line) or chance.random() > 0.03]
            self.assertIn(run(self.write("".join(kept)), "-c", "goto end").returncode, (0, 1))


class Coalescer(DebugTest):
    def test_joins_and_refusals_come_in_llvms_order(self):
        for log in LOGS.values():
            wanted = re.findall(r"(?m)^\t(?:Success: (%\d+)|(Interference!|Can only merge)"
                                r"(?!.*\nRemat))", log)
            found = self.rows(log, "SELECT kind, register FROM steps WHERE rule IN "
                                   "('no-conflict', 'interference', 'physical')")
            self.assertEqual([row[1] if row[0] == "join" else "" for row in found],
                             [name for name, _ in wanted])
            self.assertEqual([], self.rows(log, "SELECT kind FROM steps WHERE kind = 'join' "
                                                "AND rule = 'observed'"))

    def test_a_refusal_names_both_values(self):
        self.assertIn("value 1 of %20, defined at 624r, conflicts with value 2 of %32, "
                      "defined at 416B", self.shown(EVICT, "show steps"))

    def test_the_dumps_alone_give_the_same_conflicts(self):
        dumps = "".join(re.findall(r"(?s)# \*\*\* IR Dump.*?# End machine code[^\n]*\n", MIXED))
        for log in MIXED, dumps:
            found = self.rows(log, "SELECT slot FROM instructions WHERE opcode = 'COPY' AND text "
                                   "NOT LIKE '%$%'", "goto register-coalescer")
            self.assertTrue(found)
            for slot, in found:
                self.assertRegex(
                    " ".join(self.shown(log, "goto register-coalescer", f"why {slot}").split()),
                    r"value \d+ of %\d+, defined at \w+, conflicts with value \d+ of %\d+")

    def test_a_copy_with_no_conflict_is_said_to_have_none(self):
        code = ("# Machine code for function f: NoPHIs, TracksLiveness\nbb.0:\n  liveins: $rdi\n"
                "  %0:gr64 = COPY $rdi\n  %1:gr64 = COPY %0:gr64\n  $rax = COPY %1:gr64\n"
                "  RET 0, $rax\n# End machine code for function f.\n")
        log = "".join(f"# *** IR Dump After Pass ({name}) ***:\n{code}"
                      for name in ("liveintervals", "register-coalescer"))
        self.assertIn("no value of %1 conflicts with one of %0", self.why(log, 32))
        self.assertIn("to or from physical registers", self.why(log, 16))


class Pasted(DebugTest):
    def judged(self, log):
        return dict(self.rows(log, "SELECT register, rule FROM steps WHERE kind = 'interval'"))

    def test_sound_intervals_are_as_the_code_implies(self):
        bare = re.sub(r"(?m)^(#|RegMasks|Function Live|\*+ MACHINE).*\n", "", PASTE)
        for log in PASTE, bare, f"It crashes:\n```\n{bare}```\nWhy?\n":
            self.assertEqual(self.judged(log),
                             dict.fromkeys(re.findall(r"(?m)^(%\d+) \[", PASTE), "as-implied"))
            result = run(self.write(log, "report.txt"), "-c", "show steps")
            self.assertIn("LLVM prints %0 [176r,352B:0)[416B,992B:0)", result.stdout)
            self.assertNotIn("differ", result.stderr)

    def test_a_difference_is_pointed_out(self):
        log = PASTE.replace("%0 [176r,352B:0)[416B,992B:0)", "%0 [176r,352B:0)[416B,560r:0)")
        log = log.replace("[784r,800r:1) 0@768r", "[784r,832r:1) 0@768r")
        odd = {name: rule for name, rule in self.judged(log).items() if rule != "as-implied"}
        self.assertEqual(odd, {"%0": "too-short", "%25": "too-long"})
        result = run(self.write(log), "--width", 200, "-c", "show steps")
        self.assertIn("%0 lacks [560r,end)", result.stdout)
        self.assertIn("%25 also covers [800r,832r)", result.stdout)
        self.assertIn("differ from what the code implies, for %0, %25", result.stderr)

    def test_whole_logs_raise_no_alarm(self):
        for log in LOGS.values():
            self.assertEqual(self.judged(log), {})

    def test_decisions_without_their_code_say_what_is_missing(self):
        self.assert_fails(1, "MACHINEINSTRS", self.write(PASTE[:PASTE.index("RegMasks")]),
                          "-c", "show")


if __name__ == "__main__":
    unittest.main()
