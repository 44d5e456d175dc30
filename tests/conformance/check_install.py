"""Installs passwalk from a .deb, a tarball and a git URL, and uses each with its source gone.

All goes into a temporary folder. CC and CFLAGS are passed on to the three builds.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Callable

import corpus
from corpus import CommandFailed
from html_against_show import contents_of

Undo = Callable[[], object]
SOURCE = "int triple(int x) { return 3 * x; }\n"
PARTS = (
    "bin/passwalk",
    "share/man/man1/passwalk.1*",
    "share/bash-completion/completions/passwalk",
    "share/zsh/*/_passwalk",
    "share/doc/passwalk/docs/reference/interface.md",
    "share/doc/passwalk/samples/source/25-pressure.c",
)


def run(folder: Path, *command: object) -> str:
    return corpus.run([str(word) for word in command], folder).stdout.decode()


def require(condition: object, failure: str) -> None:
    if not condition:
        raise CommandFailed(failure)


def make(folder: Path, *arguments: str) -> None:
    run(folder, "make", f"-j{corpus.JOBS}", *arguments)


def publish(origin: Path) -> None:
    """A repository of the files as they stand, committed or not."""
    shutil.copytree(corpus.ROOT, origin, ignore=shutil.ignore_patterns(".git", "build"))
    run(origin, "git", "init")
    run(origin, "git", "add", ".")
    run(origin, "git", "-c", "user.name=check", "-c", "user.email=", "commit", "-m", "Check")


def from_git(url: str, work: Path, root: Path) -> tuple[Path, Undo]:
    run(work, "git", "clone", url, "source")
    make(work / "source", "install", f"PREFIX={root}")
    return root, lambda: make(corpus.ROOT, "uninstall", f"PREFIX={root}")


def from_tarball(url: str, work: Path, root: Path) -> tuple[Path, Undo]:
    run(work, "git", "clone", url, "source")
    make(work / "source", "dist")
    (archive,) = work.glob("source/build/passwalk-*.tar.gz")
    run(work, "tar", "xf", archive)
    shutil.rmtree(work / "source")
    (unpacked,) = work.iterdir()
    make(unpacked, "install", f"DESTDIR={root}")
    return root / "usr/local", lambda: make(corpus.ROOT, "uninstall", f"DESTDIR={root}")


def from_deb(url: str, work: Path, root: Path) -> tuple[Path, Undo]:
    run(work, "git", "clone", url, "source")
    make(work / "source", "deb")
    (package,) = work.glob("source/build/passwalk_*.deb")
    # The empty root has no libraries, so the dependencies are held against this system's.
    needs = run(work, "dpkg-deb", "--field", package, "Depends").strip()
    for library in ("libncursesw", "libreadline", "libsqlite3", "libyaml", "libutf8proc", "zlib1g"):
        require(library in needs, f"the package does not depend on {library}")
    (work / "needs").write_text(f"Source: needs\nBuild-Depends: {needs}\n")
    run(work, "dpkg-checkbuilddeps", "-I", "needs")
    records = root.with_name("records")
    for name in ("info", "updates"):
        (records / name).mkdir(parents=True)
    root.mkdir()
    dpkg = ["dpkg", f"--instdir={root}", f"--admindir={records}", f"--log={records}/log"]
    dpkg += ["--force-not-root", "--force-bad-path", "--force-depends"]
    run(work, *dpkg, "--install", package)
    return root / "usr", lambda: run(records, *dpkg, "--purge", "passwalk")


def use(prefix: Path, folder: Path) -> None:
    for part in PARTS:
        require(list(prefix.glob(part)), f"{part} was not installed")
    program = prefix / "bin/passwalk"
    shown = run(folder, program, "sample:gcd", "-c", "goto end", "-c", "show code")
    require("$e" in shown and not re.search(r"%\d", shown), f"gcd was not allocated:\n{shown}")
    require(run(folder, program, "sample:swap", "--run", "--", 7, 2) == "2 7\n", "swap went wrong")
    (folder / "f.c").write_text(SOURCE)
    run(folder, program, "f.c", "-o", "f.html", "-o", "f.mir")
    require("triple" in contents_of(folder / "f.html"), "the page lacks the function")
    require("$" in (folder / "f.mir").read_text().partition("body:")[2], "f.c gave no code")


def check(install: Callable[[str, Path, Path], tuple[Path, Undo]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work, root = Path(scratch, "work"), Path(scratch, "the root")
        origin = Path(scratch, "origin")
        work.mkdir()
        publish(origin)
        prefix, undo = install(origin.as_uri(), work, root)
        shutil.rmtree(work)
        shutil.rmtree(origin)
        use(prefix, Path(scratch))
        undo()
        left = [str(path) for path in root.rglob("*") if path.is_file() or "passwalk" in path.name]
        require(not left, f"removing it left {left}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="do nothing: it builds three times")
    if parser.parse_args().quick:
        print("install: skipped")
        return 0
    # These makes are a user's, and no part of the one that runs this check.
    for name in ("MAKEFLAGS", "MAKELEVEL", "BUILD", "PREFIX", "DESTDIR"):
        os.environ.pop(name, None)
    failed = 0
    installs = (from_deb, from_tarball, from_git)
    for install in installs:
        try:
            check(install)
        except CommandFailed as failure:
            print(f"FAIL {install.__name__}: {failure}")
            failed += 1
    print(f"install: {len(installs) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
