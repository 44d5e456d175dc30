"""The settings file: keys, colours and the mouse, and where it and the history are kept."""

import os
import re
import subprocess
import unittest

from terminal import COUNT, PROGRAM, ROOT, TerminalTest


class Settings(TerminalTest):
    def settle(self, text, folder=".config"):
        path = self.folder / folder / "passwalk/settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def run_without_terminal(self, *arguments):
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder / ".config")}
        return subprocess.run(
            [PROGRAM, *arguments],
            env=environment,
            capture_output=True,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def test_keys_are_rebound_and_shown(self):
        self.settle(
            "\ufeff# mine\r\n\r\n\tbind ^N\tstep \r\nbind alt-p :back\r\nbind f5 step 5\r\n"
            "bind w show phis\r\nbind y why\r\nunbind q\r\nbind Q q\r\nunbind W"
        )
        self.open_count()
        self.expect(r"^ alt-p/\^N step  y why .* Q quit$")
        self.press("q", "C-n", "F5", "Right", "M-p")
        self.expect("step 6 of")
        self.press("C-c")
        self.expect("Press Q to quit")
        self.enter(":show history")
        self.expect("Press :history on a line")
        self.resize(110, 70)
        self.press("?")
        for row in (r"\^N → l space +step: ", "f5 +step 5: ", "w +show phis: ", "y +why: "):
            self.expect("^   " + row)
        self.assertNotRegex(self.screen(), r"(?m)^   (q|W) ")
        self.press("Q")
        self.expect_shell(0)

    def test_the_panel_names_the_key_that_shows_the_rest(self):
        self.settle("unbind e\nbind E show step\n")
        self.open_count()
        self.resize(60, 14)
        self.enter(":goto coalesce")
        self.expect(r" E \d+ more line")

    def test_the_xdg_folders(self):
        self.settle("bind J step 2")
        self.settle("bind J step 3", "other")
        for folder, step, history in [
            (self.folder / "other", 3, "other"),
            ("other", 2, ".local/state"),  # a relative path does not count
        ]:
            self.open_count(before=f"XDG_CONFIG_HOME={folder} XDG_STATE_HOME={folder}")
            self.press("J")
            self.expect(f"step {step} of")
            self.enter(":quit")
            self.expect_shell(0)
            self.assertEqual((self.folder / history / "passwalk/history").read_text(), "quit\n")

    def test_colours_and_the_mouse(self):
        accents = set()
        for settings in ("", "background dark", "background light\nmouse off"):
            self.settle(settings)
            self.open_count()
            accents.add(re.search(r"38;5;(\d+)m *q", self.screen("-e"))[1])
            taken = self.tmux("display", "-p", "#{mouse_any_flag}").strip()
            self.assertEqual(taken, "0" if "mouse" in settings else "1")
            self.press("q")
            self.expect_shell(0)
        self.assertEqual(len(accents), 3)

    def test_a_terminal_with_direct_colour(self):
        (self.folder / "direct").write_text(
            "direct|direct colour,\n\tRGB, colors#0x1000000, ccc@, initc@, setf@, setb@,\n"
            + "".join(
                f"\t{name}=\\E[{code};2;%p1%{{65536}}%/%d;%p1%{{256}}%/%{{255}}%&%d;"
                "%p1%{255}%&%dm,\n"
                for name, code in (("setaf", 38), ("setab", 48))
            )
            + "\tuse=screen,\n"
        )
        subprocess.run(["tic", "-x", "-o", ".terminfo", "direct"], cwd=self.folder, check=True)
        self.open_count(before="TERM=direct")
        self.assertRegex(self.screen("-e"), "38;2;0;135;215m *q")

    def test_errors_give_the_place_and_the_cause(self):
        for line, words in [
            ("colour dark", "2:1: there is no setting 'colour'"),
            ("background blue", "2:12: background takes"),
            ("mouse", "2:6: mouse takes"),
            ("mouse off # no", "2:11: expected the end"),
            ("bind ctrl-n step", "2:6: expected a key"),
            ("bind f13 step", "2:6: expected a key"),
            ("bind ^C quit", "2:6: ^C cannot be bound"),
            ("bind J", "2:7: expected a command"),
            ("bind J jump", "2:8: there is no command 'jump'"),
            ("bind J goto", "2:8: goto needs"),
            ("bind J full 2", "2:8: full takes no argument"),
            ("unbind :", " no key is left to open the prompt"),
            ("#" * 70000, " it is larger than the limit"),
        ]:
            with self.subTest(line[:20]):
                path = self.settle(f"# mine\n{line}\n")
                result = self.run_without_terminal()
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{path}:{words}", result.stderr)

    def test_the_example_in_the_manual_is_read(self):
        self.settle((ROOT / "docs/reference/settings.md").read_text().split("```")[1])
        self.assertIn("needs a terminal", self.run_without_terminal().stderr)

    def test_batch_runs_ignore_the_settings(self):
        def outputs():
            picture = self.folder / "screen.svg"
            arguments = ["-c", "help", "-c", "show why", "-c", "show code"]
            arguments += ["-o", picture, "--size", "80x24"]
            result = self.run_without_terminal(COUNT, *arguments)
            self.assertEqual(result.returncode, 0, result.stderr)
            return result.stdout, result.stderr, picture.read_text()

        usual = outputs()
        for settings in ("bind y why\nunbind q\nbackground light", "nonsense"):
            self.settle(settings)
            self.assertEqual(outputs(), usual)


if __name__ == "__main__":
    unittest.main()
