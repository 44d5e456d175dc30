"""No save or export destroys notes or source, and a script may export again."""

import os
import shutil
import sqlite3
import subprocess
import unittest
from contextlib import closing
from pathlib import Path

from program import COUNT, PROGRAM, ROOT, ProgramTest, commands, run

SOURCE = "func f(n):\ns = n * n\nt = s + n\nreturn t\n"


class OverwritingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write(SOURCE, "a.tac")

    def passes(self, *arguments):
        result = run(*arguments, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_spared(self, name, words, *arguments):
        before = (self.folder / name).read_bytes()
        self.assert_fails(1, words, *arguments, cwd=self.folder)
        self.assertEqual((self.folder / name).read_bytes(), before)


class Source(OverwritingTest):
    def test_the_original_of_a_saved_trace(self):
        self.passes("a.tac", "-o", "a.pwdb")
        self.assert_spared("a.tac", "is the input", "a.pwdb", "-o", "a.tac")
        (self.folder / "a.tac").rename(self.folder / "moved.tac")
        self.assert_spared("moved.tac", "did not write", "a.pwdb", "-o", "moved.tac")

    def test_source_that_was_never_opened(self):
        shutil.copy(COUNT, self.folder / "b.MIR")
        self.assert_spared("b.MIR", "did not write", "sample:gcd", "-o", "./b.MIR")
        self.write("# The code after lunch\n" + SOURCE, "b.tac")
        self.assert_spared("b.tac", "did not write", "a.tac", "-o", "b.tac")

    def test_a_graph_is_replaced_only_as_it_was_exported(self):
        for step in 1, 2:
            self.passes("a.tac", "-c", f"export a.dot at {step}")
        graph = self.folder / "a.dot"
        graph.write_text(graph.read_text().replace("}\n#", "a -> b }\n#"))
        self.assert_spared("a.dot", "was edited", "a.tac", "-o", "a.dot")
        graph.write_text("graph { a -- b }\n")
        self.assert_spared("a.dot", "did not write", "a.tac", "-o", "a.dot")

    def test_source_behind_a_link(self):
        for extension in "tac mir bril json c cpp ll log target h".split():
            self.write("mine\n", f"b.{extension}")
            for link in (f"{extension}.svg", f"{extension}.pwdb"):
                (self.folder / link).symlink_to(f"b.{extension}")
                self.assert_spared(f"b.{extension}", "did not write", "a.tac", "-o", link)

    def test_attachments_and_reports(self):
        log = sorted((ROOT / "tests/cli/logs").glob("*.log"))[0]
        for code in (SOURCE, log.read_text(), Path(COUNT).read_text()):
            for name, text in (("bug.txt", code), ("bug.md", f"It fails:\n\n```\n{code}```\n")):
                (self.folder / name).write_text(text)
                self.assert_spared(name, "did not write", "a.tac", "-o", name)

    def test_source_that_is_all_indented(self):
        (self.folder / "slide.txt").write_text("    x = M[0]\n    y = x + 2\n    return y\n")
        self.assert_spared("slide.txt", "did not write", "a.tac", "-o", "slide.txt")

    def test_a_hard_link_leaves_the_source_its_contents(self):
        os.link(self.write(SOURCE, "b.tac"), self.folder / "b.svg")
        self.assert_spared("b.tac", "did not write", "a.tac", "-o", "b.svg")

    def test_whatever_was_written_by_hand(self):
        for name, text in (
            ("notes.md", "# Week 3\n\nBring chalk.\n"), ("notes.txt", "Bring chalk.\n"),
            ("list.txt", "  - chalk\n  - sponge\n"), ("ours.md", "Worked solution · by me\n"),
            ("index.html", "<!DOCTYPE html>\n<title>My course</title>\n"),
            ("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>\n'),
            ("talk.tex", "\\documentclass{beamer}\n"), ("marks.csv", '"name","mark"\n"A",1\n'),
            ("base.jsonl", '{"function":"f"}\n'), ("demo.cast", '{"version": 2, "width": 80}\n'),
            ("g.dot", "digraph cfg { a -> b }\n"), ("t.pwdb", "mine\n"), ("zero.md", "\0mine"),
        ):
            (self.folder / name).write_text(text)
            self.assert_spared(name, "did not write", "a.tac", "-o", name)

    def test_whatever_was_opened_by_any_name(self):
        self.passes("a.tac", "--at", "input", "-o", "b.tac")
        (self.folder / "folder").mkdir()
        (self.folder / "soft.tac").symlink_to("b.tac")
        os.link(self.folder / "b.tac", self.folder / "hard.tac")
        for opening in (["compare b.tac"], ["open b.tac"], ["open b.tac", "open a.tac"]):
            for name in ("b.tac", "folder/../b.tac", "soft.tac", "hard.tac"):
                self.assert_spared(name, "is the input", "a.tac", *commands(*opening), "-o", name)

    def test_a_description(self):
        shutil.copy(ROOT / "engine/target/x86-64.target", self.folder / "machine.md")
        self.assert_spared("machine.md", "is the input", COUNT, "--target", "./machine.md",
                           "-o", "machine.md")

    def test_an_export_that_was_edited(self):
        for extension in "tac mir tex md txt".split():
            source, name = "sample:gcd" if extension == "mir" else "a.tac", f"out.{extension}"
            self.passes(source, "-o", name)
            path = self.folder / name
            exported = path.read_text()
            for edited in (exported + "# mine\n", "# mine\n" + exported,
                           exported.replace("1", "2", 1)):
                path.write_text(edited)
                self.assert_spared(name, "edited after", source, "-o", name)
            path.write_text(exported.rpartition(" Exported")[0] + " mine\n")
            self.assert_spared(name, "did not write", source, "-o", name)


class Again(OverwritingTest):
    def test_every_format_replaces_an_earlier_export(self):
        for extension in "svg dot tex cast txt md tac mir html pwdb csv jsonl".split():
            path = self.folder / f"out.{extension}"
            first, second = ("sample:gcd", COUNT) if extension == "mir" else ("a.tac", "sample:ssa")
            path.touch()
            self.passes(first, "-o", path)
            before = path.read_bytes()
            self.passes(second, "-o", path)
            self.assertNotEqual(path.read_bytes(), before, extension)

    def test_a_querys_table(self):
        self.passes("a.tac", "-c", "sql SELECT 1 AS one", "-o", "out.csv", "-o", "out.csv")

    def test_prose_that_shows_code(self):
        for sample in ("sample:gcd", "sample:splitting"):
            for view in ("code", "phis", "memory", "registers", "pass-diff", "help"):
                for steps in ("end", "1..2"):
                    twice = ["-o", "out.txt", "-o", "out.md"] * 2
                    self.passes(sample, "--view", view, "--at", steps, *twice)

    def test_code_with_other_line_ends(self):
        path = self.folder / "out.tac"
        for place in ("input", "end"):
            self.passes("a.tac", "--at", place, "-o", path)
            exported = path.read_bytes()
            path.write_bytes(exported.replace(b"\n", b"\r\n"))
            self.passes("a.tac", "--at", place, "-o", path)
            self.assertEqual(path.read_bytes(), exported)

    def test_a_script_that_makes_its_own_notes_and_what_ifs(self):
        script = commands("goto end", "note Done.", "back", "bookmark", "try irc", "break allocate")
        for source, count in (("a.tac", 4), ("a.tac", 3), ("sample:splitting", 3)):
            self.passes(source, "-k", count, *script, "-o", "t.pwdb")


class Notes(OverwritingTest):
    def test_each_kind_of_work_is_named(self):
        for work, words in (
            (["note Mine."], "1 note;"),
            (["bookmark", "step", "bookmark two"], "2 bookmarks;"),
            (["try irc"], "1 what-if;"),
            (["break allocate"], "1 breakpoint;"),
            (["note x", "try irc", "break allocate"], "1 note, 1 what-if and 1 breakpoint;"),
        ):
            self.passes("a.tac", *commands(*work), "-o", "t.pwdb")
            self.assert_spared("t.pwdb", "would lose " + words, "a.tac", "-o", "t.pwdb")
            (self.folder / "t.pwdb").unlink()

    def test_other_notes_and_other_formats(self):
        self.passes("a.tac", "-c", "note Mine.", "-o", "t.pwdb")
        self.assert_spared("t.pwdb", "1 note", "a.tac", *commands("note Other.", "save t"))
        (self.folder / "t.csv").symlink_to("t.pwdb")
        self.assert_spared("t.pwdb", "1 note", "a.tac", "-c", "note Mine.", "-o", "t.csv")

    def test_its_own_user_may_remove_them(self):
        self.passes("a.tac", *commands("note Mine.", "break allocate", "save t"))
        self.passes("t.pwdb", *commands("note New.", "save", "unmark", "delete all", "save"))
        self.passes("a.tac", "-o", "t.pwdb")

    def test_a_trace_that_cannot_be_read_may_have_some(self):
        self.passes("a.tac", "-o", "t.pwdb")
        path = self.folder / "t.pwdb"
        whole = path.read_bytes()
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
        self.assert_spared("t.pwdb", "version 99", "a.tac", "-o", "t.pwdb")
        path.write_bytes(whole[:-1])
        self.assert_spared("t.pwdb", "may hold notes", "a.tac", "-o", "t.pwdb")

    def test_of_those_that_save_at_once_none_loses_a_note_unawares(self):
        for round in range(8):
            name = f"{round}.pwdb"
            if round % 2:
                self.passes("a.tac", "-o", name)
            savers = [
                subprocess.Popen(
                    [PROGRAM, name if round % 2 else "a.tac",
                     *commands(f"goto {step}", f"note note{step}", f"save {name}")],
                    cwd=self.folder, stderr=subprocess.DEVNULL)
                for step in range(4)
            ]
            saved = [f"note{step}" for step, saver in enumerate(savers) if not saver.wait()]
            self.assertTrue(saved)
            self.assertEqual(self.passes(name, "-c", "sql SELECT note FROM bookmarks").split(),
                             ["note", *saved])


if __name__ == "__main__":
    unittest.main()
