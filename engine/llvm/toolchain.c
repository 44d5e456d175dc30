// Source goes through a front end, llvm-extract and llc in turn, each reading what the last one
// wrote. But for a log clang does it all, since llc does not make quite the same code of its IR.
#include "engine/llvm/compilation.h"

#include "engine/formats/demangle.h"
#include "engine/formats/run_lines.h"
#include "engine/llvm/assembly/assembly.h"
#include "engine/llvm/watch.h"
#include "engine/target/triple.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// Without it calls push their arguments, which MIR cannot record, and the code no longer runs.
#define NO_PUSHES "no-x86-call-frame-opt"

// llc passes over a name that it does not know, such as the coalescer's in another version.
#define ALLOCATION_DUMPS                                                                           \
    "phi-node-elimination,twoaddressinstruction,simple-register-coalescing,register-coalescer,"    \
    "rename-independent-subregs,machine-scheduler,greedy,regallocbasic,regallocfast,"              \
    "virtregrewriter"

void add_arguments(Process *process, const char *const *arguments, size_t count) {
    for (size_t index = 0; index < count; index++)
        vector_push(&process->arguments, arguments[index]);
}

static const char *join(Compilation *compilation, const char *first, const char *second) {
    return arena_format(&compilation->tools.arena, "%s%s", first, second);
}

bool compilation_run(Compilation *compilation, Process *process, const char *activity) {
    process->input = compilation->bytes.bytes;
    process->input_length = compilation->bytes.length;
    return process_run(process, activity, compilation->tools.progress, compilation->error) &&
           (!process->status || llvm_tools_fail(process, compilation->file, compilation->error));
}

void compilation_pass_on(Compilation *compilation, Process *process) {
    text_free(&compilation->bytes);
    compilation->bytes = process->output;
    compilation->argument = "-";
    process->output = (Text){0};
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
    const char *triple = compilation_run(compilation, &llc, "running llc")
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
    bool extracted = compilation_run(compilation, &extractor, "running llvm-extract");
    if (extracted && compiles_alike_alone(compilation->options, &extractor.output))
        compilation_pass_on(compilation, &extractor);
    process_free(&extractor);
    return extracted || !compilation->error->cancelled;
}

// A default gives way to the user's own flag.
static bool user_sets(const Compilation *compilation, const char *name) {
    return llc_flags_set(compilation->back_end_flags.items, compilation->back_end_flags.count,
                         name);
}

// VALUE in the user's -NAME=VALUE for llc, or NULL.
static const char *value_given(const Compilation *compilation, const char *name) {
    each_item (const char *, flag, &compilation->back_end_flags)
        if (llc_flag_value(flag, name))
            return llc_flag_value(flag, name);
    return NULL;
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
    const char *level = compilation->language == SOURCE_RUST ? "-O3" : "-O2";
    const char *relocation = compilation->relocation;
    for (uint32_t index = 0;
         compilation->language != SOURCE_RUST && index < compilation->flags.count; index++)
        for (size_t row = 0; row < COUNT_OF(translations); row++)
            if (string_starts_with(compilation->flags.items[index],
                                   translations[row].clang_prefix)) {
                level = translations[row].level ? translations[row].level : level;
                relocation = later_relocation(relocation, translations[row].relocation);
                break;
            }
    if (!user_sets(compilation, "O"))
        ADD(llc, level);
    if (!user_sets(compilation, "relocation-model"))
        ADD(llc, join(compilation, "-relocation-model=", relocation));
}

static bool try_llc(Compilation *compilation, Process *llc, const char *triple, bool has_x86) {
    llc->arguments.count = 0;
    ADD(llc, compilation->tools.llc);
    add_code_generation_flags(compilation, llc);
    if (has_x86 && !user_sets(compilation, NO_PUSHES))
        ADD(llc, "-" NO_PUSHES);
    if (triple && !user_sets(compilation, "mtriple"))
        ADD(llc, join(compilation, "-mtriple=", triple));
    if (!user_sets(compilation, "stop-"))
        ADD(llc, "-stop-before=phi-node-elimination");
    add_arguments(llc, compilation->back_end_flags.items, compilation->back_end_flags.count);
    ADD(llc, "-o", "-", compilation->argument);
    return compilation_run(compilation, llc, "running llc");
}

// What llc needs again to finish the code.
static void keep_llc_command(Compilation *compilation, const Process *llc) {
    Module *module = compilation->options->module;
    text_add(&module->llc, compilation->tools.llc);
    for (uint32_t index = 1; strcmp(llc->arguments.items[index], "-o") != 0; index++) {
        const char *flag = llc->arguments.items[index], *name = flag + strspn(flag, "-");
        if (!string_starts_with(name, "stop-") && !string_starts_with(name, "global-isel"))
            vector_push_in(&module->arena, &module->llc_flags,
                           arena_string(&module->arena, flag, strlen(flag)));
    }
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
    if (compiled && !triple && !user_sets(compilation, "march") &&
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
    if (compiled && compilation->options->module)
        keep_llc_command(compilation, &llc);
    process_free(&llc);
    return compiled;
}

// The log of one function does not name the target, so the IR's line that does goes first.
static bool begin_log(Compilation *compilation, const char *triple) {
    FILE *log = compilation->options->log;
    return (!fseek(log, 0, SEEK_SET) && !ftruncate(fileno(log), 0) &&
            (!triple || fprintf(log, "target triple = \"%s\"\n", triple) > 0) && !fflush(log)) ||
           fail(compilation->error, "cannot write the log: %s", strerror(errno));
}

// LLVM knows only symbols, so a demangled name stands for every one of these that it could mean.
static const char *symbols_meant(Compilation *compilation, Symbols *symbols) {
    const char *wanted = compilation->options->function;
    symbols_demangle(symbols, compilation->tools.progress);
    Text list = {0};
    text_add(&list, wanted);
    vector_each (const MangledName, symbol, &symbols->list)
        if (symbol->demangled && abbreviates_demangled(wanted, symbol->demangled, true))
            text_format(&list, ",%s", symbol->name);
    symbols_free(symbols);
    return text_keep(&list, &compilation->tools.arena);
}

static void add_back_end_flag(Process *tool, bool is_clang, const char *flag) {
    if (is_clang)
        ADD(tool, "-mllvm");
    ADD(tool, flag);
}

// Before version 16 a dump's DBG_INSTR_REF gives only the number of its variable, where the older
// DBG_VALUE gives the name. The choice between them changes no instruction.
static void ask_for_variable_names(Compilation *compilation, Process *tool, bool is_clang) {
    enum { FIRST_TO_NAME = 16 };
    const char *flag = "-experimental-debug-variable-locations=false";
    long version = llvm_tools_version(&compilation->tools, tool->arguments.items[0]);
    if (version && version < FIRST_TO_NAME && !user_sets(compilation, flag))
        add_back_end_flag(tool, is_clang, flag);
}

// `functions` lists those whose dumps are wanted, or is NULL for all. If the tool fails, its
// messages are the end of the log.
static bool run_for_log(Compilation *compilation, Process *tool, bool is_clang,
                        const char *functions) {
    enum { LONGEST_MESSAGES = 1 << 16 };
    const ToolchainOptions *options = compilation->options;
    const char *activity = is_clang ? "running clang" : "running llc";
    if (options->passes == LLVM_NO_PASSES)
        return compilation_run(compilation, tool, activity);
    tool->message_file = fileno(options->log);
    tool->input = compilation->bytes.bytes;
    tool->input_length = compilation->bytes.length;
    bool chooses = user_sets(compilation, "print-after") || user_sets(compilation, "print-before");
    if (!chooses && options->passes == LLVM_ALLOCATION_PASSES) {
        add_back_end_flag(tool, is_clang, "-print-before=phi-node-elimination");
        add_back_end_flag(tool, is_clang, "-print-after=" ALLOCATION_DUMPS);
    } else if (!chooses) {
        add_back_end_flag(tool, is_clang, "-print-after-all");
    }
    if (functions && !user_sets(compilation, "filter-print-funcs"))
        add_back_end_flag(tool, is_clang, join(compilation, "-filter-print-funcs=", functions));
    ask_for_variable_names(compilation, tool, is_clang);
    if (is_clang && options->passes == LLVM_ALL_PASSES)
        ADD(tool, "-fno-discard-value-names");
    Watching watching = {.is_clang = is_clang,
                         .keeps_ir = options->passes == LLVM_ALL_PASSES,
                         .skips_ssa = !chooses && options->passes == LLVM_LATE_PASSES,
                         .unwatched = options->unwatched};
    bool ran = watch_compiler(tool, &watching, compilation->tools.progress, compilation->error);
    if (ran && tool->status) {
        char last[LONGEST_MESSAGES];
        if (fseek(options->log, -LONGEST_MESSAGES, SEEK_END))
            rewind(options->log);
        text_add_bytes(&tool->messages, last, fread(last, 1, sizeof last, options->log));
        ran = llvm_tools_fail(tool, compilation->file, compilation->error);
    }
    return ran;
}

static bool log_llc(Compilation *compilation, const char *source, const char *triple,
                    Text *assembly) {
    const ToolchainOptions *options = compilation->options;
    bool names_machine = user_sets(compilation, "mtriple") || user_sets(compilation, "march");
    if (!begin_log(compilation, names_machine ? value_given(compilation, "mtriple")
                                : triple      ? triple
                                              : own_triple(compilation, source)))
        return false;
    Process llc = {0};
    ADD(&llc, compilation->tools.llc);
    add_code_generation_flags(compilation, &llc);
    if (triple && !user_sets(compilation, "mtriple"))
        ADD(&llc, join(compilation, "-mtriple=", triple));
    add_arguments(&llc, compilation->back_end_flags.items, compilation->back_end_flags.count);
    ADD(&llc, "-o", "-", compilation->argument);
    Symbols symbols = {0};
    if (options->function)
        symbols_add_mentioned(&symbols,
                              compilation->bytes.length ? compilation->bytes.bytes : source);
    bool ran = run_for_log(compilation, &llc, false,
                           options->function ? symbols_meant(compilation, &symbols) : NULL);
    if (ran)
        text_add(assembly, text_string(&llc.output));
    process_free(&llc);
    return ran;
}

// Asking for the triple is quick, and shows most of the flags that clang refuses.
static bool log_clang_once(Compilation *compilation, Process *clang, const char *functions) {
    *clang = (Process){0};
    if (compilation->options->passes != LLVM_NO_PASSES) {
        clang_prepare(compilation, clang, false, false);
        ADD(clang, "-print-effective-triple");
        if (!compilation_run(compilation, clang, "running clang"))
            return false;
        text_truncate(&clang->output, strcspn(text_string(&clang->output), "\n"));
        if (!begin_log(compilation, text_string(&clang->output)))
            return false;
    }
    clang_prepare(compilation, clang, false, false);
    // With -flto it would stop at the IR.
    each_item (const char *, flag, &compilation->flags)
        if (string_starts_with(flag, "-flto"))
            ADD(clang, "-fno-lto");
    return run_for_log(compilation, clang, true, functions);
}

static bool log_clang(Compilation *compilation, const char *functions, Text *assembly) {
    Process clang;
    bool ran;
    while (!(ran = log_clang_once(compilation, &clang, functions)) &&
           clang_drop_refused(compilation, &clang))
        process_free(&clang);
    text_truncate(assembly, 0);
    if (ran)
        text_add(assembly, text_string(&clang.output));
    process_free(&clang);
    return ran;
}

// The symbols that a demangled name stands for are known only once clang has run.
static bool log_clang_for_name(Compilation *compilation, Text *assembly) {
    const ToolchainOptions *options = compilation->options;
    if (!log_clang(compilation, options->function, assembly))
        return false;
    const char *rest = text_string(assembly);
    if (!options->function || options->passes == LLVM_NO_PASSES ||
        assembly_of_function(rest, options->function).start)
        return true;
    Symbols symbols = {0};
    for (Span name; (name = assembly_next_function(&rest)).start;)
        symbols_add(&symbols, name.start, span_length(name));
    const char *meant = symbols_meant(compilation, &symbols);
    return !strcmp(meant, options->function) || log_clang(compilation, meant, assembly);
}

// Flags for llc, or an llc of another build than clang, say that it is llc's code that is wanted.
static bool clang_does_all(const Compilation *compilation) {
    const ToolchainOptions *options = compilation->options;
    return options->log && !options->llc_flag_count &&
           (compilation->language == SOURCE_C || compilation->language == SOURCE_CXX) &&
           (!options->llc || llvm_tools_are_one_build(&compilation->tools));
}

static bool run_tools(Compilation *compilation, const char *source, bool prefers_pic,
                      Text *output) {
    const ToolchainOptions *options = compilation->options;
    bool is_source = compilation->language != SOURCE_LLVM_IR;
    bool needs_clang = is_source && compilation->language != SOURCE_RUST;
    bool needs_llc = !needs_clang || options->llc || !clang_does_all(compilation);
    if ((needs_llc || !options->clang || !program_exists(options->clang)) &&
        !llvm_tools_find(&compilation->tools, needs_clang, compilation->error))
        return false;
    if (clang_does_all(compilation))
        return log_clang_for_name(compilation, output);
    if ((is_source && !run_front_end(compilation, prefers_pic && !options->log)) ||
        (options->function && !run_extractor(compilation)))
        return false;
    const char *triple = is_source ? NULL : overriding_triple(compilation, source);
    if (options->log ? log_llc(compilation, source, triple, output)
                     : run_llc(compilation, triple, output))
        return true;
    Error *error = compilation->error, cause = *error;
    if (compilation->language == SOURCE_RUST && !strcmp(cause.file, "<stdin>"))
        fail_at(
            error, (Location){.file = compilation->file},
            "%s cannot read what rustc made of it (%.1000s); set PASSWALK_LLC to an llc as new as "
            "the LLVM that `rustc -vV` names",
            compilation->tools.llc, cause.message);
    return false;
}

static bool try_compiling(const char *path, const char *bytes, size_t length,
                          SourceLanguage language, const ToolchainOptions *options,
                          bool prefers_pic, const Progress *progress, Text *output, Error *error) {
    Compilation compilation = {
        .options = options,
        .language = language,
        .tools = {.progress = progress, .clang = options->clang, .llc = options->llc},
        .error = error,
        .file = path ? path : "<stdin>",
        .relocation = prefers_pic ? "pic" : "static",
        .project_count = options->project_flag_count,
        .argument = path ? path : "-",
        .source = bytes,
    };
    if (!path)
        text_add_bytes(&compilation.bytes, bytes, length);
    else if (*path == '-' || *path == '@')
        compilation.argument = join(&compilation, "./", path);
    for (uint32_t index = 0; index < options->project_flag_count; index++)
        vector_push(&compilation.flags, options->project_flags[index]);
    for (uint32_t index = 0; index < options->clang_flag_count; index++)
        vector_push(&compilation.flags, options->clang_flags[index]);
    translate_flags(&compilation);
    for (uint32_t index = 0; index < options->llc_flag_count; index++)
        vector_push(&compilation.back_end_flags, options->llc_flags[index]);
    bool compiled = run_tools(&compilation, bytes, prefers_pic, output);
    vector_free(&compilation.flags, &compilation.back_end_flags);
    text_free(&compilation.bytes);
    arena_free(&compilation.tools.arena);
    return compiled;
}

bool toolchain_compile(const char *path, const char *bytes, size_t length, SourceLanguage language,
                       const ToolchainOptions *options, const Progress *progress, Text *output,
                       Error *error) {
    // For some back ends it is llc that refuses position-independent code, and only part way.
    return try_compiling(path, bytes, length, language, options, true, progress, output, error) ||
           (!error->cancelled && strstr(error->message, "PIC reloc") &&
            try_compiling(path, bytes, length, language, options, false, progress, output, error));
}
