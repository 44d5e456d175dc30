"""The command lines that the manual shows are run, and its links are followed."""

import re
import shlex
import shutil
import subprocess
import sys
import unittest

from program import PROGRAM, ROOT, ProgramTest, allocation_from_manual, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BATCH_OPTIONS = {"-c", "-o", "--emit", "--run", "--check"}
GCD = "func gcd(a, b):\nloop: if b == 0 goto done\nt = a % b\na = b\nb = t\ngoto loop\n" \
      "done: return a\n"
PROBLEMS = {".graph": "a - b", ".intervals": "A 1 4", ".col": "p edge 2 1\ne 1 2"}


def command_lines():
    """Those for C or LLVM IR need a compiler; the conformance checks cover such input."""
    for page in PAGES:
        if page.parent.name == "guide":
            continue
        for block in re.findall(r"^```.*?^```", page.read_text(encoding="utf-8"), re.M | re.S):
            for line in re.findall(r"^(?:\$ )?(?:build/)?passwalk (.*)", block, re.M):
                if not re.search(r"FILE|(^| )-p |\.(c|cpp|ll|rs|pwdb|target)\b|\|", line):
                    yield page.name, shlex.split(line.partition(" > ")[0], comments=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(ProgramTest):
    def provide(self, name):
        """A stand-in for the reader's own file."""
        path = self.folder / name
        if path.suffix == ".mir":
            shutil.copy(ROOT / "samples/20-gcd.mir", path)
        elif path.suffix == ".log":
            shutil.copy(sorted((ROOT / "tests/cli/logs").glob("*.log"))[0], path)
        elif path.suffix == ".json":
            path.write_text(allocation_from_manual())
        elif path.suffix in PROBLEMS:
            path.write_text(PROBLEMS[path.suffix])
        elif path.suffix == ".tac":
            path.write_text(GCD if name == "gcd.tac" else "s = n * n\nreturn s\n")
        elif path.suffix in (".iloc", ".x86"):
            page = (ROOT / "docs/reference/iloc-and-x86.md").read_text(encoding="utf-8")
            path.write_text(re.search(rf"```\n(\S+ {name}[^`]*)", page)[1])

    def test_every_command_line_works(self):
        lines = list(command_lines())
        self.assertGreater(len(lines), 35)
        for page, words in lines:
            with self.subTest(page=page, words=words):
                if words:
                    self.provide(words[0])
                if "--check" in words and words[-1].endswith(".tac"):
                    self.write("$r1 = $r1 * $r1\nreturn $r1\n", words[-1])
                elif "--check" in words:
                    self.provide(words[-1])
                start = "goto end" if words else "show samples"
                more = [] if BATCH_OPTIONS & set(words) else ["-c", start]
                result = run(*words, *more, cwd=self.folder)
                self.assertEqual(result.returncode, 0, result.stderr)

    def walk(self, page):
        return subprocess.run([sys.executable, ROOT / "tests/cli/walk.py", page, PROGRAM],
                              cwd=self.folder, capture_output=True, encoding="utf-8")

    def test_the_guide_prints_what_it_shows(self):
        """The engineer's page needs LLVM, so check_guide.py follows that."""
        for name in ("course.md", "exporting.md"):
            with self.subTest(name):
                result = self.walk(ROOT / "docs/guide" / name)
                self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_false_guide_is_noticed(self):
        for example, words in (("$ passwalk --version\nllc", "does not print"),
                               ("$ echo 12 spills\n2 spills", "does not print"),
                               ("$ passwalk --fast", "status 2")):
            self.assertIn(words, self.walk(self.write(f"```\n{example}\n```\n", "a.md")).stderr)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            text = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
            for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", text):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


if __name__ == "__main__":
    unittest.main()
