"""The file that is kept from each version of the saved format opens whole."""

import csv
import shutil
import sqlite3
import unittest
from contextlib import closing

from program import ROOT, ProgramTest, commands, run

# Version 1 has 0 where there is no figure yet; test_verdicts_of_passes.py covers those.
SPILL_FIGURES = {"spills", "reloads", "rematerialised", "spill_cost", "reload_cost"}


class KeptFile:
    def setUp(self):
        super().setUp()
        self.kept = ROOT / f"tests/cli/version-{self.version}.pwdb"
        self.path = shutil.copy(self.kept, self.folder / "copy.pwdb")

    def ours(self, path, query, *before):
        result = self.folder / "result.csv"
        self.output(path, *commands(*before, "sql " + query), "-o", result)
        with result.open(encoding="utf-8", newline="") as file:
            return sorted(list(csv.reader(file))[1:])

    def assert_shows_what_the_file_holds(self, path, run_number):
        """The file's own views were written by the release that saved it."""
        with closing(sqlite3.connect(":memory:")) as database:
            with closing(sqlite3.connect(self.path)) as file:
                file.backup(database)
            database.execute("UPDATE stored_shown SET run = ?, step = 9", [run_number])
            names = "SELECT name FROM sqlite_master WHERE type = 'view' AND name NOT GLOB 'raw_*'"
            views = [name for (name,) in database.execute(names)]
            self.assertGreaterEqual(len(views), 18)
            for view in views:
                columns = [row[1] for row in database.execute(f"PRAGMA table_info({view})")]
                spelled = ", ".join(
                    f"quote(coalesce({name}, 0) + 0.0)"
                    if name in SPILL_FIGURES and self.version == 1
                    else f"hex(quote({name}))"
                    for name in columns
                )
                query = f"SELECT {spelled} FROM {view}"
                theirs = sorted(list(row) for row in database.execute(query))
                with self.subTest(view):
                    ours = self.ours(path, query, f"runs {run_number} 9")
                    self.assertEqual(ours, theirs)

    def test_it_is_of_its_version(self):
        with closing(sqlite3.connect(self.path)) as database:
            self.assertEqual(database.execute("PRAGMA user_version").fetchone(), (self.version,))

    def test_every_view_gives_what_the_file_holds(self):
        self.assert_shows_what_the_file_holds(self.path, 1)

    def test_saving_it_again_loses_nothing(self):
        again = self.folder / "again.pwdb"
        self.output(self.path, "-o", again)
        self.assert_shows_what_the_file_holds(again, 2)

    def test_it_opens_where_it_was_left_with_no_warning(self):
        result = run(self.path, "-c", "show step")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("step 5 of", result.stdout)
        self.assertIn(f"Kept since version {self.version}.", result.stdout)
        marks = self.ours(self.path, "SELECT run, step, name FROM bookmarks")
        self.assertEqual(marks, [["1", "3", "early"], ["2", "5", ""]])

    def test_using_it_does_not_change_it(self):
        used = commands("goto end", "show code", "show graph", "run", "compare", "try -k 3")
        self.assert_fails(0, "Run 3 parts from run 2", self.path, *used)
        self.assertEqual(self.path.read_bytes(), self.kept.read_bytes())
        self.assertEqual(list(self.folder.iterdir()), [self.path])


class Version1(KeptFile, ProgramTest):
    version = 1

    def test_its_migration_may_work_only_as_long_as_its_size_warrants(self):
        many = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 9000) "
        with closing(sqlite3.connect(self.path)) as database:
            database.executescript(
                f"{many} INSERT INTO stored_passes (run, id, name, first_step, last_step, "
                "instructions, phis, copies) SELECT 1, i, 'ssa', 9, 9, 0, 0, 0 FROM n; "
                f"{many} INSERT INTO stored_virtuals (run, until, register, since, class, parent, "
                "merged_into, assigned, spill_slot, priority) "
                "SELECT 1, 1, i, 0, 1, 0, 0, 0, 0, 0 FROM n; "
                f"{many} INSERT INTO stored_registers SELECT 1, i, 'x.1', '', '', '[]', '[]' FROM n"
            )
        self.assert_fails(1, "interrupted", self.path, "-c", "show step")


class Version2(KeptFile, ProgramTest):
    version = 2

    def test_it_has_causes_and_operands(self):
        for rows in "causes", "raw_instructions WHERE operands != '[]'":
            self.assertTrue(self.ours(self.path, "SELECT * FROM " + rows))

    def test_its_breakpoint_comes_back(self):
        self.assertIn("kind spill", self.output(self.path, "-c", "show breakpoints"))


if __name__ == "__main__":
    unittest.main()
