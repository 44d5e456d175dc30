"""Follows the guide's walk-through for engineers with clang 22, which must print what it shows."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import corpus
from corpus import CommandFailed

PROJECT = "project(guide C)\nadd_library(guide samples/source/25-pressure.c)\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the same: it takes seconds")
    parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(corpus.ROOT / "samples/source", folder / "samples/source")
        (folder / "CMakeLists.txt").write_text(PROJECT)
        walk = [corpus.ROOT / "tests/cli/walk.py", corpus.ROOT / "docs/guide/engineer.md"]
        command = ["env", "PASSWALK_CLANG=clang-22", sys.executable, *walk, corpus.PASSWALK]
        try:
            corpus.run([str(word) for word in command], folder)
        except CommandFailed as failure:
            print(f"guide: failed\n{failure}")
            return 1
    print("guide: passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
