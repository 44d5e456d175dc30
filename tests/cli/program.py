"""Runs the program as a script would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PASSWALK", ROOT / "build/passwalk"))
COUNT = str(ROOT / "tests/cli/count.mir")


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


def sample_names():
    files = sorted(path for path in (ROOT / "samples").iterdir() if path.is_file())
    return ["sample:" + path.stem.lstrip("0123456789-") for path in files]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *arguments, **more):
        result = run(*arguments, **more)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def assert_fails(self, status, words, *arguments, **more):
        result = run(*arguments, **more)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(words, result.stderr)
        return result
