"""Asks `why` of every spill, reload and surviving copy in the stb libraries, and judges each
answer against the export with chains.py."""

import argparse
import itertools
import re
import sys
import tempfile
from pathlib import Path

import corpus
from chains import check_chains

VARIANTS = list(itertools.product(("greedy", "irc", "linear-scan"), ("early", "late")))
QUICK_LIBRARY, QUICK_FUNCTIONS = "stb_image_write", ("stbi_zlib_compress",)


def functions_of(mir: Path) -> dict[str, str]:
    """Each function as a module of its own, so that it is not read past again and again."""
    head, *bodies = re.split(r"(?m)^(?=---\nname:)", mir.read_text())
    return {body.split()[2].strip("'"): head + body for body in bodies}


def check(job: tuple[Path, str, str, str, str]) -> tuple[list[int], str]:
    """The length of each chain, and what went wrong."""
    mir, function, text, allocator, mode = job
    options = ["-f", function, "-a", allocator, "--phi", mode, "--no-check"]
    with tempfile.TemporaryDirectory() as folder:
        alone = Path(folder) / "alone.mir"
        alone.write_text(text)
        command = [corpus.PASSWALK, str(alone), *options]
        try:
            chains = check_chains(
                lambda more: corpus.run(command + more).stdout.decode(), Path(folder) / "t.jsonl"
            )
        except (AssertionError, corpus.CommandFailed) as fault:
            return [], f"passwalk {mir} {' '.join(options)}: {str(fault)[-2000:]}"
    return [len(chain) for chain in chains], ""


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--library", default="stb_", help="only those whose name starts so")
    parser.add_argument("--target", default="x86-64", choices=corpus.TRIPLES)
    parser.add_argument("--variant", action="append", help="such as irc-late; default: all six")
    arguments = parser.parse_args()
    jobs = []
    for source in corpus.library_sources(arguments.target):
        wanted = source.stem == QUICK_LIBRARY or not arguments.quick
        if not wanted or not source.stem.startswith(arguments.library):
            continue
        mir = corpus.Build(source, arguments.target).mir()
        jobs += [
            (mir, function, text, *variant)
            for function, text in functions_of(mir).items()
            if function in QUICK_FUNCTIONS or not arguments.quick
            for variant in VARIANTS
            if not arguments.variant or "-".join(variant) in arguments.variant
        ]
    lengths, failed = [], 0
    for found, fault in corpus.in_parallel(check, jobs):
        lengths += found
        failed += bool(fault)
        if fault:
            print(fault, flush=True)
    print(
        f"why: {len(jobs) - failed} passed, {failed} failed; {len(lengths)} chains of "
        f"{sum(lengths) / max(len(lengths), 1):.1f} links on average and {max(lengths, default=0)} "
        "at most"
    )
    return bool(failed) or not lengths


if __name__ == "__main__":
    sys.exit(main())
