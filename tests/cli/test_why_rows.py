"""`why` on a row of a query's result gives what asking by name does, at the row's step."""

import unittest

from program import ProgramTest, commands, run

SAMPLE = "sample:splitting"


class Rows(ProgramTest):
    def cells(self, *lines):
        return self.output(SAMPLE, *commands(*lines)).splitlines()[2].split()

    def assert_explains(self, before, query, named):
        """Of the second row, so that the cursor matters."""
        asked = commands(*before, f"sql {query} LIMIT 2")
        table = run(SAMPLE, *asked).stdout
        for command in ("why", "history"):
            wanted = run(SAMPLE, *commands(*before, *named[:-1], f"{command} {named[-1]}"))
            got = run(SAMPLE, *asked, *commands("down all", command))
            self.assertEqual((got.returncode, wanted.returncode), (0, 0), got.stderr)
            self.assertEqual(got.stdout[len(table):], wanted.stdout)

    def test_a_register_under_any_heading(self):
        for column in ("register", "register AS r"):
            query = f"SELECT {column}, assigned FROM assignments"
            self.assert_explains(["goto end"], query, self.cells("goto end", "sql " + query)[:1])

    def test_an_instruction(self):
        rows = "FROM instructions WHERE role <> 'input'"
        slot = self.cells("goto end", "sql SELECT slot " + rows)
        for columns in ("*", "slot, subject", "identity"):
            self.assert_explains(["goto end"], f"SELECT {columns} {rows}", slot)

    def test_a_step(self):
        rows = "FROM steps WHERE kind = 'assign'"
        step, register = self.cells("sql SELECT step, register " + rows)
        for columns in ("*", "step, text"):
            self.assert_explains([], f"SELECT {columns} {rows}", [f"goto {step}", register])

    def test_a_step_of_another_run(self):
        rows = "FROM steps WHERE kind = 'assign'"
        step, register = self.cells("sql SELECT step, register " + rows)
        self.assert_explains(["try k 4"], f"SELECT 1 AS run, step {rows}",
                             [f"runs 1 {step}", register])

    def test_a_row_about_nothing(self):
        for query, words in (("SELECT 1", "names no register"), ("", "no row"),
                             ("SELECT 1 WHERE 0", "no row"),
                             ("SELECT 99999 AS identity, 99999 AS slot", "names no register")):
            self.assert_fails(2, words, SAMPLE, *commands("sql " + query, "why"))


if __name__ == "__main__":
    unittest.main()
