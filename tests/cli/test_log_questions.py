"""What why, history, stats, compare and the source view make of LLVM's logs."""

import re
import unittest
from decimal import Decimal

import test_logs
from dumps import dumps_in
from program import ROOT, commands, run
from test_logs import DEBUG, PRESSURE, dump_after, renamed

EVERY_PASS = "".join(f"*** IR Dump After Pass {n} (pass{n}) ***\n" for n in range(16))


class LogTest(test_logs.LogTest):
    def said(self, log, *lines):
        return run(self.write(log), "--width", 200, *commands(*lines)).stdout

    def links(self, command, after, instruction):
        """The claims and passes of the answer about a line of the pressure log."""
        code = self.shown(PRESSURE, f"goto {after}", "show code")
        index = re.search(rf"(\d+) +{re.escape(instruction)}", code)[1]
        answer = self.shown(PRESSURE, f"goto {after}", f"{command} {index}")
        return re.findall(r"(?m)^ +\d+  (\S.*?)  +([\w-]+)(?: · .*)?$", answer)


class Moves(LogTest):
    def test_why_leads_through_moves_to_the_input(self):
        links = self.links("why", "end", "$r13 = MOV64rm $rdi")
        self.assertIn("$r13", links[0][0])
        self.assertEqual(links[-2:], [("it was moved", "machine-sink"),
                                      ("the instruction is in the input", "x86-isel")])

    def test_why_leads_through_a_blocks_moves(self):
        links = self.links("why", "end", "$rax = ADD64rr $rax, $r14")
        self.assertEqual(links[-3:], [("it was moved with its block", "block-placement"),
                                      ("it was moved with its block", "branch-folder"),
                                      ("the instruction is in the input", "x86-isel")])

    def test_what_moves_later_is_not_removed(self):
        for command in "why", "history":
            self.assertEqual(self.links(command, "start", "%3 = MOV64rm"),
                             self.links(command, "end", "$r13 = MOV64rm $rdi"))

    def test_history_has_every_place(self):
        links = self.links("history", "end", "$rax = ADD64rr $rax, $r14")
        self.assertEqual(links[0][1], "x86-isel")
        self.assertIn(("it is moved with its block", "branch-folder"), links)
        self.assertEqual(links[-1], ("it is moved with its block", "block-placement"))

    def test_a_block_that_moves_keeps_its_maker(self):
        self.assertEqual(self.links("why", "end", "bb.1:"),
                         [("it was moved", "block-placement"),
                          ("the block was made", "machine-sink")])

    def test_a_phis_copy_was_made_and_not_moved(self):
        links = self.links("why", "phi-node-elimination", "%27 = COPY")
        self.assertEqual(links[-1], ("the copy was made", "phi-node-elimination"))


class Costs(LogTest):
    def copies(self, log):
        return [(row["copies"], row["copy_cost"]) for row in self.export(log)[0]["passes"]]

    def test_a_lowered_copy_is_still_a_copy(self):
        before = dump_after("branch-folder")
        count, cost = self.copies(before)[0]
        self.assertEqual(count, before.count(" = COPY "))
        self.assertEqual(self.copies(PRESSURE)[-1][0], count)
        after = dump_after("postrapseudos")
        self.assertEqual(self.copies(before + after)[-1], (count, cost))
        narrow = before.replace("$rdi = COPY renamable $rbx", "$edi = COPY renamable $ebx")
        self.assertNotEqual(narrow, before)
        self.assertEqual(self.copies(narrow + after)[-1], (count, cost))
        line = "  $rdi = MOV64rr $rbx\n"
        twice = renamed(after.replace("  JCC_1", line + "  JCC_1", 1), "tailduplication")
        self.assertEqual(self.copies(before + after + twice)[-1][0], count + 1)

    def test_costs_add_up_and_bars_fit(self):
        for width in 80, 100:
            stats = self.output(self.write(PRESSURE), "--width", width, "-c", "show stats")
            rows = stats.partition("█ reloads")[2].splitlines()[1:]
            allocated = [row for row in rows if "–" not in row]
            self.assertTrue(allocated)
            for row in allocated:
                *parts, whole = map(Decimal, row.split()[1:5])
                self.assertEqual(sum(parts), whole)

    def test_the_change_in_cost_is_the_difference_shown(self):
        for limit in 4, 5, 6:
            said = run("sample:pressure", *commands(f"try k {limit}", "compare")).stdout
            rows = re.findall(r"(?m)^  (?:run \d|change)(?: +[-+\d]+){5} +([-+\d.]+)", said)
            first, second, change = map(Decimal, rows)
            self.assertEqual(second - first, change)


class Comparing(LogTest):
    def test_a_log_that_ends_early_is_no_result(self):
        start = PRESSURE.index(dump_after("greedy"))
        for log in PRESSURE[:start + 400], EVERY_PASS + PRESSURE[:start] + "Killed\n":
            said = self.said(PRESSURE, f"compare {self.write(log, 'cut.log')}")
            self.assertRegex(said, "Run 2 is incomplete: its log ends after ")
            self.assertIn("after greedy, which run 2 does not reach", said)
            self.assertNotRegex(said, r"(?m)^  change ")

    def test_a_function_before_the_cut_is_whole(self):
        log = PRESSURE + DEBUG[:DEBUG.index(dump_after("greedy", DEBUG)) + 300]
        for name, kind in ("pressure", "verdict"), ("gcd", "incomplete"):
            self.assertEqual(self.export(log, "-f", name)[1][-1]["kind"], kind)

    def test_a_failed_run_is_no_result(self):
        said = run("sample:search", *commands("try k 1", "compare")).stdout
        self.assertIn("Run 2 is incomplete: it fails in allocate", said)
        self.assertNotRegex(said, r"(?m)^  change ")

    def test_one_allocator_is_set_against_the_other(self):
        first, second = (dump.text for dump in dumps_in(DEBUG) if dump.name == "greedy")
        mine = DEBUG.replace(first + "\n" + second, first + second.replace("TEST32rr", "CMP32rr"))
        basic = DEBUG.replace(first + "\n" + second, renamed(second, "regallocbasic"))
        said = self.said(mine, f"compare {self.write(basic, 'basic.log')}")
        self.assertIn("differs after greedy in run 1 and regallocbasic in run 2", said)


class DebugInformation(LogTest):
    def test_the_plain_name_is_the_run_that_allocates(self):
        steps = self.export(DEBUG)[1]
        self.assertEqual({s["kind"] for s in steps if s["pass"] == "greedy.debug"}, {"debug"})
        self.assertEqual({s["pass"] for s in steps if s["kind"] == "assign"}, {"greedy"})
        for name in "greedy", "greedy.debug":
            heading = self.export(DEBUG, "--stop-after", name)[0]
            last = heading["passes"][-2]
            self.assertEqual(last["unchanged"] or last["name"], name)

    def test_the_list_of_functions_counts_no_debug_instruction(self):
        count = self.export(DEBUG)[0]["passes"][-1]["instructions"]
        self.assertRegex(self.shown(DEBUG, "show functions"), rf" {count} +gcd")

    def test_lines_and_variables(self):
        self.write((ROOT / "samples/source/20-gcd.c").read_text(), "gcd.c")
        log = DEBUG.replace("../../../samples/source/20-gcd.c", "gcd.c")
        file = f'!1 = !DIFile(filename: "gcd.c", directory: "{self.folder}")\n'
        for place in "start", "end":
            source = self.shown(file + log, f"goto {place}", "show source")
            self.assertRegex(source, r"gcd.c:8  int rest = a % b;\n(.*COPY.*\n)*.* CDQ")
            self.assertRegex(source, r"TEST32rr (\S+), .* \1 b")
        inlined = log.replace("gcd.c:8:22", "a b.h:3 @[ c.h:4:1 @[ gcd.c:9:2 ] ]")
        self.assertRegex(self.shown(inlined, "show source"), "a b.h:3 +inlined at gcd.c:9")
        self.assertIn("a log made with -g", self.shown(PRESSURE, "show source"))


class Messages(LogTest):
    def test_a_log_of_ir_alone(self):
        log = self.write("*** IR Dump After X (x) ***\ndefine void @f() {\n")
        self.assert_fails(1, "may end before instruction selection", log, "-c", "step")

    def test_try_names_no_flag(self):
        for change in "irc", "k 3", "phi late", "passes coalesce":
            result = self.assert_fails(2, "are LLVM's", self.write(PRESSURE), "-c", f"try {change}")
            self.assertNotIn(" -", result.stderr)


if __name__ == "__main__":
    unittest.main()
