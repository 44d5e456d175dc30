"""Runs fuzzers for some seconds each, one to a processor, and says what each did."""

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import write_seeds

LONGEST_INPUT = {"mir": 6000, "log": 10000, "target": 4000, "json": 2500, "prompt": 400}
USUAL_LONGEST_INPUT = 1000
SECONDS_BEFORE_HUNG = 60
# Noting where each block was allocated is slow. Running a find by itself gives those stacks.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "malloc_context_size=0:quarantine_size_mb=64",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def command_for(build: Path, name: str, seconds: int) -> list[str]:
    seeds, corpus, finds = (build / kind / name for kind in ("seeds", "corpus", "finds"))
    dictionary = seeds.with_suffix(".dict")
    write_seeds(name, seeds, dictionary)
    corpus.mkdir(parents=True, exist_ok=True)
    finds.mkdir(parents=True, exist_ok=True)
    return [
        str(build / f"fuzz_{name}"),
        f"-dict={dictionary}",
        f"-artifact_prefix={finds}/",
        f"-max_len={LONGEST_INPUT.get(name, USUAL_LONGEST_INPUT)}",
        f"-max_total_time={seconds}",
        f"-timeout={SECONDS_BEFORE_HUNG}",
        "-entropic_scale_per_exec_time=1",
        "-mutate_depth=3",
        "-close_fd_mask=1",
        str(corpus),
        str(seeds),
    ]


def fuzz(build: Path, name: str, seconds: int) -> bool:
    command, log = command_for(build, name, seconds), build / f"{name}.log"
    started = time.monotonic()
    with log.open("w") as messages, tempfile.TemporaryDirectory() as folder:
        environment = {**SANITIZER_OPTIONS, **os.environ, "TMPDIR": folder}
        with subprocess.Popen(command, stderr=messages, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
    said = log.read_text(errors="replace")
    runs, edges = [("0", "0"), *re.findall(r"(?m)^#(\d+)\s+\w+\s+cov: (\d+)", said)][-1]
    print(
        f"  {'FAIL' if status else 'ok  '} {name}: {time.monotonic() - started:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {runs} executions, {edges} edges",
        flush=True,
    )
    if status:
        print(*re.findall(r"(?m)^FAULT.*|^SUMMARY.*|Test unit written.*", said), log, sep="\n")
    return not status


def main() -> int:
    build, seconds, *names = sys.argv[1:]
    with ThreadPoolExecutor(int(os.environ.get("FUZZ_JOBS", os.cpu_count() or 1))) as pool:
        clean = list(pool.map(lambda name: fuzz(Path(build), name, int(seconds)), names))
    return not all(clean)


if __name__ == "__main__":
    sys.exit(main())
