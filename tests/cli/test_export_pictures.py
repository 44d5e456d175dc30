"""Pictures and handouts say what the trace says, and users' names stay text in every format."""

import html
import json
import re
import shutil
import unittest
from xml.etree import ElementTree

from program import COUNT, ROOT, ProgramTest, commands, page_contents, run, unsealed
from replay import Replay

HOSTILE = ROOT / "tests/cli/hostile.json"
CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
SHAPES = re.compile("[\u2500-\u25ff\u2800-\u28ff]")
SVG = "{http://www.w3.org/2000/svg}"


class ExportTest(ProgramTest):
    def export(self, extension, *arguments):
        path = self.folder / f"out{extension}"
        self.output(*arguments, "-o", path)
        return unsealed(path)

    def replay(self, step, *arguments):
        heading, steps = self.trace(*arguments, "--at", step)
        replay = Replay(heading)
        for taken in steps:
            replay.take(taken)
        return replay


def svg_rows(svg):
    """The picture's text, put back in cells of 9 by 19."""
    rows = {}
    for text in ElementTree.fromstring(svg).iter(SVG + "text"):
        y, x = int(text.get("y")) // 19, int(float(text.get("x")) // 9)
        rows[y] = rows.get(y, "").ljust(x) + text.text
    return [rows.get(y, "") for y in range(max(rows) + 1)]


def dot_graph(dot):
    """Each node's first line, and the edges between those with their attributes."""
    names = {}
    for node, label in re.findall(r"(?m)^  ([br]\d+) \[.*?label=<(?:<table.*\n)?(.*)", dot):
        label = re.sub(r"<[^>]*>|>\]$", "", label.partition("<br/>")[0])
        names[node] = html.unescape(label).strip().partition("  loop depth")[0]
    edges = re.findall(r"(?m)^  (\w+) -[->] (\w+)(.*)", dot)
    return set(names.values()), {(names[a], names[b]): more for a, b, more in edges}


class Pictures(ExportTest):
    def test_once_allocation_begins_only_a_physical_register_gives_a_colour(self):
        path = self.folder / "f.tac"
        path.write_text("a = 1\nb = 2\nc = a + b\nreturn c\n")

        def coloured(*moves):
            svg = self.export(".svg", path, *commands("break kind assign", *moves),
                              "--view", "intervals")
            # A name that has no colour of its own is one run of text with its interval.
            return re.findall(r'">([abc])</text>\n<text[^>]*>\[', svg)

        self.assertEqual(coloured("continue", "back"), ["a", "b", "c"])
        self.assertEqual(coloured("continue"), ["a"])

    def test_an_svg_has_each_letter_of_the_view_in_its_cell(self):
        for view in ("code", "values", "phis", "registers", "diff", "stats"):
            with self.subTest(view):
                shown = self.output("sample:gcd", *commands("goto 7", f"show {view}"))
                wanted = [SHAPES.sub(" ", row).rstrip() for row in shown.splitlines()]
                rows = svg_rows(self.export(".svg", "sample:gcd", "--at", 7, "--view", view))
                rows = [SHAPES.sub(" ", row).rstrip() for row in rows]
                self.assertEqual(rows[:len(wanted)], wanted)

    def test_an_svg_of_the_graph_has_a_line_for_each_edge_and_a_box_for_each_node(self):
        arguments = ["sample:gcd", "-a", "irc", "--at", 20, "--view", "graph"]
        nodes, edges = dot_graph(self.export(".dot", *arguments))
        picture = ElementTree.fromstring(self.export(".svg", *arguments))
        kinds = [each.get("class", "").partition(" ")[0] for each in picture.iter()
                 if "faded" not in each.get("class", "")]
        self.assertGreater(len(edges), 3)
        self.assertEqual((kinds.count("box"), kinds.count("line")), (len(nodes), len(edges)))
        self.assertLessEqual(nodes, {each.text for each in picture.iter(SVG + "tspan")})

    def test_control_flow_and_dominators(self):
        blocks = self.replay("phi-elim", "sample:search").rows["blocks"]
        edges = {(block["name"], blocks[to,]["name"])
                 for block in blocks.values() for to in block["successors"]}
        names = {block["name"] for block in blocks.values()}
        arguments = ["sample:search", "--at", "phi-elim", "--view"]
        nodes, drawn = dot_graph(self.export(".dot", *arguments, "cfg"))
        self.assertEqual((nodes, set(drawn)), (names, edges))

        def reached_without(gone):
            reached = {"bb.0"} - {gone}
            for _ in names:
                reached |= {b for a, b in edges if a in reached and b != gone}
            return reached

        above = {b: {a for a in names - {b} if b not in reached_without(a)} for b in names}
        tree = {(a, b) for b in names for a in above[b] if above[a] == above[b] - {a}}
        self.assertEqual(set(dot_graph(self.export(".dot", *arguments, "dominators"))[1]), tree)

    def test_the_interference_graph_is_the_allocators(self):
        arguments = ["sample:checksum", "-a", "irc"]
        build = next(step for step in self.trace(*arguments)[1] if step["kind"] == "build")
        rows = [d["text"].split("\t") for d in build["details"] if d["kind"] == "row"]
        arguments += ["--at", build["step"], "--view", "graph"]
        drawn = dot_graph(self.export(".dot", *arguments))[1]
        solid = [set(edge) for edge, more in drawn.items() if not more]
        whole = [row for row in rows if "%" in row[3] and not row[3].endswith(" more")]
        self.assertGreater(len(whole), 3)
        for node, _, _, neighbours in whole:
            beside = {other for edge in solid if node in edge for other in edge - {node}}
            self.assertEqual({other for other in beside if "%" in other},
                             set(re.findall(r"%\d+", neighbours)))

    def test_a_frame_of_the_graph_fades_the_edges_of_the_stack(self):
        tex = self.export(".tex", "sample:colouring", "--view", "graph", "--at", "1..10")
        frames = tex.split("\\begin{frame}")[1:]
        self.assertEqual([frame.count("pw line") for frame in frames], [4] * 10)
        self.assertEqual([frame.count("pw faded") for frame in frames],
                         [0, 2, 3, 4, 4, 4, 3, 2, 0, 0])

    def test_a_frame_of_the_chart_has_a_bar_for_each_segment(self):
        replay = self.replay("end", "sample:holes")
        tex = self.export(".tex", "sample:holes", "--at", "end")
        bars = re.findall(r"pw bar[^]]*\] \([\d.]+,(\S+)\) -- \([\d.]+,([^)]+)\)", tex)
        heights = {"B": -0.5, "r": 0, "d": 0.3}
        wanted = [(int(a) / 16 + heights[b], int(c) / 16 + heights[d]) for a, b, c, d
                  in re.findall(r"\[(\d+)(\w),(\d+)(\w):", " ".join(replay.intervals()))]
        self.assertTrue(wanted)
        self.assertEqual(sorted((float(a), float(b)) for a, b in bars), sorted(wanted))


class Handouts(ExportTest):
    def test_every_reason_is_there_in_order(self):
        steps = self.trace("sample:splitting")[1]
        for extension in (".txt", ".md"):
            text = self.export(extension, "sample:splitting")
            text = " ".join(re.sub(r"[\\`]", "", text).split())
            self.assertNotIn("Press", text)
            at = 0
            for step in steps:
                at = text.index(step["text"], at)

    def test_the_changes_add_up(self):
        start, end = (self.replay(at, "sample:swap").code() for at in ("start", "end"))
        for mark, line in re.findall(r"(?m)^([-+]) +(.*)", self.export(".md", "sample:swap")):
            (start.append if mark == "+" else start.remove)(line)
        self.assertEqual(sorted(start), sorted(end))

    def test_one_view_at_one_step_is_what_show_prints(self):
        self.assertEqual(self.export(".txt", "sample:gcd", "--view", "phis", "--at", 9),
                         self.output("sample:gcd", *commands("goto 9", "show phis")))


class HostileNames(ExportTest):
    NAME = json.loads(HOSTILE.read_text(encoding="utf-8"))["functions"][0]["name"]
    SHOWN = CONTROLS.sub("\ufffd", NAME)

    def check_svg(self, text):
        picture = ElementTree.fromstring(text)
        self.assertIn(self.SHOWN, picture.find(SVG + "title").text)
        self.assertIn('</script>\\N"', "".join(picture.itertext()))

    def check_dot(self, text):
        self.assertIn('.</script>\\\\N"', dot_graph(text)[0])
        self.assertNotIn("\\", text.replace("\\\\", ""))

    def check_tex(self, text):
        self.assertEqual(text.count("\\end{frame}"), text.count("\\begin{frame}"))
        self.assertNotRegex(text.partition("\n\\begin{document}")[2], r"(?<!\\)[%#&](?!\n)|\\N")

    def check_cast(self, text):
        header, *events = map(json.loads, text.splitlines())
        self.assertIn(self.SHOWN, header["title"])
        shown = re.sub(r"\x1b\[[?\d;]*[HJKhlm]", "", "".join(event[2] for event in events))
        self.assertIn(self.SHOWN, shown)
        self.assertNotRegex(shown, CONTROLS)

    def check_txt(self, text):
        self.assertIn(self.SHOWN, text)

    def check_md(self, text):
        prose = re.sub(r"(?ms)^(```+)\w+\n.*?^\1$", "", text)
        self.assertIn(self.SHOWN, re.sub(r"\\(.)", r"\1", prose))
        self.assertNotRegex(re.sub(r"\\.|`[^`\n]+`", "", prose), r"[<`*_\[&$]")

    def check_jsonl(self, text):
        self.assertEqual([*map(json.loads, text.splitlines())][0]["function"], self.NAME)

    def check_csv(self, text):
        self.assertNotRegex(text, r'(?m)(^|,)"?=cmd')

    def check_html(self, text):
        self.assertNotIn('</script>"', text)
        film = page_contents(text)["film-cfg"] + page_contents(text)["film-graph"]
        words = ["".join(ElementTree.fromstring(each["markup"]).itertext()) for each in film]
        self.assertIn('</script>\\N"', "".join(words))
        self.assertIn("<b>漢", "".join(words))

    def test_in_every_format(self):
        source = self.folder / "<b>'\"\\%s\x1b[2J漢.json"
        shutil.copy(HOSTILE, source)
        extensions = re.findall(r"\.\w+", re.search(r"(?s)\n-o:.*?\n\n", self.output("--help"))[0])
        # Bril is not written in another language. MIR and .tac have the tests below.
        for extension in set(extensions) - {".mir", ".tac", ".iloc", ".x86", ".pwdb"}:
            with self.subTest(extension):
                text = self.export(extension, source, "-a", "irc")
                self.assertNotRegex(text.replace("\r\n", "\n"), CONTROLS)
                getattr(self, "check_" + extension[1:])(text)

    def test_in_every_view(self):
        views = re.search("the views are (.*)", run("-c", "show x").stderr)[1].split(", ")
        for step in ("start", "phi-elim", "allocate"):
            shown = self.output(HOSTILE, *commands(f"goto {step}", *(f"show {v}" for v in views)))
            self.assertNotRegex(shown, CONTROLS)
            self.assertIn(self.SHOWN, shown)

    def test_in_mir(self):
        source = self.folder / "in.mir"
        name = json.dumps(self.NAME, ensure_ascii=False)
        with open(COUNT, encoding="utf-8") as count:
            source.write_text(re.sub(r"(?m)^name: +count", lambda _: f"name: {name}", count.read()),
                              encoding="utf-8")
        self.assertNotRegex(self.export(".mir", source), CONTROLS)
        self.assertEqual(self.trace(self.folder / "out.mir")[0]["function"], self.NAME)

    def test_in_tac(self):
        source = self.folder / "in.tac"
        source.write_text("func 漢(字, push):\n字' = 字 + push\nreturn 字'\n", encoding="utf-8")
        self.export(".tac", source, "--at", "start")
        self.assertEqual(run(self.folder / "out.tac", "--run", "--", 3, 4).stdout, "7\n")

    def test_a_file_name_that_is_not_utf8(self):
        source = self.folder / "caf\udce9.json"
        shutil.copy(HOSTILE, source)
        self.assertTrue(self.trace(source)[0]["file"].endswith("caf\ufffd.json"))


if __name__ == "__main__":
    unittest.main()
