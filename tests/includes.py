"""Checks that includes run one way, are written from the top, and form no cycle."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from posixpath import dirname

# Every source lies in one of these or below it, and may include no later one.
LAYERS = [
    *(f"engine/{name}/" for name in ("base", "target", "ir", "analysis", "match", "check")),
    *(f"engine/{name}/" for name in ("alloc", "passes", "formats", "llvm", "driver")),
    *(f"db/{name}/" for name in ("store", "record", "snapshot", "query", "saved")),
    *(f"tui/{name}/" for name in ("draw", "session", "views", "export", "commands")),
    *(f"tui/{name}/" for name in ("terminal", "app")),
    "tests/",
]
# The lowest layer that may use each library.
LIBRARIES = {"sqlite3.h": "db/store/", "curses.h": "tui/terminal/", "readline/": "tui/terminal/"}


def layer(path: str) -> int:
    return next((index for index, name in enumerate(LAYERS) if path.startswith(name)), -1)


def cycles(includes: Mapping[str, set[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        yield "a cycle: " + " includes ".join(reversed(error.args[1]))


def faults(root: Path) -> Iterator[str]:
    paths = {
        path.relative_to(root).as_posix()
        for top in ("engine", "db", "tui", "tests/unit", "tests/bench")
        for pattern in ("*.[ch]", "*.cpp")
        for path in (root / top).rglob(pattern)
    }
    files: dict[str, set[str]] = defaultdict(set)
    folders: dict[str, set[str]] = defaultdict(set)
    for path in sorted(paths):
        if layer(path) < 0:
            yield f"{path}: it lies in none of the layers' folders"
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
                files[path].add(name)
                folders[dirname(path)] |= {dirname(name)} - {dirname(path)}
    yield from cycles(files)
    yield from cycles(folders)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parents[1])) or None)
