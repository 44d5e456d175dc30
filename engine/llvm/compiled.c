#include "engine/llvm/compiled.h"

#include "engine/formats/mir/debug_info.h"
#include "engine/formats/run_lines.h"
#include "engine/llvm/assembly/assembly.h"
#include "engine/llvm/llvm_tools.h"
#include "engine/llvm/log/log.h"
#include "engine/llvm/project/commands.h"
#include "engine/llvm/toolchain.h"
#include "engine/target/triple.h"

#include <errno.h>
#include <string.h>

// From here on, lines are those of what the source became.
static void rename_file(Module *module, const char *form) {
    module->file = arena_format(&module->arena, "%s (as %s)", module->file, form);
}

static bool fail_for_no_function(const char *file, Error *error) {
    return fail_at(error, (Location){.file = file},
                   NO_FUNCTION "; unused static and inline functions are dropped");
}

static bool keeps_no_code(Module *module, uint32_t index, Function **function, Error *error) {
    (void)index, (void)function;
    return fail(error, "%s was compiled only to assembly", module->file);
}

static bool list_assembly(Module *module, Error *error) {
    const char *rest = text_string(&module->assembly);
    for (Span name; (name = assembly_next_function(&rest)).start;)
        vector_push(
            &module->functions,
            (ModuleFunction){.name = arena_string(&module->arena, name.start, span_length(name))});
    module->read_function = keeps_no_code;
    return module->functions.count || fail_for_no_function(module->file, error);
}

// A list of figures needs neither source lines nor the allocator's decisions.
static bool code_will_be_read(const InputOptions *input) {
    return input->for_reading && !(input->llvm && input->llvm_passes == LLVM_LATE_PASSES);
}

// If LLVM fails on the way, the dumps up to there are what the user wants most.
static bool open_as_log(Module *module, const char *path, SourceLanguage language,
                        ToolchainOptions *options, const Progress *progress, Error *error) {
    if (!(options->log = tmpfile()))
        return fail(error, "cannot make a temporary file: %s", strerror(errno));
    OWNED Text unwatched = {0};
    options->passes = module->options.llvm_passes;
    options->unwatched = code_will_be_read(&module->options) ? &unwatched : NULL;
    bool compiled = toolchain_compile(path, text_string(&module->text), module->text.length,
                                      language, options, progress, &module->assembly, error);
    if (options->passes == LLVM_NO_PASSES || (!compiled && error->cancelled)) {
        (void)fclose(options->log);
        return compiled && list_assembly(module, error);
    }
    const char *source = module->file;
    Error cause;
    rewind(options->log);
    rename_file(module, "llc's log");
    if (!log_open_stream(module, options->log, progress, &cause)) {
        module->file = source;
        if (cause.cancelled)
            return fail_cancelled(error);
        const char *rest = text_string(&module->assembly);
        if (compiled && !options->function && !assembly_next_function(&rest).start)
            return fail_for_no_function(source, error);
        return compiled &&
               fail_at(error, (Location){.file = source}, "LLVM printed no machine code for %s",
                       options->function ? options->function : "any function");
    }
    ((Log *)module->source)->hides_debug_info =
        options->debug_info ||
        (options->project_flag_count && !code_will_be_read(&module->options));
    if (unwatched.length)
        text_format(&module->notices,
                    "LLVM's allocator cannot be watched, so only its dumps are shown: %s\n",
                    unwatched.bytes);
    if (!compiled)
        log_note_failure(module, error->message);
    text_free(&module->text);
    return true;
}

// The user's own -g, or -g0, is left to mean what it says.
static bool should_add_debug_info(const InputOptions *input) {
    for (uint32_t index = 0; index < input->clang_flag_count; index++)
        if (string_starts_with(input->clang_flags[index], "-g"))
            return false;
    return code_will_be_read(input);
}

static bool user_sets(const InputOptions *input, const char *flag) {
    return llc_flags_set(input->llc_flags, input->llc_flag_count, flag);
}

// One of LLVM's tests is compiled as its first RUN line says, where the user does not say
// otherwise.
static void follow_run_line(Module *module) {
    InputOptions *input = &module->options;
    const char *wanted = module->target ? module->target->triple : NULL;
    bool chooses = target_is_triple(input->target) || user_sets(input, "-mtriple") ||
                   user_sets(input, "-march");
    LlcCommands commands = run_lines_read(&module->arena, text_string(&module->text));
    vector_each (const LlcCommand, command, &commands) {
        const char *machine = llc_command_machine(command);
        if (machine && (wanted ? !target_same_architecture(wanted, machine) : chooses))
            continue;
        LlcCommand flags = {0};
        for (uint32_t index = 0; index < command->count; index++) {
            const char *flag = command->items[index];
            bool is_machine = llc_flag_value(flag, "mtriple") || llc_flag_value(flag, "march");
            if (is_machine ? !chooses : !user_sets(input, flag))
                vector_push_in(&module->arena, &flags, flag);
        }
        for (uint32_t index = 0; index < input->llc_flag_count; index++)
            vector_push_in(&module->arena, &flags, input->llc_flags[index]);
        input->llc_flags = flags.items;
        input->llc_flag_count = flags.count;
        return;
    }
}

// Under -p, the file is compiled as the project's command says, and in its folder.
static bool follow_project(Module *module, const char **path, ToolchainOptions *options,
                           Error *error) {
    const InputOptions *input = &module->options;
    const CompileCommand *command = input->command;
    if (!*path || (!command && !input->project))
        return true;
    if (!command && !(command = command_look_up(&module->arena, input->project, *path, error)))
        return false;
    CommandWords flags = command_flags(command, &module->arena, &module->notices);
    options->project_flags = flags.items;
    options->project_flag_count = flags.count;
    options->directory = module->directory = arena_format(&module->arena, "%s", command->directory);
    *path = command->file;
    uint32_t levels = 0; // command_flags() gives one of its own
    each_item (const char *, flag, &flags)
        levels += string_starts_with(flag, "-O");
    for (uint32_t index = 0; index < input->clang_flag_count; index++)
        levels += string_starts_with(input->clang_flags[index], "-O");
    if (levels < 2)
        text_add(&module->notices, "the project is built without -O, so every variable is on the "
                                   "stack; to see optimised code, end with -- -O2\n");
    return true;
}

static bool compile(Module *module, const char *path, SourceLanguage language,
                    const Progress *progress, Error *error) {
    const InputOptions *input = &module->options;
    ToolchainOptions options = {.clang = input->clang,
                                .llc = input->llc,
                                .triple = module->target ? module->target->triple : NULL,
                                .any_system = !target_is_triple(input->target),
                                .clang_flags = input->clang_flags,
                                .clang_flag_count = input->clang_flag_count,
                                .llc_flags = input->llc_flags,
                                .llc_flag_count = input->llc_flag_count,
                                .notices = &module->notices,
                                .module = module,
                                .function = input->function};
    if ((language == SOURCE_C || language == SOURCE_CXX) &&
        !follow_project(module, &path, &options, error))
        return false;
    module->from_source = language != SOURCE_LLVM_IR;
    options.debug_info = module->from_source && should_add_debug_info(input);
    if (module->from_source && !path)
        module->piped_source =
            arena_string(&module->arena, text_string(&module->text), module->text.length);
    if (module->from_source)
        module->compiled_at = MAXIMUM(module->compiled_at, time(NULL));
    if (input->llvm)
        return open_as_log(module, path, language, &options, progress, error);
    Text mir = {0};
    if (!toolchain_compile(path, text_string(&module->text), module->text.length, language,
                           &options, progress, &mir, error)) {
        text_free(&mir);
        return false;
    }
    text_free(&module->text);
    // The passes are to see the same code as if nobody had asked for source lines.
    *(options.debug_info ? &module->debug_text : &module->text) = mir;
    if (options.debug_info)
        mir_strip_debug_info(&module->text, text_string(&mir));

    const char *source = module->file;
    rename_file(module, "MIR");
    if (!mir_open(module, NULL, progress, error))
        return false;
    return module->functions.count || fail_for_no_function(source, error);
}

bool compiled_open_c(Module *module, const char *path, const Progress *progress, Error *error) {
    return compile(module, path, SOURCE_C, progress, error);
}

bool compiled_open_cxx(Module *module, const char *path, const Progress *progress, Error *error) {
    return compile(module, path, SOURCE_CXX, progress, error);
}

bool compiled_open_rust(Module *module, const char *path, const Progress *progress, Error *error) {
    return compile(module, path, SOURCE_RUST, progress, error);
}

bool compiled_open_ir(Module *module, const char *path, const Progress *progress, Error *error) {
    follow_run_line(module);
    return compile(module, path, SOURCE_LLVM_IR, progress, error);
}
