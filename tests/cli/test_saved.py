"""Saved traces, bookmarks, and writing a file whole or not at all."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
import unittest
from contextlib import closing
from pathlib import Path

from program import COUNT, PROGRAM, ROOT, ProgramTest, commands, run, sample_names

ODD = "</script> \"a\" 'b' \\ %s%n =cmd 漢字"


class SavedTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "saved.pwdb"

    def save(self, *arguments):
        self.output(*(arguments or ["sample:gcd"]), "-o", self.path)
        return self.path.read_bytes()

    def change(self, script):
        with closing(sqlite3.connect(self.path)) as database:
            database.executescript(script)

    def words(self, *arguments):
        return " ".join(self.output(*arguments).split())

    def assert_refused(self, words):
        self.assert_fails(1, words, self.path, "-c", "show code")


class ReopeningTest(SavedTest):
    def test_every_sample_reopens_as_it_was(self):
        variants = ([], ["-a", "irc", "-k", "5"], ["-a", "linear-scan", "--phi", "late", "-k", "6"])
        before, after = self.folder / "before.jsonl", self.folder / "after.jsonl"
        for index, sample in enumerate(sample_names()):
            with self.subTest(sample):
                options = variants[index % 3] if index >= 13 else []
                shown = commands("show step", "show code")
                written = ("-o", before, "-o", self.path)
                first = self.output(sample, *options, "-c", "step 2", *shown, *written)
                self.assertEqual(self.output(self.path, *shown, "-o", after), first)
                self.assertEqual(before.read_bytes(), after.read_bytes())

    def test_saving_again_changes_nothing(self):
        first = self.save("sample:splitting", *commands("goto 4", "note x"))
        self.assertEqual(self.save(self.path), first)

    def test_runs_keep_their_options_and_steps(self):
        tries = commands("goto 9", "try -k 4", "try spill %12", "goto 6")
        after = commands("sql SELECT * FROM runs, shown", "try --phi late", "goto end", "show code")
        whole = run("sample:pressure", *tries, *after)
        before = run("sample:pressure", *tries, "-o", self.path)
        reopened = self.assert_fails(0, "Run 4 parts from run 3", self.path, *after)
        self.assertEqual(before.stdout + reopened.stdout, whole.stdout)
        self.assertEqual(before.stderr + reopened.stderr, whole.stderr)

    def test_it_needs_no_source_file_and_no_description(self):
        source, target = self.folder / "count.mir", self.folder / "my.target"
        shutil.copy(COUNT, source)
        shutil.copy(ROOT / "engine/target/x86-64.target", target)
        self.save(source, "--target", target, "-f", "same")
        source.unlink()
        target.unlink()
        other = commands("function count", "goto end", "show code")
        self.assertEqual(self.output(self.path, *other), self.output(COUNT, *other))
        self.assertIn("count has", self.output(self.path, "-f", "count", "-c", "show step"))

    def test_breakpoints_come_back(self):
        shown = commands("continue", "show step", "show breakpoints")
        made = commands("break coalesce", "break %3", "break bb.1 phi-elim")
        self.save("sample:gcd", *made)
        self.assertEqual(self.output(self.path, *shown), self.output("sample:gcd", *made, *shown))
        self.change("DROP TABLE stored_breakpoints")
        self.assertIn("no breakpoint", self.output(self.path, "-c", "break"))

    def test_a_program_still_runs_on_its_own_machine(self):
        moves = commands("goto end", "run")
        self.save("sample:splitting", "-k", "4")
        expected = self.output("sample:splitting", "-k", "4", *moves)
        self.assertEqual(self.output(self.path, *moves), expected)

    def test_standard_input(self):
        self.save()
        with self.path.open("rb") as file:
            shown = self.output("-", "--format", "pwdb", "-c", "show step", stdin=file)
        self.assertIn("gcd has", shown)

    def test_options_that_could_not_apply_are_refused(self):
        self.save()
        self.assert_fails(2, "its own options", self.path, "-k", "3", "-c", "show code")
        self.assert_fails(2, "take source", self.path, "--emit", "code")
        self.assert_fails(2, "edits a copy", self.path, "-c", "edit")

    def test_save_names_the_file_once(self):
        self.output("sample:gcd", *commands(f"save {self.folder}/saved", "note later", "save"))
        self.assertIn("later", self.output(self.path, "-c", "show bookmarks"))
        self.assert_fails(2, "needs a FILE", "sample:gcd", "-c", "save")
        self.assert_fails(2, "ends with .pwdb", "sample:gcd", "-c", f"save {self.folder}/x.mir")


class BookmarksTest(SavedTest):
    def test_marks_and_notes(self):
        marks = commands("goto 9", "bookmark", "goto 2", "bookmark two", "note First.", "goto 5")
        listed = "sql SELECT step, name, note FROM bookmarks"
        for more, expected in (
            ([], "2 two First. 9"),
            (["goto 9", "bookmark"], "2 two First."),
            (["goto two", "note Second."], "2 two Second. 9"),
            (["unmark two", "bookmark"], "5 9"),
        ):
            shown = self.words("sample:gcd", *marks, *commands(*more, listed))
            self.assertEqual(shown, "step name note " + expected)
        self.assert_fails(1, "already named", "sample:gcd", *marks, "-c", "bookmark two")
        for name in "coalesce", "here":
            self.assert_fails(2, "another name", "sample:gcd", "-c", f"bookmark {name}")
        self.assert_fails(1, "no bookmark", "sample:gcd", "-c", "unmark")

    def test_one_key_does_not_lose_a_note(self):
        result = run("sample:gcd", *commands("note Mine.", "bookmark", "show step"))
        self.assertIn("Mine.", result.stdout)

    def test_odd_text_stays_text(self):
        self.save("sample:gcd", *commands(f"bookmark {ODD}", f"note {ODD}\x1b[2J"))
        for view in ("step", "bookmarks"):
            self.assertIn(f"{ODD}: {ODD}�[2J", self.output(self.path, "-c", "show " + view))
        with closing(sqlite3.connect(self.path)) as database:
            notes = database.execute("SELECT note FROM bookmarks").fetchall()
        self.assertEqual(notes, [(ODD + "\x1b[2J",)])


class ForeignTest(SavedTest):
    def test_what_is_no_trace(self):
        for contents, words in ((b"", "it is empty"), (b"x = 1\n" * 50, "no SQLite database")):
            self.path.write_bytes(contents)
            self.assert_refused(words)
        self.path.unlink()
        self.change("CREATE TABLE t (x)")
        self.assert_refused("another program's")

    def test_a_newer_version_is_named(self):
        self.save()
        self.change("PRAGMA user_version = 7")
        self.assert_refused("version 7 of the format, and this passwalk reads up to version 2")

    def test_a_file_cut_anywhere(self):
        whole = self.save()
        anywhere = random.Random(1).sample(range(1, len(whole)), 20)
        for length in [1, 99, 100, 1024, len(whole) - 1, *anywhere]:
            self.path.write_bytes(whole[:length])
            self.assert_refused("cut short")

    def test_each_kind_of_damage_is_named(self):
        whole = self.save()
        for script, words in (
            ("DELETE FROM stored_steps WHERE step = 5", "passes and steps"),
            ("UPDATE stored_steps SET registers = '[999]'", "steps.registers cannot be 999"),
            ("UPDATE stored_steps SET registers = '[1,'", "wrong kind"),
            ("UPDATE stored_entries SET id = 4000000000 WHERE position = 2", "too great"),
            ("UPDATE stored_entries SET origin = id", "its own origin"),
            ("UPDATE stored_virtuals SET merged_into = register", "merged into itself"),
            ("UPDATE stored_instructions SET since = 0", "two versions at once"),
            ("UPDATE stored_segments SET end_slot = 0", "overlap"),
            ("UPDATE stored_segments SET def_slot = 0", "not live at its def"),
            ("UPDATE stored_shown SET step = 999", "no such step"),
            ("INSERT INTO stored_bookmarks VALUES (2, 0, '', '')", "a bookmark is wrong"),
            ("INSERT INTO stored_breakpoints VALUES (x'00')", "breakpoints.words holds a value"),
            ("INSERT INTO stored_breakpoints VALUES ('')", "a breakpoint is wrong"),
            ("UPDATE stored_steps SET text = 'a' || char(0) || 'b'", "steps.text holds a value"),
            ("UPDATE stored_passes SET spills = 1e15", "passes.spills cannot be 1e+15"),
            ("UPDATE stored_passes SET reloads = 0.5", "passes.reloads cannot be 0.5"),
            ("UPDATE stored_runs SET base = 2", "its list of runs"),
            ("UPDATE stored_runs SET step = 999", "in run 1, it has no such step"),
            ("DELETE FROM stored_shown", "it shows no step"),
            ("DROP TABLE stored_runs", "it has no runs"),
            ("DELETE FROM stored_input", "its input is missing"),
            ("DROP TABLE stored_trace; DROP TABLE stored_questions", "trace: it is empty"),
            ("ALTER TABLE stored_steps ADD COLUMN x AS (zeroblob(1e9))", "malformed"),
            (
                "DROP TABLE stored_details; CREATE VIEW stored_details AS WITH RECURSIVE n(run) AS "
                "(SELECT 2 UNION ALL SELECT run FROM n) SELECT * FROM n",
                "damaged",
            ),
        ):
            with self.subTest(script):
                self.path.write_bytes(whole)
                self.change(script)
                self.assert_refused(words)

    def test_a_harmless_change_gets_a_warning(self):
        self.save()
        self.change("UPDATE stored_steps SET text = 'A lie.' WHERE step = 3")
        self.assert_fails(0, "was changed after", self.path, "-c", "show step")

    def test_a_client_may_move_the_step_and_tidy_the_file(self):
        self.save()
        self.change("UPDATE stored_shown SET step = 40; VACUUM; PRAGMA journal_mode = WAL")
        self.assertIn("step 40 of", self.output(self.path, "-c", "show step"))

    def test_it_cannot_name_a_program_to_run_or_a_file_to_read(self):
        whole = self.save()
        for column in ("format = 'c'", f"target = '{ROOT}/engine/target/x86-64.target'"):
            self.path.write_bytes(whole)
            self.change(f"UPDATE stored_input SET {column}")
            result = self.assert_fails(2, "cannot be run again", self.path, "-c", "show functions")
            self.assertIn("holds no source", result.stderr)


class WritingTest(SavedTest):
    def test_the_input_is_spared_by_any_name(self):
        source = self.folder / "count.mir"
        shutil.copy(COUNT, source)
        for make_link, name in ((os.symlink, "soft.pwdb"), (os.link, "hard.csv")):
            make_link(source, self.folder / name)
            self.assert_fails(1, "this is the input", source, "-o", self.folder / name)
        with source.open() as file:
            piped = ("-", "--format", "mir", "-o", self.folder / "soft.pwdb")
            self.assert_fails(1, "this is the input", *piped, stdin=file)
        self.assertEqual(source.read_text(), Path(COUNT).read_text())

    def test_only_its_own_runs_replace_a_saved_trace(self):
        self.save(COUNT)
        self.output(self.path, *commands("note Kept.", "save"))
        (self.folder / "link.csv").symlink_to(self.path)
        self.assert_fails(1, "this is the input", self.path, "-o", self.folder / "link.csv")
        self.assert_fails(1, "this is the input", self.path, "-c", "function same", "-o", self.path)
        self.assertIn("Kept.", self.output(self.path, "-c", "show step"))

    def test_links_and_permissions(self):
        real = self.folder / "real"
        self.path.symlink_to("real")
        self.output("sample:gcd", "-o", self.path, umask=0o027)
        self.assertEqual(real.stat().st_mode & 0o777, 0o640)
        real.chmod(0o604)
        self.save("sample:swap")
        self.assertTrue(self.path.is_symlink())
        self.assertEqual(real.stat().st_mode & 0o777, 0o604)

    def test_a_missing_folder_and_a_folder(self):
        self.assert_fails(1, "No such file", "sample:gcd", "-o", self.folder / "absent/x.pwdb")
        self.path.mkdir()
        self.assert_fails(1, "not a plain file", "sample:gcd", "-o", self.path)

    def test_no_room_leaves_the_earlier_file(self):
        earlier = self.save("sample:swap")

        def little_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

        self.assert_fails(1, "cannot write", "sample:gcd", "-o", self.path, preexec_fn=little_room)
        self.assertEqual(self.path.read_bytes(), earlier)
        self.assertEqual(list(self.folder.iterdir()), [self.path])

    def test_a_kill_at_any_moment_leaves_a_whole_file(self):
        """The process does nothing but save, so each kill lands in a save."""
        whole = []
        for command in ("note a", "note b", "goto 1"):
            self.path.unlink(missing_ok=True)
            whole.append(self.save("sample:swap", "-c", command))
        saving = commands(*["note a", f"save {self.path}", "note b", f"save {self.path}"] * 500)
        chance = random.Random(6)
        for _ in range(100):
            self.path.write_bytes(whole[-1])
            process = subprocess.Popen([PROGRAM, "sample:swap", *saving])
            try:
                while (seen := self.path.read_bytes()) == whole[-1] and process.poll() is None:
                    time.sleep(0.002)
                time.sleep(chance.uniform(0, 0.015))
            finally:
                process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)
            self.assertTrue(seen in whole and self.path.read_bytes() in whole)
        if hasattr(os, "O_TMPFILE") and has_nameless_files(self.folder):
            for draft in self.folder.iterdir():
                self.assertTrue(draft.read_bytes() in whole, f"{draft} is a partial draft")


def has_nameless_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    unittest.main()
