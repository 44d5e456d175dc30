"""LLVM's allocator as the watcher reports it. logs/make.sh makes the log that these start from."""

import re
import unittest

from dumps import dumps_in
from program import ROOT, commands, run
from test_logs import PRESSURE, LogTest

WATCHED = (ROOT / "tests/cli/logs/watched.log").read_text()
LLC = """\
#!/bin/sh
[ "$1" = --version ] && exec echo "LLVM version 22.0.0"
case "$*" in *-load=*) {when_loaded};; esac
cat '{log}' >&2
"""


def said(verb):
    return [line.split() for line in re.findall(rf"(?m)^watched: {verb} (.*)", WATCHED)]


class WatchedTest(LogTest):
    def rows(self, query, *before):
        asked = commands(*before, f"sql {query}")
        lines = self.output(self.write(WATCHED), "--width", 1000, *asked).splitlines()[1:]
        return [tuple(re.split(r" {2,}", line.strip())) for line in lines]

    def why(self, topic):
        return " ".join(self.shown(WATCHED, "goto end", f"why {topic}").split())


class Steps(WatchedTest):
    def test_each_assignment_and_eviction_is_a_step_in_llvms_order(self):
        wanted = re.findall(r"(?m)^watched: (assign|evict) (%\d+)", WATCHED)
        self.assertIn("evict", dict(wanted))
        self.assertEqual(wanted, self.rows(
            "SELECT kind, register FROM steps WHERE kind IN ('assign', 'evict')"))
        self.assertEqual([("0",)], self.rows(
            "SELECT count(*) FROM steps WHERE kind = 'assign' AND rule = 'observed'"))

    def test_each_turn_gives_llvms_interval(self):
        notes = self.rows("SELECT replace(text, ' ', '_') FROM step_details "
                          "WHERE text LIKE 'Turn%'")
        self.assertEqual(len(notes), len(said("turn")))
        for (note,), (name, weight, _, *interval, _) in zip(notes, said("turn")):
            self.assertRegex(note, rf"^Turn_of_{name}:_class_gr\w+,_weight_")
            self.assertTrue(note.endswith("_".join(interval)), (note, interval))

    def test_the_code_has_llvms_slot_indexes(self):
        for name in "greedy", "virtregrewriter":
            dump = [dump for dump in dumps_in(WATCHED) if dump.name == name][-1]
            wanted = re.findall(r"(?m)^(\d+)B\t  ", dump.text)
            self.assertTrue(any(int(index) % 16 for index in wanted))
            found = self.rows("SELECT slot FROM instructions WHERE slot", f"goto {name}")
            self.assertEqual(wanted, [slot for slot, in found])
            listing = self.shown(WATCHED, f"goto {name}", "show code")
            self.assertEqual(wanted, re.findall(r"(?m)^[ ~+]+(\d+)   \S", listing))

    def test_history_gives_the_index_that_a_new_instruction_got(self):
        found = self.rows("SELECT slot FROM instruction_history WHERE since = first_step AND "
                          "first_step IN (SELECT step FROM steps WHERE pass = 'greedy')")
        self.assertEqual(sorted(line[0] for line in said("insert")), sorted(s for s, in found))

    def test_a_saved_trace_keeps_the_indexes(self):
        saved = self.folder / "t.pwdb"
        self.output(self.write(WATCHED), "-o", saved)
        self.assertEqual(self.shown(WATCHED, "goto greedy", "show code"),
                         self.output(saved, "--width", 200, *commands("goto greedy", "show code")))

    def test_a_pipe_and_other_line_ends_give_the_same(self):
        wanted = self.shown(WATCHED, "show steps")
        self.assertEqual(wanted, self.shown(WATCHED.replace("\n", "\r\n"), "show steps"))
        self.assertEqual(wanted, self.output("-", "--format", "log", "--width", 200, "-c",
                                             "show steps", input=WATCHED))

    def test_passes_regalloc_keeps_only_those(self):
        passes = self.output(self.write(WATCHED), "--passes", "regalloc", "-c", "show passes")
        self.assertEqual(re.findall(r"(?m)^  (\S+)", passes)[-3:],
                         ["greedy", "virtregrewriter", "check"])


class Why(WatchedTest):
    def test_a_reload_leads_to_the_eviction_in_the_sources_names(self):
        (slot,), = self.rows("SELECT slot FROM instructions WHERE opcode = 'XOR64rm'", "goto end")
        answer = self.why(slot)
        self.assertRegex(answer, r"the reload was made when g \(%\d+\) was spilled .* "
                                 r"g \(%\d+, weight 0.0\d+\) had \$r\w+\. \w+ \(%\d+, weight")
        self.assertIn("calls destroy 9, others hold 6 (derived: each has a holder at least", answer)
        self.assertIn("Derived: it is live across the call at evictions.c:9", answer)

    def test_the_holders_are_those_that_had_each_register_then(self):
        rows = self.rows("SELECT step, replace(text, char(9), ' ') FROM step_details "
                         "WHERE text LIKE '$%held%'")
        self.assertGreater(len(rows), 20)
        lives = self.rows("SELECT register, assigned, since, until FROM assignment_history "
                          "WHERE assigned IS NOT NULL")
        for step, row in rows:
            physical, holder = row.split()[0], re.search(r"%\d+", row)[0]
            self.assertTrue(any(life[:2] == (holder, physical) and
                                int(life[2]) < int(step) <= int(life[3]) for life in lives), row)

    def test_a_split_register_leads_to_its_pieces(self):
        parent = said("split")[0][0]
        pieces = self.rows(f"SELECT DISTINCT register FROM assignment_history "
                           f"WHERE parent = '{parent}'")
        self.assertGreater(len(pieces), 1)
        for piece, in pieces:
            self.assertRegex(self.why(parent), rf"└ \S* ?\(?{piece}\)? (got|went to)")

    def test_a_preserved_register_names_the_call(self):
        self.assertIn("across the call at evictions.c:9", self.why("x"))


class Disagreement(WatchedTest):
    def assert_falls_back(self, log, cause):
        self.assertNotEqual(log, WATCHED)
        result = run(self.write(log), "-c", "sql SELECT DISTINCT rule FROM steps "
                                            "WHERE pass LIKE 'greedy%'")
        self.assertEqual((result.returncode, result.stdout.split()), (0, ["rule", "observed"]))
        self.assertRegex(result.stderr, rf"\Apasswalk: [^\n]*{cause}[^\n]*PASSWALK_LLC[^\n]*\n\Z")

    def test_another_assignment(self):
        name, weight, physical = said("assign")[-1]
        self.assert_falls_back(WATCHED.replace(f"assign {name} {weight} {physical}",
                                               f"assign {name} {weight} $r10"), f"{name} ends in")

    def test_a_missed_edit(self):
        self.assert_falls_back(re.sub(r"watched: insert .*\n", "", WATCHED, count=1), "other code")

    def test_an_edit_of_no_instruction(self):
        self.assert_falls_back(re.sub(r"change \d+", "change 7", WATCHED, count=1), "does not fit")

    def test_an_allocator_that_was_not_seen(self):
        self.assert_falls_back("watched: ready\n" + PRESSURE, "not seen to run")

    def test_any_line_may_be_lost(self):
        lines = WATCHED.splitlines(keepends=True)
        verbs = {line.split()[1]: at for at, line in enumerate(lines)
                 if line.startswith("watched:")}
        for at in verbs.values():
            result = run(self.write("".join(lines[:at] + lines[at + 1:])), "-c", "goto end")
            self.assertEqual(result.returncode, 0, (lines[at], result.stderr))


class Unwatchable(LogTest):
    def notice(self, when_loaded):
        llc = self.write(LLC.format(when_loaded=when_loaded, log=self.write(PRESSURE)), "llc")
        llc.chmod(0o755)
        result = run("--llvm", self.write("", "f.ll"), "-c", "goto greedy", "-c", "show step",
                     environment={"PASSWALK_LLC": str(llc)})
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("observed", result.stdout)
        self.assertRegex(result.stderr, r"\Apasswalk: LLVM's allocator cannot be watched[^\n]*\n\Z")
        return result.stderr

    def test_each_obstacle_gets_one_line_with_its_remedy(self):
        self.assertIn("does not load passwalk's watcher; set PASSWALK_LLC", self.notice(":"))
        self.assertIn("does not export", self.notice("echo 'watched: lacks symbols' >&2"))
        self.assertIn("execmod", self.notice("echo 'watched: lacks permission' >&2"))

    def test_llc_runs_again_alone_if_it_crashes(self):
        self.assertIn("crashes when it is", self.notice("echo 'watched: ready' >&2; kill -KILL $$"))


if __name__ == "__main__":
    unittest.main()
