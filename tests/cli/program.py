"""Runs the program as a script would."""

import base64
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import textwrap
import unittest
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PASSWALK", ROOT / "build/passwalk"))
COUNT = str(ROOT / "tests/cli/count.mir")

# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def run(*arguments, environment=None, **more):
    more.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [PROGRAM, *map(str, arguments)],
        env={**os.environ, "LC_ALL": "C.UTF-8", **(environment or {})},
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        **more,
    )


def commands(*lines):
    return [word for line in lines for word in ("-c", line)]


def unsealed(path):
    """An export, less the checksum that it may end with."""
    return re.sub(r"(?m)^\S+ Exported by passwalk.*\n\Z", "", path.read_text(encoding="utf-8"))


def page_contents(page):
    """What an exported web page gives its viewer, by key."""
    packed = base64.b64decode(re.search(r'(?m)^<script id="contents".*\n(.*)', page)[1])
    lines = zlib.decompress(packed).decode().rstrip("\n").split("\n")
    return {key: json.loads(value) for key, value in (line.split(" ", 1) for line in lines)}


def sample_names(pattern="*.*"):
    files = sorted((ROOT / "samples").glob(pattern))
    return ["sample:" + path.stem.lstrip("0123456789-") for path in files]


def lesson_files():
    files = sorted((ROOT / "samples").glob("*.*"))
    return [path for path in files if path.read_bytes().startswith(b"# Lesson ")]


def allocation_from_manual():
    """The JSON that its Python allocator writes."""
    source = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/reference/jit.md").read_text())[1]
    return subprocess.check_output([sys.executable, "-c", source], text=True)


class ProgramTest(unittest.TestCase):
    NAME = "program.tac"  # of the file that write() makes, unless it is given another

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, source, name=None):
        path = self.folder / (name or self.NAME)
        path.write_text(textwrap.dedent(source), encoding="utf-8")
        return path

    def output(self, *arguments, **more):
        result = run(*arguments, **more)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def trace(self, *arguments):
        """The first line of the export, and the steps."""
        path = self.folder / "trace.jsonl"
        self.output(*arguments, "-o", path)
        heading, *steps = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        return heading, steps

    def assert_fails(self, status, words, *arguments, **more):
        result = run(*arguments, **more)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(words, result.stderr)
        return result


class SourceTest(ProgramTest):
    """For textbook code."""

    def printed(self, source, *arguments):
        """What it prints, which must not depend on the passes."""
        outputs = set()
        for options in (["--passes", "none"], [], ["-k", "3"]):
            result = run(self.write(source), "--verify", *options, "--run", "--", *arguments)
            self.assertEqual(result.returncode, 0, result.stderr)
            outputs.add(result.stdout)
        self.assertEqual(len(outputs), 1, outputs)
        return outputs.pop()
