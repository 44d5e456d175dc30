"""Compares what a page has drawn with what `show` prints at the same step."""

import base64
import re
import zlib
from pathlib import Path
from typing import Sequence

import corpus
from browser import Browser

ROW = """({
    words: ['.sign', '.slot', 'code'].map(part => each.querySelector(part).textContent),
    live: each.querySelector('.pressure')?.textContent,
    top: each.offsetTop, height: each.offsetHeight})"""
BAR = """[each.firstChild.textContent, each.querySelector('.value')?.textContent,
    ...['y1', 'y2'].map(end => Number(each.querySelector('.bar').getAttribute(end)))]"""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise corpus.CommandFailed(f"{what}: found {found!r}, wanted {wanted!r}")


def contents_of(page: Path) -> str:
    packed = page.read_text().partition('id="contents"')[2].split("\n")[1]
    return zlib.decompress(base64.b64decode(packed)).decode()


def printed_by(source: Sequence[str], step: int, *typed: str) -> list[str]:
    commands = ["--width", "1000", "-c", f"goto {step}"]
    commands += [word for command in typed for word in ("-c", command)]
    printed = corpus.run(["env", "LC_ALL=C.UTF-8", corpus.PASSWALK, *source, *commands])
    return [line for line in printed.stdout.decode().splitlines() if line.strip()]


def shown(source: Sequence[str], step: int, view: str) -> list[str]:
    return printed_by(source, step, f"show {view}")


def open_view(browser: Browser, view: str) -> None:
    browser.click(f"#tabs [data-view={view}]")


def squeezed(text: str) -> str:
    return re.sub(r"[\s├└]", "", text).replace("−", "-")


def compare_code(browser: Browser, printed: list[str]) -> None:
    rows = browser.each(".row", ROW)
    lines = [line for line in printed if not re.search(r" live( of \d+)?$", line)]  # no headings
    expect("rows of code", len(rows), len(lines))
    for row, line in zip(rows, lines):
        words = squeezed("".join(row["words"]))
        expect("a line", words, squeezed(line)[: len(words)])
        if row.get("live"):
            expect(f"pressure at {words}", row["live"], re.findall(r"\d+!?", line)[-1])


def compare_bars(browser: Browser, intervals: dict[str, str]) -> None:
    """Each bar is a printed segment, and lies between the rows that have its slots."""
    every_row = browser.each(".row", ROW)
    rows = {row["words"][1]: row for row in every_row}
    bottom = every_row[-1]["top"] + every_row[-1]["height"]

    def depth(point: str) -> float:
        row = rows.get(point[:-1])
        return float(row["top"] + (point[-1] != "B") * row["height"] / 2 if row else bottom)

    drawn: dict[str, str] = {}
    for title, mark, top, end in browser.each("#chart .segment", BAR):
        name, _, segment = title.rpartition(" ")
        drawn[name] = drawn.get(name, "") + segment
        first, last, *value = re.split("[,:]", segment[1:-1])
        expect(f"the ends of {title}", (top, end), (depth(first), depth(last)))
        expect(f"the number on {title}", [mark.lstrip("φ")] if mark else [], value)
    main_ranges = {name: interval.split()[0] for name, interval in intervals.items()}
    expect("bars", drawn, {name: main_ranges.get(name) for name in drawn})
    valued = {name for name, segments in main_ranges.items() if ":" in segments}
    expect("virtual registers with no bar", valued - set(drawn), set())


def listed_intervals(browser: Browser) -> dict[str, str]:
    found = {}
    pair = "['.register', '.interval'].map(part => each.querySelector(part).textContent)"
    while True:
        found.update(browser.each("#view .card", pair))
        if not browser.each("[data-action=later-page]"):
            return found
        browser.press(">")


def drawn_names(browser: Browser, key: str, within: str = "") -> dict[str, str]:
    """By number, the first words of each block or node. `key` is "position" or "register"."""
    pair = f"[each.dataset.{key}, each.firstChild.textContent]"
    named = browser.each(f".shapes [data-{key}]:has(.words:not(.small)){within}", pair)
    return {number: name.split("&")[0] for number, name in named}


def drawn_edges(browser: Browser, kind: str, key: str) -> list[list[str]]:
    names = drawn_names(browser, key)
    edges = browser.each(f"[data-ends]:has({kind})", "each.dataset.ends")
    return [[names[end] for end in ends.split()] for ends in edges]


def compare_graph(browser: Browser, printed: list[str]) -> None:
    """Of a large graph one node is drawn: its edges to those drawn are compared."""
    nodes = set(drawn_names(browser, "register").values())
    edges = drawn_edges(browser, ".line:not(.dashed, .faded), .box.solid", "register")
    drawn = {frozenset(ends) for ends in edges}
    stacked = set(drawn_names(browser, "register", ":has(.dashed)").values())
    partial = "one node of a large graph" in "".join(browser.each(".shapes .words"))
    hubs = set(browser.each(".shapes [data-register]:has(.heavy) title") if partial else nodes)
    hubs = {name.split("&")[0] for name in hubs}
    stacked -= hubs if partial else set()
    wanted = set()
    for line in printed:
        if found := re.match(r".{12}([^\s&]+).* interferes with ([^·]*)", line):
            wanted |= {frozenset((found[1], other.split("&")[0])) for other in found[2].split()}
    expect("edges", drawn, {edge for edge in wanted if edge <= nodes - stacked and edge & hubs})
    expect("whether there is a graph", bool(nodes), "No virtual register" not in printed[0])


def compare_phis(browser: Browser, printed: list[str]) -> None:
    text = "".join(re.sub(r"^ [-+]| for \S+", "", line) for line in printed if "no PHI" not in line)
    expect("PHIs", squeezed("".join(browser.each(".phi"))), squeezed(text))


def compare_reason(browser: Browser, printed: list[str]) -> None:
    said = squeezed("".join(printed))
    for text in browser.each("#sentence, #reason > .table tr, #reason > .note"):
        expect(f"whether the reason holds {text!r}", squeezed(text) in said, True)


def compare_why(browser: Browser, source: Sequence[str], step: int, topic: str) -> None:
    """The page has the steps of the terminal's chain, in order, and its words."""
    printed = printed_by(source, step, f"why {topic}")
    steps = [found[1] for line in printed if (found := re.match(r" {2,5}(\d+)  ", line))]
    within = "#reason section:has(.chain)"
    first = f"{within}:not({within} ~ *)"
    links = browser.each(f"{first} .chain .facts")
    expect(f"the steps of why {topic}", [link.split()[1] for link in links], steps)
    said = squeezed("".join(printed))
    for text in browser.each(f"{first} :is(.said, .evidence tr)"):
        expect(f"whether why {topic} says {text!r}", squeezed(text) in said, True)


def compare_source(browser: Browser, source: Sequence[str], step: int) -> None:
    """The function must fit one page of the view."""
    browser.follow(f"step={step}&view=source")
    printed = [squeezed(line) for line in shown(source, step, "source")]
    headings = [squeezed(text) for text in browser.each("#view .source")]
    expect("source lines", headings, [line for line in printed if re.match(r"[\w-]+\.c:\d", line)])
    rows = browser.each(".sourced.instruction", "[...each.children].map(part => part.textContent)")
    tag = r"((reload|spill|split|remat|tie|φcopy|φresult)(%\d+)?)?"
    for slot, code, names in rows:
        start = squeezed(slot + code)
        line = next(line for line in printed if line.lstrip("+~").startswith(start))
        same = re.fullmatch(tag + re.escape(squeezed(names)), line.partition(start)[2])
        expect(f"whether the names in {line} are {names!r}", bool(same), True)
    expect("whether any line names a variable", any(names for _, _, names in rows), True)


def compare_report(browser: Browser, source: Sequence[str], step: int, view: str) -> None:
    open_view(browser, view)
    lines = [text for text in browser.each(".report") if text.strip()]
    printed = squeezed("".join(shown(source, step, view))).replace("─", "")
    drawn = squeezed("".join(lines[1:] if view == "asm" else lines)).replace("─", "")
    expect(f"the {view} view", drawn, printed)


def compare_step(browser: Browser, source: Sequence[str], step: int) -> None:
    """The window must be large enough for all of the function."""
    browser.follow(f"step={step}")
    expect("the step", browser.each("#step"), [str(step)])
    pairs = (line.strip().partition(" ") for line in shown(source, step, "intervals"))
    intervals = {name: interval for name, _, interval in pairs if interval.startswith("[")}
    compare_code(browser, shown(source, step, "code"))
    compare_bars(browser, intervals)
    compare_reason(browser, shown(source, step, "step"))
    open_view(browser, "values")
    expect("intervals", listed_intervals(browser), intervals)
    open_view(browser, "phis")
    compare_phis(browser, shown(source, step, "phis"))
    open_view(browser, "graph")
    compare_graph(browser, shown(source, step, "graph"))
