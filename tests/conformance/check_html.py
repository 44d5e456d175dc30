"""The .html export works in headless Chromium: it draws what `show` prints, answers keys, clicks
and links, keeps hostile names as text, logs nothing and asks for nothing."""

import argparse
import json
import random
import socket
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import corpus
from browser import Browser
from html_against_show import compare_step, drawn_edges, expect

SOURCES = (
    ("sample:gcd",),
    ("sample:pressure", "-a", "irc"),
    ("sample:pixels",),
    ("sample:swap", "--phi", "late"),
    ("sample:search", "-a", "linear-scan"),
    ("sample:colouring",),
    ("sample:ssa",),
    ("sample:splitting",),
)
HOSTILE = "</script><!--<script>\"\\%=cmd&amp;\x1b[31m漢字<img/src=x>"
HOSTILE_SHOWN = HOSTILE.replace("\x1b", "\ufffd")
VIEW_KEYS = "234561"


@dataclass
class Bench:
    browser: Browser
    folder: Path
    quick: bool

    def open(self, *arguments: str, fragment: str = "") -> None:
        page = self.folder / "page.html"
        corpus.run([corpus.PASSWALK, *arguments, "-o", str(page)])
        self.browser.open(page, fragment)

    def number(self, selector: str) -> int:
        return int(self.browser.each(selector)[0])

    def step_after(self, *keys: str) -> int:
        self.browser.press(*keys)
        return self.number("#step")

    def fragment(self) -> str:
        wait = "new Promise(done => setTimeout(() => done(location.hash), 250))"
        return str(self.browser.evaluate(wait))


def check_against_show(bench: Bench) -> None:
    """The steps come in a random order, so the page rewinds as often as it advances."""
    bench.browser.resize(1500, 1700 if bench.quick else 2600)
    for source in SOURCES[:2] if bench.quick else SOURCES:
        bench.open(*source)
        bench.browser.press(*"------")
        steps = range(bench.number("#last-step") + 1)
        for step in random.Random(source[0]).sample(steps, 2 if bench.quick else 8):
            try:
                compare_step(bench.browser, source, step)
            except corpus.CommandFailed as failure:
                raise corpus.CommandFailed(f"{' '.join(source)}, step {step}: {failure}") from None


def check_stepping(bench: Bench) -> None:
    browser = bench.browser
    bench.open("sample:gcd")
    last, at_first = bench.number("#last-step"), browser.each(".row")
    expect("back from the start", bench.step_after("ArrowLeft"), 0)
    expect("three steps and one back", bench.step_after(*["ArrowRight"] * 3, "ArrowLeft"), 2)
    expect("beyond the end", bench.step_after("End", "ArrowRight"), last)
    expect("the same code at the end", browser.each(".row") == at_first, False)
    browser.click("#slider")
    expect("the slider's middle", abs(bench.number("#step") - last / 2) <= 1, True)
    middle = bench.number("#step")
    expect("a key on the slider", bench.step_after("ArrowRight"), middle + 1)
    browser.click("[data-action=back]")
    expect("the button and the address", bench.fragment(), f"#step={middle}")
    browser.press("Home")
    expect("the code after rewinding", browser.each(".row"), at_first)
    browser.press("]")
    expect("the end of a pass", browser.each("#passes .current"), ["phi-elim13/13"])
    browser.press("5")
    edges = ["bb.0 bb.1", "bb.0 bb.4", "bb.1 bb.2", "bb.2 bb.2", "bb.2 bb.3", "bb.4 bb.3"]
    flow, critical = (drawn_edges(browser, kind, "position") for kind in (".line", ".line.dashed"))
    expect("the control flow", sorted(map(" ".join, flow)), edges)
    expect("critical edges", sorted(map(" ".join, critical)), edges[3:5])


def check_selecting(bench: Bench) -> None:
    browser = bench.browser
    bench.open("sample:gcd", fragment="#step=34")
    browser.click(".row.cursor .register ~ .register")  # %1 = COPY %8
    lit = ["%8 [192B,208r:1)"]
    expect("the selected value's bars", browser.each(".segment.selected title"), lit)
    expect("its mentions", browser.each(".row .selected"), ["%8"])
    link = bench.fragment()
    expect("the address", link, "#step=34&select=%258&value=1")
    browser.press("Escape")
    expect("after Esc", browser.each(".selected"), [])
    browser.click("#chart .segment .value")
    expect("a click on a bar", browser.each(".segment.selected title")[0], "%5 [16r,96B:0)")
    bench.open("sample:gcd", fragment=link)
    expect("the link's selection", browser.each(".segment.selected title"), lit)
    browser.follow("step=phi-elim&view=phis")
    expect("a link to a pass", (bench.number("#step"), len(browser.each(".phi"))), (13, 3))
    browser.follow("step=-1e9&view=%&select=constructor&value=x")
    expect("a senseless link", bench.fragment(), "#step=0")


def check_range(bench: Bench) -> None:
    bench.browser.resize(1500, 1100)
    bench.open("sample:gcd", "--at", "36..45")
    expect("the ends", [bench.step_after(key) for key in ("h", "End", "l")], [36, 45, 45])
    compare_step(bench.browser, ["sample:gcd"], 36)


def check_unsolved(bench: Bench) -> None:
    browser = bench.browser
    bench.open("sample:liveness")
    expect("the bars at first", browser.each("#chart .segment"), [])
    expect("the sets at first", set(browser.each("#chart .live-sets")), {"in {}", "out {}"})
    browser.press("End")
    expect("the sets at last", browser.each("#chart .live-sets"), [])
    expect("the names at last", set(browser.each("#chart .name, #chart-heading .name")), {*"nsit"})


def check_mentions(bench: Bench) -> None:
    graph = bench.folder / "numbers.col"
    graph.write_text("p edge 2 1\ne 1 2\n")
    bench.open(str(graph), "-a", "briggs", fragment="#step=2")
    expect("numbers as names", bench.browser.each("#sentence .register"), [])
    bench.open("sample:belady", fragment="#step=5")
    expect("names", bench.browser.each("#sentence .register"), ["a", "a'"])
    expect("no article", bench.browser.each("blockquote .register"), ["a"])


def check_observed(bench: Bench) -> None:
    browser = bench.browser
    source = ["--llvm", str(corpus.ROOT / "samples/source/20-gcd.c")]
    bench.open(*source, fragment="#step=phi-node-elimination")
    expect("the notice", browser.each("#observed:not([hidden])"), ["steps are observed"])
    expect("the pass", browser.each("#passes .current .cut"), ["phi-node-elimination"])
    expect("the page's width", browser.each("html", "each.scrollWidth"), [1280])
    browser.resize(1500, 1100)
    compare_step(browser, source, bench.number("#step"))


def check_themes(bench: Bench) -> None:
    def is_dark() -> bool:
        colour = bench.browser.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour[len("rgb("):].split(",")[0]) < 128

    bench.open("sample:swap")
    for scheme in ("dark", "light"):
        bench.browser.prefer(scheme)
        expect(f"dark when {scheme} is preferred", is_dark(), scheme == "dark")
    bench.browser.press("d")
    expect("dark after the key", is_dark(), True)
    bench.browser.resize(360, 640)
    bench.browser.settle()
    expect("a narrow page's width", bench.browser.each("html", "each.scrollWidth"), [360])


def check_hostile_names(bench: Bench) -> None:
    browser = bench.browser
    instructions = [
        {"op": "const", "dest": HOSTILE, "type": "int", "value": 1},
        {"label": HOSTILE},
        {"op": "add", "dest": HOSTILE, "type": "int", "args": [HOSTILE, HOSTILE]},
        {"op": "lt", "dest": "__proto__", "type": "bool", "args": [HOSTILE, HOSTILE]},
        {"op": "br", "args": ["__proto__"], "labels": [HOSTILE, "end"]},
        {"label": "end"},
        {"op": "print", "args": [HOSTILE]},
    ]
    source = bench.folder / "<b>&\"'.json"
    source.write_text(json.dumps({"functions": [{"name": HOSTILE, "instrs": instructions}]}))
    bench.open(str(source), "-c", "goto 2", "-c", "bookmark <i>", "-c", f"note {HOSTILE}")
    expect("the function", browser.each("#function"), [HOSTILE_SHOWN])
    expect("the file", source.name in browser.each("#origin")[0], True)
    expect("the code", HOSTILE_SHOWN in browser.each(".row.instruction code")[0], True)
    browser.click("#slider-marks button")
    expect("the bookmark's step", bench.number("#step"), 2)
    expect("its name and note", browser.each(".bookmark > *"), ["<i>", HOSTILE_SHOWN])
    browser.press("]", "]")
    for key in VIEW_KEYS + "7":
        browser.press(key)
        expect("an escape character", "\x1b" in browser.each("main")[0], False)
        expect("elements made of names", len(browser.each("img, script")), 1)


def check_policy(bench: Bench) -> None:
    """The page may not reach even a port that is listening on this machine."""
    bench.open("sample:swap")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        refused = bench.browser.evaluate(
            "new Promise(done => { onsecuritypolicyviolation = event => done(event.blockedURI);"
            f"fetch('{address}', {{signal: AbortSignal.timeout(5000)}})"
            ".catch(() => setTimeout(done, 500)); })"
        )
    expect("what the policy refused", refused, address)
    expect("whether the refusal was logged", bool(bench.browser.complaints), True)
    bench.browser.complaints.clear()


def write_long_function(path: Path, loops: int) -> None:
    choose = random.Random(loops).choice
    names = [f"v{number}" for number in range(12)]
    lines = [f"func long({', '.join(names)}):"]
    for loop in range(loops):
        lines.append(f"L{loop}:")
        lines += [f"{choose(names)} = {choose(names)} + {choose(names)}" for _ in range(49)]
        lines.append(f"if {choose(names)} goto L{loop}")
    path.write_text("\n".join([*lines, f"return {', '.join(names)}\n"]))


def check_long_function(bench: Bench) -> None:
    """Time is too noisy to test, but it follows the count of elements, which must stay small."""
    browser = bench.browser
    source = bench.folder / "long.tac"
    write_long_function(source, 20 if bench.quick else 200)
    bench.open(str(source), "-k", "16", "--stop-after", "intervals", fragment="#step=phi-elim")
    for key in VIEW_KEYS:
        browser.press(key)
        expect(f"few elements in view {key}", len(browser.each("main *", "0")) < 4000, True)
    browser.evaluate("document.getElementById('code').scrollTop = 1e9")
    browser.settle()
    expect("the last line", browser.each(".row code")[-1].split()[0], "return")


CHECKS = (
    check_against_show,
    check_stepping,
    check_selecting,
    check_range,
    check_unsolved,
    check_mentions,
    check_observed,
    check_themes,
    check_hostile_names,
    check_policy,
    check_long_function,
)


def run_checks(bench: Bench, only: str) -> list[bool]:
    browser, results = bench.browser, []
    for check in (check for check in CHECKS if only in check.__name__):
        browser.complaints.clear()
        browser.requests.clear()
        browser.resize(1280, 720)
        try:
            check(bench)
            expect("the console", browser.complaints, [])
            expect("requests", set(browser.requests), {(bench.folder / "page.html").as_uri()})
            results.append(True)
        except (corpus.CommandFailed, IndexError, RuntimeError) as failure:
            print(f"FAIL {check.__name__}: {failure!r}", *browser.complaints, sep="\n")
            results.append(False)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer samples and steps")
    parser.add_argument("--only", default="", help="the checks whose names hold this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        browser = Browser(Path(scratch) / "profile")
        try:
            results = run_checks(Bench(browser, Path(scratch), options.quick), options.only)
        finally:
            browser.close()
    print(f"html: {results.count(True)} passed, {results.count(False)} failed")
    return not results or not all(results)


if __name__ == "__main__":
    sys.exit(main())
