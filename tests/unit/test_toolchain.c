// Running clang and llc, with scripts in their place that print how they were called.
#include "engine/base/process.h"
#include "engine/llvm/toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/fixture.h"

#define ECHO "printf '%s' \"${0##*/}\"; printf ' [%s]' \"$@\"; echo; /bin/cat"
#define NAME_TRIPLE "; echo 'target triple = x'"

// Each test works in a folder of its own, which is also all of PATH.
typedef struct Sandbox {
    char folder[32];
    ToolchainOptions options;
    const Progress *progress;
    Text mir;
    Error error;
} Sandbox;

static int set_up(void **state) {
    Sandbox *sandbox = *state = memory_allocate(1, sizeof *sandbox);
    strcpy(sandbox->folder, "/tmp/passwalk-test-XXXXXX");
    return !mkdtemp(sandbox->folder) || chdir(sandbox->folder) ||
           setenv("PATH", sandbox->folder, 1);
}

static int tear_down(void **state) {
    Sandbox *sandbox = *state;
    Process remover = {0};
    vector_push(&remover.arguments, "/bin/rm");
    vector_push(&remover.arguments, "-r");
    vector_push(&remover.arguments, sandbox->folder);
    bool removed =
        !chdir("/") && process_run(&remover, "", NULL, &sandbox->error) && !remover.status;
    process_free(&remover);
    text_free(&sandbox->mir);
    free(sandbox);
    return !removed;
}

static void write_file(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0 && !fclose(file) && !chmod(name, 0700));
}

static void install(const char *name, int version, const char *body) {
    Text script = {0};
    text_format(&script,
                "#!/bin/sh\n[ \"$1\" = --version ] && echo 'Some version %d.1.0' &&\n"
                "echo '  Default target: toy-linux' && exit\n%s\n",
                version, body);
    write_file(name, script.bytes);
    text_free(&script);
}

static void install_pair(void) {
    install("clang", 19, ECHO);
    install("llc", 19, ECHO NAME_TRIPLE);
}

static bool compile(Sandbox *sandbox, const char *path, SourceLanguage language) {
    text_truncate(&sandbox->mir, 0);
    return toolchain_compile(path, "the source", strlen("the source"), language, &sandbox->options,
                             sandbox->progress, &sandbox->mir, &sandbox->error);
}

static void assert_runs(Sandbox *sandbox, const char *path, SourceLanguage language,
                        const char *wanted) {
    if (!compile(sandbox, path, language))
        fail_msg("%s", sandbox->error.message);
    fixture_check_contains(sandbox->mir.bytes, wanted);
}

static void assert_refuses(Sandbox *sandbox, SourceLanguage language, const char *wanted) {
    assert_false(compile(sandbox, "f.c", language));
    error_print(&sandbox->mir, &sandbox->error);
    fixture_check_contains(sandbox->mir.bytes, wanted);
}

static void the_newest_matching_pair_is_used(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    install("clang-14", 14, ECHO);
    install("llc-14", 14, ECHO NAME_TRIPLE);
    install("llc-22", 22, ECHO NAME_TRIPLE);
    assert_runs(sandbox, "f.c", SOURCE_C,
                "llc [-O2] [-relocation-model=pic] [-no-x86-call-frame-opt] "
                "[-stop-before=phi-node-elimination] [-o] [-] [-]\nclang [-O2] [-fPIC]");
    assert_runs(sandbox, "f.ll", SOURCE_LLVM_IR, "llc-22 [");
    install("clang-22", 22, ECHO);
    assert_runs(sandbox, "f.c", SOURCE_C, "\nclang-22 [");
    sandbox->options.clang = "clang-14";
    assert_runs(sandbox, "f.c", SOURCE_C, "llc-14 [");
    sandbox->options = (ToolchainOptions){.llc = "./llc"};
    assert_runs(sandbox, "f.c", SOURCE_C, "\nclang [");
}

static void missing_tools_say_what_to_install(void **state) {
    Sandbox *sandbox = *state;
    assert_refuses(sandbox, SOURCE_C, "apt install clang llvm");
    install("llc", 13, ECHO);
    assert_refuses(sandbox, SOURCE_LLVM_IR, "needs llc, version 14 or later");
    install("clang-19", 19, ECHO);
    sandbox->options.clang = "clang-19";
    assert_refuses(sandbox, SOURCE_C, "apt install llvm-19");
    sandbox->options.llc = "/no/such/llc";
    assert_refuses(sandbox, SOURCE_C, "no program '/no/such/llc'");
}

static void users_flags_win_and_are_not_repeated(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    const char *clang_flags[] = {"-O0", "-DA=$(b c)", "-O3", "-fno-pic"};
    sandbox->options =
        (ToolchainOptions){.clang_flags = clang_flags, .clang_flag_count = 4, .triple = "toy"};
    assert_runs(sandbox, "f.cpp", SOURCE_CXX, "[-x] [c++] [--target=toy] [-O0] [-DA=$(b c)] [-O3]");
    fixture_check_contains(sandbox->mir.bytes, "llc [-O3] [-relocation-model=static]");
    const char *llc_flags[] = {"-O1", "--relocation-model=ropi", "-stop-after=x"};
    sandbox->options.llc_flags = llc_flags;
    sandbox->options.llc_flag_count = 3;
    assert_runs(sandbox, "f.ll", SOURCE_LLVM_IR,
                "llc [-no-x86-call-frame-opt] [-mtriple=toy] [-O1] [--relocation-model=ropi] "
                "[-stop-after=x] [-o] [-] [f.ll]");
}

static void pic_is_not_forced_on_a_target_that_refuses_it(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    install("clang", 19,
            "case $* in *-fPIC*) echo 'clang: error: unsupported option' >&2; exit 1; esac\n" ECHO);
    assert_runs(sandbox, NULL, SOURCE_C, "[-relocation-model=static]");
    fixture_check_contains(sandbox->mir.bytes, "\nclang [-O2] [-fno-discard-value-names]");
    fixture_check_contains(sandbox->mir.bytes, "the source");
    const char *flags[] = {"-fropi", "-frwpi"};
    sandbox->options = (ToolchainOptions){.clang_flags = flags, .clang_flag_count = 2};
    assert_runs(sandbox, NULL, SOURCE_C, "[-relocation-model=ropi-rwpi]");

    sandbox->options = (ToolchainOptions){0};
    install("clang", 19, ECHO);
    install("llc", 19,
            "case $* in *=pic*) echo 'error: PIC relocations? No' >&2; exit 1; esac\n" ECHO
                NAME_TRIPLE);
    assert_runs(sandbox, NULL, SOURCE_C, "\nclang [-O2] [-fno-discard-value-names]");
    assert_runs(sandbox, "f.ll", SOURCE_LLVM_IR, "[-relocation-model=static]");
}

static void ir_keeps_its_system_unless_another_is_named(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    static const struct {
        const char *triple;
        bool any_system, overrides;
    } cases[] = {{"aarch64-linux", true, false},
                 {"aarch64-linux", false, true},
                 {"riscv64-linux", true, true}};
    const char *source = "; target triple = \"riscv64\"\ntarget triple = \"arm64-apple-macos\"\n";
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        ToolchainOptions options = {.triple = cases[index].triple,
                                    .any_system = cases[index].any_system};
        text_truncate(&sandbox->mir, 0);
        assert_true(toolchain_compile(NULL, source, strlen(source), SOURCE_LLVM_IR, &options, NULL,
                                      &sandbox->mir, &sandbox->error));
        assert_int_equal(strstr(sandbox->mir.bytes, "[-mtriple=") != NULL, cases[index].overrides);
    }
}

static void file_names_stay_file_names(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    assert_runs(sandbox, "-o x;y.c", SOURCE_C, "[./-o x;y.c]\n");
    assert_runs(sandbox, "@f.c", SOURCE_C, "[-include] [./@f.c] [-]\n");
    assert_runs(sandbox, "@f.ll", SOURCE_LLVM_IR, "[./@f.ll]\n");
    assert_runs(sandbox, NULL, SOURCE_C, "[-o] [-] [-]\nthe source");
}

static void llc_is_asked_again_when_it_must_be(void **state) {
    Sandbox *sandbox = *state;
    install("llc", 22,
            "case $* in *x86*) echo \"llc: Unknown command line argument '$3'.\" >&2; exit 1; "
            "esac\n" ECHO);
    assert_runs(sandbox, "f.ll", SOURCE_LLVM_IR, "[-relocation-model=pic] [-mtriple=toy-linux]");
}

static void one_function_is_extracted_if_it_can_be(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    sandbox->options.function = "-f";
    assert_runs(sandbox, "f.c", SOURCE_C, "[-]\nclang [");
    install("llvm-extract-19", 19, ECHO);
    sandbox->options.triple = "riscv64-linux-gnu";
    assert_runs(sandbox, "f.c", SOURCE_C, "[-]\nclang [");
    sandbox->options.triple = "x86_64-linux-gnu";
    assert_runs(sandbox, "f.c", SOURCE_C, "[-]\nllvm-extract-19 [--func=-f]");
    install("llvm-extract-19", 19, "exit 1");
    assert_runs(sandbox, "f.c", SOURCE_C, "[-]\nclang [");
}

static void the_first_diagnostic_is_the_error(void **state) {
    Sandbox *sandbox = *state;
    static const char *const cases[][2] = {
        {"echo 'f.c:1:1: warning: w\nf.c:2:6: error: no x\nf.c:3:1: error: later'",
         "f.c:2:5: no x\n  \"é\" x\n      ^"},
        {"echo 'In file included from f.c:1:\na:b.h:7:2: fatal error: gone'", "a:b.h:7:2: gone"},
        {"echo \"llc: error: $0: g.ll:3:4: error: bad type\"", "g.ll:3:4: bad type"},
        {"echo 'clang: error: unknown argument'", "f.c: clang: unknown argument"},
        {"echo 'LLVM ERROR: Cannot select'; kill -TERM $$",
         "f.c: clang: LLVM ERROR: Cannot select"},
        {"echo 'clang: error: no PIC'; kill -TERM $$", "f.c: clang: no PIC"},
        {"kill -KILL $$", "f.c: clang crashed: Killed"},
        {"true", "f.c: clang failed with status 3"},
    };
    install_pair();
    write_file("f.c", "\n\"é\" x\n");
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Text body = {0};
        text_format(&body, "exec >&2; %s; exit 3", cases[index][0]);
        install("clang", 19, body.bytes);
        text_free(&body);
        assert_refuses(sandbox, SOURCE_C, cases[index][1]);
    }
}

static bool until_started(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context, (void)activity, (void)done, (void)total;
    return access("started", F_OK) != 0;
}

static void cancelling_leaves_no_child(void **state) {
    Sandbox *sandbox = *state;
    install_pair();
    install("llc", 19, "trap '' TERM INT; exec >&- 2>&-; : > started; exec /bin/sleep 1000");
    const Progress progress = {.report = until_started};
    sandbox->progress = &progress;
    assert_false(compile(sandbox, "f.c", SOURCE_C));
    assert_true(sandbox->error.cancelled);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void large_streams_neither_block_nor_break(void **state) {
    Sandbox *sandbox = *state;
    enum { SIZE = 3 << 20 };
    char *bytes = memory_allocate(SIZE, 1);
    for (size_t index = 0; index < SIZE; index++)
        bytes[index] = (char)(index % 251);
    Process process = {.input = bytes, .input_length = SIZE};
    vector_push(&process.arguments, "tool");

    install("tool", 1, "exec /bin/cat");
    assert_true(process_run(&process, "", NULL, &sandbox->error));
    assert_int_equal(process.output.length, SIZE);
    assert_memory_equal(process.output.bytes, bytes, SIZE);
    install("tool", 1, "exit 7"); // without reading
    assert_true(process_run(&process, "", NULL, &sandbox->error));
    assert_int_equal(process.status, 7);
    process_free(&process);
    free(bytes);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_newest_matching_pair_is_used),
        IN_FOLDER(missing_tools_say_what_to_install),
        IN_FOLDER(users_flags_win_and_are_not_repeated),
        IN_FOLDER(pic_is_not_forced_on_a_target_that_refuses_it),
        IN_FOLDER(ir_keeps_its_system_unless_another_is_named),
        IN_FOLDER(file_names_stay_file_names),
        IN_FOLDER(llc_is_asked_again_when_it_must_be),
        IN_FOLDER(one_function_is_extracted_if_it_can_be),
        IN_FOLDER(the_first_diagnostic_is_the_error),
        IN_FOLDER(cancelling_leaves_no_child),
        IN_FOLDER(large_streams_neither_block_nor_break),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
