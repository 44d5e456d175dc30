"""What the steps and views say of splits and spill code agrees with what was done."""

import json
import re
import shutil
import sys
import unittest

from program import ROOT, ProgramTest, commands, sample_names

sys.path.append(str(ROOT / "tests/conformance"))
from chains import Export  # noqa: E402

HAS_LLVM = all(shutil.which(tool) for tool in ("clang-22", "llc-22"))
# Its two calls are followed by the same reloads, which llc merges.
MIX = """\
    double damp(double); long note(long, long);
    double mix(const double *v, long n, long a, long b, long c, long d, long e, long f,
               double gain, double bias) {
        double s = 0.0, q = 1.0;
        long h = a ^ f, k = b * 3;
        for (long i = 0; i < n; i++) {
            double x = v[i] * gain + bias;
            if (x > 2.5) {
                x = damp(x) * 0.75;
                h += c * e;
            } else if (__builtin_expect(x < -7.25, 0)) {
                k = note(h, k) + d;
            }
            s += x * 1.125;
            q = q * 0.5 + x;
            h = (h * a + f) ^ (k + e);
            k += (h >> 3) * b + c - d * i;
        }
        return s + q * 3.5 + (double)(h ^ k);
    }
    """


def notes(step):
    return " ".join(row["text"] for row in step["details"] if row["kind"] == "note")


class Steps(ProgramTest):
    exports = []  # made once, for all the tests

    def make_exports(self):
        runs = [(name, "-k", k) for name in sample_names("*.mir") for k in (4, 6)]
        if HAS_LLVM:
            runs.append((self.write(MIX, "mix.c"), "--target", "x86-64"))
        for arguments in runs:
            self.output(*arguments, "-o", self.folder / "trace.jsonl")
            self.exports.append(Export(self.folder / "trace.jsonl"))

    def steps(self, *kinds):
        """Those of the allocator, from several runs."""
        if not self.exports:
            self.make_exports()
        found = [(export, step) for export in self.exports for step in export.steps
                 if step["pass"] == "allocate" and step["kind"] in kinds]
        self.assertTrue(found)
        return found

    def test_a_piece_is_not_taken_for_the_whole(self):
        pieces, seen = set(), set()
        for export, step in self.steps("split", "spill", "spill-code"):
            if step["kind"] == "split":
                pieces |= {(export, register) for register in step["registers"]}
            elif re.search("^Spill|now lives|needs no stack slot", step["text"]):
                is_piece = (export, step["registers"][0]) in pieces
                self.assertEqual("piece" in step["text"], is_piece, step["text"])
                seen.add((step["kind"], is_piece))
        self.assertEqual(len(seen), 4)

    def test_a_split_names_its_blocks_and_what_is_left(self):
        placed = 0
        for export, step in self.steps("split"):
            text, whole = step["text"], step["registers"][0]
            lines = step["began"]["instructions"]
            stays = any(row["register"] == whole for row in step["began"]["segments"])
            self.assertEqual("The rest keeps the name" in text, stays, text)
            if step["rule"] == "within-block" or " more." in text:
                continue
            named = re.findall(r"bb\.\d+", re.search(r": in (.*?)\. ", text)[1])
            inner = {row["register"] for row in step["began"]["virtuals"] if row["assigned"]}
            blocks = {row["block"]: row["name"] for earlier in export.steps[:step["step"] + 1]
                      for row in earlier["began"]["blocks"]}
            for line in lines:
                if inner & {*line["reads"], *line["writes"]}:
                    self.assertIn(blocks[export.entries[line["entry"]]["block"]], named, text)
                    placed += 1
        self.assertGreater(placed, 10)

    def test_a_blended_cost_is_called_so(self):
        for _, step in self.steps("split", "move-stores"):
            self.assertIn("blended cost of", step["text"])
            self.assertIn("A blended cost counts", notes(step))
        _, steps = self.trace("sample:splitting")
        self.assertNotIn("blended", json.dumps(steps))

    @unittest.skipUnless(HAS_LLVM, "needs LLVM 22")
    def test_a_displaced_register_is_named(self):
        displaced = 0
        for export, step in self.steps("reassign"):
            names = {number: name for name, number in export.ids.items()}
            for register in step["registers"][1:] if step["rule"] == "better-hint" else []:
                before, after = (export.virtual(register, step["step"] - back)["assigned"]
                                 for back in (1, 0))
                if before != after:
                    self.assertIn(f"{names[register]} from {names[before]} to {names[after]}",
                                  step["text"])
                    displaced += 1
        self.assertTrue(displaced)

    def test_help_has_the_words(self):
        for word in "folded", "remat", "blended":
            self.assertRegex(self.output("-c", f"help {word}"), rf"Terms\n +(\w+, )?{word}\b")


@unittest.skipUnless(HAS_LLVM, "needs LLVM 22")
class Views(ProgramTest):
    def test_spill_code_is_marked_and_listed(self):
        for way in ["--llvm"], []:
            arguments = *way, self.write(MIX, "mix.c"), "--target", "x86-64", "--width", 400
            stats = json.loads(self.output(*arguments, "--emit", "stats"))
            shown = self.output(*arguments, *commands("show spills", "show asm"))
            listed, _, assembly = shown.partition("%bb.0:")
            for kind, figure in ("reload", "reloads"), ("remat", "rematerialised"):
                self.assertEqual(len(re.findall(rf"\d  {kind} ", listed)), stats[figure], kind)
            folded = re.findall(r"(?m)^.* (?:add|imul|cmp|mul)\w* .*\b\d\d?\(%rsp\).*", assembly)
            self.assertEqual(len(folded), len(re.findall("  reload .* folded into ", listed)))
            self.assertTrue(folded)
            for line in folded:
                self.assertIn("folded reload ", line)
            # After a call, whatever is loaded from the frame was put there by the allocator.
            loop = assembly[assembly.index("callq"):]
            loads = re.findall(r"(?m)^.* mov\w+ +\d*\(%rsp\), .*", loop)
            self.assertTrue(any("remat" in line for line in loads))
            for line in loads:
                self.assertRegex(line, r"^ +\d+ .*  (reload|remat) \S")
                slot, mark = re.match(r" +(\d+) .*  (reload|remat) ", line).groups()
                if line in (loads[0], loads[-1]):
                    why = self.output(*arguments, *commands("goto end", f"why {slot}"))
                    self.assertIn("the reload" if mark == "reload" else "the repeated def", why)


if __name__ == "__main__":
    unittest.main()
