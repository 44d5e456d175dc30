"""Compilers that fail or hang, and ways to see what a run leaves behind."""

import os
import time
from pathlib import Path

SECONDS_BEFORE_HUNG = 30
# It does not end when asked to, and the work is done by a child of its own.
HANGS = "trap '' TERM INT HUP; sleep 600 & echo $PPID $$ $! > pids.new; mv pids.new pids; wait"
FAILS = "echo 'error: out of luck' >&2; exit 1"


def mock_tools(folder, clang="echo 'define void @f() { ret void }'", llc=FAILS):
    """Writes f.c and the two programs, and returns the environment that names them."""
    (folder / "f.c").write_text("int f(void) { return 1; }\n")
    (folder / "tmp").mkdir(exist_ok=True)
    for name, body in (("clang", clang), ("llc", llc)):
        (folder / name).write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && exec echo version 19.1.0\n{body}\n'
        )
        (folder / name).chmod(0o755)
    return {"PASSWALK_CLANG": "./clang", "PASSWALK_LLC": "./llc", "TMPDIR": str(folder / "tmp")}


def eventually(condition):
    deadline = time.monotonic() + SECONDS_BEFORE_HUNG
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return result


def hanging_processes(folder):
    """Once the mock hangs: passwalk, the mock and its child."""
    assert eventually((folder / "pids").exists), "the compiler was never started"
    processes = [int(word) for word in (folder / "pids").read_text().split()]
    (folder / "pids").unlink()
    return processes


def state_of(process):
    """Its letter in ps; Z also if it is gone."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def assert_nothing_left(test, processes):
    eventually(lambda: all(state_of(process) == "Z" for process in processes))
    alive = [process for process in processes if state_of(process) != "Z"]
    for process in alive:
        os.kill(process, 9)
    test.assertEqual(alive, [])
    test.assertEqual(list((test.folder / "tmp").iterdir()), [])
