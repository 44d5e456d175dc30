"""LLVM's passes on IR, in logs of the shapes that opt, clang and llc print."""

import re
import unittest

from program import commands, run
from test_logs import PRESSURE, LogTest

HELPER = "define internal i32 @helper(i32 %x) #0 {\nentry:\n  ret i32 %x\n}\n"


def function(*lines):
    body = "".join(f"  {line}\n" for line in lines)
    return f"define i32 @f(i32 %n) #1 !dbg !4 {{\nentry:\n{body}  ret i32 %n, !dbg !9\n}}\n"


def dump(title, text):
    return f"; *** IR Dump After {title} ***\n{text}"


def module(title, *functions):
    return dump(f"{title} on [module]", "; ModuleID = 'm'\n\n" + "\n".join(functions) +
                "\nattributes #0 = { nounwind }\n")


TWICE, SHIFT, STEP = "%twice = mul i32 %n, 2", "%twice = shl i32 %n, 1", "%step = add i32 %n, 1"
LOG = "".join([
    module("Annotation2MetadataPass", HELPER, function(TWICE)),
    dump("SROAPass on f", function(TWICE).replace("!9", "!21").replace("#1", "#0")),
    dump("InstCombinePass on f", function(SHIFT)),
    dump("LICMPass on loop %entry in function f", f"\n; Preheader:\nentry:\n  {SHIFT}\n"),
    dump("IndVarSimplifyPass on loop %entry in function f", f"\n; Loop:\nentry:\n  {STEP}\n"),
    dump("SimplifyCFGPass on f", function(SHIFT, STEP)),
    dump("InlinerPass on (f, helper)", function(SHIFT, STEP) + HELPER),
    dump("InstCombinePass on f", function(STEP)),
    module("GlobalDCEPass", function(STEP)),
])


class Stages(LogTest):
    def asked(self, log, *lines, name="f", flags=()):
        return self.output(self.write(log), "-f", name, *flags, "--width", 200, *commands(*lines))

    def passes(self, log, *arguments):
        return [row["name"] for row in self.export(log, *arguments)[0]["passes"]]

    def test_only_passes_that_change_the_function_are_on_its_timeline(self):
        self.assertEqual(self.passes(LOG, "-f", "f"), [
            "annotation2metadata", "instcombine", "indvarsimplify+simplifycfg", "instcombine.2"])
        self.assertRegex(self.asked(LOG, "show passes"),
                         r"(?s)sroa.*instcombine.*inliner.*globaldce")

    def test_each_pass_ends_as_its_dump_and_has_a_diff(self):
        for name, lines in ("instcombine", [SHIFT]), ("instcombine.2", [STEP]):
            code = self.output(self.write(LOG), "-f", "f", "--stop-after", name, "--emit", "code")
            self.assertEqual([line.strip() for line in code.splitlines()[2:]],
                             ["define i32 @f(i32 %n)", "entry:", *lines, "ret i32 %n"])
        self.assertRegex(self.asked(LOG, "goto instcombine", "show step"), r"(?s)mul i32.*shl i32")

    def test_history_names_the_passes_that_make_and_remove_a_value(self):
        self.assertRegex(" ".join(self.asked(LOG, "history %twice").split()),
                         r"begins as `%twice = mul.* becomes `%twice = shl[^`]*` instcombine .* "
                         r"is removed instcombine\.2 ")
        self.assertRegex(" ".join(self.asked(LOG, "history %step").split()),
                         r"is made, as `[^`]*` indvarsimplify\+simplifycfg ")

    def test_a_deleted_function_ends_there(self):
        self.assertEqual(self.passes(LOG, "-f", "helper"), ["annotation2metadata", "globaldce"])
        cut = LOG[:LOG.rindex("define")]
        self.assertEqual(self.passes(cut, "-f", "helper"), ["annotation2metadata"])

    def test_untidy_text_and_a_pipe_give_the_same(self):
        wanted = self.asked(LOG, "show steps")
        for log in (LOG.replace("\n", "\r\n"), LOG.replace("; ***", "***"), LOG.rstrip() + "\n\n",
                    re.sub(r"(?m)^(?=.)", "[12:00:01] ", LOG)):
            self.assertEqual(self.asked(log, "show steps"), wanted)
        self.assertEqual(wanted, self.output("-", "-f", "f", "--width", 200, "-c", "show steps",
                                             input=LOG))

    def test_machine_code_follows_the_ir_and_is_as_without_it(self):
        name = re.search(r"for function (\w+)", PRESSURE)[1]
        log = re.sub(r"@f\b", "@" + name, LOG.replace("function f", "function " + name)) + PRESSURE
        machine, whole = self.passes(log), self.passes(log, "-f", name, "--passes", "all")
        self.assertEqual((whole[1], whole[-len(machine):]), ("instcombine", machine))
        for stop in machine[0], "check":
            shown = [self.output(self.write(log), "-f", name, *flags, "--stop-after", stop,
                                 "--emit", "code")
                     for flags in ((), ("--passes", "all"))]
            self.assertEqual(*shown)

    def test_the_ir_leaves_the_frequencies_of_the_machine_code_alone(self):
        name = re.search(r"for function (\w+)", PRESSURE)[1]
        log = dump("SROAPass", function().replace("@f", "@" + name)) + PRESSURE
        query = "goto greedy", "sql SELECT block, frequency FROM blocks"
        self.assertEqual(self.asked(log, *query, name=name, flags=("--passes", "all")),
                         self.asked(log, *query, name=name))

    def test_every_view_copes_with_text(self):
        for view in "chart", "cfg", "registers", "intervals", "source", "stats", "step":
            result = run(self.write(LOG), "-f", "f", *commands("goto end", f"show {view}"))
            self.assertIn(result.returncode, (0, 1, 2), view)


if __name__ == "__main__":
    unittest.main()
