"""The .jsonl export, and how files are written."""

import re
import resource
import shutil
import signal
from pathlib import Path

from program import COUNT, ProgramTest, commands, sample_names

KEYS = {
    "instructions": ["entry"],
    "blocks": ["block"],
    "frequencies": ["block"],
    "virtuals": ["register"],
    "segments": ["register", "lanes", "start_slot"],
}


class Replay:
    """Rebuilds the code and the intervals from an export, as docs/traces.md describes."""

    def __init__(self, heading):
        self.heading = heading
        self.rows = {table: {} for table in KEYS}

    def take(self, step):
        for table, columns in KEYS.items():
            for row in step["ended"][table]:
                del self.rows[table][tuple(row[column] for column in columns)]
            for row in step["began"][table]:
                self.rows[table][tuple(row[column] for column in columns)] = row

    def entries(self):
        return [e for e in self.heading["entries"] if (e["id"],) in self.rows["instructions"]]

    def code(self):
        return [self.rows["instructions"][entry["id"],]["text"] for entry in self.entries()[:-1]]

    def intervals(self):
        numbered = [e["id"] for e in self.entries() if e["kind"] not in ("debug", "bundled")]
        numbers = {entry: 16 * rank for rank, entry in enumerate(numbered)}

        def order(slot):
            return numbers[slot // 4], slot % 4

        def name(slot):
            return f"{numbers[slot // 4]}{'Berd'[slot % 4]}"

        for register in self.heading["registers"]:
            rows = [r for r in self.rows["segments"].values() if r["register"] == register["id"]]
            rows = sorted((r for r in rows if not r["lanes"]), key=lambda r: order(r["start_slot"]))
            defs = sorted({row["def_slot"] for row in rows}, key=order)
            if rows and register["kind"] == "virtual":
                yield register["name"] + " " + "".join(
                    f"[{name(r['start_slot'])},{name(r['end_slot'])}:{defs.index(r['def_slot'])})"
                    for r in rows
                )


class Export(ProgramTest):
    def test_the_lines(self):
        heading, steps = self.trace(COUNT, "-f", "same")
        self.assertEqual(
            [heading[key] for key in ("format", "version", "function", "target")],
            ["passwalk-trace", 1, "same", "x86-64"],
        )
        self.assertEqual([step["step"] for step in steps], list(range(heading["last_step"] + 1)))
        self.assertEqual(steps[0]["pass"], "input")
        self.assertTrue(all(step["pass"] and step["kind"] and step["text"] for step in steps))

    def test_a_script_rebuilds_every_step(self):
        for sample in sample_names("*.mir"):
            with self.subTest(sample):
                heading, steps = self.trace(sample)
                lines = commands("show intervals", "help no-such-topic", "close", "step")
                text = self.output(sample, "--width", "1000", *(lines * len(steps))[:-2])
                replay = Replay(heading)
                for step, shown in zip(steps, text.split("no-such-topic")):
                    replay.take(step)
                    virtuals = re.findall(r"(?m)^  (%\S+ \S+)", shown)
                    self.assertEqual(list(replay.intervals()), virtuals)
                emitted = self.output(sample, "-f", heading["function"], "--emit", "code")
                self.assertEqual(replay.code(), [line.strip() for line in emitted.splitlines()[1:]])

    def test_the_input_is_never_overwritten(self):
        source = self.folder / "input.jsonl"
        shutil.copy(COUNT, source)
        (self.folder / "link.jsonl").symlink_to(source)
        for name in ("input.jsonl", "link.jsonl"):
            output = self.folder / name
            self.assert_fails(1, "is the input", source, "--format", "mir", "-o", output)
        self.assertEqual(source.read_text(), Path(COUNT).read_text())

    def test_a_missing_folder(self):
        self.assert_fails(1, "cannot write it", COUNT, "-o", self.folder / "absent/trace.jsonl")

    def test_a_failed_write_leaves_the_earlier_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        path = self.folder / "trace.jsonl"
        path.write_text("earlier")
        self.assert_fails(1, "cannot write it", COUNT, "-o", path, preexec_fn=limit_files)
        self.assertEqual(path.read_text(), "earlier")
        self.assertEqual(list(self.folder.iterdir()), [path])
