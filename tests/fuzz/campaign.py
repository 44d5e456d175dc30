"""Runs each fuzzer until it has had some CPU time since its last find, and prints a table.

The corpus and the tally are kept in the build's folder, so a later run goes on from there.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Iterator

from seeds import READERS, ROOT, dictionary, write_seeds

# Noting where each block was allocated is slow, but with under two frames no leak is reported.
# Running a find by itself gives whole stacks.
# The check of strstr() measures the whole text, which makes a reader take quadratic time.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "malloc_context_size=2:quarantine_size_mb=16:detect_stack_use_after_return=0"
                    ":intercept_strstr=0",
    "LSAN_OPTIONS": f"suppressions='{ROOT}/tests/leaks.txt'",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@dataclass
class Tally:
    seconds: float = 0
    executions: int = 0
    edges: int = 0

    def save(self, path: Path) -> None:
        path.with_suffix(".new").write_text(json.dumps(asdict(self)))
        path.with_suffix(".new").replace(path)


def command_for(name: str, build: Path) -> list[str]:
    corpus, finds, words = build / "corpus" / name, build / "finds" / name, build / f"{name}.dict"
    corpus.mkdir(parents=True, exist_ok=True)
    finds.mkdir(parents=True, exist_ok=True)
    write_seeds(name, corpus, build / "passwalk")
    words.write_text(dictionary(name))
    # Earlier finds are read as inputs too, so one that is not mended ends the run at its start.
    return [
        str(build / "fuzzers"), str(corpus), str(finds), f"-dict={words}",
        f"-artifact_prefix={finds}/", "-reload=0", "-report_slow_units=1000",
        f"-max_len={READERS[name].longest}",
        "-entropic_scale_per_exec_time=1", "-mutate_depth=3", "-print_final_stats=1",
    ]


def watch(process: "subprocess.Popen[bytes]", seconds: float) -> Iterator[float]:
    """Gives its CPU time each second until it ends. libFuzzer ends in good order on SIGUSR1."""
    while process.returncode is None:
        time.sleep(1)
        # Until it is polled, this is there even if it has ended.
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        spent = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        if process.poll() is None and spent >= seconds:
            process.send_signal(signal.SIGUSR1)
        yield spent


def last_count(pattern: str, said: str) -> int:
    return int([0, *re.findall(pattern, said, re.MULTILINE)][-1])


def fuzz(name: str, build: Path, seconds: int) -> Tally | None:
    """None if it failed."""
    record, log = build / f"{name}.tally", build / f"{name}.log"
    before = Tally(**json.loads(record.read_text())) if record.exists() else Tally()
    if before.seconds >= seconds:
        return before
    with log.open("w") as messages, tempfile.TemporaryDirectory() as folder, subprocess.Popen(
        command_for(name, build), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        stderr=messages, env={**SANITIZER_OPTIONS, **os.environ, "TMPDIR": folder},
    ) as process:
        for spent in watch(process, seconds - before.seconds):
            said = log.read_text(errors="replace")
            executions = last_count(r"^(?:#|stat::number_of_executed_units: )(\d+)", said)
            edges = last_count(r"^#\d+\s+\w+\s+cov: (\d+)", said) or before.edges
            tally = Tally(before.seconds + spent, before.executions + executions, edges)
            tally.save(record)
    if not process.returncode:
        return tally
    if "Test unit written" in said:
        record.unlink()
    print(*re.findall(r"(?m)^FAULT.*|^SUMMARY.*|Test unit written.*", said), f"See {log}.",
          sep="\n", file=sys.stderr, flush=True)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, required=True, help="of CPU time, for each fuzzer")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*", default=list(READERS))
    given = parser.parse_args()
    if set(given.names) - set(READERS):
        parser.error(f"the fuzzers are {', '.join(READERS)}")
    with ThreadPoolExecutor(given.jobs) as pool:
        tallies = list(pool.map(lambda name: fuzz(name, given.build.resolve(), given.seconds),
                                given.names))
    print("| Fuzzer | CPU seconds | Executions | Edges |\n|---|--:|--:|--:|")
    for name, tally in zip(given.names, tallies):
        if tally:
            print(f"| `{name}` | {tally.seconds:.0f} | {tally.executions:,} | {tally.edges:,} |")
    return not all(tallies)


if __name__ == "__main__":
    sys.exit(main())
