"""Unsaved work outlasts the program, and two instances do not undo each other's saves."""

import os
import signal
import subprocess
import unittest

from terminal import PROGRAM, TerminalTest

SOURCE = "func f(n):\ns = n * n\nt = s + n\nreturn t\nfunc g(n):\nu = n + 1\nreturn u\n"
OFFER = "Unsaved work from"


class Recovery(TerminalTest):
    def setUp(self):
        super().setUp()
        (self.folder / "a.tac").write_text(SOURCE)

    def open(self, *arguments, before=""):
        wrapper = before + """ sh -c 'echo $$ > pid; exec "$@"' sh"""
        self.start(*(arguments or ("a.tac", "-f", "f")), before=wrapper)
        self.expect("passwalk ›.*a.tac|step \\d+ of")

    def note(self, text):
        self.enter(":note " + text)
        self.expect("◆ .*" + text)

    def kill(self, number=signal.SIGTERM):
        os.kill(int((self.folder / "pid").read_text()), number)
        self.expect(r"^ready\$$")

    def quit(self, *keys):
        self.press("q", *keys)
        self.expect(r"^ready\$$")

    def left(self):
        return list(self.folder.glob(".local/state/passwalk/recovery/*"))

    def batch(self, *arguments):
        environment = {**os.environ, "XDG_STATE_HOME": str(self.folder / ".local/state")}
        return subprocess.run([PROGRAM, *arguments], cwd=self.folder, env=environment,
                              capture_output=True, encoding="utf-8")

    def test_signals_one_after_another(self):
        (self.folder / "link.tac").symlink_to("a.tac")
        self.open()
        self.enter(":break allocate")
        self.enter(":try k 3 irc")
        self.enter(":goto 2")
        self.note("Mine")
        for number in (signal.SIGHUP, signal.SIGTERM):
            self.kill(number)
            self.open("./link.tac", "-f", "g")
            self.expect(OFFER + r".*1 note, 1 what-if and 1\s+breakpoint on f")
            self.enter(":recover")
            self.expect("Recovered")
            self.press("B")
            self.expect("pass allocate")
            self.enter(":sql SELECT run, step, note, options FROM bookmarks JOIN runs USING (run)")
            self.expect(r"2 +2 +Mine +-a irc -k 3")
            self.assertEqual([path.stat().st_mode & 0o777 for path in self.left()], [0o600])
        self.enter(":save t")
        self.expect("Wrote")
        self.assertEqual(self.left(), [])

    def test_out_of_memory(self):
        if self.batch("--version").stdout != subprocess.getoutput(
            f"ulimit -v 200000; {PROGRAM} --version"
        ) + "\n":
            self.skipTest("a sanitized build does not start under a limit on memory")
        (self.folder / "endless.tac").symlink_to("/dev/zero")
        self.open(before="ulimit -v 200000;")
        self.note("Mine")
        self.enter(":compare endless.tac")
        self.expect("out of memory")
        self.open()
        self.enter(":recover")
        self.expect("Recovered 1 note")

    def test_it_stays_on_offer_until_it_is_discarded(self):
        self.open()
        self.note("Mine")
        self.kill()
        self.open()
        self.expect(OFFER)
        self.quit()
        self.open("sample:gcd")
        self.assertNotIn(OFFER, self.screen())
        self.enter(":open a.tac")
        self.expect(OFFER)
        self.enter(":recover discard")
        self.expect("Deleted 1 note")
        self.assertEqual(self.left(), [])

    def test_what_is_in_use_or_given_up_is_not_offered(self):
        self.open()
        self.note("Mine")
        self.assertIn("nothing was left", self.batch("a.tac", "-c", "recover discard").stderr)
        self.assertEqual(len(self.left()), 1)
        self.quit("q")
        self.assertEqual(self.left(), [])

    def test_a_script_recovers_after_the_input_and_the_options_changed(self):
        self.open()
        self.enter(":goto end")
        self.enter(":bookmark last")
        self.note("Mine")
        self.kill()
        (self.folder / "a.tac").write_text("func f(n):\nreturn n\n")
        self.batch("sample:gcd", "-o", "other.pwdb")
        for more, left in (([], 1), (["-c", "open other.pwdb"], 1), (["-o", "t.pwdb"], 0)):
            result = self.batch("a.tac", "-k", "3", "-c", "recover", "-c", "show bookmarks", *more)
            self.assertIn("last: Mine (Written at a step that read:", result.stdout)
            self.assertEqual(len(self.left()), left)

    def test_notes_after_a_save_are_offered_on_the_saved_trace(self):
        self.open()
        self.note("First")
        self.enter(":save t")
        self.note("First and more")
        self.kill()
        self.open("t.pwdb")
        self.enter(":recover")
        self.expect("Recovered")
        self.press("Escape")
        self.expect("◆ First and more *$")

    def test_notes_on_a_file_that_was_compared(self):
        (self.folder / "b.tac").write_text(SOURCE.replace("+", "-"))
        self.open()
        for command in ("compare b.tac", "runs 2", "try k 2", "goto 1"):
            self.enter(":" + command)
        self.note("Mine")
        self.kill()
        query = "sql SELECT run, note, file, options FROM bookmarks JOIN runs USING (run)"
        self.assertRegex(self.batch("a.tac", "-c", "recover", "-c", query).stdout,
                         r"3 +Mine +\S*b\.tac +-k 2")

    def test_a_damaged_file_is_passed_over(self):
        self.open()
        self.note("Mine")
        self.kill()
        path, = self.left()
        whole = path.read_bytes()
        for length in range(0, len(whole), 5):
            path.write_bytes(whole[:length])
            self.assertIn(self.batch("a.tac", "-c", "recover").returncode, (0, 1))

    def test_a_state_folder_that_cannot_be_written(self):
        self.open(before=f"XDG_STATE_HOME={self.folder}/a.tac")
        self.press("m")
        self.expect("No recovery file can be kept")

    def test_two_instances_save_one_file(self):
        self.batch("a.tac", "-o", "t.pwdb")
        self.open("t.pwdb")
        self.note("Mine")
        self.assertEqual(self.batch("t.pwdb", "-c", "note Theirs", "-c", "save").returncode, 0)
        self.enter(":save")
        self.expect("saved from elsewhere meanwhile, with 1 note")
        self.assertIn("Theirs", self.batch("t.pwdb", "-c", "show bookmarks").stdout)
        self.press("q")
        self.expect("notes are not saved")

    def test_quitting_warns_of_what_ifs_but_not_of_a_comparison(self):
        self.open()
        self.enter(":compare g")
        self.quit()
        self.open()
        self.enter(":try irc")
        self.press("q")
        self.expect("what-ifs are not saved")
        self.enter(":save t")
        self.quit()
        self.open("t.pwdb")
        self.quit()


if __name__ == "__main__":
    unittest.main()
