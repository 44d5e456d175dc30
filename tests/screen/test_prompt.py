"""The readline prompt."""

import unittest
from pathlib import Path

from terminal import COUNT, TerminalTest


class Prompt(TerminalTest):
    def test_editing(self):
        self.open_count()
        self.type(":oto 漢3")
        self.press("Left", "BSpace", "C-a", "g")
        self.expect("^:goto 3$")
        self.assertEqual(self.tmux("display", "-p", "#{cursor_x}").strip(), "2")
        self.press("End", "M-b", "C-k", "2", "Enter")
        self.expect("step 2 of")

    def test_completion(self):
        self.open_count()
        self.type(":got\tphi\t")
        self.expect("^:goto phi-elim$")
        self.press("C-u")
        self.type("select %\t")
        self.expect("%0 +%1 +%2 +%3")
        self.type("1\r")
        self.expect("%1 gr32")

    def test_history_lasts(self):
        self.open_count()
        self.enter(":goto 3")
        self.enter(":goto 1")
        self.expect("step 1 of")
        self.press("q")
        self.expect_shell(0)
        self.open_count()
        self.press(":", "Up", "Up", "Enter")
        self.expect("step 3 of")
        self.press(":", "C-r", "1")
        self.expect("reverse-i-search.*goto 1")
        self.press("Enter")
        self.expect("step 1 of")

    def test_a_sequence_of_keys_ends_a_search_and_keeps_what_it_found(self):
        self.open_count()
        self.enter(":goto 1")
        for keys in ["C-x", "p"], ["Right"]:
            self.press(":", "C-r", "1")
            self.expect("reverse-i-search.*goto 1")
            self.press(*keys, "End", "0")
            self.expect("^:goto 10$")
            self.press("C-c")
            self.expect("←/→ step")

    def test_escape_and_ctrl_c_leave_the_prompt(self):
        self.open_count()
        for keys in (["Escape"], ["C-c"], ["C-r", "Escape"]):
            self.type(":quit")
            self.expect("^:quit")
            self.press(*keys)
            self.expect("←/→ step")
        self.enter(":step")
        self.expect("step 1 of")

    def test_leaving_the_prompt_takes_back_edits_of_the_history(self):
        self.open_count()
        self.enter(":goto 1")
        self.expect("step 1 of")
        self.press(":", "Up", "0", "Down", "Up")
        self.expect("^:goto 10$")
        self.press("Escape")
        self.expect("←/→ step")
        self.enter(":goto 2")
        self.expect("step 2 of")
        self.press(":", "Up", "Up")
        self.expect("^:goto 1$")

    def test_a_count_cannot_make_the_line_longer_than_its_limit(self):
        self.open_count()
        self.press(":", "M-9", "9999", "x")
        self.expect("too long for the prompt, which takes 4096 bytes")

    def test_a_count_or_a_search_may_be_left_unfinished(self):
        """Under the sanitizers, nothing has leaked at the end."""
        self.open_count()
        for key, shown in [("M-3", "arg: 3"), ("M-p", "^:: ")] * 2:
            self.type(":")
            self.press(key)
            self.expect(shown)
            self.press("Escape")
            self.expect("←/→ step")
        self.enter(":quit")
        self.expect_shell(0)

    def test_a_failed_search_from_an_edited_line_of_the_history(self):
        (self.folder / ".inputrc").write_text("set editing-mode vi\n")
        self.open_count()
        self.enter(":goto 1")
        self.expect("step 1 of")
        self.type(":\x1bkeys/\t\resc")
        self.press("Down", "C-d")
        self.enter(":goto 2")
        self.expect("step 2 of")
        self.press(":", "Up", "Up", "Up")
        self.expect("^:goto 1$")

    def test_escape_in_vi_mode(self):
        (self.folder / ".inputrc").write_text("set editing-mode vi\n")
        self.open_count()
        self.type(":goto 13")
        self.expect("^:goto 13$")
        self.press("Escape")
        self.wait(lambda: self.tmux("display", "-p", "#{cursor_x}") == "7\n", "the cursor go back")
        self.type("hx\r")
        self.expect("step 3 of")
        # With no pause after Esc. The second x makes readline leak: see tests/leaks.txt.
        self.type(":goto 256\x1bxx\r")
        self.expect("step 2 of")
        self.type(":")
        self.expect("esc esc cancels")
        self.press("Escape")
        self.expect("· esc cancels")
        self.type("k")
        self.expect("^:goto 2$")
        self.type("3")
        self.expect("arg: 3")
        self.press("Escape")
        self.expect("^:goto 2$")
        self.press("Escape")
        self.expect("←/→ step")
        self.enter(":goto 4")
        self.expect("step 4 of")
        self.enter(":quit")
        self.expect_shell(0)

    def test_a_paste_is_text_and_not_keys(self):
        self.open_count()
        self.paste("quit\nq")
        self.expect("^:quit q$")
        self.press("C-u")
        self.paste("goto" + " " * 200 + "4")
        self.expect("^ +4$")
        self.press("Enter")
        self.expect("step 4 of")

    def test_a_bad_file_leaves_the_trace_as_it_was(self):
        bad = Path(COUNT).read_text().replace("JCC_1 %bb.1", "JCC_1 %bb.9")
        (self.folder / "bad.mir").write_text(bad.split("---\nname: same")[0])
        self.open_count()
        self.press("Right", "Right")
        self.expect("step 2 of")
        before = self.screen()
        self.type(":open ba\t\r")
        self.expect("bad.mir:21:11: .*bb.9")
        self.press("x")
        self.expect("This is not a lesson")
        self.press("y")
        self.wait(lambda: self.screen() == before, "the trace as it was")

    def test_export(self):
        self.open_count()
        self.enter(":export ~/trace.jsonl")
        self.expect("Wrote")
        self.assertIn('"function":"count"', (self.folder / "trace.jsonl").read_text())


if __name__ == "__main__":
    unittest.main()
