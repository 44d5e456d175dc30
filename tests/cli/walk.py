"""Follows one of the guide's walk-throughs in the current folder, as its reader would.

usage: walk.py PAGE PROGRAM

A block that opens with a comment such as `# sum.tac` is saved under that name. A line that starts
with `$ ` goes to the shell. It must succeed and print the lines under it, whatever their spacing;
it may print more before and after them, and where a line `...` stands.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def squeezed(text):
    """With a space at each end, so that only whole words match."""
    return " ".join(["", *text.split(), ""])


def try_command(command, shown):
    result = subprocess.run(command, shell=True, encoding="utf-8", stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        sys.exit(f"{command}: status {result.returncode}\n{result.stdout}")
    rest = squeezed(result.stdout)
    for excerpt in re.split(r"(?m)^\.\.\.$", shown):
        start = rest.find(squeezed(excerpt))
        if start < 0:
            sys.exit(f"{command} does not print:\n{excerpt}\nIt prints:\n{result.stdout}")
        rest = rest[start + len(squeezed(excerpt)) - 1:]


def main(page, program):
    folder = Path(program).resolve().parent
    os.environ.update(PATH=f"{folder}:{os.environ['PATH']}", LC_ALL="C.UTF-8")
    tried = 0
    for block in re.findall(r"(?ms)^```\w*\n(.*?)^```", Path(page).read_text(encoding="utf-8")):
        if named := re.match(r"# (\w+\.\w+)\n", block):
            Path(named[1]).write_text(block, encoding="utf-8")
        for example in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
            try_command(*example.split("\n", 1))
            tried += 1
    if not tried:
        sys.exit(f"{page} shows no command")


if __name__ == "__main__":
    main(*sys.argv[1:])
