"""Exporting from the prompt, and what the real terminal shows beside what is exported."""

import json
import re
import unittest

from terminal import ROOT, TerminalTest

HOSTILE = ROOT / "tests/cli/hostile.json"


class Export(TerminalTest):
    def test_a_recording_replays_as_the_screen_that_it_records(self):
        self.start("sample:swap")
        self.expect("step 0 of")
        self.press("Right", "Right", "Right")
        self.expect("step 3 of")
        screen = self.screen("-e")
        self.enter(":export my walk.cast at ..here size 80x24")
        self.expect("Wrote steps 0 to 3 to my walk.cast")
        self.press("Escape")
        self.wait(lambda: self.screen("-e") == screen, "what it did before")
        self.press("q")
        self.expect(r"^ready\$$")

        lines = (self.folder / "my walk.cast").read_text(encoding="utf-8").splitlines()
        header, *events = map(json.loads, lines)
        self.assertEqual([header[key] for key in ("version", "width", "height")], [2, 80, 24])
        times = [event[0] for event in events]
        self.assertEqual(times, sorted(times))
        output = "".join(data for _, kind, data in events if kind == "o")
        (self.folder / "output").write_text(output, encoding="utf-8")
        self.enter("cat output; read")
        self.wait(lambda: self.screen("-e") == screen, f"the screen again:\n{screen}")

    def test_tab_completes_the_choices(self):
        self.start("sample:gcd")
        self.expect("step 0 of")
        self.type(":export a b.dot v\tdom\tat coa\t")
        self.expect("export a b.dot view dominators at coalesce")
        self.press("Enter")
        self.expect(r"Wrote step \d+ to a b.dot")
        self.assertIn("digraph dominators", (self.folder / "a b.dot").read_text())
        self.enter(":export a b.dot at 3")
        self.expect("Replaced a b.dot with step 3")

    def test_hostile_names_stay_text(self):
        self.start(HOSTILE)
        self.expect(re.escape("</script>\"\\N%d=cmd\ufffd[31m漢字"))
        self.expect(re.escape("<b>漢\ufffd]0;x\ufffd`*"))
        self.assertNotEqual(self.tmux("display", "-p", "#{pane_title}").strip(), "x")
        self.press("q")
        self.expect_shell(0)


if __name__ == "__main__":
    unittest.main()
