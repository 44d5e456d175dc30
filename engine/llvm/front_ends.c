// Running clang and rustc.
#include "engine/llvm/compilation.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

void clang_prepare(Compilation *compilation, Process *clang, bool makes_ir, bool forces_pic) {
    const ToolchainOptions *options = compilation->options;
    Arena *arena = &compilation->tools.arena;
    clang->arguments.count = 0;
    clang->directory = options->directory;
    ADD(clang, compilation->tools.clang, "-O2");
    if (forces_pic)
        ADD(clang, "-fPIC");
    if (options->passes != LLVM_NO_PASSES)
        ADD(clang, "-fno-discard-value-names");
    ADD(clang, "-fno-crash-diagnostics", "-x", compilation->language == SOURCE_CXX ? "c++" : "c");
    add_arguments(clang, compilation->flags.items, compilation->project_count);
    if (options->triple)
        ADD(clang, arena_format(arena, "--target=%s", options->triple));
    // On most systems clang takes a Thumb triple for an ARM one.
    if (options->triple && string_starts_with(options->triple, "thumb"))
        ADD(clang, "-mthumb");
    if (options->debug_info)
        ADD(clang, "-g");
    // A dump names a file without its folder, so none of the path is to be split off as one.
    if (options->log && options->passes != LLVM_NO_PASSES)
        ADD(clang, "-fdebug-compilation-dir=.");
    for (uint32_t index = compilation->project_count; index < compilation->flags.count; index++)
        ADD(clang, compilation->flags.items[index]);
    ADD(clang, "-fno-color-diagnostics", "-fno-caret-diagnostics");
    ADD(clang, "-S", makes_ir ? "-emit-llvm" : "-fverbose-asm", "-o", "-");
    // clang hands itself the main file's bare name, and would take @NAME for a list of flags.
    const char *slash = strrchr(compilation->argument, '/');
    if (slash && slash[1] == '@')
        ADD(clang, "-include", compilation->argument, "-");
    else
        ADD(clang, compilation->argument);
}

// clang's error quotes the flag; for a value that it does not know, the flag's name or that value.
static bool is_refused(const char *messages, const char *flag) {
    size_t name = strcspn(flag, "=");
    for (const char *line = messages; (line = strstr(line, "error: ")); line++) {
        const char *end = line + strcspn(line, ";\n");
        if (strncmp(line, "error: un", strlen("error: un")) != 0 &&
            !string_starts_with(line, "error: invalid ") &&
            !string_starts_with(line, "error: optimization flag "))
            continue;
        for (const char *at = line; (at = memchr(at, '\'', (size_t)(end - at))); at++) {
            size_t length = strcspn(at + 1, "'\n");
            if (string_is(flag, at + 1, length) ||
                (flag[name] && string_starts_with(line, "error: unknown target CPU") &&
                 string_is(flag + name + 1, at + 1, length)) ||
                (flag[name] && length - (at[length] == '=') == name &&
                 !strncmp(flag, at + 1, name)))
                return true;
        }
    }
    return false;
}

bool clang_drop_refused(Compilation *compilation, const Process *clang) {
    uint32_t before = compilation->project_count;
    for (uint32_t index = 0;
         index < compilation->project_count && !compilation->error->cancelled;) {
        const char *flag = compilation->flags.items[index];
        // Without its target or its language, the code would be something else altogether.
        if (*flag != '-' || !flag[1] || !strchr("fmgO", flag[1]) ||
            !is_refused(text_string(&clang->messages), flag)) {
            index++;
            continue;
        }
        text_format(compilation->options->notices,
                    "left out the project's flag %s, which clang does not take\n", flag);
        vector_remove(&compilation->flags, index);
        compilation->project_count--;
    }
    return compilation->project_count < before;
}

static bool try_clang(Compilation *compilation, bool forces_pic) {
    Process clang = {0};
    bool compiled;
    do {
        clang_prepare(compilation, &clang, true, forces_pic);
        compiled = compilation_run(compilation, &clang, "running clang");
    } while (!compiled && clang_drop_refused(compilation, &clang));
    if (compiled)
        compilation_pass_on(compilation, &clang);
    process_free(&clang);
    return compiled;
}

static bool sets(const Compilation *compilation, const char *words) {
    each_item (const char *, flag, &compilation->flags)
        if (strstr(flag, words))
            return true;
    return false;
}

static const char *crate_name(Compilation *compilation) {
    const char *slash = strrchr(compilation->file, '/');
    const char *stem = slash ? slash + 1 : compilation->file;
    char *name = arena_string(&compilation->tools.arena, stem, strcspn(stem, "."));
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return *name ? name : "input";
}

static void prepare_rustc(Compilation *compilation, Process *rustc, const char *folder) {
    const ToolchainOptions *options = compilation->options;
    Arena *arena = &compilation->tools.arena;
    // Unless it is incremental, rustc leaves a small function for its callers to compile.
    ADD(rustc, "rustc", "-Copt-level=3", "-Ccodegen-units=1", "-Awarnings", "--error-format=short",
        arena_format(arena, "-Cincremental=%s", folder), "--out-dir", folder, "--emit=llvm-ir=-");
    if (!sets(compilation, "--edition"))
        ADD(rustc, "--edition=2021");
    if (!sets(compilation, "--crate-type") && !strstr(compilation->source, "fn main("))
        ADD(rustc, "--crate-type=lib");
    if (!sets(compilation, "--crate-name"))
        ADD(rustc, "--crate-name", crate_name(compilation));
    if (options->triple && string_starts_with(options->triple, "riscv64-"))
        ADD(rustc, arena_format(arena, "--target=riscv64gc%s", strchr(options->triple, '-')));
    else if (options->triple)
        ADD(rustc, arena_format(arena, "--target=%s", options->triple));
    if (options->debug_info && !sets(compilation, "debuginfo"))
        ADD(rustc, "-g");
    add_arguments(rustc, compilation->flags.items, compilation->flags.count);
    ADD(rustc, compilation->argument);
}

static bool run_rustc(Compilation *compilation) {
    if (!program_exists("rustc"))
        return fail(compilation->error, "reading Rust needs rustc; install it with rustup");
    OWNED Text folder = {0};
    text_format(&folder, "%s/passwalk-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(folder.bytes))
        return fail(compilation->error, "cannot make a temporary folder: %s", strerror(errno));
    Process rustc = {.scratch = folder.bytes};
    prepare_rustc(compilation, &rustc, folder.bytes);
    bool compiled = compilation_run(compilation, &rustc, "running rustc");
    if (compiled)
        compilation_pass_on(compilation, &rustc);
    process_free(&rustc);
    return compiled;
}

// Some targets and flags rule out -fPIC. clang says so before it reads a line of the source.
bool run_front_end(Compilation *compilation, bool prefers_pic) {
    const Error *error = compilation->error;
    bool compiled;
    if (compilation->language == SOURCE_RUST)
        compiled = run_rustc(compilation);
    else if (prefers_pic && try_clang(compilation, true))
        return true;
    else
        compiled =
            !(prefers_pic && (error->cancelled || error->line)) && try_clang(compilation, false);
    compilation->relocation =
        strstr(text_string(&compilation->bytes), "!\"PIC Level\"") ? "pic" : "static";
    return compiled;
}

void translate_flags(Compilation *compilation) {
    static const char *const meanings[][2] = {{"-fglobal-isel", "-global-isel"},
                                              {"-fglobal-isel", "-global-isel-abort=0"},
                                              {"-femulated-tls", "-emulated-tls"},
                                              {"-masm=intel", "-x86-asm-syntax=intel"}};
    const ToolFlags *flags = &compilation->flags;
    for (uint32_t index = 0; index < flags->count; index++) {
        const char *flag = flags->items[index];
        if (!strcmp(flag, "-mllvm") && index + 1 < flags->count)
            vector_push(&compilation->back_end_flags, flags->items[++index]);
        else if (string_starts_with(flag, "-mllvm="))
            vector_push(&compilation->back_end_flags, flag + strlen("-mllvm="));
        for (size_t row = 0; row < COUNT_OF(meanings); row++)
            if (!strcmp(flag, meanings[row][0]))
                vector_push(&compilation->back_end_flags, meanings[row][1]);
    }
}
