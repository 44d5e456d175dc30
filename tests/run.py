"""Runs cmocka programs and Python unittest files, two at a time, and adds up their results."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SECONDS_BEFORE_HUNG = 600


@dataclass
class Result:
    output: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0


def count_cmocka(output: str) -> Result:
    skipped = len(re.findall(r"^(?:not )?ok \d+ # SKIP", output, re.MULTILINE))
    passed = len(re.findall(r"^ok \d+ - ", output, re.MULTILINE))
    failed = len(re.findall(r"^not ok \d+ - ", output, re.MULTILINE))
    return Result(output, passed, failed, skipped)


def count_unittest(output: str) -> Result:
    summary = re.search(r"^Ran (\d+) tests? in .*\n\n(.*)", output, re.MULTILINE)
    if not summary:
        return Result(output)
    skipped = sum(map(int, re.findall(r"skipped=(\d+)", summary[2])))
    # A test with several failing subtests is listed once for each.
    failed = len(set(re.findall(r"^(?:FAIL|ERROR): (\S+ \S+)", output, re.MULTILINE)))
    return Result(output, max(int(summary[1]) - failed - skipped, 0), failed, skipped)


def run(path: Path) -> Result:
    command = [str(path.resolve())]
    count = count_cmocka
    if path.suffix == ".py":
        # As the manual runs it, so that a file which would then test nothing fails here.
        command = [sys.executable, str(path)]
        count = count_unittest
    try:
        process = subprocess.run(
            command,
            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "TAP"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS_BEFORE_HUNG,
        )
    except subprocess.TimeoutExpired as hung:
        return Result(f"{(hung.output or b'').decode(errors='replace')}\n{hung}", failed=1)
    result = count(process.stdout.decode(errors="replace"))
    # A crash, a leak or a file with no tests is a failure that no single test reports.
    if not result.failed and (process.returncode or not result.passed + result.skipped):
        result.output += f"\n{path} ended with status {process.returncode}"
        result.failed = 1
    return result


def describe(result: Result) -> str:
    skipped = f", {result.skipped} skipped" if result.skipped else ""
    return f"{result.passed} passed, {result.failed} failed{skipped}"


def main() -> int:
    paths = [Path(argument) for argument in sys.argv[1:]]
    total = Result("")
    with ThreadPoolExecutor(2) as pool:
        for path, result in zip(paths, pool.map(run, paths)):
            if result.failed:
                print(result.output)
            verdict = "FAIL" if result.failed else "ok  "
            print(f"  {verdict} {path} ({describe(result)})", flush=True)
            total.passed += result.passed
            total.failed += result.failed
            total.skipped += result.skipped
    print(describe(total))
    return bool(total.failed or not total.passed)


if __name__ == "__main__":
    sys.exit(main())
