// Source goes through clang, llvm-extract and llc in turn, each reading what the last one wrote.
#include "engine/llvm/toolchain.h"

#include "engine/formats/demangle.h"
#include "engine/formats/run_lines.h"
#include "engine/llvm/llvm_tools.h"
#include "engine/llvm/watch.h"
#include "engine/target/triple.h"

#include <string.h>
#include <unistd.h>

// Without it calls push their arguments, which MIR cannot record, and the code no longer runs.
#define NO_PUSHES "no-x86-call-frame-opt"

// llc passes over a name that it does not know, such as the coalescer's in another version.
#define ALLOCATION_DUMPS                                                                           \
    "phi-node-elimination,twoaddressinstruction,simple-register-coalescing,register-coalescer,"    \
    "rename-independent-subregs,machine-scheduler,greedy,regallocbasic,regallocfast,"              \
    "virtregrewriter"

typedef struct Compilation {
    const ToolchainOptions *options;
    LlvmTools tools;
    Error *error;
    const char *file;       // what errors are blamed on
    const char *relocation; // llc's relocation model, where no flag chooses one

    // The next tool's input: a file, or "-" for these bytes.
    const char *argument;
    Text bytes;
} Compilation;

#define ADD(process, ...)                                                                          \
    add_arguments(process, (const char *const[]){__VA_ARGS__},                                     \
                  COUNT_OF(((const char *const[]){__VA_ARGS__})))

static void add_arguments(Process *process, const char *const *arguments, size_t count) {
    for (size_t index = 0; index < count; index++)
        vector_push(&process->arguments, arguments[index]);
}

static const char *join(Compilation *compilation, const char *first, const char *second) {
    Text text = {0};
    text_format(&text, "%s%s", first, second);
    return text_keep(&text, &compilation->tools.arena);
}

static bool run(Compilation *compilation, Process *process, const char *activity) {
    process->input = compilation->bytes.bytes;
    process->input_length = compilation->bytes.length;
    return process_run(process, activity, compilation->tools.progress, compilation->error) &&
           (!process->status || llvm_tools_fail(process, compilation->file, compilation->error));
}

static void pass_on(Compilation *compilation, Process *process) {
    text_free(&compilation->bytes);
    compilation->bytes = process->output;
    compilation->argument = "-";
    process->output = (Text){0};
}

static bool try_clang(Compilation *compilation, SourceLanguage language, bool forces_pic) {
    const ToolchainOptions *options = compilation->options;
    Process clang = {0};
    ADD(&clang, compilation->tools.clang, "-O2");
    if (forces_pic)
        ADD(&clang, "-fPIC");
    ADD(&clang, "-fno-discard-value-names", "-fno-crash-diagnostics", "-x",
        language == SOURCE_CXX ? "c++" : "c");
    if (options->triple)
        ADD(&clang, join(compilation, "--target=", options->triple));
    // On most systems clang takes a Thumb triple for an ARM one.
    if (options->triple && string_starts_with(options->triple, "thumb"))
        ADD(&clang, "-mthumb");
    if (options->debug_info)
        ADD(&clang, "-g");
    // A dump names a file without its folder, so none of the path is to be split off as one.
    if (options->debug_info && options->log)
        ADD(&clang, "-fdebug-compilation-dir=.");
    add_arguments(&clang, options->clang_flags, options->clang_flag_count);
    ADD(&clang, "-fno-color-diagnostics", "-fno-caret-diagnostics", "-S", "-emit-llvm", "-o", "-");
    // clang hands itself the main file's bare name, and would take @NAME for a list of flags.
    const char *slash = strrchr(compilation->argument, '/');
    if (slash && slash[1] == '@')
        ADD(&clang, "-include", compilation->argument, "-");
    else
        ADD(&clang, compilation->argument);
    bool compiled = run(compilation, &clang, "running clang");
    if (compiled)
        pass_on(compilation, &clang);
    process_free(&clang);
    return compiled;
}

// Some targets and flags rule out -fPIC. clang says so before it reads a line of the source.
static bool run_clang(Compilation *compilation, SourceLanguage language, bool prefers_pic) {
    if (prefers_pic && try_clang(compilation, language, true))
        return true;
    if ((prefers_pic && (compilation->error->cancelled || compilation->error->line)) ||
        !try_clang(compilation, language, false))
        return false;
    compilation->relocation =
        strstr(text_string(&compilation->bytes), "!\"PIC Level\"") ? "pic" : "static";
    return true;
}

// The triple that LLVM IR names in its text, or NULL.
static const char *triple_in(Compilation *compilation, const char *code) {
    for (const char *at = code; *at; at += strcspn(at, "\n")) {
        at += strspn(at, " \t\r\n");
        const char *quote = at + strcspn(at, "\"\n");
        if (string_starts_with(at, "target triple") && *quote == '"' && quote[1] != '"')
            return arena_string(&compilation->tools.arena, quote + 1, strcspn(quote + 1, "\"\n"));
    }
    return NULL;
}

// llc prints bitcode as text if it is stopped after the first of its passes.
static const char *triple_in_bitcode(Compilation *compilation) {
    Process llc = {0};
    ADD(&llc, compilation->tools.llc, "-O0", "-stop-after=pre-isel-intrinsic-lowering", "-o", "-",
        compilation->argument);
    const char *triple = run(compilation, &llc, "running llc")
                             ? triple_in(compilation, text_string(&llc.output))
                             : NULL;
    process_free(&llc);
    return triple;
}

// The triple of the code that llc is about to be given, or NULL.
static const char *own_triple(Compilation *compilation, const char *source) {
    const char *code = compilation->bytes.length ? compilation->bytes.bytes : source;
    bool is_bitcode = string_starts_with(code, "BC\xC0\xDE") ||
                      string_starts_with(code, "\xDE\xC0\x17\x0B"); // in Apple's wrapper
    return is_bitcode ? triple_in_bitcode(compilation) : triple_in(compilation, code);
}

// The triple that llc is told to use for LLVM IR; NULL leaves the IR's own.
static const char *overriding_triple(Compilation *compilation, const char *source) {
    const ToolchainOptions *options = compilation->options;
    const char *own =
        options->triple && options->any_system ? own_triple(compilation, source) : NULL;
    return own && target_same_architecture(own, options->triple) ? NULL : options->triple;
}

// Other back ends merge a module's globals, so a function's code there depends on its neighbours.
static bool compiles_alike_alone(const ToolchainOptions *options, const Text *module) {
    return options->triple ? string_starts_with(options->triple, "x86_64")
                           : strstr(text_string(module), "\ntarget triple = \"x86_64") != NULL;
}

// llc takes far longer over a whole module. This only saves time, so if it fails llc gets it all.
static bool run_extractor(Compilation *compilation) {
    const char *program = llvm_tools_extractor(&compilation->tools);
    if (!program)
        return true;
    Process extractor = {0};
    ADD(&extractor, program, join(compilation, "--func=", compilation->options->function),
        "--keep-const-init", "-S", "-o", "-", compilation->argument);
    bool extracted = run(compilation, &extractor, "running llvm-extract");
    if (extracted && compiles_alike_alone(compilation->options, &extractor.output))
        pass_on(compilation, &extractor);
    process_free(&extractor);
    return extracted || !compilation->error->cancelled;
}

// llc refuses some options when they are repeated, so a default gives way to the user's own.
static bool user_sets(const ToolchainOptions *options, const char *name) {
    for (uint32_t index = 0; index < options->llc_flag_count; index++) {
        const char *flag = options->llc_flags[index];
        if (*flag == '-' && string_starts_with(flag + strspn(flag, "-"), name))
            return true;
    }
    return false;
}

// VALUE in the user's -NAME=VALUE for llc, or NULL.
static const char *value_given(const ToolchainOptions *options, const char *name) {
    const char *value = NULL;
    for (uint32_t index = 0; index < options->llc_flag_count && !value; index++)
        value = llc_flag_value(options->llc_flags[index], name);
    return value;
}

// The llc flag that goes with each of clang's. The first row that fits applies.
static const struct {
    const char *clang_prefix, *level, *relocation;
} translations[] = {
    {"-ObjC", NULL, NULL},        {"-O0", "-O0", NULL},         {"-O1", "-O1", NULL},
    {"-Og", "-O1", NULL},         {"-O3", "-O3", NULL},         {"-O4", "-O3", NULL},
    {"-Ofast", "-O3", NULL},      {"-O2", "-O2", NULL},         {"-Os", "-O2", NULL},
    {"-Oz", "-O2", NULL},         {"-O", "-O1", NULL},          {"-fno-pic", NULL, "static"},
    {"-fno-PIC", NULL, "static"}, {"-fno-pie", NULL, "static"}, {"-fno-PIE", NULL, "static"},
    {"-fpic", NULL, "pic"},       {"-fPIC", NULL, "pic"},       {"-fpie", NULL, "pic"},
    {"-fPIE", NULL, "pic"},       {"-fropi", NULL, "ropi"},     {"-frwpi", NULL, "rwpi"},
};

// A later flag wins, but ARM's two models for embedded code go together.
static const char *later_relocation(const char *earlier, const char *later) {
    if (later && strcmp(earlier, later) != 0 && strstr("ropi-rwpi", earlier) &&
        strstr("ropi-rwpi", later))
        return "ropi-rwpi";
    return later ? later : earlier;
}

static void add_code_generation_flags(Compilation *compilation, Process *llc) {
    const ToolchainOptions *options = compilation->options;
    const char *level = "-O2";
    const char *relocation = compilation->relocation;
    for (uint32_t index = 0; index < options->clang_flag_count; index++)
        for (size_t row = 0; row < COUNT_OF(translations); row++)
            if (string_starts_with(options->clang_flags[index], translations[row].clang_prefix)) {
                level = translations[row].level ? translations[row].level : level;
                relocation = later_relocation(relocation, translations[row].relocation);
                break;
            }
    if (!user_sets(options, "O"))
        ADD(llc, level);
    if (!user_sets(options, "relocation-model"))
        ADD(llc, join(compilation, "-relocation-model=", relocation));
}

static bool try_llc(Compilation *compilation, Process *llc, const char *triple, bool has_x86) {
    const ToolchainOptions *options = compilation->options;
    llc->arguments.count = 0;
    ADD(llc, compilation->tools.llc);
    add_code_generation_flags(compilation, llc);
    if (has_x86 && !user_sets(options, NO_PUSHES))
        ADD(llc, "-" NO_PUSHES);
    if (triple && !user_sets(options, "mtriple"))
        ADD(llc, join(compilation, "-mtriple=", triple));
    if (!user_sets(options, "stop-"))
        ADD(llc, "-stop-before=phi-node-elimination");
    add_arguments(llc, options->llc_flags, options->llc_flag_count);
    ADD(llc, "-o", "-", compilation->argument);
    return run(compilation, llc, "running llc");
}

static bool run_llc(Compilation *compilation, const char *triple, Text *mir) {
    Process llc = {0};
    bool has_x86 = true;
    bool compiled = try_llc(compilation, &llc, triple, has_x86);
    if (!compiled && strstr(text_string(&llc.messages), "argument '-" NO_PUSHES "'")) {
        has_x86 = false; // this llc was built for other targets only
        compiled = try_llc(compilation, &llc, triple, has_x86);
    }
    // For IR with no triple llc assumes its own, but says so in the MIR only when told to use it.
    if (compiled && !triple && !user_sets(compilation->options, "march") &&
        !strstr(text_string(&llc.output), "target triple = ") &&
        (triple = llvm_tools_default_triple(&compilation->tools)))
        compiled = try_llc(compilation, &llc, triple, has_x86);
    // With both named by the user, nothing has checked that they match.
    Error *error = compilation->error;
    if (!compiled && !error->cancelled && compilation->options->clang &&
        compilation->options->llc && !strcmp(error->file, "<stdin>"))
        fail_at(error, (Location){.file = compilation->file},
                "%s cannot read what %s made of it (%s); are they of one version?",
                compilation->tools.llc, compilation->options->clang, error->message);
    if (compiled)
        text_add_bytes(mir, llc.output.bytes, llc.output.length);
    process_free(&llc);
    return compiled;
}

// The log of one function does not name the target, so the IR's line that does goes first.
static void begin_log(Compilation *compilation, const char *source, const char *triple) {
    const ToolchainOptions *options = compilation->options;
    if (user_sets(options, "mtriple") || user_sets(options, "march"))
        triple = value_given(options, "mtriple");
    else if (!triple)
        triple = own_triple(compilation, source);
    if (triple)
        (void)fprintf(options->log, "target triple = \"%s\"\n", triple);
    (void)fflush(options->log);
}

// llc knows only symbols, so a demangled name stands for every one that it could mean.
static const char *filter_flag(Compilation *compilation, const char *source) {
    const char *wanted = compilation->options->function;
    Symbols symbols = {0};
    symbols_add_mentioned(&symbols, compilation->bytes.length ? compilation->bytes.bytes : source);
    symbols_demangle(&symbols, compilation->tools.progress);
    Text flag = {0};
    text_format(&flag, "-filter-print-funcs=%s", wanted);
    vector_each (const MangledName, symbol, &symbols.list)
        if (symbol->demangled && abbreviates_demangled(wanted, symbol->demangled))
            text_format(&flag, ",%s", symbol->name);
    symbols_free(&symbols);
    return text_keep(&flag, &compilation->tools.arena);
}

// If llc fails, its messages are the end of the log.
static bool log_llc(Compilation *compilation, const char *source, const char *triple) {
    enum { LONGEST_MESSAGES = 1 << 16 };
    const ToolchainOptions *options = compilation->options;
    Process llc = {.message_file = fileno(options->log),
                   .input = compilation->bytes.bytes,
                   .input_length = compilation->bytes.length};
    ADD(&llc, compilation->tools.llc);
    add_code_generation_flags(compilation, &llc);
    if (triple && !user_sets(options, "mtriple"))
        ADD(&llc, join(compilation, "-mtriple=", triple));
    bool chooses_dumps = user_sets(options, "print-after") || user_sets(options, "print-before");
    if (!chooses_dumps && options->passes == LLVM_ALLOCATION_PASSES)
        ADD(&llc, "-print-before=phi-node-elimination", "-print-after=" ALLOCATION_DUMPS);
    else if (!chooses_dumps)
        ADD(&llc, "-print-after-all");
    if (options->function && !user_sets(options, "filter-print-funcs"))
        ADD(&llc, filter_flag(compilation, source));
    add_arguments(&llc, options->llc_flags, options->llc_flag_count);
    ADD(&llc, "-o", "/dev/null", compilation->argument);
    bool ran = watch_llc(&llc, !chooses_dumps && options->passes == LLVM_LATE_PASSES,
                         options->unwatched, compilation->tools.progress, compilation->error);
    if (ran && llc.status) {
        char last[LONGEST_MESSAGES];
        if (fseek(options->log, -LONGEST_MESSAGES, SEEK_END))
            rewind(options->log);
        text_add_bytes(&llc.messages, last, fread(last, 1, sizeof last, options->log));
        ran = llvm_tools_fail(&llc, compilation->file, compilation->error);
    }
    process_free(&llc);
    return ran;
}

static bool try_compiling(const char *path, const char *bytes, size_t length,
                          SourceLanguage language, const ToolchainOptions *options,
                          bool prefers_pic, const Progress *progress, Text *mir, Error *error) {
    Compilation compilation = {
        .options = options,
        .tools = {.progress = progress, .clang = options->clang, .llc = options->llc},
        .error = error,
        .file = path ? path : "<stdin>",
        .relocation = prefers_pic ? "pic" : "static",
        .argument = path ? path : "-",
    };
    if (!path)
        text_add_bytes(&compilation.bytes, bytes, length);
    else if (*path == '-' || *path == '@')
        compilation.argument = join(&compilation, "./", path);

    bool is_source = language != SOURCE_LLVM_IR;
    bool compiled = llvm_tools_find(&compilation.tools, is_source, error) &&
                    (!is_source || run_clang(&compilation, language, prefers_pic)) &&
                    (!options->function || run_extractor(&compilation));
    const char *triple = is_source || !compiled ? NULL : overriding_triple(&compilation, bytes);
    if (compiled && options->log)
        begin_log(&compilation, bytes, triple);
    compiled = compiled && (options->log ? log_llc(&compilation, bytes, triple)
                                         : run_llc(&compilation, triple, mir));
    if (compiled && options->used_llc)
        text_add(options->used_llc, compilation.tools.llc);
    text_free(&compilation.bytes);
    arena_free(&compilation.tools.arena);
    return compiled;
}

bool toolchain_compile(const char *path, const char *bytes, size_t length, SourceLanguage language,
                       const ToolchainOptions *options, const Progress *progress, Text *mir,
                       Error *error) {
    if (try_compiling(path, bytes, length, language, options, true, progress, mir, error))
        return true;
    // For some back ends it is llc that refuses position-independent code, and only part way.
    if (error->cancelled || !strstr(error->message, "PIC reloc") ||
        (options->log && (fseek(options->log, 0, SEEK_SET) || ftruncate(fileno(options->log), 0))))
        return false;
    return try_compiling(path, bytes, length, language, options, false, progress, mir, error);
}
