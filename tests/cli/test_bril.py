"""Bril as text and as JSON, good and bad, and what it prints when it runs."""

import json
import unittest

from program import SourceTest

TEXT = """\
@twice(p: ptr<ptr<int>>, x: float): float {
  y: float = fadd x x;
  ret y;
}
@main(x: float) {
  one: int = const 1;
  face: char = const '😀';
  yes: bool = const true;
  p: ptr<ptr<int>> = alloc one;
  br yes .call .end;
.call:
  x: float = call @twice p x;
.end:
  print x face yes;
  free p;
}
"""

POINTER = {"ptr": {"ptr": "int"}}
JSON = {
    "functions": [
        {
            "name": "twice",
            "args": [{"name": "p", "type": POINTER}, {"name": "x", "type": "float"}],
            "type": "float",
            "instrs": [
                {"op": "fadd", "dest": "y", "type": "float", "args": ["x", "x"]},
                {"op": "ret", "args": ["y"], "pos": {"row": 3, "col": 3}},
            ],
        },
        {
            "name": "main",
            "args": [{"name": "x", "type": "float"}],
            "instrs": [
                {"op": "const", "dest": "one", "type": "int", "value": 1},
                {"op": "const", "dest": "face", "type": "char", "value": "😀"},
                {"op": "const", "dest": "yes", "type": "bool", "value": True},
                {"op": "alloc", "dest": "p", "type": POINTER, "args": ["one"]},
                {"op": "br", "args": ["yes"], "labels": ["call", "end"]},
                {"label": "call"},
                dict(op="call", dest="x", type="float", funcs=["twice"], args=["p", "x"]),
                {"label": "end"},
                {"op": "print", "args": ["x", "face", "yes"]},
                {"op": "free", "args": ["p"], "dest": None},
            ],
        },
    ]
}


class Bril(SourceTest):
    NAME = "example.bril"

    def test_text_and_json_agree(self):
        as_read = ("--passes", "none", "--emit", "code")
        code = self.output(self.write(TEXT), *as_read)
        for line in TEXT.splitlines():
            if line[0] not in "@}":
                self.assertIn(line.strip(), code)
        for layout in ({}, {"indent": "\t", "sort_keys": True}, {"separators": ",:"}):
            path = self.write(json.dumps(JSON, **layout), "example.json")
            self.assertEqual(self.output(path, *as_read), code)
        self.assertEqual(self.printed(TEXT, "1.25"), "2.50000000000000000 😀 true\n")

    def test_operations(self):
        for setup, results in {
            "a: int = const -7; b: int = const 2;": "add -5 sub -9 mul -14 div -3 eq false "
            "lt true le true gt false ge false",
            "a: int = const 2; b = const 2;": "eq true lt false le true gt false ge true",
            "a: bool = const true; b = const false;": "and false or true",
            "a: float = const 1; b = const -.5;": "fadd 0.50000000000000000 "
            "fsub 1.50000000000000000 fmul -0.50000000000000000 fdiv -2.00000000000000000 "
            "feq false flt false fle false fgt true fge true",
            "a: float = const 0; b: float = const -0;": "fdiv NaN fmul -0.00000000000000000 "
            "feq true fle true flt false",
            "a: float = const -1e300; b: float = const 1e300;": "fmul -Infinity",
            "a: char = const '#'; b = const 'é';": "ceq false clt true cle true "
            "cgt false cge false",
        }.items():
            words = results.split()
            body = "".join(f"x = {op} a b; print x;" for op in words[::2])
            with self.subTest(setup):
                self.assertEqual(self.printed(f"@main {{ {setup} {body} }}").split(), words[1::2])

    def test_conversions(self):
        source = r"""@main(c: char, b: bool, f: float): int {
            n = char2int c; tab = const '\t'; m = char2int tab; k = add n m; d = int2char k;
            b = not b; bits = float2bits f; g = bits2float bits; nop; print d b bits g; ret n; }"""
        self.assertEqual(
            self.printed(source, "a", "false", "2"), f"j true {2**62} 2.00000000000000000\n"
        )

    def test_both_kinds_of_ssa(self):
        start = "@main { .top: one = const 1; two = const 2; yes = const true; no = const false;"
        end = "print a b; br again .loop .end; .end: }"
        phis = """.loop: a = phi one .top b .loop; b = phi two a .top .loop;
            again = phi yes .top no .loop; unread = phi missing .top; """
        shadows = """set a one; set b two; set again yes; u: int = undef; set v u;
            .loop: a: int = get; b: int = get; again: bool = get; v: int = get;
            set a b; set b a; set again no;"""
        for middle in (phis, shadows):
            self.assertEqual(self.printed(start + middle + end), "1 2\n2 1\n")

    def test_comments_give_options_and_arguments(self):
        source = "# A title\n# .passes none\n# ARGS: 4\n@main(n: int) { print n; }"
        self.assertIn("n: int = param 1;", self.output(self.write(source), "--emit", "code"))
        self.assertEqual(self.printed(source), "4\n")

    def test_any(self):
        source = """@main { a: any = const 4; b: any = const true; c: any = const 'c';
            f: any = const 0.5; two: int = const 2.0; p: ptr<any> = alloc two;
            store p b; store p a; d: int = load p; e: int = call @same d; s: int = add a e;
            q: ptr<int> = call @pointer p; print a b c f s; free q; }
            @same(x: any): any { ret x; } @pointer(p: ptr<any>): ptr<any> { ret p; }"""
        self.assertEqual(self.printed(source), "4 true c 0.50000000000000000 8\n")

    def test_speculation_takes_back_variables_and_not_memory(self):
        source = """@main(inner: bool, outer: bool) {
            x: int = const 1; y: int = const 1; p: ptr<int> = alloc x;
            speculate; x: int = const 2;
              speculate; x: int = const 3; y: int = const 3; fresh: int = id y; store p fresh;
              guard inner .between; commit;
            .between: print x y; guard outer .end; commit;
            .end: kept: int = load p; print x y kept; free p; }"""
        for arguments, wanted in {
            "true true": "3 3\n3 3 3\n",
            "false true": "2 1\n2 1 3\n",
            "true false": "3 3\n1 1 3\n",
            "false false": "2 1\n1 1 3\n",
        }.items():
            self.assertEqual(self.printed(source, *arguments.split()), wanted)

    def test_a_copy_fails_only_on_the_path_that_left_it_unassigned(self):
        source = """@main(b: bool) { br b .set .copy; .set: x: int = const 1;
            .copy: y: int = id x; x: int = const 2; z: int = id x; print z; }"""
        self.assertEqual(self.printed(source, "true"), "2\n")
        self.assert_fails(1, "no value has been", self.write(source), "--run", "--", "false")

    def test_pasted_text_keeps_its_characters(self):
        source = "@main { ﬂag: int = const –1; a = const ‘ﬁ’; b = const '–'; c = const '’';\n"
        source += "d = const '#'; 𝑒 = const ''' ; f = const '\u00a0'; print flag a b c d e f; }"
        self.assertEqual(self.printed(source), "-1 ﬁ – ’ # ' \u00a0\n")

    def test_json_that_text_cannot_spell(self):
        place = {"pos": {"row": 1, "col": 2}, "pos_end": {"row": 1, "col": 9}, "src": "/a.ts"}
        instrs = [
            {"op": "const", "dest": "c'", "type": "char", "value": "\0", **place},
            {"label": "1 $", **place},
            {"op": "char2int", "dest": "0", "type": "int", "args": ["c'"], "labels": []},
            {"op": "const", "dest": "n", "type": "int", "value": 1e6},
            {"op": "print", "args": ["0", "n"], "funcs": []},
        ]
        self.NAME = "example.json"
        source = json.dumps({"functions": [{"name": "main", "instrs": instrs, **place}]})
        self.assertEqual(self.printed(source), "0 1000000\n")

    def test_type_errors_of_calls(self):
        for call, callee, message in [
            ("call @f one;", "(b: bool) { print b; }", "argument for b is an int, but f takes"),
            ("call @f one;", "(p: ptr<int>) {}", "argument for p is an int"),
            ("call @f one;", "(n: long) {}", "the type long is none of"),
            ("call @f one;", "(n: int) { ret n; }", "f has no result type, but returned an int"),
            ("x: int = call @f;", "{}", "f has no result, so the call cannot have a destination"),
            ("call @f one;", "(n: int): int { ret n; }", "so the call needs a destination"),
            ("call @f;", ": int {}", "f has the result type int, but returned nothing"),
            ("x: int = call @f;", ": int { ret; }", "result type int, but returned nothing"),
            ("x: bool = call @f one;", "(n: int): bool { ret n; }", "bool, but returned an int"),
            ("x: bool = call @f one;", "(n: int): int { ret n; }", "result type int, not bool"),
            ("x: bool = call @f one;", "(n: int): any { ret n; }", "the type bool is wanted"),
            (
                "x: ptr<bool> = call @f one;",
                "(n: int): ptr<int> { p: ptr<int> = alloc n; ret p; }",
                "result type ptr<int>, not ptr<bool>",
            ),
        ]:
            path = self.write(f"@main {{ one: int = const 1;\n{call} }}\n@f{callee}")
            for options in (["--passes", "none"], ["--verify"]):
                with self.subTest(call + callee, options=options):
                    result = self.assert_fails(1, message, path, *options, "--run")
                    self.assertIn("example.bril:2:", result.stderr)
                    self.assertEqual(result.stdout, "")

    def test_faults(self):
        start = "@main { one = const 1; zero = const 0; p: ptr<int> = alloc one;\n"
        for body, message in {
            "x = load p;": "nothing has been stored",
            "q = ptradd p one; store q one;": "outside its region",
            "m = const -1; q = ptradd p m; x = load q;": "outside its region",
            "free p; store p one;": "has been freed",
            "free p; free p;": "already been freed",
            "q = ptradd p one; free q;": "not to the start",
            "q = alloc zero;": "at least one cell",
            "n = const 9223372036854775807; q = alloc n;": "past the limit",
            "x = load one;": "holds an int, not a pointer",
            "br one .a .a; .a:": "holds an int, not a bool",
            "b = const true; store p b;": "holds a bool, not an int",
            "q: ptr<ptr<int>> = alloc one; store q one;": "holds an int, not a pointer",
            "q: int = alloc one;": "its type is ptr<...>, not int",
            "a: any = const 4; unread: bool = and a a;": "holds an int, not a bool",
            "x: int = id nothing;": "no value has been assigned",
            "x: int = get;": "no value has been assigned",
            "set x nothing;": "no value has been assigned",
            "x = div one zero;": "division by zero",
            "n = const 55296; c = int2char n;": "no Unicode character",
            "u: int = undef; v = id u; print v;": "holds nothing: it is undef",
            "": "example.bril:1:1: the program ends without freeing",
        }.items():
            for options in (["--passes", "none"], []):
                with self.subTest(body, options=options):
                    self.assert_fails(1, message, self.write(start + body + "}"), *options, "--run")

    def test_errors_in_text(self):
        for source, message in {
            "main {}": "1:1: expected a function, such as @main",
            "@f {\n  a = id b\n  c = id a;\n}": "2:11: expected ';'",
            "@f { a = add b 1; }": "1:16: expected a variable; only const has a number",
            "@f { a = add b; }": "1:10: add takes 2 arguments, not 1",
            "@f { add a b; }": "1:6: add gives a value, so it needs a destination",
            "@f { a = print b; }": "1:10: print gives no value",
            "@f { call a; }": "1:6: call takes 1 function, not 0",
            "@f { fork; }": "1:6: there is no operation 'fork'",
            "@f { commit; }": "1:6: this commit has no speculate before it",
            "@f { speculate; nop; }": "1:17: the function ends without a commit",
            "@f { speculate; ret; }": "1:17: Bril allows no ret while speculating",
            "@f { .a: speculate; jmp .a; }": "1:6: paths come here with 0 and with 1 speculations",
            "@f { x: int = get;\nx: int = get; }": "2:1: there is already a get for x, on line 1",
            "struct p = { x: int; }": "1:1: struct is not read",
            "@f { p: ptr<int> = const nullptr; }": "1:26: nullptr is not read",
            "@f { a: any = const 9223372036854775808; }": "1:21: 9223372036854775808 is not a",
            "@f { a: int = const 1.5; }": "1:21: 1.5 is not a value of type int",
            "@f { a = const 'ab'; }": "1:16: expected one character",
            "@f { jmp .out; }": "1:10: there is no label .out in f",
            "@f { nop;": "2:1: expected an instruction, a label or '}', but the file ends",
            'from "a.bril" import @f;': "1:1: imports are not read",
        }.items():
            with self.subTest(source):
                self.assert_fails(1, "example.bril:" + message, self.write(source), "--run")

    def test_json_that_is_not_yaml(self):
        extra = {"comment": "\x7f \x85 \x9f \u2028--- \u2029", **JSON}
        plain = self.write(json.dumps(JSON), "plain.json")
        odd = self.write(json.dumps(extra, ensure_ascii=False, separators=(",", "\n:")), "odd.json")
        self.assertEqual(self.output(odd, "--emit", "code"), self.output(plain, "--emit", "code"))

    def test_errors_in_json(self):
        for source, message in {
            '{"functions": [}': "1:16: this is not JSON",
            '{"name": "package"}': '1:1: this has no "functions"',
            "[1]": "1:1: expected an object",
            '{"functions": 3}': "1:15: expected a list",
            '{"functions": [{"name": 1}]}': "1:25: expected a name in quotes",
            '{"functions": [{"name": "f", "instrs": [\n{}]}]}': '2:1: this has no "op"',
            '{"functions": []}\n{"functions": []}': "2:1: this is not JSON: more follows",
            '{"functions": [{"name": "a\\u0000b"}]}': "1:25: a name cannot hold a zero",
            '{“functions”: []}': "1:2: this is not JSON: '“' stands outside",
            '{"imports": [{}], "functions": []}': "1:14: imports are not read",
            '{"functions": &a [*a]}': "1:15: this is not JSON",
            "[" * 100000: "1:65: this is nested more deeply",
        }.items():
            with self.subTest(source[:60]):
                path = self.write(source, "example.json")
                self.assert_fails(1, "example.json:" + message, path, "--run")


if __name__ == "__main__":
    unittest.main()
