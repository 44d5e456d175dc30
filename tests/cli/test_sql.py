"""`sql`, its views, and .csv."""

import csv
import io
import json
import re
import sqlite3
import unittest
from contextlib import closing

from program import ROOT, ProgramTest, commands, run

DOCS = (ROOT / "docs/reference/sql.md").read_text(encoding="utf-8")
QUERIES = re.findall(r"```sql\n(.*?)```", DOCS, re.DOTALL)
PRESSURE = ("sample:pressure", "-k", "4")
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
BUNDLED = """\
---
name: bundled
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    %0:gr32 = COPY $edi
    DBG_VALUE %0, $noreg
    BUNDLE implicit-def %1:gr32, implicit %0 {
      %1:gr32 = MOV32rr %0
    }
    $eax = COPY %1
    RET 0, $eax
...
"""


class SqlTest(ProgramTest):
    def ask(self, source, query, *before):
        """The header and the rows, by way of .csv."""
        path = self.folder / "result.csv"
        self.output(*source, *commands(*before, "sql " + query), "-o", path)
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    def saved(self, source, *before):
        path = self.folder / "saved.pwdb"
        self.output(*source, *commands(*before), "-o", path)
        return self.enterContext(closing(sqlite3.connect(path)))


class ViewsTest(SqlTest):
    def test_the_docs_list_every_view_and_column(self):
        documented = {}
        for name, columns in re.findall(r"^\| `(\w+)` \|[^|\n]+\|([^|\n]+)\|$", DOCS, re.MULTILINE):
            documented[name] = ", ".join(re.findall(r"`(\w+)`", columns))
        self.assertEqual(dict(self.ask(["sample:gcd"], "")[1:]), documented)

    def test_the_documented_queries_give_the_same_rows_in_another_client(self):
        self.assertEqual(len(QUERIES), 10)
        database = self.saved(PRESSURE, "goto allocate")
        for query in QUERIES:
            with self.subTest(query):
                ours = self.ask(PRESSURE, query, "goto allocate")[1:]
                spelled = "SELECT coalesce(CAST(? AS TEXT), '')"
                theirs = [
                    [database.execute(spelled, [value]).fetchone()[0] for value in row]
                    for row in database.execute(query).fetchall()
                ]
                self.assertTrue(ours)
                self.assertEqual(ours, theirs)

    def test_causes_are_earlier_steps_and_agree_with_jsonl(self):
        path = self.folder / "trace.jsonl"
        self.output(*PRESSURE, "-o", path)
        heading, *steps = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        names = {register["id"]: register["name"] for register in heading["registers"]}
        exported = [
            (step["step"], row["kind"], names.get(row["register"]), row["cause_step"] or None)
            for step in steps
            for row in step["decisions"]
        ]
        database = self.saved(PRESSURE)
        query = "SELECT step, decision, register, cause_step FROM causes"
        self.assertEqual(database.execute(query).fetchall(), exported)
        delays = [step - cause for step, _, _, cause in exported if cause]
        self.assertTrue(min(delays) >= 0 and max(delays) > 0)

    def test_another_client_finds_entries_by_their_index(self):
        plan = self.saved(PRESSURE).execute("EXPLAIN QUERY PLAN SELECT * FROM intervals")
        searches = [row[3] for row in plan if "stored_entries" in row[3]]
        self.assertTrue(searches and all("id=?" in search for search in searches), searches)

    def each_step(self, source, stride):
        """Yields a query function and what the views print, at one step after another."""
        database = self.saved(source)
        (last,) = database.execute("SELECT last_step FROM runs").fetchone()
        for step in [*range(0, last, stride), last]:
            database.execute("UPDATE stored_shown SET step = ?", [step])

            def shown(view, step=step):
                moves = commands(f"goto {step}", "full", f"show {view}")
                return self.output(*source, "--width", "1000", *moves)

            yield step, lambda query: database.execute(query).fetchall(), shown

    def check_intervals(self, rows, shown):
        spelled = {}
        for register, segment in rows("SELECT register, segment FROM intervals"):
            spelled.setdefault(register, {0: ""})[0] += segment
        for register, lanes, segment in rows("SELECT register, lanes, segment FROM subranges"):
            spelled[register][lanes] = spelled[register].get(lanes, "") + segment
        values = rows("SELECT register, value, def, is_phi FROM value_numbers")
        expected, expected_values = {}, []
        for register, text in re.findall(r"^  (\S+) (\[.*)", shown("intervals"), re.MULTILINE):
            parts = re.split(r" L([0-9A-F]{16}) ", text)
            lanes = [0, *(int(mask, 16) for mask in parts[1::2])]
            expected[register] = dict(zip(lanes, (part.split()[0] for part in parts[::2])))
            for value, slot, phi in re.findall(r"(\d+)@(\w+)(-phi)?", parts[0]):
                expected_values.append((register, int(value), slot, bool(phi)))
        self.assertEqual(spelled, expected)
        self.assertEqual(values, expected_values)

    def check_code(self, rows, shown):
        lines = dict(re.findall(r"^.[-+~ ] *(\d+) +(.*)", shown("code"), re.MULTILINE))
        first = "SELECT slot, text FROM instructions WHERE slot NOT NULL"
        code = dict(reversed(rows(first)))
        blocks = rows("SELECT start_slot, block, end_slot FROM blocks")
        self.assertEqual(sorted(map(int, lines)), sorted([*code, *(row[0] for row in blocks)]))
        for slot, text in [*code.items(), *(row[:2] for row in blocks)]:
            self.assertTrue(lines[str(slot)].startswith(text), (slot, text))
        outside = "NOT slot BETWEEN start_slot AND end_slot - 16"
        joined = "SELECT * FROM instructions JOIN blocks USING (block)"
        self.assertFalse(rows(f"{joined} WHERE {outside}"))
        for slot, block, _ in blocks:
            after = rows(f"SELECT successor FROM edges WHERE block = '{block}'")
            arrow = " ".join(["→", *(row[0] for row in after[:3])]) if after else ""
            self.assertIn(arrow, lines[str(slot)])
        for slot, register in rows("SELECT slot, register FROM operands WHERE kind = 'virtual'"):
            self.assertIn(register, code[slot])

    def check_assignments(self, rows, shown):
        placed = "SELECT register, assigned FROM assignments JOIN value_numbers USING (register)"
        found = re.findall(r"^  (\S+) [^ ·\d][^·\n]*(?:· in (\S+))?", shown("values"), re.MULTILINE)
        expected = {(register, where or None) for register, where in found if register != "value"}
        self.assertEqual(set(rows(placed)), expected)

    def check_history(self, step, rows):
        """A version that begins at this step is numbered as the step's own views are."""
        for history, now, columns, unmoved in (
            ("instruction_history", "instructions", "slot, block, text", "identity, text"),
            ("interval_history", "intervals", "register, start_slot, end_slot", "register"),
        ):
            began = rows(f"SELECT {columns} FROM {history} WHERE since = {step}")
            self.assertLessEqual(set(began), set(rows(f"SELECT {columns} FROM {now}")))
            held = rows(f"SELECT {unmoved} FROM {history} WHERE since <= {step} AND {step} < until")
            self.assertCountEqual(held, rows(f"SELECT {unmoved} FROM {now}"))

    def test_the_views_agree_with_the_screen(self):
        bundled = self.folder / "bundled.mir"
        bundled.write_text(BUNDLED)
        for source, stride in (
            (("sample:splitting",), 3),
            ((*PRESSURE, "--lanes", "on"), 19),
            ((bundled, "--target", "x86-64", "--passes", "intervals"), 9),
        ):
            for step, rows, shown in self.each_step(source, stride):
                self.check_intervals(rows, shown)
                self.check_code(rows, shown)
                self.check_assignments(rows, shown)
                self.check_history(step, rows)

    def test_steps_agree_with_the_export(self):
        heading, steps = self.trace(*PRESSURE)
        names = {row["id"]: row["name"] for row in heading["registers"]}
        database = self.saved(PRESSURE)
        chief = [names[step["registers"][0]] if step["registers"] else None for step in steps]
        self.assertEqual(
            database.execute("SELECT * FROM steps").fetchall(),
            [
                (step["step"], step["pass"], step["kind"], step["rule"], register, step["text"])
                for step, register in zip(steps, chief)
            ],
        )
        self.assertEqual(
            database.execute("SELECT * FROM step_registers").fetchall(),
            [(step["step"], names[reg]) for step in steps for reg in step["registers"]],
        )
        self.assertEqual(
            database.execute("SELECT step, kind, text FROM step_details").fetchall(),
            [(s["step"], line["kind"], line["text"]) for s in steps for line in s["details"]],
        )


class CommandTest(SqlTest):
    def test_it_only_reads(self):
        other = self.folder / "other.db"
        for statement in (
            "DELETE FROM steps",
            "DELETE FROM main.steps",
            "WITH x AS (SELECT 1) UPDATE virtuals SET weight = 0 RETURNING *",
            "DROP VIEW steps",
            "CREATE TEMP TABLE t (x)",
            f"ATTACH '{other}' AS other",
            f"VACUUM INTO '{other}'",
            "PRAGMA journal_mode = WAL",
            "BEGIN",
        ):
            self.assert_fails(2, "only reads", "sample:gcd", "-c", "sql " + statement)
        self.assert_fails(2, "not authorized", "sample:gcd", "-c", "sql SELECT load_extension('x')")
        self.assert_fails(2, "one query", "sample:gcd", "-c", "sql SELECT 1; DELETE FROM masks")
        self.assertFalse(other.exists())

    def test_a_mistake_says_where_to_look(self):
        self.assert_fails(2, "lists the views", "sample:gcd", "-c", "sql SELECT * FROM step")
        self.assert_fails(2, 'near "FORM"', "sample:gcd", "-c", "sql SELECT * FORM steps")

    def test_memory_is_bounded(self):
        sorted_for_ever = ENDLESS + "SELECT zeroblob(100000) || i AS x FROM n ORDER BY x"
        self.assert_fails(1, "256 MB", "sample:gcd", "-c", "sql " + sorted_for_ever)
        self.assert_fails(1, "4 MB", "sample:gcd", "-c", "sql SELECT zeroblob(5000000)")

    def test_an_endless_result_is_cut_short_but_an_export_is_whole(self):
        path = self.folder / "many.csv"
        result = run("sample:gcd", "-c", f"sql {ENDLESS} SELECT i FROM n LIMIT 100002", "-o", path)
        self.assertIn("Only the first rows", result.stderr)
        self.assertEqual(result.stdout.split()[-1], "100000")
        self.assertEqual(path.read_text().split()[-1], "100002")

    def test_the_trace_is_as_it_was_after_a_query(self):
        after = commands("goto end", "show code", "show steps")
        asked = self.output("sample:gcd", "-c", "sql SELECT 1 AS x; -- one", *after)
        self.assertEqual(asked, "  x\n  1\n" + self.output("sample:gcd", *after))

    def test_a_row_leads_to_its_step_or_slot(self):
        to_step = commands("sql SELECT last_step FROM passes WHERE pass = 'phi-elim'", "choose")
        self.assertIn("\nstep 13 of", self.output("sample:gcd", *to_step, "-c", "show step"))
        to_slot = commands("sql SELECT 32 AS slot", "choose", "choose", "next def", "why")
        self.assertIn("%4", self.output("sample:gcd", *to_slot).splitlines()[2])

    def test_a_table_that_cannot_fit_becomes_records(self):
        shown = self.output("sample:gcd", "--width", "40", "-c", "sql SELECT * FROM runs")
        self.assertRegex(shown, r"\n  function +gcd\n")


class CsvTest(SqlTest):
    def test_the_steps(self):
        path = self.folder / "steps.csv"
        self.output("sample:gcd", *commands("goto 3", "note a, b"), "-o", path, "--at", "2..4")
        rows = list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))
        steps = self.trace("sample:gcd")[1][2:5]
        self.assertEqual([row["text"] for row in rows], [step["text"] for step in steps])
        self.assertEqual([row["note"] for row in rows], ["", "a, b", ""])

    def test_text_stays_text_and_numbers_stay_numbers(self):
        query = """SELECT '=cmd|x' AS "=a", ' @x' b, '-1' c, -1 d, 2.5 e, NULL f, x'00ff' g,
            '</script>"\\%s,漢' || char(10) h, char(27, 155) || '[2J' i"""
        path = self.folder / "odd.csv"
        shown = self.output("sample:gcd", "-c", "sql " + query, "-o", path)
        self.assertEqual(
            path.read_bytes().decode(),
            '"\'=a","b","c","d","e","f","g","h","i"\r\n'
            '"\'=cmd|x","\' @x","\'-1",-1,2.5,,"x\'00ff\'","</script>""\\%s,漢\n","��[2J"\r\n',
        )
        self.assertIn('</script>"\\%s,漢', shown)
        self.assertIn("��[2J", shown)

    def test_a_result_is_of_the_step_at_which_it_was_asked(self):
        path = self.folder / "step.csv"
        moves = commands("goto 7", "sql SELECT step FROM shown", "step")
        self.output("sample:gcd", *moves, "-o", path)
        self.assertEqual(path.read_text().split(), ['"step"', "7"])
        self.assert_fails(2, "no result", "sample:gcd", "-o", path, "--view", "sql")


if __name__ == "__main__":
    unittest.main()
