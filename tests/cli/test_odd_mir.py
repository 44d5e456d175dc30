"""Whatever MIR llc reads opens, and means what it does there."""

import os
import re
import unittest

import odd_mir
from program import ProgramTest, run


class OddMir(ProgramTest):
    def opened(self, text, *options):
        path = self.folder / "f.mir"
        path.write_text(text, encoding="utf-8")
        return run(path.name, *options, cwd=self.folder)

    def meaning(self, text):
        """The body as it is written back, less spaces and what is kept as it was typed."""
        result = self.opened(text, "--passes", "none", "--emit", "mir")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        written = result.stdout[result.stdout.index("\nregisters:"):].replace(" ", "")
        return re.sub(r"\(\$rb.,\$rb.\)", "", written)

    def test_other_spellings(self):
        for plain, *others in odd_mir.SPELLINGS:
            expected = self.meaning(plain)
            for text in others:
                with self.subTest(text):
                    self.assertEqual(self.meaning(text), expected)

    def test_lines_that_bypass_libyaml_are_read_like_the_others(self):
        head = "name: f\nregisters:\n  - { id: 0, class: gr32, preferred-register: '$ecx' }\n"
        body = "body: |\n  bb.0:\n    %0 = MOV32ri 1\n    %1 = COPY %0\n    RET 0, %1\n"
        options = "--target", "x86-64", "--passes", "none", "--emit", "mir"
        usual, other = (self.opened(f"{head}  - {{ {item} }}\n{body}", *options).stdout
                        for item in ("id: 1, class: gr32", "class: gr32, id: 0x1"))
        self.assertIn("preferred-register: '$ecx'", usual)
        self.assertEqual(usual, other)
        quoted = self.opened(f"name: 'f\n{body}  g'\n", "--target", "x86-64", "--emit", "code")
        self.assertIn("RET 0, %1 g\n", quoted.stdout)
        for line, words in (("  ; \x01", "9:5: bad YAML: control"), (" NOOP", "9:2: bad YAML")):
            self.assertIn(words, self.opened(f"{head}{body}{line}\n", *options).stderr)

    def test_entries_that_hold_a_default_are_kept_and_counted(self):
        keys = ("alignment: 16\nlegalized: false\nisSSA: true\nnoPhis: false\nselected: false\n"
                "callSites: []\nframeInfo:\n  maxAlignment: 1\n  stackSize: 0\nconstants: []\n")
        options = "--passes", "none", "--emit", "mir"
        kept = re.sub("(isSSA|noPhis|callSites).*\n", "", keys)
        self.assertIn(f"name: f\n{kept}registers:",
                      self.opened(odd_mir.line("NOOP", keys), *options).stdout)
        self.assertIn("f.mir:18:3: expected an opcode",
                      self.opened(odd_mir.line("= 1", keys), *options).stderr)
        undefined = "NOOP implicit %1:gr32"
        for last, status in ("true", 1), ("false", 0):
            twice = f"{odd_mir.TRACKED}tracksRegLiveness: {last}\n"
            result = self.opened(odd_mir.line(undefined, twice), *options)
            self.assertEqual(result.returncode, status, result.stderr)

    def test_attributes_are_found_however_the_name_is_written(self):
        code = "\n".join([f"%{reg}:gr64 = MOV64rm $rsp, 1, $noreg, 0, $noreg" for reg in range(15)]
                         + [f"NOOP implicit %{reg}" for reg in range(15)])
        for name, written in ("f", "f"), ("f", "f "), ("a\\b", r'"a\\b"'), ("a\\b", r'"a\5Cb"'):
            for policy in "none", "all":
                ir = odd_mir.IR.replace("@f()", f'@{written}() "frame-pointer"="{policy}"')
                text = odd_mir.body(f"bb.0:\n{code}\nRET 0").replace("name: f", f"name: {name}")
                result = self.opened(text.replace("---", ir + "---"), "--emit", "code")
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual("$rbp" in result.stdout, policy == "none", written)

    def test_more_processors_change_nothing(self):
        def function(number, odd):
            lines = [f"%{reg}:gr32 = MOV32ri {number}" for reg in range(1600)]
            lines += [odd.get(number, "NOOP"), "RET 0, %5"]
            return f"---\nname: f{number}\nbody: |\n  bb.0:\n    " + "\n    ".join(lines) + "\n"

        def on_one():
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

        for odd in {}, {0: "= 1", 3: "= 2"}, {1: "NOOP implicit $new", 4: "NOVEL implicit $newer"}:
            path = self.folder / "f.mir"
            path.write_text("".join(function(number, odd) for number in range(6)))
            for form in "mir", "code":
                results = [run(str(path), "--target", "x86-64", "--emit", form, **more)
                           for more in ({}, {"preexec_fn": on_one})]
                self.assertEqual(*((each.returncode, each.stdout, each.stderr) for each in results))
            self.assertIn("function f5", results[0].stdout)

    def test_a_register_in_call_frame_information_is_not_read(self):
        written = self.meaning(odd_mir.line("CFI_INSTRUCTION register $rbp, $rbx"))
        self.assertIn("liveins:$edi,$rsi\n", written)

    def test_an_immediate_that_a_target_spells_its_own_way(self):
        text = odd_mir.body("bb.0:\nS_DELAY_ALU .id0_VALU_DEP_1").replace("x86_64", "amdgcn")
        self.assertIn("S_DELAY_ALU .id0_VALU_DEP_1\n", self.opened(text, "--emit", "code").stdout)

    def test_a_live_in_that_comes_from_nowhere_is_not_overwritten(self):
        text = odd_mir.body(f"bb.0:\n{odd_mir.LOAD.replace('$eax', '%0:gr32')}\nNOOP implicit %0\n"
                            "bb.1:\nliveins: $eax\n%1:gr32 = COPY $eax\nRET 0, %1")
        result = self.opened(text, "--emit", "code")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("$ecx = MOV32rm", result.stdout)

    def test_a_comment_moves_no_later_line(self):
        result = self.opened(odd_mir.line("NOOP /* a\nb\nc */\n= 1"), "--emit", "code")
        self.assertRegex(result.stderr, "^f.mir:11:3: expected an opcode")

    def test_flawed_code_is_shown_and_left_alone(self):
        for text, line, words in odd_mir.FLAWED:
            with self.subTest(text):
                shown = self.opened(text, "--emit", "code")
                self.assertEqual(shown.returncode, 0, shown.stderr)
                self.assertRegex(shown.stderr,
                                 f"^passwalk: f.mir:{line}: .*{re.escape(words)}.*\n$")
                self.assertEqual(shown.stdout,
                                 self.opened(text, "--passes", "none", "--emit", "code").stdout)
                walked = self.opened(text, "-c", "goto end", "-c", "show intervals")
                self.assertEqual(walked.returncode, 0, walked.stderr)
                compiled = self.opened(text, "--emit", "mir")
                self.assertEqual((compiled.returncode, compiled.stdout), (1, ""))

    def test_a_function_with_no_code(self):
        for text in odd_mir.EMPTY:
            with self.subTest(text):
                result = self.opened(text, "--emit", "code")
                self.assertEqual((result.returncode, result.stdout), (0, "function f\nbb.0:\n"))
                self.assertIn("f has no code", result.stderr)

    def test_what_llc_refuses_is_refused(self):
        # llc never returns from the last.
        for text in (*odd_mir.REFUSED, odd_mir.line("NOOP /* never closed")):
            with self.subTest(text):
                result = self.opened(text, "--emit", "code")
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertRegex(result.stderr, r"^f.mir:\d+:\d+: ")


if __name__ == "__main__":
    unittest.main()
