"""Checks that one name means one type throughout the product."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

DEFINITION = re.compile(
    r"""^typedef\ (?:
        (?:struct|enum|union)\ (\w+)\ \{
      | (?!struct\ \w+\ \w+;) .*? (?: \(\*(\w+)\)\( | \ (?!VECTOR)(\w+)\( | \b(\w+); )
    )""",
    re.MULTILINE | re.VERBOSE,
)


def faults(root: Path) -> Iterator[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for top in ("engine", "db", "tui"):
        for path in sorted((root / top).rglob("*.[ch]")):
            for names in DEFINITION.findall(path.read_text(encoding="utf-8")):
                places["".join(names)].append(path.relative_to(root).as_posix())
    for name, paths in sorted(places.items()):
        if len(paths) > 1:
            yield f"{name} is defined in {' and '.join(paths)}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parents[1])) or None)
