"""Projects and flags, with scripts in the place of clang and llc that note how they were called."""

import json
import os
import signal
import subprocess
import time
import unittest

from program import COUNT, PROGRAM, ProgramTest, run

CLANG = """\
    #!/bin/sh
    [ "$1" = --version ] && echo 'version 22.1' && exit
    { pwd; printf '%s\\n' "$@"; } > "${0%/*}/called"
    case "$*" in
    *-fconserve-stack*) echo "clang: error: unknown argument: '-fconserve-stack'" >&2; exit 1;;
    *bad.c*) echo "../bad.c:1:5: error: no such thing" >&2; exit 1;;
    *slow.c*) echo $$ > "${0%/*}/slow"; exec sleep 60;;
    esac
    """
LLC = f"""\
    #!/bin/sh
    [ "$1" = --version ] && echo 'version 22.1' && exit
    printf '%s\\n' "$@" > "${{0%/*}}/llc-called"
    cat '{COUNT}'
    """


class Project(ProgramTest):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        self.build = self.folder / "build"
        self.build.mkdir()
        for name, script in (("clang", CLANG), ("llc", LLC)):
            self.write(script, name).chmod(0o755)
        self.tools = {f"PASSWALK_{name.upper()}": str(self.folder / name)
                      for name in ("clang", "llc")}

    def database(self, **commands):
        entries = []
        for name, command in commands.items():
            self.write("int x;\n", f"{name}.c")
            entries.append({"directory": str(self.build), "file": f"../{name}.c",
                            "command" if isinstance(command, str) else "arguments": command})
        (self.build / "compile_commands.json").write_text(json.dumps(entries, indent=1))

    def passwalk(self, *arguments):
        return run(*arguments, environment=self.tools, cwd=self.folder)

    def called(self):
        return (self.folder / "called").read_text().splitlines()

    def flags(self, command, *more):
        """Those that clang gets from the project, and the notices."""
        self.database(f=command)
        result = self.passwalk("-p", "build", "f.c", "--emit", "stats", *more)
        self.assertEqual(result.returncode, 0, result.stderr)
        called = self.called()
        first = called.index("-Werror=ignored-optimization-argument") + 1
        return called[first:called.index("-fno-color-diagnostics")], result.stderr

    def test_flags_follow_two_dashes(self):
        self.write("int x;\n", "f.c")
        flags = ["-Iinc", "-DX=a b", "-mllvm", "-enable-misched=0", "-femulated-tls"]
        self.assertEqual(self.passwalk("f.c", "--emit", "stats", "--", *flags).returncode, 0)
        self.assertIn("\n".join(flags), "\n".join(self.called()))
        self.assertIn("-enable-misched=0\n-emulated-tls", (self.folder / "llc-called").read_text())
        self.assert_fails(2, "is not their source", COUNT, "--", "-O2")

    def test_a_file_gets_its_flags_and_its_folder(self):
        (self.build / "more").write_text("-DFROM_FILE\r\n'-I two words'")
        flags, notices = self.flags(
            r'''cc -DA="\"a b\"" -I ../inc -O3 @more -Wall -MD -MF f.d -o f.o -c ../f.c''',
            "--", "-DMINE")
        self.assertEqual(flags, ['-DA="a b"', "-I", "../inc", "-DFROM_FILE", "-I two words", "-O3",
                                 "-DMINE"])
        self.assertEqual((self.called()[0], notices), (str(self.build), ""))

    def test_files_of_flags_are_read_up_to_their_limits(self):
        for number in range(17):
            (self.build / f"{number}").write_text(f"-DN{number} @{number + 1}")
        flags, notices = self.flags("cc @0 -O1 ../f.c")
        self.assertEqual(flags, [*(f"-DN{number}" for number in range(16)), "-O1"])
        self.assertIn("left out the flags in @16: a command may have at most 16 such", notices)
        (self.build / "full").write_text("-DFULL".ljust(1 << 20))
        (self.build / "over").write_text("-DOVER".ljust((1 << 20) + 1))
        os.mkfifo(self.build / "pipe")
        flags, notices = self.flags("cc @over @pipe @full ../f.c")
        self.assertEqual(flags, ["-DFULL"])
        self.assertIn("@over: such a file may have at most 1 MB", notices)
        self.assertIn("@pipe: there is no such regular file", notices)
        _, notices = self.flags("cc -O1" + " @absent" * 300)
        self.assertEqual(notices.count("@absent"), 100)
        self.assertIn("left out more of the project's flags", notices)

    def test_the_name_of_the_compiler_tells_target_and_language(self):
        flags, _ = self.flags("ccache /opt/bin/aarch64-linux-gnu-g++-12 -O2 ../f.c")
        self.assertEqual(flags, ["--target=aarch64-linux-gnu", "-x", "c++", "-O2"])

    def test_nothing_that_the_database_names_is_run_or_loaded(self):
        wrapper = self.write(f"#!/bin/sh\n: > {self.folder}/ran\n", "build/cc")
        wrapper.chmod(0o755)
        (self.build / "list").write_text("-fplugin=p.so @list")
        for refused in (
            "-fplugin=p.so", "-fpass-plugin=p.so", "-Xclang -load -Xclang p.so", "-B.", "-B .",
            "-mllvm -load=p.so", "-mllvm=-exec-on-ir-change=cc", "-mllvm --view-isel-dags",
            "--config=./x.cfg", "--config x.cfg", "-wrapper ./cc", "-specs=x", "@list", "-I@list",
            "-mcpu=@list", "--target=../x", "-ftime-trace=x", "-save-temps", "--driver-mode=cl",
            "-x cuda", "-flto", "-gen-cdb-fragment-path .", "-Xpreprocessor -load",
            "-I -mllvm=-load=p.so", "-I-mllvm=-load=p.so", "-D --driver-mode=cl",
            "-include -fplugin=p.so", "-isystem-after@list",
        ):
            with self.subTest(refused):
                flags, notices = self.flags(f"./cc -O1 {refused} ../f.c; ./cc")
                self.assertEqual(flags, ["-O1"])
                self.assertIn("left out the project's flag", notices)
        self.assertFalse((self.folder / "ran").exists())

    def test_no_flag_can_make_a_flag_of_the_value_after_it(self):
        flags, _ = self.flags("cc -O1 -fnew-alignment -mllvm -MFvictim -iframeworkwithsysroot@list")
        self.assertEqual(flags, ["-mllvm", "-MFvictim", "-iframework", "withsysroot@list", "-O1",
                                 "-fnew-alignment"])
        flags, notices = self.flags("cc -framework Cocoa -mthread-model single -O1 ../f.c")
        self.assertEqual((flags, notices), (["-mthread-model", "single", "-O1"], ""))

    def test_projects_are_compared_and_held_to_a_baseline(self):
        self.database(a="cc -O2 ../a.c", c="cc -O2 ../c.c")
        stats = ("-p", "build", "--emit", "stats")
        check = (*stats, "--baseline", self.write(self.passwalk(*stats).stdout, "old.jsonl"))
        result = self.passwalk(*check)
        self.assertEqual((result.returncode, result.stdout), (0, ""))
        self.database(a="cc -O2 ../a.c", d="cc -O2 ../d.c")
        self.assertCountEqual(self.passwalk(*check).stdout.splitlines(),
                              ["c.c:count: gone", "d.c:count: new", "c.c:same: gone",
                               "d.c:same: new"])
        result = self.passwalk("-p", "build", "-c", "compare all -- -DOTHER")
        self.assertIn("no function's counts or costs change", result.stderr)
        self.assertIn("-DOTHER", self.called())

    def test_an_interrupted_rustc_leaves_no_folder(self):
        self.write("#!/bin/sh\nkill -INT $PPID; exec sleep 60\n", "rustc").chmod(0o755)
        path = f"{self.folder}:{os.environ['PATH']}"
        result = run(self.write("fn f() {}\n", "f.rs"), "--emit", "stats",
                     environment={**self.tools, "PATH": path, "TMPDIR": str(self.build)})
        self.assertEqual((result.returncode, os.listdir(self.build)), (-signal.SIGINT, []))

    def test_a_flag_of_gcc_is_left_out_unless_the_user_gave_it(self):
        flags, notices = self.flags(["gcc", "-fconserve-stack", "-O2", "../f.c"])
        self.assertEqual(flags, ["-O2"])
        self.assertIn("flag -fconserve-stack, which clang does not take", notices)
        result = self.passwalk("-p", "build", "f.c", "--emit", "stats", "--", "-fconserve-stack")
        self.assertEqual(result.returncode, 1)

    def test_an_unoptimised_project_is_pointed_out(self):
        self.assertIn("end with -- -O2", self.flags("cc ../f.c")[1])
        self.assertEqual(self.flags("cc ../f.c", "--", "-O2")[1], "")

    def test_a_file_that_fails_hides_no_other(self):
        self.database(a="cc -O2 ../a.c", bad="cc -O2 ../bad.c", c="cc -O2 ../c.c")
        alone = [json.loads(line) for line in self.output(COUNT, "--emit", "stats").splitlines()]
        result = self.passwalk("-p", "build", "--emit", "stats")
        self.assertEqual([json.loads(line) for line in result.stdout.splitlines()],
                         [{**row, "file": name} for name in ("a.c", "c.c") for row in alone])
        self.assertEqual(result.returncode, 1)
        self.assertIn("bad.c:1:5: no such thing", result.stderr)
        listed = self.passwalk("-p", "build", "-c", "show functions").stdout
        self.assertRegex(listed, r"(?s)a\.c.*failed +bad\.c:1:5: no such thing")

    def test_another_files_failure_does_not_fail_one_function(self):
        self.database(a="cc -O2 ../a.c", bad="cc -O2 ../bad.c")
        name = json.loads(self.output(COUNT, "--emit", "stats").splitlines()[0])["function"]
        for question in ("--emit", "stats"), ("-c", "show code"):
            result = self.passwalk("-p", "build", "-f", name, *question)
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_file_is_found_by_its_name_in_the_list(self):
        self.database(a="cc -O2 -DA ../a.c", c="cc -O2 -DC ../c.c")
        result = run("-p", ".", "c.c", "--emit", "stats", environment=self.tools, cwd=self.build)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("-DC", self.called())
        self.assert_fails(1, "give -p", self.build, "--emit", "stats")

    def test_a_function_is_opened_from_its_own_file(self):
        self.database(a="cc -O2 -DA ../a.c", c="cc -O2 -DC ../c.c")
        name = json.loads(self.output(COUNT, "--emit", "stats").splitlines()[0])["function"]
        result = self.passwalk("-p", "build", "-f", name, "-c", "show code")
        self.assertIn(f"could be a.c:{name} or c.c:{name}", result.stderr)
        result = self.passwalk("-p", "build", "-c", f"function c.c:{name}", "-c", "goto end",
                               "-c", "show functions", "-c", f"function a.c:{name}")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("a.c", result.stdout)
        self.assertIn("-DA", self.called())

    def test_errors_say_what_to_do(self):
        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", self.passwalk("-p", "build").stderr)
        self.database(a="cc -O2 ../a.c")
        self.write("int x;\n", "other.c")
        self.assertIn("has no command for other.c",
                      self.passwalk("-p", "build", "other.c", "--emit", "code").stderr)
        self.assertEqual(self.passwalk("-p", "build", "--emit", "asm").returncode, 2)
        for text, words in (
            ("[\n{]", "json:2:2: this is not JSON"), ("{}", "json:1:1: expected a list"),
            ('[{"file": "a.c"}]', 'json:1:2: expected an object with the strings "directory"'),
            ('[{"file": "a.c", "directory": "."}]', 'expected a "command"'),
            ("[]", "it has no C or C++ file"),
        ):
            (self.build / "compile_commands.json").write_text(text)
            result = self.passwalk("-p", "build", "--emit", "stats")
            self.assertEqual(result.returncode, 1)
            self.assertIn(words, result.stderr)

    def test_a_compiler_that_hangs_is_reported_and_ends_with_passwalk(self):
        self.database(slow="cc -O2 ../slow.c")
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([PROGRAM, "-p", self.build, "--emit", "stats"], stderr=theirs,
                              env={**os.environ, **self.tools}) as passwalk:
            os.close(theirs)
            said = ""
            while " s (0 of 1 done); Ctrl-C cancels" not in said:
                said += os.read(ours, 1000).decode()
            passwalk.send_signal(signal.SIGINT)
        self.assertRegex(said, r"compiling slow\.c for \d+ s")
        clang = (self.folder / "slow").read_text().strip()
        for _ in range(400):
            if not os.path.exists(f"/proc/{clang}"):
                return
            time.sleep(0.05)
        self.fail("clang is still running")


if __name__ == "__main__":
    unittest.main()
