"""Opening C asks clang for debug information. This checks that the code is the same for it, that
lines and variables arrive, and that real C++ names are demangled."""

import argparse
import json
import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import corpus
from corpus import CommandFailed

SOURCES = corpus.ROOT / "samples/source"
METADATA = re.compile(r"!\d+")


def passwalk(llvm: int, *arguments: object) -> str:
    tools = [f"PASSWALK_CLANG=clang-{llvm}", f"PASSWALK_LLC=llc-{llvm}", "LC_ALL=C.UTF-8"]
    return corpus.run(["env", *tools, corpus.PASSWALK, *map(str, arguments)]).stdout.decode()


def recorded_inputs(llvm: int, source: Path, target: str, *flags: str) -> dict[str, list[str]]:
    """Each function's instructions at step 0, but for the numbers of metadata."""
    options = [source, "--target", target, "--passes", "none", *flags]
    listed = passwalk(llvm, *options, "--width", 1000, "-c", "show functions")
    names = [line.split()[-1] for line in listed.splitlines()[2:]]
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: os.path.join(folder, f"{name}.jsonl") for name in names}
        lines = [line for name in names for line in (f"function {name}", f"export {paths[name]}")]
        passwalk(llvm, *options, *(word for line in lines for word in ("-c", line)))
        steps = {name: Path(path).read_text().splitlines()[1] for name, path in paths.items()}
    return {
        name: [METADATA.sub("!", row["text"]) for row in json.loads(step)["began"]["instructions"]]
        for name, step in steps.items()
    }


def check_same_code(llvm: int, source: Path, target: str) -> int:
    asked = recorded_inputs(llvm, source, target)
    plain = recorded_inputs(llvm, source, target, "--clang-flag", "-g0")
    differing = [name for name in plain if asked.get(name) != plain[name]]
    if differing or not plain:
        raise CommandFailed(f"{source.name}, {target}, LLVM {llvm}: -g changes {differing}")
    return len(plain)


def check_names(llvm: int) -> int:
    shown = passwalk(llvm, SOURCES / "25-pressure.c", "-c", "show source")
    shown += passwalk(llvm, SOURCES / "26-cleanup.cpp", "-c", "show source")
    for wanted in (
        r"25-pressure.c:14  report\(total\);",
        r"= COPY \$rsi +%\d+ count",
        r"= MOV64rm %\d+, 1, _, 32, _ +%\d+ e ",
        r"@_Z5riskyi +risky\(int\)",
    ):
        if not re.search(wanted, shown):
            raise CommandFailed(f"LLVM {llvm}: the source view lacks {wanted}")
    own = passwalk(llvm, "--llvm", SOURCES / "25-pressure.c", "-c", "goto end", "-c", "show spills")
    if not re.search(r"(?m) reload +[a-e] ", own):
        raise CommandFailed(f"LLVM {llvm}: its own reloads have no variable's name")
    return 0


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    sources = [SOURCES / "23-machine.c", SOURCES / "26-cleanup.cpp"]
    jobs = [(22, source, "x86-64") for source in sources]
    if not quick:
        jobs += [(22, path, target) for target in corpus.TRIPLES
                 for path in corpus.library_sources(target)]
        jobs += [(llvm, corpus.PROGRAMS / "stb_image_write.c", "x86-64") for llvm in (14, 19)]
    checks = [partial(check_same_code, *job) for job in jobs]
    checks += [partial(check_names, llvm) for llvm in (14, 19, 22)]
    functions = failed = 0
    for check in checks:
        try:
            functions += check()
        except CommandFailed as failure:
            print(failure, flush=True)
            failed += 1
    print(f"source: {len(checks) - failed} passed, {failed} failed; {functions} functions alike")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
