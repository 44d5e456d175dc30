"""Ranking functions and spill code, comparing compilers, and --baseline."""

import json
import re
import shutil
import unittest

from program import ROOT, ProgramTest, commands, run

WATCHED = ROOT / "tests/cli/logs/watched.log"
GCD = ROOT / "tests/cli/logs/gcd-debug.log"
SOURCE = ROOT / "samples/source/25-pressure.c"
HAS_LLVM = any(shutil.which(f"clang-{n}") and shutil.which(f"llc-{n}") for n in range(14, 23))

# With two registers, `once` has the most reloads, and `loop` the costliest.
THREE = """\
@tiny(a: int): int { ret a; }
@once(a: int): int {
  b: int = add a a; c: int = mul a b; d: int = add b c; e: int = mul c d; f: int = add d e;
  g: int = mul e f; h: int = add g a; h: int = add h b; h: int = add h c; h: int = add h d;
  h: int = add h e; h: int = add h f; ret h;
}
@loop(a: int): int {
  b: int = add a a; c: int = mul a b;
.top:
  c: int = add c a; c: int = add c b; t: bool = lt c a; br t .top .out;
.out:
  ret c;
}
"""


class RankingTest(ProgramTest):
    NAME = "three.bril"

    def shown(self, *arguments):
        result = run("--width", 200, *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def stats(self, *arguments):
        lines = self.shown(*arguments, "--emit", "stats").splitlines()
        return {row["function"]: row for row in map(json.loads, lines)}

    def test_functions_sort_by_each_figure_of_the_stats(self):
        file = self.write(THREE)
        stats = self.stats(file, "-k", 2)
        for row in stats.values():
            row["cost"] = row["copy_cost"] + row["spill_cost"] + row["reload_cost"]
        firsts = set()
        for column in ("cost", "reloads", "reload-cost", "spills", "spill-cost", "copies"):
            command = "show functions" if column == "cost" else f"sort {column}"
            _, heading, *rows = self.shown(file, "-k", 2, "-c", command).splitlines()
            key, place = column.replace("-", "_"), heading.split().index(column)
            names = [row.split()[-1] for row in rows]
            self.assertEqual(names, sorted(stats, key=lambda name: -stats[name][key]), column)
            for name, row in zip(names, rows):
                wanted = stats[name][key]
                self.assertAlmostEqual(float(row.split()[place]), wanted, delta=wanted / 100)
            firsts.add(names[0])
        self.assertLessEqual({"once", "loop"}, firsts)
        self.assert_fails(2, "sort takes one of cost, reloads", file, "-c", "sort colour")

    def test_spills_add_up_to_the_stats(self):
        for arguments in (("sample:pressure", "-k", 4), (WATCHED,), (GCD,)):
            (stats,) = self.stats(*arguments).values()
            shown = self.shown(*arguments, "-c", "show spills")
            rows = re.findall(r"(?m)^ +([\d.e+-]+)  (reload|spill|copy) ", shown)
            costs = [float(cost) for cost, _ in rows]
            self.assertEqual(costs, sorted(costs, reverse=True))
            for kind, count in (("reload", "reloads"), ("spill", "spills"), ("copy", "copies")):
                own = [float(cost) for cost, name in rows if name == kind]
                self.assertEqual(len(own), stats[count], (arguments, kind))
                self.assertAlmostEqual(sum(own), stats[f"{kind}_cost"], delta=sum(own) / 100)

    def test_three_keys_lead_from_the_list_to_the_costliest_reload(self):
        keys = commands("show functions", "choose", "show spills", "why")
        shown = self.shown(self.write(THREE), "-k", 2, *keys)
        self.assertRegex(shown, r"\d  reload +\S+ +.top loop 1")
        self.assertIn("the reload was made when", shown)

    def test_spills_are_not_counted_with_no_allocator(self):
        shown = self.shown("sample:gcd", "--passes", "none", "-c", "show spills")
        self.assertIn("No allocator was seen to run", shown)

    def test_an_allocator_that_changes_nothing_has_still_run(self):
        dumps = re.split(r"(?m)^(?=# \*\*\* IR Dump)", GCD.read_text())
        body = next(dump for dump in dumps if "(virtregrewriter)" in dump).split("\n", 1)[1]
        names = ("machine-scheduler", "greedy", "virtregrewriter")
        log = "".join(f"# *** IR Dump After A Pass ({name}) ***:\n{body}" for name in names)
        file = self.write(log, "idle.log")
        (stats,) = self.stats(file).values()
        self.assertEqual((stats["spills"], stats["reload_cost"]), (0, 0))
        self.assertIn("reloads 0", self.shown(file, "-c", "show spills"))

    def test_flags_do_not_part_two_logs(self):
        log = WATCHED.read_text()
        plain = log.replace(" nsw ", " ").replace(" nuw ", " ").replace("killed ", "")
        self.assertNotEqual(plain, log)
        shown = self.shown(WATCHED, "-c", f"compare {self.write(plain, 'plain.log')}")
        self.assertIn("The code is the same after every pass.", shown)

    def test_compare_all_lists_the_functions_that_changed(self):
        other = self.write(THREE.replace("c: int = add c b; ", ""), "other.bril")
        steps = commands(f"compare all {other}", "choose")
        shown = self.shown(self.write(THREE), "-k", 2, *steps)
        self.assertIn("1 function changed", shown)
        self.assertRegex(shown, r"(?m)^ +-[\d.]+ .* → .* loop$")
        self.assertIn("where the gap changes", shown)

    def test_a_baseline_fails_only_when_spill_cost_rises(self):
        file = self.write(THREE)
        tight, roomy = (self.shown(file, "-k", k, "--emit", "stats") for k in (2, 9))
        check = (file, "--emit", "stats", "--baseline")
        untidy = "\ufeff\n" + tight.replace("\n", "\r\n\r\n").rstrip()
        self.assertEqual(self.output(*check, self.write(untidy, "old.jsonl"), "-k", 2), "")
        self.assertRegex(self.output(*check, self.write(tight, "old.jsonl"), "-k", 9), r"-> 0")
        old = self.write(roomy, "old.jsonl")
        result = self.assert_fails(1, "rose in 2 functions: loop, once", *check, old, "-k", 2)
        self.assertRegex(result.stdout, r"^loop: reloads 0 -> \d")
        self.assertEqual(self.output(*check, old, "-k", 9, "-f", "once"), "")

    def test_a_bad_baseline_is_refused(self):
        file = self.write(THREE)
        good = self.shown(file, "--emit", "stats")
        for text, words in (
            ("", "lists no function"),
            (good + "{\n", "old.jsonl:4:1: this is not a line"),
            ('{"function":"a\\', "old.jsonl:1:1: this is not a line"),
            (good.replace('"copies":', '"copies":-1,"x":'), "old.jsonl:1:1"),
            (good.replace('"function":"', '"function":"x'), "none of these functions"),
        ):
            old = self.write(text, "old.jsonl")
            self.assert_fails(1, words, file, "--emit", "stats", "--baseline", old)
        self.assert_fails(2, "goes with --emit stats", file, "--baseline", old)

    def test_only_source_can_be_compiled_again(self):
        self.assert_fails(2, "needs an open file of C", "sample:gcd", "-c", "try llvm")

    @unittest.skipUnless(HAS_LLVM, "needs clang and llc")
    def test_llvm_beside_passwalk(self):
        source = (SOURCE, "--target", "x86-64")
        steps = ("try llvm", "compare", "try -regalloc=greedy", "try -regalloc=basic", "runs")
        shown = self.shown(*source, "-k", 4, *commands(*steps))
        self.assertRegex(shown, r"(?m)^  [a-e] +1 spill.* not spilled +-")
        basic = self.stats(*source, "--llvm", "--llc-flag", "-regalloc=basic")["pressure"]
        counts = " +".join(str(basic[name]) for name in ("copies", "spills", "reloads"))
        self.assertRegex(shown, rf"(?m)\*4 +{counts} +\S+ +llvm -regalloc=basic$")

    @unittest.skipUnless(HAS_LLVM, "needs clang and llc")
    def test_a_project_under_llvm(self):
        entry = {"directory": ".", "file": str(SOURCE), "command": "cc -O2 --target=x86_64-linux"}
        self.write(json.dumps([entry]), "compile_commands.json")
        project = ("-p", self.folder, "--llvm")
        old = self.write(self.shown(*project, "--emit", "stats"), "old.jsonl")
        self.assert_fails(1, "rose in 1 function: pressure", *project, "--emit", "stats",
                          "--baseline", old, "--", "-m32")
        shown = self.shown(*project, *commands("compare all -- -m32", "choose"))
        self.assertRegex(shown, r"(?s)1 function changed.*pressure  25-pressure.c.*gap changes")

    @unittest.skipUnless(HAS_LLVM, "needs clang and llc")
    def test_a_file_that_llvm_gives_up_on_is_a_failure(self):
        self.write('int f(void) { return 1; }\nvoid g(void) { __asm__("no such thing"); }\n', "a.c")
        entry = {"directory": ".", "file": "a.c", "command": "cc -O2 -fintegrated-as"}
        self.write(json.dumps([entry]), "compile_commands.json")
        self.assert_fails(1, "list is not whole", "-p", self.folder, "--llvm", "--emit", "stats")


if __name__ == "__main__":
    unittest.main()
