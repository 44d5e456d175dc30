"""Checks that includes run one way, are written from the top, and form no cycle."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A file belongs to the longest of these that begins its path, and may include no later one.
LAYERS = [
    "engine/base/",
    "engine/target/",
    "engine/ir/",
    "engine/analysis/",
    "engine/",
    "db/",
    "tui/draw/",
    "tui/",
    "tests/",
]
# The lowest layer that may use each library.
LIBRARIES = {"sqlite3.h": "db/", "curses.h": "tui/", "readline/": "tui/"}


def layer(path: str) -> int:
    return LAYERS.index(max((name for name in LAYERS if path.startswith(name)), key=len))


def faults(root: Path) -> Iterator[str]:
    paths = {
        path.relative_to(root).as_posix()
        for top in ("engine", "db", "tui", "tests/unit", "tests/bench")
        for pattern in ("*.[ch]", "*.cpp")
        for path in (root / top).rglob(pattern)
    }
    includes: dict[str, list[str]] = {path: [] for path in sorted(paths)}
    for path, included in includes.items():
        text = (root / path).read_text(encoding="utf-8")
        for match in re.finditer(r'(?m)^#include (["<])([^">]*)', text):
            name, line = match[2], text.count("\n", 0, match.start()) + 1
            if match[1] == "<":
                for library, lowest in LIBRARIES.items():
                    if library in name and layer(path) < layer(lowest):
                        yield f"{path}:{line}: nothing below {lowest} may use {name}"
            elif name not in paths:
                yield f"{path}:{line}: {name} is no path from the top"
            elif layer(name) > layer(path):
                yield f"{path}:{line}: {name} is in a higher layer"
            else:
                included.append(name)
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        yield "a cycle: " + " includes ".join(reversed(error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parents[1])) or None)
