"""LLVM's pass logs. logs/make.sh makes those that these start from."""

import json
import random
import re
import unittest

from dumps import Dump, dumps_in, replay_faults
from program import ROOT, ProgramTest, commands, run
from replay import Replay

PRESSURE = (ROOT / "tests/cli/logs/pressure.log").read_text()
ARM = (ROOT / "tests/cli/logs/gcd-arm.log").read_text()
NAMELESS = ARM.replace("BX_RET", "RETURN").replace("MOVi", "SET")  # with no clue to its target
DEBUG = 'target triple = "x86_64-linux-gnu"\n'
DEBUG += (ROOT / "tests/cli/logs/gcd-debug.log").read_text()


def dump_after(name, log=PRESSURE):
    return [dump.text for dump in dumps_in(log) if dump.name == name][-1]


def renamed(text, name):
    return re.sub(r"\([^()]*\) \*\*\*", f"({name}) ***", text, count=1)


class LogTest(ProgramTest):
    def write(self, log, name="f.log"):
        path = self.folder / name
        path.write_bytes(log.encode())
        return path

    def export(self, log, *arguments):
        path = self.folder / "trace.jsonl"
        result = run(self.write(log), *arguments, "-o", path)
        self.assertTrue(path.exists(), result.stderr)
        heading, *steps = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        return heading, steps

    def texts(self, log, *arguments):
        return [(step["pass"], step["text"]) for step in self.export(log, *arguments)[1]]

    def shown(self, log, *lines):
        return self.output(self.write(log), "--width", 200, *commands(*lines))

    def assert_replayed(self, log, *arguments):
        heading, steps = self.export(log, *arguments)
        self.assertEqual(list(replay_faults(list(dumps_in(log)), heading, steps)), [])
        return heading, steps


class Steps(LogTest):
    def test_each_pass_ends_as_its_dump(self):
        for log in PRESSURE, ARM, DEBUG:
            heading, steps = self.assert_replayed(log)
            self.assertEqual((heading["observed"], heading["failure"]), (1, None))
            self.assertEqual({s["rule"] for s in steps[1:] if s["pass"] != "check"
                              and s["kind"] != "refuse-join"}, {"observed"})

    def test_intervals_are_those_of_each_dump_read_alone(self):
        heading, steps = self.export(PRESSURE)
        replay = Replay(heading)
        for row in heading["passes"][:-1]:
            for step in steps[row["first_step"]:row["last_step"] + 1]:
                replay.take(step)
            alone = self.output(self.write(dump_after(row["name"])), "--emit", "intervals")
            recorded = replay.intervals(in_full=True)
            self.assertCountEqual(recorded, alone.splitlines()[1:], row["name"])

    def test_dumps_in_any_order_are_replayed(self):
        dumps, chance = list(dumps_in(PRESSURE)), random.Random(1)
        for _ in range(6):
            self.assert_replayed("".join(d.text for d in chance.sample(dumps, 8)), "--no-check")

    def test_random_edits_are_replayed(self):
        chance = random.Random(2)
        for name in "machine-sink", "register-coalescer", "prologepilog":
            lines, log = dump_after(name).splitlines(True), ""
            for turn in range(12):
                log += renamed("".join(lines), f"edit{turn}")
                for _ in range(chance.randrange(1, 9)):
                    places = [n for n, line in enumerate(lines) if " = " in line]
                    line = lines[place := chance.choice(places)]
                    if chance.random() < 0.7:
                        del lines[place]
                    if chance.random() < 0.7:
                        lines.insert(chance.choice(places[:-1]), line)
            self.assert_replayed(log, "--no-check")

    def test_related_changes_share_a_step(self):
        texts = self.texts(PRESSURE)
        lowered = [text for name, text in texts if name == "phi-node-elimination"]
        self.assertEqual(len(lowered), dump_after("livevars").count(" = PHI "))
        self.assertIn(("register-coalescer", "LLVM joins %1 into %28, and removes 1 copy."), texts)
        self.assertIn(("machine-sink", "LLVM moves `%15 = MOV32r0` from bb.0 to bb.6."), texts)

    def test_renumbering_is_no_change(self):
        first = dump_after("register-coalescer")
        for pattern, renumber in {
            r"(?m)^(\d+)(?=B)": lambda number: 2 * number,
            r"(?<=bb\.)(\d+)": lambda number: number and 9 - number,
            r"(?<=%)(\d+)": lambda number: 40 - number,
        }.items():
            second = re.sub(pattern, lambda match: str(renumber(int(match[1]))), first)
            heading, _ = self.export(first + renamed(second, "renumber"))
            self.assertEqual(
                [(row["name"], row["unchanged"]) for row in heading["passes"]],
                [("register-coalescer", "renumber"), ("check", None)],
            )
            self.assertEqual(
                self.output(self.write(first + second), "--emit", "code"),
                self.output(self.write(second), "--emit", "code"),
            )

    def test_unchanged_passes_are_folded_away(self):
        self.assertRegex(self.shown(PRESSURE, "show passes"), r"x86-isel .*\n +no change: opt-phis")
        result = run(self.write(PRESSURE), *commands("goto opt-phis", "show step"))
        self.assertIn("opt-phis changes nothing; this is the code after x86-isel", result.stderr)

    def test_dumps_before_every_pass_are_named_after_the_pass_before(self):
        dumps = list(dumps_in(PRESSURE))
        names = [dump.name for dump in dumps[1:]] + ["last"]
        log = "".join(renamed(dump.text, name) for dump, name in zip(dumps, names))
        log = "".join(f"*** IR Dump Before Pass {n} (pass{n}) ***\n" for n in range(16)) + log
        texts = self.texts(log.replace("Dump After", "Dump Before"))
        self.assertEqual(texts[0][0], "before-opt-phis")
        self.assertEqual(texts[1:], self.texts(PRESSURE)[1:])

    def test_stopping_after_a_pass(self):
        for stop, name in ("greedy", "greedy"), ("intervals", "machine-scheduler"):
            self.assertEqual(
                self.output(self.write(PRESSURE), "--stop-after", stop, "--emit", "code"),
                self.output(self.write(dump_after(name)), "--emit", "code"),
            )
        self.assert_fails(2, "no dump of pressure after", self.write(PRESSURE), "--stop-after",
                          "coalesce", "--emit", "code")

    def test_passwalks_own_choices_are_refused(self):
        for option in ["-a", "irc"], ["-k", "4"], ["--phi", "late"], ["--passes", "coalesce"]:
            self.assert_fails(2, "are LLVM's", self.write(PRESSURE), *option, "-c", "step")
        self.assert_fails(2, "--llvm takes C, C++, Rust or", "sample:gcd", "--llvm", "-c", "step")


class Placements(LogTest):
    def placements(self, log):
        heading, steps = self.export(log, "--stop-after", "virtregrewriter")
        names = {register["id"]: register["name"] for register in heading["registers"]}
        replay = Replay(heading)
        for step in steps:
            if step["pass"] not in ("virtregrewriter", "check"):
                replay.take(step)
        return {
            names[row["register"]]: names[row["assigned"] or row["spill_slot"]]
            for row in replay.rows["virtuals"].values()
            if row["assigned"] or row["spill_slot"]
        }

    def test_the_allocator_ends_with_every_register_placed(self):
        self.assertEqual(self.placements(PRESSURE), {
            "%0": "$r14", "%2": "$r12", "%3": "$r13", "%8": "$rcx", "%12": "$rdi", "%27": "$rbx",
            "%28": "$r15", "%29": "$rbp", "%32": "$rax", "%34": "$rsi",
            "%25": "%stack.0", "%13": "%stack.1",
        })
        self.assertEqual(self.placements(ARM), {"%8": "$r0", "%9": "$r1", "%10": "$r4"})

    def test_operands_that_disagree_place_nothing(self):
        after = dump_after("virtregrewriter", ARM)
        log = dump_after("greedy", ARM) + after.replace("CMPri renamable $r1", "CMPri $r2", 1)
        self.assertEqual(self.placements(log), {"%8": "$r0", "%10": "$r4"})

    def test_spills_are_counted_to_the_end(self):
        last = self.export(PRESSURE)[0]["passes"][-1]
        self.assertEqual((last["spills"], last["reloads"]), (2, 2))


class Faults(LogTest):
    def assert_traced(self, name, old, new, instruction, cause, log=PRESSURE):
        """Puts `new` for `old` in one dump, which must be blamed at the line with `instruction`."""
        dump = dump_after(name, log)
        self.assertIn(old, dump)
        log = log.replace(dump, dump.replace(old, new, 1))
        heading, steps = self.export(log)
        self.assertEqual((steps[-1]["pass"], steps[-1]["kind"]), (name, "failure"))
        self.assertIn(cause, steps[-1]["text"])
        line = int(re.search(r"f\.log:(\d+)", heading["failure"])[1])
        self.assertIn(instruction, log.splitlines()[line - 1])
        lines = {entry["id"]: entry["line"] for entry in heading["entries"]}
        if steps[-1]["rule"] != "unreadable":
            self.assertEqual(lines[steps[-1]["entries"][0]], line)
        self.assert_fails(1, f"after {name}", self.write(log), "-c", "goto end")
        return log

    def test_a_use_with_no_def(self):
        log = self.assert_traced("peephole-opt", "XOR64rr %21", "XOR64rr %99", "XOR64rr %99",
                                 "%99 is read here, but nothing defines it")
        self.assert_replayed(log, "--no-check")
        self.assert_traced("opt-phis", "%4:gr64 = MOV", "%98:gr64 = MOV", "%4:gr64", "%4 is read")
        self.assert_traced("greedy", "CMPri %9", "CMPri %77", "CMPri %77", "%77 is read", ARM)

    def test_a_read_of_an_empty_physical_register(self):
        self.assert_traced("postrapseudos", "$rdi = MOV64rr $rbx", "$rdi = MOV64rr $r9",
                           "MOV64rr $r9", "$r9 is read here")

    def test_a_second_def_in_ssa_form(self):
        self.assert_traced("machine-sink", "  %26:gr64 =", "  %25:gr64 = MOV64ri 1\n  %26:gr64 =",
                           "MOV64ri 1", "SSA form")

    def test_a_virtual_register_overwritten_while_live(self):
        self.assert_traced("machine-scheduler", "736B", "  %2:gr64 = MOV64ri 1\n736B", "MOV64ri 1",
                           "it overwrites %2")

    def test_an_allocation_that_overwrites_a_live_register(self):
        self.assert_traced("virtregrewriter", "$rcx = COPY", "$r12 = COPY", "$r12 = COPY",
                           "it overwrites $r12, where %2 is still live")
        self.assert_traced("virtregrewriter", "736B", "  $r13 = MOV64ri 1\n736B", "MOV64ri 1",
                           "it overwrites $r13, where %3 is still live")
        self.assert_traced("virtregrewriter", "$r0 = COPY renamable", "$r4 = COPY renamable",
                           "$r4 = COPY renamable", "where %10 is still live", ARM)

    def test_the_checker_finds_a_wrong_read(self):
        self.assert_traced("virtregrewriter", "0), renamable $r12", "0), renamable $r13",
                           "ADD64rr", "reads $r13 for `%2`, but line 1006 overwrote it with `%3`")
        self.assert_traced("greedy", "MOV64rm %stack.1", "MOV64rm %stack.0", "CMP64rr",
                           "reads %34 for `%13`")

    def test_a_physical_register_overwritten_after_allocation(self):
        for register, cause in ("$rcx", "is still to read"), ("$r14", "is live into bb."):
            line = "  $rbx = MOV64rr $r15\n"
            self.assert_traced("postrapseudos", line, f"{line}  {register} = MOV64ri 1\n",
                               "MOV64ri 1", cause)

    def test_merged_tails_overwrite_nothing(self):
        plain, move = dump_after("postrapseudos"), "  $r14 = MOV64ri 1\n"
        tails = plain.replace("  JCC_1 %bb.6,", move + "  JCC_1 %bb.6,")
        tails = re.sub(r"(?m)^(  .*\$rax = MOV64rm \$rsp.*\n)", r"\1" + move, tails)
        merged = re.sub(r"(?m)^(?=  .*= nuw nsw INC64r)", move, plain)
        self.assertEqual((tails.count(move), merged.count(move)), (2, 1))
        others = "".join(f"*** IR Dump After Pass {n} (pass{n}) ***\n" for n in range(16))
        self.assertIsNone(self.export(others + tails + merged)[0]["failure"])
        self.assertIn("overwrites $r14", self.export(others + plain + merged)[0]["failure"])

    def test_reading_the_thread_pointer_overwrites_no_flags(self):
        def dump(name, line):
            return (f"# *** IR Dump {name} Expand (expand) ***:\n"
                    "# Machine code for function f: TracksLiveness, NoVRegs\n"
                    "bb.0:\n  liveins: $w0, $lr\n"
                    f"  $wzr = SUBSWri $w0, 8, 0, implicit-def $nzcv\n  {line}\n"
                    "  $w0 = CSINCWr $wzr, $wzr, 0, implicit $nzcv\n"
                    "  RET undef $lr, implicit $w0\n# End machine code for function f.\n")

        log = dump("Before", "$x8 = MOVbaseTLS") + dump("After", "$x8 = {}, implicit-def $nzcv")
        self.assertIsNone(self.export(log.format("MRS 56962"))[0]["failure"])
        failure = self.export(log.format("ADDSXri $lr, 0, 0"))[0]["failure"]
        self.assertIn("overwrites $nzcv", failure)

    def test_a_base_pointer_needs_no_def(self):
        first = dump_after("postrapseudos")
        second = re.sub(r"(liveins: .*)\$rbx", r"\1$r9", first)
        self.assertIn("$rbx is read here", self.export(first + second)[0]["failure"])
        dynamic = second.replace("fi#0: size=8", "fi#0: variable sized")
        self.assertIsNone(self.export(first + dynamic)[0]["failure"])

    def test_a_dump_that_cannot_be_read(self):
        self.assert_traced("livevars", "JMP_1 %bb.3", "JMP_1 %bb.33", "%bb.33", "no block bb.33")

    def test_a_first_dump_that_is_broken(self):
        log = dump_after("x86-isel").replace("XOR64rr %21", "XOR64rr %99")
        self.assert_fails(1, "is broken after x86-isel", self.write(log), "-c", "goto end")

    def test_the_verdict(self):
        def verdicts(log):
            return " ".join(text for name, text in self.texts(log) if name == "check")

        self.assertRegex(verdicts(PRESSURE), "no fault in 17 dumps.*proves that after greedy.*"
                                             "proves that after virtregrewriter")
        self.assertIn("proves that after virtregrewriter", verdicts(ARM))
        self.assertIn("cannot judge virtregrewriter: the input names no target", verdicts(NAMELESS))
        far_apart = dump_after("x86-isel") + dump_after("virtregrewriter")
        self.assertIn("cannot judge virtregrewriter: the log has no dump", verdicts(far_apart))


class Reading(LogTest):
    def test_a_log_that_is_cut_off(self):
        start = PRESSURE.index(dump_after("prologepilog"))
        whole = self.texts(PRESSURE[:start])
        for cut in start + 20, start + 130, PRESSURE.index("PUSH64r") + 3:
            self.assertEqual(self.texts(PRESSURE[:cut])[:len(whole)], whole)
            self.assertIn("the log is cut off", self.export(PRESSURE[:cut])[0]["notices"])

    def test_a_log_with_no_machine_dump(self):
        for log in "", "*** IR Dump After X (x) ***\ndefine void @f() {\n", PRESSURE[:300]:
            self.assert_fails(1, "llc -print-after-all", self.write(log), "-c", "step")

    def test_how_it_was_saved_makes_no_difference(self):
        whole = self.texts(PRESSURE)
        noisy = PRESSURE.replace("  JMP_1", "f.c:3:1: warning: odd\n  JMP_1", 1)
        for log in PRESSURE.replace("\n", "\r\n"), "\ufeff" + PRESSURE, PRESSURE.rstrip(), noisy, \
                PRESSURE.expandtabs():
            self.assertEqual(self.texts(log), whole)
            self.assertEqual(self.export(log)[0]["notices"], "")

    def test_a_pipe(self):
        self.assertEqual(
            self.output("-", "--format", "log", "-c", "show steps", input=PRESSURE),
            self.output(self.write(PRESSURE), "-c", "show steps"),
        )

    def test_functions_in_turn_and_twice(self):
        name = "a b-c: d"
        other = [Dump(d.name, name, d.text.replace("function pressure", f"function {name}"))
                 for d in dumps_in(PRESSURE)]
        log = "".join(a.text + b.text for a, b in zip(dumps_in(PRESSURE), other)) + PRESSURE
        listed = self.output(self.write(log), "--emit", "stats").splitlines()
        self.assertRegex("|".join(json.loads(line)["function"] for line in listed),
                         rf"^pressure\|{name}\|pressure@\d+$")
        self.assertEqual(self.texts(log, "-f", name)[1:], self.texts(PRESSURE)[1:])

    def test_what_is_unknown_is_said(self):
        self.assertIn("lanes, overlaps between physical registers and what calls clobber are "
                      "unknown", self.export(NAMELESS)[0]["notices"])
        triple = 'target triple = "armebv7-unknown-linux"\n'
        self.assertIn("no description of armebv7", self.export(triple + ARM)[0]["notices"])
        self.assertIn("not why the pass changed it", self.shown(PRESSURE, "show step"))

    def test_a_described_mask_is_recognised(self):
        masks = self.export(PRESSURE)[0]["masks"]
        self.assertEqual([mask["name"] for mask in masks], ["csr_64"])
        masks = self.export(PRESSURE.replace("and 3 more", "and 4 more"))[0]["masks"]
        self.assertEqual([(m["name"][:8], m["clobbered"]) for m in masks], [("<regmask", [])])


class Debugging(LogTest):
    def test_history_follows_a_value_to_its_register(self):
        history = self.shown(PRESSURE, "history %1")
        self.assertIn("LLVM joins %1 into %28", history)
        self.assertIn("LLVM puts %28 in $r15", history)

    def test_break_on_a_pass(self):
        result = run(self.write(PRESSURE), *commands("break greedy", "continue", "show step"))
        self.assertRegex(result.stdout, r"step \d+ of \d+ · greedy")

    def test_sql(self):
        query = "sql SELECT assigned FROM assignments WHERE register = '%28'"
        self.assertIn("$r15", self.shown(PRESSURE, "goto greedy", query))

    def test_compare_finds_the_first_pass_that_differs(self):
        dump = dump_after("peephole-opt")
        other = self.write(PRESSURE.replace(dump, dump.replace("1000001", "1000002")), "other.log")
        result = run(self.write(PRESSURE), "-c", f"compare {other}")
        self.assertRegex(result.stdout, r"(?s)peephole-opt.*1000002")


if __name__ == "__main__":
    unittest.main()
