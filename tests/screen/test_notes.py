"""Queries, notes and saving on a real terminal."""

import unittest

from terminal import TerminalTest


class NotesTest(TerminalTest):
    def test_a_note_is_edited_guarded_and_kept(self):
        self.open_count()
        self.press("Right", "M")
        self.expect(r"^:note")
        self.enter("Look")
        self.expect("◆ Look")
        self.press("M")
        self.expect(r"^:note Look")
        self.enter(" here")
        self.press("q")
        self.expect("notes are not saved")
        self.enter(":save kept")
        self.expect(r"Wrote kept\.pwdb")
        self.press("q")
        self.expect_shell(0)
        self.start("kept.pwdb")
        self.expect("step 1 of")
        self.expect("◆ Look here")

    def test_insisting_loses_the_marks(self):
        self.open_count()
        self.press("m")
        self.enter(":function same")
        self.expect("notes are not saved")
        self.enter(":function same")
        self.expect("› same")
        self.press("m", "q", "Right", "q")
        self.expect("notes are not saved")
        self.press("q")
        self.expect_shell(0)

    def test_w_explains_a_row_of_a_result(self):
        self.open_count()
        self.enter(":sql SELECT 20 AS step, '%1' AS register UNION ALL SELECT 21, '%3'")
        self.expect("2 rows")
        self.press("Down", "w")
        self.expect(r"step 21 of[\s\S]*Why does %3")

    def test_ctrl_c_ends_a_query_and_the_next_one_works(self):
        self.open_count(before="TERM=xterm-256color")
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT sum(i) FROM n"
        self.enter(":sql " + endless)
        self.expect("running the query")
        self.press("C-c")
        self.expect_gone("running the query")
        self.enter(":sql SELECT step, 'row' || step AS name FROM steps WHERE step IN (3, 5)")
        self.expect("2 rows")
        self.press("Down", "Enter")
        self.expect("step 5 of")
        self.press("Escape")
        self.expect("row3")
        self.click("3  row3")
        self.expect("step 3 of")


if __name__ == "__main__":
    unittest.main()
