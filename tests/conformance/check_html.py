"""The .html export works in Chromium and Firefox: it says what the terminal says, answers keys,
clicks and links, fits a phone, keeps hostile names as text, logs nothing and asks for nothing."""

import argparse
import itertools
import json
import random
import re
import socket
import sys
import tempfile
import urllib.parse
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import corpus
from browser import Browser
from chromium import Chromium
from firefox import Firefox
from html_against_show import (
    compare_reason,
    compare_report,
    compare_source,
    compare_step,
    compare_why,
    contents_of,
    expect,
    open_view,
    printed_by,
    squeezed,
)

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
HOSTILE = "\x7f1 x\x7f</script><!--<script>\"\\%=cmd&amp;\x1b[31m漢字<img/src=x>"
HOSTILE_SHOWN = re.sub("[\x1b\x7f]", "\ufffd", HOSTILE)
OVERFLOWS = "each.scrollWidth > each.clientWidth"
VIEWS = "values", "phis", "graph", "cfg", "steps", "code"
BROWSERS: dict[str, Callable[[Path], Browser]] = {"chromium": Chromium, "firefox": Firefox}
LAPTOP, PHONE, PHONE_ON_ITS_SIDE = (1280, 720), (390, 750), (750, 340)
PRESSURE = ("--llvm", str(corpus.ROOT / "samples/source/25-pressure.c"), "--target", "x86-64")
BOX = "each.getBoundingClientRect().toJSON()"


@dataclass
class Bench:
    browser: Browser
    folder: Path
    quick: bool

    def export(self, *arguments: str) -> Path:
        """Each page is made once, for all checks and browsers."""
        page = self.folder / f"{zlib.crc32(repr(arguments).encode())}.html"
        if not page.exists():
            corpus.run([corpus.PASSWALK, *arguments, "-o", str(page)])
        return page

    def open(self, *arguments: str, fragment: str = "") -> None:
        self.browser.open(self.export(*arguments), fragment)

    def number(self, selector: str) -> int:
        return int(self.browser.each(selector)[0])

    def step_after(self, *keys: str) -> int:
        self.browser.press(*keys)
        return self.number("#step")

    def fragment(self) -> str:
        wait = "new Promise(done => setTimeout(() => done(location.hash), 250))"
        return str(self.browser.evaluate(wait))


def cursor(browser: Browser) -> int:
    return int(browser.each(".row.cursor", "each.dataset.position")[0])


def search(browser: Browser, words: str) -> None:
    browser.press("Escape", "/")
    browser.type_text(words)
    browser.press("Enter")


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
    open_view(browser, "cfg")
    edges = ["bb.0 bb.1", "bb.0 bb.4", "bb.1 bb.2", "bb.2 bb.2", "bb.2 bb.3", "bb.4 bb.3"]
    boxes = browser.each(".shapes [data-position]", "each.dataset.position")
    names = dict(zip(boxes, (text for text in browser.each(".shapes .words") if text[:3] == "bb.")))
    for kind, wanted in (".line", edges), (".line.dashed", edges[3:5]):
        drawn = browser.each(f"[data-ends]:has({kind})", "each.dataset.ends.split(' ')")
        expect("edges", sorted(f"{names[start]} {names[end]}" for start, end in drawn), wanted)


def check_selecting(bench: Bench) -> None:
    browser = bench.browser
    bench.open("sample:gcd", fragment="#step=34")
    browser.click(".row.cursor .register ~ .register")  # %1 = COPY %8
    lit = ["%8 [192B,208r:1)"]
    expect("the selected value's bars", browser.each(".segment.selected title"), lit)
    expect("its mentions", browser.each(".row .selected"), ["%8"])
    link = bench.fragment()
    expect("the address", link, "#step=34&select=%258&value=1" + f"&line={cursor(browser)}")
    browser.press("Escape")
    expect("after Esc", browser.each(".selected"), [])
    browser.click("#chart .segment .value")
    expect("a click on a bar", browser.each(".segment.selected title")[0], "%5 [16r,96B:0)")
    bench.open("sample:gcd", fragment=link)
    expect("the link's selection", browser.each(".segment.selected title"), lit)
    browser.follow("step=phi-elim&view=phis")
    expect("a link to a pass", (bench.number("#step"), len(browser.each(".phi"))), (13, 3))
    browser.evaluate("location.hash = 'step=5', history.replaceState(null, '', '#step=13')")
    bench.fragment()
    expect("a link that an older address overtakes", bench.fragment(), "#step=5")
    browser.follow("step=-1e9&view=%&select=constructor&value=x")
    expect("a senseless link", bench.fragment(), "#step=0")


def check_range(bench: Bench) -> None:
    bench.browser.resize(1500, 1100)
    notes = ["-c", "goto 10", "-c", "note n10", "-c", "goto 40", "-c", "note n40"]
    bench.open("sample:gcd", *notes, "--at", "36..45")
    notice = bench.browser.each("#omissions")[0]
    expect(f"whether {notice!r} tells of the note", notice.endswith("note at step 10."), True)
    expect("the note that is held", bench.step_after("b"), 40)
    expect("its words", bench.browser.each(".bookmark p"), ["n40"])
    bench.browser.press("Home")
    expect("the ends", [bench.step_after(key) for key in ("h", "End", "l")], [36, 45, 45])
    compare_step(bench.browser, ["sample:gcd"], 36)
    pass_only = "sample:gcd", *notes[:4], "--at", "allocate"
    bench.open(*pass_only)
    expect("a pass's notice", bench.browser.each("#omissions")[0].endswith("at step 10."), True)
    expect("the note in the file", '"n10"' in contents_of(bench.export(*pass_only)), False)


def check_unsolved(bench: Bench) -> None:
    browser = bench.browser
    bench.open("sample:liveness")
    expect("the bars at first", browser.each("#chart .segment"), [])
    expect("the sets at first", set(browser.each("#chart .live-sets")), {"in {}", "out {}"})
    browser.press("End")
    expect("the sets at last", browser.each("#chart .live-sets"), [])
    expect("the names at last", set(browser.each("#chart .name, #chart-heading .name")), {*"nsit"})


def check_colours(bench: Bench) -> None:
    """Once allocation has begun, only a physical register gives a colour."""
    path = bench.folder / "three.tac"
    path.write_text("a = 1\nb = 2\nc = a + b\nreturn c\n")
    bench.open(str(path))
    search(bench.browser, "Assign a")
    plain = "each.matches('.hue-plain')"
    expect("plain bars", bench.browser.each("#chart .segment", plain), [False, True, True])
    bench.browser.press("ArrowLeft")
    expect("plain bars before", bench.browser.each("#chart .segment", plain), [False] * 3)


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
    expect("the notice", browser.each("#observed:not([hidden])"), ["LLVM's passes"])
    expect("the pass", browser.each("#passes .current .cut"), ["phi-node-elimination"])
    expect("the page's width", browser.each("html", "each.scrollWidth"), [1280])
    browser.resize(1500, 1100)
    compare_step(browser, source, bench.number("#step"))
    browser.follow("step=19")
    search(browser, "%7 = COPY %9")
    browser.click(".row.cursor .slot")
    expect("the copy's maker", browser.each(".chain .facts")[-1].split()[2], "phi-node-elimination")
    compare_why(browser, source, 19, browser.each(".row.cursor .slot")[0])


def check_why(bench: Bench) -> None:
    browser = bench.browser
    bench.open(*PRESSURE, fragment="#step=99999")
    last = bench.number("#step")
    search(browser, "reload")
    browser.click(".row.cursor .slot")
    slot, chain = browser.each(".row.cursor .slot")[0], browser.each(".chain li")
    compare_why(browser, PRESSURE, last, slot)
    expect("a spill in the chain", any("chosen to be spilled" in link for link in chain), True)
    expect("what stood in the way", len(browser.each(".evidence tr")) > 1, True)

    browser.click(".chain li:nth-child(2) a")
    spill = bench.number("#step")
    sentence = browser.each("#sentence")[0]
    expect(f"a variable in {sentence!r}", bool(re.search(r"spills \w+ \(%", sentence)), True)
    expect("the title of a watched decision", browser.each("#reason-title b"), ["Why"])
    compare_reason(browser, printed_by(PRESSURE, spill, "show step"))
    register = browser.each("#sentence .register")[0]
    browser.click("#sentence .register")
    browser.click("#reason [data-ask=register]")
    compare_why(browser, PRESSURE, spill, register)
    browser.go_back()
    expect("the step after Back", bench.number("#step"), last)
    expect("the chain after Back", browser.each(".chain li"), chain)


def check_chains(bench: Bench) -> None:
    """Of lines and registers at random steps of passwalk's own passes."""
    browser = bench.browser
    for source in SOURCES[1:2] if bench.quick else SOURCES:
        bench.open(*source)
        chance = random.Random(source[0])
        for _ in range(2 if bench.quick else 6):
            step = chance.randrange(bench.number("#last-step") + 1)
            browser.follow(f"step={step}")
            lines = ".row.instruction:not(.removed):has(.register)"
            position = chance.choice(browser.each(lines, "each.dataset.position"))
            browser.follow(f"step={step}&line={position}&why")
            compare_why(browser, source, step, browser.each(".row.cursor .slot")[0])
            name = browser.each(".row.cursor .register")[0]
            browser.follow(f"step={step}&select={urllib.parse.quote(name)}&why")
            if name.startswith("%"):
                compare_why(browser, source, step, name)


def check_search(bench: Bench) -> None:
    browser = bench.browser
    bench.open(*PRESSURE, fragment="#step=99999")
    search(browser, "reload")
    expect("a tag", browser.each(".row.cursor .tag")[0].split()[0], "reload")
    slot = browser.each(".row.cursor .slot")[0]
    browser.press("j", "j")
    position = cursor(browser)
    bench.open(*PRESSURE, fragment=bench.fragment())
    expect("the line after reloading", cursor(browser), position)
    search(browser, slot)
    expect("a slot index", browser.each(".row.cursor .slot"), [slot])
    search(browser, "report(total")
    expect("words of the source", browser.each("#reason .source b"), ["report(total);"])
    open_view(browser, "asm")
    search(browser, "ret")
    expect("words of a report", "ret" in browser.each(".report.focused")[0], True)
    search(browser, "LLVM spills")
    expect("words of a step", "LLVM spills" in browser.each("#sentence")[0], True)
    search(browser, "no such words")
    expect("a search in vain", browser.each("#search", "each.ariaInvalid"), ["true"])


def check_source_and_reports(bench: Bench) -> None:
    browser = bench.browser
    bench.open(*PRESSURE)
    last = bench.number("#last-step")
    for step in (last - 100, last - 60) if bench.quick else range(last, 0, -9):
        compare_source(browser, PRESSURE, step)
    compare_report(browser, PRESSURE, last, "asm")
    compare_report(browser, PRESSURE, last, "spills")
    browser.follow("step=0&view=spills")
    browser.click(".report[data-position]")
    expect("where a row leads", bench.number("#step"), last)
    expect("whether it asks why", bool(browser.each(".chain li")), True)
    leads = list(dict.fromkeys(browser.each(".report[data-position]", "each.dataset.position")))
    browser.click(f".report[data-position='{leads[1]}']")
    clicked = browser.each("#reason section:has(.chain)")
    browser.follow("step=0&view=spills")
    browser.press("ArrowDown", "ArrowDown", "w")
    expect("the row that keys reach", browser.each(".focused", "each.dataset.position"), leads[1:2])
    expect("what w says of it", browser.each("#reason section:has(.chain)")[0], clicked[0])
    bench.open("sample:pressure")
    compare_report(browser, ["sample:pressure"], 0, "asm")


def check_failed_answer(bench: Bench) -> None:
    problem, answer = bench.folder / "problem.tac", bench.folder / "answer.tac"
    problem.write_text("func f():\na = 1\nb = 2\nc = a + b\nreturn c\n")
    answer.write_text("func f():\n$r1 = 1\n$r1 = 2\n$r1 = $r1 + $r1\nreturn $r1\n")
    source = [str(problem), "--check", str(answer)]
    bench.open(*source)
    browser, step = bench.browser, bench.number("#step")
    expect("the step that it opens on", browser.each("#reason-title .tag"), ["fault"])
    expect("the answer's line", any("$r1 = 2" in row for row in browser.each(".report")), True)
    compare_reason(browser, printed_by(source, step, "show step"))
    compare_report(browser, source, step, "compare")
    browser.resize(*PHONE)
    bench.open(*source)
    expect("whether a phone cuts off the answer", browser.each("#view", OVERFLOWS), [False])
    places = bench.folder / "places.txt"
    places.write_text("a = $r1\nb = $r1\nc = $r1\n")
    bench.open(str(problem), "--check", str(places))
    expect("the marked lines", browser.each(".row.subject code"), ["b = 2", "c = a + b"])


def check_phone(bench: Bench) -> None:
    browser = bench.browser
    bench.open("sample:pressure", fragment="#step=99999")
    for width, height in PHONE, PHONE_ON_ITS_SIDE:
        browser.resize(width, height)
        browser.click("#search")
        search(browser, "reload")
        expect("the page's width", browser.each("html", "each.scrollWidth"), [width])
        expect("ten lines of code", len(browser.each(".row")) >= 10, True)
        expect("cut lines", any(browser.each(".row.instruction .cut", OVERFLOWS)), False)
        line, tag = browser.each(".row.cursor :is(.cut, .tag)", BOX)
        expect("the tag beside its line", abs(line["top"] - tag["top"]) < 8, True)
        expect("the tag on screen", tag["right"] <= browser.each("#code", BOX)[0]["right"], True)
        expect("tabs that overlap", any(browser.each("#tabs button", OVERFLOWS)), False)
        sides = "Math.min(each.offsetWidth, each.offsetHeight)"
        controls = "#search, #tabs button, :is(#top, footer) > button"
        expect("the smallest control", min(filter(None, browser.each(controls, sides))), 40)
    browser.resize(*PHONE)
    bench.open("sample:colouring")
    expect("a way to a chart that is partly on screen", browser.each("#to-chart", "each.hidden"),
           [browser.each("#chart", BOX)[0]["right"] <= PHONE[0]])
    bench.open("sample:pressure")
    browser.press("t")
    expect("the chart off screen", browser.each("#chart", BOX)[0]["left"] > PHONE[0], True)
    expect("the way to it on screen", 0 < browser.each("#to-chart", BOX)[0]["right"] <= PHONE[0],
           True)
    browser.click("#to-chart")
    expect("the chart on screen", browser.each("#chart", BOX)[0]["right"] <= PHONE[0], True)
    expect("the button gone", browser.each("#to-chart", "each.offsetWidth"), [0])
    open_view(browser, "spills")
    totals = browser.each(".report", f"[each.textContent, {OVERFLOWS}, {BOX}.right]")[0]
    expect("the totals whole", ["copies" in totals[0], totals[1], totals[2] <= PHONE[0]],
           [True, False, True])
    bench.open(*PRESSURE, fragment="#view=asm")
    expect("assembly with its source", "25-pressure.c:" in "".join(browser.each(".report")), True)
    ends = browser.each(".report", f"Math.max({BOX}.right, {BOX}.left + each.scrollWidth)")
    expect("assembly's lines whole", max(ends) <= PHONE[0], True)


def check_quiz(bench: Bench) -> None:
    """Random replies are judged as the terminal judges them."""
    browser, chance = bench.browser, random.Random(1)
    for lesson in ["colouring", "liveness", "coalescing", "calls"][: 1 if bench.quick else None]:
        source = [f"sample:{lesson}"]
        marks: list[bool] = []
        bench.open(*source)
        while len(marks) < (3 if bench.quick else 9) and browser.each("#quiz:not([hidden])"):
            browser.click("#quiz")
            step, question = bench.number("#step"), browser.each("#sentence")[0]
            offered = browser.each("#choices [aria-pressed]", "[each.dataset.reply,each.innerText]")
            is_set = bool(browser.each("#hand-in"))
            reply = chance.sample(offered, min(2, len(offered)) if is_set else 1)
            for index, _ in reply:
                browser.click(f"[data-reply='{index}']")
            if is_set:
                browser.click("#hand-in")
            typed = " ".join(text for _, text in reply) or "none"
            said = squeezed("".join(printed_by(source, step, "quiz", f"answer {typed}")))
            grade = browser.each("#grade")[0].removesuffix(browser.each("#grade .facts")[0])
            expect("a request to type", "Write each" in question, False)
            for words in *question.split("? "), grade:
                expect(f"whether the terminal says {words!r}", squeezed(words) in said, True)
            marks.append(grade.startswith("✓"))
        expect("the score", browser.each("#grade .facts"), [f" {sum(marks)} of {len(marks)} right"])


def check_lessons(bench: Bench) -> None:
    browser = bench.browser
    for path in sorted((corpus.ROOT / "samples").glob("*.tac")):
        lines = contents_of(bench.export(f"sample:{path.stem.partition('-')[2]}")).splitlines()
        words = " ".join(line for line in lines if line.startswith(("page ", "step-")))
        terminal = r"\b[Tt]ab\b|\b[Tt]ype :|[ `]:[a-z]|[Pp]ress (?:x|enter)"
        expect(f"the terminal in {path.name}", re.findall(terminal, words.replace("\\n", " ")), [])
    bench.open("sample:colouring")
    browser.click("#reason [data-view]")
    expect("the view that it names", browser.each("#tabs [aria-pressed=true]"), ["Interference"])
    browser.click("#reason [data-action]")
    expect("the key that it names", bench.number("#step"), 1)
    bench.open("sample:swap", fragment="#step=99999")
    expect("a run", browser.each("blockquote")[0][:34], "Given 7 and 2, the result is 2 7. ")


def overlapping(boxes: list[dict[str, float]]) -> int:
    """A box of text is taller than its letters."""
    return sum(
        min(one["right"], other["right"]) - max(one["left"], other["left"]) > 1
        and abs(one["top"] - other["top"]) < 0.6 * min(one["height"], other["height"])
        for one, other in itertools.combinations(boxes, 2)
    )


def check_pictures(bench: Bench) -> None:
    """A ring with chords is drawn, and a denser graph is a matrix."""
    browser = bench.browser
    for reaches in (1, 2), (1, 2, 5, 7, 11):
        graph = bench.folder / f"ring{len(reaches)}.graph"
        edges = (f"v{node} - v{(node + reach) % 30}\n" for node in range(30) for reach in reaches)
        graph.write_text(".registers 3\n" + "".join(edges))
        for size in LAPTOP, PHONE:
            browser.resize(*size)
            bench.open(str(graph), "-a", "briggs", fragment="#step=4&view=graph")
            labels = browser.each(".shapes text", BOX)
            expect("labels that overlap", overlapping(labels), 0)
            expect("whether all can be read", min(box["height"] for box in labels) >= 9, True)
            words = " ".join(browser.each(".shapes text"))
            expect("the marks", (words.count("top"), "spill?" in words), (1, True))
            browser.click("[data-action=whole-picture]")
            expect("whether it scrolls once fitted", browser.each(".picture", OVERFLOWS), [False])
    bench.open(str(graph), "-a", "briggs")
    expect("a graph's first view", browser.each("#tabs [aria-pressed=true]"), ["Interference"])
    browser.resize(*LAPTOP)
    source = bench.folder / "loops.tac"
    write_long_function(source, 40, 2)
    bench.open(str(source), "--stop-after", "ssa", fragment="#view=cfg")
    bottom = browser.each(".picture", BOX)[0]["bottom"]
    seen = sum(box["bottom"] <= bottom for box in browser.each(".shapes rect", BOX))
    expect(f"whether {seen} blocks are enough", seen >= 18, True)
    expect("edges that close a cycle", len(browser.each("[data-ends]:has(.hue-accent)")), 40)


def check_themes(bench: Bench) -> None:
    def is_dark() -> bool:
        colour = bench.browser.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour[len("rgb("):].split(",")[0]) < 128

    bench.open("sample:swap")
    if isinstance(bench.browser, Chromium):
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
    for view in browser.each("#tabs button", "each.dataset.view"):
        open_view(browser, view)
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
    for _ in range(100):  # the console hears of it later
        if not bench.browser.complaints:
            bench.browser.evaluate("new Promise(done => setTimeout(done, 200))")
    expect("whether the console tells of it", bool(bench.browser.complaints), True)
    bench.browser.complaints.clear()
    bench.browser.requests = [each for each in bench.browser.requests if each != address]


def write_long_function(path: Path, loops: int, length: int = 49) -> None:
    choose = random.Random(loops).choice
    names = [f"v{number}" for number in range(12)]
    lines = [f"func long({', '.join(names)}):"]
    for loop in range(loops):
        lines.append(f"L{loop}:")
        lines += [f"{choose(names)} = {choose(names)} + {choose(names)}" for _ in range(length)]
        lines.append(f"if {choose(names)} goto L{loop}")
    path.write_text("\n".join([*lines, f"return {', '.join(names)}\n"]))


def check_long_function(bench: Bench) -> None:
    """Time is too noisy to test, but it follows the count of elements, which must stay small."""
    browser = bench.browser
    source = bench.folder / "long.tac"
    write_long_function(source, 20 if bench.quick else 200)
    bench.open(str(source), "-k", "16", "--stop-after", "intervals", fragment="#step=phi-elim")
    for view in VIEWS:
        open_view(browser, view)
        expect(f"few elements in {view}", len(browser.each("main *", "0")) < 4000, True)
    browser.evaluate("document.getElementById('code').scrollTop = 1e9")
    browser.settle()
    expect("the last line", browser.each(".row code")[-1].split()[0], "return")


CHECKS = (
    check_against_show,
    check_stepping,
    check_selecting,
    check_range,
    check_colours,
    check_unsolved,
    check_mentions,
    check_observed,
    check_why,
    check_chains,
    check_search,
    check_source_and_reports,
    check_failed_answer,
    check_phone,
    check_quiz,
    check_lessons,
    check_pictures,
    check_themes,
    check_hostile_names,
    check_policy,
    check_long_function,
)


def run_checks(bench: Bench, only: str) -> list[bool]:
    browser, results = bench.browser, []
    for check in (check for check in CHECKS if re.search(only, check.__name__)):
        browser.complaints.clear()
        browser.requests.clear()
        browser.resize(*LAPTOP)
        try:
            check(bench)
            expect("the console", browser.complaints, [])
            own = bench.folder.as_uri(), "data:"
            expect("requests", [each for each in browser.requests if not each.startswith(own)], [])
            results.append(True)
        except (corpus.CommandFailed, IndexError, RuntimeError, StopIteration) as failure:
            print(f"FAIL {check.__name__} in {type(browser).__name__}: {failure!r}")
            print(*browser.complaints, sep="\n")
            results.append(False)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer samples, in Chromium alone")
    parser.add_argument("--browser", choices=BROWSERS, help="this one alone")
    parser.add_argument("--only", default="", help="the checks whose names match this pattern")
    options = parser.parse_args()
    only_browser = options.browser or ("chromium" if options.quick else None)
    results = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name in [only_browser] if only_browser else BROWSERS:
            browser = BROWSERS[name](Path(scratch) / name)
            try:
                results += run_checks(Bench(browser, Path(scratch), options.quick), options.only)
            finally:
                browser.close()
    print(f"html: {results.count(True)} passed, {results.count(False)} failed")
    return not results or not all(results)


if __name__ == "__main__":
    sys.exit(main())
