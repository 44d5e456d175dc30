"""Seeded random keys, clicks, pastes and resizes, sent to the real interface.

PASSWALK_SEEDS=100 runs more of them, and PASSWALK_SEED sets the first.
"""

import os
import random
import string
import time
import unittest

from terminal import TerminalTest

EVENTS = 150
SAMPLES = ["splitting", "gcd", "colouring", "memory", "pressure", "swap"]
SIZES = [(80, 24), (160, 48), (120, 30), (30, 8), (45, 11), (2, 2), (250, 5)]
NAMED = (
    "Right Right Right Left Up Down Tab Tab BTab Enter Enter Escape Home End NPage PPage BSpace "
    "S-Right DC F1 F7 KPEnter C-a C-d C-f C-l C-r C-t C-w C-y M-b M-f M-3"
).split()
TYPED = [
    *(f":{command}\r" for command in "edit;edit mine.tac;try irc;save s.pwdb;run 3 4".split(";")),
    *(":sql select * from steps\r", ":export out.txt\r", ":open s.pwdb\r", ":show \t", ":goto "),
    *("é漢", "\r/a", "\x1b[", "\x1b[200", "~", "\x1bOx", "\x1b[<0;999;999M", "\x1b[99;99z"),
]
# If the program dies, the rest of the keys must not go to the shell, not even after a Ctrl-D.
GUARD = (
    'run() { "$@" 2> errors; status=$?; echo ended;'
    " until grep -qm1 leave; do [ -t 0 ] || exit; done; return $status; }"
)


class RandomKeys(TerminalTest):
    maxDiff = None

    def act(self, chance):
        kind = chance.random()
        if kind < 0.05:
            self.resize(*chance.choice(SIZES))
        elif kind < 0.13:
            self.mouse(chance.choice([0, 0, 2, 64, 65]), chance.randrange(90), chance.randrange(26))
        elif kind < 0.15:
            self.paste(chance.choice(["w", "step 3\nback\n", "%1 é"]))
        elif kind < 0.25:
            self.type(chance.choice(TYPED))
        elif kind < 0.65:
            self.press(*chance.choices(NAMED, k=3))
        else:
            # With no q, and nothing to spell a path that leads out of the folder.
            keys = string.ascii_letters.replace("q", "") + string.digits + "[]{}<>*+-'?:"
            self.type("".join(chance.choices(keys, k=3)))

    def test_it_lives_answers_and_leaves_in_order(self):
        # F9 is not among the random keys.
        settings = self.folder / ".config/passwalk/settings"
        settings.parent.mkdir(parents=True)
        settings.write_text("bind f9 show all-is-read\nunbind q\n")
        self.enter(GUARD)
        first = int(os.environ.get("PASSWALK_SEED", "0"))
        for seed in range(first, first + int(os.environ.get("PASSWALK_SEEDS", "2"))):
            chance = random.Random(seed)
            # In the history of the run before, the keys could find `quit`.
            before = f"EDITOR=true XDG_STATE_HOME={self.folder}/{seed} run"
            self.start("sample:" + SAMPLES[seed % len(SAMPLES)], before=before)
            self.expect("step 0 of")
            for _ in range(EVENTS):
                self.act(chance)
            self.resize(80, 24)
            self.wait(self.answers, f"an answer, with seed {seed}")
            self.enter(":quit\r:quit")  # the second is for notes that are not saved
            self.expect("^ended")
            self.assertEqual((self.folder / "errors").read_text(), "", f"seed {seed}")
            self.enter("leave")
            self.expect_shell(0)

    def answers(self):
        screen = self.screen()
        if self.tmux("display", "-p", "#{alternate_on}").strip() == "0" and "ended" in screen:
            self.fail("it ended by itself:\n" + (self.folder / "errors").read_text())
        if "no view 'all-is-read'" in screen:
            return True
        self.press("Escape", "Escape", "F9")  # the keys may have put readline in vi mode
        time.sleep(0.6)  # silence is what ends an unfinished paste
        return False


if __name__ == "__main__":
    unittest.main()
