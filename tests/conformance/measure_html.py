"""Measures a page: processor time of Chromium's main thread, from the key to the painted frame,
for loading, stepping and jumping in each view."""

import argparse
import random
import statistics
import tempfile
from pathlib import Path
from typing import Callable

from chromium import Chromium

VIEWS = ("code", "values", "phis", "graph", "cfg", "steps")
ROUNDS = 7


def milliseconds(browser: Chromium, work: Callable[[], None]) -> float:
    before = browser.metric("ThreadTime")
    work()
    return 1000 * (browser.metric("ThreadTime") - before)


def measure(browser: Chromium, page: Path) -> None:
    browser.open(page)
    print(f"{page.stat().st_size / 1e6:.1f} MB; load {browser.metric('ThreadTime'):.2f} s")
    last = int(browser.each("#last-step")[0])
    for view in VIEWS:
        jumps, steps = [], []
        for step in random.Random(1).choices(range(last + 1), k=ROUNDS):
            jumps.append(milliseconds(browser, lambda: browser.follow(f"step={step}&view={view}")))
            steps.append(milliseconds(browser, lambda: browser.press("ArrowRight")))
        for name, times in (("step", steps), ("jump", jumps)):
            print(f"{view} {name}: median {statistics.median(times):.0f} ms, most {max(times):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Chromium(Path(profile))
        try:
            measure(browser, page)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
