"""`origin`, against data flow solved here."""

import random
import re
import unittest

from program import ROOT, SourceTest, commands, run

NAMES = "abcde"


def shuffling_program(chance):
    """Loads cells, moves them about and prints one. Returns too the cells that it may print."""
    lines = [f"{name} = M[{cell}]" for cell, name in enumerate(NAMES)]
    holds = {name: {cell} for cell, name in enumerate(NAMES)}
    for label in range(4):
        moves = [chance.sample(NAMES, 2) for _ in range(chance.randrange(1, 4))]
        body = [f"{to} = {source}" for to, source in moves]
        test = ["t = M[99]", f"if t goto L{label}"]
        loops = chance.random() < 0.5
        lines += [f"L{label}:", *body, *test] if loops else [*test, *body, f"L{label}:"]
        after = holds
        joined = {name: set() if loops else set(holds[name]) for name in NAMES}
        for _ in range(len(NAMES) + 1 if loops else 1):
            after = dict(after)
            for to, source in moves:
                after[to] = after[source]
            for name in NAMES:
                joined[name] |= after[name]
        holds = joined
    printed = chance.choice(NAMES)
    return "\n".join([*lines, f"print {printed}", f"return {', '.join(NAMES[:3])}"]), holds[printed]


class OriginTest(SourceTest):
    NAME = "moves.tac"

    def test_it_ends_at_the_loads_that_can_reach_a_read_after_every_pass(self):
        chance = random.Random(1)
        through_slots = 0
        for index in range(12):
            source, cells = shuffling_program(chance)
            options = [self.write(source), "-k", 3, "--phi", ("early", "late")[index % 2]]
            for place in ("ssa", ("coalesce", "rewrite")[index % 2], "end"):
                code = self.output(*options, *commands(f"goto {place}", "show code"))
                number, name = re.search(r"(\d+) +print (\S+)", code).groups()
                asked = commands(f"goto {place}", f"line {number}", f"origin {name}")
                answer = self.output(*options, *asked)
                found = {int(cell) for cell in re.findall(r"= M\[(\d+)\]", answer)}
                # A coalesced register stands for all its values, not only the one printed.
                self.assertTrue(found >= cells if place == "coalesce" else found == cells, answer)
                through_slots += "$stack." in answer
        self.assertTrue(through_slots)

    def chain(self, *arguments):
        """Each row's words, without the title and the slot indexes."""
        rows = self.output(*arguments).splitlines()[2:]
        return [" ".join(re.sub(r"^ *\d+|[├│└]", "", row).split()) for row in rows]

    def test_it_follows_one_part_through_a_tuple(self):
        self.assertEqual(
            self.chain("sample:pixels", "-c", "origin %17.qsub2"),
            [
                "%17.qsub2 qqq %17 = REG_SEQUENCE %14, qsub0, %16, qsub1, %13, qsub2",
                "%13 fpr128 %13 = COPY %12.qsub0",
                "%12.qsub0 qqq %12 = LD3Threev4s %1",
                "stop: it is computed here, not copied",
            ],
        )

    def test_it_follows_bitcasts_and_every_edge_of_a_phi(self):
        rows = self.chain("sample:float-bits", "-c", "origin 12")
        names = [row.split(" = ")[0].split()[-1] for row in rows if " = " in row]
        self.assertEqual(names, ["%12", "%2", "%0", "%7", "%1", "%9"])

    def test_it_says_why_it_stops(self):
        for sample, name, why in (
            ("pixels", "%5", "it comes into the function"),
            ("pixels", "%0", "it is undefined"),
            ("pixels", "%17.dsub1", "it is a part of a part of the source"),
            ("swap", "x", "it is followed above"),
        ):
            self.assertIn(f"stop: {why}", self.output(f"sample:{sample}", "-c", f"origin {name}"))

    def test_it_names_the_successor_of_a_register_that_is_gone(self):
        answer = self.output("sample:float-bits", *commands("goto coalesce", "origin %12"))
        self.assertRegex(answer, r"Nothing writes it at this step\. It has become %\d+\.")

    def test_a_long_chain_is_cut_short(self):
        source = "v0 = M[0]\n" + "".join(f"v{n + 1} = v{n}\n" for n in range(300)) + "print v300"
        answer = self.output(self.write(source), "--passes", "none", "-c", "origin v300")
        self.assertIn("Only the first 200 rows are shown.", answer)

    def test_a_saved_trace_gives_the_same_answers(self):
        saved = self.folder / "pixels.pwdb"
        self.output("sample:pixels", "-o", saved)
        asked = commands("goto start", "origin %17.qsub0", "goto coalesce", "origin %17")
        self.assertEqual(self.output(saved, *asked), self.output("sample:pixels", *asked))

    def test_it_works_on_a_log_of_an_undescribed_target(self):
        answer = run(ROOT / "tests/cli/logs/gcd-arm.log", "-c", "origin %4").stdout
        self.assertRegex(answer, r"%4 = COPY \$r0\n +\$r0 +stop: it comes into the function")

    def test_bad_names_are_refused(self):
        self.assert_fails(1, "there is no register '%99'", "sample:pixels", "-c", "origin %99")
        self.assert_fails(1, "%17 has no part 'qsub3'", "sample:pixels", "-c", "origin %17.qsub3")


if __name__ == "__main__":
    unittest.main()
